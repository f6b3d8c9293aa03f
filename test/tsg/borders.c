/* The link's entries and exits. */
#include "link/borders.h"
#include "tsg/support/scratch.h"

#include <math.h>
#include <string.h>

/* Pixels are 10 m wide and 5 m high. */
static constexpr int side = 3;
static constexpr int pixels = side * tsg_cell_pixels;
static const tsg_grid grid = {.side = side, .cell_width_m = 640, .cell_height_m = 320};
static uint8_t levels[pixels][pixels];
static const tsg_raster roads = {pixels, pixels, 1, &levels[0][0]};
static const tsg_border_settings usual = {.road_power = 4, .reach_km_h = 45};
static constexpr int draws = 1000;

static int clear_roads(void **)
{
    memset(levels, 0, sizeof levels);
    return 0;
}

static void lay_road_eastward(int row, uint8_t level)
{
    memset(levels[row], level, pixels);
}

static void lay_road_northward(int column, uint8_t level)
{
    for (int row = 0; row < pixels; row++)
        levels[row][column] = level;
}

static void draw(const tsg_border_settings *settings, const tsg_visit visits[], int count, int key, tsg_point gates[])
{
    tsg_draw_gates(&grid, &roads, settings, (uint64_t)key, &(tsg_itinerary){visits, gates, count});
    for (int i = 0; i < 2 * count; i++) {
        const tsg_point corner = tsg_grid_corner(&grid, visits[i / 2].cell);
        const tsg_point gate = gates[(i + 1) / 2];
        assert_true(gate.x_m >= corner.x_m && gate.x_m <= corner.x_m + grid.cell_width_m);
        assert_true(gate.y_m >= corner.y_m && gate.y_m <= corner.y_m + grid.cell_height_m);
    }
}

static void gates_lie_on_the_roads(void **)
{
    lay_road_eastward(10, 200);
    lay_road_northward(100, 200);
    const tsg_visit visits[] = {{{0, 0}, 60}, {{1, 0}, 60}, {{1, 1}, 60}};
    for (int key = 0; key < 100; key++) {
        tsg_point gates[4];
        draw(&usual, visits, 3, key, gates);
        assert_float_equal(gates[0].y_m, 52.5, 2.5);
        assert_float_equal(gates[1].y_m, 52.5, 2.5);
        assert_float_equal(gates[2].x_m, 1005, 5);
        assert_float_equal(gates[3].x_m, 1005, 5);
    }
}

static void a_road_is_drawn_in_proportion_to_a_power_of_its_level(void **)
{
    lay_road_eastward(10, 255);
    lay_road_eastward(50, 127);
    const tsg_visit visits[] = {{{1, 0}, 600}, {{0, 0}, 600}};
    int on_main_road = 0;
    for (int key = 0; key < draws; key++) {
        tsg_point gates[3];
        draw(&(tsg_border_settings){.road_power = 2, .reach_km_h = 45}, visits, 2, key, gates);
        on_main_road += gates[1].y_m < 100;
    }
    assert_in_range(on_main_road, 760, 840);
}

static void a_short_visit_keeps_its_gates_close(void **)
{
    lay_road_eastward(2, 200);
    lay_road_eastward(61, 200);
    lay_road_northward(67, 200);
    lay_road_northward(120, 200);
    int at_the_corner[2] = {};
    for (int key = 0; key < draws; key++) {
        const int hurried = key % 2;
        const tsg_visit visits[] = {{{0, 0}, 600}, {{1, 0}, hurried ? 0 : 600}, {{1, 1}, 600}};
        tsg_point gates[4];
        draw(&usual, visits, 3, key, gates);
        at_the_corner[hurried] += gates[1].y_m > 300 && gates[2].x_m < 700;
    }
    assert_in_range(at_the_corner[0], 90, 160);
    assert_in_range(at_the_corner[1], 495, 500);
}

static void a_border_without_roads_is_crossed_anywhere(void **)
{
    const tsg_visit visits[] = {{{2, 2}, 600}, {{2, 1}, 600}};
    int in_quarter[4] = {};
    for (int key = 0; key < draws; key++) {
        tsg_point gates[3];
        draw(&usual, visits, 2, key, gates);
        in_quarter[(int)fminf(3, (gates[1].x_m - 1280) / 160)]++;
    }
    for (int i = 0; i < 4; i++)
        assert_in_range(in_quarter[i], 200, 300);
}

static void a_single_visit_starts_and_ends_in_its_cell_as_its_key_says(void **)
{
    const tsg_visit visit = {{2, 2}, 30};
    tsg_point gates[3][2];
    for (int i = 0; i < 3; i++)
        draw(&usual, &visit, 1, i / 2, gates[i]);
    assert_memory_equal(gates[0], gates[1], sizeof gates[0]);
    assert_memory_not_equal(gates[0], gates[2], sizeof gates[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(gates_lie_on_the_roads, clear_roads),
        cmocka_unit_test_setup(a_road_is_drawn_in_proportion_to_a_power_of_its_level, clear_roads),
        cmocka_unit_test_setup(a_short_visit_keeps_its_gates_close, clear_roads),
        cmocka_unit_test_setup(a_border_without_roads_is_crossed_anywhere, clear_roads),
        cmocka_unit_test_setup(a_single_visit_starts_and_ends_in_its_cell_as_its_key_says, clear_roads),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
