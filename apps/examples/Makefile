# Builds the examples against an installed tsg, which pkg-config finds. `make libnn` needs libnn alone.

CFLAGS = -std=c23 -O2 -Wall -Wextra
NN_EXAMPLES = ring classifier custom_op penalty
TSG_EXAMPLES = sample learn
# The programs remember where the shared libraries are.
link_with = $(shell pkg-config --cflags --libs $1) -Wl,-rpath,$(shell pkg-config --variable=libdir $1) -lm -pthread

.PHONY: all libnn
all: libnn $(TSG_EXAMPLES) sample-static
libnn: $(NN_EXAMPLES)

$(NN_EXAMPLES): %: %.c
	$(CC) $(CFLAGS) $< $(call link_with,nn) -o $@

$(TSG_EXAMPLES): %: %.c
	$(CC) $(CFLAGS) $< $(call link_with,tsg) -o $@

# With tsg, libnn and Jansson inside it.
sample-static: sample.c
	$(CC) $(CFLAGS) $< $(shell pkg-config --cflags --libs-only-L tsg) -l:libtsg.a -l:libnn.a -l:libjansson.a -lm -s -o $@
