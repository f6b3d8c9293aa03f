/* How each lane, a stretch in one direction, is driven. A lane without support has its road class's values. */
#pragma once

#include "roads/fleet.h"

/* How far fixes lie to the left of the road, in units of tsg_side_unit_m. */
typedef struct tsg_side_usage {
    int8_t drift;    /* The mean: a lane of traffic, a taxi rank, or an error of the map. */
    uint8_t scatter; /* The standard deviation. */
} tsg_side_usage;

typedef struct tsg_lane_usage {
    uint8_t pace;    /* The mean time for a metre, stops included. See tsg_pace(). */
    uint8_t stops;   /* The share of that time spent standing, from 0 to 255. */
    uint8_t traffic; /* The share of all trips that pass, or 0 without support. See tsg_traffic_share(). */
    tsg_side_usage passing, ending; /* Of the fixes in the middle of trips, and of those at their ends. */
} tsg_lane_usage;

constexpr float tsg_side_unit_m = 0.25F;
constexpr float tsg_standing_speed = 0.7F; /* m/s */

/* A vehicle that barely moved keeps most of the error of its last fix. */
static inline bool tsg_creeps(float advance_m)
{
    return fabsf(advance_m) < 12;
}

/* In seconds per metre: from 230 km/h to 0.9 km/h. The byte is a tiny float, with 32 steps to each doubling. */
static inline float tsg_pace(uint8_t pace)
{
    return (float)((32U + pace % 32U) << pace / 32U) / 2048;
}

static inline float tsg_traffic_share(uint8_t traffic)
{
    return expf(((float)traffic - 255) / 20);
}

/* The trips are dealt into folds by vehicle. A network learns a trip with the usage of the other folds, since the
 * usage that it meets when sampling knows nothing of the trip in hand either. */
constexpr int tsg_folds = 4;

/* With few vehicles, a fold's would leave the others without support, so then each trip is dealt alone. */
static inline int tsg_fold_of(const tsg_real_fleet *fleet, const tsg_journey *journey)
{
    const bool few = fleet->journeys[fleet->count - 1].vehicle < 4L * fleet->min_support;
    return (few ? (int)(journey - fleet->journeys) : journey->vehicle) % tsg_folds;
}

typedef struct tsg_usage {
    tsg_lane_usage *lanes;
    tsg_lane_usage *without_fold[tsg_folds];
} tsg_usage;

[[nodiscard]] nn_status tsg_usage_learn(tsg_arena *arena, const tsg_roads *roads, const tsg_real_fleet *fleet,
                                        tsg_usage *usage);
