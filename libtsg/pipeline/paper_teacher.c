/* How the paper's presets learn. */
#include "pipeline/paper.h"
#include "pipeline/teacher.h"

/* The two stages learn apart, each from the real trips. The link between them learns nothing. */
static nn_status train(nn_context *context, const tsg_lesson *lesson, nn_archive *archive)
{
    const tsg_grid grid = tsg_grid_of(lesson->frame, lesson->settings->stage1.grid);
    const tsg_stage1_lesson first = {.grid = &grid,
                                     .trips = lesson->trips,
                                     .settings = &lesson->settings->stage1,
                                     .seed = lesson->seed,
                                     .effort = lesson->effort,
                                     .keep_critics = lesson->keep_critics,
                                     .checkpoint = lesson->checkpoint};
    const tsg_stage2_lesson second = {.grid = &grid,
                                      .trips = lesson->trips,
                                      .map = lesson->map,
                                      .settings = &lesson->settings->stage2,
                                      .borders = &lesson->settings->borders,
                                      .support = lesson->support,
                                      .seed = lesson->seed,
                                      .effort = lesson->effort,
                                      .keep_critics = lesson->keep_critics,
                                      .borrowed = lesson->borrowed,
                                      .checkpoint = lesson->checkpoint};
    NN_TRY(tsg_stage1_train(context, &first, archive));
    return tsg_stage2_train(context, &second, archive);
}

/* Losses can look healthy while the matrices are empty or in shreds, so the user hears what some trips are like. */
static nn_status tell_of_trial(nn_context *context, const tsg_paper_batch *batch)
{
    double matrix_dwell_s = 0;
    double left_out_s = 0;
    int single_cells = 0;
    for (int i = 0; i < tsg_paper_trips; i++) {
        matrix_dwell_s += batch->walks[i].matrix_dwell_s;
        left_out_s += batch->walks[i].left_out_s;
        single_cells += batch->walks[i].visit_count == 1;
    }
    NN_TRY(nn_say(context, "In %d trial trips of %.0f s on average, the link left out %.0f %% of the dwell time.",
                  tsg_paper_trips, (matrix_dwell_s - left_out_s) / tsg_paper_trips, 100 * left_out_s / matrix_dwell_s));
    if (2 * single_cells > tsg_paper_trips || 2 * left_out_s > matrix_dwell_s)
        return nn_say(context, "Warning: stage 1 has not learned to make connected trips. Train with more effort.");
    return NN_OK;
}

static nn_status try_out(const tsg_model *model)
{
    void *batch = nullptr;
    size_t capacity = 0;
    nn_status status = tsg_paper_method.start(model, (tsg_driver_options){.seed = model->info.seed}, &batch, &capacity);
    if (status == NN_OK)
        status = tsg_paper_method.make(batch, 0, nullptr, capacity);
    if (status == NN_OK)
        status = tell_of_trial(model->context, batch);
    if (batch)
        tsg_paper_method.stop(model->context, batch);
    return status;
}

const tsg_teacher tsg_paper_teacher = {.needs_map = true, .train = train, .try_out = try_out};
