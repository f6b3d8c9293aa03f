#include "geo/box.h"

#include "geo/frame.h"

#include <math.h>

static void widen(double *low, double *high, double value)
{
    *low = value < *low ? value : *low;
    *high = value > *high ? value : *high;
}

void tsg_extent_add(tsg_extent *extent, double lon, double lat)
{
    const double turned = lon < 0 ? lon + 360 : lon;
    if (!extent->started)
        *extent = (tsg_extent){true, {lon, lat, lon, lat}, turned, turned};
    widen(&extent->plain.west, &extent->plain.east, lon);
    widen(&extent->plain.south, &extent->plain.north, lat);
    widen(&extent->turned_west, &extent->turned_east, turned);
}

tsg_box tsg_extent_box(const tsg_extent *extent)
{
    tsg_box box = extent->plain;
    if (box.east - box.west > 180 && extent->turned_east - extent->turned_west < 180) {
        box.west = extent->turned_west;
        box.east = extent->turned_east - 360;
    }
    return box;
}

nn_status tsg_box_check_degrees(nn_context *context, tsg_box box)
{
    if (fabs(box.west) <= 180 && fabs(box.east) <= 180 && box.south >= -90 && box.south < box.north &&
        box.north <= 90 && tsg_frame_of(box).width_m > 0)
        return NN_OK;
    return nn_fail(context, NN_ERROR_ARGUMENT,
                   "a box is west, south, east, north in degrees, with its south below its north");
}

tsg_box tsg_box_grown(tsg_box box, double margin_m)
{
    const tsg_frame frame = tsg_frame_of(box);
    const double margin_lon = margin_m / frame.m_per_lon, margin_lat = margin_m / frame.m_per_lat;
    const bool all_round = frame.width_m / frame.m_per_lon + 2 * margin_lon >= 360;
    return (tsg_box){.west = all_round ? -180 : remainder(box.west - margin_lon, 360),
                     .south = fmax(box.south - margin_lat, -90),
                     .east = all_round ? 180 : remainder(box.east + margin_lon, 360),
                     .north = fmin(box.north + margin_lat, 90)};
}

bool tsg_box_contains(const tsg_box *box, double lon, double lat)
{
    const bool between =
        box->west <= box->east ? lon >= box->west && lon <= box->east : lon >= box->west || lon <= box->east;
    return between && lat >= box->south && lat <= box->north;
}
