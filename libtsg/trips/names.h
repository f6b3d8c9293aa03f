/* Numbers distinct ids from 0, in the order in which they first come. An id is a text within a numbered scope. */
#pragma once

#include "io/text.h"
#include "tsg.h"

/* Set the context and zero the rest. */
typedef struct tsg_names {
    nn_context *context;
    struct tsg_name *entries;
    size_t count, capacity;
    char *letters;
    size_t letter_count, letter_capacity;
    uint32_t *slots; /* A hash table of numbers plus one. */
    size_t slot_count;
    uint32_t latest;
} tsg_names;

[[nodiscard]] nn_status tsg_names_number(tsg_names *names, uint64_t scope, tsg_text text, uint32_t *number);
tsg_text tsg_names_text(const tsg_names *names, uint32_t number);
uint64_t tsg_names_scope(const tsg_names *names, uint32_t number);
void tsg_names_release(tsg_names *names);

uint64_t tsg_names_hash(uint64_t scope, tsg_text text);
