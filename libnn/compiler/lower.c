/* Turns a graph into one whose every node the back end can run as it stands. */
#include "compiler/rewriter.h"

static const nn_op copy_op = {.name = "copy", .kind = NN_KIND_MAP, .formula = KERNEL_COPY};
static const nn_op pack_op = {.name = "pack", .kind = NN_KIND_KERNEL, .kernel = KERNEL_PACK};
const nn_op nn_deliver_op = {.name = "deliver", .kind = NN_KIND_MAP, .formula = KERNEL_COPY, .unique = true};

static nn_layout layout_of(const nn_graph *g, nn_value x)
{
    const nn_node *node = nn_node_of(g, x);
    if (node->op->kind != NN_KIND_VIEW || node->op == &nn_reshape_op)
        return nn_contiguous(node->shape);
    const nn_value input = nn_input_of(g, x, 0);
    return node->op->view(node, nn_shape_of(g, input), layout_of(g, input));
}

/* x, or a copy of it if it is a view with gaps or in another order. */
static nn_value contiguous(nn_rewriter *r, nn_value x)
{
    const nn_shape shape = nn_shape_of(r->to, x);
    const nn_layout layout = layout_of(r->to, x);
    const nn_layout wanted = nn_contiguous(shape);
    for (int axis = 0; axis < shape.rank; axis++)
        if (shape.dim[axis] > 1 && layout.stride[axis] != wanted.stride[axis])
            return nn_rewriter_add(r, &copy_op, shape, (nn_attributes){}, &x, 1);
    return x;
}

static nn_value deliver(nn_graph *g, nn_value x, const nn_tensor *tensor)
{
    return nn_add_node(g, &nn_deliver_op, nn_shape_of(g, x), (nn_attributes){.tensor = tensor}, &x, 1);
}

/* A pack's attributes hold only what its layout depends on, so that all the uses of a weight share one. */
static nn_value packed(nn_rewriter *r, const nn_program *program, const kernel_product *p, nn_value w)
{
    const int64_t size = program->store->backend->packed_size(p, program->library);
    if (size == 0)
        return w;
    const kernel_product key = {.role = p->role,
                                .precision = p->precision,
                                .groups = p->groups,
                                .in_c = p->in_c,
                                .out_c = p->out_c,
                                .kernel_h = p->kernel_h,
                                .kernel_w = p->kernel_w};
    return nn_rewriter_add(r, &pack_op, NN_SHAPE(size), (nn_attributes){.product = key}, &w, 1);
}

/* product + other, as one product that starts its sums from `other`. None if the sum is not of that form. */
static nn_value fused_sum(nn_rewriter *r, nn_value old_sum, int which)
{
    const nn_value old = nn_input_of(r->from, old_sum, which);
    const nn_node *product = nn_node_of(r->from, old);
    if (product->op != &nn_product_op || r->uses[old.id] > 1 ||
        !nn_shape_equal(product->shape, nn_shape_of(r->from, old_sum)))
        return nn_none;
    const nn_value other = r->inputs[1 - which];
    const int64_t size = nn_shape_size(nn_shape_of(r->to, other));
    const nn_value plain = r->inputs[which];
    nn_attributes at = nn_node_of(r->to, plain)->at;
    if (size == nn_shape_size(product->shape))
        at.product.addend = KERNEL_ADD_TENSOR;
    else if (at.product.role != KERNEL_MAKE_W && size == nn_dim(r->to, other, -1) && size == nn_dim(r->from, old, -1))
        at.product.addend = KERNEL_ADD_BIAS;
    else
        return nn_none;
    const nn_value inputs[] = {nn_input_of(r->to, plain, 0), nn_input_of(r->to, plain, 1), contiguous(r, other)};
    return nn_rewriter_add(r, &nn_product_op, product->shape, at, inputs, 3);
}

/* A rectifier or its slope, as the last thing that the product before it does. None if there is no such product. */
static nn_value fused_gate(nn_rewriter *r, const nn_program *program, nn_value old)
{
    const nn_node *node = nn_node_of(r->from, old);
    const nn_node product = *nn_node_of(r->to, r->inputs[0]);
    const kernel_backend *backend = program->store->backend;
    if (product.op != &nn_product_op || r->uses[nn_input_of(r->from, old, 0).id] > 1 ||
        product.at.product.gate != KERNEL_NO_GATE || !nn_shape_equal(product.shape, node->shape) ||
        !nn_shape_equal(nn_shape_of(r->to, r->inputs[node->input_count - 1]), node->shape) || !backend->takes_gate ||
        !backend->takes_gate(&product.at.product, program->library))
        return nn_none;
    nn_attributes at = product.at;
    at.product.gate = node->input_count == 1 ? KERNEL_OWN_GATE : KERNEL_TENSOR_GATE;
    at.product.slope = node->at.constant;
    nn_value inputs[4] = {};
    int count = 0;
    for (; count < product.input_count; count++)
        inputs[count] = nn_input_of(r->to, r->inputs[0], count);
    if (at.product.gate == KERNEL_TENSOR_GATE)
        inputs[count++] = contiguous(r, r->inputs[1]);
    return nn_rewriter_add(r, &nn_product_op, node->shape, at, inputs, count);
}

/* With few channels on either side, rounding the factors saves no time. */
static bool is_wide(const kernel_product *p)
{
    const int64_t least = p->kernel_h * p->kernel_w > 1 ? 16 : 32;
    return p->in_c >= least && p->out_c >= least;
}

/* A product that does the node's work as well as its own, or none. */
static nn_value fused_product(nn_rewriter *r, const nn_program *program, nn_value old)
{
    const nn_op *op = nn_node_of(r->from, old)->op;
    if (op == &nn_add_op) {
        const nn_value into_second = fused_sum(r, old, 1);
        return into_second.id ? into_second : fused_sum(r, old, 0);
    }
    if (op->kind == NN_KIND_MAP && (op->formula == KERNEL_RECTIFY || op->formula == KERNEL_RECTIFY_SLOPE))
        return fused_gate(r, program, old);
    return nn_none;
}

static nn_value lower_node(nn_rewriter *r, nn_value old, void *data)
{
    const nn_program *program = data;
    const nn_value fused = program->literal ? nn_none : fused_product(r, program, old);
    if (fused.id)
        return fused;
    const nn_node *node = nn_node_of(r->from, old);
    const nn_kind kind = node->op->kind;
    for (int i = 0; i < node->input_count; i++)
        if (kind == NN_KIND_CONCAT)
            r->inputs[i] = deliver(r->to, r->inputs[i], nullptr);
        else if (kind == NN_KIND_KERNEL || kind == NN_KIND_CUSTOM || node->op == &nn_reshape_op)
            r->inputs[i] = contiguous(r, r->inputs[i]);
    nn_attributes at = node->at;
    if (node->op == &nn_product_op) {
        at.product.precision = is_wide(&at.product) ? program->precision : KERNEL_F32;
        r->inputs[1] = packed(r, program, &at.product, r->inputs[1]);
    }
    return nn_rewriter_add(r, node->op, node->shape, at, r->inputs, node->input_count);
}

void nn_lower(const nn_graph *from, nn_graph *to, const nn_program *program)
{
    nn_rewrite(from, to, !program->literal, lower_node, (void *)program);
    for (size_t i = 0; i < to->port_count; i++)
        if (!to->ports[i].is_input)
            to->ports[i].value = deliver(to, to->ports[i].value, nullptr);
    /* The writes to the store are the last nodes, and none of them reads it. So all else sees the old values. */
    for (size_t i = 0; i < to->assignment_count; i++)
        if (nn_node_of(to, nn_source_of(to, to->assignments[i].next))->op->kind == NN_KIND_STORED)
            to->assignments[i].next = deliver(to, to->assignments[i].next, nullptr);
    for (size_t i = 0; i < to->assignment_count; i++)
        to->assignments[i].next = deliver(to, to->assignments[i].next, to->assignments[i].tensor);
}
