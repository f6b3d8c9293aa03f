#include "privacy/rare_ends.h"

#include "trips/store.h"

#include <math.h>
#include <stdlib.h>

/* A few blocks of houses: wide enough to hold the scatter of the fixes around one door. */
static constexpr double cell_side_m = 250;

typedef struct trip_end {
    int32_t row, column;
    int32_t vehicle;
    int32_t trip;
} trip_end;

typedef struct census {
    trip_end *ends; /* Of the trips that are still kept, by cell and then by vehicle. */
    size_t end_count;
    bool *left_out; /* For each trip. */
    size_t next_trip;
} census;

static bool same_cell(const trip_end *a, const trip_end *b)
{
    return a->row == b->row && a->column == b->column;
}

static int by_cell_and_vehicle(const void *left, const void *right)
{
    const trip_end *a = left;
    const trip_end *b = right;
    if (a->row != b->row)
        return a->row - b->row;
    return a->column != b->column ? a->column - b->column : a->vehicle - b->vehicle;
}

static trip_end end_at(const tsg_frame *frame, tsg_stored_fix fix, int32_t vehicle, int32_t trip)
{
    const tsg_point point = tsg_fix_point(frame, fix);
    return (trip_end){(int32_t)floor(point.y_m / cell_side_m), (int32_t)floor(point.x_m / cell_side_m), vehicle, trip};
}

static void list_ends(const tsg_trips *trips, const tsg_frame *frame, bool independent_trips, census *counted)
{
    for (size_t b = 0; b < tsg_trips_block_count(trips); b++) {
        const tsg_trip_block block = tsg_trips_block(trips, b);
        for (size_t i = 0; i < block.count; i++) {
            const tsg_stored_trip *trip = &block.trips[i];
            const int32_t number = (int32_t)(block.first + i);
            const int32_t vehicle = independent_trips ? number : trip->vehicle;
            counted->ends[counted->end_count++] = end_at(frame, trip->fixes[0], vehicle, number);
            counted->ends[counted->end_count++] = end_at(frame, trip->fixes[trip->fix_count - 1], vehicle, number);
        }
    }
    qsort(counted->ends, counted->end_count, sizeof *counted->ends, by_cell_and_vehicle);
}

/* Leaves out all trips of a cell with too few vehicles, or those of a vehicle that has over half of its ends. */
static void judge_cell(const trip_end *ends, size_t count, int min_support, bool *left_out)
{
    int vehicles = 0;
    const int32_t middle_vehicle = ends[count / 2].vehicle; /* In sorted ends, only it can have over half. */
    size_t middle_count = 0;
    for (size_t i = 0; i < count; i++) {
        vehicles += i == 0 || ends[i].vehicle != ends[i - 1].vehicle;
        middle_count += ends[i].vehicle == middle_vehicle;
    }
    for (size_t i = 0; i < count; i++)
        if (vehicles < min_support || (ends[i].vehicle == middle_vehicle && 2 * middle_count > count))
            left_out[ends[i].trip] = true;
}

/* Returns whether any trip was left out. */
static bool judge_cells(census *counted, int min_support)
{
    trip_end *ends = counted->ends;
    const size_t count = counted->end_count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && same_cell(&ends[first], &ends[end]))
            end++;
        judge_cell(ends + first, end - first, min_support, counted->left_out);
    }
    counted->end_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!counted->left_out[ends[i].trip])
            ends[counted->end_count++] = ends[i];
    return counted->end_count < count;
}

static bool is_kept(void *data, const tsg_stored_trip *)
{
    census *counted = data;
    return !counted->left_out[counted->next_trip++];
}

static nn_status check_vehicles(const tsg_trips *trips, int min_support)
{
    static constexpr char ways_out[] = "If the trips are from many people, --independent-trips counts each as a "
                                       "vehicle. If they are not private, --min-support 1 turns the protection off";
    size_t vehicles = 0;
    NN_TRY(tsg_trips_count_vehicles(trips, &vehicles));
    if (vehicles == 0)
        return nn_fail(tsg_trips_context(trips), NN_ERROR_DATA,
                       "the trips have no vehicle ids, so they may all be one person's, and a model would give that "
                       "person's places away. Name the column of ids with --columns vehicle=NAME, or give "
                       "--vehicle-per-file. %s",
                       ways_out);
    if (vehicles < (size_t)min_support)
        return nn_fail(tsg_trips_context(trips), NN_ERROR_DATA,
                       "the trips are from too few vehicles (%zu): a place is learned only if %d vehicles start or end "
                       "there (--min-support). %s",
                       vehicles, min_support, ways_out);
    return NN_OK;
}

static nn_status apply_rule(const tsg_trips *trips, const tsg_frame *frame, tsg_support_rule rule, census *counted)
{
    nn_context *context = tsg_trips_context(trips);
    if (rule.min_support == 1)
        return nn_say(context, "Privacy: --min-support 1 keeps rare ends, so the model may give places away.");
    if (!rule.independent_trips)
        NN_TRY(check_vehicles(trips, rule.min_support));
    list_ends(trips, frame, rule.independent_trips, counted);
    /* Support is a fact about a place, so it is counted once, on all trips. But a trip that is left out takes its other
     * end with it, which can leave that cell to one vehicle. So that test is repeated until it holds for the trips
     * that the stages will see. */
    for (bool changed = judge_cells(counted, rule.min_support); changed;)
        changed = judge_cells(counted, 1);
    const size_t total = tsg_trips_count(trips);
    const size_t lost = total - counted->end_count / 2;
    const char *units = rule.independent_trips ? "trips" : "vehicles";
    if (lost == total)
        return nn_fail(
            context, NN_ERROR_DATA,
            "none of the %zu trips both starts and ends in %.0f m cells that %d %s share, so there is nothing "
            "safe to learn from. Give more trips, or accept less protection with a lower --min-support",
            total, cell_side_m, rule.min_support, units);
    const size_t permille = (1000 * lost + total / 2) / total;
    return nn_say(context,
                  "Privacy: left out %zu of %zu trips (%zu.%zu %%) that start or end where fewer than %d %s do, or "
                  "mostly one.",
                  lost, total, permille / 10, permille % 10, rule.min_support, units);
}

nn_status tsg_remove_rare_ends(const tsg_trips *trips, const tsg_frame *frame, tsg_support_rule rule, tsg_trips **kept)
{
    *kept = nullptr;
    nn_context *context = tsg_trips_context(trips);
    if (rule.min_support < 1)
        return nn_fail(context, NN_ERROR_ARGUMENT, "the minimum support must be 1 or more");
    const size_t count = tsg_trips_count(trips);
    census counted = {.ends = nn_alloc(context, 2 * count, sizeof *counted.ends),
                      .left_out = nn_alloc(context, count, sizeof *counted.left_out)};
    nn_status status = counted.ends && counted.left_out ? apply_rule(trips, frame, rule, &counted) : NN_ERROR_MEMORY;
    if (status == NN_OK)
        status = tsg_trips_select(trips, is_kept, &counted, kept);
    nn_free(context, counted.ends);
    nn_free(context, counted.left_out);
    return status;
}
