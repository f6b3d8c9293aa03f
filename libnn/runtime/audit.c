/* Looking inside a program: its steps, where their time goes, and where a NaN first appears. */
#include "graph/print.h"
#include "runtime/workspace.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct label {
    char text[4 * sizeof(nn_shape_text)];
} label;

/* Names a step by its shape and ops, as "(64, 10) add rectify". A long one is cut. */
static label label_of(const nn_program *program, const nn_step *step)
{
    const nn_graph *g = program->graph;
    label name = {};
    if (nn_node_of(g, step->first)->op == &nn_product_op) {
        const kernel_product *p = &step->kernel.product;
        snprintf(name.text, sizeof name.text, "product, making %c: x %s, w %s, y %s%s", "yxw"[p->role],
                 nn_shape_show(NN_SHAPE(p->groups * p->batch, p->in_h, p->in_w, p->in_c)).text,
                 nn_shape_show(NN_SHAPE(p->kernel_h, p->kernel_w, p->in_c, p->out_c)).text,
                 nn_shape_show(NN_SHAPE(p->groups * p->batch, p->out_h, p->out_w, p->out_c)).text,
                 p->gate == KERNEL_NO_GATE ? "" : ", gated");
        return name;
    }
    size_t used =
        (size_t)snprintf(name.text, sizeof name.text, "%s", nn_shape_show(nn_loop_shape(g, step->first)).text);
    for (nn_value x = step->first; x.id && used < sizeof name.text; x = program->placements[x.id].next)
        used += (size_t)snprintf(name.text + used, sizeof name.text - used, " %s", nn_op_name(nn_node_of(g, x)));
    return name;
}

nn_status nn_program_print(const nn_program *program, FILE *to)
{
    for (size_t i = 0; i < program->step_count; i++) {
        fprintf(to, "step %zu: %s\n", i, label_of(program, &program->steps[i]).text);
        for (nn_value x = program->steps[i].first; x.id; x = program->placements[x.id].next) {
            fputs(program->placements[x.id].kept ? "    memory   " : "    register ", to);
            nn_print_node(program->graph, x, to);
            fputc('\n', to);
        }
    }
    return nn_finish_printing(program->context, to);
}

/* Each step is a frame, and what stays in a register is dashed. Inputs, weights and views lie outside the frames. */
nn_status nn_program_draw(const nn_program *program, FILE *to)
{
    const nn_graph *g = program->graph;
    fputs(nn_drawing_head, to);
    for (size_t i = 0; i < program->step_count; i++) {
        fprintf(to, "subgraph cluster%zu {\n    label=\"step %zu\"; labeljust=l; bgcolor=gray93;\n", i, i);
        for (nn_value x = program->steps[i].first; x.id; x = program->placements[x.id].next)
            nn_draw_node(g, x, program->placements[x.id].kept ? "" : ", style=dashed", to);
        fputs("}\n", to);
    }
    for (nn_value x = {1}; (size_t)x.id < g->count; x.id++) {
        if (!program->placements[x.id].live)
            continue;
        if (!nn_computes(nn_node_of(g, x)))
            nn_draw_node(g, x, ", style=rounded", to);
        nn_draw_edges(g, x, to);
    }
    fputs("}\n", to);
    return nn_finish_printing(program->context, to);
}

typedef struct timing {
    label name;
    double seconds;
    int steps;
} timing;

static double now_s(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double nn_program_operations(const nn_program *program)
{
    double count = 0;
    for (const nn_step *step = program->steps; step < program->steps + program->step_count; step++) {
        const kernel_product *p = &step->kernel.product;
        if (nn_node_of(program->graph, step->first)->op == &nn_product_op)
            count += 2 * (double)(p->groups * p->batch * p->out_h * p->out_w) *
                     (double)(p->kernel_h * p->kernel_w * p->in_c * p->out_c);
    }
    return count;
}

double nn_store_peak(const nn_store *store, bool bf16)
{
    constexpr double trial_s = 0.05;
    double best = 0;
    for (const double first_s = now_s(); store->backend->race && now_s() < first_s + trial_s;) {
        const double start_s = now_s();
        const double operations = store->backend->race(&store->host, bf16);
        best = fmax(best, operations / (now_s() - start_s));
    }
    return best;
}

static int slowest_first(const void *left, const void *right)
{
    const double a = ((const timing *)left)->seconds;
    const double b = ((const timing *)right)->seconds;
    return (a < b) - (a > b);
}

/* Adds up the steps that have one label. Gives the number of labels. */
static size_t total_by_label(const nn_program *program, timing timings[])
{
    size_t count = 0;
    for (size_t i = 0; i < program->step_count; i++) {
        const timing step = {label_of(program, &program->steps[i]), timings[i].seconds, 1};
        size_t same = 0;
        while (same < count && strcmp(timings[same].name.text, step.name.text) != 0)
            same++;
        if (same == count) {
            timings[count++] = step;
        } else {
            timings[same].seconds += step.seconds;
            timings[same].steps++;
        }
    }
    qsort(timings, count, sizeof *timings, slowest_first);
    return count;
}

nn_status nn_profile(nn_workspace *workspace, nn_draw draw, int runs, FILE *to)
{
    const nn_program *program = workspace->program;
    timing *timings = nn_alloc(program->context, program->step_count, sizeof *timings);
    if (!timings)
        return NN_ERROR_MEMORY;
    double total_s = 0;
    nn_status status = NN_OK;
    for (int run = 0; run < runs; run++, draw.step++)
        for (size_t i = 0; i < program->step_count && status == NN_OK; i++) {
            const double start_s = now_s();
            status = nn_run_step(workspace, &program->steps[i], draw);
            const double share_s = (now_s() - start_s) / runs;
            timings[i].seconds += share_s;
            total_s += share_s;
        }
    const size_t count = total_by_label(program, timings);
    fprintf(to, "%9s %6s %5s\n%9.3f %5.1f%% %5zu  all\n", "ms", "share", "steps", 1e3 * total_s, 100.,
            program->step_count);
    for (size_t i = 0; i < count; i++)
        fprintf(to, "%9.3f %5.1f%% %5d  %s\n", 1e3 * timings[i].seconds, 100 * timings[i].seconds / total_s,
                timings[i].steps, timings[i].name.text);
    nn_free(program->context, timings);
    NN_TRY(status);
    NN_TRY(nn_device_status(program->store));
    return nn_finish_printing(program->context, to);
}

static bool is_finite(const nn_workspace *workspace, nn_value x)
{
    const nn_store *store = workspace->program->store;
    const nn_shape shape = nn_shape_of(workspace->program->graph, x);
    const nn_layout *layout = &workspace->program->placements[x.id].layout;
    const char *first = nn_address_of(workspace, x);
    /* What a step writes is contiguous along its last axis. */
    const int64_t row_size = nn_dim(workspace->program->graph, x, -1);
    constexpr int64_t chunk = 256;
    for (int64_t done = 0, count = 0; done < nn_shape_size(shape); done += count) {
        int64_t offset = 0;
        for (int64_t axis = shape.rank - 1, rest = done; axis >= 0; rest /= shape.dim[axis--])
            offset += rest % shape.dim[axis] * layout->stride[axis];
        count = row_size - done % row_size < chunk ? row_size - done % row_size : chunk;
        double values[chunk] = {};
        nn_download(store, values, sizeof *values, first + (size_t)offset * store->backend->real_size, (size_t)count);
        for (int64_t i = 0; i < count; i++)
            if (!isfinite(values[i]))
                return false;
    }
    return true;
}

nn_status nn_run_checked(nn_workspace *workspace, nn_draw draw)
{
    const nn_program *program = workspace->program;
    for (size_t i = 0; i < program->step_count; i++) {
        NN_TRY(nn_run_step(workspace, &program->steps[i], draw));
        NN_TRY(nn_device_status(program->store));
        for (nn_value x = program->steps[i].first; x.id; x = program->placements[x.id].next)
            if (program->placements[x.id].kept && !is_finite(workspace, x))
                return nn_fail(program->context, NN_ERROR_DATA, "the first NaN or infinity is made in step %zu: %s", i,
                               label_of(program, &program->steps[i]).text);
    }
    return nn_device_status(program->store);
}
