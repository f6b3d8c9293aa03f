/* Turns a builder's series into a store. */
#include "trips/builder.h"

#include "parallel/sort.h"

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

/* Some series, which one thread turns into a store of its own over its share of the fixes. */
typedef struct part {
    const tsg_builder *builder;
    const tsg_zone *zone;
    tsg_series *first, *end;
    tsg_trips store;
    nn_status status;
} part;

static void fill_part(void *data, int64_t index, int)
{
    part *p = (part *)data + index;
    tsg_growing_store growing = {.store = &p->store};
    for (tsg_series *series = p->first; series < p->end && p->status == NN_OK; series++) {
        for (size_t f = 0; p->builder->month_first && f < series->count; f++)
            series->fixes[f].time_ms += series->fixes[f].days_if_mdy * tsg_ms_per_day;
        tsg_series_to_utc(series, p->zone);
        tsg_series_clean(series, p->store.dropped);
        p->status = tsg_series_cut(series, &growing);
        nn_free(p->store.context, series->fixes);
        series->fixes = nullptr;
    }
}

static nn_status join_part(const tsg_trips *own, tsg_trips *store, size_t *capacity)
{
    NN_TRY(nn_reserve(store->context, (void *)&store->trips, capacity, store->count + own->count, sizeof *own->trips));
    for (size_t i = 0; i < own->count; i++)
        store->trips[store->count++] = own->trips[i];
    for (tsg_drop reason = 0; reason < TSG_DROP_COUNT; reason++)
        store->dropped[reason] += own->dropped[reason];
    return NN_OK;
}

/* A lone fix that is kept is stored twice. */
static size_t room_for(const tsg_builder *builder, size_t fixes)
{
    return builder->options.cleaning == TSG_AS_WRITTEN ? 2 * fixes : fixes;
}

static nn_status fill_parts(const tsg_builder *builder, tsg_trips *store)
{
    constexpr size_t part_count = 64;
    part parts[part_count];
    tsg_series *series = builder->series;
    for (size_t i = 0, done = 0, fixes = 0; i < part_count; i++) {
        parts[i] = (part){builder, &store->zone, series + done,
                          .store = {builder->context, .fixes = store->fixes + room_for(builder, fixes)}};
        while (done < builder->ids.count && fixes * part_count <= builder->fix_count * (i + 1))
            fixes += series[done++].count;
        parts[i].end = series + done;
    }
    nn_parallel(builder->context, part_count, fill_part, parts);
    nn_status status = NN_OK;
    size_t capacity = 0;
    for (const part *p = parts; p < parts + part_count; p++) {
        if (status == NN_OK)
            status = p->status == NN_OK ? join_part(&p->store, store, &capacity) : p->status;
        nn_free(builder->context, p->store.trips);
    }
    return status;
}

static nn_status fill(tsg_builder *builder, tsg_trips *store)
{
    NN_TRY(tsg_builder_thin(builder));
    store->kept_share = tsg_builder_kept_share(builder);
    store->fix_limit = builder->options.max_fixes;
    memcpy(store->dropped, builder->dropped, sizeof store->dropped);
    store->fixes = nn_resize(builder->context, nullptr, room_for(builder, builder->fix_count), sizeof *store->fixes);
    if (!store->fixes)
        return NN_ERROR_MEMORY;
    store->zone = builder->zone;
    builder->zone = (tsg_zone){};
    if (builder->series)
        NN_TRY(fill_parts(builder, store));
    NN_TRY(
        tsg_sort(store->context, store->trips, store->count, sizeof *store->trips, compare_trips, &builder->vehicles));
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
    **trips = (tsg_trips){builder->context, .has_faults = builder->options.cleaning != TSG_CLEAN,
                          .lacks_times = builder->lacks_times};
    const nn_status status = fill(builder, *trips);
    if (status != NN_OK) {
        tsg_trips_destroy(*trips);
        *trips = nullptr;
    }
    return status;
}
