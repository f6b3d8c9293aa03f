/* A set of 64-bit hashes, by open addressing. Threads may fill it together, and then look into it together. */
#pragma once

#include "eval/large.h"

#include <stdatomic.h>

typedef struct tsg_marks {
    _Atomic uint64_t *slots;
    size_t mask;
} tsg_marks;

[[nodiscard]] static inline nn_status tsg_marks_open(tsg_arena *arena, size_t most, tsg_marks *marks)
{
    for (marks->mask = 63; marks->mask < 3 * most;)
        marks->mask = 2 * marks->mask + 1;
    TSG_TAKE_LARGE(arena, marks->slots, marks->mask + 1);
    return NN_OK;
}

/* Where the mark is, or would be. An empty slot holds 0, so a mark's lowest bit is always set. */
static inline size_t tsg_marks_slot(const tsg_marks *marks, uint64_t mark)
{
    size_t slot = mark >> 1U & marks->mask;
    for (uint64_t held = 0; (held = marks->slots[slot]) != 0 && held != (mark | 1U);)
        slot = (slot + 1) & marks->mask;
    return slot;
}

/* Another thread may take the slot first, and then the search starts again. */
static inline void tsg_marks_add(const tsg_marks *marks, uint64_t mark)
{
    for (uint64_t held = 0; held != (mark | 1U);) {
        held = 0;
        if (atomic_compare_exchange_strong(&marks->slots[tsg_marks_slot(marks, mark)], &held, mark | 1U))
            return;
    }
}

static inline bool tsg_marks_have(const tsg_marks *marks, uint64_t mark)
{
    return marks->slots[tsg_marks_slot(marks, mark)] != 0;
}
