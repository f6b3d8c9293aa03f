/* Anti-aliased lines with round ends, on pixels that need not be square. */
#pragma once

#include "map/raster.h"

#include <math.h>

/* What to do with each pixel that a line touches. `pixel` counts from the start of the canvas's first row, and `share`
 * of it, above 0 and up to 1, lies under the line. */
typedef void tsg_painter(void *data, size_t pixel, float share);

/* Some rows of a raster that covers a frame. */
typedef struct tsg_canvas {
    int width, first_row, end_row;
    float pixel_width_m, pixel_height_m;
    tsg_painter *paint;
    void *data;
} tsg_canvas;

tsg_canvas tsg_canvas_of(const tsg_frame *frame, const tsg_raster *raster, int first_row, int end_row,
                         tsg_painter *paint, void *data);

void tsg_stroke(const tsg_canvas *canvas, tsg_point from, tsg_point to, float width_m);

typedef struct tsg_colour {
    uint8_t red, green, blue;
} tsg_colour;

static inline uint8_t tsg_mix(uint8_t under, uint8_t over, float opacity)
{
    return (uint8_t)lrintf((float)under + (float)(over - under) * opacity);
}

static inline void tsg_blend(uint8_t pixel[static 3], tsg_colour colour, float opacity)
{
    pixel[0] = tsg_mix(pixel[0], colour.red, opacity);
    pixel[1] = tsg_mix(pixel[1], colour.green, opacity);
    pixel[2] = tsg_mix(pixel[2], colour.blue, opacity);
}

/* A painter whose data is a brush: it lays one colour on RGB pixels. */
typedef struct tsg_brush {
    uint8_t *pixels; /* From the canvas's first row on. */
    tsg_colour colour;
} tsg_brush;

tsg_painter tsg_paint_with_brush;
