/* Layers with a weight and a bias: dense, convolutional and the LSTM cell. Also the embedding, which has no bias. */
#include "ops/ops.h"

#include <math.h>

typedef struct weights {
    nn_value weight, bias;
} weights;

static weights weights_of(nn_graph *g, nn_shape shape, int64_t outputs, double unit_inputs)
{
    const double spread = 1 / sqrt(unit_inputs);
    const nn_value weight = nn_parameter(g, "weight", shape, 0, spread);
    return (weights){weight, nn_parameter(g, "bias", NN_SHAPE(outputs), 0, spread)};
}

nn_value nn_dense(nn_graph *g, const char *name, nn_value x, int64_t outputs)
{
    nn_enter(g, name);
    nn_usable(g, x);
    const int64_t inputs = nn_dim(g, x, -1);
    const weights w = weights_of(g, NN_SHAPE(inputs, outputs), outputs, (double)inputs);
    const nn_value y = nn_add(g, nn_matmul(g, x, w.weight), w.bias);
    nn_leave(g);
    return y;
}

nn_value nn_conv(nn_graph *g, const char *name, nn_value x, nn_conv_options options)
{
    nn_enter(g, name);
    nn_usable(g, x);
    const int64_t side = options.kernel;
    const int64_t inputs = nn_dim(g, x, -1);
    const weights w = weights_of(g, NN_SHAPE(side, side, inputs, options.channels), options.channels,
                                 (double)(side * side) * (double)inputs);
    const nn_value y = nn_convolve(g, x, w.weight, options.stride ? options.stride : 1, options.padding);
    nn_leave(g);
    return nn_add(g, y, w.bias);
}

nn_value nn_conv_transposed(nn_graph *g, const char *name, nn_value x, nn_conv_options options)
{
    nn_enter(g, name);
    nn_usable(g, x);
    const int stride = options.stride ? options.stride : 1;
    const int64_t inputs = nn_dim(g, x, -1);
    /* Along each side, a result sees kernel / stride pixels, or all that there are. */
    const double reach = ceil((double)options.kernel / stride);
    const double pixels = fmin(reach, (double)nn_dim(g, x, 1)) * fmin(reach, (double)nn_dim(g, x, 2));
    const weights w = weights_of(g, NN_SHAPE(options.kernel, options.kernel, options.channels, inputs),
                                 options.channels, pixels * (double)inputs);
    const nn_value y = nn_convolve_transposed(g, x, w.weight, stride, options.padding);
    nn_leave(g);
    return nn_add(g, y, w.bias);
}

nn_value nn_embedding(nn_graph *g, const char *name, nn_value ids, int64_t count, int64_t size)
{
    nn_shape shape = nn_shape_of(g, ids);
    if (shape.rank == NN_MAX_RANK)
        return nn_graph_fail(g, "embedding: the ids %s leave no axis for it", nn_shape_show(shape).text);
    shape.dim[shape.rank++] = size;
    nn_enter(g, name);
    const double spread = sqrt(3); /* A uniform value within it has a variance of 1. */
    const nn_value table = nn_parameter(g, "weight", NN_SHAPE(count, size), 0, spread);
    const nn_value rows = nn_gather(g, table, nn_reshape(g, ids, NN_SHAPE(-1)));
    nn_leave(g);
    return nn_reshape(g, rows, shape);
}

/* c' = forget c + input candidate, and h' = output tanh(c'). One dense layer on x and h makes all four. */
nn_lstm_state nn_lstm_cell(nn_graph *g, const char *name, nn_value x, nn_lstm_state state)
{
    const int64_t hidden = nn_dim(g, state.h, -1);
    const nn_value gates = nn_dense(g, name, nn_concat(g, (nn_value[]){x, state.h}, 2, -1), 4 * hidden);
    const nn_value input = nn_sigmoid(g, nn_slice(g, gates, -1, 0, hidden));
    const nn_value forget = nn_sigmoid(g, nn_slice(g, gates, -1, hidden, hidden));
    const nn_value candidate = nn_tanh(g, nn_slice(g, gates, -1, 2 * hidden, hidden));
    const nn_value output = nn_sigmoid(g, nn_slice(g, gates, -1, 3 * hidden, hidden));
    const nn_value kept = nn_mul(g, forget, state.c);
    const nn_value c = nn_add(g, kept, nn_mul(g, input, candidate));
    return (nn_lstm_state){nn_mul(g, output, nn_tanh(g, c)), c};
}
