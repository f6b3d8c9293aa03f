#include "eval/traces.h"

#include "eval/repeats.h"
#include "eval/rounds.h"
#include "eval/statistics.h"

static constexpr float copy_m = 25;
static constexpr float exact_m = 1;
static constexpr float least_exact_length_m = 300; /* Two vehicles may well stand on the same spot. */
static constexpr float same_ends_m = 15;           /* An end that is moved onto its road stays within this. */
static constexpr double control_s = 7;             /* Shares no factor with the usual units of time. */

nn_status tsg_dossier_open(nn_context *context, const tsg_gauge *gauge, const tsg_course_set *train,
                           const tsg_eval_options *options, tsg_dossier *dossier)
{
    static constexpr char stage[] = "indexing the training trips";
    *dossier = (tsg_dossier){.arena.context = context, .all = train->all};
    tsg_arena *arena = &dossier->arena;
    for (tsg_likeness likeness = 0; likeness < TSG_LIKENESS_COUNT; likeness++)
        NN_TRY(tsg_gallery_open(arena, stage, train->all, likeness, &dossier->galleries[likeness]));
    NN_TRY(tsg_departures_open(arena, train->all, &dossier->departures));
    const bool has_vehicles = train->vehicle_count > 0 || options->independent_trips;
    NN_TRY(tsg_places_open(arena, tsg_first_courses(train->all, has_vehicles ? SIZE_MAX : 0), options->min_support,
                           options->independent_trips, &dossier->places));
    return tsg_pieces_open(arena, stage, gauge, train, &dossier->pieces);
}

void tsg_dossier_close(tsg_dossier *dossier)
{
    tsg_arena_free(&dossier->arena);
}

/* ---- One trip ---- */

typedef struct clues {
    bool is_scored;
    int found[TSG_TRACE_COUNT], by_chance[TSG_TRACE_COUNT];
    int piece_count;
    float nearest_m;
} clues;

/* In the direction that comes nearer. */
static tsg_nearest nearest_either_way(const tsg_dossier *d, const tsg_course *course, tsg_likeness likeness,
                                      tsg_inquiry inquiry)
{
    const tsg_outline forwards = tsg_outline_of(course, likeness);
    const tsg_outline backwards = tsg_outline_reversed(&forwards);
    const tsg_nearest a = tsg_gallery_find(&d->galleries[likeness], &forwards, inquiry);
    const tsg_nearest b = tsg_gallery_find(&d->galleries[likeness], &backwards, inquiry);
    return a.first_m <= b.first_m ? a : b;
}

/* A trip near many training trips only follows a habit of the fleet. */
static bool singles_out(tsg_nearest nearest, float within_m)
{
    return nearest.first_m < within_m && 2 * nearest.first_m < nearest.second_m;
}

static void seek_copies(const tsg_dossier *d, const tsg_course *course, clues *c)
{
    const tsg_nearest timed =
        nearest_either_way(d, course, TSG_BY_TIME, (tsg_inquiry){2 * copy_m, .wants_second = true});
    c->found[TSG_EXACT_COPY] = timed.first_m < exact_m && course->length_m >= least_exact_length_m;
    c->found[TSG_CLOSE_COPY] = singles_out(timed, copy_m);
    c->found[TSG_SAME_ROUTE] =
        nearest_either_way(d, course, TSG_BY_ROUTE, (tsg_inquiry){.reach_m = copy_m + 1}).first_m <= copy_m;
    c->found[TSG_SAME_ENDS] = singles_out(
        nearest_either_way(d, course, TSG_BY_ENDS, (tsg_inquiry){2 * same_ends_m, .wants_second = true}), same_ends_m);
    const tsg_piece_counts pieces = tsg_pieces_find(&d->pieces, course);
    c->piece_count = pieces.all;
    c->found[TSG_SAME_PIECE] = pieces.on_any;
    if (!c->is_scored)
        return;
    const tsg_outline route = tsg_outline_of(course, TSG_BY_ROUTE);
    c->nearest_m =
        tsg_gallery_find(&d->galleries[TSG_BY_ROUTE], &route, (tsg_inquiry){INFINITY, .only_counting = true}).first_m;
    c->found[TSG_NEAR_ROUTE] = c->nearest_m <= copy_m;
    c->found[TSG_NEAR_PIECE] = pieces.on_counting;
}

static void seek_departure(const tsg_dossier *d, double time_s, tsg_point start, int found[])
{
    const tsg_company company = tsg_departures_find(&d->departures, time_s, start);
    found[TSG_SAME_SECOND] = company.same_second;
    found[TSG_SAME_START] = company.same_start;
}

typedef struct inspection {
    const tsg_dossier *dossier;
    tsg_courses courses;
    clues *clues;
} inspection;

static void inspect(void *data, int64_t index, int)
{
    const inspection *job = data;
    const tsg_course *course = &job->courses.at[index];
    clues *c = &job->clues[index];
    seek_copies(job->dossier, course, c);
    seek_departure(job->dossier, course->departure_s, course->ends[0], c->found);
    seek_departure(job->dossier, course->departure_s + control_s, course->ends[0], c->by_chance);
    for (int end = 0; end < 2; end++) {
        const tsg_place_kind kind = tsg_place_kind_at(&job->dossier->places, course->ends[end]);
        c->found[TSG_RARE_END] |= kind == TSG_RARE_PLACE;
        c->found[TSG_HAUNTED_END] |= kind == TSG_HAUNT;
    }
}

/* ---- All trips ---- */

static void sum_up(const clues all[], size_t count, tsg_findings *findings)
{
    for (tsg_trace trace = 0; trace < TSG_TRACE_COUNT; trace++) {
        double found = 0;
        double by_chance = 0;
        double total = 0;
        for (const clues *c = all; c < all + count; c++) {
            found += c->found[trace];
            by_chance += c->by_chance[trace];
            if (c->is_scored || tsg_is_privacy_check(trace))
                total += trace == TSG_NEAR_PIECE || trace == TSG_SAME_PIECE ? c->piece_count : 1;
        }
        findings->shares[trace] = (found - by_chance) / fmax(total, 1);
        findings->chances[trace] = by_chance / fmax(total, 1);
        if (trace == TSG_SAME_PIECE)
            findings->pieces_per_trip = total / (double)count;
    }
}

static nn_status find_traces(tsg_arena *scratch, inspection *job, size_t scored_count, tsg_findings *findings)
{
    const tsg_courses all = job->courses;
    clues *found = nullptr;
    float *nearest_m = nullptr;
    TSG_TAKE(scratch, found, all.count);
    TSG_TAKE(scratch, nearest_m, all.count);
    for (size_t i = 0, scored = 0; i < all.count; scored += found[i++].is_scored)
        found[i].is_scored = all.at[i].counts && scored < scored_count;
    job->clues = found;
    NN_TRY(tsg_for_each_course(scratch->context, "looking for copies", all, inspect, job));
    bool *repeats = nullptr;
    TSG_TAKE(scratch, repeats, all.count);
    NN_TRY(tsg_find_repeats(scratch->context, all, job->dossier->all, repeats));
    for (size_t i = 0; i < all.count; i++)
        found[i].found[TSG_EXACT_COPY] |= repeats[i];
    sum_up(found, all.count, findings);
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++)
        if (found[i].is_scored)
            nearest_m[count++] = found[i].nearest_m;
    tsg_sort_floats(nearest_m, count);
    findings->median_m = tsg_quantile(nearest_m, count, 0.5);
    return NN_OK;
}

nn_status tsg_find_traces(nn_context *context, const tsg_dossier *dossier, tsg_courses courses, size_t scored_count,
                          tsg_findings *findings)
{
    tsg_arena scratch = {.context = context};
    const nn_status status = find_traces(&scratch, &(inspection){dossier, .courses = courses}, scored_count, findings);
    tsg_arena_free(&scratch);
    return status;
}
