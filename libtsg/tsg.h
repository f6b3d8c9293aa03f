/* libtsg: learns from GPS trips and a map, and makes new trips.
 *
 * It works in a libnn context, which holds the allocator, the threads, the progress callback and the text of the
 * latest error (nn_error). It never prints, exits or aborts, and keeps no global state. Each *_destroy accepts a null
 * pointer, and the context must outlive everything made in it. Places are WGS 84 degrees; times are Unix seconds.
 */
#ifndef TSG_H
#define TSG_H

#include "nn.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `east` is less than `west` for a box across the 180th meridian. */
typedef struct tsg_box {
    double west, south, east, north;
} tsg_box;

typedef struct tsg_fix {
    double time_s, lon, lat;
} tsg_fix;

/* ---- Trips ---- */

typedef struct tsg_trips tsg_trips;

/* ---- Maps ---- */

typedef struct tsg_map tsg_map;

/* ---- Training ---- */

typedef struct tsg_model tsg_model;

/* ---- Sampling ---- */

#ifdef __cplusplus
}
#endif
#endif
