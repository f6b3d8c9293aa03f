#include "stage2/encoder.h"

#include "link/borders.h"
#include "train/loop.h"
#include "train/network.h"

#include <math.h>

/* ---- The network ---- */

static constexpr int most_blocks = 5;
static constexpr int most_convolutions = 3;

/* VGG16's blocks: each one's channels as a multiple of the first's, and its convolutions. */
static const struct {
    int widening;
    const char *convolutions[most_convolutions];
    const char *doubling; /* The transposed convolution that undoes its pooling. */
} vgg16[most_blocks] = {
    {1, {"conv1_1", "conv1_2"}, "up1"},
    {2, {"conv2_1", "conv2_2"}, "up2"},
    {4, {"conv3_1", "conv3_2", "conv3_3"}, "up3"},
    {8, {"conv4_1", "conv4_2", "conv4_3"}, "up4"},
    {8, {"conv5_1", "conv5_2", "conv5_3"}, "up5"},
};

/* FCN-8s joins the outputs of its three last poolings. */
static constexpr int joined_poolings = 3;

/* With libnn's first weights, this gain (He et al.) keeps the signal's size through any number of layers. */
static nn_value activation(nn_graph *g, nn_value x)
{
    return nn_scale(g, nn_relu(g, x), sqrt(6));
}

/* pictures: (B, H, W, 3), where H and W are multiples of 32. Gives the logits of F: (B, H, W, 1). */
static nn_value road_logits(nn_graph *g, const tsg_encoder_settings *s, nn_value pictures)
{
    nn_enter(g, TSG_STAGE2_ENCODER);
    nn_value pooled[most_blocks] = {};
    nn_value x = pictures;
    int b = 0;
    for (; b < s->blocks && b < most_blocks; b++) {
        const nn_conv_options same_size = {.channels = s->width * vgg16[b].widening, .kernel = 3, .padding = 1};
        for (int i = 0; i < most_convolutions && vgg16[b].convolutions[i]; i++)
            x = activation(g, nn_conv(g, vgg16[b].convolutions[i], x, same_size));
        x = pooled[b] = nn_max_pool(g, x, 2);
    }
    while (b-- > 0) {
        const int channels = s->width * (b > 0 ? vgg16[b - 1].widening : 1);
        const nn_conv_options doubled = {.channels = channels, .kernel = 4, .stride = 2, .padding = 1};
        x = nn_relu(g, nn_conv_transposed(g, vgg16[b].doubling, x, doubled));
        if (b > 0 && b > s->blocks - joined_poolings)
            x = nn_add(g, x, pooled[b - 1]);
    }
    x = nn_dense(g, "score", x, 1);
    nn_leave(g);
    return x;
}

/* ---- Pieces of a raster, as the network's input or target ---- */

static constexpr int colours = 3;

/* A byte b stands for (b - centre) × scale. */
typedef struct shading {
    float centre[colours], scale;
} shading;

/* Street maps are pale and low in contrast, so a picture is centred on its mean colour and scaled to unit variance. */
static shading standard_shading(const tsg_raster *picture)
{
    const size_t count = (size_t)picture->width * (size_t)picture->height;
    shading result = {};
    double variance = 0;
    for (int colour = 0; colour < colours; colour++) {
        double sum = 0;
        double sum_of_squares = 0;
        for (size_t i = 0; i < count; i++) {
            const double value = picture->pixels[i * colours + (size_t)colour];
            sum += value;
            sum_of_squares += value * value;
        }
        const double mean = sum / (double)count;
        result.centre[colour] = (float)mean;
        variance += (sum_of_squares / (double)count - mean * mean) / colours;
    }
    result.scale = (float)(1 / sqrt(fmax(1, variance)));
    return result;
}

/* The square from (left, bottom), with zeros beyond the raster. */
static void cut(const tsg_raster *raster, const shading *shades, int left, int bottom, int side, float piece[])
{
    for (int y = bottom; y < bottom + side; y++)
        for (int x = left; x < left + side; x++) {
            const bool inside = x >= 0 && x < raster->width && y >= 0 && y < raster->height;
            const int first = (y * raster->width + x) * raster->channels;
            for (int c = 0; c < raster->channels; c++)
                *piece++ = inside ? ((float)raster->pixels[first + c] - shades->centre[c]) * shades->scale : 0;
        }
}

/* ---- Training ---- */

/* The smallest piece that five poolings leave a pixel of. Many small pieces teach more than a few large ones. */
static constexpr int piece_side = 32;
static constexpr size_t piece_pixels = (size_t)piece_side * piece_side;

typedef struct trainer {
    const tsg_encoder *encoder;
    const tsg_raster *target;
    const tsg_examples *examples;
    tsg_share rows;
    shading shades;
    float *pictures, *targets;
} trainer;

static void build_update(nn_graph *g, nn_value rate, const void *data)
{
    const trainer *t = data;
    const tsg_encoder_settings *s = t->encoder->settings;
    const nn_value pictures = nn_input(g, "pictures", NN_SHAPE(t->rows.count, piece_side, piece_side, colours));
    const nn_value targets = nn_input(g, "targets", NN_SHAPE(t->rows.count, piece_side, piece_side, 1));
    const nn_value loss = nn_binary_cross_entropy(g, road_logits(g, s, pictures), targets);
    nn_output(g, "road_loss", loss);
    nn_adam(g, loss, TSG_STAGE2_ENCODER, rate, (nn_adam_options){.beta1 = 0.9, .beta2 = 0.99, .clip_norm = 1});
}

/* Where a piece starts on one axis. The example's point may fall anywhere in it, or up to half a piece outside. */
static int piece_start(int cell, float coordinate, tsg_random *random)
{
    const int pixel = (int)(((float)cell + (coordinate + 1) / 2) * tsg_cell_pixels);
    return pixel + piece_side / 2 - (int)tsg_random_below(random, (size_t)2 * piece_side);
}

/* Trips say which roads matter only where there are trips, so the pieces come from there. */
static nn_status feed_pieces(nn_workspace *workspace, uint64_t key, void *data)
{
    const trainer *t = data;
    const size_t batch = (size_t)t->rows.count;
    tsg_random random = {key, .drawn = (uint64_t)t->rows.first << 32}; /* Far from the other ranks' draws. */
    for (size_t i = 0; i < batch; i++) {
        tsg_cell_point path[tsg_max_path_points];
        const tsg_cell cell = tsg_examples_draw(t->examples, &random, path);
        const tsg_cell_point spot = path[tsg_random_below(&random, (size_t)t->examples->points)];
        const int left = piece_start(cell.column, spot.x, &random);
        const int bottom = piece_start(cell.row, spot.y, &random);
        cut(t->encoder->picture, &t->shades, left, bottom, piece_side, &t->pictures[i * piece_pixels * colours]);
        cut(t->target, &(shading){.scale = 1.0F / UINT8_MAX}, left, bottom, piece_side, &t->targets[i * piece_pixels]);
    }
    NN_TRY(nn_write(workspace, "pictures", t->pictures, batch * piece_pixels * colours));
    return nn_write(workspace, "targets", t->targets, batch * piece_pixels);
}

nn_status tsg_encoder_train(const tsg_encoder *encoder, const tsg_raster *target, const tsg_examples *examples,
                            uint64_t seed, double effort)
{
    const tsg_encoder_settings *s = encoder->settings;
    trainer t = {.encoder = encoder,
                 .target = target,
                 .examples = examples,
                 .rows = tsg_rows_of(encoder->context, s->batch),
                 .shades = standard_shading(encoder->picture),
                 .pictures = nn_alloc(encoder->context, (size_t)s->batch * piece_pixels * colours, sizeof(float)),
                 .targets = nn_alloc(encoder->context, (size_t)s->batch * piece_pixels, sizeof(float))};
    const tsg_training training = {
        .stage = "encoder",
        .store = encoder->store,
        .seed = seed,
        .checkpoint = encoder->checkpoint,
        .steps = tsg_scaled_steps(s->steps, effort),
        .schedule = {.decay_share = 0.5},
        .updates =
            {{.build = build_update, .feed = feed_pieces, .repeats = 1, .rate = s->rate, .measures = {"road_loss"}}},
        .data = &t,
    };
    const nn_status status = t.pictures && t.targets ? tsg_run_training(encoder->context, &training) : NN_ERROR_MEMORY;
    nn_free(encoder->context, t.pictures);
    nn_free(encoder->context, t.targets);
    return status;
}

/* ---- The whole map ---- */

/* Tiles overlap, so that the borders of the cells, where the link looks for roads, have the map on both sides. */
static constexpr int tile_core = 128;
static constexpr int tile_margin = 16;
static constexpr int tile_side = tile_core + 2 * tile_margin;
static constexpr size_t tile_pixels = (size_t)tile_side * tile_side;

static void build_tile(nn_graph *g, const void *settings)
{
    const nn_value picture = nn_input(g, "picture", NN_SHAPE(1, tile_side, tile_side, colours));
    nn_output(g, "roads", nn_sigmoid(g, road_logits(g, settings, picture)));
}

static void paste_core(const float tile[], int left, int bottom, const tsg_raster *roads)
{
    for (int y = 0; y < tile_core && bottom + y < roads->height; y++)
        for (int x = 0; x < tile_core && left + x < roads->width; x++)
            roads->pixels[(bottom + y) * roads->width + left + x] =
                (uint8_t)lrintf(UINT8_MAX * tile[(tile_margin + y) * tile_side + tile_margin + x]);
}

static nn_status encode_tiles(const tsg_encoder *encoder, nn_workspace *workspace, float tile[],
                              const tsg_raster *roads)
{
    const shading shades = standard_shading(encoder->picture);
    const int columns = (roads->width + tile_core - 1) / tile_core;
    const int count = columns * ((roads->height + tile_core - 1) / tile_core);
    for (int i = 0; i < count; i++) {
        const int left = i % columns * tile_core;
        const int bottom = i / columns * tile_core;
        cut(encoder->picture, &shades, left - tile_margin, bottom - tile_margin, tile_side, tile);
        NN_TRY(nn_write(workspace, "picture", tile, tile_pixels * colours));
        NN_TRY(nn_run(workspace, (nn_draw){}));
        NN_TRY(nn_read(workspace, "roads", tile, tile_pixels));
        paste_core(tile, left, bottom, roads);
        NN_TRY(nn_report(encoder->context, &(nn_progress){.stage = "road feature", .done = i + 1, .total = count}));
    }
    return NN_OK;
}

nn_status tsg_encoder_apply(const tsg_encoder *encoder, tsg_raster *roads)
{
    *roads = (tsg_raster){.width = encoder->picture->width, .height = encoder->picture->height, .channels = 1};
    roads->pixels = nn_alloc(encoder->context, (size_t)roads->width, (size_t)roads->height);
    float *tile = nn_alloc(encoder->context, tile_pixels * colours, sizeof *tile);
    tsg_network network = {};
    nn_status status = roads->pixels && tile ? tsg_network_open(encoder->store, build_tile, encoder->settings, &network)
                                             : NN_ERROR_MEMORY;
    if (status == NN_OK)
        status = encode_tiles(encoder, network.workspace, tile, roads);
    tsg_network_close(&network);
    nn_free(encoder->context, tile);
    return status;
}
