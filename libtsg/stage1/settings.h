/* Stage 1's settings. The table in settings.c explains each. */
#pragma once

#include "train/settings.h"

typedef enum tsg_norm { TSG_NO_NORM, TSG_INSTANCE_NORM, TSG_LAYER_NORM } tsg_norm;

typedef struct tsg_stage1_settings {
    int grid;
    int visits;
    double longest_dwell_s, threshold;
    int noise;
    int generator_width, critic_width;
    int generator_hidden, critic_hidden;
    int generator_norm, critic_norm; /* Each a tsg_norm. */
    int steps, batch, critic_steps;
    double lambda;
    double generator_rate, critic_rate;
    double beta1, beta2;
    double decay_share;
    double average;
} tsg_stage1_settings;

extern const tsg_setting_table tsg_stage1_table;
