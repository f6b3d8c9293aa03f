#include "stage1/networks.h"

#include "stage1/matrix.h"

/* Three layers of stride 2 lie between a matrix and the coarsest picture. */
static constexpr int coarsest_stride = 8;
static constexpr double leak = 0.2; /* The usual slope in a GAN's critic, as in DCGAN. */
/* A trip is in about one cell in a hundred, so the generator starts out near an empty matrix. */
static constexpr double absent_logit = -4.5;

/* Halves the sides of a picture, or doubles them if it is transposed. */
static nn_conv_options by_two(int channels)
{
    return (nn_conv_options){.channels = channels, .kernel = 4, .stride = 2, .padding = 1};
}

/* The layer norm has a scale and a shift for each place, with which a network learns where the roads are. */
static nn_value normalise(nn_graph *g, const char *name, nn_value x, tsg_norm norm)
{
    if (norm == TSG_LAYER_NORM)
        return nn_reshape(g, nn_layer_norm(g, name, nn_flatten(g, x)), nn_shape_of(g, x));
    /* On a small grid a picture can be a single pixel, which an instance norm would turn into a constant. */
    return norm == TSG_INSTANCE_NORM && nn_dim(g, x, 1) > 1 ? nn_instance_norm(g, name, x) : x;
}

/* A cell has dwell time only as far as the trip is present in it. */
static nn_value matrices_from_logits(nn_graph *g, const tsg_stage1_settings *s, nn_value logits)
{
    const nn_value presence = nn_sigmoid(g, nn_shift(g, nn_slice(g, logits, -1, 0, 1), absent_logit));
    const nn_value dwell = nn_mul(g, presence, nn_sigmoid(g, nn_slice(g, logits, -1, 1, s->visits)));
    return nn_concat(g, (nn_value[]){presence, dwell}, 2, -1);
}

/* With S = ⌈side / 8⌉ and the width W:
 * (B, noise) → (B, S, S, 4 W) → (B, 2 S, 2 S, 2 W) → (B, 4 S, 4 S, W) → (B, 8 S, 8 S, channels), cut to the grid. */
nn_value tsg_stage1_generate(nn_graph *g, const tsg_stage1_settings *settings, int batch)
{
    const int64_t coarse = (settings->grid + coarsest_stride - 1) / coarsest_stride;
    const int width = settings->generator_width;
    const tsg_norm norm = settings->generator_norm;
    nn_enter(g, TSG_STAGE1_GENERATOR);
    nn_value x = nn_normal(g, NN_SHAPE(batch, settings->noise));
    if (settings->generator_hidden > 0)
        x = nn_relu(g, nn_dense(g, "hidden", x, settings->generator_hidden));
    x = nn_reshape(g, nn_dense(g, "spread", x, coarse * coarse * 4 * width), NN_SHAPE(batch, coarse, coarse, -1));
    x = nn_conv_transposed(g, "up1", nn_relu(g, normalise(g, "norm1", x, norm)), by_two(2 * width));
    x = nn_conv_transposed(g, "up2", nn_relu(g, normalise(g, "norm2", x, norm)), by_two(width));
    x = nn_conv_transposed(g, "up3", nn_relu(g, normalise(g, "norm3", x, norm)), by_two(tsg_matrix_channels(settings)));
    nn_leave(g);
    return matrices_from_logits(g, settings, nn_slice(g, nn_slice(g, x, 1, 0, settings->grid), 2, 0, settings->grid));
}

/* The generator's pictures in reverse, and then (B, 1). A WGAN's score is no probability, so no sigmoid follows. */
nn_value tsg_stage1_score(nn_graph *g, nn_value matrices, const void *settings)
{
    const tsg_stage1_settings *s = settings;
    const int width = s->critic_width;
    const tsg_norm norm = s->critic_norm;
    nn_enter(g, TSG_STAGE1_CRITIC);
    nn_value x = nn_leaky_relu(g, normalise(g, "norm1", nn_conv(g, "down1", matrices, by_two(width)), norm), leak);
    x = nn_leaky_relu(g, normalise(g, "norm2", nn_conv(g, "down2", x, by_two(2 * width)), norm), leak);
    x = nn_leaky_relu(g, normalise(g, "norm3", nn_conv(g, "down3", x, by_two(4 * width)), norm), leak);
    x = nn_flatten(g, x);
    if (s->critic_hidden > 0)
        x = nn_leaky_relu(g, nn_dense(g, "hidden", x, s->critic_hidden), leak);
    x = nn_dense(g, "score", x, 1);
    nn_leave(g);
    return x;
}
