/* Normalisations. Their statistics are ordinary nodes, so derivatives of every order pass through them. */
#include "ops/ops.h"

/* Both are PyTorch's, so that its weights mean the same here. */
static constexpr double epsilon = 1e-5;
static constexpr double momentum = 0.1;

/* centred / sqrt(variance + epsilon) × weight + bias */
static nn_value rescale(nn_graph *g, nn_value centred, nn_value variance)
{
    const nn_shape channels = NN_SHAPE(nn_dim(g, centred, -1));
    const nn_value weight = nn_parameter(g, "weight", channels, 1, 0);
    const nn_value bias = nn_parameter(g, "bias", channels, 0, 0);
    const nn_value gain = nn_div(g, weight, nn_sqrt(g, nn_shift(g, variance, epsilon)));
    return nn_add(g, nn_mul(g, centred, gain), bias);
}

/* By x's own mean and variance, which have the shape `statistics`. */
static nn_value normalise(nn_graph *g, const char *name, nn_value x, nn_shape statistics)
{
    nn_enter(g, name);
    const nn_value centred = nn_sub(g, x, nn_mean_to(g, x, statistics));
    const nn_value y = rescale(g, centred, nn_mean_to(g, nn_square(g, centred), statistics));
    nn_leave(g);
    return y;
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

/* A layer that a graph uses twice moves its statistics twice. */
static void track(nn_graph *g, nn_value running, nn_value seen)
{
    nn_assign_again(g, running, nn_lerp(g, nn_value_after_run(g, running), seen, nn_constant(g, momentum)));
}

nn_value nn_batch_norm(nn_graph *g, const char *name, nn_value x, bool training)
{
    const nn_shape channels = NN_SHAPE(nn_dim(g, x, -1));
    const int64_t count = nn_shape_size(nn_shape_of(g, x)) / channels.dim[0];
    if (nn_usable(g, x) && training && count < 2)
        return nn_graph_fail(g, "batch_norm: %s has only one value for each channel",
                             nn_shape_show(nn_shape_of(g, x)).text);
    nn_enter(g, name);
    const nn_value running_mean = nn_state(g, "running_mean", channels, 0);
    const nn_value running_variance = nn_state(g, "running_var", channels, 1);
    const nn_value mean = training ? nn_mean_to(g, x, channels) : running_mean;
    const nn_value centred = nn_sub(g, x, mean);
    const nn_value variance = training ? nn_mean_to(g, nn_square(g, centred), channels) : running_variance;
    if (training) {
        track(g, running_mean, mean);
        /* The stored variance is the unbiased one, as in PyTorch. */
        track(g, running_variance, nn_scale(g, variance, (double)count / (double)(count - 1)));
    }
    const nn_value y = rescale(g, centred, variance);
    nn_leave(g);
    return y;
}
