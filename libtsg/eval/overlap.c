/* A held-out trip was cleaned and perhaps cut, so it need not equal its source. But its middle fix is one of the
 * source's, to the millisecond and the centimetre, and no other trip's. */
#include "eval/overlap.h"

#include "eval/marks.h"

typedef struct finder {
    const tsg_trips *train;
    tsg_marks marks;
    bool *shared;
} finder;

static uint64_t mark_of(const tsg_stored_trip *trip, int index)
{
    const tsg_stored_fix fix = trip->fixes[index];
    const uint64_t place = (uint64_t)(uint32_t)fix.lon_e7 << 32U | (uint32_t)fix.lat_e7;
    return nn_random_bits(nn_random_bits(0, place), (uint64_t)(trip->departure_ms + fix.elapsed_ms));
}

static void search_block(void *data, int64_t index, int)
{
    const finder *f = data;
    const tsg_trip_block block = tsg_trips_block(f->train, (size_t)index);
    for (size_t i = 0; i < block.count; i++)
        for (int fix = 0; fix < block.trips[i].fix_count && !f->shared[block.first + i]; fix++)
            f->shared[block.first + i] = tsg_marks_have(&f->marks, mark_of(&block.trips[i], fix));
}

static nn_status tally(tsg_arena *arena, const tsg_trips *train, size_t real_count, tsg_overlap *overlap)
{
    size_t (*trips)[2] = nullptr; /* Of each vehicle: how many stay, and how many go. */
    TSG_TAKE(arena, trips, tsg_trips_vehicle_limit(train));
    for (size_t b = 0; b < tsg_trips_block_count(train); b++) {
        const tsg_trip_block block = tsg_trips_block(train, b);
        for (size_t i = 0; i < block.count; i++) {
            const int32_t vehicle = block.trips[i].vehicle;
            overlap->count += overlap->shared[block.first + i];
            if (vehicle >= 0)
                trips[vehicle][overlap->shared[block.first + i]]++;
        }
    }
    /* A source of which cleaning left nothing stays behind, so a vehicle counts as gone if over four fifths of its
     * trips go. Nine tenths of the shared trips must be of such vehicles. */
    size_t gone = 0;
    for (size_t vehicle = 0; vehicle < tsg_trips_vehicle_limit(train); vehicle++)
        gone += trips[vehicle][1] > 4 * trips[vehicle][0] ? trips[vehicle][1] : 0;
    overlap->takes_whole_vehicles = 10 * gone >= 9 * overlap->count && 2 * overlap->count > real_count;
    return NN_OK;
}

nn_status tsg_find_overlap(tsg_arena *arena, const tsg_trips *train, const tsg_trips *real, tsg_overlap *overlap)
{
    finder f = {.train = train};
    NN_TRY(tsg_marks_open(arena, 3 * tsg_trips_count(real), &f.marks)); /* Roomy, since nearly every search misses. */
    TSG_TAKE(arena, f.shared, tsg_trips_count(train));
    for (size_t b = 0; b < tsg_trips_block_count(real); b++) {
        const tsg_trip_block block = tsg_trips_block(real, b);
        for (const tsg_stored_trip *trip = block.trips; trip < block.trips + block.count; trip++)
            tsg_marks_add(&f.marks, mark_of(trip, trip->fix_count / 2));
    }
    NN_TRY(nn_report(arena->context, &(nn_progress){.stage = "finding shared trips"}));
    nn_parallel(arena->context, (int64_t)tsg_trips_block_count(train), search_block, &f);
    *overlap = (tsg_overlap){.shared = f.shared};
    return tally(arena, train, tsg_trips_count(real), overlap);
}
