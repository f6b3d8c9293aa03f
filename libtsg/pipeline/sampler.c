/* Hands out a method's trips one at a time, as fixes with times and degrees. */
#include "pipeline/sampler.h"

#include "pipeline/period.h"
#include "pipeline/request.h"

#include <math.h>

static constexpr double shortest_step_s = 0.1;
static constexpr double longest_step_s = 3600;
/* Beyond this, trips no longer show which road they are on. */
static constexpr double most_noise = 100;

static nn_status check_requests(const tsg_model *model, const tsg_request requests[], size_t count)
{
    NN_TRY(tsg_check_takes_wishes(model, "takes no requests"));
    for (size_t i = 0; i < count; i++) {
        const nn_status status = tsg_request_check(model, &requests[i]);
        if (status != NN_OK)
            return nn_fail(model->context, status, "request %zu: %s", i, nn_error(model->context));
    }
    return NN_OK;
}

/* Settles which trips are to be made. */
static nn_status take_orders(tsg_sampler *sampler, const tsg_sample_options *options)
{
    const tsg_model *model = sampler->model;
    NN_TRY(tsg_request_check(model, &options->conditions));
    sampler->conditions = options->conditions;
    sampler->trip_count = TSG_ENDLESS;
    if (options->calendar && (options->requests || options->conditions.has_departure))
        return nn_fail(model->context, NN_ERROR_ARGUMENT,
                       "a calendar sets the departures itself, so it goes with no departure and no requests");
    if (options->calendar) {
        NN_TRY(tsg_timetable_start(model, options->calendar, options->seed, &sampler->timetable));
        sampler->has_calendar = true;
        sampler->trip_count = sampler->timetable.left;
    }
    if (options->requests) {
        NN_TRY(check_requests(model, options->requests, options->request_count));
        sampler->requests = options->requests;
        sampler->trip_count = (int64_t)options->request_count;
    }
    return NN_OK;
}

static nn_status start(tsg_sampler *sampler, const tsg_sample_options *options)
{
    nn_context *context = sampler->model->context;
    const tsg_driver_options driving = {options->seed, options->step_s, options->noise ? *options->noise : 1};
    if (driving.step_s != 0 && !(driving.step_s >= shortest_step_s && driving.step_s <= longest_step_s))
        return nn_fail(context, NN_ERROR_ARGUMENT, "the step must be from 0.1 to 3600 seconds");
    if (!(driving.noise >= 0 && driving.noise <= most_noise))
        return nn_fail(context, NN_ERROR_ARGUMENT, "the noise must be from 0 to %.0f", most_noise);
    if (driving.noise != 1)
        NN_TRY(tsg_check_takes_wishes(sampler->model, "has no GPS noise to scale"));
    NN_TRY(take_orders(sampler, options));
    NN_TRY(sampler->method->start(sampler->model, driving, &sampler->maker, &sampler->capacity));
    sampler->wishes = nn_alloc(context, sampler->capacity, sizeof *sampler->wishes);
    sampler->departures_s = nn_alloc(context, sampler->capacity, sizeof *sampler->departures_s);
    return sampler->wishes && sampler->departures_s ? NN_OK : NN_ERROR_MEMORY;
}

nn_status tsg_sampler_create(const tsg_model *model, const tsg_sample_options *options, tsg_sampler **sampler)
{
    *sampler = nullptr;
    const tsg_sample_options chosen = options ? *options : (tsg_sample_options){};
    tsg_sampler *made = nn_alloc(model->context, 1, sizeof *made);
    if (!made)
        return NN_ERROR_MEMORY;
    *made = (tsg_sampler){.model = model, .method = model->settings.preset->method, .seed = chosen.seed};
    const nn_status status = start(made, &chosen);
    if (status == NN_OK)
        *sampler = made;
    else
        tsg_sampler_destroy(made);
    return status;
}

void tsg_sampler_destroy(tsg_sampler *sampler)
{
    if (!sampler)
        return;
    nn_context *context = sampler->model->context;
    if (sampler->maker)
        sampler->method->stop(context, sampler->maker);
    nn_free(context, sampler->wishes);
    nn_free(context, sampler->departures_s);
    nn_free(context, sampler->fixes);
    nn_free(context, sampler->visits.items);
    nn_free(context, sampler);
}

int64_t tsg_sampler_trip_count(const tsg_sampler *sampler)
{
    return sampler->trip_count;
}

/* A failure changes nothing, so the caller may try again. */
static nn_status make_batch(tsg_sampler *sampler)
{
    const size_t first = (size_t)sampler->next_batch;
    const size_t left = (size_t)(sampler->trip_count - sampler->next_batch);
    /* The first trip should come soon. */
    const size_t size = sampler->next_trip == 0 ? sampler->capacity / 4 : sampler->capacity;
    const size_t count = left < size ? left : size;
    tsg_timetable timetable = sampler->timetable;
    for (size_t i = 0; i < count; i++) {
        tsg_request own = sampler->requests ? sampler->requests[first + i] : (tsg_request){};
        if (sampler->has_calendar)
            own = (tsg_request){.has_departure = true,
                                .departure_s =
                                    tsg_zone_even_time_s(&sampler->model->zone, tsg_timetable_next(&timetable))};
        const tsg_request request = tsg_request_filled(own, &sampler->conditions);
        sampler->wishes[i] = tsg_wish_of(sampler->model, &request);
        sampler->departures_s[i] = request.has_departure ? request.departure_s : NAN;
    }
    NN_TRY(sampler->method->make(sampler->maker, first, sampler->wishes, count));
    sampler->timetable = timetable;
    sampler->batch_start = sampler->next_batch;
    sampler->next_batch += (int64_t)count;
    return NN_OK;
}

static double departure_of(const tsg_sampler *sampler, size_t slot, const tsg_driven_trip *trip)
{
    if (!isnan(sampler->departures_s[slot]))
        return sampler->departures_s[slot];
    tsg_random random = {.key = tsg_random_key(sampler->seed, "departure"), .drawn = (uint64_t)sampler->next_trip};
    return tsg_zone_even_time_s(&sampler->model->zone, tsg_departure_in_period(&sampler->model->info, trip->week_time_s,
                                                                               tsg_random_unit(&random)));
}

nn_status tsg_sampler_next(tsg_sampler *sampler, tsg_trip *trip)
{
    const tsg_model *model = sampler->model;
    sampler->has_trip = false;
    if (sampler->next_trip == sampler->trip_count)
        return nn_fail(model->context, NN_ERROR_ARGUMENT, "the sampler has made all its trips");
    if (sampler->next_trip >= sampler->next_batch)
        NN_TRY(make_batch(sampler));
    const size_t slot = (size_t)(sampler->next_trip - sampler->batch_start);
    tsg_driven_trip made;
    NN_TRY(sampler->method->take(sampler->maker, slot, &made));
    NN_TRY(nn_reserve(model->context, (void *)&sampler->fixes, &sampler->fix_capacity, made.count, sizeof(tsg_fix)));

    const double departure_s = departure_of(sampler, slot, &made);
    for (size_t i = 0; i < made.count; i++) {
        tsg_fix *fix = &sampler->fixes[i];
        fix->time_s = departure_s + made.points[i].elapsed_s;
        tsg_frame_unproject(&model->frame, made.points[i].point, &fix->lon, &fix->lat);
    }
    sampler->next_trip++;
    sampler->has_trip = true;
    *trip = (tsg_trip){.fixes = sampler->fixes, .fix_count = made.count};
    return NN_OK;
}

nn_status tsg_sampler_skip(tsg_sampler *sampler, int64_t count)
{
    if (count < 0 || count > sampler->trip_count - sampler->next_trip)
        return nn_fail(sampler->model->context, NN_ERROR_ARGUMENT, "the sampler has fewer trips left to pass over");
    sampler->has_trip = false;
    sampler->next_trip += count;
    const int64_t start = sampler->next_trip - sampler->next_trip % tsg_shift_trips;
    for (int64_t i = sampler->next_batch; sampler->has_calendar && i < start; i++)
        tsg_timetable_next(&sampler->timetable);
    sampler->next_batch = start > sampler->next_batch ? start : sampler->next_batch;
    return NN_OK;
}

nn_status tsg_sampler_latest(const tsg_sampler *sampler, size_t *slot)
{
    *slot = (size_t)(sampler->next_trip - 1 - sampler->batch_start);
    return sampler->has_trip ? NN_OK : nn_fail(sampler->model->context, NN_ERROR_ARGUMENT, "ask for a trip first");
}

nn_status tsg_sampler_route(tsg_sampler *sampler, const tsg_road_visit **visits, size_t *count)
{
    NN_TRY(tsg_check_takes_wishes(sampler->model, "knows of no roads, so it gives no routes"));
    size_t slot = 0;
    NN_TRY(tsg_sampler_latest(sampler, &slot));
    NN_TRY(sampler->method->visits(sampler->maker, slot, &sampler->visits));
    for (size_t i = 0; i < sampler->visits.count; i++)
        sampler->visits.items[i].entry.time_s += sampler->fixes[0].time_s;
    *visits = sampler->visits.items;
    *count = sampler->visits.count;
    return NN_OK;
}

double tsg_sampler_dwell_left_out(const tsg_sampler *sampler)
{
    return sampler->method->dwell_left_out ? sampler->method->dwell_left_out(sampler->maker) : 0;
}
