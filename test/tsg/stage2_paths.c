/* Stage 2 around its networks: what it may learn from, and how its paths become timed points. */
#include "grid/track.h"
#include "stage2/examples.h"
#include "stage2/timing.h"
#include "stage2/traffic.h"
#include "tsg/support/scratch.h"
#include "tsg/support/village.h"

#include <math.h>

static constexpr tsg_support_rule usual_rule = {.min_support = 5};

/* Roads from west to east, told apart by their distance from the south edge. */
enum { BUSY_M = 100, QUIET_M = 204, FEW_VEHICLES_M = 300, MOSTLY_ONE_M = 404 };

static tsg_trips *four_roads(nn_context *context)
{
#define ROAD(y_m) (const tsg_point[]){{100, y_m}, {900, y_m}}, 2
    const village_route routes[] = {
        {ROAD(BUSY_M), .trips = 45, .vehicles = 5},
        {ROAD(QUIET_M), .trips = 5, .vehicles = 5},
        {ROAD(FEW_VEHICLES_M), .trips = 40, .vehicles = 4},
        {ROAD(MOSTLY_ONE_M), .trips = 5, .vehicles = 5},
        {ROAD(MOSTLY_ONE_M), .trips = 6, .first_vehicle = 5, .vehicles = 1},
    };
    return village_trips(context, routes, sizeof routes / sizeof *routes);
}

static tsg_raster traffic_of(nn_context *context, const tsg_trips *trips, tsg_support_rule rule)
{
    const tsg_grid grid = village_grid();
    tsg_raster traffic;
    assert_int_equal(tsg_traffic_count(context, &grid, trips, rule, &traffic), NN_OK);
    return traffic;
}

static int level_of_road(const tsg_raster *traffic, int y_m)
{
    return traffic->pixels[y_m * traffic->height / 1000 * traffic->width + traffic->width / 2];
}

static void traffic_counts_only_where_enough_vehicles_share_a_road(void **state)
{
    tsg_trips *trips = four_roads(*state);
    const tsg_raster traffic = traffic_of(*state, trips, usual_rule);
    assert_int_equal(level_of_road(&traffic, BUSY_M), 255);
    assert_in_range(level_of_road(&traffic, QUIET_M), 88, 91); /* 255 × sqrt(5 / 41) */
    assert_int_equal(level_of_road(&traffic, FEW_VEHICLES_M), 0);
    assert_int_equal(level_of_road(&traffic, MOSTLY_ONE_M), 0);
    nn_free(*state, traffic.pixels);

    const tsg_support_rule lenient[] = {{.min_support = 1}, {.min_support = 5, .independent_trips = true}};
    for (int i = 0; i < 2; i++) {
        const tsg_raster all = traffic_of(*state, trips, lenient[i]);
        assert_true(level_of_road(&all, FEW_VEHICLES_M) > 0 && level_of_road(&all, MOSTLY_ONE_M) > 0);
        assert_int_equal(level_of_road(&all, 700), 0);
        nn_free(*state, all.pixels);
    }
    tsg_trips_destroy(trips);
}

static nn_status collect(nn_context *context, tsg_trips *trips, tsg_support_rule rule, tsg_examples *examples)
{
    const tsg_grid grid = village_grid();
    const tsg_raster traffic = traffic_of(context, trips, rule);
    const nn_status status = tsg_examples_collect(context, &grid, trips, &traffic, 5, examples);
    nn_free(context, traffic.pixels);
    tsg_trips_destroy(trips);
    return status;
}

static void examples_are_even_paths_on_shared_roads_in_both_directions(void **state)
{
    const tsg_grid grid = village_grid();
    tsg_examples examples;
    assert_int_equal(collect(*state, four_roads(*state), usual_rule, &examples), NN_OK);
    assert_int_equal(examples.count, 2 * (45 + 5));
    tsg_random random = {.key = 1};
    int eastward = 0;
    for (int i = 0; i < 400; i++) {
        tsg_cell_point path[5];
        const tsg_cell cell = tsg_examples_draw(&examples, &random, path);
        const bool rising = path[4].x > path[0].x;
        eastward += rising;
        for (int t = 0; t < 5; t++) {
            const tsg_point point = tsg_from_cell(&grid, cell, path[rising ? t : 4 - t]);
            assert_float_equal(point.x_m, 100 + 400 * cell.column + 100 * t, 1);
            assert_true(fabsf(point.y_m - BUSY_M) < 1 || fabsf(point.y_m - QUIET_M) < 1);
        }
    }
    assert_in_range(eastward, 160, 240);
    nn_free(*state, examples.values);
}

static void loops_and_unshared_roads_leave_nothing_to_learn(void **state)
{
    const village_route loop = {(const tsg_point[]){{100, 100}, {400, 100}, {400, 200}, {100, 200}}, 4, 5, 0, 5};
    tsg_examples examples;
    assert_int_equal(collect(*state, village_trips(*state, &loop, 1), usual_rule, &examples), NN_ERROR_DATA);
    nn_free(*state, examples.values);
    assert_int_equal(collect(*state, four_roads(*state), (tsg_support_rule){.min_support = 7}, &examples),
                     NN_ERROR_DATA);
    assert_contains(nn_error(*state), "--min-support");
    nn_free(*state, examples.values);
}

static void spots_stay_in_their_cell(void **)
{
    const tsg_grid grid = village_grid();
    const tsg_point point = tsg_from_cell(&grid, (tsg_cell){1, 1}, (tsg_cell_point){NAN, 7});
    assert_true(fabsf(point.x_m - 500) < 0.01F && fabsf(point.y_m - 1000) < 0.01F);
}

/* Two visits along the x axis: 300 m in uneven pieces, and then 650 m. */
static tsg_traces timed(nn_context *context, float first_dwell_s, float second_dwell_s)
{
    const tsg_point paths[] = {{0, 0}, {20, 0}, {300, 0}, {300, 0}, {300, 0}, {950, 0}};
    const tsg_visit visits[] = {{.dwell_s = first_dwell_s}, {.dwell_s = second_dwell_s}};
    tsg_traces traces = {.starts = nn_alloc(context, 2, sizeof(size_t))};
    const tsg_itinerary itinerary = {.visits = visits, .visit_count = 2};
    assert_int_equal(tsg_time_trip(context, &itinerary, paths, 3, 0, &traces), NN_OK);
    assert_true(traces.points[traces.starts[1] - 1].x_m == 950);
    return traces;
}

static void the_dwell_time_sets_the_number_of_points(void **state)
{
    tsg_traces traces = timed(*state, 25, 65);
    assert_int_equal(traces.starts[1], 31);
    for (int i = 0; i < 31; i++) {
        const float time_s = tsg_track_step_s * (float)i;
        assert_float_equal(traces.points[i].x_m, time_s < 25 ? 12 * time_s : 300 + 10 * (time_s - 25), 0.01F);
    }
    tsg_traces_free(*state, &traces);
}

static void a_visit_too_short_for_its_path_is_lengthened(void **state)
{
    tsg_traces traces = timed(*state, 0, 1);
    assert_int_equal(traces.starts[1], 10);
    for (int i = 1; i < 9; i++)
        assert_float_equal(traces.points[i].x_m - traces.points[i - 1].x_m, 130 / 3.6F * tsg_track_step_s, 0.01F);
    tsg_traces_free(*state, &traces);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(traffic_counts_only_where_enough_vehicles_share_a_road),
        cmocka_unit_test(examples_are_even_paths_on_shared_roads_in_both_directions),
        cmocka_unit_test(loops_and_unshared_roads_leave_nothing_to_learn),
        cmocka_unit_test(spots_stay_in_their_cell),
        cmocka_unit_test(the_dwell_time_sets_the_number_of_points),
        cmocka_unit_test(a_visit_too_short_for_its_path_is_lengthened),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
