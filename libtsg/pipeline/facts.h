/* What a model file says of itself and of its training. Numbers are stored as tensors, which no locale can change. */
#pragma once

#include "tsg.h"

constexpr int tsg_format_version = 1;
constexpr double tsg_most_effort = 1000;

[[nodiscard]] nn_status tsg_number_save(nn_archive *archive, const char *name, double value);
[[nodiscard]] nn_status tsg_number_load(nn_context *context, const nn_archive *archive, const char *name, double low,
                                        double high, double *value);

/* Fails with NN_ERROR_ARGUMENT unless a model can have this area. */
[[nodiscard]] nn_status tsg_box_check(nn_context *context, tsg_box box);

/* These cover all of `info` but the preset, the settings, the step and the archive. Loading checks the format first. */
[[nodiscard]] nn_status tsg_facts_save(const tsg_model_info *info, nn_archive *archive);
[[nodiscard]] nn_status tsg_facts_load(nn_context *context, const nn_archive *archive, tsg_model_info *info);
