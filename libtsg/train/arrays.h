/* Arrays that are freed together, and arrays in a model file. */
#pragma once

#include "nn.h"

/* Set `context` and zero the rest. */
typedef struct tsg_arena {
    nn_context *context;
    void **blocks;
    size_t count, capacity;
} tsg_arena;

[[nodiscard]] nn_status tsg_arena_take(tsg_arena *arena, void *pointer, size_t count, size_t item_size);
/* Takes over a block of the context's, which it frees at once if this fails. */
[[nodiscard]] nn_status tsg_arena_keep(tsg_arena *arena, void *block);
void tsg_arena_free(tsg_arena *arena);

/* Points `pointer` to `count` zeroed items, or returns from the calling function. */
#define TSG_TAKE(arena, pointer, count) NN_TRY(tsg_arena_take(arena, &(pointer), (size_t)(count), sizeof *(pointer)))

/* Room for `count` items in a growing array. */
#define TSG_RESERVE(context, items, capacity, count)                                                                   \
    NN_TRY(nn_reserve(context, &(items), &(capacity), (size_t)(count), sizeof *(items)))

/* A tensor of (rows, columns). Loading points `*data` into the archive. It checks `*rows`, or sets it if it is 0. */
[[nodiscard]] nn_status tsg_array_save(nn_archive *archive, const char *name, nn_type type, int rows, int columns,
                                       const void *data);
[[nodiscard]] nn_status tsg_array_load(nn_context *context, const nn_archive *archive, const char *name, nn_type type,
                                       int *rows, int columns, void *data);

/* Loads `count` f32s, which must lie from `low` to `high`. */
[[nodiscard]] nn_status tsg_floats_load(nn_context *context, const nn_archive *archive, const char *name, int count,
                                        float low, float high, const float **values);
