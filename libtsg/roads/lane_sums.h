/* What the real trips did on each lane. */
#pragma once

#include "roads/fleet.h"

typedef struct tsg_side_sums {
    tsg_tally fixes;
    float left_m, squares;
} tsg_side_sums;

typedef struct tsg_lane_sums {
    tsg_tally passes, halts; /* A halt is a standing fix. */
    float smooth_s;          /* Each step's time, spread evenly over the lanes that it crosses. */
    float sharp_s;           /* The time around each fix that lies here. */
    float standing_s, fixes;
    tsg_side_sums passing, ending;
} tsg_lane_sums;

/* `lanes` has one for each lane of the roads. */
void tsg_lane_sums_add(const tsg_roads *roads, const tsg_journey *journey, tsg_lane_sums lanes[]);

/* Sums them over the ranks, each of which has added the journeys for which tsg_is_ours(). */
[[nodiscard]] nn_status tsg_lane_sums_join(nn_context *context, tsg_lane_sums lanes[], int count);
