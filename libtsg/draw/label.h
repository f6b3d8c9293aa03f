/* One line of UTF-8 text, in DejaVu Sans. */
#pragma once

#include "map/render.h"

/* On an RGB raster whose top row comes first. */
typedef struct tsg_label {
    float x, baseline, height; /* In pixels. */
    float max_width;           /* Longer text is drawn smaller. */
    bool ends_at_x;
    tsg_colour colour;
} tsg_label;

void tsg_draw_label(tsg_raster *sheet, tsg_label label, const char *text);
