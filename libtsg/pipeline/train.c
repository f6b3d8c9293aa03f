/* Training, from trips and a map to a model. */
#include "parallel/team.h"
#include "pipeline/facts.h"
#include "pipeline/fingerprint.h"
#include "pipeline/model.h"
#include "pipeline/selection.h"
#include "trips/store.h"

static constexpr int default_min_support = 5;

static nn_status borrow_settings(nn_context *context, const tsg_model *lender, const tsg_model_info *info,
                                 tsg_settings *settings)
{
    if (settings->preset->method != &tsg_paper_method || lender->settings.preset->method != &tsg_paper_method)
        return nn_fail(context, NN_ERROR_ARGUMENT, "only the paper's presets can lend or borrow a stage 2");
    if (lender->info.min_support < info->min_support || (lender->info.independent_trips && !info->independent_trips))
        return nn_fail(context, NN_ERROR_ARGUMENT, "that stage 2 was trained under a weaker rule of privacy");
    settings->stage2 = lender->settings.stage2;
    return NN_OK;
}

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
    if (options->stage2_from)
        NN_TRY(borrow_settings(context, options->stage2_from, info, settings));
    return options->box ? tsg_box_check(context, *options->box) : NN_OK;
}

nn_status tsg_train_check(nn_context *context, const tsg_train_options *options)
{
    tsg_settings settings;
    tsg_model_info info;
    return read_options(context, options, &settings, &info);
}

static nn_status check_map(nn_context *context, const tsg_preset *preset, bool has_map)
{
    if (!has_map && tsg_teacher_of(preset)->needs_map)
        return nn_fail(context, NN_ERROR_ARGUMENT, "the preset %s needs a map: name one with --map", preset->name);
    return NN_OK;
}

nn_status tsg_train_check_map(nn_context *context, const tsg_train_options *options, const char *path)
{
    tsg_settings settings;
    tsg_model_info info;
    tsg_file_kind kind = TSG_FILE_MAP;
    NN_TRY(read_options(context, options, &settings, &info));
    NN_TRY(check_map(context, settings.preset, path));
    return path ? tsg_file_kind_of(context, path, &kind) : NN_OK;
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

static tsg_support_rule support_rule_of(const tsg_model_info *info, const tsg_settings *settings)
{
    return (tsg_support_rule){info->min_support, info->independent_trips, tsg_teacher_of(settings->preset)->blurs_ends};
}

/* All that a model holds besides what its method learns. Each trip stands for `weight`. */
static nn_status record(const tsg_trips *trips, double weight, const tsg_map *map, const tsg_settings *settings,
                        tsg_model_info *info, nn_archive *archive)
{
    info->trip_count = (int64_t)tsg_trips_count(trips);
    info->map_credit = map ? tsg_map_summarize(map).credit : "";
    info->mode = map ? tsg_map_summarize(map).mode : TSG_CAR;
    NN_TRY(tsg_departure_period(trips, &info->period_start_s, &info->period_end_s));
    NN_TRY(tsg_facts_save(info, archive));
    NN_TRY(tsg_zone_save(tsg_trips_zone(trips), archive));
    NN_TRY(tsg_settings_save(settings, archive));
    return settings->preset->method->reaches ? tsg_volume_learn(trips, info, weight, archive) : NN_OK;
}

/* The model is opened from the bytes of its file, so it is the very one that loading gives. */
static nn_status learn(nn_context *context, tsg_safe_trips chosen, const tsg_map *map, const tsg_train_options *options,
                       const tsg_settings *settings, const tsg_model_info *info, nn_archive *archive, tsg_model **model)
{
    const tsg_teacher *teacher = tsg_teacher_of(settings->preset);
    const tsg_frame frame = tsg_frame_of(info->box);
    tsg_lesson lesson = {.frame = &frame,
                         .trips = chosen.trips,
                         .blurs = chosen.blurs,
                         .map = map,
                         .settings = settings,
                         .support = support_rule_of(info, settings),
                         .seed = info->seed,
                         .effort = info->effort,
                         .keep_critics = info->has_critics,
                         .borrowed = options->stage2_from ? options->stage2_from->archive : nullptr};
    NN_TRY(nn_say(context, "Learning from %zu trips.", tsg_trips_count(chosen.trips)));
    uint64_t fingerprint = 0;
    NN_TRY(tsg_fingerprint(context, &lesson, archive, &fingerprint));
    NN_TRY(tsg_check_agreement(context, fingerprint, "trips, map and options"));
    nn_status status = tsg_checkpoint_open(context, options, fingerprint, &lesson.checkpoint);
    if (status == NN_OK)
        status = teacher->train(context, &lesson, archive);
    tsg_checkpoint_close(lesson.checkpoint);
    NN_TRY(status);
    void *bytes = nullptr;
    size_t size = 0;
    NN_TRY(nn_archive_encode(archive, &bytes, &size));
    NN_TRY(tsg_model_adopt(context, bytes, size, model));
    return teacher->try_out ? teacher->try_out(*model) : NN_OK;
}

nn_status tsg_train(nn_context *context, const tsg_trips *trips, const tsg_map *map, const tsg_train_options *options,
                    tsg_model **model)
{
    *model = nullptr;
    tsg_settings settings;
    tsg_model_info info;
    NN_TRY(read_options(context, options, &settings, &info));
    NN_TRY(check_map(context, settings.preset, map));
    if (tsg_trips_have_faults(trips))
        return nn_fail(context, NN_ERROR_ARGUMENT, "training needs trips that were read with TSG_CLEAN");
    NN_TRY(choose_box(context, trips, options->box, &info.box));

    const tsg_frame frame = tsg_frame_of(info.box);
    tsg_safe_trips chosen = {};
    double weight = 1;
    nn_archive *archive = nullptr;
    nn_status status = tsg_choose_trips(trips, map, &frame, support_rule_of(&info, &settings), &chosen, &weight);
    if (status == NN_OK)
        status = nn_archive_create(context, &archive);
    if (status == NN_OK)
        status = record(chosen.trips, weight, map, &settings, &info, archive);
    if (status == NN_OK)
        status = learn(context, chosen, map, options, &settings, &info, archive, model);
    nn_archive_destroy(archive);
    tsg_safe_trips_free(context, &chosen);
    if (status != NN_OK) {
        tsg_model_destroy(*model);
        *model = nullptr;
    }
    return status;
}
