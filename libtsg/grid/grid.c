#include "grid/grid.h"

#include <math.h>

tsg_grid tsg_grid_of(const tsg_frame *frame, int side)
{
    return (tsg_grid){.frame = *frame,
                      .side = side,
                      .cell_width_m = (float)(frame->width_m / side),
                      .cell_height_m = (float)(frame->height_m / side)};
}

/* Written so that NaN gives 0. */
static int nearest_index(float cells, int side)
{
    return cells >= (float)side ? side - 1 : cells > 0 ? (int)cells : 0;
}

tsg_cell tsg_grid_cell(const tsg_grid *grid, tsg_point point)
{
    return (tsg_cell){nearest_index(point.x_m / grid->cell_width_m, grid->side),
                      nearest_index(point.y_m / grid->cell_height_m, grid->side)};
}

tsg_point tsg_grid_corner(const tsg_grid *grid, tsg_cell cell)
{
    return (tsg_point){(float)cell.column * grid->cell_width_m, (float)cell.row * grid->cell_height_m};
}
