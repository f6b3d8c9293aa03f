#include "measure.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

static constexpr int warm_up_steps = 2;
static constexpr int least_steps = 5;
static constexpr int most_steps = 4096;
static constexpr int profiled_runs = 20; /* Enough to even out the clock's jitter on short steps. */

typedef struct bench {
    const workload *work;
    nn_store *store;
    nn_program *programs[max_phases];
    nn_workspace *workspaces[max_phases];
    int phase_count;
    nn_draw draw;
} bench;

static nn_status fill_data(nn_context *context, const bench *b)
{
    const size_t count = (size_t)nn_shape_size(b->work->data);
    float *values = nn_alloc(context, count, sizeof *values);
    if (!values)
        return NN_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(nn_random_bits(1, i) >> 40U) * 0x1p-23F - 1;
    const nn_status status = nn_write(b->workspaces[0], "data", values, count);
    nn_free(context, values);
    return status;
}

static nn_status prepare(nn_context *context, bool bf16, bench *b)
{
    NN_TRY(nn_store_create(context, nn_context_device(context), 1, &b->store));
    for (; b->phase_count < max_phases && b->work->phases[b->phase_count].build; b->phase_count++) {
        const int i = b->phase_count;
        nn_graph *g = nullptr;
        NN_TRY(nn_graph_create(b->store, &g));
        b->work->phases[i].build(g, b->work->width);
        const nn_status status = nn_compile(g, &(nn_compile_options){.bf16 = bf16, .tf32 = true}, &b->programs[i]);
        nn_graph_destroy(g);
        NN_TRY(status);
        NN_TRY(nn_workspace_create(b->programs[i], &b->workspaces[i]));
    }
    return b->work->data.rank > 0 ? fill_data(context, b) : NN_OK;
}

static nn_status timed_step(bench *b, double *seconds)
{
    struct timespec start;
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < b->phase_count; i++)
        for (int repeat = 0; repeat < b->work->phases[i].repeats; repeat++, b->draw.step++)
            NN_TRY(nn_run(b->workspaces[i], b->draw));
    clock_gettime(CLOCK_MONOTONIC, &end);
    *seconds = (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
    return NN_OK;
}

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

static nn_status median_ms(bench *b, double seconds, double *ms)
{
    double times_s[most_steps];
    for (int i = 0; i < warm_up_steps; i++)
        NN_TRY(timed_step(b, times_s));
    int count = 0;
    double total_s = 0;
    while (count < most_steps && (count < least_steps || total_s < seconds)) {
        NN_TRY(timed_step(b, &times_s[count]));
        total_s += times_s[count++];
    }
    qsort(times_s, (size_t)count, sizeof *times_s, ascending);
    *ms = 1e3 * (times_s[count / 2] + times_s[(count - 1) / 2]) / 2;
    return NN_OK;
}

static nn_status inspect(const bench *b, FILE *profile)
{
    for (int i = 0; i < b->phase_count; i++) {
        NN_TRY(nn_run_checked(b->workspaces[i], b->draw));
        if (!profile)
            continue;
        fprintf(profile, "%s, %s (%d in a step), on %s:\n", b->work->name, b->work->phases[i].name,
                b->work->phases[i].repeats, nn_store_device_name(b->store));
        NN_TRY(nn_profile(b->workspaces[i], b->draw, profiled_runs, profile));
    }
    return NN_OK;
}

nn_status measure(nn_context *context, const workload *work, method how, result *found)
{
    bench b = {.work = work};
    nn_status status = prepare(context, how.bf16, &b);
    if (status == NN_OK) {
        const double peak = nn_store_peak(b.store, how.bf16);
        status = median_ms(&b, how.seconds, &found->ms);
        found->peak_gflops = fmax(peak, nn_store_peak(b.store, how.bf16)) / 1e9;
    }
    if (status == NN_OK)
        status = inspect(&b, how.profile);
    found->gflops = 0;
    for (int i = 0; status == NN_OK && i < b.phase_count; i++)
        found->gflops += work->phases[i].repeats * nn_program_operations(b.programs[i]) / found->ms / 1e6;
    for (int i = 0; i < max_phases; i++) {
        nn_workspace_destroy(b.workspaces[i]);
        nn_program_destroy(b.programs[i]);
    }
    nn_store_destroy(b.store);
    return status;
}
