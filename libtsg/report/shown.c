#include "report/shown.h"

#include "roads/fleet.h"

#include <stdlib.h>
#include <string.h>

static constexpr int least_support = 5;
static constexpr float least_cell_m = 50;

/* Counts each trip once in each bin that it touches. */
typedef struct counter {
    tsg_tally *tallies;
    size_t *last_trip; /* One more than its index. */
    size_t trip;
    int32_t vehicle;
} counter;

static nn_status open_counter(tsg_arena *arena, int size, counter *c)
{
    TSG_TAKE(arena, c->tallies, size);
    TSG_TAKE(arena, c->last_trip, size);
    return NN_OK;
}

static void next_trip(counter *c, int32_t vehicle)
{
    c->trip++;
    c->vehicle = vehicle;
}

static void touch(const counter *c, int bin)
{
    if (c->last_trip[bin] != c->trip)
        tsg_tally_add(&c->tallies[bin], c->vehicle);
    c->last_trip[bin] = c->trip;
}

static void pass_cells(const counter *c, const tsg_lattice *lattice, const tsg_course *course)
{
    for (int i = 0; i + 1 < course->count; i++) {
        const int parts = (int)(2 * tsg_step_m(course, i) / lattice->side_m) + 1;
        for (int k = 0; k <= parts; k++)
            touch(c, tsg_lattice_cell(lattice,
                                      tsg_between(course->points[i], course->points[i + 1], (float)k / (float)parts)));
    }
}

static bool has_support(const tsg_shown *shown, const counter *c, int bin)
{
    return shown->knows_vehicles && tsg_has_support(&c->tallies[bin], shown->min_support);
}

static nn_status rank(tsg_arena *arena, const tsg_evaluation *e, const tsg_shown *shown, const counter *c,
                      tsg_ranking *ranking)
{
    const int size = tsg_binnings[ranking->histogram].count;
    double *counts = nullptr;
    TSG_TAKE(arena, counts, size);
    for (int bin = 0; bin < size; bin++)
        counts[bin] = has_support(shown, c, bin) ? e->real_histograms.counts[ranking->histogram][bin] : 0;
    tsg_top_bins(counts, size, ranking->bins, tsg_top_places);
    while (ranking->count < tsg_top_places && counts[ranking->bins[ranking->count]] > 0)
        ranking->count++;
    return NN_OK;
}

static int by_vehicle(const void *left, const void *right)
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
    const size_t count = e->real.counting.count;
    tsg_course *real = nullptr;
    counter cells = {};
    counter places = {};
    counter flows = {};
    TSG_TAKE(arena, real, count);
    TSG_TAKE(arena, shown->passing, tsg_lattice_size(&shown->lattice));
    NN_TRY(open_counter(arena, tsg_lattice_size(&shown->lattice), &cells));
    NN_TRY(open_counter(arena, tsg_binnings[TSG_VISITS_32].count, &places));
    NN_TRY(open_counter(arena, tsg_binnings[TSG_FLOWS].count, &flows));
    qsort(memcpy(real, e->real.counting.at, count * sizeof *real), count, sizeof *real, by_vehicle);
    for (size_t i = 0; i < count; i++) {
        const int32_t vehicle = e->options.independent_trips ? (int32_t)i : real[i].vehicle;
        next_trip(&cells, vehicle);
        next_trip(&places, vehicle);
        next_trip(&flows, vehicle);
        pass_cells(&cells, &shown->lattice, &real[i]);
        for (int k = 0; k < real[i].count; k++)
            touch(&places, tsg_frame_cell(&e->gauge.frame, real[i].points[k], tsg_place_side));
        touch(&flows, tsg_flow_of(&e->gauge, &real[i]));
    }
    for (int cell = 0; cell < tsg_lattice_size(&shown->lattice); cell++)
        shown->passing[cell] = has_support(shown, &cells, cell) ? (float)cells.tallies[cell].count / (float)count : 0;
    NN_TRY(rank(arena, e, shown, &places, &shown->places));
    return rank(arena, e, shown, &flows, &shown->flows);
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
    counter cells = {};
    NN_TRY(open_counter(arena, size, &cells));
    TSG_TAKE(arena, *passing, size);
    for (size_t i = 0; i < sheet->scored.count; i++) {
        next_trip(&cells, (int32_t)i);
        pass_cells(&cells, &shown->lattice, &sheet->scored.at[i]);
    }
    const bool is_its_own = tsg_may_show_trips(sheet);
    for (int cell = 0; cell < size; cell++)
        if (shown->passing[cell] > 0 || (is_its_own && cells.tallies[cell].count >= shown->min_support))
            (*passing)[cell] = (float)cells.tallies[cell].count / (float)sheet->scored.count;
    return NN_OK;
}
