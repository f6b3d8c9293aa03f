#pragma once

#include "nn.h"

/* Far beyond any memory, and small enough that sums and byte counts of sizes cannot overflow. */
constexpr int64_t nn_max_elements = INT64_C(1) << 40;

/* Whether every dimension is `least` or more, and the rank and the size are within their limits. */
bool nn_shape_is_valid(nn_shape shape, int64_t least);

/* NumPy's rule. False if the shapes do not fit. */
bool nn_shape_broadcast(nn_shape a, nn_shape b, nn_shape *result);

/* Whether `from` broadcasts to exactly `to`. */
bool nn_shape_expands(nn_shape from, nn_shape to);

/* As "(2, 3)". Use .text within the same expression. */
typedef struct nn_shape_text {
    char text[24 * NN_MAX_RANK];
} nn_shape_text;
nn_shape_text nn_shape_show(nn_shape shape);
