/* The second half of the link (section 3.3): where a trip enters and leaves each of its cells. */
#pragma once

#include "grid/grid.h"
#include "map/raster.h"
#include "train/settings.h"

/* The road feature has this many pixels along each side of a cell, as in the authors' code. */
constexpr int tsg_cell_pixels = 64;

typedef struct tsg_border_settings {
    double road_power;
    double reach_km_h;
} tsg_border_settings;

extern const tsg_setting_table tsg_border_table;

/* One trip on its way through the link. Visit i runs from gates[i] to gates[i + 1]. Each cell shares a side with
 * the one before, or is the same cell. A gate is where a visit starts or ends. */
typedef struct tsg_itinerary {
    const tsg_visit *visits;
    tsg_point *gates; /* visit_count + 1 of them. */
    int visit_count;
} tsg_itinerary;

/* Draws the gates at random from the roads: the first and last inside their cells, the others on the borders. They
 * depend on the arguments alone. `roads` is tsg_stage2_roads(). It allocates nothing, and any thread may call it. */
void tsg_draw_gates(const tsg_grid *grid, const tsg_raster *roads, const tsg_border_settings *settings, uint64_t key,
                    const tsg_itinerary *itinerary);
