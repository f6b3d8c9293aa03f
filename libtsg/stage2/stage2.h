/* Stage 2 (section 3.2): the points inside each cell, from the map's picture and the cell's entry and exit. */
#pragma once

#include "link/borders.h"
#include "privacy/rare_ends.h"
#include "stage2/settings.h"
#include "train/checkpoint.h"
#include "trips/store.h"

/* The road feature's name in an archive. */
#define TSG_STAGE2_ROADS "stage2.roads"

typedef struct tsg_stage2_lesson {
    const tsg_grid *grid;
    const tsg_trips *trips;
    const tsg_map *map;
    const tsg_stage2_settings *settings;
    const tsg_border_settings *borders;
    tsg_support_rule support; /* Nothing is learned from a place that fewer vehicles pass. */
    uint64_t seed;
    double effort;
    bool keep_critics;
    const nn_archive *borrowed; /* If set, its encoder and generator are taken, and nothing is learned. */
    tsg_checkpoint *checkpoint;
} tsg_stage2_lesson;

/* Adds the encoder, the map's road feature and the generator to `archive`, all under "stage2.". */
[[nodiscard]] nn_status tsg_stage2_train(nn_context *context, const tsg_stage2_lesson *lesson, nn_archive *archive);

/* A trained stage 2. It never changes, so threads may share it. */
typedef struct tsg_stage2 tsg_stage2;

/* Checks all that it takes from `archive`, and keeps no pointer to its arguments but the context. */
[[nodiscard]] nn_status tsg_stage2_open(nn_context *context, const tsg_grid *grid, const tsg_stage2_settings *settings,
                                        const nn_archive *archive, tsg_stage2 **stage);
void tsg_stage2_close(tsg_stage2 *stage);

/* The encoder's road feature F over the whole frame: one channel, from 0 (no road) to 255. */
const tsg_raster *tsg_stage2_roads(const tsg_stage2 *stage);

/* The points of a batch of trips. Start from all zeros, use it for one batch after another, and free it once. */
typedef struct tsg_traces {
    tsg_point *points; /* Inside the frame. A trip's are tsg_track_step_s apart. */
    size_t *starts;    /* Trip i has the points from starts[i] up to starts[i + 1]: two or more if it has a visit. */
    size_t point_capacity, start_capacity;
} tsg_traces;

/* Uses the context's threads; a few hundred trips at once keep them busy. The points of itinerary i depend only on
 * it, `seed` and first_trip + i. A visit too short for its path at the top speed is lengthened. */
[[nodiscard]] nn_status tsg_stage2_trace(const tsg_stage2 *stage, const tsg_itinerary itineraries[], size_t count,
                                         uint64_t seed, uint64_t first_trip, tsg_traces *traces);
void tsg_traces_free(nn_context *context, tsg_traces *traces);

/* One trip's paths before they are timed: (visits, the setting `points`). It compiles a program, so it is slow. */
[[nodiscard]] nn_status tsg_stage2_paths(const tsg_stage2 *stage, tsg_sequence sequence, const tsg_itinerary *itinerary,
                                         uint64_t seed, uint64_t trip, tsg_point paths[]);
