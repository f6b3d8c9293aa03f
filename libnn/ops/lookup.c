/* Gathering rows from a table and scattering them into one, which are each other's gradients. */
#include "ops/ops.h"

static constexpr int64_t max_table_rows = INT64_C(1) << 24; /* Indices are f32s, which count exactly up to here. */

static nn_value gather_gradient(nn_graph *g, nn_value self, nn_value upstream, int which)
{
    const int64_t table_rows = nn_node_of(g, self)->at.rows.table_rows;
    return which == 0 ? nn_scatter(g, upstream, nn_input_of(g, self, 1), table_rows) : nn_none;
}

static nn_value scatter_gradient(nn_graph *g, nn_value self, nn_value upstream, int which)
{
    return which == 0 ? nn_gather(g, upstream, nn_input_of(g, self, 1)) : nn_none;
}

static const nn_op gather_op = {
    .name = "gather", .kind = NN_KIND_KERNEL, .kernel = KERNEL_GATHER, .gradient = gather_gradient};
static const nn_op scatter_op = {
    .name = "scatter", .kind = NN_KIND_KERNEL, .kernel = KERNEL_SCATTER, .gradient = scatter_gradient};

static nn_value lookup(nn_graph *g, const nn_op *op, nn_value x, nn_value rows, int64_t table_rows)
{
    nn_shape shape = nn_shape_of(g, x);
    if (!nn_usable(g, x) || !nn_usable(g, rows) || shape.rank < 1 || nn_shape_of(g, rows).rank != 1)
        return nn_graph_fail(g, "%s: %s must have rows, and the indices %s one axis", op->name,
                             nn_shape_show(shape).text, nn_shape_show(nn_shape_of(g, rows)).text);
    if (table_rows > max_table_rows)
        return nn_graph_fail(g, "%s: the table has more than 2^24 rows", op->name);
    const kernel_rows sizes = {
        .rows = nn_dim(g, rows, 0), .width = nn_shape_size(shape) / shape.dim[0], .table_rows = table_rows};
    shape.dim[0] = op == &gather_op ? sizes.rows : table_rows;
    return nn_add_node(g, op, shape, (nn_attributes){.rows = sizes}, (nn_value[]){x, rows}, 2);
}

nn_value nn_gather(nn_graph *g, nn_value table, nn_value rows)
{
    return lookup(g, &gather_op, table, rows, nn_dim(g, table, 0));
}

nn_value nn_scatter(nn_graph *g, nn_value x, nn_value rows, int64_t table_rows)
{
    return lookup(g, &scatter_op, x, rows, table_rows);
}
