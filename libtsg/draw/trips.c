#include "draw/trips.h"

#include "grid/track.h"
#include "map/bands.h"

#include <stdcountof.h>

/* A city's quiet streets and its busiest junction, with three powers of ten between. */
static constexpr float least_traffic = 0.0002F;
static constexpr float most_traffic = 0.2F;

/* Fixes within a pixel of the last one drawn add time and no shape. */
static void stroke_trip(const tsg_canvas *canvas, const tsg_frame *frame, const tsg_stored_trip *trip,
                        float width_pixels)
{
    const float pixel_m = canvas->pixel_width_m;
    tsg_point from = tsg_fix_point(frame, trip->fixes[0]);
    for (int i = 1; i < trip->fix_count; i++) {
        const tsg_point to = tsg_fix_point(frame, trip->fixes[i]);
        if (i + 1 < trip->fix_count && fabsf(to.x_m - from.x_m) < pixel_m && fabsf(to.y_m - from.y_m) < pixel_m)
            continue;
        tsg_stroke(canvas, from, to, width_pixels * pixel_m);
        from = to;
    }
}

static void draw_route(const tsg_canvas *canvas, const tsg_frame *frame, const tsg_stored_trip *trip, float unit)
{
    const tsg_point start = tsg_fix_point(frame, trip->fixes[0]),
                    end = tsg_fix_point(frame, trip->fixes[trip->fix_count - 1]);
    const float unit_m = unit * canvas->pixel_width_m;
    stroke_trip(canvas, frame, trip, 2 * unit);
    tsg_stroke(canvas, end, end, 7 * unit_m);
    tsg_stroke(canvas, start, start, 9 * unit_m);
    tsg_canvas hole = *canvas;
    hole.data = &(tsg_brush){((tsg_brush *)canvas->data)->pixels, {255, 255, 255}};
    tsg_stroke(&hole, start, start, 5 * unit_m);
}

void tsg_draw_routes(const tsg_trips *trips, const tsg_frame *frame, float unit, tsg_raster *raster)
{
    static const tsg_colour colours[] = {{30, 100, 190}, {215, 50, 45},  {25, 140, 75}, {235, 135, 10}, {130, 70, 180},
                                         {0, 155, 170},  {205, 60, 150}, {125, 85, 45}, {125, 145, 15}, {45, 50, 75}};
    tsg_brush chosen = {.pixels = raster->pixels};
    const tsg_canvas canvas = tsg_canvas_of(frame, raster, 0, raster->height, tsg_paint_with_brush, &chosen);
    for (size_t b = 0; b < tsg_trips_block_count(trips); b++) {
        const tsg_trip_block block = tsg_trips_block(trips, b);
        for (size_t i = 0; i < block.count; i++) {
            chosen.colour = colours[(block.first + i) % countof(colours)];
            draw_route(&canvas, frame, &block.trips[i], unit);
        }
    }
}

tsg_colour tsg_traffic_colour(float level)
{
    static const tsg_colour stops[] = {{125, 185, 230}, {60, 125, 210}, {125, 55, 170}, {215, 40, 70}, {255, 170, 20}};
    constexpr int last = countof(stops) - 1;
    const float place = fminf(fmaxf(level, 0), 1) * last;
    const int below = place < last ? (int)place : last - 1;
    uint8_t mixed[] = {stops[below].red, stops[below].green, stops[below].blue};
    tsg_blend(mixed, stops[below + 1], place - (float)below);
    return (tsg_colour){mixed[0], mixed[1], mixed[2]};
}

/* A trip counts once in a pixel, however often its line touches it. */
typedef struct pixel_tally {
    float trips;
    float latest_share;
    uint32_t latest_trip;
} pixel_tally;

typedef struct counter {
    pixel_tally *tallies;
    uint32_t trip;
} counter;

static void count_pixel(void *data, size_t pixel, float share)
{
    const counter *count = data;
    pixel_tally *tally = &count->tallies[pixel];
    const float counted = tally->latest_trip == count->trip ? tally->latest_share : 0;
    if (share > counted)
        *tally = (pixel_tally){tally->trips + share - counted, share, count->trip};
}

typedef struct traffic {
    const tsg_trips *trips;
    const tsg_frame *frame;
    float unit;
    tsg_raster *raster;
    pixel_tally *tallies;
    tsg_bands bands;
} traffic;

static void colour_pixels(uint8_t *pixels, const pixel_tally *tallies, size_t count, size_t trip_count)
{
    /* One trip alone is faint, and so is any number that is a negligible share. */
    const float trips_for_solid = fmaxf(2.5F, 2 * least_traffic * (float)trip_count);
    for (size_t i = 0; i < count; i++) {
        if (tallies[i].trips == 0)
            continue;
        const float level =
            logf(tallies[i].trips / (float)trip_count / least_traffic) / logf(most_traffic / least_traffic);
        tsg_blend(&pixels[3 * i], tsg_traffic_colour(level), fminf(tallies[i].trips / trips_for_solid, 1));
    }
}

static void draw_traffic_band(void *data, int64_t band, int)
{
    const traffic *work = data;
    const tsg_raster *raster = work->raster;
    const int first_row = work->bands.first_rows[band];
    const int end_row = work->bands.first_rows[band + 1];
    if (first_row == end_row)
        return;
    counter count = {.tallies = work->tallies + (size_t)first_row * raster->width};
    const tsg_canvas canvas = tsg_canvas_of(work->frame, raster, first_row, end_row, count_pixel, &count);
    for (size_t b = 0; b < tsg_trips_block_count(work->trips); b++) {
        const tsg_trip_block block = tsg_trips_block(work->trips, b);
        for (size_t i = 0; i < block.count; i++, count.trip++)
            stroke_trip(&canvas, work->frame, &block.trips[i], work->unit);
    }
    colour_pixels(tsg_raster_at(raster, 0, first_row), count.tallies, (size_t)(end_row - first_row) * raster->width,
                  tsg_trips_count(work->trips));
}

static nn_status draw_bands(tsg_arena *scratch, traffic *work)
{
    const tsg_raster *raster = work->raster;
    const float row_m = (float)(work->frame->height_m / raster->height);
    TSG_TAKE(scratch, work->tallies, (size_t)raster->width * raster->height);
    NN_TRY(tsg_bands_make(scratch, work->trips, work->frame, raster->height, row_m, &work->bands));
    nn_parallel(scratch->context, work->bands.count, draw_traffic_band, work);
    return NN_OK;
}

nn_status tsg_draw_traffic(const tsg_trips *trips, const tsg_frame *frame, float unit, tsg_raster *raster)
{
    tsg_arena scratch = {.context = tsg_trips_context(trips)};
    const nn_status status = draw_bands(&scratch, &(traffic){trips, frame, unit, .raster = raster});
    tsg_arena_free(&scratch);
    return status;
}
