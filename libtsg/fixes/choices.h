/* At each fix the network makes three choices, each among classes: how far the fix lies to the side of the road, how
 * far the vehicle gets by the next fix, and how long the gap after that one is. Sampling a class keeps the stops and
 * the rare events that a regression would average away. */
#pragma once

#include "roads/fleet.h"
#include "train/random.h"

/* ---- Advance ---- */

constexpr int tsg_advance_bins = 46;
constexpr int tsg_arrive = tsg_advance_bins;     /* Comes to stand at the route's end, with more fixes to follow. */
constexpr int tsg_finish = tsg_advance_bins + 1; /* The next fix is the last, at the route's end. */
constexpr int tsg_advance_classes = tsg_advance_bins + 2;

/* The advances that are possible in one step. */
typedef struct tsg_leeway {
    float edges_m[tsg_advance_bins + 1]; /* A bin that the route has no room for is empty. */
    float left_m;
    bool may_arrive, may_finish;
} tsg_leeway;

void tsg_leeway_of(float at_m, float length_m, float gap_s, bool first, tsg_leeway *leeway);
/* -1 for an advance that could not be sampled. */
int tsg_advance_class(const tsg_leeway *leeway, float advance_m, bool last);
float tsg_draw_advance(const tsg_leeway *leeway, int class, tsg_random *random);

/* ---- To the side ---- */

constexpr int tsg_side_classes = 32;

int tsg_side_class(float left_m);
float tsg_draw_side(int class, tsg_random *random);

/* ---- Gaps ---- */

constexpr int tsg_gap_classes = 16;
constexpr int tsg_gap_values = 8;

/* Each class is √2 times as long as the last, with the median gap in the middle. */
typedef struct tsg_gaps {
    float median_s;
    float shares[tsg_gap_classes];
    float values_s[tsg_gap_classes][tsg_gap_values]; /* Quantiles of each class's gaps. */
} tsg_gaps;

[[nodiscard]] nn_status tsg_gaps_learn(const tsg_real_fleet *fleet, tsg_gaps *gaps);
[[nodiscard]] nn_status tsg_gaps_save(const tsg_gaps *gaps, nn_archive *archive);
[[nodiscard]] nn_status tsg_gaps_load(nn_context *context, const nn_archive *archive, tsg_gaps *gaps);
int tsg_gap_class(const tsg_gaps *gaps, float gap_s);
/* `chances` are those of the classes. Only classes that the data has are drawn. */
float tsg_draw_gap(const tsg_gaps *gaps, const float chances[tsg_gap_classes], tsg_random *random);
