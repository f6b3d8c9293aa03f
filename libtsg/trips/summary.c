#include "trips/area.h"

#include <stdlib.h>
#include <string.h>

static int shortest_first(const void *left, const void *right)
{
    return *(const int32_t *)left - *(const int32_t *)right;
}

/* Of the middle steps of an even sample of the trips. */
static double median_step_s(const tsg_trips *trips)
{
    static constexpr size_t max_sample = 4096;
    const size_t size = trips->count < max_sample ? trips->count : max_sample;
    int32_t steps_ms[max_sample];
    for (size_t i = 0; i < size; i++) {
        const tsg_stored_trip *trip = &trips->trips[i * trips->count / size];
        const tsg_stored_fix *middle = &trip->fixes[trip->fix_count / 2];
        steps_ms[i] = middle->elapsed_ms - middle[-1].elapsed_ms;
    }
    qsort(steps_ms, size, sizeof *steps_ms, shortest_first);
    const int32_t median_ms = steps_ms[size / 2];
    return median_ms / 1000.0;
}

nn_status tsg_trips_summarize(const tsg_trips *trips, tsg_trips_summary *summary)
{
    *summary =
        (tsg_trips_summary){.trips = trips->count, .kept_share = trips->kept_share, .timezone = trips->zone.name};
    memcpy(summary->dropped, trips->dropped, sizeof summary->dropped);
    if (trips->count == 0)
        return NN_OK;
    int64_t last_ms = INT64_MIN;
    for (const tsg_stored_trip *trip = trips->trips; trip < trips->trips + trips->count; trip++) {
        const int64_t arrival_ms = trip->departure_ms + trip->fixes[trip->fix_count - 1].elapsed_ms;
        last_ms = arrival_ms > last_ms ? arrival_ms : last_ms;
        summary->fixes += (size_t)trip->fix_count;
    }
    summary->first_time_s = (double)trips->trips[0].departure_ms / 1000;
    summary->last_time_s = (double)last_ms / 1000;
    summary->median_step_s = median_step_s(trips);
    NN_TRY(tsg_trips_count_vehicles(trips, &summary->vehicles));
    return tsg_find_area(trips, summary);
}
