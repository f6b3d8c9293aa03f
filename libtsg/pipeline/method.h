/* What sampling asks of a way to make trips. There are two: the paper's (paper.c) and the default (driving.c). How they
 * learn is in teacher.h, so that a host that only samples links no training. */
#pragma once

#include "drive/drive.h"
#include "pipeline/settings.h"

constexpr size_t tsg_most_sections = 3;

/* `trained` is a method's part of a model, which threads may share. A `maker` is its part of a sampler. Opening and
 * starting may leave one behind when they fail; it is then closed or stopped all the same. */
struct tsg_method {
    tsg_settings_section sections[tsg_most_sections]; /* Those without a table are unused. */

    /* Sets the model's `trained` and `info.step_s` from its frame, settings and archive. */
    nn_status (*open)(tsg_model *model);
    void (*close)(nn_context *context, void *trained);
    /* Whether a trip can start or end here. Null for a method that takes no wishes, and so has no calendar. */
    bool (*reaches)(const void *trained, tsg_point place);

    nn_status (*start)(const tsg_model *model, tsg_driver_options options, void **maker, size_t *capacity);
    void (*stop)(nn_context *context, void *maker);
    /* Makes a batch of up to `capacity` trips, as tsg_driver_make() does. */
    nn_status (*make)(void *maker, uint64_t first_trip, const tsg_wish wishes[], size_t count);
    /* One trip of the batch, valid until the next call. Its time in the week is NaN if the method knows of no time. */
    nn_status (*take)(void *maker, size_t slot, tsg_driven_trip *trip);
    /* The roads of one. Null for a method that knows of none. */
    nn_status (*visits)(const void *maker, size_t slot, tsg_road_visits *visits);
    /* See tsg_sampler_dwell_left_out(). May be null. */
    double (*dwell_left_out)(const void *maker);
};

extern const tsg_method tsg_paper_method, tsg_driving_method;
