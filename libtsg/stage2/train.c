/* Trains the encoder, and then the generator and the discriminator on its road feature. */
#include "stage2/discriminator.h"
#include "stage2/encoder.h"
#include "stage2/generator.h"
#include "stage2/stage2.h"
#include "stage2/target.h"
#include "stage2/traffic.h"
#include "train/loop.h"
#include "train/losses.h"

#include <math.h>

typedef struct trainer {
    nn_context *context;
    const tsg_stage2_lesson *lesson;
    nn_store *store;
    tsg_raster traffic, picture, target, roads;
    tsg_examples examples;
    tsg_conditions conditions;
    tsg_spot *real; /* (B, T) */
} trainer;

/* An LSTM's gradient comes in bursts, which a clip keeps out of Adam's moments. */
static constexpr nn_adam_options generator_adam = {.beta1 = 0.9, .beta2 = 0.99, .clip_norm = 1};
static constexpr nn_adam_options discriminator_adam = {.beta1 = 0.5, .beta2 = 0.99};

/* (T, 1): 1 + first_weight at an LSTM's first point, and half as much extra at each further one. */
static nn_value point_weights(nn_graph *g, const tsg_stage2_settings *s)
{
    nn_value steps_in = nn_range(g, s->points);
    if (s->symmetric)
        steps_in = nn_minimum(g, steps_in, nn_shift(g, nn_neg(g, steps_in), s->points - 1));
    const nn_value halving = nn_exp(g, nn_scale(g, nn_shift(g, steps_in, -1), -M_LN2));
    return nn_reshape(g, nn_shift(g, nn_scale(g, halving, s->first_weight), 1), NN_SHAPE(s->points, 1));
}

/* E ‖x - G(z, C)‖₂. It is not squared: of two roads, the square would prefer the houses between them. */
static nn_value l2_loss(nn_graph *g, const tsg_stage2_settings *s, nn_value real, nn_value fake)
{
    return nn_mean(g, nn_sample_norm(g, nn_mul(g, point_weights(g, s), nn_sub(g, real, fake))));
}

/* The discriminator costs more for each path than the generator, so it sees only the first of the batch. */
static nn_value discriminate_some(nn_graph *g, const tsg_stage2_settings *s, nn_value roads, nn_value paths)
{
    const int count = s->discriminator_batch < s->batch ? s->discriminator_batch : s->batch;
    return tsg_stage2_discriminate(g, s, nn_slice(g, roads, 0, 0, count), nn_slice(g, paths, 0, 0, count));
}

/* Both networks take their step at once, from the same generated paths. `rate` is the schedule's factor. */
static void build_update(nn_graph *g, nn_value rate, const void *data)
{
    const tsg_stage2_settings *s = ((const trainer *)data)->lesson->settings;
    const tsg_condition condition = tsg_condition_inputs(g, s, s->batch);
    const nn_value real = nn_input(g, "real", NN_SHAPE(s->batch, s->points, 2));
    const nn_value fake = tsg_stage2_generate(g, s, &condition, s->teacher_forcing ? real : (nn_value){});
    const nn_value l2 = l2_loss(g, s, real, fake);
    nn_output(g, "l2", l2);

    /* L_G = w_D E log(1 - D(C, G(z, C))) + λ E ‖x - G(z, C)‖₂ (equation 6) */
    nn_value generator_loss = nn_scale(g, l2, s->lambda);
    if (s->adversarial_weight > 0) {
        const nn_value fake_logits = discriminate_some(g, s, condition.roads, fake);
        const nn_value adversarial = tsg_adversarial_loss(g, fake_logits);
        generator_loss = nn_add(g, nn_scale(g, adversarial, s->adversarial_weight), generator_loss);
        nn_output(g, "adversarial", adversarial);

        /* -L_D (equation 7) */
        const nn_value loss = tsg_discriminator_loss(g, discriminate_some(g, s, condition.roads, real), fake_logits);
        nn_output(g, "discriminator", loss);
        nn_adam(g, loss, TSG_STAGE2_DISCRIMINATOR, nn_scale(g, rate, s->discriminator_rate), discriminator_adam);
    }
    nn_adam(g, generator_loss, TSG_STAGE2_GENERATOR, nn_scale(g, rate, s->generator_rate), generator_adam);
}

static nn_status feed_real_paths(nn_workspace *workspace, uint64_t key, void *data)
{
    const trainer *t = data;
    const tsg_stage2_settings *s = t->lesson->settings;
    tsg_random random = {.key = tsg_random_key(key, "paths")};
    tsg_spot *path = t->real;
    for (int row = 0; row < s->batch; row++, path += s->points) {
        const tsg_cell cell = tsg_examples_draw(&t->examples, &random, path);
        tsg_conditions_set(&t->conditions, row, cell, path[0], path[s->points - 1], nn_random_bits(key, (uint64_t)row));
    }
    NN_TRY(tsg_conditions_write(&t->conditions, workspace));
    return nn_write(workspace, "real", (const float *)t->real, 2 * (size_t)(path - t->real));
}

static nn_status train_generator(trainer *t)
{
    const tsg_stage2_settings *s = t->lesson->settings;
    NN_TRY(tsg_conditions_open(t->context, s, &t->roads, s->batch, &t->conditions));
    t->real = nn_alloc(t->context, (size_t)s->batch * (size_t)s->points, sizeof *t->real);
    if (!t->real)
        return NN_ERROR_MEMORY;
    const tsg_training training = {
        .stage = "stage 2",
        .store = t->store,
        .seed = t->lesson->seed,
        .steps = tsg_scaled_steps(s->steps, t->lesson->effort),
        .schedule = {.decay_share = 0.5},
        .updates = {{.build = build_update,
                     .feed = feed_real_paths,
                     .repeats = 1,
                     .rate = 1,
                     .measures = {"l2", s->adversarial_weight > 0 ? "adversarial" : nullptr, "discriminator"}}},
        .data = t,
    };
    return tsg_run_training(t->context, &training);
}

static nn_status learn_roads(trainer *t)
{
    const tsg_stage2_lesson *lesson = t->lesson;
    const tsg_frame *frame = &lesson->grid->frame;
    const int side = lesson->grid->side * tsg_cell_pixels;
    NN_TRY(tsg_map_picture(lesson->map, frame, side, side, &t->picture));
    NN_TRY(tsg_road_target(t->context, lesson->map, frame, &t->traffic, side, &t->target));
    const tsg_encoder encoder = {t->context, t->store, &lesson->settings->encoder, &t->picture};
    NN_TRY(tsg_encoder_train(&encoder, &t->target, &t->examples, lesson->seed, lesson->effort));
    return tsg_encoder_apply(&encoder, &t->roads);
}

static nn_status train(trainer *t, nn_archive *archive)
{
    const tsg_stage2_lesson *lesson = t->lesson;
    NN_TRY(nn_store_create(t->context, NN_CPU, lesson->seed, &t->store));
    NN_TRY(tsg_traffic_count(t->context, lesson->grid, lesson->trips, lesson->support, &t->traffic));
    NN_TRY(tsg_examples_collect(t->context, lesson->grid, lesson->trips, &t->traffic, lesson->settings->points,
                                &t->examples));
    NN_TRY(learn_roads(t));
    NN_TRY(train_generator(t));

    NN_TRY(nn_store_export(t->store, TSG_STAGE2_ENCODER, archive));
    NN_TRY(nn_store_export(t->store, TSG_STAGE2_GENERATOR, archive));
    if (lesson->keep_critics && lesson->settings->adversarial_weight > 0)
        NN_TRY(nn_store_export(t->store, TSG_STAGE2_DISCRIMINATOR, archive));
    return nn_archive_add(
        archive, (nn_entry){TSG_STAGE2_ROADS, NN_U8, NN_SHAPE(t->roads.height, t->roads.width), t->roads.pixels});
}

nn_status tsg_stage2_train(nn_context *context, const tsg_stage2_lesson *lesson, nn_archive *archive)
{
    trainer t = {.context = context, .lesson = lesson};
    const nn_status status = train(&t, archive);
    nn_free(context, t.real);
    tsg_conditions_close(context, &t.conditions);
    nn_free(context, t.examples.values);
    nn_free(context, t.roads.pixels);
    nn_free(context, t.target.pixels);
    nn_free(context, t.picture.pixels);
    nn_free(context, t.traffic.pixels);
    nn_store_destroy(t.store);
    return status;
}
