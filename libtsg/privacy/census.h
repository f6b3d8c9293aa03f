/* The ends of trips, counted in square cells. */
#pragma once

#include "geo/frame.h"

typedef struct tsg_trip_end {
    int32_t row, column;
    int32_t vehicle;
    int32_t trip;
    tsg_point point;
    uint8_t which; /* 0 for the first fix, 1 for the last. */
    uint8_t blur;  /* See tsg_end_blurs. */
} tsg_trip_end;

typedef struct tsg_census {
    nn_context *context;
    tsg_trip_end *ends; /* Once they are sorted: by cell, and then by vehicle. */
    size_t end_count;
    bool *left_out; /* For each trip. */
} tsg_census;

/* Both arrays must have room. */
void tsg_census_list(tsg_census *census, const tsg_trips *trips, const tsg_frame *frame, bool independent_trips);
/* `shift_m` moves the cells' borders. */
[[nodiscard]] nn_status tsg_census_sort(tsg_census *census, double side_m, tsg_point shift_m);
/* Forgets the ends of the trips that are left out. Returns whether there were any. */
bool tsg_census_prune(tsg_census *census);

/* The index after the last end that shares the cell of `first`; or its cell and its vehicle. */
size_t tsg_census_cell_end(const tsg_census *census, size_t first);
size_t tsg_census_vehicle_end(const tsg_census *census, size_t first);

/* Leaves out the trips of the vehicle of `key` that have an end in its cell. */
void tsg_census_leave_out(tsg_census *census, tsg_trip_end key);
