/* The two ways to fill a raster: by drawing a vector map in layers, and by resampling a picture. */
#pragma once

#include "map/map.h"
#include "map/raster.h"
#include "map/stroke.h"

/* One colour, for the rivers or for the roads of some classes. */
typedef struct tsg_layer {
    bool rivers;
    tsg_colour colour;
    float widths_m[TSG_ROAD_CLASS_COUNT]; /* 0 for a class that is left out. Rivers have the first. */
    float min_width_pixels;               /* Keeps the lines in sight on a small picture. */
} tsg_layer;

/* Filled with `colour`, of which a raster of one channel takes the red. */
[[nodiscard]] nn_status tsg_raster_create(nn_context *context, int width, int height, int channels, tsg_colour colour,
                                          tsg_raster *raster);

static inline uint8_t *tsg_raster_at(const tsg_raster *raster, int column, int row)
{
    return raster->pixels + ((size_t)row * raster->width + column) * raster->channels;
}

/* Paints the layers over the raster, the first lowest. */
[[nodiscard]] nn_status tsg_render_layers(const tsg_map *map, const tsg_frame *frame, const tsg_layer *layers,
                                          size_t layer_count, tsg_raster *raster);

/* Paints the map's picture over the raster, averaged over each pixel. One channel takes the picture's opacity. */
void tsg_render_picture(const tsg_map *map, const tsg_frame *frame, tsg_raster *raster);

/* Whichever of the two suits the map. If it fails, it frees the raster. */
[[nodiscard]] nn_status tsg_render_map(const tsg_map *map, const tsg_frame *frame, const tsg_layer *layers,
                                       size_t layer_count, tsg_raster *raster);

/* A new raster of one channel: the roads at one width, or the picture's opacity. */
[[nodiscard]] nn_status tsg_render_mask(const tsg_map *map, const tsg_frame *frame, int width, int height,
                                        double width_m, tsg_raster *mask);
