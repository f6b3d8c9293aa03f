#include "map/cover.h"

#include "map/render.h"

#include <math.h>

/* Far enough for car parks, yards and poor fixes; past it, the map has ended. */
static constexpr double reach_m = 300;
static constexpr double pixel_m = 50;
static constexpr double max_side = 2048;

static int side_for(double length_m)
{
    return (int)fmax(1, fmin(ceil(length_m / pixel_m), max_side));
}

nn_status tsg_map_cover(const tsg_map *map, const tsg_frame *frame, tsg_raster *cover)
{
    return tsg_render_mask(map, frame, side_for(frame->width_m), side_for(frame->height_m), 2 * reach_m, cover);
}

bool tsg_cover_contains(const tsg_raster *cover, const tsg_frame *frame, tsg_point point)
{
    if (!tsg_frame_contains(frame, point))
        return false;
    const int column = (int)(point.x_m / frame->width_m * cover->width);
    const int row = (int)(point.y_m / frame->height_m * cover->height);
    return *tsg_raster_at(cover, column - (column == cover->width), row - (row == cover->height)) != 0;
}
