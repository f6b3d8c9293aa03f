#include "eval/histograms.h"

#include "eval/rounds.h"

static constexpr double day_s = 86'400;

const tsg_binning tsg_binnings[TSG_HISTOGRAM_COUNT] = {
    [TSG_VISITS_32] = {"visits_32", "Fixes in 32 × 32 cells", 32 * 32, 1},
    [TSG_VISITS_64] = {"visits_64", "Fixes in 64 × 64 cells", 64 * 64, 1},
    [TSG_VISITS_256] = {"visits_256", "Fixes in 256 × 256 cells", 256 * 256, 1},
    [TSG_DURATIONS] = {"duration", "Duration of trips", 61, 1, "min", true},
    [TSG_DISTANCES] = {"distance", "Distance driven", 81, 0.25, "km"},
    [TSG_ORIGINS] = {"origins", "Where trips start", 32 * 32, 1},
    [TSG_DESTINATIONS] = {"destinations", "Where trips end", 32 * 32, 1},
    [TSG_FLOWS] = {"flows", "Pairs of origin and destination", 64 * 64, 1},
    [TSG_DIRECTNESSES] = {"directness", "Straight over driven distance", 20, 5, "%"},
    [TSG_TRIP_SPEEDS] = {"trip_speed", "Mean speed of trips", 51, 2, "km/h", true},
    [TSG_STEP_SPEEDS] = {"step_speed", "Speed of steps", 71, 2, "km/h", true},
    [TSG_SPEED_CHANGES] = {"speed_change", "Change of speed between steps", 41, 2, "km/h", true},
    [TSG_STOPS] = {"stops", "Length of stops", 21, 1, "steps", true},
    [TSG_TURNS] = {"turns", "Angle of turns", 18, 10, "°", true},
    [TSG_HOURS_OF_WEEK] = {"hour_of_week", "Departures in each hour of the week", 168, 1, nullptr, true},
    [TSG_SPEEDS_BY_HOUR] = {"speed_by_hour", "Speed of trips by time of day", 96, 1, nullptr, true},
};

static void add(const tsg_histograms *h, tsg_histogram which, double value)
{
    const tsg_binning *bins = &tsg_binnings[which];
    h->counts[which][(int)fmin(fmax(value / bins->width, 0), bins->count - 1)]++;
}

static double time_within(double time_s, double period_s)
{
    return time_s - period_s * floor(time_s / period_s);
}

static void add_trip(const tsg_histograms *h, const tsg_gauge *gauge, const tsg_course *course)
{
    const tsg_point first = course->points[0];
    const tsg_point last = course->points[course->count - 1];
    const double duration_s = (course->count - 1) * gauge->step_s;
    const double speed_km_per_h = 3.6 * course->length_m / duration_s;
    add(h, TSG_DURATIONS, duration_s / 60);
    add(h, TSG_DISTANCES, course->length_m / 1000.);
    add(h, TSG_ORIGINS, tsg_frame_cell(&gauge->frame, first, tsg_place_side));
    add(h, TSG_DESTINATIONS, tsg_frame_cell(&gauge->frame, last, tsg_place_side));
    add(h, TSG_FLOWS, tsg_flow_of(gauge, course));
    add(h, TSG_DIRECTNESSES, 100. * tsg_distance(first, last) / tsg_max(course->length_m, 1));
    add(h, TSG_TRIP_SPEEDS, speed_km_per_h);
    add(h, TSG_HOURS_OF_WEEK, time_within(course->departure_s, 7 * day_s) / 3600);
    /* Each of the day's 8 parts has 12 bins of 5 km/h. */
    const double part_of_day = floor(time_within(course->departure_s, day_s) / (day_s / 8));
    add(h, TSG_SPEEDS_BY_HOUR, part_of_day * 12 + fmin(speed_km_per_h / 5, 11));
}

static void add_steps(const tsg_histograms *h, const tsg_gauge *gauge, const tsg_course *course)
{
    for (int i = 0; i < course->count; i++) {
        const int cell = tsg_frame_cell(&gauge->frame, course->points[i], 256);
        const int row = cell / 256, column = cell % 256;
        h->counts[TSG_VISITS_256][cell]++;
        h->counts[TSG_VISITS_64][row / 4 * 64 + column / 4]++;
        h->counts[TSG_VISITS_32][row / 8 * 32 + column / 8]++;
    }
    const double km_per_h = 3.6 / gauge->step_s;
    for (int i = 0; i + 1 < course->count; i++)
        add(h, TSG_STEP_SPEEDS, km_per_h * tsg_step_m(course, i));
    for (int i = 0; i + 2 < course->count; i++) {
        add(h, TSG_SPEED_CHANGES, km_per_h * fabsf(tsg_step_m(course, i + 1) - tsg_step_m(course, i)));
        const float degrees = tsg_turn_degrees(course, i);
        if (degrees >= 0)
            add(h, TSG_TURNS, degrees);
    }
    int step = 0;
    int stop = tsg_next_stop(course, &step);
    do /* A trip without a stop counts as one of no length. */
        add(h, TSG_STOPS, stop);
    while ((stop = tsg_next_stop(course, &step)) > 0);
}

typedef struct filling {
    const tsg_gauge *gauge;
    tsg_courses courses;
    tsg_histograms *parts; /* For each thread. Their counts are whole, so their sum is the same in any order. */
} filling;

static void add_course(void *data, int64_t index, int thread)
{
    const filling *f = data;
    add_trip(&f->parts[thread], f->gauge, &f->courses.at[index]);
    add_steps(&f->parts[thread], f->gauge, &f->courses.at[index]);
}

static nn_status open_histograms(tsg_arena *arena, tsg_histograms *histograms)
{
    for (tsg_histogram which = 0; which < TSG_HISTOGRAM_COUNT; which++)
        TSG_TAKE(arena, histograms->counts[which], tsg_binnings[which].count);
    return NN_OK;
}

static nn_status fill(tsg_arena *scratch, filling *f, const tsg_histograms *sums)
{
    const int threads = nn_thread_count(scratch->context);
    TSG_TAKE(scratch, f->parts, threads);
    for (int thread = 0; thread < threads; thread++)
        NN_TRY(open_histograms(scratch, &f->parts[thread]));
    NN_TRY(tsg_for_each_course(scratch->context, "filling histograms", f->courses, add_course, f));
    for (int thread = 0; thread < threads; thread++)
        for (tsg_histogram which = 0; which < TSG_HISTOGRAM_COUNT; which++)
            for (int bin = 0; bin < tsg_binnings[which].count; bin++)
                sums->counts[which][bin] += f->parts[thread].counts[which][bin];
    return NN_OK;
}

nn_status tsg_histograms_make(tsg_arena *arena, const tsg_gauge *gauge, tsg_courses courses, tsg_histograms *histograms)
{
    NN_TRY(open_histograms(arena, histograms));
    tsg_arena scratch = {.context = arena->context};
    const nn_status status = fill(&scratch, &(filling){gauge, .courses = courses}, histograms);
    tsg_arena_free(&scratch);
    return status;
}

void tsg_top_bins(const double counts[], int count, int top[], int top_count)
{
    for (int bin = 0; bin < count; bin++) {
        int place = bin < top_count ? bin : top_count;
        for (; place > 0 && counts[top[place - 1]] < counts[bin]; place--)
            if (place < top_count)
                top[place] = top[place - 1];
        if (place < top_count)
            top[place] = bin;
    }
}

double tsg_top_shared(const tsg_histograms *a, const tsg_histograms *b)
{
    int tops[2][tsg_top_places] = {};
    tsg_top_bins(a->counts[TSG_VISITS_32], tsg_place_side * tsg_place_side, tops[0], tsg_top_places);
    tsg_top_bins(b->counts[TSG_VISITS_32], tsg_place_side * tsg_place_side, tops[1], tsg_top_places);
    double shared = 0;
    for (int i = 0; i < tsg_top_places; i++)
        for (int k = 0; k < tsg_top_places; k++)
            shared += tops[0][i] == tops[1][k];
    return shared / tsg_top_places;
}
