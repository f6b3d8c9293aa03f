/* A series: the fixes that came under one id, before they are cleaned and cut into trips. */
#pragma once

#include "trips/contents.h"

typedef struct tsg_raw_fix {
    int64_t time_ms : 48;
    int64_t days_if_mdy : 12; /* See tsg_timestamp. */
    uint64_t unoccupied : 1;
    int32_t lon_e7, lat_e7;
} tsg_raw_fix;

typedef struct tsg_series {
    tsg_raw_fix *fixes;
    size_t count, capacity;
    uint32_t vehicle;
    bool is_log;    /* Nothing but the fixes marks its trips. */
    double gap_ms;  /* A longer time without a fix ends a trip. */
    double stay_ms; /* Standing for longer ends a trip. */
} tsg_series;

constexpr size_t tsg_max_trip_fixes = 1'000'000;

double tsg_fix_distance_m(const tsg_raw_fix *a, const tsg_raw_fix *b);
/* Whether a vehicle could have gone from `a` to the later fix `b`. */
bool tsg_fix_reaches(const tsg_raw_fix *a, const tsg_raw_fix *b);

/* More fixes than this in a row are a real place, and no fault of the receiver. */
constexpr size_t tsg_max_excursion_fixes = 5;

/* Sorts the fixes by time, and drops repeats and excursions. */
void tsg_series_clean(tsg_series *series, size_t dropped[static TSG_DROP_COUNT]);

/* A store that is being filled. It has room for all fixes, and so they do not move. */
typedef struct tsg_growing_store {
    tsg_trips *store;
    size_t trip_capacity, fix_count;
} tsg_growing_store;

/* Cuts a cleaned series into trips, and adds them to the store. */
[[nodiscard]] nn_status tsg_series_cut(const tsg_series *series, tsg_growing_store *growing);
