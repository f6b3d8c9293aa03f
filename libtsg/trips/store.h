/* The trip store: integer coordinates and times, in an order that does not depend on the files'. */
#pragma once

#include "geo/frame.h"
#include "io/zone.h"

constexpr double tsg_units_per_degree = 1e7;

typedef struct tsg_stored_fix {
    int32_t lon_e7, lat_e7;
    int32_t elapsed_ms; /* Since the trip's departure. Strictly rising, unless the store has faults. */
} tsg_stored_fix;

static inline tsg_point tsg_fix_point(const tsg_frame *frame, tsg_stored_fix fix)
{
    return tsg_frame_project(frame, fix.lon_e7 / tsg_units_per_degree, fix.lat_e7 / tsg_units_per_degree);
}

/* Two fixes or more. */
typedef struct tsg_stored_trip {
    int64_t departure_ms; /* Unix time. */
    int32_t vehicle;      /* Counts from 0; -1 where the data has no vehicle ids. */
    int32_t fix_count;
    const tsg_stored_fix *fixes;
} tsg_stored_trip;

/* Consecutive trips, valid while the store is. */
typedef struct tsg_trip_block {
    size_t first, count;
    const tsg_stored_trip *trips;
} tsg_trip_block;

size_t tsg_trips_count(const tsg_trips *trips);
size_t tsg_trips_block_count(const tsg_trips *trips);
tsg_trip_block tsg_trips_block(const tsg_trips *trips, size_t index);

nn_context *tsg_trips_context(const tsg_trips *trips);
/* Above every vehicle's number. */
size_t tsg_trips_vehicle_limit(const tsg_trips *trips);
const tsg_zone *tsg_trips_zone(const tsg_trips *trips);
/* Turns the departures into times on the zone's clock, which is what daily patterns follow. */
void tsg_trips_to_clock(tsg_trips *trips);
/* See tsg_cleaning. */
bool tsg_trips_have_faults(const tsg_trips *trips);
bool tsg_trips_have_times(const tsg_trips *trips);
/* Whether any row, or any fix for its time, could not be read. */
bool tsg_trips_lack_rows(const tsg_trips *trips);
/* The `max_fixes` that they were read with, or the largest size_t; and the share of the trips that it left. */
size_t tsg_trips_fix_limit(const tsg_trips *trips);
double tsg_trips_kept_share(const tsg_trips *trips);
/* With those that were left out whole. */
size_t tsg_trips_read_count(const tsg_trips *trips);
/* 0 where the data has no vehicle ids. */
[[nodiscard]] nn_status tsg_trips_count_vehicles(const tsg_trips *trips, size_t *count);

/* Numbers the vehicles in the order of their first trips, which leaves no trace of their ids or of any that are gone.
 */
[[nodiscard]] nn_status tsg_trips_renumber_vehicles(tsg_trips *trips);

/* The trips for which `keep` is true, in the same order. It is called once for each trip, in order. A selection
 * shares the fixes and the vehicle numbers of the store that was read or built, which must outlive it; selections
 * in between need not. */
[[nodiscard]] nn_status tsg_trips_select(const tsg_trips *trips, bool (*keep)(void *data, const tsg_stored_trip *trip),
                                         void *data, tsg_trips **selection);
