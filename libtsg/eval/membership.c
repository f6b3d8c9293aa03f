#include "eval/membership.h"

static constexpr char stage[] = "testing membership";
static constexpr int fold_count = 3;
static constexpr size_t most_trips[TSG_TARGET_KINDS] = {8000, 4000}; /* On each side of a lineup. */
static constexpr size_t least_groups[TSG_TARGET_KINDS] = {50, 10};
static constexpr size_t most_in_group = 64;
static constexpr size_t most_in_fold = 8000;
static constexpr tsg_inquiry inquiry = {.reach_m = 600};
static constexpr float blur_m = 5; /* Nearer than this tells no more. */

typedef struct tsg_suspect {
    const tsg_course *course;
    tsg_outline outline;
    int fold;
    float reference_m, stand_in_m;
} suspect;

/* With few vehicles, a fold of them could be empty. */
static int fold_of(const tsg_course_set *set, size_t index)
{
    const bool by_vehicle = set->vehicle_count >= least_groups[TSG_VEHICLE_TARGETS];
    return (int)((by_vehicle ? (size_t)set->all.at[index].vehicle : index) % fold_count);
}

static suspect suspect_of(const tsg_course_set *set, size_t index)
{
    return (suspect){&set->all.at[index], .fold = fold_of(set, index)};
}

/* ---- Choosing the targets ---- */

static size_t line_up_trips(const tsg_course_set *set, suspect suspects[])
{
    const size_t count = tsg_first_courses(set->all, most_trips[TSG_TRIP_TARGETS]).count;
    for (size_t i = 0; i < count; i++)
        suspects[i] = suspect_of(set, i);
    return count;
}

/* The number of trips that three quarters of the vehicles have, up to a limit. */
static nn_status usual_trip_count(tsg_arena *arena, const tsg_course_set *set, size_t *usual)
{
    float *counts = nullptr;
    TSG_TAKE(arena, counts, set->vehicle_count);
    for (size_t i = 0; set->vehicle_count > 0 && i < set->all.count; i++)
        counts[set->all.at[i].vehicle]++;
    size_t present = 0;
    for (size_t vehicle = 0; vehicle < set->vehicle_count; vehicle++)
        if (counts[vehicle] > 0)
            counts[present++] = counts[vehicle];
    tsg_sort_floats(counts, present);
    const size_t wanted = most_trips[TSG_VEHICLE_TARGETS] / (present > 0 ? present : 1) + 1;
    *usual = (size_t)fmin(fmin(tsg_quantile(counts, present, 0.25), (double)wanted), (double)*usual);
    return NN_OK;
}

/* Every group has the same size, since a mean of fewer trips would stray further. */
static nn_status line_up_vehicles(tsg_arena *arena, const tsg_course_set *set, size_t size, suspect suspects[],
                                  size_t *group_count)
{
    struct {
        size_t trips, taken, group;
    } *vehicles = nullptr;
    TSG_TAKE(arena, vehicles, set->vehicle_count);
    for (size_t i = 0; i < set->all.count; i++)
        vehicles[set->all.at[i].vehicle].trips++;
    for (size_t i = 0; i < set->all.count; i++) {
        auto v = &vehicles[set->all.at[i].vehicle];
        const bool is_full = (*group_count + 1) * size > most_trips[TSG_VEHICLE_TARGETS];
        if (v->trips < size || v->taken == size || (v->taken == 0 && is_full))
            continue;
        if (v->taken == 0)
            v->group = (*group_count)++;
        suspects[v->group * size + v->taken++] = suspect_of(set, i);
    }
    return NN_OK;
}

static nn_status line_up(tsg_arena *arena, const tsg_course_set *const sets[2], tsg_target kind, tsg_lineup *lineup)
{
    size_t size = kind == TSG_TRIP_TARGETS ? 1 : most_in_group;
    TSG_TAKE(arena, lineup->suspects, 2 * most_trips[kind]);
    for (int side = 0; kind == TSG_VEHICLE_TARGETS && side < 2; side++)
        NN_TRY(usual_trip_count(arena, sets[side], &size));
    for (int side = 0; size > 0 && side < 2; side++) {
        suspect *next = lineup->suspects + lineup->group_counts[0] * size;
        if (kind == TSG_TRIP_TARGETS)
            lineup->group_counts[side] = line_up_trips(sets[side], next);
        else
            NN_TRY(line_up_vehicles(arena, sets[side], size, next, &lineup->group_counts[side]));
    }
    const bool enough = lineup->group_counts[0] >= least_groups[kind] && lineup->group_counts[1] >= least_groups[kind];
    lineup->group_size = enough ? size : 0;
    return NN_OK;
}

/* ---- Judging them ---- */

static size_t suspect_count(const tsg_lineup *lineup)
{
    return (lineup->group_counts[0] + lineup->group_counts[1]) * lineup->group_size;
}

typedef struct hearing {
    const tsg_lineup *lineup;
    const tsg_gallery *gallery; /* Null for the floor. */
    float *suspicions;          /* Of each group. */
} hearing;

static void hear_group(void *data, int64_t group, int)
{
    const hearing *h = data;
    const suspect *first = h->lineup->suspects + (size_t)group * h->lineup->group_size;
    for (const suspect *s = first; s < first + h->lineup->group_size; s++) {
        const float distance_m =
            h->gallery ? tsg_gallery_find(h->gallery, &s->outline, inquiry).first_m : s->stand_in_m;
        h->suspicions[group] += logf((s->reference_m + blur_m) / (distance_m + blur_m));
    }
}

static nn_status hear(tsg_arena *arena, const tsg_lineup *lineup, const tsg_gallery *gallery, tsg_separation *found)
{
    const size_t *counts = lineup->group_counts;
    hearing h = {lineup, .gallery = gallery};
    if (lineup->group_size == 0)
        return NN_OK;
    NN_TRY(nn_report(arena->context, &(nn_progress){.stage = stage}));
    TSG_TAKE(arena, h.suspicions, counts[0] + counts[1]);
    nn_parallel(arena->context, (int64_t)(counts[0] + counts[1]), hear_group, &h);
    *found = tsg_separation_of(h.suspicions, counts[0], h.suspicions + counts[0], counts[1]);
    return NN_OK;
}

typedef struct comparison {
    suspect *suspects;
    tsg_gallery folds[fold_count];
} comparison;

static void compare(void *data, int64_t index, int)
{
    const comparison *c = data;
    suspect *s = &c->suspects[index];
    s->outline = tsg_outline_of(s->course, TSG_BY_ROUTE);
    s->reference_m = tsg_gallery_find(&c->folds[(s->fold + 1) % fold_count], &s->outline, inquiry).first_m;
    s->stand_in_m = tsg_gallery_find(&c->folds[(s->fold + 2) % fold_count], &s->outline, inquiry).first_m;
}

/* All folds get the same size, so that a suspicion does not depend on the target's fold. */
static nn_status open_folds(tsg_arena *arena, const tsg_course_set *real, tsg_gallery folds[])
{
    tsg_course(*members)[most_in_fold] = nullptr;
    size_t counts[fold_count] = {};
    TSG_TAKE(arena, members, fold_count);
    for (size_t i = 0; i < real->all.count; i++)
        if (counts[fold_of(real, i)] < most_in_fold)
            members[fold_of(real, i)][counts[fold_of(real, i)]++] = real->all.at[i];
    size_t size = most_in_fold;
    for (int fold = 0; fold < fold_count; fold++)
        size = counts[fold] < size ? counts[fold] : size;
    for (int fold = 0; fold < fold_count; fold++)
        NN_TRY(tsg_gallery_open(arena, stage, (tsg_courses){members[fold], size}, TSG_BY_ROUTE, &folds[fold]));
    return NN_OK;
}

nn_status tsg_attack_open(tsg_arena *arena, const tsg_course_set *train, const tsg_course_set *real, tsg_attack *attack)
{
    comparison c = {};
    NN_TRY(open_folds(arena, real, c.folds));
    for (tsg_target kind = 0; kind < TSG_TARGET_KINDS; kind++) {
        tsg_lineup *lineup = &attack->lineups[kind];
        NN_TRY(line_up(arena, (const tsg_course_set *[]){train, real}, kind, lineup));
        c.suspects = lineup->suspects;
        nn_parallel(arena->context, (int64_t)suspect_count(lineup), compare, &c);
        NN_TRY(hear(arena, lineup, nullptr, &lineup->floor));
    }
    return NN_OK;
}

nn_status tsg_attack_run(nn_context *context, const tsg_attack *attack, tsg_courses synthetic,
                         tsg_separation found[static TSG_TARGET_KINDS])
{
    tsg_arena scratch = {.context = context};
    tsg_gallery gallery;
    nn_status status = tsg_gallery_open(&scratch, stage, synthetic, TSG_BY_ROUTE, &gallery);
    for (tsg_target kind = 0; kind < TSG_TARGET_KINDS && status == NN_OK; kind++)
        status = hear(&scratch, &attack->lineups[kind], &gallery, &found[kind]);
    tsg_arena_free(&scratch);
    return status;
}
