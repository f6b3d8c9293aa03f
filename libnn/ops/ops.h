/* The ops and helpers that the rest of libnn needs beyond the public ones. */
#pragma once

#include "graph/graph.h"

extern const nn_op nn_parameter_op, nn_add_op, nn_reshape_op, nn_broadcast_op, nn_slice_op, nn_product_op,
    nn_team_sum_op;

/* Every element is `value`. */
nn_value nn_filled(nn_graph *g, nn_shape shape, double value);
bool nn_is_filled(const nn_graph *g, nn_value x, double *value);

/* A stored tensor by its full name, which is the prefix and then the name. */
nn_value nn_stored(nn_graph *g, const char *prefix, const char *name, nn_shape shape, double initial);

/* What a stored tensor has been assigned so far, or else its own value. */
nn_value nn_value_after_run(const nn_graph *g, nn_value stored);
/* Like nn_assign(), but it replaces an earlier assignment. */
void nn_assign_again(nn_graph *g, nn_value stored, nn_value next);

/* The mean or the maximum over the axes along which `shape` broadcasts to x's. */
nn_value nn_mean_to(nn_graph *g, nn_value x, nn_shape shape);
nn_value nn_max_to(nn_graph *g, nn_value x, nn_shape shape);

/* The mean of x over the ranks of the context's team, with no gradient. */
nn_value nn_team_mean(nn_graph *g, nn_value x);

/* Whether x has four axes. If not, the graph fails. */
bool nn_is_picture(nn_graph *g, const char *op_name, nn_value x);

/* The adjoint of nn_gather(): adds each row of x into a table of zeros. */
nn_value nn_scatter(nn_graph *g, nn_value x, nn_value rows, int64_t table_rows);

nn_layout nn_contiguous(nn_shape shape);
/* The layout of a tensor when it is broadcast to `to`. */
nn_layout nn_broadcast_layout(nn_shape shape, nn_layout layout, nn_shape to);

/* A slice's gradient is put together by the sweep itself. */
static inline bool nn_has_gradient(const nn_node *node)
{
    return node->op->gradient || node->op == &nn_slice_op;
}
