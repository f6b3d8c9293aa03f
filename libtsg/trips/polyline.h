/* A trip's points as a JSON array: [[lon,lat],[lon,lat],...]. */
#pragma once

#include "io/text.h"
#include "tsg.h"

/* Zero it at first, and free the points with nn_free() at last. */
typedef struct tsg_polyline {
    struct {
        double lon, lat; /* NaN for null or NaN. */
    } *points;
    size_t count, capacity;
    bool broken;
} tsg_polyline;

/* An empty text has no points. It fails only for want of memory. */
[[nodiscard]] nn_status tsg_scan_polyline(nn_context *context, tsg_text text, tsg_polyline *line);
