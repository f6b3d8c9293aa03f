/* A piece's key is its middle, its slope and two bends. They are four of its five orthonormal components, so pieces
 * that lie within 10 m have keys that do too. Keys are hashed by the cell of their middle and slope, in a grid of four
 * dimensions. The pieces of a crowded bucket form a k-d tree. */
#include "eval/pieces.h"

#include "eval/halves.h"
#include "eval/large.h"
#include "eval/rounds.h"

#include <stdatomic.h>

static constexpr int piece_points = 5;
static constexpr double spacing_s = 45;
static constexpr float least_span_m = 300;
static constexpr int near_m = 10;
static constexpr int key_reach_m = near_m + 1; /* Keys are rounded. */
static constexpr unsigned cell_bits = 5;       /* Cells of 32 m: few pieces in each, and few cells to look in. */
static constexpr int grid_axes = 4;
static constexpr int key_size = 8;
static constexpr int batch_size = 256;
static constexpr size_t leaf_size = 128; /* Reading this many in a row costs about what one cache miss does. */
static constexpr uint32_t buckets_per_task = 256;

/* In metres, modulo 2^16. */
typedef struct piece_key {
    uint16_t at[key_size];
} piece_key;

/* A key modulo 2^8, which can only bring two keys nearer. */
typedef uint8_t short_key [[gnu::vector_size(sizeof(uint64_t)), gnu::aligned(4)]];

typedef struct tsg_piece {
    short_key key;
    uint32_t first_point : 31;
    uint32_t counts : 1;
} piece;
static_assert(sizeof(piece) == 12);

/* A negative stride runs backwards. */
static piece_key key_of(const tsg_point *first, ptrdiff_t stride)
{
    /* The discrete Legendre polynomials, each divided by its length and by √5. */
    static const float weights[key_size / 2][piece_points] = {
        {0.2F, 0.2F, 0.2F, 0.2F, 0.2F},
        {-0.28284271F, -0.14142136F, 0, 0.14142136F, 0.28284271F},
        {0.23904572F, -0.11952286F, -0.23904572F, -0.11952286F, 0.23904572F},
        {-0.14142136F, 0.28284271F, 0, -0.28284271F, 0.14142136F},
    };
    piece_key key = {};
    for (int axis = 0; axis < key_size; axis += 2) {
        tsg_point sum = {};
#pragma GCC unroll 5
        for (int i = 0; i < piece_points; i++)
            sum = tsg_plus(sum, weights[axis / 2][i], first[i * stride]);
        key.at[axis] = (uint16_t)lrintf(sum.x_m);
        key.at[axis + 1] = (uint16_t)lrintf(sum.y_m);
    }
    return key;
}

/* Bends lie around 0, so that is put far from where the values wrap. */
static short_key shortened(piece_key key)
{
    short_key low = {};
    for (int axis = 0; axis < key_size; axis++)
        low[axis] = (uint8_t)(key.at[axis] + 128);
    return low;
}

static uint32_t bucket_of(const tsg_piece_index *index, piece_key key)
{
    uint64_t cell = 0;
    for (int axis = 0; axis < grid_axes; axis++)
        cell = cell << 16U | key.at[axis] >> cell_bits;
    return (uint32_t)(cell * 0x9e3779b97f4a7c15U >> 38U) & index->mask;
}

static bool moves(const tsg_point *first, ptrdiff_t stride)
{
    const tsg_point span = tsg_minus(first[(piece_points - 1) * stride], first[0]);
    return tsg_dot(span, span) >= least_span_m * least_span_m;
}

/* ---- Building ---- */

/* A counting sort. The first pass, without entries, counts bucket b in first[b + 2]. Once those are summed, first[b +
 * 1] is where b starts, and the second pass moves it on to where b ends. The order within a bucket depends on the
 * threads, but no answer depends on it. Each step is taken for a whole batch, so that its cache misses overlap. */
static void add_batch(const tsg_piece_index *index, const piece pieces[], const uint32_t buckets[], int count)
{
    _Atomic uint32_t *counters = index->first + (index->entries ? 1 : 2);
    uint32_t places[batch_size];
    for (int i = 0; i < count; i++)
        __builtin_prefetch((const void *)&counters[buckets[i]], 1);
    for (int i = 0; i < count; i++)
        places[i] = counters[buckets[i]]++;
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
    uint32_t buckets[batch_size];
    int count = 0;
    for (ptrdiff_t i = 0; i + (piece_points - 1) * index->stride < course->count; i++) {
        const tsg_point *first = course->points + i;
        if (!moves(first, index->stride))
            continue;
        const piece_key key = key_of(first, index->stride);
        buckets[count] = bucket_of(index, key);
        pieces[count++] = (piece){shortened(key), (uint32_t)(first - index->points), course->counts};
        if (count == batch_size) {
            add_batch(index, pieces, buckets, count);
            count = 0;
        }
    }
    add_batch(index, pieces, buckets, count);
}

/* The axes take turns. The bends come first, since the grid has not divided them. */
static int axis_at(int depth)
{
    return (grid_axes + depth) % key_size;
}

static float value_of(const void *item, int axis)
{
    return ((const piece *)item)->key[axis];
}

/* The middle piece is the fork, and those on either side are the branches. */
static void grow_tree(piece pieces[], size_t count, int depth)
{
    if (count <= leaf_size)
        return;
    tsg_place_middle(pieces, count, sizeof *pieces, value_of, axis_at(depth));
    grow_tree(pieces, count / 2, depth + 1);
    grow_tree(pieces + count / 2 + 1, (count - 1) / 2, depth + 1);
}

typedef struct planting {
    const tsg_piece_index *index;
    uint32_t first_bucket;
} planting;

static void grow_trees(void *data, int64_t task, int)
{
    const planting *p = data;
    const _Atomic uint32_t *first = p->index->first + p->first_bucket + task * buckets_per_task;
    for (uint32_t i = 0; i < buckets_per_task; i++)
        grow_tree(p->index->entries + first[i], first[i + 1] - first[i], 0);
}

static nn_status plant(nn_context *context, const char *stage, const tsg_piece_index *index)
{
    constexpr uint32_t most_in_round = 1U << 19U; /* They hold some two million pieces. */
    const uint32_t total = index->mask + 1;
    const uint32_t in_round = total < most_in_round ? total : most_in_round;
    for (planting p = {index, 0}; p.first_bucket < total; p.first_bucket += in_round) {
        NN_TRY(nn_report(context, &(nn_progress){stage, p.first_bucket, .total = total}));
        nn_parallel(context, in_round / buckets_per_task, grow_trees, &p);
    }
    return NN_OK;
}

nn_status tsg_pieces_open(tsg_arena *arena, const char *stage, const tsg_gauge *gauge, const tsg_course_set *set,
                          tsg_piece_index *index)
{
    constexpr uint32_t most_buckets = 1U << 26U;
    *index = (tsg_piece_index){set->points, (ptrdiff_t)fmax(1, nearbyint(spacing_s / gauge->step_s)),
                               .mask = buckets_per_task - 1};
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
    NN_TRY(tsg_for_each_course(arena->context, stage, set->all, add_course, &job));
    return plant(arena->context, stage, index);
}

/* ---- Searching ---- */

/* Nearly all keys lie outside the box, which is quick to see. Most of the others lie outside the ball in it. */
static bool key_is_near(short_key key, short_key low)
{
    const short_key within = key - low;
    if ((uint64_t)(within > 2 * key_reach_m) != 0)
        return false;
    int sum = 0;
    for (int axis = 0; axis < key_size; axis++)
        sum += (within[axis] - key_reach_m) * (within[axis] - key_reach_m);
    constexpr int reach_m = near_m + 3; /* Rounding adds up to 1 m on each of the eight axes, so √8 m in all. */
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

typedef struct search {
    const tsg_piece_index *index;
    const tsg_point *first;
    ptrdiff_t stride;
    short_key low; /* The corner of the box of keys that are within reach. */
    match best;
} search;

static void look_at(search *s, const piece pieces[], size_t count)
{
    for (const piece *p = pieces; p < pieces + count && s->best != COUNTING_MATCH; p++)
        if (key_is_near(p->key, s->low) &&
            pieces_are_near(s->index->points + p->first_point, s->index->stride, s->first, s->stride))
            s->best = p->counts ? COUNTING_MATCH : ANY_MATCH;
}

static void visit(search *s, const piece pieces[], size_t count, int depth)
{
    if (count <= leaf_size || s->best == COUNTING_MATCH) {
        look_at(s, pieces, count);
        return;
    }
    const piece *fork = pieces + count / 2;
    const int at = fork->key[axis_at(depth)];
    const int low = s->low[axis_at(depth)];
    const int high = low + 2 * key_reach_m;
    look_at(s, fork, 1);
    if (low <= at || high > UINT8_MAX)
        visit(s, pieces, count / 2, depth + 1);
    if (high >= at)
        visit(s, fork + 1, (count - 1) / 2, depth + 1);
}

/* Along each axis, at most one neighbouring cell is within reach. */
static match find(const tsg_piece_index *index, const tsg_point *first, ptrdiff_t stride)
{
    const piece_key key = key_of(first, stride);
    piece_key cells[1U << grid_axes] = {key};
    int cell_count = 1;
    for (int axis = 0; axis < grid_axes; axis++) {
        const int within = key.at[axis] % (1 << cell_bits);
        if (within >= key_reach_m && within + key_reach_m < 1 << cell_bits)
            continue;
        for (int i = 0; i < cell_count; i++) {
            cells[cell_count + i] = cells[i];
            cells[cell_count + i].at[axis] += (uint16_t)(within < key_reach_m ? -key_reach_m : key_reach_m);
        }
        cell_count *= 2;
    }
    uint32_t ranges[1U << grid_axes][2];
    for (int i = 0; i < cell_count; i++) {
        const _Atomic uint32_t *bucket = &index->first[bucket_of(index, cells[i])];
        ranges[i][0] = bucket[0];
        ranges[i][1] = bucket[1];
        __builtin_prefetch(&index->entries[ranges[i][0]]);
    }
    search s = {index, first, stride, shortened(key) - (uint8_t)key_reach_m, NO_MATCH};
    for (int i = 0; i < cell_count; i++)
        visit(&s, index->entries + ranges[i][0], ranges[i][1] - ranges[i][0], 0);
    return s.best;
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
