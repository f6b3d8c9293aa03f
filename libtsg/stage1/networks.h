/* Stage 1's two convolutional networks (section 3.1). Matrices are (B, side, side, channels), from 0 to 1. */
#pragma once

#include "stage1/settings.h"

#define TSG_STAGE1_GENERATOR "stage1.generator"
#define TSG_STAGE1_CRITIC "stage1.critic"

/* `batch` matrices from fresh noise. */
nn_value tsg_stage1_generate(nn_graph *g, const tsg_stage1_settings *settings, int batch);

/* Gives (B, 1). `settings` is a tsg_stage1_settings, as tsg_critic passes it. */
nn_value tsg_stage1_score(nn_graph *g, nn_value matrices, const void *settings);
