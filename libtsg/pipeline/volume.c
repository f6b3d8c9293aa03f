#include "pipeline/volume.h"

#include "pipeline/period.h"
#include "trips/store.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char entry_name[] = "calendar.trips_per_hour";
/* Far above any fleet's, and low enough for a century of them to be counted exactly. */
static constexpr double most_trips_per_hour = 1e9;
/* In one pool, a vehicle counts for at most this many times the trips of the min_support-th most frequent one. It is
 * enough for the differences within a fleet, and flattens a weekly habit. */
static constexpr uint64_t most_lead = 2;

/* Hours that lack support are pooled with the others that do, in ever wider circles: an hour's pool is
 * (hour % cycle) / width. So they join the hours beside them, then the same hours of the other days, then all. */
static const struct {
    int cycle, width;
} poolings[] = {{tsg_week_hours, 1}, {tsg_week_hours, 3}, {24, 1}, {24, 3}, {24, 6}, {24, 24}};

typedef struct tally {
    uint64_t *departures; /* vehicle * tsg_week_hours + hour, sorted. */
    size_t count;
    uint64_t *per_vehicle; /* Scratch, of the same size. */
    size_t min_support;
    double occurrences[tsg_week_hours]; /* How often the period holds each hour. */
    bool settled[tsg_week_hours];
    tsg_volume volume;
} tally;

int tsg_week_hour(double time_s)
{
    return (int)(tsg_week_time_s(time_s) / tsg_hour_s);
}

static int descending(const void *a, const void *b)
{
    return (*(const uint64_t *)a < *(const uint64_t *)b) - (*(const uint64_t *)a > *(const uint64_t *)b);
}

static void list_departures(const tsg_trips *trips, const tsg_model_info *info, tally *counted)
{
    for (size_t b = 0; b < tsg_trips_block_count(trips); b++) {
        const tsg_trip_block block = tsg_trips_block(trips, b);
        for (size_t i = 0; i < block.count; i++) {
            const double time_s = (double)block.trips[i].departure_ms / 1000;
            const bool apart = info->independent_trips || block.trips[i].vehicle < 0;
            const uint64_t vehicle = apart ? block.first + i : (uint64_t)block.trips[i].vehicle;
            if (time_s >= info->period_start_s && time_s < info->period_end_s)
                counted->departures[counted->count++] = vehicle * tsg_week_hours + (uint64_t)tsg_week_hour(time_s);
        }
    }
    qsort(counted->departures, counted->count, sizeof *counted->departures, descending);

    const int64_t hours = llround((info->period_end_s - info->period_start_s) / tsg_hour_s);
    const int64_t whole_weeks = hours / tsg_week_hours;
    for (int i = 0; i < tsg_week_hours; i++)
        counted->occurrences[(tsg_week_hour(info->period_start_s) + i) % tsg_week_hours] =
            (double)(whole_weeks + (i < hours % tsg_week_hours));
}

/* The trips in these hours, with no vehicle far ahead of the others; or 0 if they are from too few vehicles. */
static double supported_trips(tally *counted, const bool in_pool[])
{
    size_t vehicles = 0;
    uint64_t latest = UINT64_MAX;
    for (size_t i = 0; i < counted->count; i++) {
        if (!in_pool[counted->departures[i] % tsg_week_hours])
            continue;
        const uint64_t vehicle = counted->departures[i] / tsg_week_hours;
        if (vehicle != latest)
            counted->per_vehicle[vehicles++] = 0;
        counted->per_vehicle[vehicles - 1]++;
        latest = vehicle;
    }
    if (vehicles < counted->min_support)
        return 0;
    qsort(counted->per_vehicle, vehicles, sizeof *counted->per_vehicle, descending);
    const uint64_t most = most_lead * counted->per_vehicle[counted->min_support - 1];
    uint64_t trips = 0;
    for (size_t i = 0; i < vehicles; i++)
        trips += counted->per_vehicle[i] < most ? counted->per_vehicle[i] : most;
    return (double)trips;
}

static void settle_pool(tally *counted, int cycle, int width, int pool)
{
    bool in_pool[tsg_week_hours];
    double occurrences = 0;
    for (int hour = 0; hour < tsg_week_hours; hour++) {
        in_pool[hour] = hour % cycle / width == pool && !counted->settled[hour] && counted->occurrences[hour] > 0;
        occurrences += in_pool[hour] ? counted->occurrences[hour] : 0;
    }
    const double trips = occurrences > 0 ? supported_trips(counted, in_pool) : 0;
    for (int hour = 0; hour < tsg_week_hours && trips > 0; hour++)
        if (in_pool[hour]) {
            counted->volume.trips_per_hour[hour] = trips / occurrences;
            counted->settled[hour] = true;
        }
}

/* What the pools left out is spread over the week, in proportion; or evenly, if they left nothing. */
static void scale_to(tally *counted, double trips)
{
    double *rates = counted->volume.trips_per_hour;
    const bool even = tsg_volume_per_week(&counted->volume) == 0;
    double explained = 0;
    for (int hour = 0; hour < tsg_week_hours; hour++) {
        if (even)
            rates[hour] = counted->occurrences[hour] > 0;
        explained += rates[hour] * counted->occurrences[hour];
    }
    for (int hour = 0; hour < tsg_week_hours; hour++)
        rates[hour] *= trips / explained;
}

/* An hour that the period lacks is like the same hour of the days that it has. */
static void fill_unseen_days(tally *counted)
{
    double *rates = counted->volume.trips_per_hour;
    for (int of_day = 0; of_day < 24; of_day++) {
        double trips = 0;
        double occurrences = 0;
        for (int hour = of_day; hour < tsg_week_hours; hour += 24) {
            trips += rates[hour] * counted->occurrences[hour];
            occurrences += counted->occurrences[hour];
        }
        for (int hour = of_day; hour < tsg_week_hours && occurrences > 0; hour += 24)
            if (counted->occurrences[hour] == 0)
                rates[hour] = trips / occurrences;
    }
}

nn_status tsg_volume_learn(const tsg_trips *trips, const tsg_model_info *info, double weight, nn_archive *archive)
{
    nn_context *context = tsg_trips_context(trips);
    const size_t count = tsg_trips_count(trips);
    uint64_t *room = nn_alloc(context, 2 * count, sizeof *room);
    if (!room)
        return NN_ERROR_MEMORY;
    tally counted = {.departures = room, .per_vehicle = room + count, .min_support = (size_t)info->min_support};
    list_departures(trips, info, &counted);
    for (size_t i = 0; i < sizeof poolings / sizeof *poolings; i++)
        for (int pool = 0; pool < poolings[i].cycle / poolings[i].width; pool++)
            settle_pool(&counted, poolings[i].cycle, poolings[i].width, pool);
    nn_free(context, room);
    scale_to(&counted, weight * (double)counted.count);
    fill_unseen_days(&counted);
    return nn_archive_add(archive,
                          (nn_entry){entry_name, NN_F64, NN_SHAPE(tsg_week_hours), counted.volume.trips_per_hour});
}

nn_status tsg_volume_load(nn_context *context, const nn_archive *archive, tsg_volume *volume)
{
    nn_entry entry;
    NN_TRY(nn_archive_find(archive, entry_name, NN_F64, &entry));
    if (entry.shape.rank != 1 || nn_shape_size(entry.shape) != tsg_week_hours)
        return nn_fail(context, NN_ERROR_DATA, "%s does not have one number for each hour of the week", entry_name);
    memcpy(volume->trips_per_hour, entry.data, sizeof volume->trips_per_hour);
    for (int hour = 0; hour < tsg_week_hours; hour++)
        if (!(volume->trips_per_hour[hour] >= 0 && volume->trips_per_hour[hour] <= most_trips_per_hour))
            return nn_fail(context, NN_ERROR_DATA, "%s is out of range", entry_name);
    return NN_OK;
}

double tsg_volume_per_week(const tsg_volume *volume)
{
    double trips = 0;
    for (int hour = 0; hour < tsg_week_hours; hour++)
        trips += volume->trips_per_hour[hour];
    return trips;
}
