#include "map/stroke.h"

#include "geo/point.h"

tsg_canvas tsg_canvas_of(const tsg_frame *frame, const tsg_raster *raster, int first_row, int end_row,
                         tsg_painter *paint, void *data)
{
    return (tsg_canvas){.width = raster->width,
                        .first_row = first_row,
                        .end_row = end_row,
                        .pixel_width_m = (float)(frame->width_m / raster->width),
                        .pixel_height_m = (float)(frame->height_m / raster->height),
                        .paint = paint,
                        .data = data};
}

void tsg_paint_with_brush(void *brush, size_t pixel, float share)
{
    const tsg_brush *b = brush;
    tsg_blend(&b->pixels[3 * pixel], b->colour, share);
}

/* The first pixel from `low` to `high` whose centre lies past `place_m`. */
static int first_past(float place_m, float pixel_m, int low, int high)
{
    return (int)tsg_min(tsg_max(place_m / pixel_m + 0.5F, (float)low), (float)high);
}

void tsg_stroke(const tsg_canvas *canvas, tsg_point from, tsg_point to, float width_m)
{
    const float radius_m = width_m / 2, pixel_x = canvas->pixel_width_m, pixel_y = canvas->pixel_height_m;
    const float reach_m = radius_m + tsg_max(pixel_x, pixel_y) / 2;
    const int first_row = first_past(tsg_min(from.y_m, to.y_m) - reach_m, pixel_y, canvas->first_row, canvas->end_row);
    const int end_row = first_past(tsg_max(from.y_m, to.y_m) + reach_m, pixel_y, canvas->first_row, canvas->end_row);
    if (first_row == end_row)
        return;

    const float dx = to.x_m - from.x_m, dy = to.y_m - from.y_m, length_m = sqrtf(dx * dx + dy * dy);
    const bool dot = length_m < 1e-3F;
    const float along_x = dot ? 1 : dx / length_m, along_y = dot ? 0 : dy / length_m;
    /* A pixel's size across the line. Its share is how much of that span lies within the radius. */
    const float span_m = sqrtf(along_y * along_y * pixel_x * pixel_x + along_x * along_x * pixel_y * pixel_y);

    for (int row = first_row; row < end_row; row++) {
        const float y = ((float)row + 0.5F) * pixel_y - from.y_m;
        float west = tsg_min(0, dx) - reach_m, east = tsg_max(0, dx) + reach_m;
        if (fabsf(along_y) > 1e-3F) {
            west = tsg_max(west, y * along_x / along_y - reach_m / fabsf(along_y));
            east = tsg_min(east, y * along_x / along_y + reach_m / fabsf(along_y));
        }
        const int end_column = first_past(from.x_m + east, pixel_x, 0, canvas->width);
        for (int column = first_past(from.x_m + west, pixel_x, 0, canvas->width); column < end_column; column++) {
            const float x = ((float)column + 0.5F) * pixel_x - from.x_m;
            const float along_m = x * along_x + y * along_y, across_m = x * along_y - y * along_x;
            const float beyond_m = along_m - tsg_min(tsg_max(along_m, 0), length_m);
            const float distance_m = sqrtf(across_m * across_m + beyond_m * beyond_m);
            const float inside_m =
                tsg_min(distance_m + span_m / 2, radius_m) - tsg_max(distance_m - span_m / 2, -radius_m);
            if (inside_m > 0)
                canvas->paint(canvas->data, (size_t)(row - canvas->first_row) * canvas->width + column,
                              tsg_min(inside_m / span_m, 1));
        }
    }
}
