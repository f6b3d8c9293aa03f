#include "eval/places.h"

#include "eval/large.h"
#include "parallel/sort.h"

#include <stdlib.h>

static constexpr float square_m = 50;
static constexpr int64_t block_side = 5; /* Squares. */
static constexpr size_t least_haunting = 8;

typedef struct tsg_marked_place {
    int64_t square; /* Those of one block have neighbouring numbers. */
    int32_t vehicle;
    tsg_place_kind kind;
} marked_place;

static int64_t square_of(tsg_point point)
{
    constexpr int64_t offset = 1 << 20; /* Beyond the Earth's girth. */
    const int64_t column = (int64_t)floorf(point.x_m / square_m) + offset;
    const int64_t row = (int64_t)floorf(point.y_m / square_m) + offset;
    return ((row / block_side * offset + column / block_side) * block_side + row % block_side) * block_side +
           column % block_side;
}

static int by_square(const void *left, const void *right)
{
    const marked_place *a = left;
    const marked_place *b = right;
    return (a->square > b->square) - (a->square < b->square);
}

static int by_square_and_vehicle(const void *left, const void *right, void *)
{
    const int order = by_square(left, right);
    return order ? order : ((const marked_place *)left)->vehicle - ((const marked_place *)right)->vehicle;
}

/* Gives the end of the square that starts at `first`. */
static size_t mark_square(const marked_place ends[], size_t first, size_t limit, bool is_rare, tsg_places *places)
{
    size_t end = first;
    size_t most = 0;
    for (size_t run = 0; end < limit && ends[end].square == ends[first].square; end++) {
        run = end > first && ends[end].vehicle == ends[end - 1].vehicle ? run + 1 : 1;
        most = run > most ? run : most;
    }
    const bool is_haunt = most >= least_haunting && 2 * most > end - first;
    if (is_haunt || is_rare)
        places->marked[places->count++] = (marked_place){ends[first].square, 0, is_haunt ? TSG_HAUNT : TSG_RARE_PLACE};
    return end;
}

nn_status tsg_places_open(tsg_arena *arena, tsg_courses train, int min_support, bool independent_trips,
                          tsg_places *places)
{
    const size_t count = 2 * train.count;
    marked_place *ends = nullptr;
    size_t *seen_in = nullptr; /* For each vehicle: one more than the first end of the last block that it was in. */
    *places = (tsg_places){};
    TSG_TAKE_LARGE(arena, ends, count);
    TSG_TAKE_LARGE(arena, places->marked, count);
    int32_t last_vehicle = 0;
    for (size_t i = 0; i < count; i++) {
        const tsg_course *course = &train.at[i / 2];
        ends[i] = (marked_place){square_of(course->ends[i % 2]),
                                 .vehicle = independent_trips ? (int32_t)(i / 2) : course->vehicle};
        last_vehicle = ends[i].vehicle > last_vehicle ? ends[i].vehicle : last_vehicle;
    }
    TSG_TAKE(arena, seen_in, last_vehicle + 1);
    NN_TRY(tsg_sort(arena->context, ends, count, sizeof *ends, by_square_and_vehicle, nullptr));
    for (size_t first = 0, end = 0; first < count; first = end) {
        const int64_t block = ends[first].square / (block_side * block_side);
        int vehicles = 0;
        for (; end < count && ends[end].square / (block_side * block_side) == block; end++) {
            vehicles += seen_in[ends[end].vehicle] != first + 1;
            seen_in[ends[end].vehicle] = first + 1;
        }
        for (size_t square = first; square < end;)
            square = mark_square(ends, square, end, vehicles < min_support, places);
    }
    return NN_OK;
}

tsg_place_kind tsg_place_kind_at(const tsg_places *places, tsg_point point)
{
    const marked_place wanted = {.square = square_of(point)};
    const marked_place *found = bsearch(&wanted, places->marked, places->count, sizeof wanted, by_square);
    return found ? found->kind : TSG_COMMON_PLACE;
}
