/* What training asks of a way to make trips. */
#pragma once

#include "pipeline/method.h"

typedef struct tsg_lesson {
    const tsg_frame *frame;
    const tsg_trips *trips; /* Inside the frame, and with no rare ends but those that `blurs` marks. */
    const tsg_end_blurs *blurs;
    const tsg_map *map; /* Null if the method needs none. */
    const tsg_settings *settings;
    tsg_support_rule support;
    uint64_t seed;
    double effort;
    bool keep_critics;
    const nn_archive *borrowed; /* Holds a stage 2 to take over, or is null. */
    tsg_checkpoint *checkpoint;
} tsg_lesson;

typedef struct tsg_teacher {
    bool needs_map;
    bool blurs_ends; /* It heeds a lesson's blurs. Otherwise trips with rare ends are left out. */
    nn_status (*train)(nn_context *context, const tsg_lesson *lesson, nn_archive *archive);
    /* Tells the user how a new model fares. May be null. */
    nn_status (*try_out)(const tsg_model *model);
} tsg_teacher;

extern const tsg_teacher tsg_paper_teacher, tsg_driving_teacher;

static inline const tsg_teacher *tsg_teacher_of(const tsg_preset *preset)
{
    return preset->method == &tsg_paper_method ? &tsg_paper_teacher : &tsg_driving_teacher;
}
