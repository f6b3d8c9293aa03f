#include "plan/source.h"

static constexpr float day_s = 24 * 3600;

nn_status tsg_draw_plans(const tsg_plan_source *source, uint64_t key, int count, tsg_plan plans[], float weights[])
{
    constexpr int patience = 64; /* Tries for each plan, after which a balance that keeps nothing is ignored. */
    const float lenience = weights ? 4 : 1;
    tsg_random random = {.key = key};
    tsg_plan drawn[tsg_plan_batch];
    for (int kept = 0, tries = 0; kept < count; tries += tsg_plan_batch) {
        NN_TRY(tsg_planner_draw(source->planner, source->workspace, (nn_draw){key, .step = (uint64_t)tries}, drawn));
        for (int i = 0; i < tsg_plan_batch && kept < count; i++) {
            float chance = 1;
            if (source->balance && tries < patience * count) {
                const tsg_plan_bins bins = tsg_bins_of(source->balance, &drawn[i]);
                chance = lenience * tsg_min(tsg_plan_chance(source->balance, &bins), 1);
            }
            if (tsg_random_unit(&random) >= chance)
                continue;
            if (weights)
                weights[kept] = tsg_max(chance, 1);
            plans[kept++] = drawn[i];
        }
    }
    return NN_OK;
}

nn_status tsg_stock_draw(const tsg_plan_source *source, uint64_t key, int part, tsg_stock *stock)
{
    const int first = part * tsg_stock_part_size;
    NN_TRY(tsg_draw_plans(source, nn_random_bits(key, (uint64_t)part), tsg_stock_part_size, stock->plans + first,
                          stock->weight + first));
    for (int i = first; i < first + tsg_stock_part_size; i++) {
        const tsg_plan *plan = &stock->plans[i];
        stock->week_time_s[i] = plan->week_time_s;
        stock->day_time_s[i] = fmodf(plan->week_time_s, day_s);
        for (tsg_end end = 0; end < TSG_END_COUNT; end++) {
            stock->x_m[end][i] = plan->points[end == TSG_ORIGIN ? 0 : tsg_plan_legs].x_m;
            stock->y_m[end][i] = plan->points[end == TSG_ORIGIN ? 0 : tsg_plan_legs].y_m;
        }
    }
    return NN_OK;
}

/* The squared distance between two times on a circle. */
static inline float apart(float a, float b, float period)
{
    const float distance = period / 2 - fabsf(fabsf(a - b) - period / 2);
    return distance * distance;
}

static inline float away(const tsg_stock *stock, tsg_end end, int i, tsg_point place)
{
    const tsg_point gap = tsg_minus((tsg_point){stock->x_m[end][i], stock->y_m[end][i]}, place);
    return tsg_dot(gap, gap);
}

/* A plan's likelihood falls as (1 + d²)^-4 with its distance d from the wish. That is nearly a Gaussian where plans are
 * dense, and widens by itself where they are few. */
tsg_plan tsg_stock_choose(const tsg_stock *stock, const tsg_wish *wish, float *restrict scratch, tsg_random *random)
{
    constexpr int lanes = 16;
    constexpr float near_m = 500;
    const bool has_place = wish->has_from || wish->has_to;
    /* With a place, few plans are left, so the same hour of other days counts too. Without, a few parts will do. */
    const float near_in_day_s = 2 * 3600;
    const float near_in_week_s = has_place ? 4 * day_s : 1800;
    const int count = has_place ? tsg_stock_size : 8 * tsg_stock_part_size;
    const int first = count * (int)tsg_random_below(random, (size_t)(tsg_stock_size / count));

    const float from = wish->has_from ? 1 / (near_m * near_m) : 0;
    const float to = wish->has_to ? 1 / (near_m * near_m) : 0;
    const float day = wish->has_departure ? 1 / (near_in_day_s * near_in_day_s) : 0;
    const float week = wish->has_departure ? 1 / (near_in_week_s * near_in_week_s) : 0;
    const tsg_point places[] = {wish->has_from ? wish->from : (tsg_point){}, wish->has_to ? wish->to : (tsg_point){}};
    const float week_time_s = wish->has_departure ? (float)wish->week_time_s : 0;
    const float day_time_s = fmodf(week_time_s, day_s);
    float totals[lanes] = {};
    for (int row = first; row < first + count; row += lanes)
        for (int lane = 0; lane < lanes; lane++) {
            const int i = row + lane;
            const float spread = 1 + from * away(stock, TSG_ORIGIN, i, places[0]) +
                                 to * away(stock, TSG_DESTINATION, i, places[1]) +
                                 day * apart(stock->day_time_s[i], day_time_s, day_s) +
                                 week * apart(stock->week_time_s[i], week_time_s, (float)tsg_week_s);
            totals[lane] += scratch[i] = stock->weight[i] / ((spread * spread) * (spread * spread));
        }
    const int lane = tsg_random_pick(random, totals, lanes);
    int i = first + (lane < 0 ? 0 : lane);
    for (float rest = tsg_random_between(random, 0, totals[i - first]); i + lanes < first + count; i += lanes) {
        rest -= scratch[i];
        if (rest < 0)
            break;
    }
    return stock->plans[i];
}
