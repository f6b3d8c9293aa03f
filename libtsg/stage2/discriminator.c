#include "stage2/discriminator.h"

#include "link/borders.h"

/* The brightness of one point in the trajectory matrix: that of a main road in the other channel. */
static constexpr double point_level = 4;
static constexpr double leak = 0.2; /* The usual slope in a GAN's discriminator, as in DCGAN. */

/* The trajectory matrix: (B, P, P, 1). The splat is bilinear, so gradients reach the points. */
static nn_value draw_paths(nn_graph *g, nn_value paths)
{
    /* From -1 and 1, the cell's borders, to -0.5 and P - 0.5, the outer edges of its pixels. */
    const nn_value pixels = nn_shift(g, nn_scale(g, paths, tsg_cell_pixels / 2.0), (tsg_cell_pixels - 1) / 2.0);
    const nn_shape points = NN_SHAPE(nn_dim(g, paths, 0), nn_dim(g, paths, 1));
    return nn_splat(g, pixels, nn_broadcast(g, nn_constant(g, point_level), points), tsg_cell_pixels, tsg_cell_pixels);
}

static nn_value halve(nn_graph *g, const char *name, nn_value x, int channels)
{
    const nn_conv_options options = {.channels = channels, .kernel = 4, .stride = 2, .padding = 1};
    return nn_leaky_relu(g, nn_conv(g, name, x, options), leak);
}

nn_value tsg_stage2_discriminate(nn_graph *g, const tsg_stage2_settings *settings, nn_value roads, nn_value paths)
{
    nn_enter(g, TSG_STAGE2_DISCRIMINATOR);
    nn_value x = nn_concat(g, (nn_value[]){roads, draw_paths(g, paths)}, 2, -1);
    x = halve(g, "down1", x, settings->discriminator_width);
    x = halve(g, "down2", x, 2 * settings->discriminator_width);
    x = halve(g, "down3", x, 2 * settings->discriminator_width); /* (B, P / 8, P / 8, 2 width) */
    /* Every patch is scored alike, as a road is a road anywhere in the cell. A path crosses about one row of them. */
    const nn_value patch_scores = nn_flatten(g, nn_dense(g, "score", x, 1));
    nn_leave(g);
    return nn_scale(g, nn_sum_axis(g, patch_scores, 1), 1.0 / (double)nn_dim(g, x, 1));
}
