/* A series: the fixes that came under one id, before they are cleaned and cut into trips. */
#pragma once

#include "io/timestamp.h"
#include "trips/contents.h"

#include <math.h>

typedef struct tsg_raw_fix {
    int64_t time_ms : 48;
    int64_t days_if_mdy : 12; /* See tsg_timestamp. */
    uint64_t unoccupied : 1;
    uint64_t on_clock : 1; /* Likewise. */
    uint64_t at_edge : 1;  /* Of a sample: the fixes before or after it may be gone. */
    int32_t lon_e7, lat_e7;
} tsg_raw_fix;

static inline bool tsg_is_place(double lon, double lat)
{
    return lon >= -180 && lon <= 360 && lat >= -90 && lat <= 90 && (lon != 0 || lat != 0);
}

/* False for what cannot be a fix, NaN included. */
static inline bool tsg_raw_fix_of(tsg_timestamp time, double lon, double lat, bool unoccupied, tsg_raw_fix *fix)
{
    if (!tsg_is_place(lon, lat) || time.unix_ms < tsg_earliest_ms || time.unix_ms > tsg_latest_ms)
        return false;
    *fix = (tsg_raw_fix){.time_ms = time.unix_ms,
                         .days_if_mdy = time.days_if_mdy,
                         .unoccupied = unoccupied,
                         .on_clock = time.on_clock,
                         .lon_e7 = (int32_t)lrint((lon > 180 ? lon - 360 : lon) * tsg_units_per_degree),
                         .lat_e7 = (int32_t)lrint(lat * tsg_units_per_degree)};
    return true;
}

typedef struct tsg_series {
    tsg_raw_fix *fixes;
    size_t count, capacity;
    uint64_t luck; /* Random bits that follow from its ids, by which a sample is drawn. */
    uint32_t vehicle;
    bool has_many_trips;
    bool is_log; /* Nothing but the fixes marks its trips. */
    bool keeps_faults;
    bool keeps_all;     /* Also its empty runs and its lone fixes. */
    bool is_in_utc;     /* Whatever the time zone. */
    bool has_one_clock; /* Its times count on from the first, through any change of the clocks. */
    double gap_ms;      /* A longer time without a fix ends a trip. */
    double stay_ms;     /* Standing for longer ends a trip. */
} tsg_series;

constexpr size_t tsg_max_trip_fixes = 1'000'000;

double tsg_fix_distance_m(const tsg_raw_fix *a, const tsg_raw_fix *b);
/* Whether a vehicle could have gone from `a` to the later fix `b`. */
bool tsg_fix_reaches(const tsg_raw_fix *a, const tsg_raw_fix *b);

/* More fixes than this in a row are a real place, and no fault of the receiver. */
constexpr size_t tsg_max_excursion_fixes = 5;

/* In a total order, so that the order of the rows cannot matter. */
void tsg_sort_fixes(tsg_raw_fix fixes[], size_t count);
void tsg_series_to_utc(tsg_series *series, const tsg_zone *zone);

/* Sorts the fixes by time, and drops repeats and excursions unless it keeps its faults. */
void tsg_series_clean(tsg_series *series, size_t dropped[static TSG_DROP_COUNT]);

/* A store that is being filled. It has room for all fixes, and so they do not move. */
typedef struct tsg_growing_store {
    tsg_trips *store;
    size_t trip_capacity, fix_count;
} tsg_growing_store;

/* Cuts a cleaned series into trips, and adds them to the store. */
[[nodiscard]] nn_status tsg_series_cut(const tsg_series *series, tsg_growing_store *growing);
