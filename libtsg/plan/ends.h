/* Where on the roads trips start and end. */
#pragma once

#include "roads/usage.h"
#include "train/random.h"

typedef enum tsg_end { TSG_ORIGIN, TSG_DESTINATION, TSG_END_COUNT } tsg_end;

/* How the ends on a stretch are shared among its quarters, out of about 256. A taxi rank is shorter than a stretch. */
typedef struct tsg_quarters {
    uint8_t shares[4];
} tsg_quarters;

typedef struct tsg_ends {
    const tsg_roads *roads;
    float *shares[TSG_END_COUNT]; /* Of all trips, for each stretch. */
    const tsg_quarters *quarters;
    tsg_lattice cells;
    tsg_buckets stretches; /* In each cell. */
    float *cell_shares[TSG_END_COUNT];
} tsg_ends;

/* A stretch with support keeps its own count. The other ends are spread over the stretches of their neighbourhood. */
[[nodiscard]] nn_status tsg_ends_learn(tsg_arena *arena, const tsg_roads *roads, const tsg_real_fleet *fleet,
                                       const tsg_lane_usage usage[], tsg_ends *ends);
[[nodiscard]] nn_status tsg_ends_save(const tsg_ends *ends, nn_archive *archive);
[[nodiscard]] nn_status tsg_ends_load(tsg_arena *arena, const nn_archive *archive, const tsg_roads *roads,
                                      tsg_ends *ends);

/* Fills in the cells from the shares. */
[[nodiscard]] nn_status tsg_ends_index(tsg_arena *arena, tsg_ends *ends);
/* Call it when shares have changed. None may have risen from 0. */
void tsg_ends_total(tsg_ends *ends);

/* A place in a cell. For a cell of -1, or one with no share, it is anywhere. */
tsg_spot tsg_ends_pick(const tsg_ends *ends, tsg_end end, int cell, tsg_random *random);

static inline tsg_spot tsg_route_end(tsg_route route, tsg_end end)
{
    const tsg_pass pass = route.passes[end == TSG_ORIGIN ? 0 : route.count - 1];
    return (tsg_spot){pass.edge, end == TSG_ORIGIN ? pass.from_m : pass.to_m};
}
