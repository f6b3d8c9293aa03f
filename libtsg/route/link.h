/* The link of the default preset: from a plan to a route. */
#pragma once

#include "drive/drive.h"
#include "plan/balance.h"
#include "roads/router.h"

/* One thread's room to work in. */
typedef struct tsg_linker {
    nn_context *context;
    const tsg_drive_settings *settings;
    const tsg_router *router;
    const tsg_lane_usage *usage;
    const tsg_balance *balance;
    tsg_search search;
    tsg_trail drafts, rough; /* Free their passes with nn_free(). */
} tsg_linker;

/* Appends the route to `trail`. The places that the wish gives replace the plan's ends. */
[[nodiscard]] nn_status tsg_link(tsg_linker *linker, tsg_plan plan, const tsg_wish *wish, tsg_random *random,
                                 tsg_trail *trail);
