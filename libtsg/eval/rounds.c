#include "eval/rounds.h"

/* The slowest tasks take about 2 µs a point, so that a round lasts half a second at most. */
static constexpr int64_t points_per_thread = 250'000;
/* What a course costs whatever its length, in points. */
static constexpr int64_t course_points = 20;

typedef struct course_round {
    void (*task)(void *data, int64_t index, int thread);
    void *data;
    int64_t first;
} course_round;

static void run_task(void *data, int64_t index, int thread)
{
    const course_round *r = data;
    r->task(r->data, r->first + index, thread);
}

nn_status tsg_for_each_course(nn_context *context, const char *stage, tsg_courses courses,
                              void (*task)(void *data, int64_t index, int thread), void *data)
{
    const int64_t total = (int64_t)courses.count;
    for (int64_t first = 0, end = 0; first < total; first = end) {
        NN_TRY(nn_report(context, &(nn_progress){stage, first, .total = total}));
        for (int64_t room = points_per_thread * nn_thread_count(context); room > 0 && end < total; end++)
            room -= course_points + courses.at[end].count;
        nn_parallel(context, end - first, run_task, &(course_round){task, data, first});
    }
    return NN_OK;
}
