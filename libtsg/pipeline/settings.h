/* All the settings of a model: a preset's values, with the user's changes. */
#pragma once

#include "drive/settings.h"
#include "link/borders.h"
#include "stage1/settings.h"
#include "stage2/settings.h"

typedef struct tsg_method tsg_method;

typedef struct tsg_preset {
    const char *name;
    const tsg_method *method;
    tsg_column column;
} tsg_preset;

/* Only the parts that the preset's method names have values. */
typedef struct tsg_settings {
    const tsg_preset *preset;
    tsg_drive_settings drive;
    tsg_stage1_settings stage1;
    tsg_border_settings borders;
    tsg_stage2_settings stage2;
} tsg_settings;

/* A stage's table, and where the struct that it describes lies in tsg_settings. */
typedef struct tsg_settings_section {
    const tsg_setting_table *table;
    size_t offset;
} tsg_settings_section;

/* From the options' preset and settings. Fails with NN_ERROR_ARGUMENT. */
[[nodiscard]] nn_status tsg_settings_choose(nn_context *context, const tsg_train_options *options,
                                            tsg_settings *settings);

/* To and from a model file. Loading checks every range. */
[[nodiscard]] nn_status tsg_settings_save(const tsg_settings *settings, nn_archive *archive);
[[nodiscard]] nn_status tsg_settings_load(nn_context *context, const nn_archive *archive, tsg_settings *settings);

/* Free `*values` with nn_free(). */
[[nodiscard]] nn_status tsg_settings_list(nn_context *context, const tsg_settings *settings, tsg_setting_value **values,
                                          int *count);
