/* Where times are rounded, say to the hour, a great many trips share one. So they are sorted by time, then by their
 * row of the map, and then from west to east: a search reads only those that start nearby. */
#include "eval/departures.h"

#include "eval/large.h"
#include "parallel/sort.h"

static constexpr float same_start_m = 250;
static constexpr float row_m = 256; /* No less than that, and a power of two, which divides without rounding. */

typedef struct tsg_departure {
    double time_s;
    float row;
    tsg_point start;
} departure;

static int in_order(const void *left, const void *right, void *)
{
    const departure *a = left;
    const departure *b = right;
    if (a->time_s != b->time_s)
        return a->time_s < b->time_s ? -1 : 1;
    if (a->row != b->row)
        return a->row < b->row ? -1 : 1;
    return (a->start.x_m > b->start.x_m) - (a->start.x_m < b->start.x_m);
}

static float row_of(tsg_point point)
{
    return floorf(point.y_m / row_m);
}

nn_status tsg_departures_open(tsg_arena *arena, tsg_courses courses, tsg_departures *departures)
{
    *departures = (tsg_departures){.count = courses.count};
    TSG_TAKE_LARGE(arena, departures->at, courses.count);
    for (size_t i = 0; i < courses.count; i++) {
        const tsg_course *course = &courses.at[i];
        departures->at[i] = (departure){course->departure_s, row_of(course->ends[0]), course->ends[0]};
    }
    return tsg_sort(arena->context, departures->at, courses.count, sizeof *departures->at, in_order, nullptr);
}

static size_t first_after(const tsg_departures *departures, double time_s, float row, float x_m)
{
    const departure wanted = {time_s, row, {.x_m = x_m}};
    size_t first = 0;
    for (size_t end = departures->count; first < end;) {
        const size_t middle = (first + end) / 2;
        if (in_order(&departures->at[middle], &wanted, nullptr) <= 0)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* Among those of exactly this time. */
static bool one_starts_near(const tsg_departures *departures, double time_s, tsg_point start)
{
    for (int shift = -1; shift <= 1; shift++) {
        const float row = row_of(start) + (float)shift;
        const size_t end = first_after(departures, time_s, row, start.x_m + row_m);
        for (size_t i = first_after(departures, time_s, row, start.x_m - row_m); i < end; i++)
            if (tsg_distance(departures->at[i].start, start) < same_start_m)
                return true;
    }
    return false;
}

tsg_company tsg_departures_find(const tsg_departures *departures, double time_s, tsg_point start)
{
    tsg_company company = {};
    for (double passed_s = time_s - 1; !company.same_start;) {
        const size_t next = first_after(departures, passed_s, INFINITY, 0);
        if (next == departures->count || departures->at[next].time_s >= time_s + 1)
            break;
        passed_s = departures->at[next].time_s;
        company = (tsg_company){true, one_starts_near(departures, passed_s, start)};
    }
    return company;
}
