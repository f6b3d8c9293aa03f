/* Element-wise arithmetic and comparison. Operations with a constant are simplified as they are made, which removes
 * the many products with 1 that differentiation leaves. */
#include "ops/map.h"

static const nn_op greater_op = {.name = "greater", .kind = NN_KIND_MAP, .formula = KERNEL_GREATER};
static const nn_op floor_op = {.name = "floor", .kind = NN_KIND_MAP, .formula = KERNEL_FLOOR};
static const nn_op stop_op = {.name = "stop_gradient", .kind = NN_KIND_MAP, .formula = KERNEL_COPY};

nn_value nn_binary(nn_graph *g, const nn_op *op, nn_value a, nn_value b, double constant)
{
    nn_shape shape;
    if (!nn_shape_broadcast(nn_shape_of(g, a), nn_shape_of(g, b), &shape))
        return nn_graph_fail(g, "%s: %s and %s do not broadcast", op->name, nn_shape_show(nn_shape_of(g, a)).text,
                             nn_shape_show(nn_shape_of(g, b)).text);
    return nn_add_node(g, op, shape, (nn_attributes){.constant = constant}, (nn_value[]){a, b}, 2);
}

/* Whether x is one value throughout, and leaves the shape of `other` as it is. */
static bool is_constant_for(const nn_graph *g, nn_value x, nn_value other, double *value)
{
    return nn_is_filled(g, x, value) && nn_shape_expands(nn_shape_of(g, x), nn_shape_of(g, other));
}

NN_MAP_OP(static, scale_op, "scale", KERNEL_SCALE)
{
    return nn_scale(g, up, nn_constant_of(g, y));
}

nn_value nn_scale(nn_graph *g, nn_value x, double factor)
{
    double value = 0;
    if (nn_is_filled(g, x, &value))
        return nn_filled(g, nn_shape_of(g, x), value * factor);
    return factor == 1 ? x : nn_unary(g, &scale_op, x, factor);
}

NN_MAP_OP(static, shift_op, "shift", KERNEL_SHIFT)
{
    return up;
}

nn_value nn_shift(nn_graph *g, nn_value x, double offset)
{
    return offset == 0 ? x : nn_unary(g, &shift_op, x, offset);
}

NN_MAP_OP(, nn_add_op, "add", KERNEL_ADD)
{
    return up;
}

nn_value nn_add(nn_graph *g, nn_value a, nn_value b)
{
    double value = 0;
    if (is_constant_for(g, b, a, &value))
        return nn_shift(g, a, value);
    return is_constant_for(g, a, b, &value) ? nn_shift(g, b, value) : nn_binary(g, &nn_add_op, a, b, 0);
}

/* Here and in a division, a broadcast b's gradient is summed first, which leaves fewer elements to work on. */
NN_MAP_OP(static, sub_op, "sub", KERNEL_SUB)
{
    return which == 0 ? up : nn_neg(g, nn_sum_to(g, up, nn_shape_of(g, nn_input_of(g, y, 1))));
}

nn_value nn_sub(nn_graph *g, nn_value a, nn_value b)
{
    double value = 0;
    return is_constant_for(g, b, a, &value) ? nn_shift(g, a, -value) : nn_binary(g, &sub_op, a, b, 0);
}

NN_MAP_OP(static, mul_op, "mul", KERNEL_MUL)
{
    return nn_mul(g, up, nn_input_of(g, y, 1 - which));
}

nn_value nn_mul(nn_graph *g, nn_value a, nn_value b)
{
    double value = 0;
    if (is_constant_for(g, b, a, &value))
        return nn_scale(g, a, value);
    return is_constant_for(g, a, b, &value) ? nn_scale(g, b, value) : nn_binary(g, &mul_op, a, b, 0);
}

/* d(a / b) = da / b - y db / b */
NN_MAP_OP(static, div_op, "div", KERNEL_DIV)
{
    const nn_value b = nn_input_of(g, y, 1);
    return nn_div(g, which == 0 ? up : nn_neg(g, nn_sum_to(g, nn_mul(g, up, y), nn_shape_of(g, b))), b);
}

nn_value nn_div(nn_graph *g, nn_value a, nn_value b)
{
    return nn_binary(g, &div_op, a, b, 0);
}

/* On a tie, the first input takes the gradient. */
NN_MAP_OP(static, maximum_op, "maximum", KERNEL_MAXIMUM)
{
    const nn_value to_second = nn_mul(g, up, nn_greater(g, nn_input_of(g, y, 1), nn_input_of(g, y, 0)));
    return which == 1 ? to_second : nn_sub(g, up, to_second);
}

nn_value nn_maximum(nn_graph *g, nn_value a, nn_value b)
{
    return nn_binary(g, &maximum_op, a, b, 0);
}

nn_value nn_minimum(nn_graph *g, nn_value a, nn_value b)
{
    const nn_value first = nn_neg(g, a);
    return nn_neg(g, nn_maximum(g, first, nn_neg(g, b)));
}

nn_value nn_clamp(nn_graph *g, nn_value x, double low, double high)
{
    const nn_value raised = nn_maximum(g, x, nn_constant(g, low));
    return nn_minimum(g, raised, nn_constant(g, high));
}

nn_value nn_greater(nn_graph *g, nn_value a, nn_value b)
{
    return nn_binary(g, &greater_op, a, b, 0);
}

nn_value nn_floor(nn_graph *g, nn_value x)
{
    return nn_unary(g, &floor_op, x, 0);
}

nn_value nn_stop_gradient(nn_graph *g, nn_value x)
{
    return nn_unary(g, &stop_op, x, 0);
}

nn_value nn_neg(nn_graph *g, nn_value x)
{
    return nn_scale(g, x, -1);
}

NN_MAP_OP(static, square_op, "square", KERNEL_SQUARE)
{
    return nn_mul(g, nn_scale(g, up, 2), nn_input_of(g, y, 0));
}

nn_value nn_square(nn_graph *g, nn_value x)
{
    return nn_unary(g, &square_op, x, 0);
}

nn_value nn_lerp(nn_graph *g, nn_value a, nn_value b, nn_value t)
{
    return nn_add(g, a, nn_mul(g, nn_sub(g, b, a), t));
}
