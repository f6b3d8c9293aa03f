#include "trips/contents.h"

static constexpr size_t trips_per_block = 4096;

size_t tsg_trips_count(const tsg_trips *trips)
{
    return trips->count;
}

size_t tsg_trips_block_count(const tsg_trips *trips)
{
    return (trips->count + trips_per_block - 1) / trips_per_block;
}

tsg_trip_block tsg_trips_block(const tsg_trips *trips, size_t index)
{
    const size_t first = index * trips_per_block;
    const size_t left = trips->count - first;
    return (tsg_trip_block){first, left < trips_per_block ? left : trips_per_block, trips->trips + first};
}

nn_context *tsg_trips_context(const tsg_trips *trips)
{
    return trips->context;
}

size_t tsg_trips_vehicle_limit(const tsg_trips *trips)
{
    return trips->vehicle_limit;
}

const tsg_zone *tsg_trips_zone(const tsg_trips *trips)
{
    return &trips->zone;
}

void tsg_trips_to_clock(tsg_trips *trips)
{
    for (size_t i = 0; i < trips->count; i++)
        trips->trips[i].departure_ms +=
            1000 * tsg_zone_offset_s(&trips->zone, (double)trips->trips[i].departure_ms / 1000);
}

bool tsg_trips_have_faults(const tsg_trips *trips)
{
    return trips->has_faults;
}

bool tsg_trips_have_times(const tsg_trips *trips)
{
    return !trips->lacks_times;
}

bool tsg_trips_lack_rows(const tsg_trips *trips)
{
    return trips->dropped[TSG_DROP_UNREADABLE_ROWS] + trips->dropped[TSG_DROP_BAD_FIXES] > 0;
}

size_t tsg_trips_fix_limit(const tsg_trips *trips)
{
    return trips->fix_limit;
}

double tsg_trips_kept_share(const tsg_trips *trips)
{
    return trips->kept_share;
}

size_t tsg_trips_read_count(const tsg_trips *trips)
{
    return trips->count + trips->dropped[TSG_DROP_SHORT_TRIPS] + trips->dropped[TSG_DROP_GAPPY_TRIPS];
}

nn_status tsg_trips_select(const tsg_trips *trips, bool (*keep)(void *data, const tsg_stored_trip *trip), void *data,
                           tsg_trips **selection)
{
    *selection = nullptr;
    tsg_trips *made = nn_alloc(trips->context, 1, sizeof *made);
    if (!made)
        return NN_ERROR_MEMORY;
    *made = *trips;
    made->count = 0;
    made->fixes = nullptr;
    made->trips = nn_resize(trips->context, nullptr, trips->count, sizeof *made->trips);
    if (!made->trips) {
        tsg_trips_destroy(made);
        return NN_ERROR_MEMORY;
    }
    for (size_t i = 0; i < trips->count; i++)
        if (keep(data, &trips->trips[i]))
            made->trips[made->count++] = trips->trips[i];
    *selection = made;
    return NN_OK;
}

nn_status tsg_trips_visit(const tsg_trips *trips, nn_status (*visit)(void *data, const tsg_trip *trip), void *data)
{
    tsg_fix *fixes = nullptr;
    size_t capacity = 0;
    nn_status status = NN_OK;
    for (size_t t = 0; t < trips->count && status == NN_OK; t++) {
        const tsg_stored_trip *trip = &trips->trips[t];
        status = nn_reserve(trips->context, (void *)&fixes, &capacity, (size_t)trip->fix_count, sizeof *fixes);
        for (int i = 0; status == NN_OK && i < trip->fix_count; i++)
            fixes[i] =
                (tsg_fix){(double)(trip->departure_ms + trip->fixes[i].elapsed_ms) / 1000,
                          trip->fixes[i].lon_e7 / tsg_units_per_degree, trip->fixes[i].lat_e7 / tsg_units_per_degree};
        if (status == NN_OK)
            status = visit(data, &(tsg_trip){.fixes = fixes, .fix_count = (size_t)trip->fix_count});
    }
    nn_free(trips->context, fixes);
    return status;
}

nn_status tsg_trips_count_vehicles(const tsg_trips *trips, size_t *count)
{
    *count = 0;
    if (trips->vehicle_limit == 0)
        return NN_OK;
    bool *seen = nn_alloc(trips->context, trips->vehicle_limit, sizeof *seen);
    if (!seen)
        return NN_ERROR_MEMORY;
    for (size_t i = 0; i < trips->count; i++) {
        *count += !seen[trips->trips[i].vehicle];
        seen[trips->trips[i].vehicle] = true;
    }
    nn_free(trips->context, seen);
    return NN_OK;
}

nn_status tsg_trips_renumber_vehicles(tsg_trips *trips)
{
    if (trips->vehicle_limit == 0)
        return NN_OK;
    int32_t *numbers_plus_one = nn_alloc(trips->context, trips->vehicle_limit, sizeof *numbers_plus_one);
    if (!numbers_plus_one)
        return NN_ERROR_MEMORY;
    trips->vehicle_limit = 0;
    for (size_t i = 0; i < trips->count; i++) {
        int32_t *number_plus_one = &numbers_plus_one[trips->trips[i].vehicle];
        if (*number_plus_one == 0)
            *number_plus_one = (int32_t)++trips->vehicle_limit;
        trips->trips[i].vehicle = *number_plus_one - 1;
    }
    nn_free(trips->context, numbers_plus_one);
    return NN_OK;
}

void tsg_trips_destroy(tsg_trips *trips)
{
    if (!trips)
        return;
    if (trips->fixes)
        nn_free(trips->context, (void *)trips->zone.eras);
    nn_free(trips->context, trips->trips);
    nn_free(trips->context, trips->fixes);
    nn_free(trips->context, trips);
}

const char *tsg_drop_name(tsg_drop reason)
{
    switch (reason) {
    case TSG_DROP_UNREADABLE_ROWS: return "unreadable_rows";
    case TSG_DROP_BAD_FIXES: return "bad_fixes";
    case TSG_DROP_REPEATED_FIXES: return "repeated_fixes";
    case TSG_DROP_CONFLICTING_FIXES: return "conflicting_fixes";
    case TSG_DROP_JUMPS: return "jumping_fixes";
    case TSG_DROP_UNOCCUPIED_FIXES: return "unoccupied_fixes";
    case TSG_DROP_PARKED_FIXES: return "parked_fixes";
    case TSG_DROP_SHORT_TRIPS: return "short_trips";
    case TSG_DROP_GAPPY_TRIPS: return "trips_missing_data";
    default: return nullptr;
    }
}
