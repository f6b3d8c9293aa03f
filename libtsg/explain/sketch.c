#include "explain/sketch.h"

#include "draw/label.h"
#include "draw/png.h"
#include "pipeline/model.h"

#include <limits.h>
#include <stdarg.h>

/* In pixels. */
static constexpr int side = 800;
static constexpr int header = 72;
static constexpr int footer = 30;
static constexpr int margin = 12;
/* Shows a few streets around even the shortest trip. */
static constexpr float least_side_m = 400;

static tsg_point pixel_of(const tsg_sketch *sketch, tsg_point p)
{
    const float scale = side / sketch->side_m;
    return (tsg_point){(p.x_m - sketch->corner.x_m) * scale, header + side - (p.y_m - sketch->corner.y_m) * scale};
}

void tsg_sketch_line(tsg_sketch *sketch, tsg_point from, tsg_point to, tsg_pen pen)
{
    tsg_brush brush = {tsg_raster_at(&sketch->sheet, 0, header), pen.colour};
    const tsg_canvas canvas = {side, header, header + side, 1, 1, tsg_paint_with_brush, &brush};
    tsg_stroke(&canvas, pixel_of(sketch, from), pixel_of(sketch, to), pen.width_pixels);
}

void tsg_sketch_dot(tsg_sketch *sketch, tsg_point at, tsg_pen pen)
{
    tsg_sketch_line(sketch, at, at, pen);
}

void tsg_sketch_chain(tsg_sketch *sketch, const tsg_point points[], size_t count, tsg_pen pen)
{
    for (size_t i = 0; i < count; i++) {
        tsg_sketch_line(sketch, points[i > 0 ? i - 1 : 0], points[i], (tsg_pen){pen.colour, pen.width_pixels / 4});
        tsg_sketch_dot(sketch, points[i], pen);
    }
}

void tsg_sketch_note(tsg_sketch *sketch, tsg_point at, const char *format, ...)
{
    char text[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const tsg_point pixel = pixel_of(sketch, at);
    tsg_draw_label(&sketch->sheet, (tsg_label){pixel.x_m + 6, pixel.y_m - 6, 16, side, false, tsg_ink}, text);
}

void tsg_sketch_shade(tsg_sketch *sketch, tsg_colour colour, float (*share_at)(const void *data, tsg_point place),
                      const void *data)
{
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++) {
            const tsg_point offset = {(float)column + 0.5F, (float)(side - row) - 0.5F};
            tsg_blend(tsg_raster_at(&sketch->sheet, column, header + row), colour,
                      share_at(data, tsg_plus(sketch->corner, sketch->side_m / side, offset)));
        }
}

static tsg_sketch sketch_around(tsg_bounds bounds)
{
    const tsg_point size = tsg_minus(bounds.high, bounds.low);
    const float side_m = tsg_max(1.15F * tsg_max(size.x_m, size.y_m), least_side_m);
    return (tsg_sketch){.corner = tsg_plus(tsg_between(bounds.low, bounds.high, 0.5F), -side_m / 2, (tsg_point){1, 1}),
                        .side_m = side_m};
}

static void write_margins(tsg_sketch *sketch, const tsg_plate *plate, const char *credit)
{
    constexpr float width = side - 2 * margin;
    constexpr float foot = header + side + footer - 10;
    tsg_draw_label(&sketch->sheet, (tsg_label){margin, 32, 26, width, false, tsg_ink}, plate->title);
    tsg_draw_label(&sketch->sheet, (tsg_label){margin, 58, 17, width, false, tsg_ink}, plate->caption);
    if (plate->is_chart)
        return;
    char scale[32];
    snprintf(scale, sizeof scale, "%.0f m across", sketch->side_m);
    tsg_draw_label(&sketch->sheet, (tsg_label){margin, foot, 15, width / 4, false, tsg_ink}, scale);
    tsg_draw_label(&sketch->sheet, (tsg_label){side - margin, foot, 15, width * 0.7F, true, tsg_ink}, credit);
}

nn_status tsg_draw_plates(const tsg_model *model, const char *folder, const tsg_plate plates[], int count,
                          tsg_bounds bounds, const void *data)
{
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s/%d-%s.png", folder, i + 1, plates[i].name) >= PATH_MAX)
            return nn_fail(model->context, NN_ERROR_ARGUMENT, "the folder's name is too long");
        tsg_sketch sketch =
            plates[i].is_chart ? (tsg_sketch){.corner = {-0.1F, -0.1F}, .side_m = 1.25F} : sketch_around(bounds);
        NN_TRY(tsg_raster_create(model->context, side, header + side + footer, 3, tsg_white, &sketch.sheet));
        plates[i].draw(&sketch, data);
        write_margins(&sketch, &plates[i], model->info.map_credit);
        const nn_status status = tsg_write_png(model->context, &sketch.sheet, path);
        nn_free(model->context, sketch.sheet.pixels);
        NN_TRY(status);
    }
    return NN_OK;
}
