#include "drive/rehearsal.h"
#include "drive/outcomes.h"
#include "plan/raking.h"
#include "route/costs.h"
#include "train/loop.h"

#include <float.h>
#include <string.h>

static constexpr int round_trips = 16'384;
static constexpr int first_rakes = 14;
static constexpr float cost_rate = 0.35F;
static constexpr float most_misfit = 0.35F; /* A healthy training stays under a third of this. */
static constexpr tsg_schedule schedule = {.decay_share = 0.6, .last_factor = 0.15};

typedef struct rehearsal {
    tsg_drive *drive;
    tsg_driver *driver;
    tsg_costs costs;
    tsg_raking raking;
    tsg_outcomes outcomes;
    int trip_count;
    uint64_t seed;
    float misfit; /* Of the latest round. */
} rehearsal;

/* Each rank makes some whole shifts, and then all have what the round showed. */
static nn_status make_trips(rehearsal *r, int round)
{
    const size_t capacity = tsg_driver_capacity(r->driver);
    r->driver->options.seed = nn_random_bits(r->seed, (uint64_t)round);
    nn_context *context = r->drive->arena.context;
    const tsg_share shifts = tsg_share_of(context, (r->trip_count + tsg_shift_trips - 1) / tsg_shift_trips);
    const size_t end = (size_t)fmin((shifts.first + shifts.count) * tsg_shift_trips, r->trip_count);
    for (size_t done = (size_t)shifts.first * tsg_shift_trips, count = 0; done < end; done += count) {
        count = end - done < capacity ? end - done : capacity;
        const tsg_driven_trip *trips = nullptr;
        NN_TRY(tsg_driver_make(r->driver, done, nullptr, count, &trips));
        for (size_t i = 0; i < count; i++) {
            const tsg_shift *shift = &r->driver->shifts[i / tsg_shift_trips];
            const tsg_route route = shift->errands[i % tsg_shift_trips].route;
            tsg_outcomes_note(&r->outcomes, &shift->plans[i % tsg_shift_trips], route, &trips[i]);
            tsg_costs_count(&r->costs, route);
        }
    }
    NN_TRY(nn_team_sum(context, r->costs.generated, (size_t)r->drive->roads.edge_count));
    NN_TRY(nn_team_sum(context, r->costs.generated_turns, TSG_TURN_COUNT));
    return tsg_outcomes_join(&r->outcomes);
}

static nn_status run_round(rehearsal *r, int round, int rounds)
{
    nn_context *context = r->drive->arena.context;
    const float factor = (float)tsg_schedule_factor(schedule, round, rounds);
    NN_TRY(make_trips(r, round));
    const nn_measure measures[] = {{"road_misfit", tsg_costs_adjust(&r->costs, cost_rate * factor)},
                                   {"speed_ratio", tsg_outcomes_speed_ratio(&r->outcomes)}};
    NN_TRY(tsg_router_set_costs(context, &r->drive->router, r->costs.edge_s, r->costs.turn_s));
    r->misfit = tsg_outcomes_misfit(&r->outcomes);
    tsg_outcomes_adjust(&r->outcomes, factor);
    tsg_rake(&r->raking, r->drive->settings.plan_balance ? 2 : 0, false);
    return nn_report(context, &(nn_progress){"link", round + 1, rounds, measures, .measure_count = 2});
}

/* All that a round changes for the next. */
typedef struct table {
    char name[24];
    float *values;
    int count;
} table;

static constexpr int table_count = 5 + 3 * TSG_END_COUNT + TSG_ASPECT_COUNT;

static void list_tables(rehearsal *r, table tables[static table_count])
{
    tsg_drive *drive = r->drive;
    tsg_balance *b = &drive->balance;
    const int cells = tsg_lattice_size(&drive->ends.cells);
    table *t = tables;
    *t++ = (table){.values = r->costs.edge_s, drive->roads.edge_count};
    *t++ = (table){.values = r->costs.turn_s, TSG_TURN_COUNT};
    *t++ = (table){.values = b->lengths, tsg_length_bins};
    *t++ = (table){.values = (float *)&drive->fixes.temper, sizeof(tsg_temper) / sizeof(float)};
    *t++ = (table){.values = &r->misfit, 1};
    for (tsg_end end = 0; end < TSG_END_COUNT; end++) {
        *t++ = (table){.values = drive->ends.shares[end], drive->roads.stretch_count};
        *t++ = (table){.values = b->pulls[end], cells};
        *t++ = (table){.values = b->nearby_pulls[end], cells};
    }
    for (tsg_aspect aspect = 0; aspect < TSG_ASPECT_COUNT; aspect++)
        *t++ = (table){.values = b->factors[aspect], b->sizes[aspect]};
    for (int i = 0; i < table_count; i++)
        (void)snprintf(tables[i].name, sizeof tables[i].name, "table%d", i);
}

static nn_status save_state(void *data, nn_archive *state)
{
    table tables[table_count];
    list_tables(data, tables);
    for (const table *t = tables; t < tables + table_count; t++)
        NN_TRY(tsg_array_save(state, t->name, NN_F32, t->count, 1, t->values));
    return NN_OK;
}

static nn_status load_state(void *data, const nn_archive *state)
{
    rehearsal *r = data;
    nn_context *context = r->drive->arena.context;
    table tables[table_count];
    list_tables(r, tables);
    for (const table *t = tables; t < tables + table_count; t++) {
        const float *values = nullptr;
        NN_TRY(tsg_floats_load(context, state, t->name, t->count, -tsg_most_temper.hurry, FLT_MAX, &values));
        memcpy(t->values, values, (size_t)t->count * sizeof *values);
    }
    tsg_ends_total(&r->drive->ends);
    return tsg_router_set_costs(context, &r->drive->router, r->costs.edge_s, r->costs.turn_s);
}

static nn_status rehearse(const tsg_drive_lesson *lesson, rehearsal *r, const tsg_real_fleet *fleet,
                          const tsg_plan plans[])
{
    tsg_drive *drive = r->drive;
    tsg_arena *arena = &drive->arena;
    /* Less effort takes both fewer rounds and smaller ones. */
    const double effort = sqrt(lesson->effort);
    const int rounds =
        drive->settings.route_rounds > 0 ? (int)tsg_scaled_steps(drive->settings.route_rounds, effort) : 0;
    r->trip_count = (int)tsg_scaled_steps(round_trips, effort);
    NN_TRY(tsg_outcomes_open(drive, fleet, r->trip_count, &r->outcomes));
    NN_TRY(tsg_costs_open(arena, &drive->roads, fleet, drive->usage, rounds > 0, &r->costs));
    NN_TRY(tsg_router_set_costs(arena->context, &drive->router, r->costs.edge_s, r->costs.turn_s));
    NN_TRY(tsg_raking_open(arena, lesson, &drive->planner, fleet, plans, &drive->balance, &r->raking));
    tsg_rake(&r->raking, drive->settings.plan_balance ? first_rakes : 0, true);
    r->seed = tsg_random_key(lesson->seed, "rehearsal");
    NN_TRY(tsg_driver_create(drive, (tsg_driver_options){.noise = 1}, &r->driver));
    const tsg_stage stage = {"link", rounds, save_state, load_state, r};
    int64_t done = 0;
    NN_TRY(tsg_checkpoint_resume(lesson->checkpoint, &stage, &done));
    for (int round = (int)done; round < rounds; round++)
        NN_TRY(tsg_checkpoint_pass(lesson->checkpoint, &stage, round + 1, run_round(r, round, rounds)));
    if (r->misfit <= most_misfit)
        return NN_OK;
    return nn_say(arena->context,
                  "Warning: the training has gone wrong. %.0f %% of its trial trips are unlike the real ones in their "
                  "ends, length or duration. Train with more effort, lower rates or another seed.",
                  100 * r->misfit);
}

nn_status tsg_rehearse(const tsg_drive_lesson *lesson, tsg_drive *drive, const tsg_real_fleet *fleet,
                       const tsg_plan plans[], nn_archive *archive)
{
    rehearsal r = {.drive = drive};
    const nn_status status = rehearse(lesson, &r, fleet, plans);
    tsg_driver_destroy(r.driver);
    NN_TRY(status);
    NN_TRY(tsg_router_save(&drive->router, archive));
    NN_TRY(tsg_ends_save(&drive->ends, archive));
    NN_TRY(tsg_array_save(archive, "fixes.temper", NN_F32, 3, 1, &drive->fixes.temper));
    return tsg_balance_save(&drive->balance, archive);
}
