/* Linked into tsg in place of nn_parallel(), this measures how its work would divide over more cores than there are.
 *
 * With --threads N, every loop is cut as for N threads, but its tasks run one after another and are timed. The serial
 * share is the time outside loops of two tasks or more. At best, a loop takes as long as its longest task or an Nth of
 * them all: that leaves out the cost of waking threads and of sharing memory. */
#include "nn.h"

#include <math.h>
#include <time.h>

typedef void task_function(void *data, int64_t index, int thread);
void timed_parallel(nn_context *context, int64_t count, task_function *task, void *data) __asm__("__wrap_nn_parallel");

static double started_s, in_loops_s, at_best_s;
static int threads;
static bool is_in_loop;

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void timed_parallel(nn_context *context, int64_t count, task_function *task, void *data)
{
    if (is_in_loop || count < 2) {
        for (int64_t i = 0; i < count; i++)
            task(data, i, 0);
        return;
    }
    threads = nn_thread_count(context);
    is_in_loop = true;
    const double first_s = now_s();
    double latest_s = first_s;
    double longest_s = 0;
    for (int64_t i = 0; i < count; i++) {
        task(data, i, 0);
        const double before_s = latest_s;
        latest_s = now_s();
        longest_s = fmax(longest_s, latest_s - before_s);
    }
    is_in_loop = false;
    in_loops_s += latest_s - first_s;
    at_best_s += fmax(longest_s, (latest_s - first_s) / threads);
}

[[gnu::constructor]] static void start(void)
{
    started_s = now_s();
}

[[gnu::destructor]] static void report(void)
{
    const double all_s = now_s() - started_s;
    const double serial_s = all_s - in_loops_s;
    fprintf(stderr, "%.1f s on one core, %.1f %% of it serial; at best %.1f times as fast on %d\n", all_s,
            100 * serial_s / all_s, all_s / (serial_s + at_best_s), threads);
}
