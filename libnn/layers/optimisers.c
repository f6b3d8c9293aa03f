/* Optimisers. An update is ordinary nodes and assignments, which the compiler fuses like any others. */
#include "ops/ops.h"

static constexpr double usual_epsilon = 1e-8; /* The paper's, and PyTorch's. */

/* The parameters under a scope, and in time their gradients. Both lie in one block: free `values`. */
typedef struct parameters {
    int count;
    nn_value *values, *gradients;
} parameters;

static parameters parameters_under(nn_graph *g, const char *scope)
{
    parameters found = {.values = nn_graph_alloc(g, 2 * g->count, sizeof *found.values)};
    if (!found.values)
        return found;
    found.gradients = found.values + g->count;
    for (nn_value x = {1}; (size_t)x.id < g->count; x.id++)
        if (g->nodes[x.id].op == &nn_parameter_op && nn_is_under(g->nodes[x.id].at.tensor->name, scope))
            found.values[found.count++] = x;
    if (found.count == 0)
        nn_graph_fail(g, "the graph has no parameters under \"%s\"", scope);
    return found;
}

static const char *name_of(const nn_graph *g, nn_value parameter)
{
    return nn_node_of(g, parameter)->at.tensor->name;
}

/* Sets the gradients, and gives their norm before clipping. They pass through one buffer: the one place to measure
 * them, to clip them or to sum them across machines. */
static nn_value find_gradients(nn_graph *g, nn_value loss, double clip_norm, parameters p)
{
    if (p.count == 0)
        return nn_none;
    nn_grads(g, loss, p.values, p.count, p.gradients);
    for (int i = 0; i < p.count; i++)
        p.gradients[i] = nn_reshape(g, p.gradients[i], NN_SHAPE(-1));
    nn_value flat = nn_team_mean(g, nn_concat(g, p.gradients, p.count, 0));
    const nn_value norm = nn_sqrt(g, nn_sum(g, nn_square(g, flat)));
    if (clip_norm > 0)
        flat = nn_div(g, flat, nn_maximum(g, nn_scale(g, norm, 1 / clip_norm), nn_constant(g, 1)));
    for (int64_t i = 0, start = 0; i < p.count; i++) {
        const nn_shape shape = nn_shape_of(g, p.values[i]);
        p.gradients[i] = nn_reshape(g, nn_slice(g, flat, 0, start, nn_shape_size(shape)), shape);
        start += nn_shape_size(shape);
    }
    return norm;
}

/* v = momentum v + gradient + weight_decay w; w -= rate v */
nn_value nn_sgd(nn_graph *g, nn_value loss, const char *scope, nn_value rate, nn_sgd_options options)
{
    if (!(options.momentum >= 0 && options.momentum < 1))
        return nn_graph_fail(g, "a momentum of %g is not at least 0 and under 1", options.momentum);
    const parameters p = parameters_under(g, scope);
    const nn_value norm = find_gradients(g, loss, options.clip_norm, p);
    rate = nn_reshape(g, rate, NN_SCALAR);
    for (int i = 0; i < p.count; i++) {
        const nn_value w = p.values[i];
        nn_value direction = p.gradients[i];
        if (options.weight_decay != 0)
            direction = nn_add(g, direction, nn_scale(g, w, options.weight_decay));
        if (options.momentum > 0) {
            const nn_value velocity = nn_stored(g, "sgd.velocity.", name_of(g, w), nn_shape_of(g, w), 0);
            direction = nn_add(g, direction, nn_scale(g, velocity, options.momentum));
            nn_assign(g, velocity, direction);
        }
        nn_assign(g, w, nn_sub(g, w, nn_mul(g, direction, rate)));
    }
    nn_free(g->context, p.values);
    return norm;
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

/* Kingma and Ba, 2015: w -= rate (m / mass1) / (sqrt(v / mass2) + epsilon), with the masses moved into scalars. The
 * decay is that of Loshchilov and Hutter, 2019. */
nn_value nn_adamw(nn_graph *g, nn_value loss, const char *scope, nn_value rate, double weight_decay,
                  nn_adam_options options)
{
    const parameters p = parameters_under(g, scope);
    const nn_value norm = find_gradients(g, loss, options.clip_norm, p);
    rate = nn_reshape(g, rate, NN_SCALAR);
    const nn_value mass1 = running_mass(g, "adam.mass1.", scope, options.beta1);
    const nn_value root_mass2 = nn_sqrt(g, running_mass(g, "adam.mass2.", scope, options.beta2));
    const nn_value pace = nn_div(g, nn_mul(g, rate, root_mass2), mass1);
    const nn_value guard = nn_scale(g, root_mass2, options.epsilon > 0 ? options.epsilon : usual_epsilon);
    const nn_value kept_share = nn_shift(g, nn_scale(g, rate, -weight_decay), 1);
    for (int i = 0; i < p.count; i++) {
        const nn_value w = p.values[i];
        const nn_value m = running_mean(g, "adam.m.", name_of(g, w), p.gradients[i], options.beta1);
        const nn_value v = running_mean(g, "adam.v.", name_of(g, w), nn_square(g, p.gradients[i]), options.beta2);
        const nn_value direction = nn_div(g, m, nn_add(g, nn_sqrt(g, v), guard));
        const nn_value kept = weight_decay != 0 ? nn_mul(g, w, kept_share) : w;
        nn_assign(g, w, nn_sub(g, kept, nn_mul(g, direction, pace)));
    }
    nn_free(g->context, p.values);
    return norm;
}

nn_value nn_adam(nn_graph *g, nn_value loss, const char *scope, nn_value rate, nn_adam_options options)
{
    return nn_adamw(g, loss, scope, rate, 0, options);
}

void nn_average_weights(nn_graph *g, const char *scope, double decay)
{
    const parameters p = parameters_under(g, scope);
    const nn_value mass = running_mass(g, "averaging.mass.", scope, decay);
    const nn_value pull = nn_div(g, nn_constant(g, 1 - decay), mass);
    for (int i = 0; i < p.count; i++) {
        const nn_value w = p.values[i];
        const nn_value average = nn_stored(g, "average.", name_of(g, w), nn_shape_of(g, w), 0);
        nn_assign(g, average, nn_lerp(g, average, nn_value_after_run(g, w), pull));
    }
    nn_free(g->context, p.values);
}
