/* The inside of an archive. */
#pragma once

#include "nn.h"

/* Far above any real model's, and low enough for a search by name to be a plain scan. */
constexpr size_t nn_max_archive_items = 10'000;

typedef struct nn_note {
    char *key, *text;
} nn_note;

struct nn_archive {
    nn_context *context;
    nn_entry *entries;
    size_t count, capacity;
    nn_note *notes;
    size_t note_count, note_capacity;
};

typedef struct nn_type_info {
    const char *name; /* As safetensors spells it. */
    size_t size;
} nn_type_info;

constexpr int nn_type_count = NN_U16 + 1;
extern const nn_type_info nn_types[nn_type_count];

size_t nn_entry_bytes(nn_entry entry);
