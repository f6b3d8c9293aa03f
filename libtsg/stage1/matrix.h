/* Trips as matrices of dwell times (section 3), in the form that the networks see: (side, side, channels) levels from 0
 * to 1. Channel 0 is the trip's presence, which is Algorithm 1's adjacency matrix. The others are the square root of
 * each visit's share of the longest dwell time. */
#pragma once

#include "grid/grid.h"
#include "stage1/settings.h"

static inline int tsg_matrix_channels(const tsg_stage1_settings *settings)
{
    return 1 + settings->visits;
}

/* Values in one matrix. */
size_t tsg_matrix_size(const tsg_stage1_settings *settings);

/* From a generated matrix to dwell_s: (side, side), summed over the visits. A trip has to be somewhere, so the cell
 * with the highest presence always counts. */
void tsg_matrix_decode(const tsg_stage1_settings *settings, const float levels[], float dwell_s[]);

typedef struct tsg_matrix_value {
    int32_t index;
    float level;
} tsg_matrix_value;

/* The matrices of many trips, without their zeros and their presence. Start from all zeros. */
typedef struct tsg_matrices {
    tsg_matrix_value *values;
    size_t *starts; /* Matrix i has the values from starts[i] up to starts[i + 1]. */
    size_t count, value_capacity;
} tsg_matrices;

/* One for each trip whose track is not empty. Free them even if this fails. */
[[nodiscard]] nn_status tsg_matrices_make(nn_context *context, const tsg_stage1_settings *settings,
                                          const tsg_grid *grid, const tsg_trips *trips, tsg_matrices *matrices);
void tsg_matrices_free(nn_context *context, tsg_matrices *matrices);

/* Writes all the levels of one matrix. */
void tsg_matrices_unpack(const tsg_stage1_settings *settings, const tsg_matrices *matrices, size_t which,
                         float levels[]);
