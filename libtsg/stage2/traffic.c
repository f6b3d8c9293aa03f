/* In each round, the threads first follow some trips and list their passes by band of the picture, and then each adds
 * up whole bands. So all share one set of tallies, and each pixel meets the trips in their order. */
#include "stage2/traffic.h"

#include "grid/track.h"
#include "link/borders.h"
#include "parallel/sort.h"
#include "stage2/path.h"
#include "train/arrays.h"

#include <math.h>

/* About the error of a fix. In smaller pixels, vehicles on one road would miss each other. */
static constexpr double smallest_pixel_m = 8;
/* Keeps the tallies within 400 MB. */
static constexpr int most_pixels_a_side = 4096;
/* A line is followed in strides this long: under a pixel, so that it misses none that it crosses from side to side. */
static constexpr double stride_pixels = 0.7;
/* A band is every 64th row, so that a busy centre is shared among all. */
static constexpr int band_count = 64;
static constexpr int batch_count = 128;
static constexpr size_t trips_per_batch = 8;

/* The trips come vehicle by vehicle, so a pixel need only remember the latest one. 0 stands for none. */
typedef struct tally {
    uint32_t latest_trip, latest_vehicle;
    uint32_t passes, vehicles;
    uint32_t passes_of_latest, passes_of_busiest;
} tally;

typedef struct pass {
    uint32_t pixel, trip;
} pass;

typedef struct pass_list {
    pass *at;
    size_t count, capacity;
} pass_list;

/* A few trips in a row. */
typedef struct batch {
    uint32_t trip; /* The one in hand. */
    tsg_track track;
    pass_list bands[band_count];
    nn_status status;
} batch;

typedef struct census {
    nn_context *context;
    const tsg_grid *grid;
    const tsg_raster *raster;
    bool independent_trips;
    tsg_stored_trip *trips; /* By vehicle. */
    size_t trip_count;
    size_t first; /* Of the round in hand. */
    batch *batches;
    tally *tallies;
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

static nn_status list_pass(const census *c, tsg_point point, batch *b)
{
    const int column = pixel_on_axis(point.x_m, c->grid->frame.width_m, c->raster->width);
    const int row = pixel_on_axis(point.y_m, c->grid->frame.height_m, c->raster->height);
    pass_list *list = &b->bands[row % band_count];
    if (list->count == list->capacity)
        TSG_RESERVE(c->context, list->at, list->capacity, list->count + 1);
    list->at[list->count++] = (pass){(uint32_t)(row * c->raster->width + column), b->trip};
    return NN_OK;
}

static nn_status follow_line(const census *c, const tsg_point points[], int count, batch *b)
{
    const tsg_frame *frame = &c->grid->frame;
    const double pixel_m = fmin(frame->width_m / c->raster->width, frame->height_m / c->raster->height);
    const float stride_m = (float)(stride_pixels * fmax(smallest_pixel_m, pixel_m));
    tsg_path_cursor cursor = {.points = points, .count = count};
    for (int stride = 0; cursor.passed + 1 < count; stride++)
        NN_TRY(list_pass(c, tsg_path_advance(&cursor, (float)stride * stride_m), b));
    return NN_OK;
}

/* Each unbroken piece of a track is one line, over all its passages. */
static nn_status follow_trip(const census *c, size_t index, batch *b)
{
    const tsg_track *track = &b->track;
    b->trip = (uint32_t)index + 1;
    NN_TRY(tsg_track_make(c->context, c->grid, &c->trips[index], &b->track));
    int first = 0;
    for (const tsg_passage *p = track->passages; p < track->passages + track->passage_count; p++) {
        if (!p->enters)
            first = p->first;
        if (!p->leaves)
            NN_TRY(follow_line(c, &track->points[first], p->first + p->count - first, b));
    }
    return NN_OK;
}

static void follow_batch(void *data, int64_t index, int)
{
    const census *c = data;
    batch *b = &c->batches[index];
    for (int band = 0; band < band_count; band++)
        b->bands[band].count = 0;
    const size_t first = c->first + (size_t)index * trips_per_batch;
    for (size_t i = first; i < first + trips_per_batch && i < c->trip_count && b->status == NN_OK; i++)
        b->status = follow_trip(c, i, b);
}

static void count_pass(const census *c, pass p)
{
    tally *t = &c->tallies[p.pixel];
    if (t->latest_trip == p.trip)
        return;
    t->latest_trip = p.trip;
    /* Trips without an id have the vehicle -1. */
    const uint32_t vehicle = c->independent_trips ? p.trip : (uint32_t)c->trips[p.trip - 1].vehicle + 2;
    if (t->latest_vehicle != vehicle) {
        t->latest_vehicle = vehicle;
        t->vehicles++;
        t->passes_of_latest = 0;
    }
    t->passes++;
    if (++t->passes_of_latest > t->passes_of_busiest)
        t->passes_of_busiest = t->passes_of_latest;
}

static void count_band(void *data, int64_t band, int)
{
    const census *c = data;
    for (const batch *b = c->batches; b < c->batches + batch_count; b++)
        for (size_t i = 0; i < b->bands[band].count; i++)
            count_pass(c, b->bands[band].at[i]);
}

static int by_vehicle(const void *a, const void *b, void *)
{
    const int32_t first = ((const tsg_stored_trip *)a)->vehicle;
    const int32_t second = ((const tsg_stored_trip *)b)->vehicle;
    return (first > second) - (first < second);
}

static nn_status count_trips(tsg_arena *scratch, const tsg_trips *trips, census *c)
{
    TSG_TAKE(scratch, c->tallies, c->raster->width * c->raster->height);
    TSG_TAKE(scratch, c->batches, batch_count);
    TSG_TAKE(scratch, c->trips, c->trip_count);
    for (size_t b = 0; b < tsg_trips_block_count(trips); b++) {
        const tsg_trip_block block = tsg_trips_block(trips, b);
        for (size_t i = 0; i < block.count; i++)
            c->trips[block.first + i] = block.trips[i];
    }
    NN_TRY(tsg_sort(c->context, c->trips, c->trip_count, sizeof *c->trips, by_vehicle, nullptr));
    for (; c->first < c->trip_count; c->first += batch_count * trips_per_batch) {
        NN_TRY(nn_report(c->context,
                         &(nn_progress){"counting traffic", (int64_t)c->first, .total = (int64_t)c->trip_count}));
        nn_parallel(c->context, batch_count, follow_batch, c);
        for (int i = 0; i < batch_count; i++)
            NN_TRY(c->batches[i].status);
        nn_parallel(c->context, band_count, count_band, c);
    }
    return NN_OK;
}

static void free_batch(nn_context *context, batch *b)
{
    tsg_track_free(context, &b->track);
    for (int band = 0; band < band_count; band++)
        nn_free(context, b->bands[band].at);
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
    tsg_arena scratch = {.context = context};
    census c = {context, grid, traffic, rule.independent_trips, .trip_count = tsg_trips_count(trips)};
    const nn_status status = traffic->pixels ? count_trips(&scratch, trips, &c) : NN_ERROR_MEMORY;
    if (status == NN_OK)
        shade(c.tallies, rule.min_support, traffic);
    for (int i = 0; c.batches && i < batch_count; i++)
        free_batch(context, &c.batches[i]);
    tsg_arena_free(&scratch);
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
