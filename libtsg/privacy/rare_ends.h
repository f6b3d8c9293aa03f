/* The rule for rare ends: a trip that starts or ends where few vehicles do, or mostly its own, could point to a home.
 */
#pragma once

#include "geo/frame.h"

typedef struct tsg_support_rule {
    int min_support;        /* Vehicles that must have an end in a cell. 1 turns the rule off. */
    bool independent_trips; /* Counts each trip as a vehicle. */
} tsg_support_rule;

/* Selects the trips whose two ends lie in cells with support and at no haunt of their vehicle, and tells the user
 * (nn_say) how many it left out. It fails with an explanation if there are no vehicle ids, too few vehicles, or no
 * trips left. `trips` must outlive `*kept`. */
[[nodiscard]] nn_status tsg_remove_rare_ends(const tsg_trips *trips, const tsg_frame *frame, tsg_support_rule rule,
                                             tsg_trips **kept);
