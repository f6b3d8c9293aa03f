#include "store/shape.h"

#include <inttypes.h>
#include <stdckdint.h>

int64_t nn_shape_size(nn_shape shape)
{
    int64_t size = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        size *= shape.dim[axis];
    return size;
}

bool nn_shape_equal(nn_shape a, nn_shape b)
{
    for (int axis = 0; a.rank == b.rank && axis < a.rank; axis++)
        if (a.dim[axis] != b.dim[axis])
            return false;
    return a.rank == b.rank;
}

bool nn_shape_is_valid(nn_shape shape, int64_t least)
{
    if (shape.rank < 0 || shape.rank > NN_MAX_RANK)
        return false;
    int64_t size = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        if (shape.dim[axis] < least || ckd_mul(&size, size, shape.dim[axis]) || size > nn_max_elements)
            return false;
    return true;
}

bool nn_shape_broadcast(nn_shape a, nn_shape b, nn_shape *result)
{
    const nn_shape shorter = a.rank < b.rank ? a : b;
    *result = a.rank < b.rank ? b : a;
    for (int axis = 0; axis < shorter.rank; axis++) {
        int64_t *dim = &result->dim[result->rank - shorter.rank + axis];
        if (*dim == 1)
            *dim = shorter.dim[axis];
        else if (shorter.dim[axis] != 1 && shorter.dim[axis] != *dim)
            return false;
    }
    return true;
}

bool nn_shape_expands(nn_shape from, nn_shape to)
{
    nn_shape both;
    return nn_shape_is_valid(from, 1) && nn_shape_is_valid(to, 1) && nn_shape_broadcast(from, to, &both) &&
           nn_shape_equal(both, to);
}

nn_shape_text nn_shape_show(nn_shape shape)
{
    nn_shape_text shown = {"("};
    size_t used = 1;
    for (int axis = 0; axis < shape.rank && axis < NN_MAX_RANK; axis++)
        used += (size_t)snprintf(shown.text + used, sizeof shown.text - used, "%s%" PRId64, axis > 0 ? ", " : "",
                                 shape.dim[axis]);
    shown.text[used] = ')';
    return shown;
}
