/* Between points and pictures: the bilinear splat, and its adjoint, bilinear interpolation. */
#include "ops/ops.h"

/* The two pixels on either side of each point, along one axis. */
typedef struct neighbours {
    nn_value index, share; /* The share is 0 for a pixel beyond the picture's edge. */
} neighbours;

/* points: (B, T, 2). `pair` is the shape of the axis that tells the two pixels apart. */
static neighbours neighbours_of(nn_graph *g, nn_value points, int coordinate, int64_t length, nn_shape pair)
{
    const nn_shape each = NN_SHAPE(nn_dim(g, points, 0), nn_dim(g, points, 1));
    const nn_value at = nn_reshape(g, nn_slice(g, points, 2, coordinate, 1), each);
    const nn_value second = nn_reshape(g, nn_range(g, 2), pair); /* 0 for the pixel before, 1 for the next. */
    const nn_value before = nn_floor(g, at);
    const nn_value beyond = nn_sub(g, at, before);
    const nn_value share = nn_lerp(g, nn_shift(g, nn_neg(g, beyond), 1), beyond, second);
    const nn_value index = nn_add(g, before, second);
    const nn_value from_middle = nn_abs(g, nn_shift(g, index, -(double)(length - 1) / 2));
    const nn_value inside = nn_greater(g, nn_constant(g, (double)length / 2), from_middle);
    return (neighbours){index, nn_mul(g, share, inside)};
}

/* The four pixels around each point: their indices in the flattened pictures (4 B T), and their shares (2, 2, B, T).
 * A pixel beyond an edge may have another pixel's index, but it has no share. */
static neighbours corners_of(nn_graph *g, nn_value points, int64_t height, int64_t width)
{
    const nn_shape shape = nn_shape_of(g, points);
    if (nn_usable(g, points) && (shape.rank != 3 || shape.dim[2] != 2))
        nn_graph_fail(g, "the points %s are not (B, T, 2)", nn_shape_show(shape).text);
    const int64_t batch = nn_dim(g, points, 0);
    const neighbours rows = neighbours_of(g, points, 1, height, NN_SHAPE(2, 1, 1, 1));
    const neighbours columns = neighbours_of(g, points, 0, width, NN_SHAPE(2, 1, 1));
    const nn_value first_row = nn_scale(g, nn_reshape(g, nn_range(g, batch), NN_SHAPE(batch, 1)), (double)height);
    const nn_value index = nn_add(g, nn_scale(g, nn_add(g, rows.index, first_row), (double)width), columns.index);
    return (neighbours){nn_reshape(g, index, NN_SHAPE(-1)), nn_mul(g, rows.share, columns.share)};
}

nn_value nn_splat(nn_graph *g, nn_value points, nn_value weights, int height, int width)
{
    const nn_shape pictures = NN_SHAPE(nn_dim(g, points, 0), height, width, 1);
    if (!nn_shape_is_valid(pictures, 1))
        return nn_graph_fail(g, "splat: a picture cannot be %s", nn_shape_show(pictures).text);
    const neighbours corners = corners_of(g, points, height, width);
    const nn_value each = nn_broadcast(g, weights, NN_SHAPE(nn_dim(g, points, 0), nn_dim(g, points, 1)));
    const nn_value amounts = nn_reshape(g, nn_mul(g, corners.share, each), NN_SHAPE(-1));
    return nn_reshape(g, nn_scatter(g, amounts, corners.index, nn_shape_size(pictures)), pictures);
}

nn_value nn_interpolate(nn_graph *g, nn_value picture, nn_value points)
{
    if (!nn_is_picture(g, "interpolate", picture) || nn_dim(g, picture, 3) != 1 ||
        nn_dim(g, picture, 0) != nn_dim(g, points, 0))
        return nn_graph_fail(g, "interpolate: the picture %s and the points %s do not fit",
                             nn_shape_show(nn_shape_of(g, picture)).text, nn_shape_show(nn_shape_of(g, points)).text);
    const neighbours corners = corners_of(g, points, nn_dim(g, picture, 1), nn_dim(g, picture, 2));
    const nn_value pixels = nn_gather(g, nn_reshape(g, picture, NN_SHAPE(-1)), corners.index);
    const nn_value parts = nn_mul(g, nn_reshape(g, pixels, nn_shape_of(g, corners.share)), corners.share);
    return nn_sum_to(g, parts, NN_SHAPE(nn_dim(g, points, 0), nn_dim(g, points, 1)));
}
