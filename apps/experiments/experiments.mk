# The paper's experiments. docs/experiments.md says what each needs and gives.
# Each model trains on one thread, so that several can at once. What is already in LAB is not made again.

LAB ?= $(BUILD)/experiments
TRAIN ?= $(LAB)/train.csv
REAL ?= $(LAB)/real.csv
COUNT ?= 8500
EFFORT ?= 1
BOX_city ?= -8.72,41.10,-8.50,41.24
BOX_paper-area ?= -8.687466,41.123232,-8.553186,41.237424
BOX_close-up ?= -8.665,41.145,-8.615,41.180
BOX_other-city ?= -87.69,41.855,-87.63,41.89

TSG = $(BUILD)/tsg
METHODS = fts-ip lstm shortest paper default
PRESET_default = --preset default
PRESET_paper = --preset paper
PRESET_no-encoder = --preset paper --set stage2.use_encoder=0
PRESET_one-lstm = --preset paper --set stage2.symmetric=0
# The default preset, whole and with each learned part swapped for the simplest thing that could do its job.
ABLATIONS = whole plan.steps-0 plan.balance-0 route.rounds-0 route.waypoints-0 fixes.steps-0 fixes.adversarial-1
$(foreach name,$(ABLATIONS),$(eval PRESET_$(name) = $(addprefix --set ,$(subst -,=,$(filter-out whole,$(name))))))
$(LAB)/ablations/%: EFFORT = 0.3
BOX_ablations = $(BOX_city)

# A target's folder names its area.
box = $(BOX_$(notdir $(@D)))
needs = $(foreach name,$1,$(if $($(name)),,$(error this experiment needs $(name)=FILE; see docs/experiments.md)))
SCORE = $(TSG) eval $(filter $(@D)/%.csv,$^) --real $(REAL) --train $(TRAIN) --map $(MAP) --box $(box) --quiet

.PHONY: table-1 table-1-paper-area figure-5 figures-6-7 figures-8-9 figure-10 figure-11 ablations

# PORTO's own bytes are the shuffle's seed.
$(LAB)/train.csv $(LAB)/real.csv &:
	$(call needs,PORTO)@mkdir -p $(LAB)
	umask 077; tail -n +2 $(PORTO) | shuf --random-source=$(PORTO) -n 200000 > $(LAB)/drawn; \
	(head -n 1 $(PORTO); awk 'NR % 4' $(LAB)/drawn) > $(LAB)/train.csv; \
	(head -n 1 $(PORTO); awk 'NR % 4 == 0' $(LAB)/drawn) > $(LAB)/real.csv; rm $(LAB)/drawn

$(LAB)/%.tsg: | $(TSG) $(TRAIN)
	$(call needs,MAP)@mkdir -p $(@D)
	$(TSG) train $(TRAIN) --map $(MAP) --box $(box) $(PRESET_$(*F)) --effort $(EFFORT) --threads 1 --quiet \
		--log $(LAB)/$*.log -o $@

$(LAB)/%.csv: $(LAB)/%.tsg
	$(TSG) sample $< -n $(COUNT) --quiet -o $@

$(foreach area,city paper-area,$(foreach method,fts-ip lstm shortest,$(LAB)/$(area)/$(method).csv)): \
		| $(BUILD)/tsg-baseline $(TRAIN)
	$(call needs,MAP)@mkdir -p $(@D)
	$(BUILD)/tsg-baseline $(basename $(@F)) $(TRAIN) $(MAP) $(box) $(COUNT) $@

$(LAB)/%/table-1.txt: $(foreach method,$(METHODS),$(LAB)/%/$(method).csv) | $(REAL)
	$(SCORE) --report $(@D)/table-1.html > $@

table-1 figures-6-7: $(LAB)/city/table-1.txt
table-1-paper-area: $(LAB)/paper-area/table-1.txt
figure-10: $(LAB)/city/figure-10.txt
figure-11: $(LAB)/other-city/figure-11.txt
ablations: $(LAB)/ablations/scores.txt
table-1 table-1-paper-area figures-6-7 figure-10 figure-11 ablations:
	@cat $<; echo "The report and any pictures are in $(<D)."

figure-5: $(LAB)/city/paper.tsg $(LAB)/city/default.tsg
	gnuplot -c apps/experiments/figure-5.gnuplot $(^:.tsg=.log) $(LAB)/city/figure-5.png

figures-8-9: $(foreach method,fts-ip lstm paper,$(LAB)/city/$(method).csv) | $(REAL)
	$(TSG) inspect $(REAL) $^ --map $(MAP) --box $(BOX_city) -n $(COUNT) --quiet -o $(<D)/figure-8.png > /dev/null
	$(TSG) inspect $(REAL) $^ --map $(MAP) --box $(BOX_city) -n 30 --quiet -o $(<D)/figure-9.png > /dev/null

$(LAB)/city/figure-10.txt: $(foreach variant,no-encoder one-lstm paper,$(LAB)/city/$(variant).csv) | $(REAL)
	$(TSG) inspect $^ --map $(MAP) --box $(BOX_close-up) --quiet -o $(@D)/figure-10.png > /dev/null
	$(SCORE) > $@

# Stage 1 learns the other city's own trips, on cells of about Porto's size. Stage 2 is Porto's, or else its own.
$(LAB)/other-city/borrowed.tsg: $(LAB)/city/paper.tsg
$(LAB)/other-city/borrowed.tsg $(LAB)/other-city/own.tsg: | $(TSG)
	$(call needs,OTHER_TRIPS OTHER_MAP)@mkdir -p $(@D)
	$(TSG) train $(OTHER_TRIPS) --map $(OTHER_MAP) --box $(box) --preset paper --set grid=8 --independent-trips \
		$(addprefix --stage2-from ,$^) --effort $(EFFORT) --threads 1 --quiet -o $@

$(LAB)/other-city/figure-11.txt: $(LAB)/other-city/borrowed.csv $(LAB)/other-city/own.csv
	$(TSG) inspect $(OTHER_TRIPS) $^ --map $(OTHER_MAP) --box $(box) -n 30 --quiet -o $(@D)/figure-11.png > /dev/null
	$(TSG) eval $^ --real $(OTHER_TRIPS) --map $(OTHER_MAP) --box $(box) --step 5 --quiet > $@

$(LAB)/ablations/scores.txt: $(ABLATIONS:%=$(LAB)/ablations/%.csv) | $(REAL)
	$(SCORE) > $@

# tsg, with a clock on its parallel loops. docs/scale.md says how to use it.
$(BUILD)/tsg-serial: $(call objects,apps/tsg apps/experiments/serial) $(BUILD)/libtsg.a $(BUILD)/libnn.a
	$(LINK) -Wl,--wrap=nn_parallel $^ -lmd $(TSG_LIBS) -o $@
