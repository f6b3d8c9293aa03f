#include "eval/large.h"

#include <string.h>

static constexpr size_t task_bytes = 1 << 21; /* A huge page, which the system gives to one thread. */

typedef struct block {
    char *bytes;
    size_t size;
} block;

static void zero_part(void *data, int64_t index, int)
{
    const block *b = data;
    const size_t first = (size_t)index * task_bytes;
    memset(b->bytes + first, 0, b->size - first < task_bytes ? b->size - first : task_bytes);
}

nn_status tsg_take_large(tsg_arena *arena, void *pointer, size_t count, size_t item_size)
{
    block b = {nn_resize(arena->context, nullptr, count, item_size), count * item_size};
    NN_TRY(b.bytes ? tsg_arena_keep(arena, b.bytes) : NN_ERROR_MEMORY);
    nn_parallel(arena->context, (int64_t)((b.size + task_bytes - 1) / task_bytes), zero_part, &b);
    memcpy(pointer, (const void *)&b.bytes, sizeof b.bytes);
    return NN_OK;
}
