#include "graph/graph.h"

#include <stdarg.h>
#include <string.h>

static const nn_op none_op = {.name = "none", .kind = NN_KIND_INPUT};

#define RESERVE(g, items, capacity, count)                                                                             \
    nn_graph_check(g, nn_reserve((g)->context, &(g)->items, &(g)->capacity, count, sizeof *(g)->items))

nn_status nn_graph_create(nn_store *store, nn_graph **graph)
{
    *graph = nullptr;
    nn_graph *g = nn_alloc(store->context, 1, sizeof *g);
    if (!g)
        return NN_ERROR_MEMORY;
    g->context = store->context;
    g->store = store;
    if (!RESERVE(g, nodes, capacity, 1)) {
        nn_graph_destroy(g);
        return NN_ERROR_MEMORY;
    }
    g->nodes[g->count++] = (nn_node){.op = &none_op};
    *graph = g;
    return NN_OK;
}

void nn_graph_destroy(nn_graph *graph)
{
    if (!graph)
        return;
    nn_context *context = graph->context;
    for (size_t i = 0; i < graph->port_count; i++)
        nn_free(context, graph->ports[i].name);
    nn_free(context, graph->nodes);
    nn_free(context, graph->inputs);
    nn_free(context, graph->ports);
    nn_free(context, graph->assignments);
    nn_free(context, graph);
}

nn_value nn_graph_fail(nn_graph *g, const char *format, ...)
{
    if (g->status != NN_OK)
        return nn_none;
    g->status = NN_ERROR_ARGUMENT;
    const int scope_length = (int)strlen(g->scope) - 1;
    const int used = scope_length > 0 ? snprintf(g->error, sizeof g->error, "in %.*s: ", scope_length, g->scope) : 0;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(g->error + used, sizeof g->error - (size_t)used, format, arguments);
    va_end(arguments);
    return nn_none;
}

bool nn_graph_check(nn_graph *g, nn_status status)
{
    if (status != NN_OK && g->status == NN_OK) {
        g->status = status;
        snprintf(g->error, sizeof g->error, "%s", nn_error(g->context));
    }
    return g->status == NN_OK && status == NN_OK;
}

bool nn_usable(nn_graph *g, nn_value x)
{
    if (nn_node_of(g, x) == g->nodes)
        nn_graph_fail(g, "a value is missing, or belongs to another graph");
    return g->status == NN_OK;
}

void *nn_graph_alloc(nn_graph *g, size_t count, size_t item_size)
{
    void *block = g->status == NN_OK ? nn_alloc(g->context, count, item_size) : nullptr;
    if (!block)
        nn_graph_check(g, NN_ERROR_MEMORY);
    return block;
}

nn_value nn_add_node(nn_graph *g, const nn_op *op, nn_shape shape, nn_attributes at, const nn_value inputs[],
                     int input_count)
{
    for (int i = 0; i < input_count; i++)
        if (!nn_usable(g, inputs[i]))
            return nn_none;
    if (!nn_shape_is_valid(shape, 1))
        return nn_graph_fail(g, "%s: a tensor cannot have the shape %s", op->name, nn_shape_show(shape).text);
    if (g->count == INT32_MAX)
        return nn_graph_fail(g, "too many nodes");
    if (!RESERVE(g, nodes, capacity, g->count + 1) ||
        !RESERVE(g, inputs, input_capacity, g->input_count + (size_t)input_count))
        return nn_none;
    g->nodes[g->count] = (nn_node){op, shape, at, input_count, g->input_count};
    for (int i = 0; i < input_count; i++)
        g->inputs[g->input_count++] = inputs[i];
    return (nn_value){(int32_t)g->count++};
}

void nn_add_port(nn_graph *g, const char *name, nn_value x, bool is_input)
{
    for (size_t i = 0; i < g->port_count; i++)
        if (g->ports[i].is_input == is_input && strcmp(g->ports[i].name, name) == 0)
            nn_graph_fail(g, "there are two %s named \"%s\"", is_input ? "inputs" : "outputs", name);
    if (!nn_usable(g, x) || !RESERVE(g, ports, port_capacity, g->port_count + 1))
        return;
    char *copy = nn_copy_text(g->context, name);
    if (copy)
        g->ports[g->port_count++] = (nn_port){copy, x, is_input};
    else
        nn_graph_check(g, NN_ERROR_MEMORY);
}

void nn_add_assignment(nn_graph *g, const nn_tensor *tensor, nn_value next)
{
    for (size_t i = 0; i < g->assignment_count; i++)
        if (g->assignments[i].tensor == tensor)
            nn_graph_fail(g, "\"%s\" is assigned twice", tensor->name);
    if (nn_usable(g, next) && RESERVE(g, assignments, assignment_capacity, g->assignment_count + 1))
        g->assignments[g->assignment_count++] = (nn_assignment){tensor, next};
}

nn_shape nn_shape_of(const nn_graph *g, nn_value x)
{
    return nn_node_of(g, x)->shape;
}

int64_t nn_dim(const nn_graph *g, nn_value x, int axis)
{
    const nn_shape shape = nn_shape_of(g, x);
    const int counted = axis < 0 ? axis + shape.rank : axis;
    return counted >= 0 && counted < shape.rank ? shape.dim[counted] : 1;
}

int nn_axis(nn_graph *g, const char *op_name, nn_value x, int axis)
{
    const nn_shape shape = nn_shape_of(g, x);
    if (nn_usable(g, x) && axis >= -shape.rank && axis < shape.rank)
        return axis < 0 ? axis + shape.rank : axis;
    nn_graph_fail(g, "%s: %s has no axis %d", op_name, nn_shape_show(shape).text, axis);
    return -1;
}

const char *nn_op_name(const nn_node *node)
{
    return node->at.custom ? node->at.custom->name : node->op->name;
}

void nn_enter(nn_graph *g, const char *scope)
{
    const size_t used = strlen(g->scope);
    if (g->scope_depth == nn_max_scope_depth || used + strlen(scope) + 2 > sizeof g->scope)
        nn_graph_fail(g, "the scope \"%s\" is too long or too deep", scope);
    if (g->status != NN_OK)
        return;
    g->scope_ends[g->scope_depth++] = used;
    snprintf(g->scope + used, sizeof g->scope - used, "%s%s", scope, *scope ? "." : "");
}

void nn_leave(nn_graph *g)
{
    if (g->scope_depth == 0)
        nn_graph_fail(g, "nn_leave() without nn_enter()");
    else
        g->scope[g->scope_ends[--g->scope_depth]] = '\0';
}
