/* The default preset: a WGAN-GP makes a plan, a router puts it on the roads, and an LSTM places the fixes. */
#pragma once

#include "drive/settings.h"
#include "privacy/rare_ends.h"
#include "train/checkpoint.h"

#include <math.h>

typedef struct tsg_drive_lesson {
    const tsg_frame *frame;
    const tsg_trips *trips; /* Inside the frame, and with no rare ends but those that `blurs` marks. */
    const tsg_end_blurs *blurs;
    const tsg_map *map; /* With roads. */
    const tsg_drive_settings *settings;
    tsg_support_rule support;
    uint64_t seed;
    double effort;
    bool keep_critics;
    tsg_checkpoint *checkpoint;
} tsg_drive_lesson;

[[nodiscard]] nn_status tsg_drive_train(nn_context *context, const tsg_drive_lesson *lesson, nn_archive *archive);

/* A trained model, which threads may share. The archive need not be trusted, and must outlive it. */
typedef struct tsg_drive tsg_drive;

[[nodiscard]] nn_status tsg_drive_open(nn_context *context, const tsg_frame *frame, const tsg_drive_settings *settings,
                                       const nn_archive *archive, tsg_drive **drive);
void tsg_drive_close(tsg_drive *drive);

/* The median time between the training data's fixes. */
double tsg_drive_step_s(const tsg_drive *drive);

/* A place can be an end of a trip if a road that can be reached and left lies within this distance. */
constexpr float tsg_reach_m = 300;
bool tsg_drive_reaches(const tsg_drive *drive, tsg_point place);

/* Times in the week count from Thursday 00:00 on the model's clock, as Unix time does in UTC. */
constexpr double tsg_week_s = 7 * 24 * 3600;
constexpr int tsg_week_hours = 7 * 24;

/* From 0 up to tsg_week_s. */
static inline double tsg_week_time_s(double time_s)
{
    return fmod(fmod(time_s, tsg_week_s) + tsg_week_s, tsg_week_s);
}

/* What is given of one trip. Its places must be within reach. */
typedef struct tsg_wish {
    bool has_from, has_to, has_departure;
    tsg_point from, to;
    double week_time_s;
} tsg_wish;

typedef struct tsg_timed_point {
    tsg_point point; /* Inside the frame. */
    double elapsed_s;
} tsg_timed_point;

typedef struct tsg_driven_trip {
    double week_time_s; /* Of its departure, from 0 up to tsg_week_s. */
    const tsg_timed_point *points;
    size_t count; /* 2 or more. */
} tsg_driven_trip;

/* Makes trips on all the context's threads. It serves one caller at a time. */
typedef struct tsg_driver tsg_driver;

typedef struct tsg_driver_options {
    uint64_t seed;
    double step_s; /* 0: gaps like the training data's. */
    double noise;  /* Scales the GPS noise. */
} tsg_driver_options;

[[nodiscard]] nn_status tsg_driver_create(const tsg_drive *drive, tsg_driver_options options, tsg_driver **driver);
void tsg_driver_destroy(tsg_driver *driver);

/* The trips that one thread makes at a time. */
constexpr int tsg_shift_trips = 256;

/* The most trips that one call makes. It grows with the thread count, and changes no trip. */
size_t tsg_driver_capacity(const tsg_driver *driver);

/* Makes `count` trips, numbered from `first_trip`, which must be a multiple of tsg_shift_trips. `wishes` has
 * one for each, or is null. A trip depends only on the model, the options, its number and its wish. The trips are valid
 * until the next call. */
[[nodiscard]] nn_status tsg_driver_make(tsg_driver *driver, uint64_t first_trip, const tsg_wish wishes[], size_t count,
                                        const tsg_driven_trip **trips);

/* A growing array. Start from all zeros, and free `items` with nn_free(). */
typedef struct tsg_road_visits {
    tsg_road_visit *items;
    size_t count, capacity;
} tsg_road_visits;

/* The roads of one of those trips, with times since its departure. */
[[nodiscard]] nn_status tsg_driver_visits(const tsg_driver *driver, size_t slot, tsg_road_visits *visits);
