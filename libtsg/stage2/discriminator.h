/* The discriminator (section 3.2.3): a convolutional network on the road feature and a picture of the path. */
#pragma once

#include "stage2/settings.h"

#define TSG_STAGE2_DISCRIMINATOR "stage2.discriminator"

/* The logit of D(C, x): (B, 1). roads: (B, P, P, 1), where P is tsg_cell_pixels. paths: (B, T, 2) in the cell. */
nn_value tsg_stage2_discriminate(nn_graph *g, const tsg_stage2_settings *settings, nn_value roads, nn_value paths);
