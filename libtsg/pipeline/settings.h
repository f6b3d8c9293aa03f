/* All the settings of a model: a preset's values, with the user's changes. */
#pragma once

#include "link/borders.h"
#include "stage1/settings.h"
#include "stage2/settings.h"

typedef struct tsg_settings {
    tsg_preset preset;
    tsg_stage1_settings stage1;
    tsg_border_settings borders;
    tsg_stage2_settings stage2;
} tsg_settings;

const char *tsg_preset_name(tsg_preset preset);

/* From the options' preset and settings. Fails with NN_ERROR_ARGUMENT. */
[[nodiscard]] nn_status tsg_settings_choose(nn_context *context, const tsg_train_options *options,
                                            tsg_settings *settings);

/* To and from a model file. Loading checks every range. */
[[nodiscard]] nn_status tsg_settings_save(const tsg_settings *settings, nn_archive *archive);
[[nodiscard]] nn_status tsg_settings_load(nn_context *context, const nn_archive *archive, tsg_settings *settings);

/* Free `*values` with nn_free(). */
[[nodiscard]] nn_status tsg_settings_list(nn_context *context, const tsg_settings *settings, tsg_setting_value **values,
                                          int *count);
