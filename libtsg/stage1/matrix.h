/* Trips as matrices of dwell times (section 3), in the form that the networks see: (side, side, channels). */
#pragma once

#include "grid/grid.h"
#include "stage1/settings.h"

/* 0 stands for no visit. Visits lie from `visited_level` to 1, on a log scale. */
float tsg_dwell_to_level(const tsg_stage1_settings *settings, float dwell_s);
float tsg_level_to_dwell(const tsg_stage1_settings *settings, float level);

/* Values in one matrix. */
size_t tsg_matrix_size(const tsg_stage1_settings *settings);

/* From a generated matrix to dwell_s: (side, side). The first channel says where the trip goes, and the others add
 * time. A trip has to be somewhere, so the cell with the highest level always counts. */
void tsg_matrix_decode(const tsg_stage1_settings *settings, const float levels[], float dwell_s[]);

typedef struct tsg_matrix_value {
    int32_t index;
    float level;
} tsg_matrix_value;

/* The matrices of many trips, without their zeros. Start from all zeros. */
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
