/* The step that builds a k-d tree. It is inlined, so that an item's size and value cost no calls. */
#pragma once

#include <stddef.h>
#include <string.h>

constexpr size_t tsg_most_halved_bytes = 64; /* Of an item. */

/* Hoare's selection: no value before the middle item's is larger, and none after it smaller. */
[[gnu::always_inline]] static inline void tsg_place_middle(void *items, size_t count, size_t item_size,
                                                           float (*value_of)(const void *item, int axis), int axis)
{
    char *const bytes = items;
    const ptrdiff_t size = (ptrdiff_t)item_size;
    const ptrdiff_t middle = (ptrdiff_t)count / 2;
    for (ptrdiff_t low = 0, high = (ptrdiff_t)count - 1; low < high;) {
        const float pivot = value_of(bytes + middle * size, axis);
        ptrdiff_t i = low;
        ptrdiff_t j = high;
        while (i <= j) {
            while (value_of(bytes + i * size, axis) < pivot)
                i++;
            while (value_of(bytes + j * size, axis) > pivot)
                j--;
            if (i <= j) {
                char moved[tsg_most_halved_bytes];
                memcpy(moved, bytes + i * size, item_size);
                memmove(bytes + i++ * size, bytes + j * size, item_size);
                memcpy(bytes + j-- * size, moved, item_size);
            }
        }
        low = j < middle ? i : low;
        high = middle < i ? j : high;
    }
}
