/* The insides of the default preset's model and driver. */
#pragma once

#include "fixes/fixes.h"
#include "plan/source.h"
#include "route/link.h"

struct tsg_drive {
    tsg_arena arena;
    tsg_drive_settings settings;
    tsg_roads roads;
    const tsg_lane_usage *usage;
    tsg_planner planner;
    tsg_ends ends;
    tsg_balance balance;
    tsg_router router;
    tsg_fixes fixes;
};

/* Opening in two parts, as training makes what each needs. Close the model even if one fails. */
[[nodiscard]] nn_status tsg_drive_open_roads(nn_context *context, const tsg_frame *frame,
                                             const tsg_drive_settings *settings, const nn_archive *archive,
                                             tsg_drive **drive);
/* Needs the ends. Leaves the balance and the costs to be set. */
[[nodiscard]] nn_status tsg_drive_open_stages(tsg_drive *drive, const nn_archive *archive);

typedef struct tsg_shift {
    nn_status status;
    tsg_plan_source source;
    tsg_linker linker;
    tsg_fixer fixer;
    float *scratch; /* For choosing from the stock. */
    tsg_trail trail;
    tsg_plan drawn[tsg_shift_trips], plans[tsg_shift_trips]; /* From the planner, and as the trips took them. */
    tsg_errand errands[tsg_shift_trips];
    tsg_timed_point *points;
    size_t point_capacity;
} tsg_shift;

struct tsg_driver {
    tsg_arena arena;
    const tsg_drive *drive;
    tsg_driver_options options;
    tsg_shift *shifts;
    int shift_count;
    tsg_search *searches; /* Each thread lends its own to the shift in hand: they are as large as the map. */
    tsg_stock *stock;     /* Drawn when the first wish needs it. */
    tsg_driven_trip *trips;
};
