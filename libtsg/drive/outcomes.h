/* Compares whole trips with the real ones, and changes a model so that it makes more of the kinds that are lacking. */
#pragma once

#include "drive/parts.h"

typedef enum tsg_trait { TSG_LENGTH, TSG_DIRECTNESS, TSG_DURATION, TSG_TRAIT_COUNT } tsg_trait;
constexpr int tsg_trait_bins = tsg_length_bins;

/* The time that some trips took, how much of it they stood, and how fast they were. */
typedef struct tsg_time_use {
    double all_s, standing_s;
    double summed_speeds; /* Of whole trips. */
} tsg_time_use;

typedef struct tsg_outcomes {
    tsg_drive *drive;
    int min_support;
    int real_count;
    tsg_tally real[TSG_TRAIT_COUNT][tsg_trait_bins];
    tsg_time_use real_time, found_time;
    struct tsg_outcome *trips;
    int count;
    float *wanted_ends[TSG_END_COUNT], *found_ends[TSG_END_COUNT]; /* Trips of a round, for each stretch. */
    float *lacks, *counts;                                         /* For each shape or length. */
} tsg_outcomes;

/* For rounds of `trip_count` trips. */
[[nodiscard]] nn_status tsg_outcomes_open(tsg_drive *drive, const tsg_real_fleet *fleet, int trip_count,
                                          tsg_outcomes *outcomes);
void tsg_outcomes_note(tsg_outcomes *outcomes, const tsg_plan *plan, tsg_route route, const tsg_driven_trip *trip);
/* Adds what the other ranks have noted in this round. */
[[nodiscard]] nn_status tsg_outcomes_join(tsg_outcomes *outcomes);
/* The mean speed of this round's trips over that of the real ones. */
float tsg_outcomes_speed_ratio(const tsg_outcomes *outcomes);
/* The share of this round's trips that would have to change for it to be like the real ones, in the worst of the traits
 * and the ends' districts. */
float tsg_outcomes_misfit(const tsg_outcomes *outcomes);
/* After a round, which it then forgets. A `rate` of 1 takes the largest steps. */
void tsg_outcomes_adjust(tsg_outcomes *outcomes, float rate);
