#include "eval/statistics.h"
#include "stage1/matrix.h"
#include "stage1/networks.h"
#include "stage1/stage1.h"
#include "train/arrays.h"
#include "train/loop.h"
#include "train/losses.h"
#include "train/random.h"

#include <string.h>

static constexpr size_t probe_trips = 2048;

typedef struct trainer {
    const tsg_stage1_settings *settings;
    tsg_share rows;
    tsg_matrices matrices;
    tsg_arena arena;
    float *batch; /* Room for the larger of an update's matrices and a sampler's. */
    float *dwell_s;
    double *real_s, *made_s; /* Totals for each cell. */
} trainer;

static nn_adam_options adam_options(const tsg_stage1_settings *s)
{
    return (nn_adam_options){.beta1 = s->beta1, .beta2 = s->beta2};
}

static void build_critic_update(nn_graph *g, nn_value rate, const void *data)
{
    const trainer *t = data;
    const tsg_stage1_settings *s = t->settings;
    const nn_value real = nn_input(g, "real", NN_SHAPE(t->rows.count, s->grid, s->grid, tsg_matrix_channels(s)));
    const nn_value fake = nn_stop_gradient(g, tsg_stage1_generate(g, s, t->rows.count));
    const tsg_wasserstein_loss critic =
        tsg_wasserstein_critic_loss(g, (tsg_critic){tsg_stage1_score, .data = s}, real, fake, s->lambda);
    nn_output(g, "wasserstein", critic.distance);
    nn_output(g, "penalty", critic.penalty);
    nn_output(g, "critic_gradient", nn_adam(g, critic.loss, TSG_STAGE1_CRITIC, rate, adam_options(s)));
}

static void build_generator_update(nn_graph *g, nn_value rate, const void *data)
{
    const trainer *t = data;
    const tsg_stage1_settings *s = t->settings;
    const nn_value fake = tsg_stage1_generate(g, s, t->rows.count);
    const nn_value loss = tsg_wasserstein_generator_loss(g, (tsg_critic){tsg_stage1_score, .data = s}, fake);
    nn_output(g, "generator_gradient", nn_adam(g, loss, TSG_STAGE1_GENERATOR, rate, adam_options(s)));
    nn_average_weights(g, TSG_STAGE1_GENERATOR, s->average);
}

static nn_status feed_real_matrices(nn_workspace *workspace, uint64_t key, void *data)
{
    const trainer *t = data;
    const size_t size = tsg_matrix_size(t->settings);
    const size_t batch = (size_t)t->rows.count;
    tsg_random random = {key, .drawn = (uint64_t)t->rows.first};
    for (size_t i = 0; i < batch; i++)
        tsg_matrices_unpack(t->settings, &t->matrices, tsg_random_below(&random, t->matrices.count),
                            &t->batch[i * size]);
    return nn_write(workspace, "real", t->batch, batch * size);
}

static size_t cell_count(const trainer *t)
{
    return (size_t)t->settings->grid * (size_t)t->settings->grid;
}

static void add_dwell(const trainer *t, const float levels[], double totals_s[])
{
    tsg_matrix_decode(t->settings, levels, t->dwell_s);
    for (size_t cell = 0; cell < cell_count(t); cell++)
        totals_s[cell] += t->dwell_s[cell];
}

/* The divergence of the time spent in each cell: the paper's Figure 5. */
static nn_status probe_visits(nn_workspace *workspace, void *data, double *divergence)
{
    const trainer *t = data;
    const size_t size = tsg_matrix_size(t->settings);
    memset(t->made_s, 0, cell_count(t) * sizeof *t->made_s);
    for (size_t first = 0; first < probe_trips; first += tsg_stage1_batch) {
        NN_TRY(
            tsg_stage1_sample(&(tsg_stage1){.batch_values = tsg_stage1_batch * size}, workspace, 0, first, t->batch));
        for (size_t i = 0; i < tsg_stage1_batch; i++)
            add_dwell(t, &t->batch[i * size], t->made_s);
    }
    *divergence = tsg_jensen_shannon(t->made_s, t->real_s, cell_count(t));
    return NN_OK;
}

static nn_status prepare(nn_context *context, const tsg_stage1_lesson *lesson, trainer *t)
{
    tsg_arena *arena = &t->arena;
    NN_TRY(tsg_matrices_make(context, t->settings, lesson->grid, lesson->trips, &t->matrices));
    if (t->matrices.count == 0)
        return nn_fail(
            context, NN_ERROR_DATA,
            "no trip has fixes close enough in time, and at a speed that a vehicle can reach, to learn from");
    const int batch = t->settings->batch > tsg_stage1_batch ? t->settings->batch : tsg_stage1_batch;
    TSG_TAKE(arena, t->batch, (size_t)batch * tsg_matrix_size(t->settings));
    TSG_TAKE(arena, t->dwell_s, cell_count(t));
    TSG_TAKE(arena, t->real_s, cell_count(t));
    TSG_TAKE(arena, t->made_s, cell_count(t));
    for (size_t i = 0; i < t->matrices.count; i += t->matrices.count / (16 * probe_trips) + 1) {
        tsg_matrices_unpack(t->settings, &t->matrices, i, t->batch);
        add_dwell(t, t->batch, t->real_s);
    }
    return NN_OK;
}

static nn_status train(nn_context *context, const tsg_stage1_lesson *lesson, trainer *t, nn_store *store,
                       nn_archive *archive)
{
    const tsg_stage1_settings *s = t->settings;
    const tsg_training training = {
        .stage = "stage 1",
        .store = store,
        .seed = lesson->seed,
        .checkpoint = lesson->checkpoint,
        .steps = tsg_scaled_steps(s->steps, lesson->effort),
        .first_row = t->rows.first,
        .schedule = {.decay_share = s->decay_share},
        .updates = {{.build = build_critic_update,
                     .feed = feed_real_matrices,
                     .repeats = s->critic_steps,
                     .rate = s->critic_rate,
                     .measures = {"wasserstein", "penalty", "critic_gradient"}},
                    {.build = build_generator_update,
                     .repeats = 1,
                     .rate = s->generator_rate,
                     .measures = {"generator_gradient"}}},
        .probe = {"visit_divergence", tsg_stage1_build_sampling, s, probe_visits},
        .data = t,
    };
    NN_TRY(prepare(context, lesson, t));
    NN_TRY(tsg_run_training(context, &training));
    NN_TRY(nn_store_export(store, "average." TSG_STAGE1_GENERATOR, archive));
    return lesson->keep_critics ? nn_store_export(store, "stage1", archive) : NN_OK;
}

nn_status tsg_stage1_train(nn_context *context, const tsg_stage1_lesson *lesson, nn_archive *archive)
{
    nn_store *store = nullptr;
    NN_TRY(nn_store_create(context, nn_context_device(context), lesson->seed, &store));
    trainer t = {
        .settings = lesson->settings, .rows = tsg_rows_of(context, lesson->settings->batch), .arena.context = context};
    const nn_status status = train(context, lesson, &t, store, archive);
    tsg_arena_free(&t.arena);
    tsg_matrices_free(context, &t.matrices);
    nn_store_destroy(store);
    return status;
}
