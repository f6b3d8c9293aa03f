/* The part of a frame that a map covers: the land near its roads, or the inside of its picture. An extract is seldom
 * a rectangle, so the extent in tsg_map_summarize() is only for messages. */
#pragma once

#include "map/raster.h"

/* One channel, not 0 where the map covers the place. Free the pixels with nn_free(). */
[[nodiscard]] nn_status tsg_map_cover(const tsg_map *map, const tsg_frame *frame, tsg_raster *cover);

/* False outside the frame. */
bool tsg_cover_contains(const tsg_raster *cover, const tsg_frame *frame, tsg_point point);
