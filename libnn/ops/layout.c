/* Ops that only rearrange elements. */
#include "ops/ops.h"

#include <inttypes.h>

nn_layout nn_contiguous(nn_shape shape)
{
    nn_layout layout = {};
    int64_t stride = 1;
    for (int axis = shape.rank - 1; axis >= 0; axis--) {
        layout.stride[axis] = stride;
        stride *= shape.dim[axis];
    }
    return layout;
}

nn_layout nn_broadcast_layout(nn_shape shape, nn_layout layout, nn_shape to)
{
    nn_layout result = {.offset = layout.offset};
    for (int axis = 0; axis < shape.rank; axis++)
        result.stride[to.rank - shape.rank + axis] = shape.dim[axis] == 1 ? 0 : layout.stride[axis];
    return result;
}

/* ---- Reshape ---- */

/* The compiler copies the input first, unless it is contiguous. */
static nn_layout reshape_view(const nn_node *node, nn_shape, nn_layout input)
{
    nn_layout layout = nn_contiguous(node->shape);
    layout.offset = input.offset;
    return layout;
}

static nn_value reshape_gradient(nn_graph *g, nn_value self, nn_value upstream, int)
{
    return nn_reshape(g, upstream, nn_shape_of(g, nn_input_of(g, self, 0)));
}

const nn_op nn_reshape_op = {
    .name = "reshape", .kind = NN_KIND_VIEW, .view = reshape_view, .gradient = reshape_gradient};

nn_value nn_reshape(nn_graph *g, nn_value x, nn_shape shape)
{
    const nn_shape before = nn_shape_of(g, x);
    nn_shape after = shape;
    for (int axis = 0; axis < shape.rank && axis < NN_MAX_RANK; axis++)
        if (shape.dim[axis] == -1) {
            after.dim[axis] = 1;
            if (nn_shape_is_valid(after, 1))
                after.dim[axis] = nn_shape_size(before) / nn_shape_size(after);
            break;
        }
    if (!nn_shape_is_valid(after, 1) || nn_shape_size(after) != nn_shape_size(before))
        return nn_graph_fail(g, "reshape: %s cannot become %s", nn_shape_show(before).text, nn_shape_show(shape).text);
    double value = 0;
    if (nn_is_filled(g, x, &value))
        return nn_filled(g, after, value);
    return nn_shape_equal(before, after) ? x : nn_add_node(g, &nn_reshape_op, after, (nn_attributes){}, &x, 1);
}

nn_value nn_flatten(nn_graph *g, nn_value x)
{
    return nn_reshape(g, x, NN_SHAPE(nn_dim(g, x, 0), -1));
}

/* ---- Broadcast ---- */

static nn_layout broadcast_view(const nn_node *node, nn_shape input_shape, nn_layout input)
{
    return nn_broadcast_layout(input_shape, input, node->shape);
}

static nn_value broadcast_gradient(nn_graph *g, nn_value self, nn_value upstream, int)
{
    return nn_sum_to(g, upstream, nn_shape_of(g, nn_input_of(g, self, 0)));
}

const nn_op nn_broadcast_op = {
    .name = "broadcast", .kind = NN_KIND_VIEW, .view = broadcast_view, .gradient = broadcast_gradient};

nn_value nn_broadcast(nn_graph *g, nn_value x, nn_shape shape)
{
    const nn_shape before = nn_shape_of(g, x);
    if (!nn_shape_expands(before, shape))
        return nn_graph_fail(g, "broadcast: %s cannot become %s", nn_shape_show(before).text,
                             nn_shape_show(shape).text);
    double value = 0;
    if (nn_is_filled(g, x, &value))
        return nn_filled(g, shape, value);
    return nn_shape_equal(before, shape) ? x : nn_add_node(g, &nn_broadcast_op, shape, (nn_attributes){}, &x, 1);
}

/* ---- Permute ---- */

static nn_layout permute_view(const nn_node *node, nn_shape, nn_layout input)
{
    nn_layout layout = {.offset = input.offset};
    for (int axis = 0; axis < node->shape.rank; axis++)
        layout.stride[axis] = input.stride[node->at.order[axis]];
    return layout;
}

static nn_value permute_gradient(nn_graph *g, nn_value self, nn_value upstream, int)
{
    const nn_node *node = nn_node_of(g, self);
    int inverse[NN_MAX_RANK] = {};
    for (int axis = 0; axis < node->shape.rank; axis++)
        inverse[node->at.order[axis]] = axis;
    return nn_permute(g, upstream, inverse);
}

static const nn_op permute_op = {
    .name = "permute", .kind = NN_KIND_VIEW, .view = permute_view, .gradient = permute_gradient};

nn_value nn_permute(nn_graph *g, nn_value x, const int order[])
{
    const nn_shape before = nn_shape_of(g, x);
    nn_shape after = before;
    nn_attributes at = {};
    bool seen[NN_MAX_RANK] = {};
    for (int axis = 0; axis < before.rank; axis++) {
        const int from = nn_axis(g, "permute", x, order[axis]);
        if (from < 0 || seen[from])
            return nn_graph_fail(g, "permute: axis %d is named twice", from);
        seen[from] = true;
        at.order[axis] = from;
        after.dim[axis] = before.dim[from];
    }
    return nn_add_node(g, &permute_op, after, at, &x, 1);
}

/* ---- Slice and concatenation, which are each other's gradients ---- */

static nn_layout slice_view(const nn_node *node, nn_shape, nn_layout input)
{
    input.offset += node->at.start * input.stride[node->at.axis];
    return input;
}

/* Its gradient is made in grad.c, which joins those of all the slices of one tensor. */
const nn_op nn_slice_op = {.name = "slice", .kind = NN_KIND_VIEW, .view = slice_view};

nn_value nn_slice(nn_graph *g, nn_value x, int axis, int64_t start, int64_t count)
{
    axis = nn_axis(g, "slice", x, axis);
    if (axis < 0)
        return nn_none;
    nn_shape shape = nn_shape_of(g, x);
    if (start < 0 || count < 1 || count > shape.dim[axis] - start)
        return nn_graph_fail(g, "slice: axis %d of %s has no %" PRId64 " elements from %" PRId64, axis,
                             nn_shape_show(shape).text, count, start);
    if (count == shape.dim[axis])
        return x;
    shape.dim[axis] = count;
    return nn_add_node(g, &nn_slice_op, shape, (nn_attributes){.axis = axis, .start = start}, &x, 1);
}

static nn_value concat_gradient(nn_graph *g, nn_value self, nn_value upstream, int which)
{
    const int axis = (int)nn_node_of(g, self)->at.axis;
    int64_t start = 0;
    for (int i = 0; i < which; i++)
        start += nn_dim(g, nn_input_of(g, self, i), axis);
    return nn_slice(g, upstream, axis, start, nn_dim(g, nn_input_of(g, self, which), axis));
}

static const nn_op concat_op = {.name = "concat", .kind = NN_KIND_CONCAT, .gradient = concat_gradient};

nn_value nn_concat(nn_graph *g, const nn_value parts[], int count, int axis)
{
    if (count < 1)
        return nn_graph_fail(g, "concat: there are no parts");
    axis = nn_axis(g, "concat", parts[0], axis);
    if (axis < 0)
        return nn_none;
    nn_shape shape = nn_shape_of(g, parts[0]);
    for (int i = 1; i < count && shape.dim[axis] <= nn_max_elements; i++) {
        nn_shape expected = shape;
        expected.dim[axis] = nn_dim(g, parts[i], axis);
        if (nn_usable(g, parts[i]) && !nn_shape_equal(expected, nn_shape_of(g, parts[i])))
            return nn_graph_fail(g, "concat: %s and %s differ beyond axis %d",
                                 nn_shape_show(nn_shape_of(g, parts[0])).text,
                                 nn_shape_show(nn_shape_of(g, parts[i])).text, axis);
        shape.dim[axis] += expected.dim[axis];
    }
    return count == 1 ? parts[0] : nn_add_node(g, &concat_op, shape, (nn_attributes){.axis = axis}, parts, count);
}
