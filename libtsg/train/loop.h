/* The one training loop. Its length is set in steps, and all its randomness follows from the seed and the step.
 * In a team, each rank builds and feeds only its own rows of a batch, and libnn joins the gradients. */
#pragma once

#include "parallel/team.h"
#include "train/checkpoint.h"

constexpr int tsg_max_updates = 3;
constexpr int tsg_max_measures = 6;

/* One optimiser's part of a step. */
typedef struct tsg_update {
    /* Adds the loss, nn_adam() at the scalar `rate`, and a scalar output for each measure. */
    void (*build)(nn_graph *g, nn_value rate, const void *data);
    /* Writes a batch to the inputs. `key` is new for each run: draw with nn_random_bits(key, i). May be null. */
    nn_status (*feed)(nn_workspace *workspace, uint64_t key, void *data);
    int repeats; /* Runs in each step. */
    double rate; /* Before the schedule scales it. */
    const char *measures[tsg_max_measures];
} tsg_update;

/* The rate holds for the first part of the steps, and then falls in a straight line. All zeros: it never falls. */
typedef struct tsg_schedule {
    double decay_share; /* The share of the steps, at the end, over which it falls. */
    double last_factor; /* What is left of it at the end. */
} tsg_schedule;

/* A look at what the network makes, some thirty times in a long training. It changes nothing that is learned. */
typedef struct tsg_probe {
    const char *measure;
    void (*build)(nn_graph *g, const void *settings);
    const void *settings;
    nn_status (*run)(nn_workspace *workspace, void *data, double *value);
} tsg_probe;

typedef struct tsg_training {
    const char *stage; /* Names it in progress and errors, and sets its random values apart from other stages'. */
    nn_store *store;
    uint64_t seed;
    int64_t steps;
    int first_row; /* Of this rank's, which numbers the random values in its graphs. */
    tsg_schedule schedule;
    tsg_update updates[tsg_max_updates]; /* Run in order. Those without `build` are unused. */
    tsg_probe probe;                     /* Likewise. */
    void *data;
    tsg_checkpoint *checkpoint;
    bool feeds_have_state; /* Then a resumed training runs the feeds of the steps that were done. */
} tsg_training;

/* `steps` scaled by `effort`, and at least 1. */
int64_t tsg_scaled_steps(int steps, double effort);
double tsg_schedule_factor(tsg_schedule schedule, int64_t step, int64_t steps);

/* Reports every step with its measures. Fails with NN_ERROR_DATA as soon as one is not finite. */
[[nodiscard]] nn_status tsg_run_training(nn_context *context, const tsg_training *training);
