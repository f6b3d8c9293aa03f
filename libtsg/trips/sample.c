/* Keeps a builder within its limit on fixes, by a fair sample of the trips.
 *
 * Each trip has a luck from 0 to 1 that follows from its ids, and is kept if that is under the kept share. The share
 * falls by fixed steps, and only when what is kept outgrows the limit. So the sample does not depend on the order of
 * the rows, nor on how they were divided among threads and ranks.
 *
 * A vehicle's log has no trips until it is cut. There, each span of three days has a luck, and a trip that touches a
 * span which is gone is left out. The spans start at another time for each vehicle, so that no hour suffers more. */
#include "trips/builder.h"

static constexpr double thinnings_to_halve = 8;
static constexpr size_t fixes_per_series = 8; /* What a trip's ids and its records in training cost. */
static constexpr int64_t span_ms = 3 * tsg_ms_per_day;
static constexpr size_t series_per_task = 256;

double tsg_builder_kept_share(const tsg_builder *builder)
{
    return exp2(-builder->thinnings / thinnings_to_halve);
}

static size_t load_of(const tsg_builder *builder)
{
    return builder->fix_count + fixes_per_series * builder->ids.count;
}

static bool is_lucky(uint64_t luck, double share)
{
    return (double)(luck >> 11) * 0x1p-53 < share;
}

static bool keeps_time(const tsg_series *series, int64_t time_ms, double share)
{
    const uint64_t span = ((uint64_t)(time_ms - 2 * tsg_earliest_ms) + series->luck % span_ms) / span_ms;
    return is_lucky(nn_random_bits(series->luck, span), share);
}

static void thin_log(tsg_series *series, double share)
{
    const int64_t reach_ms = (int64_t)fmin(series->gap_ms, (double)tsg_ms_per_day);
    size_t kept = 0;
    for (size_t i = 0; i < series->count; i++) {
        tsg_raw_fix fix = series->fixes[i];
        const int64_t time_ms = fix.time_ms;
        if (!keeps_time(series, time_ms, share))
            continue;
        fix.at_edge = !keeps_time(series, time_ms - reach_ms, share) || !keeps_time(series, time_ms + reach_ms, share);
        series->fixes[kept++] = fix;
    }
    series->count = kept;
}

static void thin_some(void *data, int64_t task, int)
{
    const tsg_builder *builder = data;
    const double share = tsg_builder_kept_share(builder);
    const size_t first = (size_t)task * series_per_task;
    for (size_t i = first; i < first + series_per_task && i < builder->ids.count; i++) {
        tsg_series *series = &builder->series[i];
        if (series->has_many_trips)
            thin_log(series, share);
        else if (!is_lucky(series->luck, share))
            series->count = 0;
    }
}

/* A log that is complete would otherwise keep the room of all its fixes for good. */
static nn_status shrink(nn_context *context, tsg_series *series)
{
    if (!series->has_many_trips || 4 * series->count >= 3 * series->capacity)
        return NN_OK;
    tsg_raw_fix *fixes = nn_resize(context, series->fixes, series->count, sizeof *fixes);
    if (!fixes)
        return NN_ERROR_MEMORY;
    series->fixes = fixes;
    series->capacity = series->count;
    return NN_OK;
}

/* Merging the series into an empty builder forgets those that have no fixes left, and their ids. */
static nn_status drop_unlucky(tsg_builder *builder)
{
    nn_parallel(builder->context, (int64_t)((builder->ids.count + series_per_task - 1) / series_per_task), thin_some,
                builder);
    tsg_builder old = *builder;
    memset(old.dropped, 0, sizeof old.dropped);
    builder->vehicles = builder->ids = (tsg_names){.context = builder->context};
    builder->series = nullptr;
    builder->series_capacity = builder->fix_count = 0;
    const nn_status status = tsg_builder_merge(builder, &old);
    tsg_builder_release_series(&old);
    NN_TRY(status);
    for (size_t i = 0; i < builder->ids.count; i++)
        NN_TRY(shrink(builder->context, &builder->series[i]));
    return NN_OK;
}

nn_status tsg_builder_thin(tsg_builder *builder)
{
    NN_TRY(builder->thinnings > 0 ? drop_unlucky(builder) : NN_OK);
    while (load_of(builder) > builder->options.max_fixes) {
        builder->thinnings++;
        NN_TRY(drop_unlucky(builder));
    }
    return NN_OK;
}

/* Waiting for an eighth more keeps the time of all thinnings in proportion to the input. */
bool tsg_builder_is_overfull(const tsg_builder *builder, size_t fix_count)
{
    return fix_count - fix_count / 8 > builder->options.max_fixes;
}

nn_status tsg_builder_stay_in_bounds(tsg_builder *builder)
{
    return tsg_builder_is_overfull(builder, load_of(builder)) ? tsg_builder_thin(builder) : NN_OK;
}
