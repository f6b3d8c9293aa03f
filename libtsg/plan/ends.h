/* Where on the roads trips start and end. */
#pragma once

#include "roads/usage.h"
#include "train/random.h"

typedef enum tsg_end { TSG_ORIGIN, TSG_DESTINATION, TSG_END_COUNT } tsg_end;

typedef struct tsg_ends {
    const tsg_roads *roads;
    const float *shares[TSG_END_COUNT]; /* Of all trips, for each stretch. */
    tsg_lattice cells;
    tsg_buckets stretches; /* In each cell. */
    float *cell_shares[TSG_END_COUNT];
} tsg_ends;

/* A stretch with support keeps its own count. The other ends are spread over the stretches of their neighbourhood. */
[[nodiscard]] nn_status tsg_ends_learn(const tsg_roads *roads, const tsg_fleet *fleet, const tsg_lane_usage usage[],
                                       nn_archive *archive);
[[nodiscard]] nn_status tsg_ends_open(tsg_arena *arena, const nn_archive *archive, const tsg_roads *roads,
                                      tsg_ends *ends);

/* A place in a cell. For a cell of -1, or one with no share, it is anywhere. */
tsg_spot tsg_ends_pick(const tsg_ends *ends, tsg_end end, int cell, tsg_random *random);
