/* Prepares a router: the moves from edge to edge, and the costs to and from the landmarks. */
#include "roads/router.h"

static constexpr int64_t most_moves = 1 << 30;
static constexpr int64_t most_mean_exits = 32; /* Towns have 3. Without a limit, a small file could fill the memory. */

tsg_turn tsg_turn_between(const tsg_roads *roads, int from_edge, int to_edge)
{
    constexpr float straight_cosine = 0.77F; /* 40 degrees */
    constexpr float about_cosine = -0.82F;   /* 145 degrees */
    const tsg_point in = roads->edges[from_edge].last_heading;
    const tsg_point against = roads->edges[to_edge ^ 1].last_heading;
    if (to_edge == (from_edge ^ 1) || -tsg_dot(in, against) < about_cosine)
        return TSG_ABOUT;
    if (-tsg_dot(in, against) > straight_cosine)
        return TSG_STRAIGHT;
    return tsg_dot(tsg_left_of(in), against) < 0 ? TSG_LEFT : TSG_RIGHT;
}

nn_status tsg_router_open(tsg_arena *arena, const tsg_roads *roads, tsg_router *router)
{
    *router = (tsg_router){.roads = roads};
    TSG_TAKE(arena, router->first_move, roads->edge_count + 1);
    TSG_TAKE(arena, router->bearings, roads->junction_count);
    int64_t count = 0;
    for (int edge = 0; edge < roads->edge_count; edge++) {
        const int32_t *exits = &roads->exits.first[roads->edges[edge].head];
        count += tsg_edge_is_open(roads, edge) ? exits[1] - exits[0] : 0;
        if (count > most_moves || count > most_mean_exits * roads->edge_count)
            return nn_fail(arena->context, NN_ERROR_DATA, "the roads have too many turns");
        router->first_move[edge + 1] = (int32_t)count;
    }
    TSG_TAKE(arena, router->moves, count);
    return NN_OK;
}

typedef struct survey {
    tsg_router *router;
    tsg_buckets entries; /* The open edges that lead to each junction. */
    tsg_search *searches;
    float *costs_s; /* (2 landmarks, junctions) */
} survey;

static void add_entries(tsg_buckets *buckets, const void *data)
{
    const tsg_roads *roads = data;
    for (int edge = 0; edge < roads->edge_count; edge++)
        if (tsg_edge_is_open(roads, edge))
            tsg_buckets_add(buckets, roads->edges[edge].head, edge);
}

/* Landmarks serve best at the rim: each is the furthest junction in one direction. */
static int landmark(const tsg_roads *roads, int index)
{
    const float angle = 2 * (float)M_PI * (float)index / tsg_landmarks;
    const tsg_point outwards = {cosf(angle), sinf(angle)};
    int furthest = 0;
    for (int i = 1; i < roads->junction_count; i++)
        if (tsg_dot(roads->junctions[i], outwards) > tsg_dot(roads->junctions[furthest], outwards))
            furthest = i;
    return furthest;
}

static void survey_landmark(void *data, int64_t task, int thread)
{
    const survey *job = data;
    const tsg_roads *roads = job->router->roads;
    const bool inwards = task >= tsg_landmarks;
    const tsg_buckets *links = inwards ? &job->entries : &roads->exits;
    tsg_search search = job->searches[thread];
    tsg_search_start(&search);
    tsg_search_reach(&search, landmark(roads, (int)task % tsg_landmarks), -1, 0, 0);
    while (search.queued > 0) {
        const int at = tsg_search_settle(&search);
        job->costs_s[task * roads->junction_count + at] = search.labels[at].cost;
        for (int k = links->first[at]; k < links->first[at + 1]; k++) {
            const int next = roads->edges[links->items[k] ^ inwards].head;
            const float cost_s = search.labels[at].cost + job->router->edge_s[links->items[k]];
            if (tsg_search_improves(&search, next, cost_s))
                tsg_search_reach(&search, next, at, cost_s, 0);
        }
    }
    job->searches[thread] = search;
}

static nn_status take_bearings(tsg_arena *scratch, tsg_router *router)
{
    constexpr int count = 2 * tsg_landmarks;
    const size_t junctions = (size_t)router->roads->junction_count;
    survey job = {.router = router};
    NN_TRY(tsg_buckets_fill(scratch, (int)junctions, add_entries, router->roads, &job.entries));
    TSG_TAKE(scratch, job.costs_s, count * junctions);
    TSG_TAKE(scratch, job.searches, nn_thread_count(scratch->context));
    for (int i = 0; i < nn_thread_count(scratch->context); i++)
        NN_TRY(tsg_search_open(scratch, (int)junctions, &job.searches[i]));
    nn_parallel(scratch->context, count, survey_landmark, &job);

    float most_s = 1;
    for (size_t i = 0; i < count * junctions; i++)
        most_s = tsg_max(most_s, job.costs_s[i]);
    router->bearing_unit_s = most_s / (INT16_MAX - 1);
    for (size_t i = 0; i < junctions; i++)
        for (size_t k = 0; k < count; k++)
            router->bearings[i].cost[k] =
                (int16_t)(job.costs_s[k * junctions + i] / router->bearing_unit_s * (k < tsg_landmarks ? 1.F : -1.F));
    return NN_OK;
}

nn_status tsg_router_set_costs(nn_context *context, tsg_router *router, const float edge_s[],
                               const float turn_s[TSG_TURN_COUNT])
{
    const tsg_roads *roads = router->roads;
    router->edge_s = edge_s;
    for (int edge = 0; edge < roads->edge_count; edge++) {
        const int32_t *next = &roads->exits.items[roads->exits.first[roads->edges[edge].head]];
        for (int k = router->first_move[edge]; k < router->first_move[edge + 1]; k++, next++)
            router->moves[k] = (tsg_move){*next, roads->edges[*next].head, turn_s[tsg_turn_between(roads, edge, *next)],
                                          edge_s[*next]};
    }
    tsg_arena scratch = {.context = context};
    const nn_status status = take_bearings(&scratch, router);
    tsg_arena_free(&scratch);
    return status;
}
