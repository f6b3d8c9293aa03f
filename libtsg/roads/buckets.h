/* Items grouped by a key, in one array. */
#pragma once

#include "train/arrays.h"

typedef struct tsg_buckets {
    int key_count;
    int32_t *first; /* The items of key k run from first[k] up to first[k + 1]. */
    int32_t *items;
} tsg_buckets;

static inline void tsg_buckets_add(tsg_buckets *buckets, int key, int32_t item)
{
    if (buckets->items)
        buckets->items[buckets->first[key + 1]++] = item;
    else
        buckets->first[key + 2]++;
}

/* Calls `add_all` twice, which must add the same items each time. */
[[nodiscard]] static inline nn_status tsg_buckets_fill(tsg_arena *arena, int key_count,
                                                       void (*add_all)(tsg_buckets *buckets, const void *data),
                                                       const void *data, tsg_buckets *buckets)
{
    *buckets = (tsg_buckets){.key_count = key_count};
    TSG_TAKE(arena, buckets->first, key_count + 2);
    add_all(buckets, data);
    for (int key = 0; key <= key_count; key++)
        buckets->first[key + 1] += buckets->first[key];
    TSG_TAKE(arena, buckets->items, buckets->first[key_count + 1]);
    add_all(buckets, data);
    return NN_OK;
}
