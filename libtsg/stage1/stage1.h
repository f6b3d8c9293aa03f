/* Stage 1 (section 3.1): a WGAN-GP that makes matrices of dwell times. */
#pragma once

#include "grid/grid.h"
#include "stage1/settings.h"
#include "train/checkpoint.h"

typedef struct tsg_stage1_lesson {
    const tsg_grid *grid;
    const tsg_trips *trips;
    const tsg_stage1_settings *settings;
    uint64_t seed;
    double effort;
    bool keep_critics;
    tsg_checkpoint *checkpoint;
} tsg_stage1_lesson;

/* Adds the average of the generator's weights to `archive`. With `keep_critics`, also both networks' last weights. */
[[nodiscard]] nn_status tsg_stage1_train(nn_context *context, const tsg_stage1_lesson *lesson, nn_archive *archive);

/* A trained generator. It never changes, so threads may share it; each needs a workspace for its program. */
typedef struct tsg_stage1 {
    nn_store *store;
    nn_program *program;
    size_t batch_values; /* Values in one batch of matrices. */
} tsg_stage1;

/* Matrices in one run: few enough to stay in the cache. */
constexpr int tsg_stage1_batch = 64;

/* That program: the averaged generator, with the output "matrices". */
void tsg_stage1_build_sampling(nn_graph *g, const void *settings);

/* Checks all that it takes from `archive`, and keeps no pointer to it. Close the stage even if this fails. */
[[nodiscard]] nn_status tsg_stage1_open(nn_context *context, const tsg_stage1_settings *settings,
                                        const nn_archive *archive, tsg_stage1 *stage);
void tsg_stage1_close(tsg_stage1 *stage);

/* Writes the matrices of the trips from `first_trip` on. Each depends only on the seed and its trip's index. */
[[nodiscard]] nn_status tsg_stage1_sample(const tsg_stage1 *stage, nn_workspace *workspace, uint64_t seed,
                                          uint64_t first_trip, float levels[]);
