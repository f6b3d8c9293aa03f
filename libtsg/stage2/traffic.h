/* Where the training trips pass, as far as enough vehicles support it. */
#pragma once

#include "grid/grid.h"
#include "map/raster.h"
#include "privacy/rare_ends.h"

/* One channel, of a size of its own. A pixel is 0 unless `rule.min_support` vehicles pass it and none of them makes
 * over half of the passes. Otherwise it rises with the passes, to 255 on the main roads. */
[[nodiscard]] nn_status tsg_traffic_count(nn_context *context, const tsg_grid *grid, const tsg_trips *trips,
                                          tsg_support_rule rule, tsg_raster *traffic);

/* Whether the pixel at `point`, or one of the eight around it, has support. */
bool tsg_traffic_supports(const tsg_raster *traffic, const tsg_frame *frame, tsg_point point);
