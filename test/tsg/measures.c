/* The parts of the evaluation, against values worked out by hand and against plain searches. */
#include "eval/departures.h"
#include "eval/ground.h"
#include "eval/histograms.h"
#include "eval/likeness.h"
#include "eval/pieces.h"
#include "eval/statistics.h"
#include "train/random.h"
#include "tsg/support/models.h"

static constexpr int course_count = 3000;
static constexpr int asked_count = 150;
static constexpr int course_size = 16;

static void statistics_have_their_textbook_values(void **)
{
    assert_within(tsg_jensen_shannon((double[]){2, 0}, (double[]){1, 1}, 2), 0.2157616, 1e-7);
    assert_within(tsg_jensen_shannon((double[]){2, 0}, (double[]){0, 1}, 2), M_LN2, 1e-12);
    assert_within(tsg_jensen_shannon((double[]){0, 0}, (double[]){0, 1}, 2), M_LN2, 0);
    assert_within(tsg_correlation((float[]){1, 2, 3}, (float[]){1, 3, 2}, 3), 0.5, 1e-12);
    assert_within(tsg_quantile((float[]){1, 2, 4, 8}, 4, 0.5), 3, 0);
    const tsg_separation found = tsg_separation_of((float[]){5, 2}, 2, (float[]){1, 2, 3, 4}, 4);
    assert_within(found.auc, (4 + 1.5) / 8, 1e-12);
    assert_within(found.hits, 0.5, 0);
}

static void one_trip_fills_the_right_bins(void **state)
{
    const tsg_gauge gauge = {tsg_frame_of((tsg_box){0, 0, 0.03, 0.03}), 15};
    const tsg_point points[] = {{10, 10}, {160, 10}, {160, 210}, {162, 210}, {163, 210}};
    const tsg_course course = {points, 5, .departure_s = 86'400 + 3 * 3600, .length_m = 353};
    tsg_arena arena = {.context = *state};
    tsg_histograms h;
    assert_ok(*state, tsg_histograms_make(&arena, &gauge, (tsg_courses){&course, 1}, &h));
    const int expected[][3] = {{TSG_VISITS_32, 2 * 32 + 1, 3},
                               {TSG_DURATIONS, 1, 1},
                               {TSG_DISTANCES, 1, 1},
                               {TSG_ORIGINS, 0, 1},
                               {TSG_DIRECTNESSES, 14, 1},
                               {TSG_TRIP_SPEEDS, 10, 1},
                               {TSG_STEP_SPEEDS, 0, 2},
                               {TSG_SPEED_CHANGES, 23, 1},
                               {TSG_STOPS, 2, 1},
                               {TSG_STOPS, 0, 0},
                               {TSG_HOURS_OF_WEEK, 27, 1},
                               {TSG_SPEEDS_BY_HOUR, 12 + 4, 1}};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        assert_within(h.counts[expected[i][0]][expected[i][1]], expected[i][2], 0);
    assert_within(h.counts[TSG_TURNS][8] + h.counts[TSG_TURNS][9], 1, 0);
    tsg_arena_free(&arena);
}

/* Noisy trips east or west along one road, from a few starts, so that many lie near each other. */
static void make_courses(uint64_t seed, float spread_m, tsg_point points[][course_size], tsg_course courses[])
{
    tsg_random random = {.key = seed};
    for (int c = 0; c < course_count; c++) {
        const float start_m = tsg_random_between(&random, 0, spread_m);
        const float noise_m = tsg_random_between(&random, 5, 25);
        for (int i = 0; i < course_size; i++)
            points[c][c % 3 ? i : course_size - 1 - i] =
                (tsg_point){start_m + 100.F * (float)i + tsg_random_between(&random, -noise_m, noise_m),
                            tsg_random_between(&random, -noise_m, noise_m)};
        courses[c] = (tsg_course){points[c], course_size, .counts = c % 2};
    }
}

static float distance_m(const tsg_point *a, ptrdiff_t a_stride, const tsg_point *b, ptrdiff_t b_stride, int count)
{
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += powf(tsg_distance(a[i * a_stride], b[i * b_stride]), 2);
    return sqrtf(sum / (float)count);
}

static tsg_point known_points[course_count][course_size], asked_points[course_count][course_size];
static tsg_course known[course_count], asked[course_count];

static void the_gallery_finds_the_two_nearest_in_either_direction(void **state)
{
    make_courses(1, 600, known_points, known);
    make_courses(2, 600, asked_points, asked);
    tsg_arena arena = {.context = *state};
    tsg_gallery gallery;
    assert_ok(*state, tsg_gallery_open(&arena, "", (tsg_courses){known, course_count}, TSG_BY_TIME, &gallery));
    for (int a = 0; a < asked_count; a++) {
        const bool backwards = a % 2;
        float all_m[course_count];
        for (int k = 0; k < course_count; k++)
            all_m[k] = distance_m(&asked_points[a][backwards ? course_size - 1 : 0], backwards ? -1 : 1,
                                  known_points[k], 1, course_size);
        tsg_sort_floats(all_m, course_count);
        tsg_outline outline = tsg_outline_of(&asked[a], TSG_BY_TIME);
        outline = backwards ? tsg_outline_reversed(&outline) : outline;
        const tsg_nearest found = tsg_gallery_find(&gallery, &outline, (tsg_inquiry){INFINITY, .wants_second = true});
        assert_within(found.first_m, all_m[0], 0.01);
        assert_within(found.second_m, all_m[1], 0.01);
    }
    tsg_arena_free(&arena);
}

static tsg_piece_counts plain_pieces(const tsg_point points[])
{
    constexpr int span = 12;
    tsg_piece_counts counts = {};
    for (int i = 0; i + span < course_size; i++, counts.all++) {
        bool on_counting = false;
        bool on_any = false;
        for (int k = 0; k < course_count * (course_size - span); k++) {
            const tsg_point *theirs = &known_points[k % course_count][k / course_count];
            const bool near = distance_m(points + i, 3, theirs, 3, 5) < 10;
            on_counting = on_counting || (near && known[k % course_count].counts);
            on_any = on_any || near || distance_m(points + i + span, -3, theirs, 3, 5) < 10;
        }
        counts.on_counting += on_counting;
        counts.on_any += on_any;
    }
    return counts;
}

static void check_pieces(void **state, float spread_m)
{
    make_courses(3, spread_m, known_points, known);
    make_courses(4, spread_m, asked_points, asked);
    tsg_arena arena = {.context = *state};
    tsg_piece_index index;
    const tsg_course_set set = {.all = {known, course_count}, .points = (const tsg_point *)known_points};
    assert_ok(*state, tsg_pieces_open(&arena, "", &(tsg_gauge){.step_s = 15}, &set, &index));
    int matches = 0;
    for (int a = 0; a < asked_count; a++) {
        const tsg_piece_counts found = tsg_pieces_find(&index, &asked[a]);
        const tsg_piece_counts expected = plain_pieces(asked_points[a]);
        assert_memory_equal(&found, &expected, sizeof found);
        matches += found.on_any;
    }
    assert_in_range(matches, 100, 550); /* Of 600. */
    tsg_arena_free(&arena);
}

static void the_index_misses_no_piece(void **state)
{
    check_pieces(state, 600);
    check_pieces(state, 30); /* So crowded that the buckets become trees. */
}

/* At a whole half second, somewhere in a square of 12 km. */
static tsg_course departing(tsg_random *random, size_t period_s)
{
    tsg_course course = {.departure_s = (double)tsg_random_below(random, 2 * period_s) / 2};
    course.ends[0].x_m = tsg_random_between(random, -6000, 6000);
    course.ends[0].y_m = tsg_random_between(random, -6000, 6000);
    return course;
}

static void departures_are_found_where_many_share_a_time(void **state)
{
    tsg_random random = {};
    for (int i = 0; i < course_count; i++) {
        known[i] = departing(&random, 6);
        asked[i] = departing(&random, 10);
    }
    tsg_arena arena = {.context = *state};
    tsg_departures departures;
    assert_ok(*state, tsg_departures_open(&arena, (tsg_courses){known, course_count}, &departures));
    for (const tsg_course *a = asked; a < asked + course_count; a++) {
        tsg_company expected = {};
        for (const tsg_course *k = known; k < known + course_count; k++)
            if (fabs(k->departure_s - a->departure_s) < 1)
                expected = (tsg_company){true, expected.same_start || tsg_distance(k->ends[0], a->ends[0]) < 250};
        const tsg_company found = tsg_departures_find(&departures, a->departure_s, a->ends[0]);
        assert_memory_equal(&found, &expected, sizeof found);
    }
    tsg_arena_free(&arena);
}

static void roads_are_found_near_and_far_and_beyond_the_box(void **state)
{
    write_text("roads.geojson", "{\"type\":\"MultiLineString\",\"coordinates\":[[[0,0.001],[0.02,0.021]],"
                                "[[0,-0.0001],[0.02,-0.0001]]]}");
    const tsg_frame frame = tsg_frame_of((tsg_box){0, 0, 0.02, 0.02});
    tsg_map *map = read_map(*state, "roads.geojson", nullptr);
    tsg_arena arena = {.context = *state};
    tsg_ground ground;
    assert_ok(*state, tsg_ground_open(&arena, map, &frame, &ground));
    tsg_random random = {};
    for (int i = 0; i < 500; i++) {
        const tsg_point p = {tsg_random_between(&random, 300, 1900), tsg_random_between(&random, 0, 1500)};
        const double expected_m = fmin(fabs(p.y_m - p.x_m - 111.195) / M_SQRT2, p.y_m + 11.12);
        assert_within(tsg_distance_to_road(&ground, p), expected_m, 0.05);
    }
    tsg_arena_free(&arena);
    tsg_map_destroy(map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statistics_have_their_textbook_values),
        cmocka_unit_test(one_trip_fills_the_right_bins),
        cmocka_unit_test(the_gallery_finds_the_two_nearest_in_either_direction),
        cmocka_unit_test(the_index_misses_no_piece),
        cmocka_unit_test(departures_are_found_where_many_share_a_time),
        cmocka_unit_test(roads_are_found_near_and_far_and_beyond_the_box),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
