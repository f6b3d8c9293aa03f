/* Algorithm 1. */
#include "link/walk.h"
#include "train/random.h"
#include "tsg/support/scratch.h"

#include <stdlib.h>

static constexpr int side = 8;
static const tsg_grid grid = {.side = side};

typedef struct walked {
    tsg_walk walk;
    tsg_visit visits[2 * side * side];
} walked;

static walked walk_and_check_steps(const float dwell_s[], uint64_t key)
{
    walked o;
    o.walk = tsg_walk_matrix(&grid, dwell_s, key, o.visits);
    assert_true((size_t)o.walk.visit_count <= tsg_most_visits(&grid));
    for (int i = 1; i < o.walk.visit_count; i++) {
        const tsg_cell a = o.visits[i - 1].cell;
        const tsg_cell b = o.visits[i].cell;
        assert_int_equal(abs(a.column - b.column) + abs(a.row - b.row), 1);
        assert_true(b.column >= 0 && b.column < side && b.row >= 0 && b.row < side);
    }
    return o;
}

/* Each letter is a cell, with 10 s for "a", 20 s for "b" and so on. */
static walked walk_picture(const char *picture, uint64_t key)
{
    float dwell_s[side * side] = {};
    for (int i = 0; picture[i]; i++)
        dwell_s[i] = picture[i] == '.' ? 0 : 10 * (float)(picture[i] - 'a' + 1);
    return walk_and_check_steps(dwell_s, key);
}

static void a_route_is_walked_whole_from_either_end(void **)
{
    int forwards = 0;
    for (uint64_t key = 0; key < 200; key++) {
        const walked o = walk_picture("ab......"
                                      ".cd...kl"
                                      "..e..ij."
                                      "..fgxh..",
                                      key);
        assert_int_equal(o.walk.visit_count, 13);
        assert_true(o.walk.left_out_s == 0);
        assert_true(o.visits[0].dwell_s + o.visits[12].dwell_s == 10 + 120);
        forwards += o.visits[0].dwell_s == 10;
    }
    /* The search ends far from its start, which more often lies among the later, slower cells. */
    assert_in_range(forwards, 120, 190);
}

static void a_step_across_a_corner_passes_through_a_cell_beside_it(void **)
{
    int through_first_row = 0;
    for (uint64_t key = 0; key < 100; key++) {
        const walked o = walk_picture("a......."
                                      ".b......",
                                      key);
        assert_int_equal(o.walk.visit_count, 3);
        assert_true(o.visits[1].dwell_s > 0 && o.visits[1].dwell_s < 10);
        through_first_row += o.visits[1].cell.row == 0;
    }
    assert_true(through_first_row > 25 && through_first_row < 75);
}

static void a_piece_is_picked_by_its_time_and_the_others_are_left_out(void **)
{
    int longer_piece = 0;
    for (uint64_t key = 0; key < 400; key++) {
        /* The two pieces follow each other in memory, and not on the grid. */
        const walked o = walk_picture(".....aaa"
                                      "e.......",
                                      key);
        assert_true(o.walk.matrix_dwell_s == 80);
        assert_true(o.walk.left_out_s == (o.walk.visit_count == 3 ? 50 : 30));
        longer_piece += o.walk.visit_count == 3;
    }
    assert_true(longer_piece > 120 && longer_piece < 180);
}

static void an_empty_matrix_gives_no_visits(void **)
{
    assert_int_equal(walk_picture("", 0).walk.visit_count, 0);
}

static void any_matrix_gives_a_walk_that_uses_each_cell_once(void **)
{
    tsg_random random = {.key = 1};
    for (uint64_t key = 0; key < 500; key++) {
        float dwell_s[side * side];
        for (int i = 0; i < side * side; i++)
            dwell_s[i] = tsg_random_below(&random, 10) <= key % 10 ? (float)(100 + i) : 0;
        const walked o = walk_and_check_steps(dwell_s, key);
        float walked_s = 0;
        for (const tsg_visit *visit = o.visits; visit < o.visits + o.walk.visit_count; visit++) {
            if (visit->dwell_s < 100)
                continue;
            assert_true(visit->dwell_s == dwell_s[tsg_cell_index(&grid, visit->cell)]);
            dwell_s[tsg_cell_index(&grid, visit->cell)] = 0;
            walked_s += visit->dwell_s;
        }
        assert_true(walked_s + o.walk.left_out_s == o.walk.matrix_dwell_s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_route_is_walked_whole_from_either_end),
        cmocka_unit_test(a_step_across_a_corner_passes_through_a_cell_beside_it),
        cmocka_unit_test(a_piece_is_picked_by_its_time_and_the_others_are_left_out),
        cmocka_unit_test(an_empty_matrix_gives_no_visits),
        cmocka_unit_test(any_matrix_gives_a_walk_that_uses_each_cell_once),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
