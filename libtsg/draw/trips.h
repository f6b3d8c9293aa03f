/* Two ways to show trips on an RGB raster that covers a frame. `unit` scales the lines: 1 suits 1,000 pixels. */
#pragma once

#include "map/render.h"

/* For a few: each in a colour of its own, from a ring at its start to a dot at its end. */
void tsg_draw_routes(const tsg_trips *trips, const tsg_frame *frame, float unit, tsg_raster *raster);

/* For many: colours by the share of the trips that pass each pixel. The scale is the same in every picture. */
[[nodiscard]] nn_status tsg_draw_traffic(const tsg_trips *trips, const tsg_frame *frame, float unit,
                                         tsg_raster *raster);

/* That scale is logarithmic, and runs from a level of 0 for the first of these shares to 1 for the second. */
constexpr char tsg_least_traffic_text[] = "0.02 %";
constexpr char tsg_most_traffic_text[] = "20 % of trips";
tsg_colour tsg_traffic_colour(float level);
