/* The generator (section 3.2.2): the symmetric LSTM. B is the size of the batch, and T the points of a path. */
#pragma once

#include "stage2/condition.h"

#define TSG_STAGE2_GENERATOR "stage2.generator"

/* G(z, C): paths of tsg_cell_points, (B, T, 2), each from its entry to its exit. `teacher` is none, or real paths of
 * that shape whose points each step starts from. */
nn_value tsg_stage2_generate(nn_graph *g, const tsg_stage2_settings *settings, const tsg_condition *condition,
                             nn_value teacher, tsg_sequence wanted);
