/* Arrays that grow with the trips. The first touch of fresh memory is slow, so all threads share the zeroing. */
#pragma once

#include "train/arrays.h"

[[nodiscard]] nn_status tsg_take_large(tsg_arena *arena, void *pointer, size_t count, size_t item_size);

/* Like TSG_TAKE(). */
#define TSG_TAKE_LARGE(arena, pointer, count)                                                                          \
    NN_TRY(tsg_take_large(arena, &(pointer), (size_t)(count), sizeof *(pointer)))
