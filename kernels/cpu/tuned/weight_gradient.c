/* Makes w from x and y: the sum, over every pixel, of its patch of x times its row of y.
 *
 * Threads take different columns of w where there are enough. Otherwise they take different pixels into sums of their
 * own, which are added at the end. */
#include "cpu/tuned/regions.h"
#include "cpu/tuned/tile.h"

/* The pixels of one pass: a panel of them stays in the L1 cache. */
static constexpr int64_t pass_pixels = lanes == 16 ? 128 : 256;
/* A task with fewer pixels would spend longer on adding its sums to the others' than on making them. */
static constexpr int64_t least_pixels = 32;
/* Each task copies all of x, which pays only if it is used for this many columns. */
static constexpr int64_t least_columns = 64;
/* With more, the packed y would leave the L2 cache. */
static constexpr int64_t most_columns = 256;
/* For more columns, x is copied first, so that its rows lie close together. */
static constexpr int64_t most_direct_columns = 64;
static constexpr int64_t copy_stride = block_rows + 16; /* An odd number of cache lines, which spreads over all sets. */
static constexpr int64_t thread_scratch = pass_pixels * (most_columns + copy_stride);

typedef struct division {
    int64_t task_columns, column_tasks, pixel_tasks;
} division;

typedef struct gradient {
    const kernel_product *p;
    factors f;
    bool paired;
    division split;
    regions all;
    float *partial_sums, *scratch;
} gradient;

/* Some pixels of one region, and some columns. */
typedef struct pass {
    int64_t pixels, first_column, columns;
    int64_t y_pixels[pass_pixels], x_pixels[pass_pixels];
    const float *patches[pass_pixels]; /* In x. */
    float *w, *copied_x, *packed_y;
    const float *start; /* Like w, or null for zeros. */
} pass;

static division divide(const kernel_product *p, int64_t threads)
{
    const int64_t pixels = y_size(p) / p->out_c;
    if (pixels * w_size(p) < least_shared_work)
        threads = 1;
    const int64_t wanted = smaller(round_up(pieces(p->out_c, most_columns), threads), pieces(p->out_c, least_columns));
    division split = {.task_columns = round_up(pieces(p->out_c, wanted), panel_columns)};
    split.column_tasks = pieces(p->out_c, split.task_columns);
    split.pixel_tasks = smaller(pieces(threads, split.column_tasks), pieces(pixels, least_pixels));
    return split;
}

int64_t VARIANT(kernel_weight_scratch)(const kernel_product *p, int threads)
{
    return threads * thread_scratch + (divide(p, threads).pixel_tasks - 1) * w_size(p);
}

static int64_t depth_of(const gradient *g, const pass *s)
{
    return g->paired ? pieces(s->pixels, 2) : s->pixels;
}

static void pack_y(const gradient *g, const pass *s)
{
    const int64_t depth = depth_of(g, s);
    const float *y = g->f.second + s->first_column;
    for (int64_t k = 0; k < depth; k++) {
        const float *row = y + s->y_pixels[k] * g->p->out_c;
        float pairs[most_columns];
        if (g->paired) {
            pair_up(pairs, row, k + depth < s->pixels ? y + s->y_pixels[k + depth] * g->p->out_c : nullptr, s->columns);
            row = pairs;
        }
        for (int64_t column = 0; column < s->columns; column += panel_columns)
            pack_row(s->packed_y + column * depth + k * panel_width(s->columns, column), row + column,
                     smaller(panel_columns, s->columns - column));
    }
}

/* Copies `rows` neighbouring values from each pixel's patch. */
static void copy_x(const gradient *g, const pass *s, int64_t offset, int64_t rows, const float *copies[])
{
    const int64_t depth = depth_of(g, s);
    for (int64_t k = 0; k < depth; k++) {
        float *to = s->copied_x + k * copy_stride;
        copies[k] = to;
        if (rows < tile_rows)
            memset(to, 0, tile_rows * sizeof *to);
        if (g->paired)
            pair_up(to, s->patches[k] + offset, k + depth < s->pixels ? s->patches[k + depth] + offset : nullptr, rows);
        else
            copy_floats(to, s->patches[k] + offset, rows);
    }
}

/* Adds to `rows` rows of w, from `first_row`, whose values of x lie at `offset` in each patch. */
static void add_rows(const gradient *g, const pass *s, int64_t offset, int64_t first_row, int64_t rows)
{
    const float *copies[pass_pixels];
    const float *start[block_rows];
    float *result[block_rows];
    const bool copied = g->paired || rows < tile_rows || s->columns > most_direct_columns;
    if (copied)
        copy_x(g, s, offset, rows, copies);
    for (int64_t r = 0; r < rows; r++) {
        const int64_t place = (first_row + r) * g->p->out_c + s->first_column;
        start[r] = s->start ? s->start + place : nullptr;
        result[r] = s->w + place;
    }
    const tile_job job = {.rows = rows,
                          .left = copied ? copies : s->patches,
                          .left_offset = copied ? 0 : offset,
                          .start = s->start ? start : nullptr,
                          .result = result,
                          .segments = &(segment){.length = depth_of(g, s)},
                          .segment_count = 1,
                          .right = s->packed_y,
                          .depth = depth_of(g, s),
                          .columns = s->columns,
                          .turned = true,
                          .paired = g->paired};
    VARIANT(kernel_multiply)(&job, 0, s->columns);
}

static void add_pass(const gradient *g, region part, pass *s)
{
    const kernel_product *p = g->p;
    const int64_t run = part.columns->taps * p->in_c;
    pack_y(g, s);
    for (int64_t k = 0; k < s->pixels; k++)
        s->patches[k] = g->f.first + s->x_pixels[k] * p->in_c;
    for (int64_t u = 0; u < part.rows->taps; u++) {
        const int64_t first_row = ((part.rows->tap + u) * p->kernel_w + part.columns->tap) * p->in_c;
        for (int64_t done = 0; done < run; done += block_rows)
            add_rows(g, s, u * p->in_w * p->in_c + done, first_row + done, smaller(block_rows, run - done));
    }
    s->start = s->w;
}

/* A pass of a convolution may touch only some taps, so all of w needs its first values beforehand. */
static void start_columns(const kernel_product *p, pass *s)
{
    const size_t bytes = (size_t)s->columns * sizeof(float);
    for (int64_t place = s->first_column; s->start != s->w && place < w_size(p); place += p->out_c)
        if (s->start)
            memcpy(s->w + place, s->start + place, bytes);
        else
            memset(s->w + place, 0, bytes);
    s->start = s->w;
}

static void run_task(void *data, int64_t task, int thread)
{
    const gradient *g = data;
    const int64_t share = task / g->split.column_tasks;
    pass s;
    s.first_column = task % g->split.column_tasks * g->split.task_columns;
    s.columns = smaller(g->split.task_columns, g->p->out_c - s.first_column);
    s.w = share == 0 ? g->f.result : g->partial_sums + (share - 1) * w_size(g->p);
    s.start = share == 0 ? g->f.addend : nullptr;
    s.packed_y = g->scratch + thread * thread_scratch;
    s.copied_x = s.packed_y + pass_pixels * most_columns;
    if (!kernel_is_matrix_product(g->p))
        start_columns(g->p, &s);
    for (int r = 0; r < region_count(&g->all); r++) {
        const region part = region_at(&g->all, r);
        const int64_t end = part.size * (share + 1) / g->split.pixel_tasks;
        for (int64_t first = part.size * share / g->split.pixel_tasks; first < end; first += s.pixels) {
            s.pixels = pieces(end - first, pieces(end - first, pass_pixels));
            VARIANT(kernel_locate)(part, first, s.pixels, s.y_pixels, s.x_pixels);
            add_pass(g, part, &s);
        }
    }
}

static void add_partial_sums(void *data, int64_t task, int)
{
    const gradient *g = data;
    const int64_t size = w_size(g->p);
    const int64_t shares = g->split.pixel_tasks;
    const int64_t end = size * (task + 1) / shares;
    for (int64_t share = 1; share < shares; share++)
        for (int64_t i = size * task / shares; i < end; i++)
            g->f.result[i] += g->partial_sums[(share - 1) * size + i];
}

void VARIANT(kernel_weight_gradient)(const kernel_product *p, factors f, const kernel_call *call)
{
    gradient g;
    g.p = p;
    g.f = f;
    g.paired = is_paired(p);
    g.split = divide(p, call->host->threads);
    g.scratch = call->scratch;
    g.partial_sums = g.scratch + call->host->threads * thread_scratch;
    VARIANT(kernel_cut_regions)(p, &g.all);
    run_tasks(call, g.split.column_tasks * g.split.pixel_tasks, run_task, &g);
    if (g.split.pixel_tasks > 1)
        run_tasks(call, g.split.pixel_tasks, add_partial_sums, &g);
}
