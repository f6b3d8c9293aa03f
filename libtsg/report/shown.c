#include "report/shown.h"

#include "eval/rounds.h"
#include "parallel/sort.h"
#include "roads/fleet.h"

#include <string.h>

static constexpr int least_support = 5;
static constexpr float least_cell_m = 50;

/* ---- Counting each trip once in each bin that it touches ---- */

typedef struct counter {
    tsg_tally *tallies;
    size_t *last_trip; /* One more than its index. */
    size_t trip;
    int32_t vehicle;
} counter;

typedef struct census {
    const tsg_gauge *gauge;
    const tsg_lattice *lattice;
    tsg_courses courses; /* By vehicle, unless each counts as one. */
    bool independent_trips;
    void (*touch_bins)(const struct census *census, const counter *c, const tsg_course *course);
    counter *counters; /* For each thread. */
} census;

static void touch(const counter *c, int bin)
{
    if (c->last_trip[bin] != c->trip)
        tsg_tally_add(&c->tallies[bin], c->vehicle);
    c->last_trip[bin] = c->trip;
}

static void pass_cells(const census *job, const counter *c, const tsg_course *course)
{
    const tsg_lattice *lattice = job->lattice;
    for (int i = 0; i + 1 < course->count; i++) {
        const int parts = (int)(2 * tsg_step_m(course, i) / lattice->side_m) + 1;
        for (int k = 0; k <= parts; k++)
            touch(c, tsg_lattice_cell(lattice,
                                      tsg_between(course->points[i], course->points[i + 1], (float)k / (float)parts)));
    }
}

static void pass_places(const census *job, const counter *c, const tsg_course *course)
{
    for (int i = 0; i < course->count; i++)
        touch(c, tsg_frame_cell(&job->gauge->frame, course->points[i], tsg_place_side));
}

static void pass_flow(const census *job, const counter *c, const tsg_course *course)
{
    touch(c, tsg_flow_of(job->gauge, course));
}

static int32_t vehicle_of(const census *job, size_t trip)
{
    return job->independent_trips ? (int32_t)trip : job->courses.at[trip].vehicle;
}

/* The task of a vehicle's first trip counts all its trips, so that the threads' tallies can be added. */
static void count_vehicle(void *data, int64_t index, int thread)
{
    const census *job = data;
    const size_t first = (size_t)index;
    counter c = job->counters[thread];
    c.vehicle = vehicle_of(job, first);
    if (first > 0 && vehicle_of(job, first - 1) == c.vehicle)
        return;
    for (size_t i = first; i < job->courses.count && vehicle_of(job, i) == c.vehicle; i++) {
        c.trip = i + 1;
        job->touch_bins(job, &c, &job->courses.at[i]);
    }
}

static nn_status count_all(tsg_arena *scratch, census *job, int size, tsg_tally tallies[])
{
    const int threads = nn_thread_count(scratch->context);
    TSG_TAKE(scratch, job->counters, threads);
    for (counter *c = job->counters; c < job->counters + threads; c++) {
        TSG_TAKE(scratch, c->tallies, size);
        TSG_TAKE(scratch, c->last_trip, size);
    }
    NN_TRY(tsg_for_each_course(scratch->context, "drawing the report", job->courses, count_vehicle, job));
    for (const counter *c = job->counters; c < job->counters + threads; c++)
        for (int bin = 0; bin < size; bin++) {
            tallies[bin].count += c->tallies[bin].count;
            tallies[bin].vehicles += c->tallies[bin].vehicles;
            if (c->tallies[bin].longest_run > tallies[bin].longest_run)
                tallies[bin].longest_run = c->tallies[bin].longest_run;
        }
    return NN_OK;
}

static nn_status take_census(tsg_arena *arena, census job, int size, tsg_tally **tallies)
{
    TSG_TAKE(arena, *tallies, size);
    tsg_arena scratch = {.context = arena->context};
    const nn_status status = count_all(&scratch, &job, size, *tallies);
    tsg_arena_free(&scratch);
    return status;
}

/* ---- What may be shown ---- */

static nn_status rank(tsg_arena *arena, const tsg_evaluation *e, int min_support, census job, tsg_ranking *ranking)
{
    const int size = tsg_binnings[ranking->histogram].count;
    tsg_tally *tallies = nullptr;
    job.touch_bins = ranking->histogram == TSG_FLOWS ? pass_flow : pass_places;
    NN_TRY(take_census(arena, job, size, &tallies));
    double *counts = nullptr;
    TSG_TAKE(arena, counts, size);
    for (int bin = 0; bin < size; bin++)
        counts[bin] =
            tsg_has_support(&tallies[bin], min_support) ? e->real_histograms.counts[ranking->histogram][bin] : 0;
    tsg_top_bins(counts, size, ranking->bins, tsg_top_places);
    while (ranking->count < tsg_top_places && counts[ranking->bins[ranking->count]] > 0)
        ranking->count++;
    return NN_OK;
}

static int by_vehicle(const void *left, const void *right, void *)
{
    return ((const tsg_course *)left)->vehicle - ((const tsg_course *)right)->vehicle;
}

nn_status tsg_shown_make(tsg_arena *arena, const tsg_evaluation *e, tsg_shown *shown)
{
    const int most_cells = e->sheet_count <= 3 ? 176 : 112; /* Along a side. These keep the file within its limit. */
    *shown = (tsg_shown){.min_support = e->options.min_support > least_support ? e->options.min_support : least_support,
                         .knows_vehicles = e->real.vehicle_count > 0 || e->options.independent_trips,
                         .lattice = tsg_lattice_of(&e->gauge.frame, least_cell_m, most_cells),
                         .places.histogram = TSG_VISITS_32,
                         .flows.histogram = TSG_FLOWS};
    const int size = tsg_lattice_size(&shown->lattice);
    TSG_TAKE(arena, shown->passing, size);
    if (!shown->knows_vehicles)
        return NN_OK;
    const size_t count = e->real.counting.count;
    tsg_course *real = nullptr;
    TSG_TAKE(arena, real, count);
    memcpy(real, e->real.counting.at, count * sizeof *real);
    NN_TRY(tsg_sort(arena->context, real, count, sizeof *real, by_vehicle, nullptr));
    const census job = {
        &e->gauge, &shown->lattice, {real, count}, e->options.independent_trips, .touch_bins = pass_cells};
    tsg_tally *cells = nullptr;
    NN_TRY(take_census(arena, job, size, &cells));
    for (int cell = 0; cell < size; cell++)
        if (tsg_has_support(&cells[cell], shown->min_support))
            shown->passing[cell] = (float)cells[cell].count / (float)count;
    NN_TRY(rank(arena, e, shown->min_support, job, &shown->places));
    return rank(arena, e, shown->min_support, job, &shown->flows);
}

bool tsg_may_show_trips(const tsg_sheet *sheet)
{
    for (const tsg_score *score = sheet->scores; score < sheet->scores + sheet->score_count; score++) {
        const bool seeks_copies = strstr(score->name, "copies") || strstr(score->name, "copied");
        if (score->topic == TSG_PRIVACY && (seeks_copies ? score->verdict != TSG_PASS : score->verdict == TSG_FAIL))
            return false;
    }
    return true;
}

nn_status tsg_shown_passing(tsg_arena *arena, const tsg_shown *shown, const tsg_sheet *sheet, float **passing)
{
    const int size = tsg_lattice_size(&shown->lattice);
    const census job = {
        .lattice = &shown->lattice, .courses = sheet->scored, .independent_trips = true, .touch_bins = pass_cells};
    tsg_tally *cells = nullptr;
    NN_TRY(take_census(arena, job, size, &cells));
    TSG_TAKE(arena, *passing, size);
    const bool is_its_own = tsg_may_show_trips(sheet);
    for (int cell = 0; cell < size; cell++)
        if (shown->passing[cell] > 0 || (is_its_own && cells[cell].count >= shown->min_support))
            (*passing)[cell] = (float)cells[cell].count / (float)sheet->scored.count;
    return NN_OK;
}
