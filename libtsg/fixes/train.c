/* Teaches the network the real trips' choices by likelihood. Each row of a batch reads one trip after another, and
 * carries its state from one update to the next. */
#include "fixes/fixes.h"
#include "fixes/network.h"
#include "plan/plan.h"
#include "train/loop.h"

#define JUDGE "fixes.discriminator"

static constexpr int batch = 120;
static constexpr int window = 16; /* Gradients reach back this many fixes. */
static constexpr int most_views = batch * window;
static constexpr double most_passes = 30; /* Over the data. More would learn a small fleet by heart. */
static constexpr nn_adam_options adam = {.beta1 = 0.9, .beta2 = 0.99, .clip_norm = 1};

typedef struct reader {
    const tsg_journey *journey; /* Null between trips. */
    tsg_vehicle vehicle;
    nn_status status;
} reader;

typedef struct trainer {
    const tsg_drive_settings *settings;
    const tsg_roads *roads;
    const tsg_real_fleet *fleet;
    const tsg_usage *usage;
    tsg_gaps gaps;
    uint64_t key;
    tsg_share rows;
    reader readers[batch];
    /* (window, rows) */
    tsg_view views[most_views];
    float advances[most_views], sides[most_views], next_gaps[most_views]; /* Classes, or -1. */
} trainer;

/* The discriminator gives a logit for each class in one context, so the mean over the network's choice is exact:
 * its loss is -log D(real) - Σ p log(1 - D), and the network's is Σ p log(1 - D). */
static nn_value adversarial_loss(nn_graph *g, const trainer *t, tsg_fix_logits logits, nn_value classes, nn_value rate)
{
    const double each = 1. / (window * t->rows.count);
    nn_enter(g, JUDGE);
    const nn_value hidden = nn_relu(g, nn_dense(g, "hidden", logits.context, t->settings->fixes_width));
    const nn_value verdicts = nn_dense(g, "last", hidden, tsg_advance_classes);
    nn_leave(g);
    const nn_value real = nn_one_hot(g, classes, tsg_advance_classes);
    const nn_value fake = nn_mul(g, nn_softmax(g, logits.advance), nn_sum_axis(g, real, 1));
    const nn_value missed = nn_scale(g, nn_sum(g, nn_mul(g, real, nn_softplus(g, nn_neg(g, verdicts)))), each);
    const nn_value fooled = nn_scale(g, nn_sum(g, nn_mul(g, fake, nn_softplus(g, verdicts))), each);
    nn_adam(g, nn_add(g, missed, fooled), JUDGE, rate, adam);
    return nn_neg(g, fooled);
}

/* It is named after its rows, so that a rank which resumes with other rows than the checkpoint's starts from zeros. */
static nn_lstm_state carried_state(nn_graph *g, const trainer *t)
{
    char scope[48];
    snprintf(scope, sizeof scope, "carried.%d+%d", t->rows.first, t->rows.count);
    const nn_shape shape = NN_SHAPE(t->rows.count, t->settings->fixes_width);
    nn_enter(g, scope);
    const nn_lstm_state state = {nn_state(g, "h", shape, 0), nn_state(g, "c", shape, 0)};
    nn_leave(g);
    return state;
}

static void build_update(nn_graph *g, nn_value rate, const void *data)
{
    const trainer *t = data;
    const int view_count = window * t->rows.count;
    const nn_lstm_state carried = carried_state(g, t);
    nn_lstm_state state = carried;
    const nn_value views = nn_input(g, "views", NN_SHAPE(view_count, tsg_view_size));
    const tsg_fix_logits logits = tsg_fix_network(g, views, window, t->settings->fixes_width, &state);
    nn_assign(g, carried.h, state.h);
    nn_assign(g, carried.c, state.c);

    const nn_value classes = nn_input(g, "advances", NN_SHAPE(view_count));
    const nn_value advance = nn_cross_entropy(g, logits.advance, classes);
    const nn_value side = nn_cross_entropy(g, logits.side, nn_input(g, "sides", NN_SHAPE(view_count)));
    const nn_value gap = nn_cross_entropy(g, logits.gap, nn_input(g, "gaps", NN_SHAPE(view_count)));
    nn_value loss = nn_add(g, advance, nn_add(g, side, gap));
    if (t->settings->fixes_adversarial > 0)
        loss =
            nn_add(g, loss, nn_scale(g, adversarial_loss(g, t, logits, classes, rate), t->settings->fixes_adversarial));
    nn_output(g, "advance_loss", advance);
    nn_output(g, "side_loss", side);
    nn_output(g, "gap_loss", gap);
    nn_output(g, "gradient", nn_adam(g, loss, TSG_FIXES_NETWORK, rate, adam));
}

static nn_status begin_trip(const trainer *t, reader *r, tsg_random *random)
{
    const tsg_journey *j = nullptr;
    while (!j || !j->on_roads)
        j = &t->fleet->journeys[tsg_random_below(random, (size_t)t->fleet->count)];
    const tsg_lane_usage *usage = t->usage->without_fold[tsg_fold_of(t->fleet, j)];
    NN_TRY(tsg_profile_make(t->fleet->context, t->roads, usage, j->route, &r->vehicle.profile));
    tsg_vehicle_start(&r->vehicle, tsg_plan_time_s((double)j->trip->departure_ms / 1000), tsg_gap_s(j->trip, 0));
    r->journey = j;
    return NN_OK;
}

static void read_fix(trainer *t, int step, int64_t row)
{
    reader *r = &t->readers[row];
    tsg_vehicle *v = &r->vehicle;
    const int64_t at = (int64_t)step * t->rows.count + row;
    const tsg_placed_fix *fix = &r->journey->placed[v->fix];
    const int to_come = r->journey->trip->fix_count - 1 - v->fix;
    const float next_gap_s = to_come > 1 ? tsg_gap_s(r->journey->trip, v->fix + 1) : v->gap_s;
    tsg_view_of(v, &t->views[at]);
    t->sides[at] = (float)tsg_side_class(fix->left_m - tsg_side_origin_m(v));
    t->advances[at] = to_come > 0 ? (float)tsg_advance_class(&v->leeway, fix[1].at_m - v->at_m, to_come == 1) : -1;
    t->next_gaps[at] = to_come > 1 ? (float)tsg_gap_class(&t->gaps, next_gap_s) : -1;
    if (to_come > 0)
        tsg_vehicle_move(v, fix->left_m, fix[1].at_m, next_gap_s);
    else
        r->journey = nullptr;
}

static void read_window(void *data, int64_t row, int)
{
    trainer *t = data;
    reader *r = &t->readers[row];
    tsg_random random = {.key = nn_random_bits(t->key, (uint64_t)(t->rows.first + row))};
    for (int step = 0; step < window && r->status == NN_OK; step++) {
        if (!r->journey)
            r->status = begin_trip(t, r, &random);
        if (r->journey)
            read_fix(t, step, row);
    }
}

static nn_status feed(nn_workspace *workspace, uint64_t key, void *data)
{
    trainer *t = data;
    t->key = key;
    nn_parallel(t->fleet->context, t->rows.count, read_window, t);
    for (int row = 0; row < t->rows.count; row++)
        NN_TRY(t->readers[row].status);
    const size_t count = window * (size_t)t->rows.count;
    NN_TRY(nn_write(workspace, "views", (const float *)t->views, count * tsg_view_size));
    NN_TRY(nn_write(workspace, "advances", t->advances, count));
    NN_TRY(nn_write(workspace, "sides", t->sides, count));
    return nn_write(workspace, "gaps", t->next_gaps, count);
}

static nn_status train(const tsg_drive_lesson *lesson, trainer *t, nn_store *store, nn_archive *archive)
{
    NN_TRY(tsg_gaps_learn(t->fleet, &t->gaps));
    NN_TRY(tsg_gaps_save(&t->gaps, archive));
    if (t->settings->fixes_steps == 0)
        return NN_OK;
    double fix_count = 0;
    for (int i = 0; i < t->fleet->count; i++)
        fix_count += t->fleet->journeys[i].trip->fix_count;
    const tsg_training training = {
        .stage = "stage 2",
        .store = store,
        .seed = lesson->seed,
        .checkpoint = lesson->checkpoint,
        .feeds_have_state = true,
        .steps = tsg_scaled_steps((int)fmin(t->settings->fixes_steps, 500 + most_passes * fix_count / most_views),
                                  lesson->effort),
        .schedule = {.decay_share = 0.8, .last_factor = 0.005},
        .updates =
            {{build_update, feed, 1, t->settings->fixes_rate, {"advance_loss", "side_loss", "gap_loss", "gradient"}}},
        .data = t,
    };
    NN_TRY(tsg_run_training(t->fleet->context, &training));
    return nn_store_export(store, lesson->keep_critics ? "fixes" : TSG_FIXES_NETWORK, archive);
}

nn_status tsg_fixes_train(const tsg_drive_lesson *lesson, const tsg_roads *roads, const tsg_real_fleet *fleet,
                          const tsg_usage *usage, nn_archive *archive)
{
    nn_context *context = fleet->context;
    trainer *t = nn_alloc(context, 1, sizeof *t);
    if (!t)
        return NN_ERROR_MEMORY;
    t->settings = lesson->settings;
    t->roads = roads;
    t->fleet = fleet;
    t->usage = usage;
    t->rows = tsg_rows_of(context, batch);
    nn_store *store = nullptr;
    nn_status status = nn_store_create(context, nn_context_device(context), lesson->seed, &store);
    if (status == NN_OK)
        status = train(lesson, t, store, archive);
    nn_store_destroy(store);
    for (int row = 0; row < batch; row++)
        nn_free(context, t->readers[row].vehicle.profile.milestones);
    nn_free(context, t);
    return status;
}
