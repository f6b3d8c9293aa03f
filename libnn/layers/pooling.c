/* Pooling and upsampling, as a reduction or a broadcast over (B, H, size, W, size, C). */
#include "ops/ops.h"

bool nn_is_picture(nn_graph *g, const char *op_name, nn_value x)
{
    if (nn_usable(g, x) && nn_shape_of(g, x).rank != 4)
        nn_graph_fail(g, "%s: %s is not (B, H, W, C)", op_name, nn_shape_show(nn_shape_of(g, x)).text);
    return g->status == NN_OK;
}

static nn_value pool(nn_graph *g, nn_value x, int size, nn_value (*reduce)(nn_graph *, nn_value, nn_shape))
{
    if (!nn_is_picture(g, "pool", x) || size < 1 || size > nn_dim(g, x, 1) || size > nn_dim(g, x, 2))
        return nn_graph_fail(g, "pool: no window of %d fits in %s", size, nn_shape_show(nn_shape_of(g, x)).text);
    const int64_t b = nn_dim(g, x, 0);
    const int64_t h = nn_dim(g, x, 1) / size;
    const int64_t w = nn_dim(g, x, 2) / size;
    const int64_t c = nn_dim(g, x, 3);
    const nn_value covered = nn_slice(g, nn_slice(g, x, 1, 0, h * size), 2, 0, w * size);
    const nn_value windows = nn_reshape(g, covered, NN_SHAPE(b, h, size, w, size, c));
    return nn_reshape(g, reduce(g, windows, NN_SHAPE(b, h, 1, w, 1, c)), NN_SHAPE(b, h, w, c));
}

nn_value nn_average_pool(nn_graph *g, nn_value x, int size)
{
    return pool(g, x, size, nn_mean_to);
}

nn_value nn_max_pool(nn_graph *g, nn_value x, int size)
{
    return pool(g, x, size, nn_max_to);
}

nn_value nn_upsample(nn_graph *g, nn_value x, int size)
{
    if (!nn_is_picture(g, "upsample", x))
        return nn_none;
    const int64_t b = nn_dim(g, x, 0);
    const int64_t h = nn_dim(g, x, 1);
    const int64_t w = nn_dim(g, x, 2);
    const int64_t c = nn_dim(g, x, 3);
    const nn_value pixels = nn_reshape(g, x, NN_SHAPE(b, h, 1, w, 1, c));
    const nn_value windows = nn_broadcast(g, pixels, NN_SHAPE(b, h, size, w, size, c));
    return g->status == NN_OK ? nn_reshape(g, windows, NN_SHAPE(b, h * size, w * size, c)) : nn_none;
}
