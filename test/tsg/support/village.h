/* For the tests of stage 2: a square kilometre in 2 × 2 cells, and vehicles that drive along given lines in it. */
#pragma once

#include "grid/grid.h"

tsg_grid village_grid(void);

/* `trips` trips at 10 m/s with a fix every 3 s, shared in turn between `vehicles` vehicles from `first_vehicle` on. */
typedef struct village_route {
    const tsg_point *line;
    int point_count;
    int trips, first_vehicle, vehicles;
} village_route;

tsg_trips *village_trips(nn_context *context, const village_route routes[], int count);
