#include "stage2/timing.h"

#include "grid/track.h"
#include "stage2/path.h"

#include <math.h>

/* 130 km/h, a motorway's. Stage 1 knows nothing of the entries and exits, so a dwell time can be too short for them. */
static constexpr float top_speed_m_per_s = 130 / 3.6F;

static double driving_time_s(tsg_visit visit, float length_m)
{
    return fmaxf(visit.dwell_s, length_m / top_speed_m_per_s);
}

nn_status tsg_time_trip(nn_context *context, const tsg_itinerary *itinerary, const tsg_point paths[], int points,
                        size_t index, tsg_traces *traces)
{
    size_t end = traces->starts[index];
    double entry_s = 0;
    double clock_s = 0; /* The time of the next point. */
    const tsg_point *path = paths;
    for (int i = 0; i < itinerary->visit_count; i++, path += points) {
        const float length_m = tsg_path_length_m(path, points);
        const double span_s = driving_time_s(itinerary->visits[i], length_m);
        /* One more for rounding, and two for the trip's ends. */
        const size_t most = end + (size_t)(span_s / tsg_track_step_s) + 3;
        NN_TRY(nn_reserve(context, (void *)&traces->points, &traces->point_capacity, most, sizeof *traces->points));
        tsg_path_cursor cursor = {.points = path, .count = points};
        while (clock_s < entry_s + span_s) {
            traces->points[end++] = tsg_path_advance(&cursor, (float)((clock_s - entry_s) / span_s) * length_m);
            clock_s += tsg_track_step_s;
        }
        entry_s += span_s;
    }
    /* The trip ends at its last gate, on the first tick that it has reached it by. */
    if (itinerary->visit_count > 0) {
        if (end == traces->starts[index])
            traces->points[end++] = paths[0];
        traces->points[end++] = paths[itinerary->visit_count * points - 1];
    }
    traces->starts[index + 1] = end;
    return NN_OK;
}

void tsg_traces_free(nn_context *context, tsg_traces *traces)
{
    nn_free(context, traces->points);
    nn_free(context, traces->starts);
    *traces = (tsg_traces){};
}
