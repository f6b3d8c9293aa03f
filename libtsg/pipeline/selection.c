#include "pipeline/selection.h"

#include "geo/box.h"
#include "map/cover.h"
#include "pipeline/facts.h"
#include "trips/store.h"

#include <math.h>
#include <stdlib.h>

/* The share of departures at each end of the period that may come from a wrong clock. */
static constexpr double stray_departures = 0.001;
static constexpr double hour_ms = 3'600'000;

/* Ends an error that found the trips outside `expected`. */
static const char *swap_hint(tsg_box trips, tsg_box expected)
{
    const double lon = (trips.west + trips.east) / 2;
    const double lat = (trips.south + trips.north) / 2;
    const bool swapped = tsg_box_contains(&expected, lat, lon) && !tsg_box_contains(&expected, lon, lat);
    return swapped ? "; latitude and longitude are swapped: name them with --columns" : "";
}

static nn_status choose_inside(const tsg_trips *trips, const tsg_frame *frame, tsg_trips **inside)
{
    nn_context *context = tsg_trips_context(trips);
    NN_TRY(tsg_trips_inside(trips, frame->box, inside));
    const size_t all = tsg_trips_count(trips);
    const size_t kept = tsg_trips_count(*inside);
    if (kept == 0) {
        tsg_trips_summary summary;
        NN_TRY(tsg_trips_summarize(trips, &summary));
        const tsg_box_text wanted = tsg_box_text_of(frame->box);
        const tsg_box_text found = tsg_box_text_of(summary.box);
        return nn_fail(context, NN_ERROR_DATA, "no trip lies inside the box %s; the trips lie in %s (W,S,E,N)%s",
                       wanted.text, found.text, swap_hint(summary.box, frame->box));
    }
    return kept < all ? nn_say(context, "Left out %zu of %zu trips that leave the box.", all - kept, all) : NN_OK;
}

typedef struct mapped_area {
    const tsg_frame *frame;
    tsg_raster cover;
} mapped_area;

static bool is_on_map(void *data, const tsg_stored_trip *trip)
{
    const mapped_area *area = data;
    for (int i = 0; i < trip->fix_count; i++)
        if (!tsg_cover_contains(&area->cover, area->frame, tsg_fix_point(area->frame, trip->fixes[i])))
            return false;
    return true;
}

static nn_status choose_on_map(const tsg_trips *trips, const tsg_map *map, const tsg_frame *frame, tsg_trips **on_map)
{
    nn_context *context = tsg_trips_context(trips);
    if (!map)
        return tsg_trips_inside(trips, frame->box, on_map);
    mapped_area area = {.frame = frame};
    NN_TRY(tsg_map_cover(map, frame, &area.cover));
    const nn_status status = tsg_trips_select(trips, is_on_map, &area, on_map);
    nn_free(context, area.cover.pixels);
    NN_TRY(status);

    const size_t all = tsg_trips_count(trips);
    const size_t off = all - tsg_trips_count(*on_map);
    if (2 * off > all) {
        const tsg_box_text wanted = tsg_box_text_of(frame->box);
        const tsg_box extent = tsg_map_summarize(map).extent;
        const tsg_box_text found = tsg_box_text_of(extent);
        const char *hint = swap_hint(frame->box, extent);
        return nn_fail(context, NN_ERROR_DATA,
                       "%zu of %zu trips leave the map: they lie in %s and the map in %s (W,S,E,N)%s", off, all,
                       wanted.text, found.text,
                       *hint ? hint : "; give a map that covers them, or a box that keeps to the map");
    }
    return off > 0 ? nn_say(context, "Left out %zu of %zu trips that leave the map.", off, all) : NN_OK;
}

nn_status tsg_choose_trips(const tsg_trips *trips, const tsg_map *map, const tsg_frame *frame, tsg_support_rule rule,
                           tsg_safe_trips *chosen, double *weight)
{
    tsg_trips *inside = nullptr;
    tsg_trips *on_map = nullptr;
    nn_status status = choose_inside(trips, frame, &inside);
    if (status == NN_OK)
        status = choose_on_map(inside, map, frame, &on_map);
    if (status == NN_OK)
        status = tsg_remove_rare_ends(on_map, frame, rule, chosen);
    if (status == NN_OK)
        status = tsg_trips_renumber_vehicles(chosen->trips);
    if (status == NN_OK) {
        tsg_trips_to_clock(chosen->trips);
        *weight =
            (double)tsg_trips_count(on_map) / (double)tsg_trips_count(chosen->trips) / tsg_trips_kept_share(trips);
    }
    tsg_trips_destroy(on_map);
    tsg_trips_destroy(inside);
    return status;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

nn_status tsg_departure_period(const tsg_trips *trips, double *start_s, double *end_s)
{
    const size_t count = tsg_trips_count(trips);
    int64_t *departures_ms = nn_alloc(tsg_trips_context(trips), count, sizeof *departures_ms);
    if (!departures_ms)
        return NN_ERROR_MEMORY;
    for (size_t b = 0; b < tsg_trips_block_count(trips); b++) {
        const tsg_trip_block block = tsg_trips_block(trips, b);
        for (size_t i = 0; i < block.count; i++)
            departures_ms[block.first + i] = block.trips[i].departure_ms;
    }
    qsort(departures_ms, count, sizeof *departures_ms, compare_times);
    const size_t strays = (size_t)(stray_departures * (double)count);
    const double first_h = (double)departures_ms[strays] / hour_ms;
    const double last_h = (double)departures_ms[count - 1 - strays] / hour_ms;
    nn_free(tsg_trips_context(trips), departures_ms);

    const bool holds_an_hour = ceil(first_h) < floor(last_h);
    *start_s = 3600 * (holds_an_hour ? ceil(first_h) : floor(first_h));
    *end_s = 3600 * (holds_an_hour ? floor(last_h) : floor(last_h) + 1);
    return NN_OK;
}
