/* Boxes that may lie across the 180th meridian. */
#pragma once

#include "tsg.h"

constexpr tsg_box tsg_whole_earth = {-180, -90, 180, 90};

/* Gathers the narrowest box around some places. It starts zeroed. */
typedef struct tsg_extent {
    bool started;
    tsg_box plain;
    double turned_west, turned_east; /* With longitudes from 0 to 360. */
} tsg_extent;

void tsg_extent_add(tsg_extent *extent, double lon, double lat);
tsg_box tsg_extent_box(const tsg_extent *extent);

/* Fails unless the box is in degrees and has an area. */
[[nodiscard]] nn_status tsg_box_check_degrees(nn_context *context, tsg_box box);

tsg_box tsg_box_grown(tsg_box box, double margin_m);
bool tsg_box_contains(const tsg_box *box, double lon, double lat);
