#include "map/bands.h"

#include "geo/point.h"

nn_status tsg_bands_make(tsg_arena *arena, const tsg_trips *trips, const tsg_frame *frame, int rows, float row_m,
                         tsg_bands *bands)
{
    *bands = (tsg_bands){.count = nn_thread_count(arena->context)};
    size_t *fixes = nullptr; /* In each row, as judged from one fix of each trip. */
    size_t total = 0;
    TSG_TAKE(arena, bands->first_rows, bands->count + 1);
    TSG_TAKE(arena, fixes, rows);
    for (size_t b = 0; b < tsg_trips_block_count(trips); b++) {
        const tsg_trip_block block = tsg_trips_block(trips, b);
        for (size_t i = 0; i < block.count; i++) {
            const size_t count = (size_t)block.trips[i].fix_count;
            const tsg_point point = tsg_fix_point(frame, block.trips[i].fixes[i % count]);
            fixes[(int)tsg_clamp(point.y_m / row_m, 0, (float)rows - 1)] += count;
            total += count;
        }
    }
    size_t passed = 0;
    for (int band = 1, row = 0; band < bands->count; band++) {
        while (passed * (size_t)bands->count < total * (size_t)band)
            passed += fixes[row++];
        bands->first_rows[band] = row;
    }
    bands->first_rows[bands->count] = rows;
    return NN_OK;
}
