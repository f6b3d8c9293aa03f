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

typedef struct tsg_box_text {
    char text[96];
} tsg_box_text;

/* W,S,E,N for a message, rounded to about 100 m. It prints whole numbers only, which no locale changes. */
tsg_box_text tsg_box_text_of(tsg_box box);

/* These cover `info` up to its period, but for the preset. Loading checks the format first. */
[[nodiscard]] nn_status tsg_facts_save(const tsg_model_info *info, nn_archive *archive);
[[nodiscard]] nn_status tsg_facts_load(nn_context *context, const nn_archive *archive, tsg_model_info *info);
