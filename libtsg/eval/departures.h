/* When and where the trips of a set depart. */
#pragma once

#include "eval/courses.h"

typedef struct tsg_departures {
    struct tsg_departure *at; /* In order. */
    size_t count;
} tsg_departures;

[[nodiscard]] nn_status tsg_departures_open(tsg_arena *arena, tsg_courses courses, tsg_departures *departures);

typedef struct tsg_company {
    bool same_second; /* A trip departs less than a second before or after. */
    bool same_start;  /* Such a trip also starts within 250 m. */
} tsg_company;

tsg_company tsg_departures_find(const tsg_departures *departures, double time_s, tsg_point start);
