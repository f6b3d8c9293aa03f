#include "eval/courses.h"

#include "eval/large.h"
#include "eval/rounds.h"
#include "geo/box.h"
#include "train/random.h"

static constexpr double top_speed_m_per_s = 200 / 3.6;
static constexpr double most_points = 1e9; /* The index of pieces numbers them in 31 bits. */

typedef struct maker {
    const tsg_gauge *gauge;
    tsg_course *courses;
    bool has_times;
} maker;

static double duration_s(const tsg_stored_trip *trip)
{
    return trip->fixes[trip->fix_count - 1].elapsed_ms / 1e3;
}

static double point_count(const maker *m, const tsg_stored_trip *trip)
{
    return m->has_times ? fmax(ceil((duration_s(trip) + 1e-6) / m->gauge->step_s), 2) : trip->fix_count;
}

/* Rounded coordinates often lie right on a border of the cells, so rounding to a float must not take them across. */
static float in_its_cell(double place_m, double size_m)
{
    constexpr double cells = 256; /* Of the finest histogram, whose borders include the others'. */
    const float rounded = (float)place_m;
    const bool crossed = (int64_t)(rounded / size_m * cells) != (int64_t)(place_m / size_m * cells);
    return crossed ? nextafterf(rounded, rounded < place_m ? INFINITY : -INFINITY) : rounded;
}

static void resample(const maker *m, const tsg_stored_trip *trip, tsg_point points[], int count)
{
    const tsg_frame *frame = &m->gauge->frame;
    const tsg_stored_fix *fix = trip->fixes;
    const tsg_stored_fix *last = fix + trip->fix_count - 1;
    for (int i = 0; i < count; i++) {
        const double at_ms = m->has_times ? i * m->gauge->step_s * 1000 : trip->fixes[i].elapsed_ms;
        while (fix < last && fix[1].elapsed_ms <= at_ms)
            fix++;
        double east = tsg_frame_east(frame, fix->lon_e7 / tsg_units_per_degree);
        double lat = fix->lat_e7 / tsg_units_per_degree;
        if (fix < last && at_ms > fix->elapsed_ms) {
            const double share = (at_ms - fix->elapsed_ms) / (fix[1].elapsed_ms - fix->elapsed_ms);
            east += share * (tsg_frame_east(frame, fix[1].lon_e7 / tsg_units_per_degree) - east);
            lat += share * (fix[1].lat_e7 / tsg_units_per_degree - lat);
        }
        points[i] = (tsg_point){in_its_cell(east * frame->m_per_lon, frame->width_m),
                                in_its_cell((lat - frame->box.south) * frame->m_per_lat, frame->height_m)};
    }
}

static bool lies_inside(const tsg_box *box, const tsg_stored_trip *trip)
{
    for (const tsg_stored_fix *fix = trip->fixes; fix < trip->fixes + trip->fix_count; fix++)
        if (!tsg_box_contains(box, fix->lon_e7 / tsg_units_per_degree, fix->lat_e7 / tsg_units_per_degree))
            return false;
    return true;
}

static void make_course(void *data, int64_t index, int)
{
    const maker *m = data;
    tsg_course *course = &m->courses[index];
    const tsg_stored_trip *trip = course->source;
    resample(m, trip, (tsg_point *)course->points, course->count);
    course->vehicle = trip->vehicle;
    course->departure_s = (double)trip->departure_ms / 1000;
    course->ends[0] = course->points[0];
    course->ends[1] = tsg_fix_point(&m->gauge->frame, trip->fixes[trip->fix_count - 1]);
    double length_m = 0;
    float longest_m = 0;
    for (int i = 0; i + 1 < course->count; i++) {
        length_m += tsg_step_m(course, i);
        longest_m = tsg_max(tsg_step_m(course, i), longest_m);
    }
    course->length_m = (float)length_m;
    const double step_s = m->gauge->step_s;
    course->counts = lies_inside(&m->gauge->frame.box, trip) &&
                     (!m->has_times || (duration_s(trip) >= 2 * step_s && longest_m <= top_speed_m_per_s * step_s));
}

/* Lists the trips, and gives each course its room. */
static nn_status lay_out(tsg_arena *arena, const maker *m, const tsg_trips *trips, const bool skipped[],
                         tsg_course_set *set)
{
    double total = 0;
    for (size_t b = 0; b < tsg_trips_block_count(trips); b++) {
        const tsg_trip_block block = tsg_trips_block(trips, b);
        for (size_t i = 0; i < block.count; i++)
            if (!skipped || !skipped[block.first + i]) {
                m->courses[set->all.count++].source = &block.trips[i];
                total += point_count(m, &block.trips[i]);
            }
    }
    if (total > most_points)
        return nn_fail(arena->context, NN_ERROR_DATA,
                       "at a step of %g s the trips have over %.0f points; score fewer, or give a longer step",
                       m->gauge->step_s, most_points);
    TSG_TAKE_LARGE(arena, set->points, total);
    const tsg_point *next = set->points;
    for (size_t i = 0; i < set->all.count; next += m->courses[i++].count) {
        m->courses[i].points = next;
        m->courses[i].count = (int32_t)point_count(m, m->courses[i].source);
    }
    return NN_OK;
}

nn_status tsg_courses_make(tsg_arena *arena, const tsg_gauge *gauge, const tsg_trips *trips, const bool skipped[],
                           uint64_t key, tsg_course_set *set)
{
    *set = (tsg_course_set){.read_count = tsg_trips_read_count(trips),
                            .lacks_rows = tsg_trips_lack_rows(trips),
                            .has_times = tsg_trips_have_times(trips)};
    maker m = {gauge, .has_times = set->has_times};
    tsg_course *counting = nullptr;

    TSG_TAKE_LARGE(arena, m.courses, tsg_trips_count(trips));
    TSG_TAKE_LARGE(arena, counting, tsg_trips_count(trips));
    NN_TRY(lay_out(arena, &m, trips, skipped, set));
    set->all.at = m.courses;
    NN_TRY(tsg_for_each_course(arena->context, "resampling trips", set->all, make_course, &m));

    tsg_random random = {.key = key};
    for (size_t i = 0; i < set->all.count; i++) {
        tsg_course *drawn = &m.courses[i + tsg_random_below(&random, set->all.count - i)];
        const tsg_course course = *drawn;
        *drawn = m.courses[i];
        m.courses[i] = course;
        if (course.counts)
            counting[set->counting.count++] = course;
        if (course.vehicle >= (int64_t)set->vehicle_count)
            set->vehicle_count = (size_t)course.vehicle + 1;
    }
    set->counting.at = counting;
    return NN_OK;
}

void tsg_points_along(const tsg_course *course, int count, tsg_point points[])
{
    int step = 0;
    double before_m = 0;
    for (int i = 0; i < count; i++) {
        const double at_m = (double)course->length_m * i / (count - 1);
        while (step + 2 < course->count && before_m + tsg_step_m(course, step) < at_m)
            before_m += tsg_step_m(course, step++);
        const float share = (float)(at_m - before_m) / tsg_max(tsg_step_m(course, step), 1e-6F);
        points[i] = tsg_between(course->points[step], course->points[step + 1], tsg_min(share, 1));
    }
}

void tsg_points_in_time(const tsg_course *course, int count, tsg_point points[])
{
    for (int i = 0; i < count; i++) {
        const double steps = (double)(course->count - 1) * i / (count - 1);
        const int step = (int)fmin(steps, course->count - 2);
        points[i] = tsg_between(course->points[step], course->points[step + 1], (float)(steps - step));
    }
}

float tsg_turn_degrees(const tsg_course *course, int step)
{
    constexpr float least_m = 20;
    const tsg_point a = tsg_minus(course->points[step + 1], course->points[step]);
    const tsg_point b = tsg_minus(course->points[step + 2], course->points[step + 1]);
    if (tsg_dot(a, a) < least_m * least_m || tsg_dot(b, b) < least_m * least_m)
        return -1;
    return fabsf(atan2f(tsg_dot(tsg_left_of(a), b), tsg_dot(a, b))) * (float)(180 / M_PI);
}

int tsg_next_stop(const tsg_course *course, int *step)
{
    constexpr float moving_m = 10;
    while (*step + 1 < course->count && tsg_step_m(course, *step) >= moving_m)
        ++*step;
    const int first = *step;
    while (*step + 1 < course->count && tsg_step_m(course, *step) < moving_m)
        ++*step;
    return *step - first;
}
