/* Quickest routes through the town, as each driver believes them to be. */
#pragma once

#include "town.h"

typedef struct router {
    const town *place;
    struct label *labels;   /* For each junction. */
    struct candidate *heap; /* Each lane adds one at most. */
    size_t heap_size;
    uint32_t search;
    int *route; /* The lanes of the latest route, in order. */
    int route_length;
} router;

[[nodiscard]] nn_status router_start(router *search, const town *place);
void router_end(router *search);

/* Both junctions must be in the network. `taste` picks how the driver misjudges each street. */
void find_route(router *search, int from, int to, uint64_t taste);
