#include "pipeline/settings.h"

#include "io/number.h"
#include "pipeline/facts.h"
#include "pipeline/method.h"

#include <string.h>

static const tsg_preset presets[] = {
    {"default", &tsg_driving_method, TSG_DEFAULT},
    {"paper", &tsg_paper_method, TSG_PAPER},
    {"paper-full", &tsg_paper_method, TSG_PAPER_FULL},
};

/* Sees all the sections of a preset as one table of tsg_settings. False past its end. */
static bool setting_at(const tsg_preset *preset, int index, tsg_setting *setting)
{
    const tsg_settings_section *sections = preset->method->sections;
    for (size_t i = 0; i < tsg_most_sections && sections[i].table; i++) {
        if (index < sections[i].table->count) {
            *setting = sections[i].table->settings[index];
            setting->offset += sections[i].offset;
            return true;
        }
        index -= sections[i].table->count;
    }
    return false;
}

static nn_status apply_preset(nn_context *context, const char *name, tsg_settings *settings)
{
    *settings = (tsg_settings){};
    for (size_t i = 0; i < sizeof presets / sizeof *presets; i++)
        if (strcmp(name, presets[i].name) == 0)
            settings->preset = &presets[i];
    if (!settings->preset)
        return nn_fail(context, NN_ERROR_ARGUMENT, "there is no preset \"%.40s\"; the presets are %s, %s and %s", name,
                       presets[0].name, presets[1].name, presets[2].name);
    tsg_setting setting;
    for (int i = 0; setting_at(settings->preset, i, &setting); i++)
        NN_TRY(tsg_setting_put(context, &setting, setting.presets[settings->preset->column], settings));
    return NN_OK;
}

static nn_status refuse_name(nn_context *context, const tsg_settings *settings, const char *name, size_t length)
{
    nn_fail(context, NN_ERROR_ARGUMENT, "there is no setting \"%.*s\" in the preset %s; its settings are",
            length < 80 ? (int)length : 80, name, settings->preset->name);
    tsg_setting setting;
    for (int i = 0; setting_at(settings->preset, i, &setting); i++)
        nn_fail(context, NN_ERROR_ARGUMENT, "%s%s %s", nn_error(context), i > 0 ? "," : "", setting.name);
    return NN_ERROR_ARGUMENT;
}

static nn_status apply_change(nn_context *context, const char *change, tsg_settings *settings)
{
    const char *equals = strchr(change, '=');
    const char *end = change + strlen(change);
    double value = 0;
    if (!equals || tsg_scan_number(equals + 1, end, '.', &value) != end)
        return nn_fail(context, NN_ERROR_ARGUMENT, "the setting \"%.80s\" is not of the form NAME=NUMBER", change);
    const size_t length = (size_t)(equals - change);
    tsg_setting setting;
    for (int i = 0; setting_at(settings->preset, i, &setting); i++)
        if (strlen(setting.name) == length && memcmp(setting.name, change, length) == 0)
            return tsg_setting_put(context, &setting, value, settings);
    return refuse_name(context, settings, change, length);
}

nn_status tsg_settings_choose(nn_context *context, const tsg_train_options *options, tsg_settings *settings)
{
    NN_TRY(apply_preset(context, options->preset ? options->preset : presets[0].name, settings));
    for (int i = 0; i < options->setting_count; i++)
        NN_TRY(apply_change(context, options->settings[i], settings));
    return NN_OK;
}

typedef struct entry_name {
    char text[96];
} entry_name;

static entry_name entry_name_of(const tsg_setting *setting)
{
    entry_name name;
    snprintf(name.text, sizeof name.text, "settings.%s", setting->name);
    return name;
}

nn_status tsg_settings_save(const tsg_settings *settings, nn_archive *archive)
{
    tsg_setting setting;
    for (int i = 0; setting_at(settings->preset, i, &setting); i++) {
        const entry_name name = entry_name_of(&setting);
        NN_TRY(tsg_number_save(archive, name.text, tsg_setting_get(&setting, settings)));
    }
    return nn_archive_set_note(archive, "preset", settings->preset->name);
}

nn_status tsg_settings_load(nn_context *context, const nn_archive *archive, tsg_settings *settings)
{
    const char *preset = nn_archive_note(archive, "preset");
    NN_TRY(apply_preset(context, preset ? preset : "", settings));
    tsg_setting setting;
    for (int i = 0; setting_at(settings->preset, i, &setting); i++) {
        const entry_name name = entry_name_of(&setting);
        double value = 0;
        NN_TRY(tsg_number_load(context, archive, name.text, setting.low, setting.high, &value));
        NN_TRY(tsg_setting_put(context, &setting, value, settings));
    }
    return NN_OK;
}

nn_status tsg_settings_list(nn_context *context, const tsg_settings *settings, tsg_setting_value **values, int *count)
{
    size_t capacity = 0;
    tsg_setting setting;
    for (*count = 0; setting_at(settings->preset, *count, &setting); ++*count) {
        NN_TRY(nn_reserve(context, (void *)values, &capacity, (size_t)*count + 1, sizeof **values));
        (*values)[*count] = (tsg_setting_value){setting.name, setting.meaning, tsg_setting_get(&setting, settings)};
    }
    return NN_OK;
}
