/* One small example of each op and layer. */
#include "nn/support/trial.h"

static nn_value unary(nn_graph *g, const nn_value x[], const example *self)
{
    return self->unary(g, x[0]);
}

static nn_value binary(nn_graph *g, const nn_value x[], const example *self)
{
    return self->binary(g, x[0], x[1]);
}

nn_value build_convolution(nn_graph *g, const nn_value x[], const example *self)
{
    return nn_add(g, nn_convolve(g, x[0], x[1], self->stride, self->padding), x[2]);
}

nn_value build_transposed(nn_graph *g, const nn_value x[], const example *self)
{
    return nn_add(g, nn_convolve_transposed(g, x[0], x[1], self->stride, self->padding), x[2]);
}

nn_value build_matmul(nn_graph *g, const nn_value x[], const example *)
{
    return nn_add(g, x[2], nn_matmul(g, x[0], x[1]));
}

static bool same_shapes(const nn_shape inputs[], nn_shape *result)
{
    *result = inputs[0];
    return nn_shape_equal(inputs[0], inputs[1]);
}

static void cube_forward(const nn_shape shapes[], const double *const inputs[], double *result)
{
    for (int64_t i = 0; i < nn_shape_size(shapes[0]); i++)
        result[i] = inputs[0][i] * inputs[0][i] * inputs[1][i];
}

static nn_value cube_gradient(nn_graph *g, const nn_value inputs[], nn_value, nn_value upstream, int which)
{
    const nn_value other = which == 0 ? nn_scale(g, inputs[1], 2) : inputs[0];
    return nn_mul(g, upstream, nn_mul(g, inputs[0], other));
}

static const nn_custom_op cube_op = {"cube", 2, same_shapes, cube_forward, cube_gradient};

#define BUILDER(name, expression)                                                                                      \
    static nn_value name(nn_graph *g, const nn_value x[], const example *)                                             \
    {                                                                                                                  \
        return expression;                                                                                             \
    }

BUILDER(with_custom, nn_custom(g, &cube_op, (nn_value[]){nn_permute(g, x[0], (int[]){1, 0}), x[1]}))
BUILDER(with_div, nn_div(g, x[0], nn_shift(g, x[1], 2)))
BUILDER(with_lerp, nn_lerp(g, x[0], x[1], x[2]))
BUILDER(with_scale, nn_shift(g, nn_scale(g, x[0], -1.5), 0.25))
BUILDER(with_clamp, nn_clamp(g, x[0], -0.5, 0.25))
BUILDER(with_floor, nn_mul(g, x[0], nn_floor(g, nn_scale(g, x[0], 3))))
BUILDER(with_sqrt, nn_sqrt(g, nn_shift(g, x[0], 1.5)))
BUILDER(with_log, nn_log(g, nn_shift(g, x[0], 1.5)))
BUILDER(with_leak, nn_leaky_relu(g, x[0], 0.2))
BUILDER(with_negative_leak, nn_leaky_relu(g, x[0], -0.5))
BUILDER(with_noise, nn_mul(g, x[0], nn_normal(g, NN_SHAPE(3, 5))))
BUILDER(with_reshape, nn_reshape(g, nn_slice(g, x[0], 1, 1, 2), NN_SHAPE(-1, 4)))
BUILDER(with_broadcast, nn_broadcast(g, x[0], NN_SHAPE(2, 3, 4)))
BUILDER(with_permute, nn_permute(g, x[0], (int[]){2, 0, 1}))
BUILDER(with_concat, nn_concat(g, (nn_value[]){x[0], nn_tanh(g, x[1]), x[0]}, 3, -1))
BUILDER(with_slices, nn_mul(g, nn_add(g, nn_slice(g, x[0], 1, 0, 3), nn_slice(g, x[0], 1, 2, 3)),
                            nn_slice(g, nn_slice(g, x[0], 0, 1, 1), 1, 4, 3)))
BUILDER(with_gather, nn_gather(g, x[0], nn_shift(g, nn_floor(g, nn_scale(g, nn_range(g, 9), 0.7)), -1)))
BUILDER(with_sum_axis, nn_sum_axis(g, x[0], 1))
BUILDER(with_mean_axis, nn_mean_axis(g, x[0], 0))
BUILDER(with_max_axis, nn_max_axis(g, x[0], 1))
BUILDER(with_sum_to, nn_sum_to(g, x[0], NN_SHAPE(3, 1)))
BUILDER(with_dense, nn_dense(g, "a", x[0], 3))
BUILDER(with_conv, nn_conv(g, "a", x[0], (nn_conv_options){3, 3, 0, 1}))
BUILDER(with_conv_transposed, nn_conv_transposed(g, "a", x[0], (nn_conv_options){3, 4, 2, 1}))
BUILDER(with_instance_norm, nn_instance_norm(g, "a", x[0]))
BUILDER(with_layer_norm, nn_layer_norm(g, "a", x[0]))
BUILDER(with_batch_norm, nn_batch_norm(g, "a", x[0], true))
BUILDER(with_trained_batch_norm, nn_batch_norm(g, "a", x[0], false))
BUILDER(with_dropout, nn_dropout(g, x[0], 0.25))
BUILDER(with_embedding, nn_mul(g, x[0], nn_embedding(g, "a", nn_range(g, 3), 4, 5)))
BUILDER(with_average_pool, nn_average_pool(g, x[0], 2))
BUILDER(with_max_pool, nn_max_pool(g, x[0], 2))
BUILDER(with_upsample, nn_upsample(g, x[0], 3))
BUILDER(with_lstm_h, nn_lstm_cell(g, "a", x[0], (nn_lstm_state){x[1], x[2]}).h)
BUILDER(with_splat, nn_splat(g, nn_shift(g, nn_scale(g, x[0], 3), 1.5), x[1], 4, 5))
BUILDER(with_interpolate, nn_interpolate(g, x[1], nn_shift(g, nn_scale(g, x[0], 3), 1.5)))
BUILDER(with_cross_entropy, nn_cross_entropy(g, x[0], nn_range(g, 3)))

#define UNARY(op, ...) {#op, unary, 1, {__VA_ARGS__}, .unary = (op)}
#define BINARY(op, ...) {#op, binary, 2, {__VA_ARGS__}, .binary = (op)}
#define EXAMPLE(builder, count, ...)                                                                                   \
    {                                                                                                                  \
        #builder, builder, count, .shapes = { __VA_ARGS__ }                                                            \
    }

static constexpr nn_shape matrix = {2, {3, 5}};
static constexpr nn_shape row = {1, {5}};
static constexpr nn_shape column = {2, {3, 1}};
static constexpr nn_shape block = {3, {2, 3, 4}};
static constexpr nn_shape picture = {4, {2, 5, 4, 2}};

const example examples[] = {
    BINARY(nn_add, column, row),
    BINARY(nn_sub, matrix, column),
    BINARY(nn_mul, row, matrix),
    BINARY(nn_maximum, matrix, row),
    BINARY(nn_minimum, column, row),
    BINARY(nn_greater, matrix, row),
    BINARY(nn_mse, matrix, row),
    BINARY(nn_mae, matrix, matrix),
    BINARY(nn_binary_cross_entropy, matrix, matrix),
    UNARY(nn_neg, matrix),
    UNARY(nn_abs, matrix),
    UNARY(nn_square, matrix),
    UNARY(nn_exp, matrix),
    UNARY(nn_sin, matrix),
    UNARY(nn_cos, matrix),
    UNARY(nn_tanh, matrix),
    UNARY(nn_sigmoid, matrix),
    UNARY(nn_softplus, matrix),
    UNARY(nn_relu, matrix),
    UNARY(nn_flatten, block),
    UNARY(nn_sum, block),
    UNARY(nn_mean, block),
    UNARY(nn_sample_norm, block),
    UNARY(nn_softmax, matrix),
    UNARY(nn_log_softmax, block),
    EXAMPLE(with_custom, 2, {2, {5, 3}}, matrix),
    EXAMPLE(with_div, 2, matrix, row),
    EXAMPLE(with_lerp, 3, matrix, row, column),
    EXAMPLE(with_scale, 1, matrix),
    EXAMPLE(with_clamp, 1, matrix),
    EXAMPLE(with_floor, 1, matrix),
    EXAMPLE(with_sqrt, 1, matrix),
    EXAMPLE(with_log, 1, matrix),
    EXAMPLE(with_leak, 1, matrix),
    EXAMPLE(with_negative_leak, 1, matrix),
    EXAMPLE(with_noise, 1, matrix),
    EXAMPLE(with_reshape, 1, block),
    EXAMPLE(with_broadcast, 1, column),
    EXAMPLE(with_permute, 1, block),
    EXAMPLE(with_concat, 2, matrix, column),
    EXAMPLE(with_slices, 1, {2, {3, 8}}),
    EXAMPLE(with_gather, 1, matrix),
    EXAMPLE(with_sum_axis, 1, block),
    EXAMPLE(with_mean_axis, 1, block),
    EXAMPLE(with_max_axis, 1, block),
    EXAMPLE(with_sum_to, 1, block),
    EXAMPLE(with_dense, 1, block),
    EXAMPLE(with_conv, 1, picture),
    EXAMPLE(with_conv_transposed, 1, picture),
    EXAMPLE(with_instance_norm, 1, picture),
    EXAMPLE(with_layer_norm, 1, block),
    EXAMPLE(with_batch_norm, 1, picture),
    EXAMPLE(with_trained_batch_norm, 1, matrix),
    EXAMPLE(with_dropout, 1, matrix),
    EXAMPLE(with_embedding, 1, matrix),
    EXAMPLE(with_average_pool, 1, picture),
    EXAMPLE(with_max_pool, 1, picture),
    EXAMPLE(with_upsample, 1, picture),
    EXAMPLE(with_lstm_h, 3, column, matrix, matrix),
    EXAMPLE(with_splat, 2, {3, {3, 5, 2}}, matrix),
    EXAMPLE(with_interpolate, 2, {3, {3, 5, 2}}, {4, {3, 4, 5, 1}}),
    EXAMPLE(with_cross_entropy, 1, matrix),
    EXAMPLE(build_matmul, 3, block, {2, {4, 5}}, row),
    EXAMPLE(build_matmul, 3, block, {3, {2, 4, 5}}, {3, {2, 3, 5}}),
    {"convolution", build_convolution, 3, {picture, {4, {3, 2, 2, 5}}, row}, .stride = 2, .padding = 1},
    {"transposed", build_transposed, 3, {picture, {4, {3, 4, 5, 2}}, row}, .stride = 2, .padding = 1},
};
const size_t example_count = LENGTH(examples);
