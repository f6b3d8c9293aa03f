/* From the paths through a trip's cells to its points, tsg_track_step_s apart. */
#pragma once

#include "stage2/stage2.h"

/* Adds one trip to `traces`, after trip `index` - 1. `paths` has `points` points for each visit. Each path is driven
 * at an even speed in the visit's dwell time. */
[[nodiscard]] nn_status tsg_time_trip(nn_context *context, const tsg_itinerary *itinerary, const tsg_point paths[],
                                      int points, size_t index, tsg_traces *traces);
