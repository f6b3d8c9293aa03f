#include "workloads.h"

/* Each is its rank and its sizes. The batch comes first, but in the sequences, where time does. */
static constexpr nn_shape grids = {4, {64, 32, 32, 3}};
static constexpr nn_shape vectors = {2, {256, 48}};
static constexpr int lstm_steps = 16;
static constexpr int lstm_batch = 128;
static constexpr nn_shape sequences = {3, {lstm_steps + 1, lstm_batch, 2}};

static const char *const linear_names[] = {"linear1", "linear2", "linear3"};
static const char *const norm_names[] = {"norm1", "norm2", "norm3"};

void descend(nn_graph *g, nn_value loss, const char *scope)
{
    nn_adam(g, loss, scope, nn_constant(g, 2e-4), (nn_adam_options){.beta1 = 0.5, .beta2 = 0.9});
}

/* ---- Networks. A convolution's options are its channels, kernel, stride and padding. ---- */

/* Noise (B, 1, 1, 128) to pictures of 4, 8 and 16 pixels a side, and then to grids (B, 32, 32, 3). */
nn_value grid_generator(nn_graph *g, int64_t batch, int width)
{
    nn_enter(g, "generator");
    nn_value x = nn_normal(g, NN_SHAPE(batch, 1, 1, 128));
    for (int i = 0, channels = 4 * width; i < 3; i++, channels /= 2) {
        x = nn_conv_transposed(g, linear_names[i], x, (nn_conv_options){channels, 4, i == 0 ? 1 : 2, i == 0 ? 0 : 1});
        x = nn_relu(g, nn_instance_norm(g, norm_names[i], x));
    }
    x = nn_tanh(g, nn_conv_transposed(g, "last", x, (nn_conv_options){3, 4, 2, 1}));
    nn_leave(g);
    return x;
}

/* The other way, to scores (B, 1, 1, 1). */
static nn_value grid_critic(nn_graph *g, nn_value x, int width)
{
    nn_enter(g, "critic");
    for (int i = 0, channels = width; i < 3; i++, channels *= 2) {
        x = nn_conv(g, linear_names[i], x, (nn_conv_options){channels, 4, 2, 1});
        x = nn_leaky_relu(g, nn_instance_norm(g, norm_names[i], x), 0.2);
    }
    x = nn_conv(g, "last", x, (nn_conv_options){1, 4, 1, 0});
    nn_leave(g);
    return x;
}

static nn_value mlp(nn_graph *g, const char *name, nn_value x, int width, int64_t outputs)
{
    nn_enter(g, name);
    for (int i = 0; i < 3; i++)
        x = nn_leaky_relu(g, nn_dense(g, linear_names[i], x, width), 0.2);
    x = nn_dense(g, "last", x, outputs);
    nn_leave(g);
    return x;
}

static nn_value mlp_generator(nn_graph *g, int64_t batch, int width)
{
    return mlp(g, "generator", nn_normal(g, NN_SHAPE(batch, 64)), width, vectors.dim[1]);
}

static nn_value mlp_critic(nn_graph *g, nn_value x, int width)
{
    return mlp(g, "critic", x, width, 1);
}

/* ---- WGAN-GP ---- */

typedef struct gan {
    nn_value (*generator)(nn_graph *g, int64_t batch, int width);
    nn_value (*critic)(nn_graph *g, nn_value x, int width);
    nn_shape data;
} gan;

static const gan grid_gan = {grid_generator, grid_critic, grids};
static const gan mlp_gan = {mlp_generator, mlp_critic, vectors};

/* E D(fake) - E D(real) + λ E (‖∇D(mixed)‖₂ - 1)² */
static void update_critic(nn_graph *g, const gan *net, int width)
{
    constexpr double lambda = 10; /* The usual one. */
    nn_shape per_sample = net->data;
    for (int axis = 1; axis < per_sample.rank; axis++)
        per_sample.dim[axis] = 1;
    const nn_value real = nn_input(g, "data", net->data);
    const nn_value fake = net->generator(g, net->data.dim[0], width);
    const nn_value mixed = nn_lerp(g, real, fake, nn_uniform(g, per_sample));
    const nn_value slope = nn_grad(g, nn_sum(g, net->critic(g, mixed, width)), mixed);
    const nn_value penalty = nn_mean(g, nn_square(g, nn_shift(g, nn_sample_norm(g, slope), -1)));
    const nn_value fake_score = nn_mean(g, net->critic(g, fake, width));
    const nn_value gap = nn_sub(g, fake_score, nn_mean(g, net->critic(g, real, width)));
    const nn_value loss = nn_add(g, gap, nn_scale(g, penalty, lambda));
    descend(g, loss, "critic");
    nn_output(g, "result", loss);
}

/* -E D(fake) */
static void update_generator(nn_graph *g, const gan *net, int width)
{
    const nn_value loss = nn_neg(g, nn_mean(g, net->critic(g, net->generator(g, net->data.dim[0], width), width)));
    descend(g, loss, "generator");
    nn_output(g, "result", loss);
}

static void update_grid_critic(nn_graph *g, int width)
{
    update_critic(g, &grid_gan, width);
}

static void update_grid_generator(nn_graph *g, int width)
{
    update_generator(g, &grid_gan, width);
}

static void update_mlp_critic(nn_graph *g, int width)
{
    update_critic(g, &mlp_gan, width);
}

static void update_mlp_generator(nn_graph *g, int width)
{
    update_generator(g, &mlp_gan, width);
}

static void sample_grids(nn_graph *g, int width)
{
    nn_output(g, "result", grid_generator(g, 256, width));
}

/* ---- Two LSTMs that read each other's h and c, one running forwards over the points and one backwards ---- */

static nn_value point_at(nn_graph *g, nn_value points, int side, int t)
{
    return nn_reshape(g, nn_slice(g, points, 0, side == 0 ? t : lstm_steps - t, 1), NN_SHAPE(lstm_batch, 2));
}

static void update_lstm(nn_graph *g, int width)
{
    const nn_value points = nn_input(g, "data", sequences);
    const nn_value zeros = nn_broadcast(g, nn_constant(g, 0), NN_SHAPE(lstm_batch, width));
    nn_lstm_state states[2] = {{zeros, zeros}, {zeros, zeros}};
    nn_value outputs[2][lstm_steps];
    nn_value targets[2][lstm_steps];
    for (int t = 0; t < lstm_steps; t++) {
        const nn_lstm_state before[2] = {states[0], states[1]};
        for (int side = 0; side < 2; side++) {
            const nn_value parts[] = {point_at(g, points, side, t), before[1 - side].h, before[1 - side].c};
            states[side] = nn_lstm_cell(g, side == 0 ? "cell1" : "cell2", nn_concat(g, parts, 3, 1), before[side]);
            outputs[side][t] = states[side].h;
            targets[side][t] = point_at(g, points, side, t + 1);
        }
    }
    nn_value loss = nn_constant(g, 0);
    for (int side = 0; side < 2; side++) {
        const nn_value made = nn_dense(g, side == 0 ? "head1" : "head2", nn_concat(g, outputs[side], lstm_steps, 0), 2);
        loss = nn_add(g, loss, nn_mse(g, made, nn_concat(g, targets[side], lstm_steps, 0)));
    }
    descend(g, loss, "");
    nn_output(g, "result", loss);
}

const workload workloads[] = {
    {"grid-paper", 64, {{"critic", update_grid_critic, 5}, {"generator", update_grid_generator, 1}}, grids},
    {"grid-narrow", 16, {{"critic", update_grid_critic, 5}, {"generator", update_grid_generator, 1}}, grids},
    {"grid-sample", 64, {{"generator", sample_grids, 1}}, {}},
    {"mlp-gan", 256, {{"critic", update_mlp_critic, 5}, {"generator", update_mlp_generator, 1}}, vectors},
    {"symmetric-lstm", 64, {{"update", update_lstm, 1}}, sequences},
};
