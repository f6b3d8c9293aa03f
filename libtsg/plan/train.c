#include "eval/statistics.h"
#include "plan/networks.h"
#include "plan/planner.h"
#include "train/arrays.h"
#include "train/loop.h"
#include "train/losses.h"
#include "train/random.h"

#include <string.h>

static constexpr nn_adam_options adam = {.beta1 = 0.5, .beta2 = 0.9};
static constexpr double average_share = 0.05; /* The averaged generator looks back over this share of the steps. */

static constexpr int probe_side = 32;
static constexpr int probe_runs = 32;

typedef float code[tsg_plan_size];

typedef struct trainer {
    const tsg_drive_settings *settings;
    int64_t steps;
    tsg_share rows;
    code *codes, *batch;
    int count;
    const tsg_frame *frame;
    double real_visits[probe_side * probe_side];
} trainer;

/* The upper triangle whose product with its transpose is the covariance, by Cholesky's method. */
static void factor_covariance(const trainer *t, code colour[tsg_plan_size])
{
    constexpr double ridge = 1e-6; /* For a part that never varies. */
    double left[tsg_plan_size][tsg_plan_size] = {};
    for (int n = 0; n < t->count; n++)
        for (int i = 0; i < tsg_plan_size; i++)
            for (int j = i; j < tsg_plan_size; j++)
                left[i][j] += (double)t->codes[n][i] * t->codes[n][j] / t->count;
    for (int i = 0; i < tsg_plan_size; i++) {
        const double pivot = sqrt(fmax(left[i][i], 0) + ridge);
        for (int j = i; j < tsg_plan_size; j++)
            colour[i][j] = (float)(j == i ? pivot : left[i][j] / pivot);
        for (int j = i + 1; j < tsg_plan_size; j++)
            for (int k = j; k < tsg_plan_size; k++)
                left[j][k] -= left[i][j] * left[i][k] / (pivot * pivot);
    }
}

static nn_status whiten(const trainer *t, nn_store *store)
{
    code mean = {};
    for (int i = 0; i < tsg_plan_size; i++) {
        double sum = 0;
        for (int n = 0; n < t->count; n++)
            sum += t->codes[n][i];
        mean[i] = (float)(sum / t->count);
        for (int n = 0; n < t->count; n++)
            t->codes[n][i] -= mean[i];
    }
    code colour[tsg_plan_size] = {};
    factor_covariance(t, colour);
    for (int n = 0; n < t->count; n++)
        for (int i = 0; i < tsg_plan_size; i++) {
            t->codes[n][i] /= colour[i][i];
            for (int j = i + 1; j < tsg_plan_size; j++)
                t->codes[n][j] -= t->codes[n][i] * colour[i][j];
        }
    NN_TRY(nn_store_set(store, TSG_PLAN_MEAN, NN_SHAPE(tsg_plan_size), mean));
    return nn_store_set(store, TSG_PLAN_COLOUR, NN_SHAPE(tsg_plan_size, tsg_plan_size), (const float *)colour);
}

static tsg_critic critic_of(const trainer *t)
{
    return (tsg_critic){tsg_plan_score, t->settings, .one_sided = true};
}

static void build_critic_update(nn_graph *g, nn_value rate, const void *data)
{
    const trainer *t = data;
    const nn_value real = tsg_plan_as_judged(g, nn_input(g, "real", NN_SHAPE(t->rows.count, tsg_plan_size)));
    const nn_value fake = tsg_plan_as_judged(g, tsg_plan_generate(g, t->settings, t->rows.count));
    const tsg_wasserstein_loss critic =
        tsg_wasserstein_critic_loss(g, critic_of(t), real, fake, t->settings->plan_lambda);
    nn_output(g, "wasserstein", critic.distance);
    nn_output(g, "penalty", critic.penalty);
    nn_output(g, "critic_gradient", nn_adam(g, critic.loss, TSG_PLAN_CRITIC, rate, adam));
}

static void build_generator_update(nn_graph *g, nn_value rate, const void *data)
{
    const trainer *t = data;
    const nn_value fake = tsg_plan_as_judged(g, tsg_plan_generate(g, t->settings, t->rows.count));
    const nn_value loss = tsg_wasserstein_generator_loss(g, critic_of(t), fake);
    nn_output(g, "generator_gradient", nn_adam(g, loss, TSG_PLAN_GENERATOR, rate, adam));
    nn_average_weights(g, TSG_PLAN_GENERATOR, 1 - 1 / (1 + average_share * (double)t->steps));
}

static nn_status feed_real_plans(nn_workspace *workspace, uint64_t key, void *data)
{
    const trainer *t = data;
    tsg_random random = {key, .drawn = (uint64_t)t->rows.first};
    for (int i = 0; i < t->rows.count; i++)
        memcpy(t->batch[i], t->codes[tsg_random_below(&random, (size_t)t->count)], sizeof(code));
    return nn_write(workspace, "real", (const float *)t->batch, (size_t)t->rows.count * tsg_plan_size);
}

static void add_visits(const tsg_frame *frame, const tsg_plan plans[], int count, double visits[])
{
    for (int i = 0; i < count; i++)
        for (int k = 0; k <= tsg_plan_legs; k++)
            visits[tsg_frame_cell(frame, plans[i].points[k], probe_side)]++;
}

/* The divergence of the cells that the plans' points lie in, before any balance. */
static nn_status probe_visits(nn_workspace *workspace, void *data, double *divergence)
{
    const trainer *t = data;
    double visits[probe_side * probe_side] = {};
    for (uint64_t run = 0; run < probe_runs; run++) {
        tsg_plan plans[tsg_plan_batch];
        NN_TRY(tsg_planner_draw(&(tsg_planner){.frame = t->frame}, workspace, (nn_draw){.step = run}, plans));
        add_visits(t->frame, plans, tsg_plan_batch, visits);
    }
    *divergence = tsg_jensen_shannon(visits, t->real_visits, sizeof visits / sizeof *visits);
    return NN_OK;
}

static nn_status train(tsg_arena *arena, const tsg_drive_lesson *lesson, const tsg_plan plans[], int count,
                       nn_store *store, nn_archive *archive)
{
    const tsg_drive_settings *s = lesson->settings;
    trainer t = {
        .settings = s, .steps = tsg_scaled_steps(s->plan_steps, lesson->effort), .count = count, lesson->frame};
    t.rows = tsg_rows_of(arena->context, s->plan_batch);
    add_visits(t.frame, plans, count, t.real_visits);
    TSG_TAKE(arena, t.codes, t.count);
    TSG_TAKE(arena, t.batch, s->plan_batch);
    tsg_random random = {.key = tsg_random_key(lesson->seed, "codes")};
    for (int i = 0; i < t.count; i++)
        tsg_plan_encode(lesson->frame, &plans[i], &random, t.codes[i]);
    NN_TRY(whiten(&t, store));
    NN_TRY(tsg_plan_set_waves(store));
    const tsg_training training = {
        .stage = "stage 1",
        .store = store,
        .seed = lesson->seed,
        .checkpoint = lesson->checkpoint,
        .steps = t.steps,
        .first_row = t.rows.first,
        .schedule = {.decay_share = 0.8, .last_factor = 0.03},
        .updates = {{build_critic_update,
                     feed_real_plans,
                     s->plan_critic_steps,
                     s->plan_critic_rate,
                     {"wasserstein", "penalty", "critic_gradient"}},
                    {build_generator_update, nullptr, 1, s->plan_generator_rate, {"generator_gradient"}}},
        .probe = {"visit_divergence", tsg_planner_build, s, probe_visits},
        .data = &t,
    };
    if (s->plan_steps > 0)
        NN_TRY(tsg_run_training(arena->context, &training));
    NN_TRY(nn_store_export(store, "average." TSG_PLAN_GENERATOR, archive));
    return nn_store_export(store, lesson->keep_critics ? "plan" : "plan.whitening", archive);
}

nn_status tsg_planner_train(nn_context *context, const tsg_drive_lesson *lesson, const tsg_plan plans[], int count,
                            nn_archive *archive)
{
    nn_store *store = nullptr;
    NN_TRY(nn_store_create(context, nn_context_device(context), lesson->seed, &store));
    tsg_arena arena = {.context = context};
    const nn_status status = train(&arena, lesson, plans, count, store, archive);
    tsg_arena_free(&arena);
    nn_store_destroy(store);
    return status;
}
