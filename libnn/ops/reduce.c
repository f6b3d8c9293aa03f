/* Sums and maxima over axes. A sum and a broadcast are each other's gradients. */
#include "ops/ops.h"

static nn_value sum_gradient(nn_graph *g, nn_value self, nn_value upstream, int)
{
    return nn_broadcast(g, upstream, nn_shape_of(g, nn_input_of(g, self, 0)));
}

static const nn_op sum_op = {.name = "sum", .kind = NN_KIND_REDUCE, .action = KERNEL_SUM, .gradient = sum_gradient};

/* Equal maxima share the gradient equally. */
static nn_value max_gradient(nn_graph *g, nn_value self, nn_value upstream, int)
{
    const nn_value is_below = nn_greater(g, self, nn_input_of(g, self, 0));
    const nn_value is_max = nn_shift(g, nn_neg(g, is_below), 1);
    return nn_mul(g, is_max, nn_div(g, upstream, nn_sum_to(g, is_max, nn_shape_of(g, self))));
}

static const nn_op max_op = {.name = "max", .kind = NN_KIND_REDUCE, .action = KERNEL_MAX, .gradient = max_gradient};

static nn_value reduce_to(nn_graph *g, const nn_op *op, nn_value x, nn_shape shape)
{
    const nn_shape before = nn_shape_of(g, x);
    if (!nn_usable(g, x) || !nn_shape_expands(shape, before))
        return nn_graph_fail(g, "%s: %s cannot become %s", op->name, nn_shape_show(before).text,
                             nn_shape_show(shape).text);
    if (nn_shape_size(shape) == nn_shape_size(before))
        return nn_reshape(g, x, shape);
    return nn_add_node(g, op, shape, (nn_attributes){}, &x, 1);
}

static nn_value reduce_axis(nn_graph *g, const nn_op *op, nn_value x, int axis)
{
    axis = nn_axis(g, op->name, x, axis);
    if (axis < 0)
        return nn_none;
    nn_shape shape = nn_shape_of(g, x);
    shape.dim[axis] = 1;
    return reduce_to(g, op, x, shape);
}

nn_value nn_sum_to(nn_graph *g, nn_value x, nn_shape shape)
{
    return reduce_to(g, &sum_op, x, shape);
}

nn_value nn_max_to(nn_graph *g, nn_value x, nn_shape shape)
{
    return reduce_to(g, &max_op, x, shape);
}

nn_value nn_mean_to(nn_graph *g, nn_value x, nn_shape shape)
{
    const double share = (double)nn_shape_size(shape) / (double)nn_shape_size(nn_shape_of(g, x));
    return nn_scale(g, nn_sum_to(g, x, shape), share);
}

nn_value nn_sum(nn_graph *g, nn_value x)
{
    return nn_sum_to(g, x, NN_SCALAR);
}

nn_value nn_mean(nn_graph *g, nn_value x)
{
    return nn_mean_to(g, x, NN_SCALAR);
}

nn_value nn_sum_axis(nn_graph *g, nn_value x, int axis)
{
    return reduce_axis(g, &sum_op, x, axis);
}

nn_value nn_mean_axis(nn_graph *g, nn_value x, int axis)
{
    return nn_scale(g, nn_sum_axis(g, x, axis), 1 / (double)nn_dim(g, x, axis));
}

nn_value nn_max_axis(nn_graph *g, nn_value x, int axis)
{
    return reduce_axis(g, &max_op, x, axis);
}

nn_value nn_sample_norm(nn_graph *g, nn_value x)
{
    constexpr double guard = 1e-12; /* Keeps the gradient finite where a sample is all zeros. */
    return nn_sqrt(g, nn_shift(g, nn_sum_axis(g, nn_square(g, nn_flatten(g, x)), 1), guard));
}
