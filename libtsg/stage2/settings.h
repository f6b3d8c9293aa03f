/* Stage 2's settings. The table in settings.c explains each. */
#pragma once

#include "train/settings.h"

constexpr int tsg_max_path_points = 65;

/* A path is a blend of the two LSTMs' sequences. Each can be had alone, to be looked at. */
typedef enum tsg_sequence { TSG_BLENDED, TSG_FORWARD_ONLY, TSG_REVERSE_ONLY } tsg_sequence;

typedef struct tsg_encoder_settings {
    int blocks, width;
    int steps, batch;
    double rate;
} tsg_encoder_settings;

typedef struct tsg_stage2_settings {
    tsg_encoder_settings encoder;
    int use_encoder, symmetric, teacher_forcing;
    int points;
    int view_along, view_across;
    int noise, embedding, width;
    int discriminator_width, discriminator_batch;
    double adversarial_weight, lambda, first_weight;
    int steps, batch;
    double generator_rate, discriminator_rate;
} tsg_stage2_settings;

extern const tsg_setting_table tsg_stage2_table;
