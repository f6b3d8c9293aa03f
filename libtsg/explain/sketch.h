/* A square picture of a part of the frame, with a title and a caption above it. */
#pragma once

#include "geo/point.h"
#include "map/render.h"

/* The smallest rectangle around some points. Start from tsg_no_bounds. */
typedef struct tsg_bounds {
    tsg_point low, high;
} tsg_bounds;

constexpr tsg_bounds tsg_no_bounds = {{1e30F, 1e30F}, {-1e30F, -1e30F}};

static inline void tsg_bounds_include(tsg_bounds *b, tsg_point p)
{
    b->low = (tsg_point){tsg_min(p.x_m, b->low.x_m), tsg_min(p.y_m, b->low.y_m)};
    b->high = (tsg_point){tsg_max(p.x_m, b->high.x_m), tsg_max(p.y_m, b->high.y_m)};
}

typedef struct tsg_sketch {
    tsg_raster sheet;
    tsg_point corner; /* The south-west one. */
    float side_m;
} tsg_sketch;

typedef struct tsg_pen {
    tsg_colour colour;
    float width_pixels;
} tsg_pen;

constexpr tsg_colour tsg_ink = {40, 44, 52};
constexpr tsg_colour tsg_grey = {195, 193, 188};
constexpr tsg_colour tsg_white = {255, 255, 255};
constexpr tsg_colour tsg_blue = {30, 100, 190};
constexpr tsg_colour tsg_orange = {235, 135, 10};
constexpr tsg_colour tsg_red = {215, 50, 45};

void tsg_sketch_line(tsg_sketch *sketch, tsg_point from, tsg_point to, tsg_pen pen);
void tsg_sketch_dot(tsg_sketch *sketch, tsg_point at, tsg_pen pen);
/* Dots, joined by a thinner line. */
void tsg_sketch_chain(tsg_sketch *sketch, const tsg_point points[], size_t count, tsg_pen pen);
/* To the right of the point, and above it. */
[[gnu::format(printf, 3, 4)]] void tsg_sketch_note(tsg_sketch *sketch, tsg_point at, const char *format, ...);
/* Tints every pixel, by the share (0 to 1) that its place has. */
void tsg_sketch_shade(tsg_sketch *sketch, tsg_colour colour, float (*share_at)(const void *data, tsg_point place),
                      const void *data);

/* One picture of an explanation. */
typedef struct tsg_plate {
    const char *name, *title, *caption;
    void (*draw)(tsg_sketch *sketch, const void *data);
    bool is_chart; /* Its points run from 0 to 1, and it shows no map. */
} tsg_plate;

/* Writes FOLDER/1-NAME.png and so on. All maps show the same part of the frame, which holds `bounds`. */
[[nodiscard]] nn_status tsg_draw_plates(const tsg_model *model, const char *folder, const tsg_plate plates[], int count,
                                        tsg_bounds bounds, const void *data);
