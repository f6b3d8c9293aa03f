/* The demo: a town and its taxi fleet, made from a seed. Places are metres east and north of the town's centre. */
#pragma once

#include "geo/frame.h"
#include "train/random.h"

typedef enum road_kind : uint8_t { RESIDENTIAL, TERTIARY, SECONDARY, PRIMARY, RING, ROUNDABOUT } road_kind;

typedef struct junction {
    tsg_point at;
    int first_exit; /* -1 for none. */
    bool on_main_road;
    bool in_network; /* Whether one can drive here from the centre, and back. */
} junction;

/* One direction of a street. */
typedef struct lane {
    int from, to;
    int next_exit; /* The next lane from the same junction, or -1. */
    road_kind kind;
    bool one_way;
} lane;

typedef struct town {
    nn_context *context;
    uint64_t seed;
    float radius_m;
    junction *junctions; /* The first lies at the centre. */
    lane *lanes;
    size_t junction_count, junction_capacity, lane_count, lane_capacity;
} town;

/* plan.c */
[[nodiscard]] nn_status plan_town(town *place);
tsg_point river_at(const town *place, float x_m);

/* network.c */
[[nodiscard]] nn_status add_junction(town *place, tsg_point at, bool on_main_road);
[[nodiscard]] nn_status add_street(town *place, int from, int to, road_kind kind, bool one_way);
[[nodiscard]] nn_status mark_network(town *place);
float distance_m(tsg_point a, tsg_point b);
float speed_limit_m_s(road_kind kind);
void degrees_of(tsg_point at, double *lon, double *lat);

/* osm.c */
void write_osm(const town *place, FILE *file);

/* fleet.c */
[[nodiscard]] nn_status write_trips(const town *place, int vehicles, int days, FILE *file);

static inline float random_between(tsg_random *random, float low, float high)
{
    return low + (high - low) * (float)tsg_random_unit(random);
}
