#include "stage2/traffic.h"

#include "grid/track.h"
#include "link/borders.h"
#include "stage2/path.h"

#include <math.h>
#include <stdlib.h>

/* About the error of a fix. In smaller pixels, vehicles on one road would miss each other. */
static constexpr double smallest_pixel_m = 8;
/* Keeps the tallies within 400 MB. */
static constexpr int most_pixels_a_side = 4096;
/* A line is followed in strides this long: under a pixel, so that it misses none that it crosses from side to side. */
static constexpr double stride_pixels = 0.7;

/* The trips come vehicle by vehicle, so a pixel need only remember the latest one. Both numbers count from 1. */
typedef struct tally {
    uint32_t latest_trip, latest_vehicle;
    uint32_t passes, vehicles;
    uint32_t passes_of_latest, passes_of_busiest;
} tally;

typedef struct census {
    const tsg_grid *grid;
    const tsg_raster *raster;
    tally *tallies;
    uint32_t trip, vehicle;
} census;

static int pixels_along(const tsg_grid *grid, double side_m)
{
    return (int)fmin(fmin(grid->side * tsg_cell_pixels, most_pixels_a_side), ceil(side_m / smallest_pixel_m));
}

static int pixel_on_axis(float place_m, double side_m, int pixels)
{
    const int pixel = (int)(place_m * (float)(pixels / side_m));
    return pixel < pixels ? pixel : pixels - 1;
}

static void count_pass(const census *c, tsg_point point)
{
    const int column = pixel_on_axis(point.x_m, c->grid->frame.width_m, c->raster->width);
    const int row = pixel_on_axis(point.y_m, c->grid->frame.height_m, c->raster->height);
    tally *t = &c->tallies[row * c->raster->width + column];
    if (t->latest_trip == c->trip)
        return;
    t->latest_trip = c->trip;
    if (t->latest_vehicle != c->vehicle) {
        t->latest_vehicle = c->vehicle;
        t->vehicles++;
        t->passes_of_latest = 0;
    }
    t->passes++;
    if (++t->passes_of_latest > t->passes_of_busiest)
        t->passes_of_busiest = t->passes_of_latest;
}

static void count_line(const census *c, const tsg_point points[], int count)
{
    const tsg_frame *frame = &c->grid->frame;
    const double pixel_m = fmin(frame->width_m / c->raster->width, frame->height_m / c->raster->height);
    const float stride_m = (float)(stride_pixels * fmax(smallest_pixel_m, pixel_m));
    tsg_path_cursor cursor = {.points = points, .count = count};
    for (int stride = 0; cursor.passed + 1 < count; stride++)
        count_pass(c, tsg_path_advance(&cursor, (float)stride * stride_m));
}

/* Each unbroken piece of a track is one line, over all its passages. */
static void count_track(const census *c, const tsg_track *track)
{
    int first = 0;
    for (const tsg_passage *p = track->passages; p < track->passages + track->passage_count; p++) {
        if (!p->enters)
            first = p->first;
        if (!p->leaves)
            count_line(c, &track->points[first], p->first + p->count - first);
    }
}

static int by_vehicle(const void *a, const void *b)
{
    const int32_t first = ((const tsg_stored_trip *)a)->vehicle;
    const int32_t second = ((const tsg_stored_trip *)b)->vehicle;
    return (first > second) - (first < second);
}

static nn_status count_trips(nn_context *context, const tsg_trips *trips, bool independent, census *c)
{
    const size_t count = tsg_trips_count(trips);
    tsg_stored_trip *sorted = nn_alloc(context, count, sizeof *sorted);
    if (!sorted)
        return NN_ERROR_MEMORY;
    for (size_t b = 0; b < tsg_trips_block_count(trips); b++) {
        const tsg_trip_block block = tsg_trips_block(trips, b);
        for (size_t i = 0; i < block.count; i++)
            sorted[block.first + i] = block.trips[i];
    }
    qsort(sorted, count, sizeof *sorted, by_vehicle);

    constexpr size_t trips_per_report = 1024;
    tsg_track track = {};
    nn_status status = NN_OK;
    for (size_t i = 0; i < count && status == NN_OK; i++) {
        c->trip++;
        if (i == 0 || independent || sorted[i].vehicle != sorted[i - 1].vehicle)
            c->vehicle++;
        status = tsg_track_make(context, c->grid, &sorted[i], &track);
        if (status == NN_OK)
            count_track(c, &track);
        if (status == NN_OK && i % trips_per_report == 0)
            status = nn_report(context, &(nn_progress){"counting traffic", (int64_t)i, .total = (int64_t)count});
    }
    tsg_track_free(context, &track);
    nn_free(context, sorted);
    return status;
}

static double supported_passes(const tally *t, int min_support)
{
    const bool shared = t->vehicles >= (uint32_t)min_support && t->passes_of_busiest <= t->passes / 2;
    return min_support == 1 || shared ? t->passes : 0;
}

/* The brightest pixels have as much traffic as the average pass meets. The square root keeps side streets visible. */
static void shade(const tally tallies[], int min_support, const tsg_raster *traffic)
{
    const int count = traffic->width * traffic->height;
    double sum = 0;
    double sum_of_squares = 0;
    for (int i = 0; i < count; i++) {
        const double passes = supported_passes(&tallies[i], min_support);
        sum += passes;
        sum_of_squares += passes * passes;
    }
    for (int i = 0; i < count; i++) {
        const double passes = supported_passes(&tallies[i], min_support);
        if (passes > 0)
            traffic->pixels[i] = (uint8_t)ceil(UINT8_MAX * sqrt(fmin(1, passes * sum / sum_of_squares)));
    }
}

nn_status tsg_traffic_count(nn_context *context, const tsg_grid *grid, const tsg_trips *trips, tsg_support_rule rule,
                            tsg_raster *traffic)
{
    *traffic = (tsg_raster){.width = pixels_along(grid, grid->frame.width_m),
                            .height = pixels_along(grid, grid->frame.height_m),
                            .channels = 1};
    const size_t count = (size_t)traffic->width * (size_t)traffic->height;
    traffic->pixels = nn_alloc(context, count, 1);
    census c = {.grid = grid, .raster = traffic, .tallies = nn_alloc(context, count, sizeof(tally))};
    const nn_status status =
        traffic->pixels && c.tallies ? count_trips(context, trips, rule.independent_trips, &c) : NN_ERROR_MEMORY;
    if (status == NN_OK)
        shade(c.tallies, rule.min_support, traffic);
    nn_free(context, c.tallies);
    return status;
}

bool tsg_traffic_supports(const tsg_raster *traffic, const tsg_frame *frame, tsg_point point)
{
    const int column = pixel_on_axis(point.x_m, frame->width_m, traffic->width);
    const int row = pixel_on_axis(point.y_m, frame->height_m, traffic->height);
    for (int y = row - (row > 0); y <= row + 1 && y < traffic->height; y++)
        for (int x = column - (column > 0); x <= column + 1 && x < traffic->width; x++)
            if (traffic->pixels[y * traffic->width + x] > 0)
                return true;
    return false;
}
