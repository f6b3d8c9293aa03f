#include "roads/fleet.h"

#include <stdlib.h>
#include <string.h>

static constexpr int trips_per_report = 2048;
static constexpr float most_off_road = 0.3F; /* Of a route's length. */

typedef struct worker {
    tsg_matcher matcher;
    nn_status status;
    char apart[64]; /* Threads write to their own all the time. */
} worker;

typedef struct batch {
    tsg_journey *journeys;
    worker *workers;
} batch;

static nn_status match_journey(tsg_matcher *matcher, tsg_journey *journey)
{
    journey->placed = nn_alloc(matcher->context, (size_t)journey->trip->fix_count, sizeof *journey->placed);
    if (!journey->placed)
        return NN_ERROR_MEMORY;
    NN_TRY(tsg_match(matcher, journey->trip, journey->placed));
    const tsg_route route = tsg_trail_from(&matcher->trail, 0);
    tsg_pass *passes = nn_alloc(matcher->context, (size_t)route.count, sizeof *passes);
    if (!passes)
        return NN_ERROR_MEMORY;
    journey->route = (tsg_route){memcpy(passes, route.passes, (size_t)route.count * sizeof *passes), route.count};
    journey->length_m = tsg_route_length_m(route);
    float off_road_m = 0;
    for (int i = 0; i < route.count; i++)
        off_road_m += passes[i].edge == tsg_off_road ? passes[i].to_m : 0;
    journey->on_roads = off_road_m <= most_off_road * journey->length_m;
    return NN_OK;
}

static void match_task(void *data, int64_t index, int thread)
{
    const batch *b = data;
    worker *w = &b->workers[thread];
    if (w->status == NN_OK)
        w->status = match_journey(&w->matcher, &b->journeys[index]);
}

static int by_vehicle(const void *left, const void *right)
{
    const tsg_journey *a = left;
    const tsg_journey *b = right;
    return a->vehicle != b->vehicle ? (a->vehicle > b->vehicle) - (a->vehicle < b->vehicle)
                                    : (a->length_m > b->length_m) - (a->length_m < b->length_m);
}

static nn_status match_all(tsg_arena *scratch, const tsg_roads *roads, tsg_real_fleet *fleet, worker **workers)
{
    const int threads = nn_thread_count(fleet->context);
    TSG_TAKE(scratch, *workers, threads);
    for (int i = 0; i < threads; i++)
        NN_TRY(tsg_matcher_open(scratch, roads, &(*workers)[i].matcher));
    for (int done = 0, count = 0; done < fleet->count; done += count) {
        count = fleet->count - done < trips_per_report ? fleet->count - done : trips_per_report;
        nn_parallel(fleet->context, count, match_task, &(batch){fleet->journeys + done, *workers});
        for (int i = 0; i < threads; i++)
            NN_TRY((*workers)[i].status);
        NN_TRY(nn_report(fleet->context, &(nn_progress){"matching", done + count, .total = fleet->count}));
    }
    for (int i = 0; i < fleet->count; i++)
        fleet->on_roads_count += fleet->journeys[i].on_roads;
    if (2 * fleet->on_roads_count < fleet->count)
        return nn_fail(fleet->context, NN_ERROR_DATA,
                       "only %d of %d trips follow the roads. Is the map the right one, and --mode (car, bus, bike or "
                       "foot) too? Without a map, many vehicles must share each road",
                       fleet->on_roads_count, fleet->count);
    return nn_say(fleet->context, "Matched %d of %d trips to the roads.", fleet->on_roads_count, fleet->count);
}

nn_status tsg_real_fleet_match(nn_context *context, const tsg_trips *trips, const tsg_end_blurs blurs[],
                               const tsg_roads *roads, tsg_support_rule rule, tsg_real_fleet *fleet)
{
    *fleet = (tsg_real_fleet){.context = context, .min_support = rule.min_support};
    fleet->journeys = nn_alloc(context, tsg_trips_count(trips), sizeof *fleet->journeys);
    if (!fleet->journeys)
        return NN_ERROR_MEMORY;
    for (size_t b = 0; b < tsg_trips_block_count(trips); b++) {
        const tsg_trip_block block = tsg_trips_block(trips, b);
        for (const tsg_stored_trip *trip = block.trips; trip < block.trips + block.count; trip++, fleet->count++) {
            const bool alone = rule.independent_trips || trip->vehicle < 0;
            fleet->journeys[fleet->count] = (tsg_journey){.trip = trip,
                                                          .vehicle = alone ? fleet->count : trip->vehicle,
                                                          .blurs = blurs ? blurs[fleet->count] : (tsg_end_blurs){}};
        }
    }
    tsg_arena scratch = {.context = context};
    worker *workers = nullptr;
    const nn_status status = match_all(&scratch, roads, fleet, &workers);
    for (int i = 0; workers && i < nn_thread_count(context); i++)
        tsg_matcher_close(&workers[i].matcher);
    tsg_arena_free(&scratch);
    qsort(fleet->journeys, (size_t)fleet->count, sizeof *fleet->journeys, by_vehicle);
    return status;
}

void tsg_real_fleet_free(tsg_real_fleet *fleet)
{
    for (int i = 0; i < fleet->count; i++) {
        nn_free(fleet->context, fleet->journeys[i].placed);
        nn_free(fleet->context, (void *)fleet->journeys[i].route.passes);
    }
    nn_free(fleet->context, fleet->journeys);
}
