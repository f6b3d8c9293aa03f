/* Learns what each road and turn costs, by comparing how often real and generated routes use it. */
#pragma once

#include "roads/router.h"
#include "roads/usage.h"

typedef struct tsg_costs {
    const tsg_roads *roads;
    int min_support;
    float *edge_s;
    float turn_s[TSG_TURN_COUNT];
    float *driving_s; /* The time that each edge takes. */
    tsg_tally *real;
    float *generated;
    double real_turns[TSG_TURN_COUNT];
    float generated_turns[TSG_TURN_COUNT];
} tsg_costs;

/* At first a road costs its driving time. With `favour_busy`, less if it is busy. */
[[nodiscard]] nn_status tsg_costs_open(tsg_arena *arena, const tsg_roads *roads, const tsg_real_fleet *fleet,
                                       const tsg_lane_usage usage[], bool favour_busy, tsg_costs *costs);
void tsg_costs_count(tsg_costs *costs, tsg_route generated);
/* Makes dearer what the counted routes overuse, and forgets them. Gives the share of their passes that were too many.
 */
float tsg_costs_adjust(tsg_costs *costs, float rate);
