/* Elementary functions and activations. Where it can, a gradient uses the function's result and not its input, so that
 * the input need not be kept. A "slope" op is a gradient times a function's derivative, as one instruction. */
#include "ops/map.h"

NN_MAP_OP(static, sqrt_op, "sqrt", KERNEL_SQRT)
{
    return nn_div(g, nn_scale(g, up, 0.5), y);
}

nn_value nn_sqrt(nn_graph *g, nn_value x)
{
    return nn_unary(g, &sqrt_op, x, 0);
}

NN_MAP_OP(static, exp_op, "exp", KERNEL_EXP)
{
    return nn_mul(g, up, y);
}

nn_value nn_exp(nn_graph *g, nn_value x)
{
    return nn_unary(g, &exp_op, x, 0);
}

NN_MAP_OP(static, log_op, "log", KERNEL_LOG)
{
    return nn_div(g, up, nn_input_of(g, y, 0));
}

nn_value nn_log(nn_graph *g, nn_value x)
{
    return nn_unary(g, &log_op, x, 0);
}

NN_MAP_OP(static, sin_op, "sin", KERNEL_SIN)
{
    return nn_mul(g, up, nn_cos(g, nn_input_of(g, y, 0)));
}

nn_value nn_sin(nn_graph *g, nn_value x)
{
    return nn_unary(g, &sin_op, x, 0);
}

NN_MAP_OP(static, cos_op, "cos", KERNEL_COS)
{
    return nn_neg(g, nn_mul(g, up, nn_sin(g, nn_input_of(g, y, 0))));
}

nn_value nn_cos(nn_graph *g, nn_value x)
{
    return nn_unary(g, &cos_op, x, 0);
}

/* a (1 - b²) */
NN_MAP_OP(static, tanh_slope_op, "tanh_slope", KERNEL_TANH_SLOPE)
{
    const nn_value b = nn_input_of(g, y, 1);
    if (which == 0)
        return nn_binary(g, &tanh_slope_op, up, b, 0);
    return nn_scale(g, nn_mul(g, nn_mul(g, up, nn_input_of(g, y, 0)), b), -2);
}

NN_MAP_OP(static, tanh_op, "tanh", KERNEL_TANH)
{
    return nn_binary(g, &tanh_slope_op, up, y, 0);
}

nn_value nn_tanh(nn_graph *g, nn_value x)
{
    return nn_unary(g, &tanh_op, x, 0);
}

/* a b (1 - b) */
NN_MAP_OP(static, sigmoid_slope_op, "sigmoid_slope", KERNEL_SIGMOID_SLOPE)
{
    const nn_value b = nn_input_of(g, y, 1);
    if (which == 0)
        return nn_binary(g, &sigmoid_slope_op, up, b, 0);
    const nn_value bend = nn_shift(g, nn_scale(g, b, -2), 1);
    return nn_mul(g, nn_mul(g, up, nn_input_of(g, y, 0)), bend);
}

NN_MAP_OP(static, sigmoid_op, "sigmoid", KERNEL_SIGMOID)
{
    return nn_binary(g, &sigmoid_slope_op, up, y, 0);
}

nn_value nn_sigmoid(nn_graph *g, nn_value x)
{
    return nn_unary(g, &sigmoid_op, x, 0);
}

NN_MAP_OP(static, softplus_op, "softplus", KERNEL_SOFTPLUS)
{
    return nn_mul(g, up, nn_sigmoid(g, nn_input_of(g, y, 0)));
}

nn_value nn_softplus(nn_graph *g, nn_value x)
{
    return nn_unary(g, &softplus_op, x, 0);
}

/* The next two slopes are constant in b, wherever they have a derivative. */
NN_MAP_OP(static, abs_slope_op, "abs_slope", KERNEL_ABS_SLOPE)
{
    return which == 0 ? nn_binary(g, &abs_slope_op, up, nn_input_of(g, y, 1), 0) : nn_none;
}

NN_MAP_OP(static, abs_op, "abs", KERNEL_ABS)
{
    return nn_binary(g, &abs_slope_op, up, nn_input_of(g, y, 0), 0);
}

nn_value nn_abs(nn_graph *g, nn_value x)
{
    return nn_unary(g, &abs_op, x, 0);
}

NN_MAP_OP(static, rectify_slope_op, "rectify_slope", KERNEL_RECTIFY_SLOPE)
{
    return which == 0 ? nn_binary(g, &rectify_slope_op, up, nn_input_of(g, y, 1), nn_constant_of(g, y)) : nn_none;
}

/* The result has the input's sign, unless the slope is negative. */
NN_MAP_OP(static, rectify_op, "rectify", KERNEL_RECTIFY)
{
    const double slope = nn_constant_of(g, y);
    return nn_binary(g, &rectify_slope_op, up, slope >= 0 ? y : nn_input_of(g, y, 0), slope);
}

nn_value nn_leaky_relu(nn_graph *g, nn_value x, double slope)
{
    return nn_unary(g, &rectify_op, x, slope);
}

nn_value nn_relu(nn_graph *g, nn_value x)
{
    return nn_leaky_relu(g, x, 0);
}
