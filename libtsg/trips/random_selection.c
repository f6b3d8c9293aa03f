/* Random selections of trips. */
#include "trips/contents.h"

static constexpr size_t parts = 10;
/* With fewer, a tenth would be under five vehicles, whose habits would not stand for the fleet's. */
static constexpr size_t least_vehicles = 50;

typedef struct lottery {
    uint64_t seed;
    size_t wanted, left;
} lottery;

/* Each trip is taken with the chance wanted / left, which gives exactly the number wanted. */
static bool wins(void *data, const tsg_stored_trip *)
{
    lottery *draw = data;
    const bool won = nn_random_bits(draw->seed, draw->left) % draw->left < draw->wanted;
    draw->wanted -= won;
    draw->left--;
    return won;
}

nn_status tsg_trips_pick(const tsg_trips *trips, size_t count, uint64_t seed, tsg_trips **picked)
{
    return tsg_trips_select(trips, wins, &(lottery){seed, count, trips->count}, picked);
}

/* What is held out together: a whole vehicle, or a single trip. */
typedef struct unit {
    size_t trip_count;
    bool held_out;
} unit;

typedef struct division {
    const tsg_trips *trips;
    bool by_vehicle;
    unit *units;
    bool wanted;
} division;

static unit *unit_of(const division *split, const tsg_stored_trip *trip)
{
    return &split->units[split->by_vehicle ? trip->vehicle : trip - split->trips->trips];
}

static bool is_wanted(void *data, const tsg_stored_trip *trip)
{
    const division *split = data;
    return unit_of(split, trip)->held_out == split->wanted;
}

/* Goes through the units in random order, and takes each that brings the number held out nearer to a tenth. */
static void draw_units(division *split, size_t *order, size_t count, uint64_t seed)
{
    for (size_t i = 0; i < count; i++) {
        const size_t other = nn_random_bits(seed, i) % (i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    size_t held = 0;
    for (size_t i = 0; i < count; i++) {
        unit *next = &split->units[order[i]];
        next->held_out = parts * (2 * held + next->trip_count) <= 2 * split->trips->count;
        held += next->held_out ? next->trip_count : 0;
    }
}

static nn_status divide(division *split, size_t unit_count, uint64_t seed, tsg_trips **rest, tsg_trips **held_out)
{
    const tsg_trips *trips = split->trips;
    size_t *order = nn_alloc(trips->context, unit_count, sizeof *order);
    if (!order)
        return NN_ERROR_MEMORY;
    for (size_t i = 0; i < trips->count; i++)
        unit_of(split, &trips->trips[i])->trip_count++;
    draw_units(split, order, unit_count, seed);
    nn_free(trips->context, order);
    NN_TRY(tsg_trips_select(trips, is_wanted, split, rest));
    split->wanted = true;
    NN_TRY(tsg_trips_select(trips, is_wanted, split, held_out));
    if ((*held_out)->count == 0)
        return nn_fail(trips->context, NN_ERROR_DATA, "%zu trips are too few to hold out a tenth", trips->count);
    return nn_say(trips->context, "Held out %zu of %zu trips, %s.", (*held_out)->count, trips->count,
                  split->by_vehicle ? "by whole vehicles" : "one by one, as there are not enough vehicles");
}

nn_status tsg_trips_hold_out(const tsg_trips *trips, uint64_t seed, tsg_trips **rest, tsg_trips **held_out)
{
    *rest = *held_out = nullptr;
    size_t vehicles = 0;
    NN_TRY(tsg_trips_count_vehicles(trips, &vehicles));
    division split = {.trips = trips, .by_vehicle = vehicles >= least_vehicles};
    const size_t unit_count = split.by_vehicle ? trips->vehicle_limit : trips->count;
    split.units = nn_alloc(trips->context, unit_count, sizeof *split.units);
    if (!split.units)
        return NN_ERROR_MEMORY;
    const nn_status status = divide(&split, unit_count, seed, rest, held_out);
    nn_free(trips->context, split.units);
    if (status != NN_OK) {
        tsg_trips_destroy(*rest);
        tsg_trips_destroy(*held_out);
        *rest = *held_out = nullptr;
    }
    return status;
}
