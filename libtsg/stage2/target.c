#include "stage2/target.h"

#include <math.h>

/* A street with its pavements. In large pixels a road is drawn wider, so that it has no breaks. */
static constexpr double road_width_m = 14;
static constexpr double road_width_pixels = 1.5;
/* The brightness of a road without traffic: enough to follow it, and too little for the link to choose it often. */
static constexpr float quiet_road = 0.2F;

/* Of `others` pixels along a side, the one under the middle of pixel `index` of `count`. */
static int pixel_under(int index, int count, int others)
{
    return (2 * index + 1) * others / (2 * count);
}

nn_status tsg_road_target(nn_context *context, const tsg_map *map, const tsg_frame *frame, const tsg_raster *traffic,
                          int side, tsg_raster *target)
{
    const bool masked = tsg_map_has_roads(map);
    if (masked) {
        const double pixel_m = fmax(frame->width_m, frame->height_m) / side;
        NN_TRY(tsg_map_road_mask(map, frame, side, side, fmax(road_width_m, road_width_pixels * pixel_m), target));
    } else {
        *target = (tsg_raster){side, side, 1, nn_alloc(context, (size_t)side, (size_t)side)};
        if (!target->pixels)
            return NN_ERROR_MEMORY;
    }
    for (int y = 0; y < side; y++) {
        const int row = pixel_under(y, side, traffic->height);
        for (int x = 0; x < side; x++) {
            const uint8_t busy = traffic->pixels[row * traffic->width + pixel_under(x, side, traffic->width)];
            uint8_t *pixel = &target->pixels[y * side + x];
            *pixel = masked ? (uint8_t)(*pixel * (quiet_road + (1 - quiet_road) * busy / UINT8_MAX)) : busy;
        }
    }
    return NN_OK;
}
