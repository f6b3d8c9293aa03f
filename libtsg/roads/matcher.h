/* Finds the roads that a trip drove on. */
#pragma once

#include "roads/route.h"
#include "roads/search.h"
#include "trips/store.h"

/* A fix, as seen from its route. */
typedef struct tsg_placed_fix {
    float at_m;   /* From the route's start. It may fall back a little, as a standing vehicle's fixes wander. */
    float left_m; /* To the side. */
} tsg_placed_fix;

/* One thread's room to work in. */
typedef struct tsg_matcher {
    nn_context *context;
    const tsg_roads *roads;
    tsg_search search;
    struct tsg_state *states;
    int32_t *edges; /* The states' ways from the fix before. */
    size_t state_count, state_capacity, edge_count, edge_capacity;
    tsg_trail trail;
} tsg_matcher;

[[nodiscard]] nn_status tsg_matcher_open(tsg_arena *arena, const tsg_roads *roads, tsg_matcher *matcher);
void tsg_matcher_close(tsg_matcher *matcher);

/* Leaves the route in matcher->trail, and fills `placed` for each fix. */
[[nodiscard]] nn_status tsg_match(tsg_matcher *matcher, const tsg_stored_trip *trip, tsg_placed_fix placed[]);
