#include "roads/fleet.h"

#include "parallel/sort.h"
#include "parallel/team.h"

#include <stdcountof.h>

static constexpr int trips_per_batch = 8192;
/* For each fix of the limit. Porto's routes take 21, with a fix every 15 s; sparser fixes have more roads between. */
static constexpr size_t most_route_bytes = 23;
static constexpr float most_off_road = 0.3F; /* Of a route's length. */

typedef struct worker {
    tsg_matcher matcher;
    tsg_placed_fix *placed;
    size_t placed_capacity;
    nn_status status;
    char apart[64]; /* Threads write to their own all the time. */
} worker;

/* A few journeys in a row go into one parcel: for each, its number of passes, those, and its placed fixes. */
static constexpr int journeys_per_task = 16;

typedef struct matching {
    tsg_real_fleet *fleet;
    worker *workers;
    tsg_share ours; /* Of the batch in hand, among all the journeys. */
    tsg_parcel parcels[trips_per_batch / journeys_per_task];
    size_t route_bytes;
} matching;

static nn_status match_journey(worker *w, const tsg_stored_trip *trip, tsg_parcel *parcel)
{
    TSG_RESERVE(parcel->context, w->placed, w->placed_capacity, trip->fix_count);
    NN_TRY(tsg_match(&w->matcher, trip, w->placed));
    const tsg_route route = tsg_trail_from(&w->matcher.trail, 0);
    NN_TRY(tsg_parcel_add(parcel, &route.count, sizeof route.count));
    NN_TRY(tsg_parcel_add(parcel, route.passes, (size_t)route.count * sizeof *route.passes));
    return tsg_parcel_add(parcel, w->placed, (size_t)trip->fix_count * sizeof *w->placed);
}

static void match_task(void *data, int64_t task, int thread)
{
    matching *m = data;
    worker *w = &m->workers[thread];
    tsg_parcel parcel = m->parcels[task];
    parcel.size = 0;
    for (int64_t i = task * journeys_per_task; i < (task + 1) * journeys_per_task && i < m->ours.count; i++)
        if (w->status == NN_OK)
            w->status = match_journey(w, m->fleet->journeys[m->ours.first + i].trip, &parcel);
    m->parcels[task] = parcel;
}

static void take_route(tsg_parcel *parcel, tsg_journey *j)
{
    j->route.count = *(const int *)tsg_parcel_take(parcel, sizeof j->route.count);
    j->route.passes = tsg_parcel_take(parcel, (size_t)j->route.count * sizeof *j->route.passes);
    j->placed = tsg_parcel_take(parcel, (size_t)j->trip->fix_count * sizeof *j->placed);
    j->length_m = tsg_route_length_m(j->route);
    float off_road_m = 0;
    for (const tsg_pass *pass = j->route.passes; pass < j->route.passes + j->route.count; pass++)
        off_road_m += pass->edge == tsg_off_road ? pass->to_m : 0;
    j->on_roads = off_road_m <= most_off_road * j->length_m;
}

static nn_status match_ours(matching *m, tsg_parcel *all)
{
    const int tasks = (m->ours.count + journeys_per_task - 1) / journeys_per_task;
    nn_parallel(all->context, tasks, match_task, m);
    for (int i = 0; i < nn_thread_count(all->context); i++)
        NN_TRY(m->workers[i].status);
    for (int task = 0; task < tasks; task++)
        NN_TRY(tsg_parcel_add(all, m->parcels[task].bytes, m->parcels[task].size));
    return tsg_parcel_exchange(all);
}

/* Every rank gets all the routes, since any journey may fall in its rows of a training batch. */
static nn_status match_batch(matching *m, int first, int count)
{
    tsg_real_fleet *fleet = m->fleet;
    m->ours = tsg_share_of(fleet->context, count);
    m->ours.first += first;
    tsg_parcel all = {.context = fleet->context};
    const nn_status status = match_ours(m, &all);
    NN_TRY(tsg_arena_keep(&fleet->routes, all.bytes));
    NN_TRY(status);
    m->route_bytes += all.size;
    for (tsg_journey *j = fleet->journeys + first; j < fleet->journeys + first + count; j++) {
        take_route(&all, j);
        fleet->on_roads_count += j->on_roads;
    }
    return NN_OK;
}

static int by_vehicle(const void *left, const void *right, void *)
{
    const tsg_journey *a = left;
    const tsg_journey *b = right;
    return a->vehicle != b->vehicle ? (a->vehicle > b->vehicle) - (a->vehicle < b->vehicle)
                                    : (a->length_m > b->length_m) - (a->length_m < b->length_m);
}

static nn_status match_all(tsg_arena *scratch, const tsg_roads *roads, size_t fix_limit, matching *m)
{
    tsg_real_fleet *fleet = m->fleet;
    nn_context *context = fleet->context;
    TSG_TAKE(scratch, m->workers, nn_thread_count(context));
    for (int i = 0; i < nn_thread_count(context); i++)
        NN_TRY(tsg_matcher_open(scratch, roads, &m->workers[i].matcher));
    for (size_t i = 0; i < countof(m->parcels); i++)
        m->parcels[i].context = context;
    int done = 0;
    for (int count = 0; done < fleet->count && m->route_bytes / most_route_bytes < fix_limit; done += count) {
        count = fleet->count - done < trips_per_batch ? fleet->count - done : trips_per_batch;
        NN_TRY(match_batch(m, done, count));
        NN_TRY(nn_report(context, &(nn_progress){"matching", done + count, .total = fleet->count}));
    }
    if (done < fleet->count)
        NN_TRY(nn_say(context, "Their routes would outgrow --max-fixes, so a fair sample of %d trips is used.", done));
    fleet->count = done;
    if (2 * fleet->on_roads_count < fleet->count)
        return nn_fail(context, NN_ERROR_DATA,
                       "only %d of %d trips follow the roads. Is the map the right one, and --mode (car, bus, bike or "
                       "foot) too? Without a map, many vehicles must share each road",
                       fleet->on_roads_count, fleet->count);
    NN_TRY(tsg_sort(context, fleet->journeys, (size_t)fleet->count, sizeof *fleet->journeys, by_vehicle, nullptr));
    return nn_say(context, "Matched %d of %d trips to the roads.", fleet->on_roads_count, fleet->count);
}

/* In a random order, so that any first few are a fair sample. */
static void list_journeys(const tsg_trips *trips, const tsg_end_blurs blurs[], tsg_support_rule rule,
                          tsg_real_fleet *fleet)
{
    for (size_t b = 0; b < tsg_trips_block_count(trips); b++) {
        const tsg_trip_block block = tsg_trips_block(trips, b);
        for (const tsg_stored_trip *trip = block.trips; trip < block.trips + block.count; trip++, fleet->count++) {
            const bool alone = rule.independent_trips || trip->vehicle < 0;
            const uint64_t place = nn_random_bits(0, (uint64_t)fleet->count) % ((uint64_t)fleet->count + 1);
            fleet->journeys[fleet->count] = fleet->journeys[place];
            fleet->journeys[place] = (tsg_journey){.trip = trip,
                                                   .vehicle = alone ? fleet->count : trip->vehicle,
                                                   .blurs = blurs ? blurs[fleet->count] : (tsg_end_blurs){}};
        }
    }
}

nn_status tsg_real_fleet_match(nn_context *context, const tsg_trips *trips, const tsg_end_blurs blurs[],
                               const tsg_roads *roads, tsg_support_rule rule, tsg_real_fleet *fleet)
{
    *fleet = (tsg_real_fleet){.context = context, .min_support = rule.min_support, .routes.context = context};
    fleet->journeys = nn_alloc(context, tsg_trips_count(trips), sizeof *fleet->journeys);
    if (!fleet->journeys)
        return NN_ERROR_MEMORY;
    list_journeys(trips, blurs, rule, fleet);
    tsg_arena scratch = {.context = context};
    matching m = {.fleet = fleet};
    const nn_status status = match_all(&scratch, roads, tsg_trips_fix_limit(trips), &m);
    for (int i = 0; m.workers && i < nn_thread_count(context); i++) {
        nn_free(context, m.workers[i].placed);
        tsg_matcher_close(&m.workers[i].matcher);
    }
    for (size_t i = 0; i < countof(m.parcels); i++)
        nn_free(context, m.parcels[i].bytes);
    tsg_arena_free(&scratch);
    return status;
}

void tsg_real_fleet_free(tsg_real_fleet *fleet)
{
    tsg_arena_free(&fleet->routes);
    nn_free(fleet->context, fleet->journeys);
}
