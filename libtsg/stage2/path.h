/* Lines of straight pieces, and points as stage 2's networks see them. */
#pragma once

#include "grid/grid.h"

/* A point relative to one cell, which runs from -1 to 1 on both axes (section 3.2.2). */
typedef struct tsg_cell_point {
    float x, y;
} tsg_cell_point;

/* Both move a point that is outside the cell on to its border, and NaN to its south or west side. */
tsg_cell_point tsg_to_cell(const tsg_grid *grid, tsg_cell cell, tsg_point point);
tsg_point tsg_from_cell(const tsg_grid *grid, tsg_cell cell, tsg_cell_point point);

float tsg_path_length_m(const tsg_point points[], int count);

/* Moves along one point or more. Start with the first two fields. */
typedef struct tsg_path_cursor {
    const tsg_point *points;
    int count;
    int passed; /* The latest point that it has reached, and the distance to that. */
    float passed_m;
} tsg_path_cursor;

/* The place `distance_m` from the start, or the end if that is nearer. The distances may not fall from call to call. */
tsg_point tsg_path_advance(tsg_path_cursor *cursor, float distance_m);
