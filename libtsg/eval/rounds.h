/* Loops over courses that report their progress, so that the host can cancel them. */
#pragma once

#include "eval/courses.h"

/* Like nn_parallel() over the courses, in rounds of about equal work with a report before each. */
[[nodiscard]] nn_status tsg_for_each_course(nn_context *context, const char *stage, tsg_courses courses,
                                            void (*task)(void *data, int64_t index, int thread), void *data);
