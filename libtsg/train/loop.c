#include "train/loop.h"

#include "train/network.h"
#include "train/random.h"

#include <math.h>

static constexpr int64_t probe_count = 30;
static constexpr int64_t least_steps_for_a_probe = 50;
static constexpr int most_measures = tsg_max_updates * tsg_max_measures + 1;

typedef struct runner {
    const tsg_update *update;
    void *data;
    uint64_t seed, first_row;
    tsg_network network;
} runner;

int64_t tsg_scaled_steps(int steps, double effort)
{
    return (int64_t)fmax(1, round(steps * effort));
}

double tsg_schedule_factor(tsg_schedule schedule, int64_t step, int64_t steps)
{
    const double share_left = (double)(steps - step) / (double)steps;
    if (share_left >= schedule.decay_share)
        return 1;
    return schedule.last_factor + (1 - schedule.last_factor) * share_left / schedule.decay_share;
}

static void build_update(nn_graph *g, const void *data)
{
    const runner *r = data;
    r->update->build(g, nn_input(g, "rate", NN_SCALAR), r->data);
}

static nn_status feed(const runner *r, uint64_t run)
{
    const uint64_t key = nn_random_bits(tsg_random_key(r->seed, "feed"), run);
    return r->update->feed ? r->update->feed(r->network.workspace, key, r->data) : NN_OK;
}

static nn_status run_update(const runner *r, int64_t step, double rate_factor)
{
    const tsg_update *update = r->update;
    const double rate = update->rate * rate_factor;
    NN_TRY(nn_write_f64(r->network.workspace, "rate", &rate, 1));
    for (int repeat = 0; repeat < update->repeats; repeat++) {
        const uint64_t run = (uint64_t)(step * update->repeats + repeat);
        NN_TRY(feed(r, run));
        NN_TRY(nn_run(r->network.workspace, (nn_draw){r->seed, run, r->first_row}));
    }
    return NN_OK;
}

static bool is_time_to_probe(int64_t step, int64_t steps)
{
    const int64_t count = steps / least_steps_for_a_probe < probe_count ? steps / least_steps_for_a_probe : probe_count;
    return (step + 1) * count / steps > step * count / steps;
}

/* The network is opened late, so that it finds all its tensors in the store. */
static nn_status run_probe(const tsg_training *training, tsg_network *network, nn_measure *measure)
{
    const tsg_probe *probe = &training->probe;
    if (!network->program)
        NN_TRY(tsg_network_open(training->store, probe->build, probe->settings, network));
    measure->name = probe->measure;
    return probe->run(network->workspace, training->data, &measure->value);
}

/* Takes the mean over the team, and fails if one is not finite. */
static nn_status settle_measures(nn_context *context, const nn_progress *progress, nn_measure measures[])
{
    float sums[most_measures] = {};
    for (int i = 0; i < progress->measure_count; i++)
        sums[i] = (float)measures[i].value;
    NN_TRY(nn_team_sum(context, sums, (size_t)progress->measure_count));
    for (int i = 0; i < progress->measure_count; i++) {
        measures[i].value = sums[i] / (float)nn_context_team(context).size;
        if (!isfinite(measures[i].value))
            return nn_fail(context, NN_ERROR_DATA,
                           "%s diverged at step %lld: %s is not finite; try a lower rate or another seed",
                           progress->stage, (long long)progress->done, measures[i].name);
    }
    return NN_OK;
}

static nn_status run_step(nn_context *context, const tsg_training *training, const runner runners[], int runner_count,
                          tsg_network *probe, int64_t step)
{
    nn_measure measures[most_measures];
    nn_progress progress = {.stage = training->stage, .done = step + 1, .total = training->steps, .measures = measures};
    for (const runner *r = runners; r < runners + runner_count; r++) {
        NN_TRY(run_update(r, step, tsg_schedule_factor(training->schedule, step, training->steps)));
        for (int i = 0; i < tsg_max_measures && r->update->measures[i]; i++) {
            nn_measure *measure = &measures[progress.measure_count++];
            measure->name = r->update->measures[i];
            NN_TRY(nn_read_f64(r->network.workspace, measure->name, &measure->value, 1));
        }
    }
    NN_TRY(settle_measures(context, &progress, measures));
    if (training->probe.build && is_time_to_probe(step, training->steps))
        NN_TRY(run_probe(training, probe, &measures[progress.measure_count++]));
    return nn_report(context, &progress);
}

static nn_status save_store(void *store, nn_archive *state)
{
    return nn_store_export(store, "", state);
}

static nn_status load_store(void *store, const nn_archive *state)
{
    return nn_store_import(store, "", state);
}

static nn_status replay_feeds(nn_context *context, const runner runners[], int runner_count, int64_t steps)
{
    for (int64_t step = 0; step < steps; step++) {
        for (const runner *r = runners; r < runners + runner_count; r++)
            for (int repeat = 0; repeat < r->update->repeats; repeat++)
                NN_TRY(feed(r, (uint64_t)(step * r->update->repeats + repeat)));
        NN_TRY(nn_report(context, &(nn_progress){"resuming", step + 1, .total = steps}));
    }
    return NN_OK;
}

static nn_status run_steps(nn_context *context, const tsg_training *training, const runner runners[], int runner_count,
                           tsg_network *probe)
{
    const tsg_stage stage = {training->stage, training->steps, save_store, load_store, training->store};
    int64_t done = 0;
    NN_TRY(tsg_checkpoint_resume(training->checkpoint, &stage, &done));
    if (training->feeds_have_state && done < training->steps)
        NN_TRY(replay_feeds(context, runners, runner_count, done));
    for (int64_t step = done; step < training->steps; step++) {
        const nn_status status = run_step(context, training, runners, runner_count, probe, step);
        NN_TRY(tsg_checkpoint_pass(training->checkpoint, &stage, step + 1, status));
    }
    return NN_OK;
}

nn_status tsg_run_training(nn_context *context, const tsg_training *training)
{
    runner runners[tsg_max_updates] = {};
    int runner_count = 0;
    tsg_network probe = {};
    nn_status status = NN_OK;
    for (int i = 0; i < tsg_max_updates && status == NN_OK; i++) {
        if (!training->updates[i].build)
            continue;
        runner *r = &runners[runner_count++];
        *r = (runner){.update = &training->updates[i],
                      .data = training->data,
                      .first_row = (uint64_t)training->first_row,
                      .seed = nn_random_bits(tsg_random_key(training->seed, training->stage), (uint64_t)i)};
        status = tsg_network_open(training->store, build_update, r, &r->network);
    }
    if (status == NN_OK)
        status = run_steps(context, training, runners, runner_count, &probe);
    tsg_network_close(&probe);
    for (int i = 0; i < runner_count; i++)
        tsg_network_close(&runners[i].network);
    return status;
}
