#include "trips/builder.h"

#include <math.h>

static constexpr double default_input_step_s = 15; /* Porto's. */
/* Well above the slowest usual sampling (2 min) and the longest red light. */
static constexpr double default_gap_s = 300;
static constexpr double default_stay_s = 300;

nn_status tsg_builder_create(nn_context *context, const tsg_read_options *options, tsg_builder **builder)
{
    *builder = nullptr;
    tsg_read_options chosen = options ? *options : (tsg_read_options){};
    if (!(chosen.gap_s >= 0 && chosen.stay_s >= 0))
        return nn_fail(context, NN_ERROR_ARGUMENT, "the gap and the stay must be positive");
    if (chosen.input_step_s != 0 && !(chosen.input_step_s >= 0.001 && chosen.input_step_s <= 86'400))
        return nn_fail(context, NN_ERROR_ARGUMENT, "the input step must lie between 0.001 and 86400 s");
    if (chosen.max_fixes > 0 && chosen.max_fixes < UINT64_MAX && chosen.cleaning != TSG_CLEAN)
        return nn_fail(context, NN_ERROR_ARGUMENT, "only trips that are cleaned can be limited to a sample");
    chosen.max_fixes = chosen.max_fixes > 0 ? chosen.max_fixes : UINT64_MAX;
    chosen.input_step_s = chosen.input_step_s > 0 ? chosen.input_step_s : default_input_step_s;
    chosen.gap_s = chosen.gap_s > 0 ? chosen.gap_s : default_gap_s;
    chosen.stay_s = chosen.stay_s > 0 ? chosen.stay_s : default_stay_s;
    *builder = nn_alloc(context, 1, sizeof **builder);
    if (!*builder)
        return NN_ERROR_MEMORY;
    **builder =
        (tsg_builder){.context = context, .options = chosen, .vehicles.context = context, .ids.context = context};
    const nn_status status = chosen.timezone ? tsg_zone_find(context, chosen.timezone, &(*builder)->zone) : NN_OK;
    if (status != NN_OK) {
        tsg_builder_destroy(*builder);
        *builder = nullptr;
    }
    return status;
}

void tsg_builder_release_series(tsg_builder *builder)
{
    for (size_t i = 0; i < builder->ids.count; i++)
        nn_free(builder->context, builder->series[i].fixes);
    nn_free(builder->context, builder->series);
    tsg_names_release(&builder->vehicles);
    tsg_names_release(&builder->ids);
    builder->vehicles = builder->ids = (tsg_names){.context = builder->context};
    builder->series = nullptr;
    builder->series_capacity = builder->fix_count = 0;
}

void tsg_builder_destroy(tsg_builder *builder)
{
    if (!builder)
        return;
    tsg_builder_release_series(builder);
    nn_free(builder->context, (void *)builder->zone.eras);
    nn_free(builder->context, builder);
}

nn_status tsg_builder_series(tsg_builder *builder, tsg_series_id id, tsg_series **series)
{
    const size_t known = builder->ids.count;
    if (known == builder->series_capacity)
        NN_TRY(nn_reserve(builder->context, (void *)&builder->series, &builder->series_capacity, known + 1,
                          sizeof *builder->series));
    uint32_t vehicle = 0;
    uint32_t number = 0;
    NN_TRY(tsg_names_number(&builder->vehicles, 0, id.vehicle, &vehicle));
    NN_TRY(tsg_names_number(&builder->ids, (uint64_t)id.scope << 32 | vehicle, id.trip, &number));
    *series = &builder->series[number];
    if (number != known)
        return NN_OK;
    const tsg_read_options *options = &builder->options;
    const bool as_written = options->cleaning == TSG_AS_WRITTEN;
    **series = (tsg_series){.luck = tsg_names_hash(tsg_names_hash(id.scope, id.vehicle), id.trip),
                            .vehicle = vehicle,
                            .has_many_trips = id.has_many_trips,
                            .is_log = id.is_log,
                            .keeps_faults = as_written || (options->cleaning == TSG_KEEP_FAULTS && !id.is_log),
                            .keeps_all = as_written,
                            .gap_ms = as_written && !id.is_log ? (double)tsg_ms_per_day : options->gap_s * 1000,
                            .stay_ms = options->stay_s * 1000};
    return NN_OK;
}

nn_status tsg_builder_make_room(const tsg_builder *builder, tsg_series *series, size_t count)
{
    return nn_reserve(builder->context, (void *)&series->fixes, &series->capacity, series->count + count,
                      sizeof *series->fixes);
}

nn_status tsg_builder_extend(tsg_builder *builder, tsg_series *series, const tsg_raw_fix fixes[], size_t count)
{
    if (series->count + count > series->capacity)
        NN_TRY(tsg_builder_make_room(builder, series, count));
    for (size_t i = 0; i < count; i++)
        series->fixes[series->count + i] = fixes[i];
    series->count += count;
    builder->fix_count += count;
    return NN_OK;
}

nn_status tsg_builder_append(tsg_builder *builder, tsg_series *series, tsg_timestamp time, double lon, double lat,
                             bool unoccupied)
{
    tsg_raw_fix fix;
    if (tsg_raw_fix_of(time, lon, lat, unoccupied, &fix))
        return tsg_builder_extend(builder, series, &fix, 1);
    if (series->keeps_faults && tsg_raw_fix_of(time, 1, 1, unoccupied, &fix)) {
        fix.lon_e7 = fix.lat_e7 = 0;
        return tsg_builder_extend(builder, series, &fix, 1);
    }
    builder->dropped[TSG_DROP_BAD_FIXES]++;
    return NN_OK;
}

nn_status tsg_builder_add(tsg_builder *builder, const tsg_trip *trip)
{
    const tsg_series_id id = {.vehicle = tsg_text_of(trip->vehicle ? trip->vehicle : ""),
                              .trip = tsg_text_of(""),
                              .scope = builder->added_trips++};
    tsg_series *series = nullptr;
    NN_TRY(tsg_builder_stay_in_bounds(builder));
    NN_TRY(tsg_builder_series(builder, id, &series));
    for (size_t i = 0; i < trip->fix_count; i++) {
        const tsg_fix fix = trip->fixes[i];
        const bool fits = fabs(fix.time_s) <= (double)tsg_latest_ms;
        const tsg_timestamp time = {.unix_ms = fits ? llrint(fix.time_s * 1000) : INT64_MAX};
        NN_TRY(tsg_builder_append(builder, series, time, fix.lon, fix.lat, false));
    }
    return NN_OK;
}
