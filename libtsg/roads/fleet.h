/* The training trips with their routes, ordered by vehicle. */
#pragma once

#include "privacy/rare_ends.h"
#include "roads/matcher.h"

typedef struct tsg_journey {
    const tsg_stored_trip *trip;
    int32_t vehicle; /* As the privacy rule counts them. */
    bool on_roads;   /* Mostly. The others teach only where and when trips go. */
    tsg_route route;
    float length_m;
    tsg_placed_fix *placed;
    tsg_end_blurs blurs;
} tsg_journey;

/* Such a journey counts for no road: its passes would stop at the very place that is to be hidden. */
static inline bool tsg_is_blurred(const tsg_journey *journey)
{
    return journey->blurs.levels[0] > 0 || journey->blurs.levels[1] > 0;
}

typedef struct tsg_real_fleet {
    nn_context *context;
    tsg_journey *journeys;
    int count, on_roads_count;
    int min_support;
    tsg_arena routes; /* Holds the journeys' passes and placed fixes. */
} tsg_real_fleet;

/* Matches every trip, on all threads and ranks; or a fair sample, if their routes would outgrow the limit that the
 * trips were read with. Fails if most are off the roads. `blurs` has one for each trip, or is null. Free the fleet even
 * if this fails. */
[[nodiscard]] nn_status tsg_real_fleet_match(nn_context *context, const tsg_trips *trips, const tsg_end_blurs blurs[],
                                             const tsg_roads *roads, tsg_support_rule rule, tsg_real_fleet *fleet);
void tsg_real_fleet_free(tsg_real_fleet *fleet);

/* Counts events at one place, and finds whether enough vehicles share them. Add them in the fleet's order. */
typedef struct tsg_tally {
    int32_t count, vehicles;
    int32_t last_vehicle, run, longest_run;
} tsg_tally;

static inline void tsg_tally_add(tsg_tally *tally, int32_t vehicle)
{
    if (tally->count++ == 0 || vehicle != tally->last_vehicle) {
        tally->vehicles++;
        tally->last_vehicle = vehicle;
        tally->run = 0;
    }
    if (++tally->run > tally->longest_run)
        tally->longest_run = tally->run;
}

/* Whether this rank is to count the journey. A vehicle's are all one rank's, so that their tallies can be added. */
static inline bool tsg_is_ours(nn_team team, const tsg_journey *journey)
{
    return journey->vehicle % team.size == team.rank;
}

/* Only with support may a place have a value of its own in the model. */
static inline bool tsg_has_support(const tsg_tally *tally, int min_support)
{
    return tally->vehicles >= min_support && (min_support == 1 || 2 * tally->longest_run <= tally->count);
}

static inline float tsg_gap_s(const tsg_stored_trip *trip, int fix)
{
    return (float)(trip->fixes[fix + 1].elapsed_ms - trip->fixes[fix].elapsed_ms) / 1000;
}
