#include "trips/builder.h"

#include <math.h>
#include <stdlib.h>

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
    chosen.input_step_s = chosen.input_step_s > 0 ? chosen.input_step_s : default_input_step_s;
    chosen.gap_s = chosen.gap_s > 0 ? chosen.gap_s : default_gap_s;
    chosen.stay_s = chosen.stay_s > 0 ? chosen.stay_s : default_stay_s;
    *builder = nn_alloc(context, 1, sizeof **builder);
    if (!*builder)
        return NN_ERROR_MEMORY;
    **builder =
        (tsg_builder){.context = context, .options = chosen, .vehicles.context = context, .ids.context = context};
    return NN_OK;
}

void tsg_builder_destroy(tsg_builder *builder)
{
    if (!builder)
        return;
    for (size_t i = 0; i < builder->ids.count; i++)
        nn_free(builder->context, builder->series[i].fixes);
    nn_free(builder->context, builder->series);
    tsg_names_release(&builder->vehicles);
    tsg_names_release(&builder->ids);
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
    if (number == known)
        **series = (tsg_series){
            .vehicle = vehicle, .gap_ms = builder->options.gap_s * 1000, .stay_ms = builder->options.stay_s * 1000};
    return NN_OK;
}

nn_status tsg_builder_append(tsg_builder *builder, tsg_series *series, tsg_timestamp time, double lon, double lat,
                             bool unoccupied)
{
    if (!tsg_is_place(lon, lat) || time.unix_ms < tsg_earliest_ms || time.unix_ms > tsg_latest_ms) {
        builder->dropped[TSG_DROP_BAD_FIXES]++;
        return NN_OK;
    }
    if (series->count == series->capacity)
        NN_TRY(nn_reserve(builder->context, (void *)&series->fixes, &series->capacity, series->count + 1,
                          sizeof *series->fixes));
    series->fixes[series->count++] =
        (tsg_raw_fix){.time_ms = time.unix_ms,
                      .days_if_mdy = time.days_if_mdy,
                      .unoccupied = unoccupied,
                      .lon_e7 = (int32_t)lrint((lon > 180 ? lon - 360 : lon) * tsg_units_per_degree),
                      .lat_e7 = (int32_t)lrint(lat * tsg_units_per_degree)};
    builder->fix_count++;
    return NN_OK;
}

nn_status tsg_builder_add(tsg_builder *builder, const tsg_trip *trip)
{
    const tsg_series_id id = {.vehicle = tsg_text_of(trip->vehicle ? trip->vehicle : ""),
                              .trip = tsg_text_of(""),
                              .scope = (uint32_t)builder->ids.count};
    tsg_series *series = nullptr;
    NN_TRY(tsg_builder_series(builder, id, &series));
    for (size_t i = 0; i < trip->fix_count; i++) {
        const tsg_fix fix = trip->fixes[i];
        const bool fits = fabs(fix.time_s) <= (double)tsg_latest_ms;
        const tsg_timestamp time = {.unix_ms = fits ? llrint(fix.time_s * 1000) : INT64_MAX};
        NN_TRY(tsg_builder_append(builder, series, time, fix.lon, fix.lat, false));
    }
    return NN_OK;
}

static int sign_of(int64_t difference)
{
    return (difference > 0) - (difference < 0);
}

/* By departure, and then by whatever else tells two trips apart. */
static int compare_trips(const void *left, const void *right, void *vehicles)
{
    const tsg_stored_trip *a = left;
    const tsg_stored_trip *b = right;
    if (a->departure_ms != b->departure_ms)
        return sign_of(a->departure_ms - b->departure_ms);
    if (a->fix_count != b->fix_count)
        return sign_of(a->fix_count - b->fix_count);
    const int order = memcmp(a->fixes, b->fixes, (size_t)a->fix_count * sizeof *a->fixes);
    if (order != 0)
        return order;
    const tsg_text a_name = tsg_names_text(vehicles, (uint32_t)a->vehicle);
    const tsg_text b_name = tsg_names_text(vehicles, (uint32_t)b->vehicle);
    if (tsg_text_size(a_name) != tsg_text_size(b_name))
        return sign_of((int64_t)tsg_text_size(a_name) - (int64_t)tsg_text_size(b_name));
    return memcmp(a_name.start, b_name.start, tsg_text_size(a_name));
}

static nn_status fill(tsg_builder *builder, tsg_trips *store)
{
    memcpy(store->dropped, builder->dropped, sizeof store->dropped);
    store->fixes = nn_resize(builder->context, nullptr, builder->fix_count, sizeof *store->fixes);
    if (!store->fixes)
        return NN_ERROR_MEMORY;
    tsg_growing_store growing = {.store = store};
    for (size_t i = 0; i < builder->ids.count; i++) {
        tsg_series *series = &builder->series[i];
        for (size_t f = 0; builder->month_first && f < series->count; f++)
            series->fixes[f].time_ms += series->fixes[f].days_if_mdy * tsg_ms_per_day;
        tsg_series_clean(series, store->dropped);
        NN_TRY(tsg_series_cut(series, &growing));
        nn_free(builder->context, series->fixes);
        *series = (tsg_series){};
    }
    if (store->count > 0)
        qsort_r(store->trips, store->count, sizeof *store->trips, compare_trips, &builder->vehicles);
    if (builder->vehicles.letter_count == 0) {
        for (size_t i = 0; i < store->count; i++)
            store->trips[i].vehicle = -1;
        return NN_OK;
    }
    store->vehicle_limit = builder->vehicles.count;
    return tsg_trips_renumber_vehicles(store);
}

nn_status tsg_builder_finish(tsg_builder *builder, tsg_trips **trips)
{
    *trips = nn_alloc(builder->context, 1, sizeof **trips);
    if (!*trips)
        return NN_ERROR_MEMORY;
    (*trips)->context = builder->context;
    const nn_status status = fill(builder, *trips);
    if (status != NN_OK) {
        tsg_trips_destroy(*trips);
        *trips = nullptr;
    }
    return status;
}
