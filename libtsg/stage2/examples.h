/* The real paths that stage 2 learns from: each passage through a cell, as points at equal distances. */
#pragma once

#include "map/raster.h"
#include "stage2/path.h"
#include "train/random.h"

typedef struct tsg_examples {
    int points; /* In each path. */
    size_t count, capacity;
    int16_t *values; /* For each path its cell's column and row, and then its tsg_cell_points in fixed point. */
} tsg_examples;

/* Leaves out wide detours, and every path with a point that `traffic` does not support. Fails if none is left.
 * Free `values` with nn_free(), even then. */
[[nodiscard]] nn_status tsg_examples_collect(nn_context *context, const tsg_grid *grid, const tsg_trips *trips,
                                             const tsg_raster *traffic, int points, tsg_examples *examples);

/* Writes a random path, and gives its cell. Half of them are backwards, as a matrix of stage 1 has no direction. */
tsg_cell tsg_examples_draw(const tsg_examples *examples, tsg_random *random, tsg_cell_point path[]);
