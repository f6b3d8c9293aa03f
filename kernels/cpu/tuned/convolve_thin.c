/* Makes an x of very few channels, such as a picture, from y.
 *
 * The vectors run over the taps as well as the channels: each pixel of y is multiplied into a whole patch
 * (KH, KW, IC), which is then added into x. */
#include "cpu/tuned/tile.h"

typedef struct thin_job {
    const kernel_product *p;
    factors f;
    float *scratch;
} thin_job;

static int64_t patch_size(const kernel_product *p)
{
    return round_up(p->kernel_h * p->kernel_w * p->in_c, lanes);
}

int64_t VARIANT(kernel_thin_scratch)(const kernel_product *p, int threads)
{
    return threads * block_rows * patch_size(p);
}

/* x: (IH, IW, IC) */
static void add_patch(const kernel_product *p, float *restrict x, const float *restrict patch, int64_t i, int64_t j)
{
    const int64_t top = i * p->stride - p->padding;
    const int64_t left = j * p->stride - p->padding;
    const int64_t first = larger(0, -left) * p->in_c;
    const int64_t end = smaller(p->kernel_w, p->in_w - left) * p->in_c;
    for (int64_t u = larger(0, -top); u < smaller(p->kernel_h, p->in_h - top); u++) {
        const int64_t origin = ((top + u) * p->in_w + left) * p->in_c;
        for (int64_t k = first; k < end; k++)
            x[origin + k] += patch[u * p->kernel_w * p->in_c + k];
    }
}

static void start_sample(const thin_job *job, float *x, int64_t sample, int64_t size)
{
    const kernel_product *p = job->p;
    if (p->addend == KERNEL_ADD_TENSOR) {
        copy_floats(x, job->f.addend + sample * size, size);
        return;
    }
    for (int64_t c = 0; c < p->in_c; c++)
        x[c] = job->f.addend ? job->f.addend[c] : 0;
    for (int64_t done = p->in_c; done < size; done *= 2)
        copy_floats(x + done, x, smaller(done, size - done));
}

static void run_sample(void *data, int64_t sample, int thread)
{
    const thin_job *job = data;
    const kernel_product *p = job->p;
    const int64_t pixels = p->out_h * p->out_w;
    const int64_t size = x_size(p) / p->batch;
    float *x = job->f.result + sample * size;
    start_sample(job, x, sample, size);

    const float *left[block_rows];
    float *patches[block_rows];
    for (int64_t k = 0; k < block_rows; k++)
        patches[k] = job->scratch + (thread * block_rows + k) * patch_size(p);
    tile_job product = {.left = left,
                        .result = patches,
                        .segments = &(segment){.length = p->out_c},
                        .segment_count = 1,
                        .right = job->f.second,
                        .depth = p->out_c,
                        .columns = patch_size(p)};
    for (int64_t first = 0; first < pixels; first += block_rows) {
        product.rows = smaller(block_rows, pixels - first);
        for (int64_t k = 0; k < product.rows; k++)
            left[k] = job->f.first + (sample * pixels + first + k) * p->out_c;
        VARIANT(kernel_multiply)(&product, 0, product.columns);
        /* Neighbours' patches overlap, and a load stalls on a store that it half covers. So take every fourth. */
        for (int64_t phase = 0; phase < 4; phase++)
            for (int64_t k = phase; k < product.rows; k += 4)
                add_patch(p, x, patches[k], (first + k) / p->out_w, (first + k) % p->out_w);
    }
}

void VARIANT(kernel_convolve_thin)(const kernel_product *p, factors f, const kernel_call *call)
{
    run_tasks(call, p->batch, run_sample, &(thin_job){p, f, call->scratch});
}
