# `make setup` installs the packages, `make` builds, `make test` runs the tests and `make demo` trains on the demo town.
# `make install` is in install.mk. BUILD names the output folder,
# and SANITIZE=address,undefined (or thread) turns sanitizers on.

BUILD ?= build
ifeq ($(origin CC),default)
CC = gcc
endif
CFLAGS ?= -O2 -g
MAKEFLAGS += $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))

NN_PACKAGES = pkgconf libjansson-dev libopenblas-pthread-dev
PACKAGES = $(NN_PACKAGES) zlib1g-dev libexpat1-dev libprotobuf-c-dev protobuf-c-compiler libstb-dev libmd-dev \
	libicu-dev fonts-dejavu-core $(TEST_PACKAGES)
TEST_PACKAGES = $(if $(filter test,$(MAKECMDGOALS)),gdal-bin gpsbabel sumo openmpi-bin libopenmpi-dev) libcmocka-dev locales

MULTIARCH := $(shell uname -m)-linux-gnu
BLAS_INCLUDE = /usr/include/$(MULTIARCH)/openblas-pthread

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2 -Wundef \
	-Wwrite-strings -Wfloat-conversion $(if $(WERROR),-Werror)
SANITIZERS = $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
LANGUAGE = -std=c23 -D_GNU_SOURCE
# One set of objects serves the static and the shared libraries. Only what the public headers declare is exported.
CODE = -pthread -fno-math-errno -fPIC -fvisibility=hidden -fno-semantic-interposition
COMPILE = $(CC) $(LANGUAGE) $(CODE) $(WARNINGS) $(SANITIZERS) $(CPPFLAGS) $(CFLAGS) $(call includes,$<) -MMD -MP
LINK = $(CC) -pthread $(SANITIZERS) $(CFLAGS) $(LDFLAGS)
# A program looks for libnn-cuda.so beside itself, and where it is installed.
BESIDE = -Wl,--enable-new-dtags,-rpath,'$$ORIGIN:$$ORIGIN/../lib'

# Each folder sees only the headers that it may use.
INCLUDES_kernels = -Ikernels -isystem $(BLAS_INCLUDE)
INCLUDES_libnn = -Ilibnn -Ikernels
INCLUDES_libtsg = -Ilibtsg -Ilibnn -isystem $(BUILD)/generated --embed-dir=/usr/share/fonts/truetype/dejavu
INCLUDES_apps = -Ilibtsg -Ilibnn
INCLUDES_data = -Ilibtsg -Ilibnn
INCLUDES_test = -Itest -Ikernels $(INCLUDES_libtsg)
includes = $(INCLUDES_$(firstword $(subst /, ,$1)))

NN_LIBS = -ljansson -lm
TSG_LIBS = -lz -lexpat -licui18n -licuuc -lprotobuf-c -lstb $(NN_LIBS)

sources = $(sort $(wildcard $(addsuffix /*.c,$1)))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(call sources,$1))

.PHONY: all libnn setup setup-libnn test test-threads demo bench lint format clean compiler
.SECONDARY:
.DELETE_ON_ERROR:

VERSION := $(shell sed -n 's/.*define NN_VERSION "\(.*\)"/\1/p' libnn/nn.h)
# Rises when a program that was linked with an older library could no longer run.
ABI = 0

all: libnn $(addprefix $(BUILD)/,libtsg.a libtsg.so tsg tsg-bench tsg-town tsg.1)
libnn: $(BUILD)/libnn.a $(BUILD)/libnn.so

# In `make setup demo`, nothing is compiled before the packages are there.
READY = compiler $(filter setup setup-libnn,$(MAKECMDGOALS))

compiler:
	@test "$$($(CC) -dumpversion | cut -d. -f1)" -ge 16 || { echo "tsg needs GCC 16: try make CC=gcc-16"; exit 1; }

AS_ROOT = $(if $(filter 0,$(shell id -u)),,sudo)
setup-libnn: PACKAGES = $(NN_PACKAGES)
setup setup-libnn:
	$(AS_ROOT) apt-get update -q
	$(AS_ROOT) apt-get install -q -y --no-install-recommends $(PACKAGES)

$(BUILD)/obj/%.o: %.c | $(READY)
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

include kernels/kernels.mk kernels/cuda/cuda.mk test/cuda/tests.mk apps/mpi/mpi.mk
all: $(MPI_LIBRARY)
libnn: $(CUDA_LIBRARY)

# The reader of OSM PBF includes the code that protobuf-c makes from our schema.
SCHEMA = $(BUILD)/generated/osm.pb-c
$(SCHEMA).c $(SCHEMA).h &: libtsg/map/osm.proto | $(READY)
	@mkdir -p $(@D)
	protoc-c --proto_path=$(<D) --c_out=$(@D) $<
$(SCHEMA).o: $(SCHEMA).c
	$(CC) $(LANGUAGE) $(CODE) $(SANITIZERS) $(CFLAGS) -c $< -o $@
$(BUILD)/obj/libtsg/map/osm_pbf.o $(BUILD)/obj/test/tsg/map_read.o: $(SCHEMA).h

$(BUILD)/libnn.a: $(call objects,libnn libnn/*) $(KERNEL_OBJECTS)
$(BUILD)/libtsg.a: $(call objects,libtsg/*) $(SCHEMA).o
$(BUILD)/%.a:
	rm -f $@ && $(AR) qcs $@ $^

SHARE = $(LINK) -shared -Wl,-soname,$(@F).$(ABI),--no-undefined,-Bsymbolic-functions,--enable-new-dtags,-rpath,'$$ORIGIN' \
	-Wl,--whole-archive $< -Wl,--no-whole-archive
$(BUILD)/libnn.so: $(BUILD)/libnn.a
	$(SHARE) $(NN_LIBS) -o $@ && ln -sf $(@F) $@.$(ABI)
$(BUILD)/libtsg.so: $(BUILD)/libtsg.a $(BUILD)/libnn.so
	$(SHARE) -L$(BUILD) -lnn $(TSG_LIBS) -o $@ && ln -sf $(@F) $@.$(ABI)

# Sanitized kernels are slow, and libnn's tests cover them. So libtsg's programs may take those of another build.
QUICK_KERNELS = $(if $(KERNELS_FROM),$(patsubst $(BUILD)/%,$(KERNELS_FROM)/%,$(KERNEL_OBJECTS)))

$(BUILD)/tsg: $(call objects,apps/tsg) $(QUICK_KERNELS) $(BUILD)/libtsg.a $(BUILD)/libnn.a
	$(LINK) $(BESIDE) $^ -lmd $(TSG_LIBS) -o $@

$(BUILD)/tsg.1: apps/tsg/manual $(BUILD)/tsg
	$^ > $@

$(BUILD)/tsg-bench: $(call objects,apps/bench) $(BUILD)/libnn.a
	$(LINK) $(BESIDE) $^ $(NN_LIBS) -o $@

$(BUILD)/tsg-baseline: $(call objects,apps/experiments) $(QUICK_KERNELS) $(BUILD)/libtsg.a $(BUILD)/libnn.a
	$(LINK) $^ $(TSG_LIBS) -o $@

$(BUILD)/tsg-town: $(call objects,data) $(BUILD)/libtsg.a $(BUILD)/libnn.a
	$(LINK) $^ $(TSG_LIBS) -o $@

# Each test/nn/NAME.c and test/tsg/NAME.c is a cmocka program. Their shared code is in the support folders.
TESTS = $(patsubst %.c,$(BUILD)/%,$(call sources,test/nn test/tsg))

$(BUILD)/test/nn/%: $(BUILD)/obj/test/nn/%.o $(call objects,test/support test/nn/support) $(BUILD)/libnn.a
	@mkdir -p $(@D)
	$(LINK) $^ -lcmocka $(NN_LIBS) -o $@

$(BUILD)/test/tsg/%: $(BUILD)/obj/test/tsg/%.o $(call objects,test/support test/tsg/support) $(QUICK_KERNELS) \
		$(BUILD)/libtsg.a $(BUILD)/libnn.a
	@mkdir -p $(@D)
	$(LINK) $^ -lcmocka $(TSG_LIBS) -o $@

PROGRAMS = $(addprefix $(BUILD)/,tsg tsg-bench tsg-town tsg-baseline)
RUN_TESTS = TSG_BUILD=$(abspath $(BUILD)) CUDA_VISIBLE_DEVICES= test/run

test: $(PROGRAMS) $(CUDA_LIBRARY) $(MPI_LIBRARY) $(TESTS) $(STAND_IN)
	@$(RUN_TESTS) $(TESTS)

# Those that use threads the most, for SANITIZE=thread.
THREAD_TESTS = $(addprefix $(BUILD)/test/,tsg/threads tsg/large_input nn/compiler nn/context nn/golden nn/team)
test-threads: $(BUILD)/tsg $(BUILD)/tsg-town $(THREAD_TESTS)
	@$(RUN_TESTS) $(THREAD_TESTS)

demo: $(BUILD)/tsg $(BUILD)/tsg-town
	@PATH="$(abspath $(BUILD)):$$PATH" data/tsg-demo $(BUILD)/demo

include install.mk apps/experiments/experiments.mk test/fuzz/fuzz.mk

# PEERS names files with other programs' times, as JSON lines.
bench: $(BUILD)/tsg-bench
	@$(BUILD)/tsg-bench --all --table $(addprefix --peer ,$(PEERS))

# `make lint` and `make format` take all source files, or those in FILES.
FILES = $(shell find apps data kernels libnn libtsg test -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh' -o -name '*.cpp')
TIDY = $(addprefix tidy/,$(filter %.c %.cu %.cpp,$(FILES)))
tidy/kernels/cpu/reference/%: VARIANT = $(VARIANT_f32)
tidy/kernels/cpu/tuned/%: VARIANT = $(filter -D%,$(VARIANT_portable))

.PHONY: $(TIDY)
$(TIDY): tidy/%: % $(SCHEMA).h
	@clang-tidy-22 --quiet $< -- $(if $(filter %.c,$<),$(LANGUAGE) $(call includes,$<),$(STAND_IN_LANGUAGE)) $(VARIANT)

lint: $(TIDY)
	@clang-format-22 --dry-run --Werror $(FILES)

format:
	@clang-format-22 -i $(FILES)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
