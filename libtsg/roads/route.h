/* A way through the road graph. */
#pragma once

#include "roads/roads.h"

/* Only a matched trip has these: a straight piece where the map lacks the road that was driven. */
constexpr int32_t tsg_off_road = -1;

/* A part of one edge. */
typedef struct tsg_pass {
    int32_t edge;
    float from_m, to_m;
} tsg_pass;

typedef struct tsg_route {
    const tsg_pass *passes;
    int count;
} tsg_route;

/* A route that is being made. Start from all zeros, and free `passes` with nn_free(). */
typedef struct tsg_trail {
    tsg_pass *passes;
    size_t count, capacity;
} tsg_trail;

/* A pass that goes on from the last one is joined to it, unless the last lies before index `start`. */
[[nodiscard]] nn_status tsg_trail_add(nn_context *context, tsg_trail *trail, size_t start, tsg_pass pass);

static inline tsg_route tsg_trail_from(const tsg_trail *trail, size_t start)
{
    return (tsg_route){trail->passes + start, (int)(trail->count - start)};
}

float tsg_route_length_m(tsg_route route);

/* Finds places along a route, quickly if they come nearly in order. Set `route` and zero the rest. */
typedef struct tsg_cursor {
    tsg_route route;
    int pass;
    float before_m;
} tsg_cursor;

/* A distance beyond an end gives that end. */
static inline tsg_spot tsg_cursor_spot(tsg_cursor *cursor, float at_m)
{
    const tsg_pass *pass = &cursor->route.passes[cursor->pass];
    for (; cursor->pass > 0 && at_m < cursor->before_m; cursor->pass--) {
        pass--;
        cursor->before_m -= pass->to_m - pass->from_m;
    }
    for (; cursor->pass + 1 < cursor->route.count && at_m > cursor->before_m + (pass->to_m - pass->from_m); pass++) {
        cursor->before_m += pass->to_m - pass->from_m;
        cursor->pass++;
    }
    return (tsg_spot){pass->edge, tsg_clamp(pass->from_m + (at_m - cursor->before_m), pass->from_m, pass->to_m)};
}
