/* Stage 2 of the default preset: places the fixes along a route. */
#pragma once

#include "drive/drive.h"
#include "fixes/view.h"

[[nodiscard]] nn_status tsg_fixes_train(const tsg_drive_lesson *lesson, const tsg_roads *roads,
                                        const tsg_real_fleet *fleet, const tsg_usage *usage, nn_archive *archive);

/* What the rehearsal mends. The network learns one step at a time from real ones, so over a whole trip of its own it
 * drifts, and long stops are too rare for it to get them right. */
typedef struct tsg_temper {
    float patience;  /* Added to the log odds that a standing vehicle stands on. */
    float hurry;     /* Added to those of an advance, for each e-fold of 1 + its `travel`. */
    float longest_s; /* Hardly a real trip lasts longer. From then on, stops end soon. */
} tsg_temper;

constexpr tsg_temper tsg_most_temper = {0.7F, 4, 1e7F};

/* The trained stage. Threads may share it. */
typedef struct tsg_fixes {
    nn_context *context;
    const tsg_roads *roads;
    const tsg_lane_usage *usage;
    tsg_gaps gaps;
    int width;
    tsg_temper temper;
    nn_store *store;
    nn_program *program; /* Null if the stage was not trained. */
} tsg_fixes;

/* With a temper that changes nothing. Close it even if this fails. */
[[nodiscard]] nn_status tsg_fixes_open(nn_context *context, const tsg_drive_settings *settings,
                                       const nn_archive *archive, const tsg_roads *roads, const tsg_lane_usage usage[],
                                       tsg_fixes *fixes);
void tsg_fixes_close(tsg_fixes *fixes);

typedef struct tsg_timed_fix {
    tsg_placed_fix placed;
    double elapsed_s;
} tsg_timed_fix;

/* One trip to drive. Start with no fixes, and at last free them with nn_free(). */
typedef struct tsg_errand {
    tsg_route route;
    float week_time_s;
    tsg_random random;
    tsg_timed_fix *fixes;
    size_t count, capacity;
} tsg_errand;

/* So many trips are stepped together. */
constexpr int tsg_fix_lanes = 24;

/* One thread's room to work in. Start from all zeros. */
typedef struct tsg_fixer {
    nn_workspace *workspace;
    float *state;
    tsg_vehicle vehicles[tsg_fix_lanes];
    tsg_view views[tsg_fix_lanes];
} tsg_fixer;

void tsg_fixer_close(const tsg_fixes *fixes, tsg_fixer *fixer);

/* An errand's fixes do not depend on the others. It is quickest with the long ones first. */
[[nodiscard]] nn_status tsg_place_fixes(const tsg_fixes *fixes, tsg_fixer *fixer, tsg_errand *const errands[],
                                        int count);

/* How many points an errand gives, and those points: its fixes, or with a step above 0 one at each step. */
size_t tsg_errand_point_count(const tsg_errand *errand, double step_s);
void tsg_errand_points(const tsg_roads *roads, const tsg_errand *errand, double step_s, float noise,
                       tsg_timed_point points[]);
