/* A map as pixels over a model's frame. */
#pragma once

#include "geo/frame.h"

/* Covers a frame exactly. Row 0 is its south edge and column 0 its west edge. Free the pixels with nn_free(). */
typedef struct tsg_raster {
    int width, height, channels;
    uint8_t *pixels; /* (height, width, channels) */
} tsg_raster;

/* The map in RGB: a vector map drawn as a street map, or a picture resampled. */
[[nodiscard]] nn_status tsg_map_picture(const tsg_map *map, const tsg_frame *frame, int width, int height,
                                        tsg_raster *picture);

/* False for a picture. */
bool tsg_map_has_roads(const tsg_map *map);

/* One channel: how much of each pixel (0 to 255) lies on a road, with every road `width_m` wide. Vector maps only. */
[[nodiscard]] nn_status tsg_map_road_mask(const tsg_map *map, const tsg_frame *frame, int width, int height,
                                          double width_m, tsg_raster *mask);
