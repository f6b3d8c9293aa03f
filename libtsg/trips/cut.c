/* A series is cut at gaps and changes of occupancy, then at long stays, then at jumps that last. */
#include "io/timestamp.h"
#include "trips/series.h"

/* A standing vehicle's fixes wander about this far. */
static constexpr double standing_radius_m = 50;
/* Many loggers are silent while they stand. A marked trip goes on after such a pause, if it is no longer than this. */
static constexpr double max_pause_ms = 3'600'000;
static constexpr int64_t max_trip_days = 20; /* Elapsed milliseconds fit in 31 bits. */

typedef struct stretch {
    const tsg_raw_fix *first, *end;
} stretch;

static size_t size_of(stretch fixes)
{
    return (size_t)(fixes.end - fixes.first);
}

static int64_t ms_between(const tsg_raw_fix *a, const tsg_raw_fix *b)
{
    return (int64_t)b->time_ms - a->time_ms;
}

static nn_status add_trip(const tsg_series *series, stretch trip, tsg_growing_store *growing)
{
    tsg_trips *store = growing->store;
    if (size_of(trip) > 0 && (trip.first->at_edge || trip.end[-1].at_edge))
        return NN_OK;
    const bool is_doubled = size_of(trip) == 1 && series->keeps_all;
    if (size_of(trip) < 2 && !is_doubled) {
        store->dropped[TSG_DROP_SHORT_TRIPS]++;
        return NN_OK;
    }
    if (size_of(trip) > tsg_max_trip_fixes || ms_between(trip.first, trip.end - 1) > max_trip_days * tsg_ms_per_day) {
        char departure[tsg_max_timestamp_size + 1] = {};
        tsg_format_timestamp(departure, trip.first->time_ms);
        return nn_fail(store->context, NN_ERROR_DATA,
                       "the trip that departs at %s is past the limit of %zu fixes or %d days; a shorter --gap or "
                       "--stay may cut it",
                       departure, tsg_max_trip_fixes, (int)max_trip_days);
    }
    NN_TRY(nn_reserve(store->context, (void *)&store->trips, &growing->trip_capacity, store->count + 1,
                      sizeof *store->trips));
    store->trips[store->count++] = (tsg_stored_trip){.departure_ms = trip.first->time_ms,
                                                     .vehicle = (int32_t)series->vehicle,
                                                     .fix_count = (int32_t)size_of(trip) + is_doubled,
                                                     .fixes = store->fixes + growing->fix_count};
    if (is_doubled)
        store->fixes[growing->fix_count++] = (tsg_stored_fix){trip.first->lon_e7, trip.first->lat_e7, 0};
    for (const tsg_raw_fix *fix = trip.first; fix < trip.end; fix++)
        store->fixes[growing->fix_count++] =
            (tsg_stored_fix){fix->lon_e7, fix->lat_e7, (int32_t)ms_between(trip.first, fix)};
    return NN_OK;
}

/* One trip stays one trip: its longest part. In a log, other parts that are too long to be a fault are trips too. */
static nn_status cut_at_jumps(const tsg_series *series, stretch fixes, tsg_growing_store *growing)
{
    if (series->keeps_faults)
        return add_trip(series, fixes, growing);
    stretch longest = {fixes.first, fixes.first};
    for (stretch part = longest; part.first < fixes.end; part.first = part.end) {
        do
            part.end++;
        while (part.end < fixes.end && tsg_fix_reaches(part.end - 1, part.end));
        const stretch lesser = size_of(part) > size_of(longest) ? longest : part;
        if (size_of(part) > size_of(longest))
            longest = part;
        if (series->is_log && size_of(lesser) > tsg_max_excursion_fixes)
            NN_TRY(add_trip(series, lesser, growing));
        else
            growing->store->dropped[TSG_DROP_JUMPS] += size_of(lesser);
    }
    return add_trip(series, longest, growing);
}

/* The first long stay, or an empty stretch at the end. */
static stretch next_stay(stretch fixes, double stay_ms)
{
    for (stretch stay = {fixes.first, fixes.first}; stay.first < fixes.end; stay.first = stay.end) {
        while (stay.end < fixes.end && tsg_fix_distance_m(stay.first, stay.end) <= standing_radius_m)
            stay.end++;
        if ((double)ms_between(stay.first, stay.end - 1) > stay_ms)
            return stay;
    }
    return (stretch){fixes.end, fixes.end};
}

/* A stay's first fix ends a trip, and its last fix starts the next. */
static nn_status cut_at_stays(const tsg_series *series, stretch fixes, tsg_growing_store *growing)
{
    size_t *parked = &growing->store->dropped[TSG_DROP_PARKED_FIXES];
    const tsg_raw_fix *departure = fixes.first;
    for (stretch stay = next_stay(fixes, series->stay_ms); size_of(stay) > 0;
         stay = next_stay((stretch){stay.end - 1, fixes.end}, series->stay_ms)) {
        if (stay.first > departure)
            NN_TRY(cut_at_jumps(series, (stretch){departure, stay.first + 1}, growing));
        *parked += size_of(stay) - 1 - (stay.first > departure);
        departure = stay.end - 1;
    }
    if (departure == fixes.first || departure + 1 < fixes.end)
        return cut_at_jumps(series, (stretch){departure, fixes.end}, growing);
    ++*parked;
    return NN_OK;
}

static bool continues(const tsg_series *series, const tsg_raw_fix *a, const tsg_raw_fix *b)
{
    const double silence_ms = (double)ms_between(a, b);
    if (a->unoccupied != b->unoccupied)
        return false;
    return silence_ms <= series->gap_ms ||
           (!series->is_log && silence_ms <= max_pause_ms && tsg_fix_distance_m(a, b) <= standing_radius_m);
}

nn_status tsg_series_cut(const tsg_series *series, tsg_growing_store *growing)
{
    if (series->count == 0)
        return add_trip(series, (stretch){}, growing);
    const tsg_raw_fix *end = series->fixes + series->count;
    for (stretch run = {series->fixes, series->fixes}; run.first < end; run.first = run.end) {
        do
            run.end++;
        while (run.end < end && continues(series, run.end - 1, run.end));
        if (run.first->unoccupied && !series->keeps_all)
            growing->store->dropped[TSG_DROP_UNOCCUPIED_FIXES] += size_of(run);
        else
            NN_TRY(series->is_log ? cut_at_stays(series, run, growing) : cut_at_jumps(series, run, growing));
    }
    return NN_OK;
}
