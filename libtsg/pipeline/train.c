/* Training, from trips and a map to a model. */
#include "pipeline/batch.h"
#include "pipeline/facts.h"
#include "pipeline/selection.h"

static constexpr int default_min_support = 5;

/* Checks the options, and fills in their defaults. */
static nn_status read_options(nn_context *context, const tsg_train_options *options, tsg_settings *settings,
                              tsg_model_info *info)
{
    *info = (tsg_model_info){.seed = options->seed,
                             .effort = options->effort == 0 ? 1 : options->effort,
                             .min_support = options->min_support == 0 ? default_min_support : options->min_support,
                             .independent_trips = options->independent_trips,
                             .has_critics = options->keep_critics};
    NN_TRY(tsg_settings_choose(context, options, settings));
    if (!(info->effort > 0 && info->effort <= tsg_most_effort))
        return nn_fail(context, NN_ERROR_ARGUMENT, "the effort must be above 0 and at most %.0f", tsg_most_effort);
    if (info->min_support < 1)
        return nn_fail(context, NN_ERROR_ARGUMENT, "the minimum support must be 1 or more");
    return options->box ? tsg_box_check(context, *options->box) : NN_OK;
}

nn_status tsg_train_check(nn_context *context, const tsg_train_options *options)
{
    tsg_settings settings;
    tsg_model_info info;
    return read_options(context, options, &settings, &info);
}

static nn_status choose_box(nn_context *context, const tsg_trips *trips, const tsg_box *given, tsg_box *box)
{
    if (tsg_trips_count(trips) == 0)
        return nn_fail(context, NN_ERROR_DATA, "there are no trips to learn from");
    if (given) {
        *box = *given;
        return NN_OK;
    }
    tsg_trips_summary summary;
    NN_TRY(tsg_trips_summarize(trips, &summary));
    *box = summary.box;
    if (tsg_box_check(context, *box) != NN_OK)
        return nn_fail(context, NN_ERROR_DATA, "the trips' own area will not do, so give a box: %s", nn_error(context));
    return NN_OK;
}

static tsg_support_rule support_rule_of(const tsg_model_info *info)
{
    return (tsg_support_rule){.min_support = info->min_support, .independent_trips = info->independent_trips};
}

/* The paper's two stages learn apart, each from the real trips. The link between them learns nothing. */
static nn_status train_paper(nn_context *context, const tsg_trips *trips, const tsg_map *map,
                             const tsg_settings *settings, const tsg_model_info *info, nn_archive *archive)
{
    const tsg_frame frame = tsg_frame_of(info->box);
    const tsg_grid grid = tsg_grid_of(&frame, settings->stage1.grid);
    const tsg_stage1_lesson first = {.grid = &grid,
                                     .trips = trips,
                                     .settings = &settings->stage1,
                                     .seed = info->seed,
                                     .effort = info->effort,
                                     .keep_critics = info->has_critics};
    const tsg_stage2_lesson second = {.grid = &grid,
                                      .trips = trips,
                                      .map = map,
                                      .settings = &settings->stage2,
                                      .borders = &settings->borders,
                                      .support = support_rule_of(info),
                                      .seed = info->seed,
                                      .effort = info->effort,
                                      .keep_critics = info->has_critics};
    NN_TRY(tsg_stage1_train(context, &first, archive));
    return tsg_stage2_train(context, &second, archive);
}

/* Losses can look healthy while the matrices are empty or in shreds, so the user hears what some trips are like. */
static nn_status tell_of_trial(nn_context *context, const tsg_batch *batch)
{
    double matrix_dwell_s = 0;
    double left_out_s = 0;
    int single_cells = 0;
    for (int i = 0; i < tsg_batch_trips; i++) {
        matrix_dwell_s += batch->walks[i].matrix_dwell_s;
        left_out_s += batch->walks[i].left_out_s;
        single_cells += batch->walks[i].visit_count == 1;
    }
    NN_TRY(nn_say(context, "In %d trial trips of %.0f s on average, the link left out %.0f %% of the dwell time.",
                  tsg_batch_trips, (matrix_dwell_s - left_out_s) / tsg_batch_trips, 100 * left_out_s / matrix_dwell_s));
    if (2 * single_cells > tsg_batch_trips || 2 * left_out_s > matrix_dwell_s)
        return nn_say(context, "Warning: stage 1 has not learned to make connected trips. Train with more effort.");
    return NN_OK;
}

static nn_status try_out(const tsg_model *model)
{
    tsg_batch batch;
    nn_status status = tsg_batch_open(model, model->info.seed, &batch);
    if (status == NN_OK)
        status = tsg_batch_make(&batch, 0);
    if (status == NN_OK)
        status = tell_of_trial(model->context, &batch);
    tsg_batch_close(&batch);
    return status;
}

/* The model is opened from the bytes of its file, so it is the very one that loading gives. */
static nn_status learn(nn_context *context, const tsg_trips *trips, const tsg_map *map, const tsg_settings *settings,
                       tsg_model_info *info, nn_archive *archive, tsg_model **model)
{
    info->trip_count = (int64_t)tsg_trips_count(trips);
    info->map_credit = tsg_map_summarize(map).credit;
    NN_TRY(tsg_departure_period(trips, &info->period_start_s, &info->period_end_s));
    NN_TRY(tsg_facts_save(info, archive));
    NN_TRY(tsg_settings_save(settings, archive));
    NN_TRY(nn_say(context, "Learning from %zu trips.", tsg_trips_count(trips)));
    NN_TRY(train_paper(context, trips, map, settings, info, archive));
    void *bytes = nullptr;
    size_t size = 0;
    NN_TRY(nn_archive_encode(archive, &bytes, &size));
    NN_TRY(tsg_model_adopt(context, bytes, size, model));
    return try_out(*model);
}

nn_status tsg_train(nn_context *context, const tsg_trips *trips, const tsg_map *map, const tsg_train_options *options,
                    tsg_model **model)
{
    *model = nullptr;
    tsg_settings settings;
    tsg_model_info info;
    NN_TRY(read_options(context, options, &settings, &info));
    if (!map)
        return nn_fail(context, NN_ERROR_ARGUMENT, "the preset %s needs a map", tsg_preset_name(settings.preset));
    NN_TRY(choose_box(context, trips, options->box, &info.box));

    const tsg_frame frame = tsg_frame_of(info.box);
    tsg_trips *chosen = nullptr;
    nn_archive *archive = nullptr;
    nn_status status = tsg_choose_trips(trips, map, &frame, support_rule_of(&info), &chosen);
    if (status == NN_OK)
        status = nn_archive_create(context, &archive);
    if (status == NN_OK)
        status = learn(context, chosen, map, &settings, &info, archive, model);
    nn_archive_destroy(archive);
    tsg_trips_destroy(chosen);
    if (status != NN_OK) {
        tsg_model_destroy(*model);
        *model = nullptr;
    }
    return status;
}
