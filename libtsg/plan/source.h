/* The plans that the balance keeps, and among those the ones that fit a wish. */
#pragma once

#include "plan/balance.h"
#include "plan/planner.h"

typedef struct tsg_plan_source {
    const tsg_planner *planner;
    const tsg_balance *balance; /* Null keeps every plan. */
    nn_workspace *workspace;
} tsg_plan_source;

/* With `weights`, it keeps more of the plans and says how much each stands for. */
[[nodiscard]] nn_status tsg_draw_plans(const tsg_plan_source *source, uint64_t key, int count, tsg_plan plans[],
                                       float weights[]);

/* Many plans, to choose from. It is drawn in parts, which threads can share. */
constexpr int tsg_stock_parts = 128;
constexpr int tsg_stock_part_size = 1024;
constexpr int tsg_stock_size = tsg_stock_parts * tsg_stock_part_size;

typedef struct tsg_stock {
    tsg_plan plans[tsg_stock_size];
    /* What a choice looks at, laid out for vectors. */
    float weight[tsg_stock_size], week_time_s[tsg_stock_size], day_time_s[tsg_stock_size];
    float x_m[TSG_END_COUNT][tsg_stock_size], y_m[TSG_END_COUNT][tsg_stock_size];
} tsg_stock;

[[nodiscard, gnu::nonnull]] nn_status tsg_stock_draw(const tsg_plan_source *source, uint64_t key, int part,
                                                     tsg_stock *stock);

/* A plan whose ends and departure lie near those that the wish gives. `scratch` has a float for each plan. */
tsg_plan tsg_stock_choose(const tsg_stock *stock, const tsg_wish *wish, float scratch[], tsg_random *random);
