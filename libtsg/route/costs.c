#include "route/costs.h"

#include <string.h>

static constexpr float widest = 6; /* A cost stays within this factor of the driving time. */

/* A U-turn after a few metres is no turn that anyone made, but the matcher's way to reach a stray fix. */
static void count_turns(const tsg_roads *roads, tsg_route route, double turns[TSG_TURN_COUNT])
{
    constexpr float spur_m = 30;
    for (const tsg_pass *to = route.passes + 1; to < route.passes + route.count; to++) {
        if (to[-1].edge == tsg_off_road || to->edge == tsg_off_road)
            continue;
        const bool spur = to->edge == (to[-1].edge ^ 1) && tsg_min(to[-1].to_m - to[-1].from_m, to->to_m) < spur_m;
        turns[tsg_turn_between(roads, to[-1].edge, to->edge)] += !spur;
    }
}

nn_status tsg_costs_open(tsg_arena *arena, const tsg_roads *roads, const tsg_real_fleet *fleet,
                         const tsg_lane_usage usage[], bool favour_busy, tsg_costs *costs)
{
    constexpr float favour = 0.08F; /* The power of its traffic by which a road is cheaper. */
    *costs = (tsg_costs){.roads = roads,
                         .min_support = fleet->min_support,
                         .turn_s = {[TSG_RIGHT] = 4, [TSG_LEFT] = 6, [TSG_ABOUT] = 60}};
    TSG_TAKE(arena, costs->edge_s, roads->edge_count);
    TSG_TAKE(arena, costs->driving_s, roads->edge_count);
    TSG_TAKE(arena, costs->real, roads->edge_count);
    TSG_TAKE(arena, costs->generated, roads->edge_count);
    for (const tsg_journey *j = fleet->journeys; j < fleet->journeys + fleet->count; j++) {
        if (tsg_is_blurred(j))
            continue;
        count_turns(roads, j->route, costs->real_turns);
        for (int i = 0; i < j->route.count; i++)
            if (j->route.passes[i].edge != tsg_off_road)
                tsg_tally_add(&costs->real[j->route.passes[i].edge], j->vehicle);
    }
    for (int edge = 0; edge < roads->edge_count; edge++) {
        const int count = tsg_stretches_of(roads, edge / 2);
        for (int i = 0; i < count; i++) {
            const tsg_lane_usage lane = usage[2 * (roads->first_stretch[edge / 2] + i) + edge % 2];
            const float time_s = tsg_pace(lane.pace) * roads->edges[edge].length_m / (float)count;
            costs->driving_s[edge] += time_s;
            costs->edge_s[edge] += time_s * (favour_busy ? powf(100 * tsg_traffic_share(lane.traffic), -favour) : 1);
        }
    }
    return NN_OK;
}

void tsg_costs_count(tsg_costs *costs, tsg_route generated)
{
    double turns[TSG_TURN_COUNT] = {};
    count_turns(costs->roads, generated, turns);
    for (tsg_turn turn = 0; turn < TSG_TURN_COUNT; turn++)
        costs->generated_turns[turn] += (float)turns[turn];
    for (int i = 0; i < generated.count; i++)
        costs->generated[generated.passes[i].edge]++;
}

/* From -1 to 1. Small counts say little. */
static float overuse(double generated, double real)
{
    constexpr double doubt = 6;
    return (float)((generated - real) / (generated + real + doubt));
}

/* The edges without support count as one for each class. */
float tsg_costs_adjust(tsg_costs *costs, float rate)
{
    const tsg_roads *roads = costs->roads;
    double pooled[TSG_ROAD_CLASS_COUNT][2] = {};
    double generated = 0;
    double real = 0;
    for (int edge = 0; edge < roads->edge_count; edge++) {
        generated += costs->generated[edge];
        real += costs->real[edge].count;
        if (!tsg_has_support(&costs->real[edge], costs->min_support)) {
            pooled[roads->lines[edge / 2].road_class][0] += costs->generated[edge];
            pooled[roads->lines[edge / 2].road_class][1] += costs->real[edge].count;
        }
    }
    const double scale = generated / fmax(real, 1);
    double excess = 0;
    for (int edge = 0; edge < roads->edge_count; edge++) {
        const double own[] = {costs->generated[edge], costs->real[edge].count};
        const bool has_own = tsg_has_support(&costs->real[edge], costs->min_support);
        const double *counts = has_own ? own : pooled[roads->lines[edge / 2].road_class];
        const float cost_s = costs->edge_s[edge] * expf(rate * overuse(counts[0], scale * counts[1]));
        costs->edge_s[edge] = tsg_clamp(cost_s, costs->driving_s[edge] / widest, costs->driving_s[edge] * widest);
        excess += fmax(own[0] - scale * own[1], 0);
    }
    for (tsg_turn turn = TSG_RIGHT; turn < TSG_TURN_COUNT; turn++) {
        const float change = expf(4 * rate * overuse(costs->generated_turns[turn], scale * costs->real_turns[turn]));
        costs->turn_s[turn] = tsg_clamp(costs->turn_s[turn] * change, 0.5F, 300);
    }
    memset(costs->generated, 0, (size_t)roads->edge_count * sizeof *costs->generated);
    memset(costs->generated_turns, 0, sizeof costs->generated_turns);
    return (float)(excess / fmax(generated, 1));
}
