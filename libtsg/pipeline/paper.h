/* The paper's part of a model, and of a sampler. */
#pragma once

#include "link/walk.h"
#include "pipeline/model.h"
#include "stage1/stage1.h"
#include "stage2/stage2.h"

/* Enough to keep every thread busy in stage 2, and few enough for the first trip to come at once. */
constexpr int tsg_paper_trips = 4 * tsg_stage1_batch;

typedef struct tsg_paper_stages {
    tsg_grid grid;
    tsg_stage1 stage1;
    tsg_stage2 *stage2;
} tsg_paper_stages;

typedef struct tsg_paper_batch {
    const tsg_model *model;
    const tsg_paper_stages *stages;
    uint64_t seed, first_trip;
    double step_s;
    nn_workspace *workspace;
    float *levels;     /* Stage 1: a matrix for each trip. */
    float *dwell_s;    /* Each thread's decoded matrix. */
    tsg_visit *visits; /* The link: room for tsg_most_visits() in each trip, and for one gate more. */
    tsg_point *gates;
    tsg_walk walks[tsg_paper_trips];
    tsg_itinerary itineraries[tsg_paper_trips];
    tsg_traces traces;       /* Stage 2. */
    tsg_timed_point *points; /* The trip that was taken last, at the step that was asked for. */
    size_t point_capacity;
    double matrix_dwell_s, left_out_s; /* Of all trips that were taken. */
} tsg_paper_batch;
