/* Cubic interpolation, and cutting a trip at the cell borders. */
#include "grid/track.h"
#include "train/random.h"
#include "tsg/support/scratch.h"

#include <math.h>

typedef struct waypoint {
    double time_s;
    float x_m, y_m;
} waypoint;

typedef struct fixture {
    nn_context *context;
    tsg_grid grid; /* 10 × 10 cells of 100 m. */
    tsg_track track;
} fixture;

static constexpr int most_waypoints = 64;
/* The store rounds places to about a centimetre. */
static constexpr double slack_m = 0.05;

static int set_up(void **state)
{
    static fixture f;
    const double side_degrees = 1000 / 111'194.93;
    const tsg_frame frame = tsg_frame_of((tsg_box){0, -side_degrees / 2, side_degrees, side_degrees / 2});
    f.grid = tsg_grid_of(&frame, 10);
    *state = &f;
    return nn_context_create(&(nn_context_options){.threads = 1}, &f.context) != NN_OK;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    tsg_track_free(f->context, &f->track);
    nn_context_destroy(f->context);
    return 0;
}

static const tsg_track *track_of(fixture *f, const waypoint waypoints[], int count)
{
    tsg_stored_fix fixes[most_waypoints];
    for (int i = 0; i < count; i++) {
        double lon = 0;
        double lat = 0;
        tsg_frame_unproject(&f->grid.frame, (tsg_point){waypoints[i].x_m, waypoints[i].y_m}, &lon, &lat);
        fixes[i] = (tsg_stored_fix){(int32_t)lround(lon * tsg_units_per_degree),
                                    (int32_t)lround(lat * tsg_units_per_degree), (int32_t)(waypoints[i].time_s * 1000)};
    }
    const tsg_stored_trip trip = {.fix_count = count, .fixes = fixes};
    assert_int_equal(tsg_track_make(f->context, &f->grid, &trip, &f->track), NN_OK);
    return &f->track;
}

static void steady_driving_gives_even_points_and_exact_dwell_times(void **state)
{
    const tsg_track *track = track_of(*state, (waypoint[]){{0, 55, 50}, {10, 155, 50}, {30, 355, 50}}, 3);
    assert_int_equal(track->point_count, 11);
    for (int i = 0; i < track->point_count; i++)
        assert_float_equal(track->points[i].x_m, 55 + 30 * i, slack_m);
    assert_int_equal(track->passage_count, 4);
    const float dwell_s[] = {4.5F, 10, 10, 5.5F};
    for (int i = 0; i < 4; i++) {
        const tsg_passage *passage = &track->passages[i];
        assert_int_equal(passage->visit.cell.column, i);
        assert_float_equal(passage->visit.dwell_s, dwell_s[i], 0.01);
        assert_true(passage->enters == (i > 0) && passage->leaves == (i < 3));
    }
    assert_float_equal(track->passages[1].entry.x_m, 100, slack_m);
    assert_float_equal(track->passages[1].lead_s, 1.5, 0.01);
}

static void a_bend_is_followed_more_closely_than_by_straight_lines(void **state)
{
    constexpr float radius_m = 300;
    waypoint arc[7];
    for (int i = 0; i < 7; i++)
        arc[i] = (waypoint){15 * i, 500 + radius_m * cosf(0.5F * i), 500 + radius_m * sinf(0.5F * i)};
    const tsg_track *track = track_of(*state, arc, 7);
    /* The chords lie up to 9.3 m inside the arc. The first and last leg lack a neighbour to bend by. */
    for (int i = 5; i <= 25; i++)
        assert_float_equal(hypotf(track->points[i].x_m - 500, track->points[i].y_m - 500), radius_m, 1);
}

static void a_stop_is_not_overshot(void **state)
{
    const tsg_track *track =
        track_of(*state, (waypoint[]){{0, 50, 50}, {15, 350, 50}, {30, 352, 50}, {45, 352, 50}, {60, 650, 50}}, 5);
    for (int i = 1; i < track->point_count; i++)
        assert_true(track->points[i].x_m >= track->points[i - 1].x_m);
    for (int i = 10; i <= 15; i++)
        assert_float_equal(track->points[i].x_m, 352, slack_m);
}

static void nothing_is_made_up_across_a_gap_or_a_jump(void **state)
{
    const double resume_s[] = {300, 7};
    for (int i = 0; i < 2; i++) {
        const waypoint broken[] = {{0, 10, 50}, {6, 70, 50}, {resume_s[i], 910, 50}, {resume_s[i] + 6, 970, 50}};
        const tsg_track *track = track_of(*state, broken, 4);
        assert_int_equal(track->point_count, 6);
        assert_int_equal(track->passage_count, 2);
        assert_false(track->passages[0].leaves || track->passages[1].enters);
        assert_int_equal(track->passages[1].visit.cell.column, 9);
    }
    assert_int_equal(track_of(*state, (waypoint[]){{0, 10, 50}, {300, 910, 50}}, 2)->passage_count, 0);
    assert_int_equal(track_of(*state, (waypoint[]){{0, 10, 50}, {1, 12, 50}}, 2)->point_count, 0);
}

static void passages_share_sides_and_account_for_every_point_and_second(void **state)
{
    fixture *f = *state;
    tsg_random random = {.key = 1};
    for (int round = 0; round < 200; round++) {
        waypoint scribble[most_waypoints];
        for (int i = 0; i < most_waypoints; i++)
            scribble[i] = (waypoint){26 * i, 50 * (float)tsg_random_below(&random, 21), /* Often on a border. */
                                     (float)(1000 * tsg_random_unit(&random))};
        const tsg_track *track = track_of(f, scribble, most_waypoints);
        double total_s = 0;
        int points = 0;
        for (const tsg_passage *p = track->passages; p < track->passages + track->passage_count; p++) {
            assert_int_equal(p->first, points);
            for (; points < p->first + p->count; points++)
                assert_int_equal(tsg_cell_index(&f->grid, tsg_grid_cell(&f->grid, track->points[points])),
                                 tsg_cell_index(&f->grid, p->visit.cell));
            total_s += p->visit.dwell_s;
            if (p->enters)
                assert_true(hypot(p->visit.cell.column - p[-1].visit.cell.column,
                                  p->visit.cell.row - p[-1].visit.cell.row) == 1);
        }
        assert_int_equal(points, track->point_count);
        assert_float_equal(total_s, 26 * (most_waypoints - 1), 0.01);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steady_driving_gives_even_points_and_exact_dwell_times),
        cmocka_unit_test(a_bend_is_followed_more_closely_than_by_straight_lines),
        cmocka_unit_test(a_stop_is_not_overshot),
        cmocka_unit_test(nothing_is_made_up_across_a_gap_or_a_jump),
        cmocka_unit_test(passages_share_sides_and_account_for_every_point_and_second),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
