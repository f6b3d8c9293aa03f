#include "stage2/path.h"

#include <math.h>

static float within_cell(float coordinate)
{
    return coordinate > 1 ? 1 : coordinate > -1 ? coordinate : -1;
}

tsg_cell_point tsg_to_cell(const tsg_grid *grid, tsg_cell cell, tsg_point point)
{
    const tsg_point corner = tsg_grid_corner(grid, cell);
    return (tsg_cell_point){within_cell(2 * (point.x_m - corner.x_m) / grid->cell_width_m - 1),
                            within_cell(2 * (point.y_m - corner.y_m) / grid->cell_height_m - 1)};
}

tsg_point tsg_from_cell(const tsg_grid *grid, tsg_cell cell, tsg_cell_point point)
{
    const tsg_point corner = tsg_grid_corner(grid, cell);
    return (tsg_point){corner.x_m + (within_cell(point.x) + 1) / 2 * grid->cell_width_m,
                       corner.y_m + (within_cell(point.y) + 1) / 2 * grid->cell_height_m};
}

static float distance_between(tsg_point a, tsg_point b)
{
    return sqrtf((b.x_m - a.x_m) * (b.x_m - a.x_m) + (b.y_m - a.y_m) * (b.y_m - a.y_m));
}

float tsg_path_length_m(const tsg_point points[], int count)
{
    float length_m = 0;
    for (int i = 1; i < count; i++)
        length_m += distance_between(points[i - 1], points[i]);
    return length_m;
}

tsg_point tsg_path_advance(tsg_path_cursor *cursor, float distance_m)
{
    for (; cursor->passed + 1 < cursor->count; cursor->passed++) {
        const tsg_point a = cursor->points[cursor->passed];
        const tsg_point b = cursor->points[cursor->passed + 1];
        const float piece_m = distance_between(a, b);
        if (distance_m < cursor->passed_m + piece_m) {
            const float share = (distance_m - cursor->passed_m) / piece_m;
            return (tsg_point){a.x_m + share * (b.x_m - a.x_m), a.y_m + share * (b.y_m - a.y_m)};
        }
        cursor->passed_m += piece_m;
    }
    return cursor->points[cursor->passed];
}
