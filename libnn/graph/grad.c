/* Reverse-mode differentiation. It only adds ordinary nodes, so its results can be differentiated again.
 *
 * Each node x has an account, which collects ∂y/∂x from the nodes that read it. A node comes after its inputs, so a
 * sweep from y back to the first node finds each account complete when it gets there. The op's gradient rule then
 * turns it into a term for each input's account: the chain rule. */
#include "ops/ops.h"

/* Part of a node's gradient. The gradient of a slice is kept as just that slice: several of them then make one
 * concatenation, and not a sum of tensors that are mostly zeros. */
typedef struct piece {
    nn_value gradient;
    int axis;
    int64_t start;
    size_t next; /* In the node's list, which is ordered by start. 0 ends it. */
} piece;

typedef struct account {
    bool depends;  /* On one of the wanted nodes. */
    nn_value sum;  /* Of the terms so far, in the node's shape. None stands for zeros. */
    size_t pieces; /* The first of those that are not yet in the sum, or 0. */
} account;

typedef struct sweep {
    nn_graph *g;
    account *accounts;
    piece *pieces;
    size_t piece_count;
    nn_value *parts; /* Room for every piece, and for zeros between them. */
} sweep;

static void credit(nn_graph *g, account *to, nn_value gradient)
{
    to->sum = to->sum.id ? nn_add(g, to->sum, gradient) : gradient;
}

static void credit_slice(sweep *s, nn_value slice, nn_value gradient)
{
    const nn_attributes *at = &nn_node_of(s->g, slice)->at;
    size_t *link = &s->accounts[nn_input_of(s->g, slice, 0).id].pieces;
    while (*link && s->pieces[*link].start < at->start)
        link = &s->pieces[*link].next;
    s->pieces[++s->piece_count] = (piece){gradient, (int)at->axis, at->start, *link};
    *link = s->piece_count;
}

/* Takes the first piece from a node's list, with those after it on the same axis that overlap none taken so far. */
static nn_value join_pieces(sweep *s, account *of, nn_shape shape)
{
    const int axis = s->pieces[of->pieces].axis;
    const int64_t length = shape.dim[axis];
    int count = 0;
    int64_t end = 0;
    for (size_t *link = &of->pieces; *link;) {
        piece *next = &s->pieces[*link];
        if (next->axis != axis || next->start < end) {
            link = &next->next;
            continue;
        }
        shape.dim[axis] = next->start - end;
        if (shape.dim[axis] > 0)
            s->parts[count++] = nn_filled(s->g, shape, 0);
        s->parts[count++] = next->gradient;
        end = next->start + nn_dim(s->g, next->gradient, axis);
        *link = next->next;
    }
    shape.dim[axis] = length - end;
    if (shape.dim[axis] > 0)
        s->parts[count++] = nn_filled(s->g, shape, 0);
    return nn_concat(s->g, s->parts, count, axis);
}

/* The chain rule at one node. Where an input was broadcast, its term is summed back to its shape. */
static void pass_back(sweep *s, nn_value self)
{
    nn_graph *g = s->g;
    const nn_node node = *nn_node_of(g, self);
    account *own = &s->accounts[self.id];
    while (own->pieces && g->status == NN_OK)
        credit(g, own, join_pieces(s, own, node.shape));
    for (int which = 0; own->sum.id && which < node.input_count; which++) {
        const nn_value input = nn_input_of(g, self, which);
        if (!s->accounts[input.id].depends)
            continue;
        if (node.op == &nn_slice_op) {
            credit_slice(s, self, own->sum);
        } else if (node.op->gradient) {
            const nn_value gradient = node.op->gradient(g, self, own->sum, which);
            if (gradient.id)
                credit(g, &s->accounts[input.id], nn_sum_to(g, gradient, nn_shape_of(g, input)));
        }
    }
}

/* No gradient is made for a node that depends on none of `xs`. */
static void mark_dependants(sweep *s, nn_value y, const nn_value xs[], int count)
{
    const nn_graph *g = s->g;
    for (int i = 0; i < count; i++)
        s->accounts[xs[i].id].depends = true;
    for (nn_value x = {1}; x.id <= y.id; x.id++)
        for (int which = 0; nn_has_gradient(nn_node_of(g, x)) && which < nn_node_of(g, x)->input_count; which++)
            if (s->accounts[nn_input_of(g, x, which).id].depends)
                s->accounts[x.id].depends = true;
}

static void run_sweep(sweep *s, nn_value y, const nn_value xs[], int count, nn_value grads[])
{
    nn_graph *g = s->g;
    mark_dependants(s, y, xs, count);
    s->accounts[y.id].sum = nn_filled(g, nn_shape_of(g, y), 1); /* ∂y/∂y */
    for (nn_value x = y; x.id > 0 && g->status == NN_OK; x.id--)
        pass_back(s, x);
    for (int i = 0; i < count; i++) {
        const nn_value sum = s->accounts[xs[i].id].sum;
        grads[i] = sum.id ? sum : nn_filled(g, nn_shape_of(g, xs[i]), 0);
    }
}

void nn_grads(nn_graph *g, nn_value y, const nn_value xs[], int count, nn_value grads[])
{
    double value = 0;
    for (int i = 0; i < count; i++)
        if (nn_usable(g, xs[i]) && nn_is_filled(g, xs[i], &value))
            nn_graph_fail(g, "grad: a constant has no gradient; make it an input or a state");
    if (nn_usable(g, y) && nn_shape_size(nn_shape_of(g, y)) != 1)
        nn_graph_fail(g, "grad: the value is %s, not a scalar", nn_shape_show(nn_shape_of(g, y)).text);
    sweep s = {.g = g,
               .accounts = nn_graph_alloc(g, g->count, sizeof *s.accounts),
               .pieces = nn_graph_alloc(g, g->count + 1, sizeof *s.pieces),
               .parts = nn_graph_alloc(g, 2 * g->count + 1, sizeof *s.parts)};
    if (s.accounts && s.pieces && s.parts)
        run_sweep(&s, y, xs, count, grads);
    for (int i = 0; g->status != NN_OK && i < count; i++)
        grads[i] = nn_none;
    nn_free(g->context, s.accounts);
    nn_free(g->context, s.pieces);
    nn_free(g->context, s.parts);
}

nn_value nn_grad(nn_graph *g, nn_value y, nn_value x)
{
    nn_value gradient = nn_none;
    nn_grads(g, y, &x, 1, &gradient);
    return gradient;
}
