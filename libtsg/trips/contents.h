/* What a store holds. Only this folder looks inside; the stages use store.h. */
#pragma once

#include "trips/store.h"

struct tsg_trips {
    nn_context *context;
    tsg_stored_trip *trips;
    size_t count;
    tsg_stored_fix *fixes; /* Null in a selection. */
    size_t vehicle_limit;  /* Above every vehicle number; 0 without vehicle ids. */
    tsg_zone zone;         /* A selection shares its eras. */
    bool has_faults;       /* It was not read with TSG_CLEAN. */
    bool lacks_times;      /* Then its times give only the order of the fixes. */
    double kept_share;     /* See tsg_trips_summary. */
    size_t fix_limit;
    size_t dropped[TSG_DROP_COUNT];
};
