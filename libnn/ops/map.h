/* For the files that define element-wise ops. The formulas themselves are in the kernels' formulas.h. */
#pragma once

#include "ops/ops.h"

/* Defines an op, and opens its gradient rule, whose body follows. The body is given the result `y` and its gradient
 * `up`, and returns the gradient of input number `which`. `linkage` is `static`, or empty for an op in ops.h. */
#define NN_MAP_OP(linkage, variable, op_name, op_formula)                                                              \
    static nn_value variable##_gradient(nn_graph *g, nn_value y, nn_value up, int which);                              \
    linkage const nn_op variable = {                                                                                   \
        .name = (op_name), .kind = NN_KIND_MAP, .formula = (op_formula), .gradient = variable##_gradient};             \
    static nn_value variable##_gradient([[maybe_unused]] nn_graph *g, [[maybe_unused]] nn_value y, nn_value up,        \
                                        [[maybe_unused]] int which)

static inline nn_value nn_unary(nn_graph *g, const nn_op *op, nn_value x, double constant)
{
    return nn_add_node(g, op, nn_shape_of(g, x), (nn_attributes){.constant = constant}, &x, 1);
}

nn_value nn_binary(nn_graph *g, const nn_op *op, nn_value a, nn_value b, double constant);

static inline double nn_constant_of(const nn_graph *g, nn_value y)
{
    return nn_node_of(g, y)->at.constant;
}
