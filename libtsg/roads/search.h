/* The labels and the queue of a best-first search over edges or junctions. Starting a search costs nothing. */
#pragma once

#include "geo/point.h"
#include "train/arrays.h"

#include <math.h>

constexpr int32_t tsg_settled = -1;

typedef struct tsg_search_label {
    uint32_t search; /* The label counts only in this search. */
    int32_t place;   /* In the queue, or tsg_settled. */
    int32_t before;  /* What it was reached from. A search gives its sources negative numbers. */
    float cost;
} tsg_search_label;

typedef union tsg_priority {
    float value;
    int32_t bits;
} tsg_priority;

typedef struct tsg_queued {
    int32_t priority; /* The bits of a float that is not negative, which compare alike and sooner. */
    int32_t item;
} tsg_queued;

typedef struct tsg_search {
    tsg_search_label *labels;
    tsg_queued *queue; /* A binary heap. */
    int item_count, queued;
    uint32_t number;
} tsg_search;

[[nodiscard]] static inline nn_status tsg_search_open(tsg_arena *arena, int item_count, tsg_search *s)
{
    *s = (tsg_search){.item_count = item_count};
    TSG_TAKE(arena, s->labels, item_count);
    TSG_TAKE(arena, s->queue, item_count);
    return NN_OK;
}

static inline void tsg_search_start(tsg_search *s)
{
    s->queued = 0;
    if (++s->number > 0)
        return;
    for (int i = 0; i < s->item_count; i++)
        s->labels[i].search = 0;
    s->number = 1;
}

/* A settled item is never opened again, even if an estimate that was too high has settled it early. */
static inline bool tsg_search_improves(const tsg_search *s, int item, float cost)
{
    const tsg_search_label *label = &s->labels[item];
    return label->search != s->number || (cost < label->cost && label->place != tsg_settled);
}

static inline void tsg_search_rise(tsg_search *s, int place, tsg_queued entry)
{
    for (; place > 0 && s->queue[(place - 1) / 2].priority > entry.priority; place = (place - 1) / 2) {
        s->queue[place] = s->queue[(place - 1) / 2];
        s->labels[s->queue[place].item].place = place;
    }
    s->queue[place] = entry;
    s->labels[entry.item].place = place;
}

/* Only after tsg_search_improves(). `estimate` is for the rest of the way. */
static inline void tsg_search_reach(tsg_search *s, int item, int before, float cost, float estimate)
{
    tsg_search_label *label = &s->labels[item];
    const int place = label->search == s->number ? label->place : s->queued++;
    *label = (tsg_search_label){s->number, place, before, cost};
    tsg_search_rise(s, place, (tsg_queued){(tsg_priority){.value = tsg_max(cost + estimate, 0)}.bits, item});
}

static inline float tsg_search_least(const tsg_search *s)
{
    return s->queued > 0 ? (tsg_priority){.bits = s->queue[0].priority}.value : INFINITY;
}

/* Takes the first item. The gap sinks to the bottom and the last entry rises from there, which mispredicts less. */
static inline int tsg_search_settle(tsg_search *s)
{
    const int item = s->queue[0].item;
    const tsg_queued last = s->queue[--s->queued];
    s->queue[s->queued].priority = INT32_MAX; /* So that an only child needs no test. */
    int place = 0;
    for (int child = 1; child < s->queued; place = child, child = 2 * child + 1) {
        child += s->queue[child + 1].priority < s->queue[child].priority;
        s->queue[place] = s->queue[child];
        s->labels[s->queue[place].item].place = place;
    }
    if (s->queued > 0)
        tsg_search_rise(s, place, last);
    s->labels[item].place = tsg_settled;
    return item;
}
