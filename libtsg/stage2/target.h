/* What the encoder is trained to find (Figure 3c): the roads, and the main ones most of all. */
#pragma once

#include "map/raster.h"

/* One channel, side × side. For a vector map it is the road mask, brighter where there is more traffic. For a picture
 * it is the traffic alone. Free the pixels with nn_free(). */
[[nodiscard]] nn_status tsg_road_target(nn_context *context, const tsg_map *map, const tsg_frame *frame,
                                        const tsg_raster *traffic, int side, tsg_raster *target);
