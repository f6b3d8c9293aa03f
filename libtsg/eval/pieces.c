/* A piece's key is its middle and its slope. They are two of its orthonormal components, so pieces that lie within
 * 10 m have keys that do too. Keys are hashed by their cell of a grid in four dimensions. */
#include "eval/pieces.h"

#include "eval/large.h"
#include "eval/rounds.h"

#include <stdatomic.h>

static constexpr int piece_points = 5;
static constexpr double spacing_s = 45;
static constexpr float least_span_m = 300;
static constexpr int near_m = 10;
static constexpr int key_reach_m = near_m + 1; /* Keys are rounded. */
static constexpr unsigned cell_bits = 5;       /* Cells of 32 m: few pieces in each, and few cells to look in. */
static constexpr int key_size = 4;
static constexpr int batch_size = 256;

/* In metres, modulo 2^16. */
typedef struct piece_key {
    uint16_t at[key_size];
} piece_key;

typedef struct tsg_piece {
    piece_key key;
    uint32_t first_point : 31;
    uint32_t counts : 1;
} piece;

/* A negative stride runs backwards. */
static piece_key key_of(const tsg_point *first, ptrdiff_t stride)
{
    tsg_point middle = {};
    tsg_point slope = {};
    for (int i = 0; i < piece_points; i++) {
        middle = tsg_plus(middle, 1.F / piece_points, first[i * stride]);
        slope = tsg_plus(slope, (float)(i - 2) / 7.0710678F, first[i * stride]); /* √50 */
    }
    return (piece_key){{(uint16_t)lrintf(middle.x_m), (uint16_t)lrintf(middle.y_m), (uint16_t)lrintf(slope.x_m),
                        (uint16_t)lrintf(slope.y_m)}};
}

static uint32_t bucket_of(const tsg_piece_index *index, piece_key key)
{
    uint64_t cell = 0;
    for (int axis = 0; axis < key_size; axis++)
        cell = cell << 16U | key.at[axis] >> cell_bits;
    return (uint32_t)(cell * 0x9e3779b97f4a7c15U >> 38U) & index->mask;
}

static bool moves(const tsg_point *first, ptrdiff_t stride)
{
    const tsg_point span = tsg_minus(first[(piece_points - 1) * stride], first[0]);
    return tsg_dot(span, span) >= least_span_m * least_span_m;
}

/* A counting sort. The first pass, without entries, counts bucket b in first[b + 2]. Once those are summed, first[b +
 * 1] is where b starts, and the second pass moves it on to where b ends. The order within a bucket depends on the
 * threads, but no answer depends on it. Each step is taken for a whole batch, so that its cache misses overlap. */
static void add_batch(const tsg_piece_index *index, const piece pieces[], int count)
{
    _Atomic uint32_t *counters = index->first + (index->entries ? 1 : 2);
    uint32_t places[batch_size];
    for (int i = 0; i < count; i++) {
        places[i] = bucket_of(index, pieces[i].key);
        __builtin_prefetch((const void *)&counters[places[i]], 1);
    }
    for (int i = 0; i < count; i++)
        places[i] = counters[places[i]]++;
    for (int i = 0; i < count && index->entries; i++)
        index->entries[places[i]] = pieces[i];
}

typedef struct indexing {
    const tsg_piece_index *index;
    tsg_courses courses;
} indexing;

static void add_course(void *data, int64_t number, int)
{
    const indexing *job = data;
    const tsg_piece_index *index = job->index;
    const tsg_course *course = &job->courses.at[number];
    piece pieces[batch_size];
    int count = 0;
    for (ptrdiff_t i = 0; i + (piece_points - 1) * index->stride < course->count; i++) {
        const tsg_point *first = course->points + i;
        if (moves(first, index->stride))
            pieces[count++] = (piece){key_of(first, index->stride), (uint32_t)(first - index->points), course->counts};
        if (count == batch_size) {
            add_batch(index, pieces, count);
            count = 0;
        }
    }
    add_batch(index, pieces, count);
}

nn_status tsg_pieces_open(tsg_arena *arena, const char *stage, const tsg_gauge *gauge, const tsg_course_set *set,
                          tsg_piece_index *index)
{
    constexpr uint32_t most_buckets = 1U << 26U;
    *index = (tsg_piece_index){set->points, (ptrdiff_t)fmax(1, nearbyint(spacing_s / gauge->step_s)), .mask = 255};
    while (index->mask < 8 * set->all.count && index->mask + 1 < most_buckets)
        index->mask = 2 * index->mask + 1;
    TSG_TAKE_LARGE(arena, index->first, index->mask + 3);
    indexing job = {index, set->all};
    NN_TRY(tsg_for_each_course(arena->context, stage, set->all, add_course, &job));
    for (uint32_t bucket = 0, sum = 0; bucket < index->mask + 3; bucket++) {
        sum += index->first[bucket];
        atomic_store_explicit(&index->first[bucket], sum, memory_order_relaxed);
    }
    TSG_TAKE_LARGE(arena, index->entries, index->first[index->mask + 2]);
    return tsg_for_each_course(arena->context, stage, set->all, add_course, &job);
}

static bool keys_are_near(piece_key a, piece_key b)
{
    int64_t sum = 0;
    for (int axis = 0; axis < key_size; axis++) {
        const int64_t apart = (int16_t)(a.at[axis] - b.at[axis]);
        sum += apart * apart;
    }
    constexpr int64_t reach_m = near_m + 2; /* Rounding adds up to 1 m on each of the four axes, so √4 m in all. */
    return sum <= reach_m * reach_m;
}

static bool pieces_are_near(const tsg_point *a, ptrdiff_t a_stride, const tsg_point *b, ptrdiff_t b_stride)
{
    float sum = 0;
    for (int i = 0; i < piece_points; i++) {
        const tsg_point apart = tsg_minus(a[i * a_stride], b[i * b_stride]);
        sum += tsg_dot(apart, apart);
    }
    return sum < piece_points * near_m * near_m;
}

typedef enum match { NO_MATCH, ANY_MATCH, COUNTING_MATCH } match;

/* Along each axis, at most one neighbouring cell is within reach. */
static match find(const tsg_piece_index *index, const tsg_point *first, ptrdiff_t stride)
{
    const piece_key key = key_of(first, stride);
    piece_key cells[1U << key_size] = {key};
    int cell_count = 1;
    for (int axis = 0; axis < key_size; axis++) {
        const int within = key.at[axis] % (1 << cell_bits);
        if (within >= key_reach_m && within + key_reach_m < 1 << cell_bits)
            continue;
        for (int i = 0; i < cell_count; i++) {
            cells[cell_count + i] = cells[i];
            cells[cell_count + i].at[axis] += (uint16_t)(within < key_reach_m ? -key_reach_m : key_reach_m);
        }
        cell_count *= 2;
    }
    uint32_t ranges[1U << key_size][2];
    for (int i = 0; i < cell_count; i++) {
        const _Atomic uint32_t *bucket = &index->first[bucket_of(index, cells[i])];
        ranges[i][0] = bucket[0];
        ranges[i][1] = bucket[1];
        __builtin_prefetch(&index->entries[ranges[i][0]]);
    }
    match best = NO_MATCH;
    for (int i = 0; i < cell_count; i++)
        for (const piece *p = index->entries + ranges[i][0]; p < index->entries + ranges[i][1]; p++)
            if (keys_are_near(p->key, key) &&
                pieces_are_near(index->points + p->first_point, index->stride, first, stride)) {
                if (p->counts)
                    return COUNTING_MATCH;
                best = ANY_MATCH;
            }
    return best;
}

tsg_piece_counts tsg_pieces_find(const tsg_piece_index *index, const tsg_course *course)
{
    const ptrdiff_t span = (piece_points - 1) * index->stride;
    tsg_piece_counts counts = {};
    for (ptrdiff_t i = 0; i + span < course->count; i++) {
        const tsg_point *first = course->points + i;
        if (!moves(first, index->stride))
            continue;
        const match forwards = find(index, first, index->stride);
        counts.all++;
        counts.on_counting += forwards == COUNTING_MATCH;
        counts.on_any += forwards != NO_MATCH || find(index, first + span, -index->stride) != NO_MATCH;
    }
    return counts;
}
