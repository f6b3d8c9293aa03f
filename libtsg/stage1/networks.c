#include "stage1/networks.h"

/* Three layers of stride 2 lie between a matrix and the coarsest picture. */
static constexpr int coarsest_stride = 8;
static constexpr double leak = 0.2;
/* A trip visits about one cell in a hundred, so the generator starts out near an empty matrix. */
static constexpr double empty_logit = -3;

static nn_conv_options by_two(int channels)
{
    return (nn_conv_options){.channels = channels, .kernel = 4, .stride = 2, .padding = 1};
}

static nn_value generator_activation(nn_graph *g, const tsg_stage1_settings *s, const char *norm, nn_value x)
{
    return nn_relu(g, s->generator_norm ? nn_instance_norm(g, norm, x) : x);
}

static nn_value critic_activation(nn_graph *g, const tsg_stage1_settings *s, const char *norm, nn_value x)
{
    return nn_leaky_relu(g, s->critic_norm ? nn_instance_norm(g, norm, x) : x, leak);
}

nn_value tsg_stage1_generate(nn_graph *g, const tsg_stage1_settings *settings, int batch)
{
    const int64_t coarse = (settings->grid + coarsest_stride - 1) / coarsest_stride;
    const int width = settings->generator_width;
    nn_enter(g, TSG_STAGE1_GENERATOR);
    nn_value x = nn_dense(g, "spread", nn_normal(g, NN_SHAPE(batch, settings->noise)), coarse * coarse * 4 * width);
    x = generator_activation(g, settings, "norm1", nn_reshape(g, x, NN_SHAPE(batch, coarse, coarse, -1)));
    x = generator_activation(g, settings, "norm2", nn_conv_transposed(g, "up1", x, by_two(2 * width)));
    x = generator_activation(g, settings, "norm3", nn_conv_transposed(g, "up2", x, by_two(width)));
    x = nn_sigmoid(g, nn_shift(g, nn_conv_transposed(g, "up3", x, by_two(settings->channels)), empty_logit));
    nn_leave(g);
    return nn_slice(g, nn_slice(g, x, 1, 0, settings->grid), 2, 0, settings->grid);
}

nn_value tsg_stage1_score(nn_graph *g, nn_value matrices, const void *settings)
{
    const tsg_stage1_settings *s = settings;
    nn_enter(g, TSG_STAGE1_CRITIC);
    nn_value x = critic_activation(g, s, "norm1", nn_conv(g, "down1", matrices, by_two(s->critic_width)));
    x = critic_activation(g, s, "norm2", nn_conv(g, "down2", x, by_two(2 * s->critic_width)));
    x = critic_activation(g, s, "norm3", nn_conv(g, "down3", x, by_two(4 * s->critic_width)));
    x = nn_dense(g, "score", nn_flatten(g, x), 1);
    nn_leave(g);
    return x;
}
