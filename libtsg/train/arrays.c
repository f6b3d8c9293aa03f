#include "train/arrays.h"

#include <string.h>

/* Leaves room to double a count, and to add to it, in an int. */
static constexpr int64_t most_rows = 1 << 29;

nn_status tsg_arena_take(tsg_arena *arena, void *pointer, size_t count, size_t item_size)
{
    void *block = nn_alloc(arena->context, count, item_size);
    NN_TRY(block ? tsg_arena_keep(arena, block) : NN_ERROR_MEMORY);
    memcpy(pointer, &block, sizeof block);
    return NN_OK;
}

nn_status tsg_arena_keep(tsg_arena *arena, void *block)
{
    const nn_status status =
        nn_reserve(arena->context, &arena->blocks, &arena->capacity, arena->count + 1, sizeof *arena->blocks);
    if (status == NN_OK)
        arena->blocks[arena->count++] = block;
    else
        nn_free(arena->context, block);
    return status;
}

void tsg_arena_free(tsg_arena *arena)
{
    for (size_t i = 0; i < arena->count; i++)
        nn_free(arena->context, arena->blocks[i]);
    nn_free(arena->context, arena->blocks);
    *arena = (tsg_arena){.context = arena->context};
}

nn_status tsg_array_save(nn_archive *archive, const char *name, nn_type type, int rows, int columns, const void *data)
{
    return nn_archive_add(archive, (nn_entry){name, type, NN_SHAPE(rows, columns), data});
}

nn_status tsg_array_load(nn_context *context, const nn_archive *archive, const char *name, nn_type type, int *rows,
                         int columns, void *data)
{
    nn_entry entry = {};
    NN_TRY(nn_archive_find(archive, name, type, &entry));
    const int64_t found = entry.shape.dim[0];
    if (!nn_shape_equal(entry.shape, NN_SHAPE(*rows > 0 ? *rows : found, columns)) || found < 1 || found > most_rows)
        return nn_fail(context, NN_ERROR_DATA, "tensor \"%s\" has the wrong shape", name);
    *rows = (int)found;
    memcpy(data, &entry.data, sizeof entry.data);
    return NN_OK;
}

nn_status tsg_floats_load(nn_context *context, const nn_archive *archive, const char *name, int count, float low,
                          float high, const float **values)
{
    NN_TRY(tsg_array_load(context, archive, name, NN_F32, &count, 1, values));
    for (int i = 0; i < count; i++)
        if (!((*values)[i] >= low && (*values)[i] <= high))
            return nn_fail(context, NN_ERROR_DATA, "tensor \"%s\" has a value out of range", name);
    return NN_OK;
}
