/* Nodes with no inputs, and the ways in and out of a graph. */
#include "ops/ops.h"

static const nn_op input_op = {.name = "input", .kind = NN_KIND_INPUT, .unique = true};
static const nn_op state_op = {.name = "state", .kind = NN_KIND_STORED};
const nn_op nn_parameter_op = {.name = "parameter", .kind = NN_KIND_STORED};
static const nn_op constant_op = {.name = "constant", .kind = NN_KIND_MAP, .formula = KERNEL_CONSTANT};
static const nn_op range_op = {.name = "range", .kind = NN_KIND_KERNEL, .kernel = KERNEL_RANGE};
static const nn_op uniform_op = {.name = "uniform", .kind = NN_KIND_KERNEL, .kernel = KERNEL_UNIFORM, .unique = true};
static const nn_op normal_op = {.name = "normal", .kind = NN_KIND_KERNEL, .kernel = KERNEL_NORMAL, .unique = true};

nn_value nn_input(nn_graph *g, const char *name, nn_shape shape)
{
    const nn_value x = nn_add_node(g, &input_op, shape, (nn_attributes){}, nullptr, 0);
    nn_add_port(g, name, x, true);
    return x;
}

void nn_output(nn_graph *g, const char *name, nn_value x)
{
    nn_add_port(g, name, x, false);
}

/* A tensor has one node in a graph, so that the gradients of all its uses meet there. */
static nn_value stored(nn_graph *g, const nn_op *op, const char *prefix, const char *name, nn_shape shape,
                       double centre, double spread)
{
    char full_name[nn_name_size];
    if (snprintf(full_name, sizeof full_name, "%s%s", prefix, name) >= (int)sizeof full_name)
        return nn_graph_fail(g, "the name \"%s\" is too long", name);
    const nn_tensor *tensor = nullptr;
    if (g->status != NN_OK || !nn_graph_check(g, nn_store_require(g->store, full_name, shape, centre, spread, &tensor)))
        return nn_none;
    for (nn_value x = {1}; (size_t)x.id < g->count; x.id++)
        if (g->nodes[x.id].at.tensor == tensor)
            return x;
    return nn_add_node(g, op, shape, (nn_attributes){.tensor = tensor}, nullptr, 0);
}

nn_value nn_parameter(nn_graph *g, const char *name, nn_shape shape, double centre, double spread)
{
    return stored(g, &nn_parameter_op, g->scope, name, shape, centre, spread);
}

nn_value nn_stored(nn_graph *g, const char *prefix, const char *name, nn_shape shape, double initial)
{
    return stored(g, &state_op, prefix, name, shape, initial, 0);
}

nn_value nn_state(nn_graph *g, const char *name, nn_shape shape, double initial)
{
    return nn_stored(g, g->scope, name, shape, initial);
}

void nn_assign(nn_graph *g, nn_value stored, nn_value next)
{
    const nn_tensor *tensor = nn_node_of(g, stored)->at.tensor;
    if (tensor)
        nn_add_assignment(g, tensor, nn_broadcast(g, next, tensor->shape));
    else
        nn_graph_fail(g, "assign: only a parameter or a state can be assigned");
}

static nn_assignment *assignment_to(const nn_graph *g, nn_value stored)
{
    for (size_t i = 0; i < g->assignment_count; i++)
        if (g->assignments[i].tensor == nn_node_of(g, stored)->at.tensor)
            return &g->assignments[i];
    return nullptr;
}

nn_value nn_value_after_run(const nn_graph *g, nn_value stored)
{
    const nn_assignment *assignment = assignment_to(g, stored);
    return assignment ? assignment->next : stored;
}

void nn_assign_again(nn_graph *g, nn_value stored, nn_value next)
{
    nn_assignment *earlier = assignment_to(g, stored);
    if (earlier)
        earlier->next = nn_broadcast(g, next, earlier->tensor->shape);
    else
        nn_assign(g, stored, next);
}

nn_value nn_filled(nn_graph *g, nn_shape shape, double value)
{
    return nn_add_node(g, &constant_op, shape, (nn_attributes){.constant = value}, nullptr, 0);
}

bool nn_is_filled(const nn_graph *g, nn_value x, double *value)
{
    *value = nn_node_of(g, x)->at.constant;
    return nn_node_of(g, x)->op == &constant_op;
}

nn_value nn_constant(nn_graph *g, double value)
{
    return nn_filled(g, NN_SCALAR, value);
}

nn_value nn_range(nn_graph *g, int64_t count)
{
    return nn_add_node(g, &range_op, NN_SHAPE(count), (nn_attributes){.rows = {.rows = count}}, nullptr, 0);
}

static nn_value random_node(nn_graph *g, const nn_op *op, nn_shape shape)
{
    kernel_rows rows = {.stream = g->random_count++};
    if (nn_shape_is_valid(shape, 1)) {
        rows.rows = shape.rank > 0 ? shape.dim[0] : 1;
        rows.width = nn_shape_size(shape) / rows.rows;
    }
    return nn_add_node(g, op, shape, (nn_attributes){.rows = rows}, nullptr, 0);
}

nn_value nn_uniform(nn_graph *g, nn_shape shape)
{
    return random_node(g, &uniform_op, shape);
}

nn_value nn_normal(nn_graph *g, nn_shape shape)
{
    return random_node(g, &normal_op, shape);
}
