#include "privacy/census.h"

#include "parallel/sort.h"
#include "trips/store.h"

#include <math.h>
#include <stdlib.h>

static bool same_cell(const tsg_trip_end *a, const tsg_trip_end *b)
{
    return a->row == b->row && a->column == b->column;
}

static int by_cell_and_vehicle(const void *left, const void *right)
{
    const tsg_trip_end *a = left;
    const tsg_trip_end *b = right;
    if (a->row != b->row)
        return a->row - b->row;
    return a->column != b->column ? a->column - b->column : a->vehicle - b->vehicle;
}

static int in_order(const void *left, const void *right, void *)
{
    return by_cell_and_vehicle(left, right);
}

void tsg_census_list(tsg_census *census, const tsg_trips *trips, const tsg_frame *frame, bool independent_trips)
{
    for (size_t b = 0; b < tsg_trips_block_count(trips); b++) {
        const tsg_trip_block block = tsg_trips_block(trips, b);
        for (size_t i = 0; i < block.count; i++) {
            const tsg_stored_trip *trip = &block.trips[i];
            const int32_t number = (int32_t)(block.first + i);
            const int32_t vehicle = independent_trips ? number : trip->vehicle;
            for (uint8_t which = 0; which < 2; which++) {
                const tsg_point point = tsg_fix_point(frame, trip->fixes[which ? trip->fix_count - 1 : 0]);
                census->ends[census->end_count++] =
                    (tsg_trip_end){.vehicle = vehicle, .trip = number, .point = point, .which = which};
            }
        }
    }
}

nn_status tsg_census_sort(tsg_census *census, double side_m, tsg_point shift_m)
{
    for (size_t i = 0; i < census->end_count; i++) {
        tsg_trip_end *end = &census->ends[i];
        end->row = (int32_t)floor((end->point.y_m + shift_m.y_m) / side_m);
        end->column = (int32_t)floor((end->point.x_m + shift_m.x_m) / side_m);
    }
    NN_TRY(nn_report(census->context, &(nn_progress){.stage = "privacy"}));
    return tsg_sort(census->context, census->ends, census->end_count, sizeof *census->ends, in_order, nullptr);
}

bool tsg_census_prune(tsg_census *census)
{
    const size_t count = census->end_count;
    census->end_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!census->left_out[census->ends[i].trip])
            census->ends[census->end_count++] = census->ends[i];
    return census->end_count < count;
}

size_t tsg_census_cell_end(const tsg_census *census, size_t first)
{
    size_t end = first;
    while (end < census->end_count && same_cell(&census->ends[first], &census->ends[end]))
        end++;
    return end;
}

size_t tsg_census_vehicle_end(const tsg_census *census, size_t first)
{
    size_t end = first;
    while (end < census->end_count && by_cell_and_vehicle(&census->ends[first], &census->ends[end]) == 0)
        end++;
    return end;
}

void tsg_census_leave_out(tsg_census *census, tsg_trip_end key)
{
    const tsg_trip_end *found = bsearch(&key, census->ends, census->end_count, sizeof key, by_cell_and_vehicle);
    if (!found)
        return;
    while (found > census->ends && by_cell_and_vehicle(found - 1, &key) == 0)
        found--;
    const size_t first = (size_t)(found - census->ends);
    for (size_t i = first, end = tsg_census_vehicle_end(census, first); i < end; i++)
        census->left_out[census->ends[i].trip] = true;
}
