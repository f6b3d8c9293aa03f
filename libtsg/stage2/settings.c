#include "stage2/settings.h"

#define FIELD(name) TSG_FIELD(tsg_stage2_settings, name)

/* clang-format off */
static const tsg_setting settings[] = {
    /* Name, field, lowest, highest, {paper, paper-full}, meaning. */
    {"encoder.blocks", FIELD(encoder.blocks), 1, 5, {3, 5},
     "How many of VGG16's five blocks the encoder has"},
    {"encoder.width", FIELD(encoder.width), 2, 64, {8, 64},
     "Channels of its first block; the others have 2, 4, 8 and 8 times as many"},
    {"encoder.steps", FIELD(encoder.steps), 1, 10'000'000, {1500, 2000},
     "Encoder updates at an effort of 1"},
    {"encoder.batch", FIELD(encoder.batch), 1, 256, {16, 32},
     "Pieces of the map in one update"},
    {"encoder.rate", FIELD(encoder.rate), 0, 1, {2e-3, 2e-5},
     "Adam's rate for the encoder"},
    {"stage2.use_encoder", FIELD(use_encoder), 0, 1, {1, 1},
     "0: the generator and the discriminator do not see the road feature (Figure 10)"},
    {"stage2.symmetric", FIELD(symmetric), 0, 1, {1, 1},
     "0: one LSTM, from the entry to the exit"},
    {"stage2.teacher_forcing", FIELD(teacher_forcing), 0, 1, {1, 1},
     "1: for the L2 term, each LSTM step starts from the real point; 0: from its own"},
    {"stage2.points", FIELD(points), 3, tsg_max_path_points, {13, 8},
     "Points of the path through one cell, with the entry and the exit"},
    {"stage2.view_along", FIELD(view_along), 1, 64, {20, 64},
     "Samples of the road feature along the line from the entry to the exit"},
    {"stage2.view_across", FIELD(view_across), 1, 64, {41, 64},
     "The same across that line"},
    {"stage2.noise", FIELD(noise), 1, 1024, {4, 4},
     "Random values z for each cell"},
    {"stage2.embedding", FIELD(embedding), 1, 4096, {64, 4096},
     "Size of the embedding E of the entry and the exit"},
    {"stage2.width", FIELD(width), 1, 1024, {64, 1024},
     "Hidden size of each LSTM"},
    {"stage2.discriminator_width", FIELD(discriminator_width), 1, 128, {8, 64},
     "Channels of the discriminator's first layer; the other two have twice as many"},
    {"stage2.discriminator_batch", FIELD(discriminator_batch), 1, 1024, {16, 32},
     "Real paths, and as many generated ones, that the discriminator sees in one update"},
    {"stage2.adversarial_weight", FIELD(adversarial_weight), 0, 1000, {20, 20},
     "Weight of the first term of equation 6; 0 trains no discriminator"},
    {"stage2.lambda", FIELD(lambda), 0, 10'000, {100, 100},
     "Weight of the L2 term of equation 6"},
    {"stage2.first_weight", FIELD(first_weight), 0, 100, {1, 1},
     "Extra weight in that term on each LSTM's first point; it halves with each further point"},
    {"stage2.steps", FIELD(steps), 1, 10'000'000, {7000, 10'000},
     "Updates of the generator and the discriminator at an effort of 1"},
    {"stage2.batch", FIELD(batch), 1, 1024, {64, 32},
     "Real paths for the L2 term of one update"},
    {"stage2.generator_rate", FIELD(generator_rate), 0, 1, {2e-3, 1e-4},
     "Adam's rate for the generator"},
    {"stage2.discriminator_rate", FIELD(discriminator_rate), 0, 1, {1e-3, 1e-4},
     "Adam's rate for the discriminator"},
};
/* clang-format on */

const tsg_setting_table tsg_stage2_table = {settings, sizeof settings / sizeof *settings};
