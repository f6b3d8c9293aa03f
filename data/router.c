/* A* search. */
#include "router.h"

static constexpr float misjudgement = 0.6F; /* A street seems up to this much slower, so that drivers' routes differ. */
static constexpr float change_of_road_s = 5;

struct label {
    uint32_t search; /* The rest is stale unless this is the current one. */
    bool settled;
    float time_s;
    int lane;
};

struct candidate {
    float estimate_s;
    int junction;
};

nn_status router_start(router *search, const town *place)
{
    *search = (router){.place = place,
                       .labels = nn_alloc(place->context, place->junction_count, sizeof(struct label)),
                       .heap = nn_alloc(place->context, place->lane_count + 1, sizeof(struct candidate)),
                       .route = nn_alloc(place->context, place->junction_count, sizeof(int))};
    return search->labels && search->heap && search->route ? NN_OK : NN_ERROR_MEMORY;
}

void router_end(router *search)
{
    nn_free(search->place->context, search->labels);
    nn_free(search->place->context, search->heap);
    nn_free(search->place->context, search->route);
}

static void push(router *search, struct candidate added)
{
    size_t at = search->heap_size++;
    for (; at > 0 && search->heap[(at - 1) / 2].estimate_s > added.estimate_s; at = (at - 1) / 2)
        search->heap[at] = search->heap[(at - 1) / 2];
    search->heap[at] = added;
}

static int pop(router *search)
{
    struct candidate *heap = search->heap;
    const struct candidate best = heap[0], last = heap[--search->heap_size];
    size_t at = 0;
    for (size_t child = 1; child < search->heap_size; at = child, child = 2 * at + 1) {
        child += child + 1 < search->heap_size && heap[child + 1].estimate_s < heap[child].estimate_s;
        if (heap[child].estimate_s >= last.estimate_s)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return best.junction;
}

static void explore(router *search, int from, tsg_point goal, uint64_t taste)
{
    const town *place = search->place;
    const struct label here = search->labels[from];
    for (int i = place->junctions[from].first_exit; i >= 0; i = place->lanes[i].next_exit) {
        const lane *exit = &place->lanes[i];
        const tsg_point end = place->junctions[exit->to].at;
        const float seeming = random_between(&(tsg_random){taste, (uint64_t)i}, 1, 1 + misjudgement);
        const float time_s = here.time_s +
                             seeming * distance_m(place->junctions[from].at, end) / speed_limit_m_s(exit->kind) +
                             (here.lane >= 0 && place->lanes[here.lane].kind != exit->kind ? change_of_road_s : 0);
        struct label *there = &search->labels[exit->to];
        if (there->search != search->search || (!there->settled && time_s < there->time_s)) {
            *there = (struct label){search->search, false, time_s, i};
            push(search, (struct candidate){time_s + distance_m(end, goal) / speed_limit_m_s(RING), exit->to});
        }
    }
}

void find_route(router *search, int from, int to, uint64_t taste)
{
    const town *place = search->place;
    search->labels[from] = (struct label){.search = ++search->search, .lane = -1};
    search->heap_size = 0;
    for (int at = from; at != to; at = pop(search))
        if (!search->labels[at].settled) {
            search->labels[at].settled = true;
            explore(search, at, place->junctions[to].at, taste);
        }

    search->route_length = 0;
    for (int at = to; at != from; at = place->lanes[search->labels[at].lane].from)
        search->route_length++;
    for (int at = to, i = search->route_length; at != from; at = place->lanes[search->route[i]].from)
        search->route[--i] = search->labels[at].lane;
}
