/* Joins builders that have each read a part of the input. */
#include "trips/builder.h"

static tsg_series_id id_of(const tsg_builder *builder, uint32_t number)
{
    return (tsg_series_id){tsg_names_text(&builder->vehicles, builder->series[number].vehicle),
                           tsg_names_text(&builder->ids, number),
                           .scope = (uint32_t)(tsg_names_scope(&builder->ids, number) >> 32)};
}

/* Finds the series that `later` goes on with. What later rows say of a series replaces what earlier ones did. */
static nn_status find_sequel(tsg_builder *builder, tsg_series_id id, const tsg_series *later, tsg_series **series)
{
    const size_t known = builder->ids.count;
    NN_TRY(tsg_builder_series(builder, id, series));
    tsg_series *own = *series;
    if (builder->ids.count > known) {
        const uint32_t vehicle = own->vehicle;
        *own = *later;
        own->vehicle = vehicle;
        own->fixes = nullptr;
        own->count = own->capacity = 0;
    }
    own->gap_ms = fmax(own->gap_ms, later->gap_ms);
    own->is_in_utc = later->is_in_utc;
    return NN_OK;
}

static void add_counts(tsg_builder *builder, const tsg_builder *later)
{
    for (tsg_drop reason = 0; reason < TSG_DROP_COUNT; reason++)
        builder->dropped[reason] += later->dropped[reason];
    builder->lacks_times |= later->lacks_times;
    builder->thinnings = later->thinnings > builder->thinnings ? later->thinnings : builder->thinnings;
}

nn_status tsg_builder_merge(tsg_builder *builder, tsg_builder *later)
{
    add_counts(builder, later);
    for (uint32_t number = 0; number < later->ids.count; number++) {
        tsg_series *from = &later->series[number];
        if (from->count == 0 && later->thinnings > 0)
            continue;
        tsg_series *to = nullptr;
        NN_TRY(find_sequel(builder, id_of(later, number), from, &to));
        if (to->fixes) {
            for (size_t i = 0; later->lacks_times && i < from->count; i++) /* Each is its place in the series. */
                from->fixes[i].time_ms += (int64_t)to->count;
            NN_TRY(tsg_builder_extend(builder, to, from->fixes, from->count));
            continue;
        }
        to->fixes = from->fixes;
        to->capacity = from->capacity;
        builder->fix_count += to->count = from->count;
        from->fixes = nullptr;
    }
    return NN_OK;
}

/* The ranks run the same program, so structs travel as they are. Their pointers mean nothing on arrival. */
typedef struct packed_series {
    tsg_series series;
    size_t vehicle_size, trip_size;
    uint32_t scope;
} packed_series;

nn_status tsg_builder_pack(const tsg_builder *builder, tsg_parcel *parcel)
{
    NN_TRY(tsg_parcel_add(parcel, builder, sizeof *builder));
    for (uint32_t number = 0; number < builder->ids.count; number++) {
        const tsg_series_id id = id_of(builder, number);
        const packed_series head = {builder->series[number], tsg_text_size(id.vehicle), tsg_text_size(id.trip),
                                    id.scope};
        NN_TRY(tsg_parcel_add(parcel, &head, sizeof head));
        NN_TRY(tsg_parcel_add(parcel, id.vehicle.start, head.vehicle_size));
        NN_TRY(tsg_parcel_add(parcel, id.trip.start, head.trip_size));
        NN_TRY(tsg_parcel_add(parcel, head.series.fixes, head.series.count * sizeof *head.series.fixes));
    }
    return NN_OK;
}

static tsg_text take_text(tsg_parcel *parcel, size_t size)
{
    const char *start = tsg_parcel_take(parcel, size);
    return (tsg_text){start, start + size};
}

nn_status tsg_builder_unpack(tsg_builder *builder, tsg_parcel *parcel)
{
    const tsg_builder *later = tsg_parcel_take(parcel, sizeof *later);
    add_counts(builder, later);
    for (size_t i = 0; i < later->ids.count; i++) {
        const packed_series *head = tsg_parcel_take(parcel, sizeof *head);
        tsg_series_id id = {.vehicle = take_text(parcel, head->vehicle_size), .scope = head->scope};
        id.trip = take_text(parcel, head->trip_size);
        const tsg_raw_fix *fixes = tsg_parcel_take(parcel, head->series.count * sizeof *fixes);
        tsg_series *series = nullptr;
        NN_TRY(find_sequel(builder, id, &head->series, &series));
        NN_TRY(tsg_builder_extend(builder, series, fixes, head->series.count));
    }
    return NN_OK;
}
