#include "ops/ops.h"

nn_value nn_dropout(nn_graph *g, nn_value x, double rate)
{
    if (!(rate >= 0 && rate < 1))
        return nn_graph_fail(g, "dropout: a rate of %g is not at least 0 and under 1", rate);
    if (rate == 0)
        return x;
    const nn_value kept = nn_greater(g, nn_constant(g, 1 - rate), nn_uniform(g, nn_shape_of(g, x)));
    return nn_mul(g, x, nn_scale(g, kept, 1 / (1 - rate)));
}
