/* From fixes along a route to points in the plane, at their own times or at even steps. */
#include "fixes/fixes.h"

size_t tsg_errand_point_count(const tsg_errand *errand, double step_s)
{
    return step_s > 0 ? 1 + (size_t)fmax(1, round(errand->fixes[errand->count - 1].elapsed_s / step_s)) : errand->count;
}

static float speed_after(const tsg_timed_fix *fix)
{
    return (fix[1].placed.at_m - fix->placed.at_m) / (float)(fix[1].elapsed_s - fix->elapsed_s);
}

/* The harmonic mean of the speeds on both sides, which never makes the curve overshoot (Fritsch and Butland, 1984). */
static float speed_at(const tsg_errand *errand, size_t i)
{
    const float before = speed_after(&errand->fixes[i > 0 ? i - 1 : 0]);
    const float after = speed_after(&errand->fixes[i + 1 < errand->count ? i : i - 1]);
    return before * after > 0 ? 2 * before * after / (before + after) : 0;
}

/* Between fix i and the next: a cubic along the road, and a straight line to the side. */
static tsg_placed_fix between_fixes(const tsg_errand *errand, size_t i, double elapsed_s)
{
    const tsg_timed_fix *a = &errand->fixes[i];
    const tsg_timed_fix *b = a + 1;
    const float gap_s = (float)(b->elapsed_s - a->elapsed_s);
    const float t = tsg_clamp((float)(elapsed_s - a->elapsed_s) / gap_s, 0, 1);
    const float bend_m = gap_s * t * (1 - t) * ((1 - t) * speed_at(errand, i) - t * speed_at(errand, i + 1));
    return (tsg_placed_fix){a->placed.at_m + (b->placed.at_m - a->placed.at_m) * t * t * (3 - 2 * t) + bend_m,
                            a->placed.left_m + (b->placed.left_m - a->placed.left_m) * t};
}

static tsg_point point_of(const tsg_roads *roads, tsg_cursor *cursor, tsg_placed_fix fix, float noise)
{
    constexpr float reach_m = 8; /* The side is taken over this much road, so that it does not flip at a corner. */
    const tsg_point behind = tsg_point_of_spot(roads, tsg_cursor_spot(cursor, fix.at_m - reach_m));
    const tsg_point foot = tsg_point_of_spot(roads, tsg_cursor_spot(cursor, fix.at_m));
    const tsg_point ahead = tsg_point_of_spot(roads, tsg_cursor_spot(cursor, fix.at_m + reach_m));
    return tsg_frame_clamp(&roads->frame, tsg_plus(foot, noise * fix.left_m, tsg_left_of(tsg_heading(behind, ahead))));
}

void tsg_errand_points(const tsg_roads *roads, const tsg_errand *errand, double step_s, float noise,
                       tsg_timed_point points[])
{
    tsg_cursor cursor = {.route = errand->route};
    const size_t count = tsg_errand_point_count(errand, step_s);
    for (size_t k = 0, i = 0; k < count; k++) {
        const double elapsed_s = step_s > 0 ? (double)k * step_s : errand->fixes[k].elapsed_s;
        while (i + 2 < errand->count && errand->fixes[i + 1].elapsed_s <= elapsed_s)
            i++;
        /* The last point is the destination, though its step may come a little early or late. */
        const tsg_placed_fix fix = k + 1 == count ? errand->fixes[errand->count - 1].placed
                                   : step_s > 0   ? between_fixes(errand, i, elapsed_s)
                                                  : errand->fixes[k].placed;
        points[k] = (tsg_timed_point){point_of(roads, &cursor, fix, noise), elapsed_s};
    }
}
