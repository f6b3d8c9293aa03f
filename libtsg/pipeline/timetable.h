/* A calendar's departures, one after another: a Poisson process at the learned rates, given its expected count. */
#pragma once

#include "pipeline/model.h"
#include "train/random.h"

typedef struct tsg_timetable {
    const tsg_volume *volume;
    tsg_random random;
    double end_s;
    double expected;      /* Trips in the whole calendar, before it is scaled. */
    int64_t left;         /* Departures still to come. */
    double share_left;    /* Of `expected`, after the latest departure. */
    double slice_start_s; /* A slice is the part of an hour that lies in the calendar. This one has that departure. */
    double expected_before_slice;
} tsg_timetable;

/* Fails with NN_ERROR_ARGUMENT. */
[[nodiscard]] nn_status tsg_timetable_start(const tsg_model *model, const tsg_calendar *calendar, uint64_t seed,
                                            tsg_timetable *timetable);

/* A whole second, no earlier than the one before. Some departure must be left. */
double tsg_timetable_next(tsg_timetable *timetable);
