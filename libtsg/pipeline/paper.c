/* The paper's three steps (Figure 2) as a method of the pipeline. */
#include "pipeline/paper.h"

#include "grid/track.h"
#include "stage1/matrix.h"
#include "train/random.h"

#include <math.h>

static nn_status open_stages(tsg_model *model)
{
    tsg_paper_stages *stages = model->trained = nn_alloc(model->context, 1, sizeof *stages);
    if (!stages)
        return NN_ERROR_MEMORY;
    model->info.step_s = tsg_track_step_s;
    stages->grid = tsg_grid_of(&model->frame, model->settings.stage1.grid);
    NN_TRY(tsg_stage1_open(model->context, &model->settings.stage1, model->archive, &stages->stage1));
    return tsg_stage2_open(model->context, &stages->grid, &model->settings.stage2, model->archive, &stages->stage2);
}

static void close_stages(nn_context *context, void *trained)
{
    tsg_paper_stages *stages = trained;
    tsg_stage2_close(stages->stage2);
    tsg_stage1_close(&stages->stage1);
    nn_free(context, stages);
}

static size_t cell_count(const tsg_grid *grid)
{
    return (size_t)grid->side * (size_t)grid->side;
}

static nn_status start(const tsg_model *model, tsg_driver_options options, void **maker, size_t *capacity)
{
    nn_context *context = model->context;
    const tsg_paper_stages *stages = model->trained;
    const size_t most_visits = tsg_most_visits(&stages->grid);
    tsg_paper_batch *batch = *maker = nn_alloc(context, 1, sizeof *batch);
    if (!batch)
        return NN_ERROR_MEMORY;
    *capacity = tsg_paper_trips;
    batch->model = model;
    batch->stages = stages;
    batch->seed = options.seed;
    batch->step_s = options.step_s == 0 ? tsg_track_step_s : options.step_s;
    /* Not zeroed, so that the pages that no trip is long enough to reach cost nothing. */
    batch->visits = nn_resize(context, nullptr, tsg_paper_trips * most_visits, sizeof *batch->visits);
    batch->gates = nn_resize(context, nullptr, tsg_paper_trips * (most_visits + 1), sizeof *batch->gates);
    batch->levels = nn_alloc(context, tsg_paper_trips * tsg_matrix_size(&model->settings.stage1), sizeof(float));
    batch->dwell_s = nn_alloc(context, (size_t)nn_thread_count(context) * cell_count(&stages->grid), sizeof(float));
    if (!batch->visits || !batch->gates || !batch->levels || !batch->dwell_s)
        return NN_ERROR_MEMORY;
    return nn_workspace_create(stages->stage1.program, &batch->workspace);
}

static void stop(nn_context *context, void *maker)
{
    tsg_paper_batch *batch = maker;
    nn_workspace_destroy(batch->workspace);
    nn_free(context, batch->levels);
    nn_free(context, batch->dwell_s);
    nn_free(context, batch->visits);
    nn_free(context, batch->gates);
    nn_free(context, batch->points);
    tsg_traces_free(context, &batch->traces);
    nn_free(context, batch);
}

static void link_trip(void *data, int64_t index, int thread)
{
    tsg_paper_batch *batch = data;
    const tsg_settings *settings = &batch->model->settings;
    const tsg_grid *grid = &batch->stages->grid;
    const size_t i = (size_t)index;
    const size_t most_visits = tsg_most_visits(grid);
    const uint64_t key = nn_random_bits(tsg_random_key(batch->seed, "link"), batch->first_trip + i);
    float *dwell_s = &batch->dwell_s[(size_t)thread * cell_count(grid)];
    tsg_visit *visits = &batch->visits[i * most_visits];

    tsg_matrix_decode(&settings->stage1, &batch->levels[i * tsg_matrix_size(&settings->stage1)], dwell_s);
    batch->walks[i] = tsg_walk_matrix(grid, dwell_s, tsg_random_key(key, "walk"), visits);
    batch->itineraries[i] = (tsg_itinerary){
        .visits = visits, .gates = &batch->gates[i * (most_visits + 1)], .visit_count = batch->walks[i].visit_count};
    tsg_draw_gates(grid, tsg_stage2_roads(batch->stages->stage2), &settings->borders, tsg_random_key(key, "gates"),
                   &batch->itineraries[i]);
}

static nn_status make(void *maker, uint64_t first_trip, const tsg_wish[], size_t count)
{
    tsg_paper_batch *batch = maker;
    const tsg_model *model = batch->model;
    batch->first_trip = first_trip;
    for (size_t i = 0; i < count; i += tsg_stage1_batch)
        NN_TRY(tsg_stage1_sample(&batch->stages->stage1, batch->workspace, batch->seed, first_trip + i,
                                 &batch->levels[i * tsg_matrix_size(&model->settings.stage1)]));
    nn_parallel(model->context, (int64_t)count, link_trip, batch);
    return tsg_stage2_trace(batch->stages->stage2, batch->itineraries, count, batch->seed, first_trip, &batch->traces);
}

/* The place `elapsed_s` into a trace: on the line between two points, and at the last one from then on. */
static tsg_point place_at(const tsg_point points[], size_t count, double elapsed_s)
{
    const double steps = elapsed_s / tsg_track_step_s;
    const size_t before = (size_t)steps;
    if (before + 1 >= count)
        return points[count - 1];
    const float share = (float)(steps - (double)before);
    const tsg_point a = points[before];
    const tsg_point b = points[before + 1];
    return (tsg_point){a.x_m + share * (b.x_m - a.x_m), a.y_m + share * (b.y_m - a.y_m)};
}

static nn_status take(void *maker, size_t slot, tsg_driven_trip *trip)
{
    tsg_paper_batch *batch = maker;
    const tsg_point *trace = &batch->traces.points[batch->traces.starts[slot]];
    const size_t trace_count = batch->traces.starts[slot + 1] - batch->traces.starts[slot];
    const double duration_s = (double)(trace_count - 1) * tsg_track_step_s;
    const size_t count = 1 + (size_t)fmax(1, round(duration_s / batch->step_s));
    NN_TRY(nn_reserve(batch->model->context, (void *)&batch->points, &batch->point_capacity, count,
                      sizeof *batch->points));
    for (size_t i = 0; i < count; i++) {
        const double elapsed_s = (double)i * batch->step_s;
        batch->points[i] = (tsg_timed_point){place_at(trace, trace_count, elapsed_s), elapsed_s};
    }
    batch->matrix_dwell_s += batch->walks[slot].matrix_dwell_s;
    batch->left_out_s += batch->walks[slot].left_out_s;
    *trip = (tsg_driven_trip){.week_time_s = NAN, .points = batch->points, .count = count};
    return NN_OK;
}

static double dwell_left_out(const void *maker)
{
    const tsg_paper_batch *batch = maker;
    return batch->matrix_dwell_s > 0 ? batch->left_out_s / batch->matrix_dwell_s : 0;
}

const tsg_method tsg_paper_method = {
    .sections = {{&tsg_stage1_table, offsetof(tsg_settings, stage1)},
                 {&tsg_border_table, offsetof(tsg_settings, borders)},
                 {&tsg_stage2_table, offsetof(tsg_settings, stage2)}},
    .open = open_stages,
    .close = close_stages,
    .start = start,
    .stop = stop,
    .make = make,
    .take = take,
    .dwell_left_out = dwell_left_out,
};
