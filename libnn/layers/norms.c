/* Normalisations. Their statistics are ordinary nodes, so derivatives of every order pass through them. */
#include "ops/ops.h"

static constexpr double epsilon = 1e-5; /* PyTorch's, so that its weights mean the same here. */

/* (x - mean) / sqrt(variance + epsilon) × weight + bias, where the mean and the variance have the shape `statistics`.
 */
static nn_value normalise(nn_graph *g, const char *name, nn_value x, nn_shape statistics)
{
    nn_enter(g, name);
    const nn_shape channels = NN_SHAPE(nn_dim(g, x, -1));
    const nn_value weight = nn_parameter(g, "weight", channels, 1, 0);
    const nn_value bias = nn_parameter(g, "bias", channels, 0, 0);
    const nn_value centred = nn_sub(g, x, nn_mean_to(g, x, statistics));
    const nn_value variance = nn_mean_to(g, nn_square(g, centred), statistics);
    const nn_value gain = nn_div(g, weight, nn_sqrt(g, nn_shift(g, variance, epsilon)));
    nn_leave(g);
    return nn_add(g, nn_mul(g, centred, gain), bias);
}

nn_value nn_instance_norm(nn_graph *g, const char *name, nn_value x)
{
    if (!nn_is_picture(g, "instance_norm", x))
        return nn_none;
    return normalise(g, name, x, NN_SHAPE(nn_dim(g, x, 0), 1, 1, nn_dim(g, x, 3)));
}

nn_value nn_layer_norm(nn_graph *g, const char *name, nn_value x)
{
    const int last = nn_axis(g, "layer_norm", x, -1);
    if (last < 0)
        return nn_none;
    nn_shape statistics = nn_shape_of(g, x);
    statistics.dim[last] = 1;
    return normalise(g, name, x, statistics);
}
