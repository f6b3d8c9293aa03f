/* The paper's grid: a frame cut into side × side cells. Row 0 is the south edge and column 0 the west edge. */
#pragma once

#include "geo/frame.h"

constexpr int tsg_max_grid_side = 128;

typedef struct tsg_grid {
    tsg_frame frame;
    int side;
    float cell_width_m, cell_height_m;
} tsg_grid;

typedef struct tsg_cell {
    int column, row;
} tsg_cell;

/* One stay in a cell. In a sequence of visits from the link, each cell shares a side with the one before. */
typedef struct tsg_visit {
    tsg_cell cell;
    float dwell_s;
} tsg_visit;

tsg_grid tsg_grid_of(const tsg_frame *frame, int side);
/* A point outside the frame gives the nearest cell. */
tsg_cell tsg_grid_cell(const tsg_grid *grid, tsg_point point);
/* The cell's south-west corner. */
tsg_point tsg_grid_corner(const tsg_grid *grid, tsg_cell cell);

static inline int tsg_cell_index(const tsg_grid *grid, tsg_cell cell)
{
    return cell.row * grid->side + cell.column;
}
