/* Lays panels out on a sheet: a title above each, and below them a scale bar, a key and the map's credit. */
#include "draw/label.h"
#include "draw/png.h"
#include "draw/trips.h"
#include "geo/box.h"
#include "trips/store.h"

#include <stdcountof.h>
#include <string.h>

static constexpr int default_panel_size = 1000;
static constexpr int min_panel_size = 64;
static constexpr int max_panel_size = 4096;
static constexpr int max_panels = 6;
static constexpr size_t max_routes = 200; /* More trips than this hide each other, so they are drawn as traffic. */
static constexpr double min_margin_m = 100;

static constexpr tsg_colour paper = {255, 255, 255};
static constexpr tsg_colour land = {246, 245, 241};
static constexpr tsg_colour ink = {40, 44, 52};
static constexpr tsg_colour faint_ink = {110, 114, 122};

/* Greys, so that the colours belong to the trips. */
static const tsg_layer quiet_map[] = {
    {.rivers = true, .colour = {206, 226, 232}, .widths_m = {70}, .min_width_pixels = 2},
    {.colour = {212, 210, 205}, .widths_m = {4, 7}, .min_width_pixels = 0.6F},
    {.colour = {190, 188, 183}, .widths_m = {0, 0, 9, 11, 14, 17, 17}, .min_width_pixels = 1.1F},
};

typedef struct sheet_plan {
    tsg_frame frame;
    int panel_width, panel_height;
    float unit; /* Margins, text and lines grow with the panels. */
    int margin, header, footer;
    bool as_traffic;
} sheet_plan;

static nn_status default_box(const tsg_map *map, const tsg_panel *panels, int panel_count, tsg_box *box)
{
    if (panel_count == 0) {
        *box = map->summary.extent;
    } else {
        tsg_trips_summary summary = {};
        NN_TRY(tsg_trips_summarize(panels[0].trips, &summary));
        *box = summary.extent;
    }
    const tsg_frame tight = tsg_frame_of(*box);
    *box = tsg_box_grown(*box, fmax(min_margin_m, fmax(tight.width_m, tight.height_m) / 50));
    return NN_OK;
}

static sheet_plan plan_sheet(tsg_box box, int panel_size, const tsg_panel *panels, int panel_count)
{
    sheet_plan plan = {.frame = tsg_frame_of(box), .unit = fmaxf(1, (float)panel_size / default_panel_size)};
    const double pixel_m = fmax(plan.frame.width_m, plan.frame.height_m) / panel_size;
    plan.panel_width = (int)fmax(1, round(plan.frame.width_m / pixel_m));
    plan.panel_height = (int)fmax(1, round(plan.frame.height_m / pixel_m));
    plan.margin = (int)(12 * plan.unit);
    plan.header = panel_count > 0 ? (int)(44 * plan.unit) : plan.margin;
    plan.footer = (int)(36 * plan.unit);
    for (int i = 0; i < panel_count; i++)
        plan.as_traffic |= tsg_trips_count(panels[i].trips) > max_routes;
    return plan;
}

/* A user's picture is turned to a pale grey. */
static void fade(tsg_raster *raster)
{
    for (size_t i = 0; i < (size_t)raster->width * raster->height; i++) {
        uint8_t *pixel = &raster->pixels[3 * i];
        const uint8_t grey = tsg_mix((uint8_t)((pixel[0] + 2 * pixel[1] + pixel[2]) / 4), 255, 0.15F);
        tsg_blend(pixel, (tsg_colour){grey, grey, grey}, 0.8F);
    }
}

static nn_status draw_backdrop(nn_context *context, const tsg_map *map, const sheet_plan *plan, tsg_raster *raster)
{
    NN_TRY(tsg_raster_create(context, plan->panel_width, plan->panel_height, 3, land, raster));
    if (!map)
        return NN_OK;
    NN_TRY(tsg_render_map(map, &plan->frame, quiet_map, countof(quiet_map), raster));
    if (!tsg_map_has_roads(map))
        fade(raster);
    return NN_OK;
}

static void draw_title(tsg_raster *sheet, const sheet_plan *plan, const tsg_panel *panel, int left)
{
    const float width = (float)plan->panel_width, baseline = 32 * plan->unit;
    tsg_draw_label(sheet, (tsg_label){(float)left, baseline, 24 * plan->unit, 0.75F * width, false, ink},
                   panel->title ? panel->title : "");
    char count[32];
    const size_t trips = tsg_trips_count(panel->trips);
    snprintf(count, sizeof count, "%zu trip%s", trips, trips == 1 ? "" : "s");
    tsg_draw_label(sheet, (tsg_label){(float)left + width, baseline, 18 * plan->unit, 0.2F * width, true, faint_ink},
                   count);
}

/* `panel` is null for the map alone. */
static nn_status draw_panel(nn_context *context, const tsg_map *map, const sheet_plan *plan, const tsg_panel *panel,
                            int left, tsg_raster *sheet)
{
    tsg_raster raster = {};
    NN_TRY(draw_backdrop(context, map, plan, &raster));
    nn_status status = NN_OK;
    if (panel && plan->as_traffic)
        status = tsg_draw_traffic(panel->trips, &plan->frame, plan->unit, &raster);
    else if (panel)
        tsg_draw_routes(panel->trips, &plan->frame, plan->unit, &raster);
    if (panel)
        draw_title(sheet, plan, panel, left);
    for (int row = 0; row < raster.height; row++)
        memcpy(tsg_raster_at(sheet, left, plan->header + row), tsg_raster_at(&raster, 0, raster.height - 1 - row),
               (size_t)raster.width * 3);
    nn_free(context, raster.pixels);
    return status;
}

/* A bar that stands on the label's baseline: in one colour, or in those of traffic. */
static void draw_bar(tsg_raster *sheet, tsg_label at, float width, float height, bool traffic)
{
    for (int row = (int)(at.baseline - height); row < (int)at.baseline; row++)
        for (int column = 0; column < (int)width; column++)
            tsg_blend(tsg_raster_at(sheet, (int)at.x + column, row),
                      traffic ? tsg_traffic_colour((float)column / width) : ink, 1);
}

/* The longest of 1, 2 or 5 times a power of ten that is at most `limit`. */
static double round_length(double limit)
{
    const double power = pow(10, floor(log10(limit)));
    return power * (limit >= 5 * power ? 5 : limit >= 2 * power ? 2 : 1);
}

static void draw_footer(tsg_raster *sheet, const sheet_plan *plan, const char *credit)
{
    const float width = (float)plan->panel_width, gap = width / 200;
    tsg_label label = {
        (float)plan->margin, (float)sheet->height - 13 * plan->unit, 15 * plan->unit, 0.07F * width, false, faint_ink};
    const double length_m = round_length(plan->frame.width_m / 8);
    const float length = (float)(length_m / plan->frame.width_m) * width;
    char text[32];
    snprintf(text, sizeof text, length_m >= 1000 ? "%.0f km" : "%.0f m", length_m >= 1000 ? length_m / 1000 : length_m);
    draw_bar(sheet, label, length, 3 * plan->unit, false);
    label.x += length + gap;
    tsg_draw_label(sheet, label, text);

    if (plan->as_traffic) {
        label.x = (float)plan->margin + 0.3F * width;
        draw_bar(sheet, label, 0.15F * width, 10 * plan->unit, true);
        tsg_draw_label(sheet,
                       (tsg_label){label.x - gap, label.baseline, label.height, label.max_width, true, faint_ink},
                       tsg_least_traffic_text);
        label.x += 0.15F * width + gap;
        label.max_width = 0.12F * width;
        tsg_draw_label(sheet, label, tsg_most_traffic_text);
    }
    tsg_draw_label(
        sheet,
        (tsg_label){(float)(sheet->width - plan->margin), label.baseline, label.height, 0.4F * width, true, faint_ink},
        credit);
}

static nn_status draw_sheet(nn_context *context, const tsg_map *map, const tsg_panel *panels, int panel_count,
                            const sheet_plan *plan, const char *path)
{
    const int columns = panel_count > 0 ? panel_count : 1, pitch = plan->panel_width + plan->margin;
    tsg_raster sheet = {};
    NN_TRY(tsg_raster_create(context, plan->margin + columns * pitch, plan->header + plan->panel_height + plan->footer,
                             3, paper, &sheet));
    draw_footer(&sheet, plan, map ? map->summary.credit : "");
    nn_status status = NN_OK;
    for (int i = 0; i < columns && status == NN_OK; i++)
        status =
            draw_panel(context, map, plan, panel_count > 0 ? &panels[i] : nullptr, plan->margin + i * pitch, &sheet);
    if (status == NN_OK)
        status = tsg_write_png(context, &sheet, path);
    nn_free(context, sheet.pixels);
    return status;
}

nn_status tsg_draw(nn_context *context, const tsg_map *map, const tsg_panel *panels, int panel_count,
                   const tsg_draw_options *options, const char *path)
{
    const int panel_size = options && options->panel_size != 0 ? options->panel_size : default_panel_size;
    if (panel_size < min_panel_size || panel_size > max_panel_size)
        return nn_fail(context, NN_ERROR_ARGUMENT, "a panel's size must be %d to %d pixels", min_panel_size,
                       max_panel_size);
    if (panel_count < (map ? 0 : 1) || panel_count > max_panels)
        return nn_fail(context, NN_ERROR_ARGUMENT, "a picture shows a map, or 1 to %d sets of trips, or both",
                       max_panels);
    tsg_box box = {};
    if (options && options->box)
        box = *options->box;
    else
        NN_TRY(default_box(map, panels, panel_count, &box));
    NN_TRY(tsg_box_check_degrees(context, box));
    const sheet_plan plan = plan_sheet(box, panel_size, panels, panel_count);
    return draw_sheet(context, map, panels, panel_count, &plan, path);
}
