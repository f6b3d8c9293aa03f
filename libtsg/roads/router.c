#include "roads/router.h"

/* Landmarks know nothing of turns, so estimates run low. Raising them makes a search several times shorter and its
 * route a little dearer than the cheapest, as real routes are. The costs are learned with this in place. */
static constexpr float haste = 1.25F;

typedef struct query {
    const tsg_router *router;
    tsg_search *search;
    tsg_taste taste;
    tsg_spot sources[2], targets[2]; /* The two are the same if only one way will do. */
    int gates[2];                    /* The junctions at which the targets' edges start. */
    int wrong_way;                   /* An edge that ends at the gate, facing away from the only target; or -1. */
    tsg_bearings goal;
    float estimate_unit_s;
    float best_s;
    int best_target, best_before; /* `best_before` is a gate, or -1 - source for a target on the source's edge. */
} query;

static void both_ways(const tsg_roads *roads, tsg_stop stop, tsg_spot spots[2])
{
    const bool turns = stop.either_way && tsg_edge_is_open(roads, stop.spot.edge ^ 1);
    spots[0] = stop.spot;
    spots[1] = turns ? tsg_spot_turned(roads, stop.spot) : stop.spot;
}

/* By the triangle inequality, no way from the junction to a target's edge is cheaper than any of these differences. */
static float estimate_s(const query *q, int junction)
{
    const int16_t *here = q->router->bearings[junction].cost;
    int16_t most = 0;
#pragma GCC unroll 4
    for (int k = 0; k < 2 * tsg_landmarks; k++) {
        const int16_t difference = (int16_t)(q->goal.cost[k] - here[k]);
        most = difference > most ? difference : most;
    }
    return (float)most * q->estimate_unit_s;
}

static float part_s(const query *q, int edge, float length_m)
{
    return q->router->edge_s[edge] * length_m / q->router->roads->edges[edge].length_m;
}

static void arrive(query *q, int target, int before, float cost_s)
{
    if (cost_s >= q->best_s)
        return;
    q->best_s = cost_s;
    q->best_target = target;
    q->best_before = before;
}

static void start_query(query *q)
{
    const tsg_roads *roads = q->router->roads;
    for (int t = 0; t < 2; t++)
        q->gates[t] = roads->edges[q->targets[t].edge ^ 1].head;
    q->wrong_way = q->targets[0].edge == q->targets[1].edge ? q->targets[0].edge ^ 1 : -1;
    const int16_t *a = q->router->bearings[q->gates[0]].cost;
    const int16_t *b = q->router->bearings[q->gates[1]].cost;
    for (int k = 0; k < 2 * tsg_landmarks; k++)
        q->goal.cost[k] = a[k] < b[k] ? a[k] : b[k];
    q->estimate_unit_s = q->router->bearing_unit_s * (1 + q->taste.spread / 2) * haste;
    q->best_s = INFINITY;
    tsg_search_start(q->search);
    for (int s = 0; s < 2; s++) {
        const tsg_spot from = q->sources[s];
        const float cost_s = part_s(q, from.edge, roads->edges[from.edge].length_m - from.along_m);
        const int head = roads->edges[from.edge].head;
        if (tsg_search_improves(q->search, head, cost_s))
            tsg_search_reach(q->search, head, -1 - s, cost_s, estimate_s(q, head));
        for (int t = 0; t < 2; t++)
            if (q->targets[t].edge == from.edge && q->targets[t].along_m >= from.along_m)
                arrive(q, t, -1 - s, part_s(q, from.edge, q->targets[t].along_m - from.along_m));
    }
}

/* From 1 to 1 + spread. */
static float distaste(tsg_taste taste, int edge)
{
    uint32_t bits = ((uint32_t)edge ^ taste.key) * 0x9e3779b1U;
    bits = (bits ^ (bits >> 15U)) * 0x85ebca6bU;
    return 1 + taste.spread * (float)(int32_t)(bits >> 8U) * 0x1p-24F;
}

/* A label's `before` is the move that led to its junction, or -1 - source. */
static void run_query(query *q)
{
    const tsg_router *router = q->router;
    const tsg_roads *roads = router->roads;
    tsg_search *search = q->search;
    while (tsg_search_least(search) < q->best_s) {
        const int at = tsg_search_settle(search);
        const tsg_search_label label = search->labels[at];
        const uint8_t angle = label.before >= 0 ? router->moves[label.before].arriving
                                                : roads->edges[q->sources[-1 - label.before].edge].last_angle;
        if (search->queued > 0)
            __builtin_prefetch(&router->moves[roads->exits.first[search->queue[0].item]]);
        for (int t = 0; t < 2; t++)
            if (at == q->gates[t]) {
                const tsg_spot target = q->targets[t];
                const float turn_s = router->angle_s[(uint8_t)(tsg_first_angle(roads, target.edge) - angle)];
                arrive(q, t, at, label.cost + turn_s + part_s(q, target.edge, target.along_m));
            }
        for (int k = roads->exits.first[at]; k < roads->exits.first[at + 1]; k++) {
            const tsg_move move = router->moves[k];
            __builtin_prefetch(&router->bearings[move.head]);
            if (move.blind && move.head != q->gates[0] && move.head != q->gates[1])
                continue;
            const float cost_s = label.cost + router->angle_s[(uint8_t)(move.leaving - angle)] +
                                 move.edge_s * distaste(q->taste, move.edge) +
                                 (move.edge == q->wrong_way ? router->angle_s[128] : 0);
            if (tsg_search_improves(search, move.head, cost_s))
                tsg_search_reach(search, move.head, k, cost_s, estimate_s(q, move.head));
        }
    }
}

nn_status tsg_find_route(nn_context *context, const tsg_router *router, tsg_search *search, tsg_taste taste,
                         tsg_stop from, tsg_stop to, tsg_trail *trail, size_t start)
{
    query q = {.router = router, .search = search, .taste = taste};
    both_ways(router->roads, from, q.sources);
    both_ways(router->roads, to, q.targets);
    start_query(&q);
    run_query(&q);

    /* The queue is done with, so it holds the edges while they are turned round. */
    int count = 0;
    const tsg_edge *edges = router->roads->edges;
    int before = q.best_before < 0 ? q.best_before : search->labels[q.best_before].before;
    for (; before >= 0; before = search->labels[edges[router->moves[before].edge ^ 1].head].before)
        search->queue[count++].item = router->moves[before].edge;
    if (q.best_before >= 0)
        search->queue[count++].item = q.sources[-1 - before].edge;
    float from_m = q.sources[-1 - before].along_m;
    for (; count > 0; from_m = 0) {
        const int edge = search->queue[--count].item;
        NN_TRY(tsg_trail_add(context, trail, start, (tsg_pass){edge, from_m, edges[edge].length_m}));
    }
    const tsg_spot end = q.targets[q.best_target];
    return tsg_trail_add(context, trail, start, (tsg_pass){end.edge, from_m, end.along_m});
}
