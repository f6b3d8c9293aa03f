/* Where the trips are. */
#pragma once

#include "trips/contents.h"

/* Sets the extent, the box and the strays. There must be a trip. */
[[nodiscard]] nn_status tsg_find_area(const tsg_trips *trips, tsg_trips_summary *summary);
