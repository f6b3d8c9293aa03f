#include "stage1/settings.h"

#include "grid/grid.h"

#define FIELD(name) TSG_FIELD(tsg_stage1_settings, name)

/* clang-format off */
static const tsg_setting settings[] = {
    /* Name, field, lowest, highest, {paper, paper-full}, meaning. */
    {"grid", FIELD(grid), 8, tsg_max_grid_side, {32, 32},
     "Cells along each side of the box"},
    {"stage1.visits", FIELD(visits), 1, 3, {1, 3},
     "Visits to one cell that a matrix keeps apart; the last one takes the time of all later ones"},
    {"stage1.longest_dwell_s", FIELD(longest_dwell_s), 10, 7200, {300, 795},
     "Longer times in one cell are cut to this"},
    {"stage1.threshold", FIELD(threshold), 0.01, 0.99, {0.3, 0.3},
     "A generated trip is in the cells whose presence is above this"},
    {"stage1.noise", FIELD(noise), 1, 1024, {64, 128},
     "Random values that the generator starts from"},
    {"stage1.generator_width", FIELD(generator_width), 1, 128, {16, 64},
     "Channels of the generator's finest hidden layer; the coarser ones have 2 and 4 times as many"},
    {"stage1.critic_width", FIELD(critic_width), 1, 128, {16, 64},
     "The same for the critic"},
    {"stage1.generator_hidden", FIELD(generator_hidden), 0, 1024, {128, 0},
     "Units of a dense layer between the noise and the first picture; 0: none"},
    {"stage1.critic_hidden", FIELD(critic_hidden), 0, 1024, {128, 0},
     "Units of a dense layer between the last picture and the score; 0: none"},
    {"stage1.generator_norm", FIELD(generator_norm), 0, 2, {TSG_LAYER_NORM, TSG_INSTANCE_NORM},
     "0: no norm in the generator; 1: instance norm; 2: layer norm over the whole picture"},
    {"stage1.critic_norm", FIELD(critic_norm), 0, 2, {TSG_NO_NORM, TSG_INSTANCE_NORM},
     "The same for the critic"},
    {"stage1.steps", FIELD(steps), 1, 10'000'000, {7000, 41'000},
     "Generator updates at an effort of 1"},
    {"stage1.batch", FIELD(batch), 1, 1024, {32, 256},
     "Matrices in one update"},
    {"stage1.critic_steps", FIELD(critic_steps), 1, 100, {2, 5},
     "Critic updates before each generator update"},
    {"stage1.lambda", FIELD(lambda), 0, 1000, {1, 10},
     "Weight of the gradient penalty in equation 1"},
    {"stage1.generator_rate", FIELD(generator_rate), 0, 1, {7e-4, 2e-4},
     "Adam's rate for the generator"},
    {"stage1.critic_rate", FIELD(critic_rate), 0, 1, {2e-3, 2e-4},
     "Adam's rate for the critic"},
    {"stage1.beta1", FIELD(beta1), 0, 0.999, {0, 0.5},
     "Adam's decay of the mean gradient"},
    {"stage1.beta2", FIELD(beta2), 0, 0.9999, {0.99, 0.9},
     "Adam's decay of the mean squared gradient"},
    {"stage1.decay_share", FIELD(decay_share), 0, 1, {0.5, 0},
     "Share of the steps, at the end, over which the rates fall to 0"},
    {"stage1.average", FIELD(average), 0, 0.9999, {0.99, 0},
     "Decay of the running average of the generator's weights, which sampling uses; 0 keeps the last weights"},
};
/* clang-format on */

const tsg_setting_table tsg_stage1_table = {settings, sizeof settings / sizeof *settings};
