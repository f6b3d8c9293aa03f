#include "eval/likeness.h"

#include "eval/halves.h"
#include "eval/large.h"
#include "eval/rounds.h"

#include <string.h>

static constexpr int most_points = tsg_outline_size / 2;
static constexpr int coarse_size = 8; /* The values that the tree divides by. */
static constexpr size_t leaf_size = 16;

typedef struct tsg_portrait {
    tsg_outline outline;
    bool counts;
} portrait;

/* Fork i divides its portraits in the middle, and forks 2 i + 1 and 2 i + 2 divide the halves. */
typedef struct tsg_fork {
    int axis;
    float at;
} fork_at;

tsg_outline tsg_outline_of(const tsg_course *course, tsg_likeness likeness)
{
    const int count = likeness == TSG_BY_ENDS ? 2 : most_points;
    tsg_point points[most_points] = {course->ends[0], course->ends[1]};
    if (likeness != TSG_BY_ENDS)
        (likeness == TSG_BY_ROUTE ? tsg_points_along : tsg_points_in_time)(course, count, points);
    tsg_outline outline = {};
    for (int size = count; size > 1; size /= 2) {
        const float weight = 1 / sqrtf(2.F * (float)(count * count) / (float)size);
        /* The differences of neighbours are kept, and their sums go on to the next level. */
        for (ptrdiff_t i = 0; i < size / 2; i++) {
            const tsg_point apart = tsg_minus(points[2 * i], points[2 * i + 1]);
            points[i] = tsg_plus(points[2 * i], 1, points[2 * i + 1]);
            outline.at[size + 2 * i] = apart.x_m * weight;
            outline.at[size + 2 * i + 1] = apart.y_m * weight;
        }
    }
    outline.at[0] = points[0].x_m / (float)count;
    outline.at[1] = points[0].y_m / (float)count;
    return outline;
}

/* In each level the differences come in the opposite order, and change their sign. Each keeps its x before its y. */
tsg_outline tsg_outline_reversed(const tsg_outline *outline)
{
    tsg_outline reversed = *outline;
    for (int size = 2; size < tsg_outline_size; size *= 2)
        for (int to = size, from = 2 * size - 2; from >= size; to += 2, from -= 2) {
            reversed.at[to] = -outline->at[from];
            reversed.at[to + 1] = -outline->at[from + 1];
        }
    return reversed;
}

/* ---- Building ---- */

/* Stands for a portrait while they are sorted, as it is quicker to move. */
typedef struct sketch {
    float at[coarse_size];
    uint32_t index;
} sketch;
static_assert(sizeof(sketch) <= tsg_most_halved_bytes);

static int widest_axis(const sketch sketches[], size_t count)
{
    constexpr size_t most = 64;
    float sums[coarse_size] = {};
    float squares[coarse_size] = {};
    const size_t used = count < most ? count : most;
    for (size_t i = 0; i < used; i++)
        for (int axis = 0; axis < coarse_size; axis++) {
            const float offset = sketches[i * count / used].at[axis] - sketches[0].at[axis];
            sums[axis] += offset;
            squares[axis] += offset * offset;
        }
    int widest = 0;
    for (int axis = 0; axis < coarse_size; axis++) {
        squares[axis] -= sums[axis] * sums[axis] / (float)used;
        widest = squares[axis] > squares[widest] ? axis : widest;
    }
    return widest;
}

static float value_of(const void *item, int axis)
{
    return ((const sketch *)item)->at[axis];
}

typedef struct hanging {
    tsg_courses courses;
    tsg_likeness likeness;
    const tsg_gallery *gallery;
    tsg_outline *outlines;
    sketch *sketches;
    size_t level_size; /* The forks in the level of the tree that is in hand. */
} hanging;

static void draw_sketch(void *data, int64_t index, int)
{
    const hanging *h = data;
    h->outlines[index] = tsg_outline_of(&h->courses.at[index], h->likeness);
    memcpy(h->sketches[index].at, h->outlines[index].at, sizeof h->sketches[index].at);
    h->sketches[index].index = (uint32_t)index;
}

/* The bits of a fork's place in its level tell the way to it from the root. */
static void divide(void *data, int64_t index, int)
{
    const hanging *h = data;
    const size_t place = (size_t)index;
    sketch *sketches = h->sketches;
    size_t count = h->courses.count;
    for (size_t bit = h->level_size / 2; bit > 0; bit /= 2) {
        sketches += place & bit ? count / 2 : 0;
        count = place & bit ? count - count / 2 : count / 2;
    }
    if (count <= leaf_size)
        return;
    const int axis = widest_axis(sketches, count);
    tsg_place_middle(sketches, count, sizeof *sketches, value_of, axis);
    h->gallery->forks[h->level_size - 1 + place] = (fork_at){axis, sketches[count / 2].at[axis]};
}

static void hang_portrait(void *data, int64_t index, int)
{
    const hanging *h = data;
    const uint32_t course = h->sketches[index].index;
    h->gallery->portraits[index] = (portrait){h->outlines[course], h->courses.at[course].counts};
}

static nn_status hang(tsg_arena *scratch, const char *stage, hanging *h)
{
    nn_context *context = scratch->context;
    TSG_TAKE_LARGE(scratch, h->outlines, h->courses.count);
    TSG_TAKE_LARGE(scratch, h->sketches, h->courses.count);
    NN_TRY(tsg_for_each_course(context, stage, h->courses, draw_sketch, h));
    for (h->level_size = 1; h->level_size * leaf_size < h->courses.count; h->level_size *= 2) {
        NN_TRY(nn_report(context, &(nn_progress){.stage = stage}));
        nn_parallel(context, (int64_t)h->level_size, divide, h);
    }
    return tsg_for_each_course(context, stage, h->courses, hang_portrait, h);
}

nn_status tsg_gallery_open(tsg_arena *arena, const char *stage, tsg_courses courses, tsg_likeness likeness,
                           tsg_gallery *gallery)
{
    *gallery = (tsg_gallery){.count = courses.count};
    TSG_TAKE_LARGE(arena, gallery->portraits, courses.count);
    TSG_TAKE(arena, gallery->forks, 2 * courses.count / leaf_size + 1);
    tsg_arena scratch = {.context = arena->context};
    const nn_status status = hang(&scratch, stage, &(hanging){courses, likeness, .gallery = gallery});
    tsg_arena_free(&scratch);
    return status;
}

/* ---- Searching. Distances are squared. ---- */

typedef struct search {
    const fork_at *forks;
    const float *wanted;
    tsg_inquiry inquiry;
    float first, second;
    float gaps[coarse_size]; /* From the wanted outline to the box in hand. */
} search;

static float bound_of(const search *s)
{
    return s->inquiry.wants_second ? s->second : s->first;
}

/* Of `coarse_size` values, summed in an order that suits vectors of four. */
static float distance_of_part(const float a[], const float b[])
{
    float squares[coarse_size / 2];
    for (int i = 0; i < coarse_size / 2; i++)
        squares[i] = (a[i] - b[i]) * (a[i] - b[i]) + (a[i + 4] - b[i + 4]) * (a[i + 4] - b[i + 4]);
    return (squares[0] + squares[2]) + (squares[1] + squares[3]);
}

static void look_at(search *s, const portrait *p)
{
    float distance = 0;
    for (int i = 0; i < tsg_outline_size && distance < bound_of(s); i += coarse_size)
        distance += distance_of_part(p->outline.at + i, s->wanted + i);
    if (distance < bound_of(s) && (p->counts || !s->inquiry.only_counting)) {
        s->second = tsg_max(distance, s->first);
        s->first = tsg_min(distance, s->first);
    }
}

static void visit(search *s, size_t fork, const portrait portraits[], size_t count, float distance)
{
    if (count <= leaf_size) {
        for (size_t i = 0; i < count; i++)
            look_at(s, &portraits[i]);
        return;
    }
    const int axis = s->forks[fork].axis;
    const float beyond = s->wanted[axis] - s->forks[fork].at;
    const size_t near = beyond >= 0;
    const portrait *halves[] = {portraits, portraits + count / 2};
    const size_t counts[] = {count / 2, count - count / 2};
    visit(s, 2 * fork + 1 + near, halves[near], counts[near], distance);
    const float gap = s->gaps[axis];
    distance += beyond * beyond - gap;
    if (distance >= bound_of(s))
        return;
    s->gaps[axis] = beyond * beyond;
    visit(s, 2 * fork + 2 - near, halves[1 - near], counts[1 - near], distance);
    s->gaps[axis] = gap;
}

tsg_nearest tsg_gallery_find(const tsg_gallery *gallery, const tsg_outline *outline, tsg_inquiry inquiry)
{
    const float reach = inquiry.reach_m * inquiry.reach_m;
    search s = {gallery->forks, outline->at, inquiry, reach, reach, {}};
    visit(&s, 0, gallery->portraits, gallery->count, 0);
    return (tsg_nearest){sqrtf(s.first), sqrtf(s.second)};
}
