/* Drops dead nodes and merges repeated ones, both of which the rewriter does as it copies. It also shrinks work on
 * broadcast values, which the gradients of sums leave behind. */
#include "compiler/rewriter.h"

/* A formula of broadcast values is the broadcast of that formula, on the values as they were. */
static nn_value narrowed_map(nn_rewriter *r, const nn_node *node)
{
    nn_shape shape = NN_SCALAR;
    for (int i = 0; i < node->input_count; i++) {
        if (nn_node_of(r->to, r->inputs[i])->op == &nn_broadcast_op)
            r->inputs[i] = nn_input_of(r->to, r->inputs[i], 0);
        nn_shape_broadcast(shape, nn_shape_of(r->to, r->inputs[i]), &shape);
    }
    const nn_value narrow = nn_rewriter_add(r, node->op, shape, node->at, r->inputs, node->input_count);
    if (nn_shape_equal(shape, node->shape))
        return narrow;
    return nn_rewriter_add(r, &nn_broadcast_op, node->shape, (nn_attributes){}, &narrow, 1);
}

static nn_value copy_node(nn_rewriter *r, nn_value old, void *)
{
    const nn_node *node = nn_node_of(r->from, old);
    if (r->known && node->op->kind == NN_KIND_MAP && node->input_count > 0)
        return narrowed_map(r, node);
    return nn_rewriter_add(r, node->op, node->shape, node->at, r->inputs, node->input_count);
}

void nn_merge(const nn_graph *from, nn_graph *to, bool literal)
{
    nn_rewrite(from, to, !literal, copy_node, nullptr);
}
