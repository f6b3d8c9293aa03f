/* The inside of a sampler. */
#pragma once

#include "pipeline/timetable.h"

struct tsg_sampler {
    const tsg_model *model;
    const tsg_method *method;
    void *maker;
    uint64_t seed;
    int64_t next_trip, batch_start, next_batch, trip_count;
    tsg_request conditions;
    const tsg_request *requests;
    bool has_calendar;
    tsg_timetable timetable;

    size_t capacity;      /* Of a batch. */
    tsg_wish *wishes;     /* For each trip of the batch. */
    double *departures_s; /* Likewise. NaN where it is open. */
    tsg_fix *fixes;
    size_t fix_capacity;
    bool has_trip; /* Whether the latest call gave one. */
    tsg_road_visits visits;
};

/* The place in its batch of the trip that the latest call gave. Fails if that gave none. */
[[nodiscard]] nn_status tsg_sampler_latest(const tsg_sampler *sampler, size_t *slot);
