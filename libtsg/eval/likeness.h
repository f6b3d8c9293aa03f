/* Finds the trips of a set that are most like a given one. */
#pragma once

#include "eval/courses.h"

/* What is compared. Distances are root mean squares over the points. */
typedef enum tsg_likeness {
    TSG_BY_ROUTE, /* 16 points at equal distances. */
    TSG_BY_TIME,  /* 16 points at equal shares of the duration. */
    TSG_BY_ENDS,
    TSG_LIKENESS_COUNT
} tsg_likeness;

constexpr int tsg_outline_size = 32;

/* The points' Haar transform. It keeps distances, and gathers most of them in the first few values. */
typedef struct tsg_outline {
    float at[tsg_outline_size];
} tsg_outline;

tsg_outline tsg_outline_of(const tsg_course *course, tsg_likeness likeness);
/* That of the same trip driven backwards. */
tsg_outline tsg_outline_reversed(const tsg_outline *outline);

/* A k-d tree. */
typedef struct tsg_gallery {
    struct tsg_portrait *portraits;
    struct tsg_fork *forks;
    size_t count;
} tsg_gallery;

[[nodiscard]] nn_status tsg_gallery_open(tsg_arena *arena, const char *stage, tsg_courses courses,
                                         tsg_likeness likeness, tsg_gallery *gallery);

typedef struct tsg_inquiry {
    float reach_m;      /* A trip that is further off, or missing, counts as this far. */
    bool only_counting; /* Passes over the trips that do not count. */
    bool wants_second;
} tsg_inquiry;

typedef struct tsg_nearest {
    float first_m, second_m;
} tsg_nearest;

tsg_nearest tsg_gallery_find(const tsg_gallery *gallery, const tsg_outline *outline, tsg_inquiry inquiry);
