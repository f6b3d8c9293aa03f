/* Where a picture lies on the Earth. */
#pragma once

#include "map/map.h"

/* Reads the world file that lies beside the picture at `path`, and gives the box around the picture too. */
[[nodiscard]] nn_status tsg_read_world_file(nn_context *context, const char *path, int width, int height,
                                            tsg_placement *placement, tsg_box *extent);

typedef struct tsg_pixel_place {
    double column, row;
} tsg_pixel_place;

tsg_pixel_place tsg_place_in_picture(const tsg_placement *placement, double lon, double lat);

/* Moves the origin by so many pixels. */
void tsg_placement_shift(tsg_placement *placement, double columns, double rows);
