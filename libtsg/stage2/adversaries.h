/* Trains the generator against the discriminator (equations 6 and 7), on a finished road feature. */
#pragma once

#include "stage2/examples.h"
#include "stage2/stage2.h"

[[nodiscard]] nn_status tsg_train_adversaries(nn_context *context, nn_store *store, const tsg_stage2_lesson *lesson,
                                              const tsg_examples *examples, const tsg_raster *roads);
