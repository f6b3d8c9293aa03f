/* Fits a balance, so that the plans that it keeps have the real plans' proportions. */
#pragma once

#include "plan/balance.h"
#include "plan/planner.h"

typedef struct tsg_raking {
    tsg_balance *balance;
    tsg_plan_bins *trials; /* Of plans as the planner makes them. */
    float *chances;
    int trial_count, real_count, min_support;
    tsg_tally *real[TSG_ASPECT_COUNT];
    float *sums, *scratch, *blurred;
} tsg_raking;

/* `plans` are those of the fleet's journeys. */
[[nodiscard]] nn_status tsg_raking_open(tsg_arena *arena, const tsg_drive_lesson *lesson, const tsg_planner *planner,
                                        const tsg_real_fleet *fleet, const tsg_plan plans[], tsg_balance *balance,
                                        tsg_raking *raking);

/* Adjusts each table in turn, `rounds` times. Without `shapes` it leaves that table as it is. */
void tsg_rake(tsg_raking *raking, int rounds, bool shapes);
