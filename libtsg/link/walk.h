/* The first half of the link (section 3.3): Algorithm 1, which puts the cells of a matrix in order. */
#pragma once

#include "grid/grid.h"

typedef struct tsg_walk {
    int visit_count;
    float matrix_dwell_s, left_out_s; /* All the time in the matrix, and the part in cells that were not reached. */
} tsg_walk;

/* The room that `visits` needs: every cell, and a corner cut on the way to it. */
static inline size_t tsg_most_visits(const tsg_grid *grid)
{
    return 2 * (size_t)grid->side * (size_t)grid->side;
}

/* dwell_s: (side, side), with 0 where the trip does not go. An empty matrix gives no visits. The walk depends on its
 * arguments alone. It allocates nothing, and any thread may call it. */
tsg_walk tsg_walk_matrix(const tsg_grid *grid, const float dwell_s[], uint64_t key, tsg_visit visits[]);
