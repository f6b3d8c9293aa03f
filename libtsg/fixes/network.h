/* The network that places the fixes: a dense layer, an LSTM, and a head with the logits of the three choices. */
#pragma once

#include "fixes/view.h"

#define TSG_FIXES_NETWORK "fixes.network"

typedef struct tsg_fix_logits {
    nn_value advance, side, gap; /* (T B, classes) */
    nn_value context;            /* What the head reads. */
} tsg_fix_logits;

/* views: (T B, tsg_view_size), one time step after another. The state is cleared wherever a trip starts. */
tsg_fix_logits tsg_fix_network(nn_graph *g, nn_value views, int steps, int width, nn_lstm_state *state);
