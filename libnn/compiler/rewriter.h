/* Copies one graph into another, for the passes that change nodes on the way. */
#pragma once

#include "compiler/program.h"

typedef struct nn_rewriter {
    const nn_graph *from;
    nn_graph *to;
    int *uses;        /* For each old node: how many live nodes, ports and assignments read it. 0 is dead. */
    nn_value *copies; /* For each old node: what stands for it now. */
    nn_value *inputs; /* The copies of the inputs of the node in hand. */
    nn_value *known;  /* A hash table of the new nodes, or null if none may be merged. */
    size_t known_size;
} nn_rewriter;

/* Calls `rewrite` for each live node in order, with `inputs` filled in. Ports and assignments follow their nodes. */
void nn_rewrite(const nn_graph *from, nn_graph *to, bool merging,
                nn_value (*rewrite)(nn_rewriter *r, nn_value old, void *data), void *data);

/* Adds a node, or finds the same one. */
nn_value nn_rewriter_add(nn_rewriter *r, const nn_op *op, nn_shape shape, nn_attributes at, const nn_value inputs[],
                         int input_count);
