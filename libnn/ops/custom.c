/* Ops that the host runs: those that the user defines, and the sum over a team. */
#include "ops/ops.h"

static nn_value custom_gradient(nn_graph *g, nn_value self, nn_value upstream, int which)
{
    const nn_custom_op *op = nn_node_of(g, self)->at.custom;
    nn_value inputs[NN_MAX_CUSTOM_INPUTS] = {};
    for (int i = 0; i < op->input_count; i++)
        inputs[i] = nn_input_of(g, self, i);
    return op->gradient ? op->gradient(g, inputs, self, upstream, which) : nn_none;
}

static const nn_op custom_op = {.name = "custom", .kind = NN_KIND_CUSTOM, .gradient = custom_gradient};

nn_value nn_custom(nn_graph *g, const nn_custom_op *op, const nn_value inputs[])
{
    if (!op->name || !op->shape || !op->forward || op->input_count < 0 || op->input_count > NN_MAX_CUSTOM_INPUTS)
        return nn_graph_fail(g, "a custom op needs a name, a shape rule, a forward function and at most %d inputs",
                             NN_MAX_CUSTOM_INPUTS);
    nn_shape shapes[NN_MAX_CUSTOM_INPUTS] = {};
    for (int i = 0; i < op->input_count; i++) {
        if (!nn_usable(g, inputs[i]))
            return nn_none;
        shapes[i] = nn_shape_of(g, inputs[i]);
    }
    nn_shape shape = {};
    if (!op->shape(shapes, &shape))
        return nn_graph_fail(g, "%s: its inputs do not fit", op->name);
    return nn_add_node(g, &custom_op, shape, (nn_attributes){.custom = op}, inputs, op->input_count);
}

const nn_op nn_team_sum_op = {.name = "team_sum", .kind = NN_KIND_CUSTOM};

nn_value nn_team_mean(nn_graph *g, nn_value x)
{
    const int size = nn_context_team(g->context).size;
    if (size == 1)
        return x;
    return nn_scale(g, nn_add_node(g, &nn_team_sum_op, nn_shape_of(g, x), (nn_attributes){}, &x, 1), 1. / size);
}
