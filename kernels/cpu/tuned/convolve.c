/* Makes y from x, or x from y, with a packed w: convolutions, transposed convolutions and matrix products.
 *
 * Each result is summed in the order of the taps and channels, however the work is divided. So its bits depend neither
 * on the thread count nor on the other samples in the batch. */
#include "cpu/tuned/regions.h"
#include "cpu/tuned/tile.h"

/* The depth of one pass over a block. It keeps a panel's part within 32 KB, the smallest L1 cache that we tune for. */
static constexpr int64_t pass_depth = lanes == 16 ? 128 : 384;
static constexpr int max_segments = 32;

typedef struct convolution {
    const kernel_product *p;
    factors f;
    regions all;
    bool paired;
    int64_t source_channels, columns;
    int64_t source_width; /* The floats of a pixel of `f.first`: its channels, or their pairs. */
    int64_t rows_per_task, column_tasks;
} convolution;

/* One task: some pixels of a region and some columns, with the segments that wait for the next pass. */
typedef struct block {
    tile_job job;
    int64_t first_column, end_column, waiting_depth;
    segment segments[max_segments];
} block;

static void run_pass(block *b)
{
    VARIANT(kernel_multiply)(&b->job, b->first_column, b->end_column);
    b->job.start = (const float *const *)b->job.result;
    b->job.segment_count = 0;
    b->waiting_depth = 0;
}

static void add_segment(block *b, segment whole)
{
    const int64_t length = pieces(whole.length, pieces(whole.length, pass_depth));
    for (int64_t done = 0; done < whole.length; done += length) {
        if (b->job.segment_count == max_segments || b->waiting_depth + length > pass_depth)
            run_pass(b);
        b->segments[b->job.segment_count++] =
            (segment){whole.left + done, whole.right + done, smaller(length, whole.length - done)};
        b->waiting_depth += length;
    }
}

static void add_taps(const convolution *c, region part, block *b)
{
    const axis *down = &c->all.rows;
    const axis *across = &c->all.columns;
    /* When making y, a row of taps reads one contiguous run. */
    const int64_t run = c->p->role == KERNEL_MAKE_Y && !c->paired ? part.columns->taps : 1;
    for (int64_t u = 0; u < part.rows->taps; u++)
        for (int64_t v = 0; v < part.columns->taps; v += run) {
            const int64_t pixel = u * down->source_per_tap * across->source_size + v * across->source_per_tap;
            const int64_t tap =
                (part.rows->tap + u * down->tap_step) * c->p->kernel_w + part.columns->tap + v * across->tap_step;
            add_segment(b, (segment){pixel * c->source_width, tap * c->source_channels, run * c->source_width});
        }
}

static void run_block(const convolution *c, region part, int64_t first, int64_t count, int64_t column_task)
{
    int64_t results[block_rows];
    int64_t sources[block_rows];
    const float *left[block_rows];
    const float *start[block_rows];
    const float *gate[block_rows];
    float *result[block_rows];
    VARIANT(kernel_locate)(part, first, count, results, sources);
    for (int64_t i = 0; i < count; i++) {
        left[i] = c->f.first + sources[i] * c->source_width;
        result[i] = c->f.result + results[i] * c->columns;
        start[i] = c->p->addend == KERNEL_ADD_TENSOR ? c->f.addend + results[i] * c->columns : c->f.addend;
        gate[i] = c->f.gate ? c->f.gate + results[i] * c->columns : nullptr;
    }
    const int64_t panel_count = pieces(c->columns, panel_columns);
    block b;
    b.first_column = panel_count * column_task / c->column_tasks * panel_columns;
    b.end_column = panel_count * (column_task + 1) / c->column_tasks * panel_columns;
    b.waiting_depth = 0;
    b.job = (tile_job){.rows = count,
                       .left = left,
                       .start = c->f.addend ? start : nullptr,
                       .result = result,
                       .segments = b.segments,
                       .right = c->f.second,
                       .depth = c->p->kernel_h * c->p->kernel_w * c->source_channels,
                       .columns = c->columns,
                       .paired = c->paired};
    add_taps(c, part, &b);
    b.job.gated = c->p->gate != KERNEL_NO_GATE;
    b.job.gate = c->f.gate ? gate : nullptr;
    b.job.slope = (float)c->p->slope;
    run_pass(&b);
}

static void run_task(void *data, int64_t task, int)
{
    const convolution *c = data;
    int64_t index = task / c->column_tasks;
    for (int r = 0;; r++) {
        const region part = region_at(&c->all, r);
        const int64_t blocks = pieces(part.size, c->rows_per_task);
        if (index < blocks) {
            /* Blocks are cut at even rows, since tiles cover an even number of them exactly. */
            const int64_t twos = pieces(part.size, 2);
            const int64_t first = twos * index / blocks * 2;
            const int64_t end = smaller(twos * (index + 1) / blocks * 2, part.size);
            run_block(c, part, first, end - first, task % c->column_tasks);
            return;
        }
        index -= blocks;
    }
}

typedef struct pairing {
    float *to;
    const float *from;
    int64_t pixels, channels, tasks;
} pairing;

static void pair_pixels(void *data, int64_t task, int)
{
    const pairing *job = data;
    const int64_t width = pieces(job->channels, 2);
    for (int64_t i = job->pixels * task / job->tasks; i < job->pixels * (task + 1) / job->tasks; i++)
        pair_halves(job->to + i * width, job->from + i * job->channels, job->channels, 1);
}

static pairing pairing_of(const kernel_product *p)
{
    const int64_t channels = p->role == KERNEL_MAKE_Y ? p->in_c : p->out_c;
    return (pairing){.pixels = (p->role == KERNEL_MAKE_Y ? x_size(p) : y_size(p)) / channels, .channels = channels};
}

int64_t VARIANT(kernel_convolve_scratch)(const kernel_product *p)
{
    const pairing job = pairing_of(p);
    return is_paired(p) ? job.pixels * pieces(job.channels, 2) : 0;
}

void VARIANT(kernel_convolve)(const kernel_product *p, factors f, const kernel_call *call)
{
    constexpr int64_t least_rows = 4 * tile_rows; /* With fewer, each thread would mostly wait for w. */
    convolution c;
    c.p = p;
    c.f = f;
    c.source_channels = p->role == KERNEL_MAKE_Y ? p->in_c : p->out_c;
    c.columns = p->role == KERNEL_MAKE_Y ? p->out_c : p->in_c;
    VARIANT(kernel_cut_regions)(p, &c.all);

    const int64_t threads = y_size(p) / p->out_c * w_size(p) < least_shared_work ? 1 : call->host->threads;
    c.paired = is_paired(p);
    c.source_width = c.paired ? pieces(c.source_channels, 2) : c.source_channels;
    if (c.paired) {
        pairing job = pairing_of(p);
        job.from = f.first;
        c.f.first = job.to = call->scratch;
        job.tasks = threads;
        run_tasks(call, threads, pair_pixels, &job);
    }
    const int64_t pixels = p->batch * c.all.rows.result_size * c.all.columns.result_size;
    const int64_t even_blocks = round_up(pieces(pixels, block_rows), threads);
    c.rows_per_task = larger(round_up(pieces(pixels, even_blocks), tile_rows), least_rows);
    int64_t blocks = 0;
    for (int r = 0; r < region_count(&c.all); r++)
        blocks += pieces(region_at(&c.all, r).size, c.rows_per_task);
    c.column_tasks = smaller(pieces(threads, larger(blocks, 1)), pieces(c.columns, panel_columns));
    run_tasks(call, blocks * c.column_tasks, run_task, &c);
}
