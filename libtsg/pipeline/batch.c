#include "pipeline/batch.h"

#include "stage1/matrix.h"
#include "train/random.h"

static size_t cell_count(const tsg_grid *grid)
{
    return (size_t)grid->side * (size_t)grid->side;
}

nn_status tsg_batch_open(const tsg_model *model, uint64_t seed, tsg_batch *batch)
{
    nn_context *context = model->context;
    const size_t most_visits = tsg_most_visits(&model->grid);
    *batch = (tsg_batch){.model = model, .seed = seed};
    /* Not zeroed, so that the pages that no trip is long enough to reach cost nothing. */
    batch->visits = nn_resize(context, nullptr, tsg_batch_trips * most_visits, sizeof *batch->visits);
    batch->gates = nn_resize(context, nullptr, tsg_batch_trips * (most_visits + 1), sizeof *batch->gates);
    batch->levels = nn_alloc(context, tsg_batch_trips * tsg_matrix_size(&model->settings.stage1), sizeof(float));
    batch->dwell_s = nn_alloc(context, (size_t)nn_thread_count(context) * cell_count(&model->grid), sizeof(float));
    if (!batch->visits || !batch->gates || !batch->levels || !batch->dwell_s)
        return NN_ERROR_MEMORY;
    return nn_workspace_create(model->stage1.program, &batch->workspace);
}

void tsg_batch_close(tsg_batch *batch)
{
    nn_context *context = batch->model->context;
    nn_workspace_destroy(batch->workspace);
    nn_free(context, batch->levels);
    nn_free(context, batch->dwell_s);
    nn_free(context, batch->visits);
    nn_free(context, batch->gates);
    tsg_traces_free(context, &batch->traces);
}

static void link_trip(void *data, int64_t index, int thread)
{
    tsg_batch *batch = data;
    const tsg_model *model = batch->model;
    const size_t i = (size_t)index;
    const size_t most_visits = tsg_most_visits(&model->grid);
    const uint64_t key = nn_random_bits(tsg_random_key(batch->seed, "link"), batch->first_trip + i);
    float *dwell_s = &batch->dwell_s[(size_t)thread * cell_count(&model->grid)];
    tsg_visit *visits = &batch->visits[i * most_visits];

    tsg_matrix_decode(&model->settings.stage1, &batch->levels[i * tsg_matrix_size(&model->settings.stage1)], dwell_s);
    batch->walks[i] = tsg_walk_matrix(&model->grid, dwell_s, tsg_random_key(key, "walk"), visits);
    batch->itineraries[i] = (tsg_itinerary){
        .visits = visits, .gates = &batch->gates[i * (most_visits + 1)], .visit_count = batch->walks[i].visit_count};
    tsg_draw_gates(&model->grid, tsg_stage2_roads(model->stage2), &model->settings.borders,
                   tsg_random_key(key, "gates"), &batch->itineraries[i]);
}

nn_status tsg_batch_make(tsg_batch *batch, uint64_t first_trip)
{
    const tsg_model *model = batch->model;
    batch->first_trip = first_trip;
    for (size_t i = 0; i < tsg_batch_trips; i += tsg_stage1_batch)
        NN_TRY(tsg_stage1_sample(&model->stage1, batch->workspace, batch->seed, first_trip + i,
                                 &batch->levels[i * tsg_matrix_size(&model->settings.stage1)]));
    nn_parallel(model->context, tsg_batch_trips, link_trip, batch);
    return tsg_stage2_trace(model->stage2, batch->itineraries, tsg_batch_trips, batch->seed, first_trip,
                            &batch->traces);
}
