/* Merges a sampler's trips into one stream of fixes. It holds those that are under way, and the next to depart. */
#include "pipeline/request.h"

#include <math.h>
#include <string.h>

/* Below this, the way between two fixes is mostly GPS noise and shows no heading. */
static constexpr double creeping_m_per_s = 0.7;

typedef struct vehicle {
    int64_t trip_id;
    tsg_fix *fixes;
    size_t fix_count, next;
    double heading_deg;
} vehicle;

struct tsg_fleet {
    const tsg_model *model;
    tsg_sampler *sampler;
    tsg_trip drawn;    /* From the sampler, and not yet among the vehicles. */
    int64_t admitted;  /* Trips. */
    int64_t departed;  /* Of those, all but one at most. */
    vehicle *vehicles; /* A binary heap, with the earliest next fix first. */
    size_t count, capacity;
};

static bool is_earlier(const vehicle *a, const vehicle *b)
{
    const double a_s = a->fixes[a->next].time_s;
    const double b_s = b->fixes[b->next].time_s;
    return a_s < b_s || (a_s == b_s && a->trip_id < b->trip_id);
}

static void push(tsg_fleet *fleet, vehicle v)
{
    size_t place = fleet->count++;
    for (; place > 0 && is_earlier(&v, &fleet->vehicles[(place - 1) / 2]); place = (place - 1) / 2)
        fleet->vehicles[place] = fleet->vehicles[(place - 1) / 2];
    fleet->vehicles[place] = v;
}

static vehicle pop(tsg_fleet *fleet)
{
    vehicle *heap = fleet->vehicles;
    const vehicle first = heap[0];
    const vehicle last = heap[--fleet->count];
    size_t place = 0;
    for (size_t child = 1; child < fleet->count; place = child, child = 2 * child + 1) {
        child += child + 1 < fleet->count && is_earlier(&heap[child + 1], &heap[child]);
        if (!is_earlier(&heap[child], &last))
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return first;
}

typedef struct motion {
    double speed_m_per_s, heading_deg;
} motion;

/* From one fix to the next. */
static motion motion_after(const tsg_fix *fix)
{
    constexpr double radians = M_PI / 180;
    const double north_m = (fix[1].lat - fix->lat) * tsg_metres_per_degree;
    const double east_m = remainder(fix[1].lon - fix->lon, 360) * tsg_metres_per_degree * cos(fix->lat * radians);
    return (motion){sqrt(east_m * east_m + north_m * north_m) / (fix[1].time_s - fix->time_s),
                    fmod(atan2(east_m, north_m) / radians + 360, 360)};
}

/* A vehicle that waits at first faces the way that it will go. */
static double first_heading_deg(const tsg_trip *trip)
{
    size_t i = 0;
    while (i + 2 < trip->fix_count && motion_after(&trip->fixes[i]).speed_m_per_s < creeping_m_per_s)
        i++;
    return motion_after(&trip->fixes[i]).heading_deg;
}

/* A failure loses no trip, so the caller may try again. */
static nn_status admit(tsg_fleet *fleet)
{
    nn_context *context = fleet->model->context;
    const tsg_trip *trip = &fleet->drawn;
    NN_TRY(trip->fixes ? NN_OK : tsg_sampler_next(fleet->sampler, &fleet->drawn));
    NN_TRY(nn_reserve(context, &fleet->vehicles, &fleet->capacity, fleet->count + 1, sizeof *fleet->vehicles));
    tsg_fix *fixes = nn_resize(context, nullptr, trip->fix_count, sizeof *fixes);
    if (!fixes)
        return NN_ERROR_MEMORY;
    memcpy(fixes, trip->fixes, trip->fix_count * sizeof *fixes);
    push(fleet, (vehicle){fleet->admitted++, fixes, trip->fix_count, .heading_deg = first_heading_deg(trip)});
    fleet->drawn = (tsg_trip){};
    return NN_OK;
}

bool tsg_fleet_is_done(const tsg_fleet *fleet)
{
    return fleet->count == 0 && fleet->admitted == tsg_sampler_trip_count(fleet->sampler);
}

nn_status tsg_fleet_next(tsg_fleet *fleet, tsg_fleet_fix *next)
{
    if (tsg_fleet_is_done(fleet))
        return nn_fail(fleet->model->context, NN_ERROR_ARGUMENT, "the fleet has made all its trips");
    if (fleet->departed == fleet->admitted && fleet->admitted < tsg_sampler_trip_count(fleet->sampler))
        NN_TRY(admit(fleet));
    vehicle v = pop(fleet);
    const motion latest = motion_after(&v.fixes[v.next > 0 ? v.next - 1 : 0]);
    if (latest.speed_m_per_s >= creeping_m_per_s)
        v.heading_deg = latest.heading_deg;
    *next = (tsg_fleet_fix){.trip_id = v.trip_id,
                            .fix = v.fixes[v.next],
                            .speed_m_per_s = latest.speed_m_per_s,
                            .heading_deg = v.heading_deg,
                            .is_first = v.next == 0,
                            .is_last = v.next + 1 == v.fix_count};
    fleet->departed += next->is_first;
    v.next++;
    if (next->is_last)
        nn_free(fleet->model->context, v.fixes);
    else
        push(fleet, v);
    return NN_OK;
}

static nn_status check_order(const tsg_model *model, const tsg_sample_options *options)
{
    if (!options->calendar && !options->requests)
        return nn_fail(model->context, NN_ERROR_ARGUMENT, "a fleet needs a calendar or requests");
    double latest_s = -INFINITY;
    for (size_t i = 0; options->requests && i < options->request_count; i++) {
        const tsg_request request = tsg_request_filled(options->requests[i], &options->conditions);
        if (!request.has_departure || request.departure_s < latest_s)
            return nn_fail(model->context, NN_ERROR_ARGUMENT,
                           "request %zu: a fleet needs every departure, in order of time", i);
        latest_s = request.departure_s;
    }
    return NN_OK;
}

nn_status tsg_fleet_create(const tsg_model *model, const tsg_sample_options *options, tsg_fleet **fleet)
{
    *fleet = nullptr;
    NN_TRY(check_order(model, options));
    tsg_sampler *sampler = nullptr;
    NN_TRY(tsg_sampler_create(model, options, &sampler));
    *fleet = nn_alloc(model->context, 1, sizeof **fleet);
    if (!*fleet) {
        tsg_sampler_destroy(sampler);
        return NN_ERROR_MEMORY;
    }
    **fleet = (tsg_fleet){.model = model, .sampler = sampler};
    return NN_OK;
}

void tsg_fleet_destroy(tsg_fleet *fleet)
{
    if (!fleet)
        return;
    nn_context *context = fleet->model->context;
    for (size_t i = 0; i < fleet->count; i++)
        nn_free(context, fleet->vehicles[i].fixes);
    nn_free(context, fleet->vehicles);
    tsg_sampler_destroy(fleet->sampler);
    nn_free(context, fleet);
}
