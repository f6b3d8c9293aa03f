/* Collects fixes in series, in any order, and turns them into a store. */
#pragma once

#include "parallel/team.h"
#include "trips/names.h"
#include "trips/series.h"

struct tsg_builder {
    nn_context *context;
    tsg_read_options options; /* With the defaults filled in. */
    tsg_zone zone;
    tsg_names vehicles; /* An empty name is an unknown vehicle. */
    tsg_names ids;      /* Numbers the series. */
    tsg_series *series;
    size_t series_capacity;
    size_t fix_count;
    uint32_t added_trips; /* By tsg_builder_add(). */
    int thinnings;        /* How often the sample has been made smaller. */
    bool month_first;     /* Settles the dates that were ambiguous when they were added. */
    bool lacks_times;
    size_t dropped[TSG_DROP_COUNT];
};

/* What tells one series from another. The texts may be empty, but not null. */
typedef struct tsg_series_id {
    tsg_text vehicle, trip;
    uint32_t scope;              /* Keeps equal ids apart, such as those of two files. */
    bool has_many_trips, is_log; /* For a new one. */
} tsg_series_id;

/* Finds or starts the series. It moves at the next call. */
[[nodiscard]] nn_status tsg_builder_series(tsg_builder *builder, tsg_series_id id, tsg_series **series);

/* A place that cannot be a fix (NaN included) is counted and left out, unless the series keeps its faults. */
[[nodiscard]] nn_status tsg_builder_append(tsg_builder *builder, tsg_series *series, tsg_timestamp time, double lon,
                                           double lat, bool unoccupied);
[[nodiscard]] nn_status tsg_builder_extend(tsg_builder *builder, tsg_series *series, const tsg_raw_fix fixes[],
                                           size_t count);
/* For `count` more fixes, which spares a series growing by steps. */
[[nodiscard]] nn_status tsg_builder_make_room(const tsg_builder *builder, tsg_series *series, size_t count);

void tsg_builder_release_series(tsg_builder *builder);

/* ---- merge.c ---- */

/* Moves all of `later` in, as if it had been added here. It must still be destroyed. */
[[nodiscard]] nn_status tsg_builder_merge(tsg_builder *builder, tsg_builder *later);
/* The same between ranks. */
[[nodiscard]] nn_status tsg_builder_pack(const tsg_builder *builder, tsg_parcel *parcel);
[[nodiscard]] nn_status tsg_builder_unpack(tsg_builder *builder, tsg_parcel *parcel);

/* ---- sample.c ---- */

/* Whether so many would be well past the limit on fixes. */
bool tsg_builder_is_overfull(const tsg_builder *builder, size_t fix_count);
/* Thins the series if they are. Pointers to them do not survive it. */
[[nodiscard]] nn_status tsg_builder_stay_in_bounds(tsg_builder *builder);
/* Drops all that is outside the sample, and makes that smaller until it is within the limit. */
[[nodiscard]] nn_status tsg_builder_thin(tsg_builder *builder);
double tsg_builder_kept_share(const tsg_builder *builder);
