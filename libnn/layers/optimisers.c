/* Optimisers. An update is ordinary nodes and assignments, which the compiler fuses like any others. */
#include "ops/ops.h"

/* Gives the parameters under `scope`, with room after them for as many more values. Free it with nn_free(). */
static nn_value *parameters_under(nn_graph *g, const char *scope, int *count)
{
    *count = 0;
    nn_value *found = nn_graph_alloc(g, 2 * g->count, sizeof *found);
    for (nn_value x = {1}; found && (size_t)x.id < g->count; x.id++)
        if (g->nodes[x.id].op == &nn_parameter_op && nn_is_under(g->nodes[x.id].at.tensor->name, scope))
            found[(*count)++] = x;
    if (*count == 0)
        nn_graph_fail(g, "the graph has no parameters under \"%s\"", scope);
    return found;
}

/* The next value of an exponential average of x that starts at 0. */
static nn_value running_mean(nn_graph *g, const char *prefix, const char *name, nn_value x, double decay)
{
    const nn_value mean = nn_stored(g, prefix, name, nn_shape_of(g, x), 0);
    const nn_value kept = nn_scale(g, mean, decay);
    const nn_value next = nn_add(g, kept, nn_scale(g, x, 1 - decay));
    nn_assign(g, mean, next);
    return next;
}

/* 1 - decay^t in step t: what such an average makes of a constant 1. Dividing by it corrects for the start at 0. */
static nn_value running_mass(nn_graph *g, const char *prefix, const char *scope, double decay)
{
    if (!(decay >= 0 && decay < 1))
        return nn_graph_fail(g, "a decay of %g is not at least 0 and under 1", decay);
    return running_mean(g, prefix, scope, nn_constant(g, 1), decay);
}

/* All the gradients in one buffer: the one place to measure them, to clip them or to sum them across machines. */
static nn_value flat_gradient(nn_graph *g, nn_value loss, const nn_value parameters[], int count, nn_value gradients[])
{
    nn_grads(g, loss, parameters, count, gradients);
    for (int i = 0; i < count; i++)
        gradients[i] = nn_reshape(g, gradients[i], NN_SHAPE(-1));
    return nn_concat(g, gradients, count, 0);
}

/* Kingma and Ba, 2015: w -= rate (m / mass1) / (sqrt(v / mass2) + epsilon), with the masses moved into scalars. */
nn_value nn_adam(nn_graph *g, nn_value loss, const char *scope, nn_value rate, nn_adam_options options)
{
    int count = 0;
    nn_value *parameters = parameters_under(g, scope, &count);
    if (!parameters)
        return nn_none;
    nn_value flat = flat_gradient(g, loss, parameters, count, parameters + count);
    const nn_value norm = nn_sqrt(g, nn_sum(g, nn_square(g, flat)));
    if (options.clip_norm > 0)
        flat = nn_div(g, flat, nn_maximum(g, nn_scale(g, norm, 1 / options.clip_norm), nn_constant(g, 1)));

    const nn_value mass1 = running_mass(g, "adam.mass1.", scope, options.beta1);
    const nn_value root_mass2 = nn_sqrt(g, running_mass(g, "adam.mass2.", scope, options.beta2));
    const nn_value pace = nn_div(g, nn_mul(g, nn_reshape(g, rate, NN_SCALAR), root_mass2), mass1);
    const nn_value guard = nn_scale(g, root_mass2, options.epsilon > 0 ? options.epsilon : 1e-8);
    for (int64_t i = 0, start = 0; i < count; i++) {
        const nn_tensor *tensor = nn_node_of(g, parameters[i])->at.tensor;
        const int64_t size = nn_shape_size(tensor->shape);
        const nn_value gradient = nn_reshape(g, nn_slice(g, flat, 0, start, size), tensor->shape);
        const nn_value m = running_mean(g, "adam.m.", tensor->name, gradient, options.beta1);
        const nn_value v = running_mean(g, "adam.v.", tensor->name, nn_square(g, gradient), options.beta2);
        const nn_value direction = nn_div(g, m, nn_add(g, nn_sqrt(g, v), guard));
        nn_assign(g, parameters[i], nn_sub(g, parameters[i], nn_mul(g, direction, pace)));
        start += size;
    }
    nn_free(g->context, parameters);
    return norm;
}

static nn_value value_after_run(const nn_graph *g, nn_value stored)
{
    for (size_t i = 0; i < g->assignment_count; i++)
        if (g->assignments[i].tensor == nn_node_of(g, stored)->at.tensor)
            return g->assignments[i].next;
    return stored;
}

void nn_average_weights(nn_graph *g, const char *scope, double decay)
{
    int count = 0;
    nn_value *parameters = parameters_under(g, scope, &count);
    const nn_value mass = running_mass(g, "averaging.mass.", scope, decay);
    const nn_value pull = nn_div(g, nn_constant(g, 1 - decay), mass);
    for (int i = 0; i < count; i++) {
        const nn_tensor *tensor = nn_node_of(g, parameters[i])->at.tensor;
        const nn_value average = nn_stored(g, "average.", tensor->name, tensor->shape, 0);
        nn_assign(g, average, nn_lerp(g, average, value_after_run(g, parameters[i]), pull));
    }
    nn_free(g->context, parameters);
}
