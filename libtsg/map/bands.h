/* A picture of trips, cut into one band of rows for each thread. The bands hold about equal shares of the traffic. */
#pragma once

#include "geo/frame.h"
#include "train/arrays.h"
#include "trips/store.h"

typedef struct tsg_bands {
    int count;
    int *first_rows; /* Band b runs from first_rows[b] up to first_rows[b + 1], and may be empty. */
} tsg_bands;

/* The rows start at the frame's southern edge. */
[[nodiscard]] nn_status tsg_bands_make(tsg_arena *arena, const tsg_trips *trips, const tsg_frame *frame, int rows,
                                       float row_m, tsg_bands *bands);
