/* The paper's three steps (Figure 2), for a batch of trips at once. */
#pragma once

#include "link/walk.h"
#include "pipeline/model.h"

/* Enough to keep every thread busy in stage 2, and few enough for the first trip to come at once. */
constexpr int tsg_batch_trips = 4 * tsg_stage1_batch;

typedef struct tsg_batch {
    const tsg_model *model;
    uint64_t seed, first_trip;
    nn_workspace *workspace;
    float *levels;     /* Stage 1: a matrix for each trip. */
    float *dwell_s;    /* Each thread's decoded matrix. */
    tsg_visit *visits; /* The link: room for tsg_most_visits() in each trip, and for one gate more. */
    tsg_point *gates;
    tsg_walk walks[tsg_batch_trips];
    tsg_itinerary itineraries[tsg_batch_trips];
    tsg_traces traces; /* Stage 2: the result. */
} tsg_batch;

/* Close the batch even if this fails. */
[[nodiscard]] nn_status tsg_batch_open(const tsg_model *model, uint64_t seed, tsg_batch *batch);
void tsg_batch_close(tsg_batch *batch);

/* Makes the trips from `first_trip` on. Each depends only on the model, the seed and its own index. */
[[nodiscard]] nn_status tsg_batch_make(tsg_batch *batch, uint64_t first_trip);
