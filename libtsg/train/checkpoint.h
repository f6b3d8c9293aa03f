/* Saves a training as it goes, so that it can go on after a break.
 *
 * A resumed training runs the same code from the top. What takes little time is worked out again, and each long stage
 * asks for its state and the steps that it has done. The file holds the latest state of every stage so far.
 * In a team, rank 0 alone reads and writes it, and passes it on. */
#pragma once

#include "tsg.h"

/* Null is a checkpoint that holds nothing and saves nothing. */
typedef struct tsg_checkpoint tsg_checkpoint;

typedef struct tsg_stage {
    const char *name;
    int64_t steps;
    nn_status (*save)(void *data, nn_archive *state);
    nn_status (*load)(void *data, const nn_archive *state); /* The state need not be trusted. */
    void *data;
} tsg_stage;

/* `fingerprint` stands for all that the training depends on. */
[[nodiscard]] nn_status tsg_checkpoint_open(nn_context *context, const tsg_train_options *options, uint64_t fingerprint,
                                            tsg_checkpoint **checkpoint);
void tsg_checkpoint_close(tsg_checkpoint *checkpoint);

[[nodiscard]] nn_status tsg_checkpoint_resume(const tsg_checkpoint *checkpoint, const tsg_stage *stage, int64_t *done);

/* Call it after each step, with the status of that step's report, which it passes on. It writes the file when that is
 * due, or when the training is cancelled. */
[[nodiscard]] nn_status tsg_checkpoint_pass(tsg_checkpoint *checkpoint, const tsg_stage *stage, int64_t done,
                                            nn_status reported);
