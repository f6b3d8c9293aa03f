#include "eval/traffic.h"

#include "eval/large.h"
#include "eval/rounds.h"
#include "eval/statistics.h"
#include "roads/matcher.h"

/* Of each set. Matching is the slowest part of an evaluation. */
static constexpr size_t most_trips = 8'500;

typedef struct counter {
    tsg_arena arena;
    tsg_matcher matcher;
    tsg_stored_fix *fixes;
    tsg_placed_fix *placed;
    nn_status status;
    char apart[64]; /* Threads write to their own all the time. */
} counter;

typedef struct count {
    const tsg_gauge *gauge;
    const tsg_roads *roads;
    tsg_courses courses;
    int longest;             /* In points. */
    counter *counters;       /* For each thread. */
    _Atomic int32_t *passes; /* For each edge. */
} count;

static nn_status open_counter(const count *job, counter *c)
{
    TSG_TAKE(&c->arena, c->fixes, job->longest);
    TSG_TAKE(&c->arena, c->placed, job->longest);
    return tsg_matcher_open(&c->arena, job->roads, &c->matcher);
}

/* A matcher is as large as the map, so the threads share the work of making them. */
static void prepare(void *data, int64_t index, int)
{
    const count *job = data;
    job->counters[index].status = open_counter(job, &job->counters[index]);
}

static void count_course(void *data, int64_t index, int thread)
{
    const count *job = data;
    const tsg_course *course = &job->courses.at[index];
    counter *c = &job->counters[thread];
    if (c->status != NN_OK)
        return;
    /* As many as have their milliseconds in 32 bits. */
    const int fix_count = (int)fmin(course->count, INT32_MAX / 1000 / job->gauge->step_s);
    for (int i = 0; i < fix_count; i++) {
        double lon = 0;
        double lat = 0;
        tsg_frame_unproject(&job->gauge->frame, course->points[i], &lon, &lat);
        c->fixes[i] =
            (tsg_stored_fix){(int32_t)lrint(lon * tsg_units_per_degree), (int32_t)lrint(lat * tsg_units_per_degree),
                             (int32_t)(i * job->gauge->step_s * 1000)};
    }
    c->status = tsg_match(&c->matcher, &(tsg_stored_trip){.fix_count = fix_count, .fixes = c->fixes}, c->placed);
    for (size_t i = 0; c->status == NN_OK && i < c->matcher.trail.count; i++)
        if (c->matcher.trail.passes[i].edge != tsg_off_road)
            job->passes[c->matcher.trail.passes[i].edge]++;
}

static nn_status count_all(tsg_arena *scratch, count *job, float shares[])
{
    const int threads = nn_thread_count(scratch->context);
    for (size_t i = 0; i < job->courses.count; i++)
        job->longest = job->courses.at[i].count > job->longest ? job->courses.at[i].count : job->longest;
    TSG_TAKE_LARGE(scratch, job->passes, job->roads->edge_count);
    TSG_TAKE(scratch, job->counters, threads);
    for (int i = 0; i < threads; i++)
        job->counters[i].arena.context = scratch->context;
    nn_parallel(scratch->context, threads, prepare, job);
    NN_TRY(tsg_for_each_course(scratch->context, "counting traffic", job->courses, count_course, job));
    for (int i = 0; i < threads; i++)
        NN_TRY(job->counters[i].status);
    for (int edge = 0; edge < job->roads->edge_count; edge++)
        shares[edge] = (float)job->passes[edge] / (float)job->courses.count;
    return NN_OK;
}

static nn_status count_shares(nn_context *context, const tsg_traffic_survey *survey, tsg_courses courses,
                              float shares[])
{
    tsg_arena scratch = {.context = context};
    count job = {survey->gauge, &survey->roads, .courses = tsg_first_courses(courses, most_trips)};
    const nn_status status = count_all(&scratch, &job, shares);
    for (int i = 0; job.counters && i < nn_thread_count(context); i++) {
        tsg_matcher_close(&job.counters[i].matcher);
        tsg_arena_free(&job.counters[i].arena);
    }
    tsg_arena_free(&scratch);
    return status;
}

nn_status tsg_traffic_open(tsg_arena *arena, const tsg_gauge *gauge, const tsg_map *map, tsg_courses real,
                           tsg_traffic_survey *survey)
{
    *survey = (tsg_traffic_survey){.gauge = gauge};
    NN_TRY(nn_archive_create(arena->context, &survey->archive));
    NN_TRY(tsg_roads_build(arena->context, map, &gauge->frame, survey->archive));
    NN_TRY(tsg_roads_open(arena, survey->archive, &gauge->frame, &survey->roads));
    TSG_TAKE(arena, survey->real, survey->roads.edge_count);
    return count_shares(arena->context, survey, real, survey->real);
}

nn_status tsg_traffic_compare(nn_context *context, const tsg_traffic_survey *survey, tsg_courses courses,
                              tsg_traffic_fit *fit)
{
    const size_t edge_count = (size_t)survey->roads.edge_count;
    float *own = nn_alloc(context, 2 * edge_count, sizeof *own);
    if (!own)
        return NN_ERROR_MEMORY;
    float *real = own + edge_count;
    const nn_status status = count_shares(context, survey, courses, own);
    const float trips = (float)tsg_first_courses(courses, most_trips).count;
    size_t used = 0;
    double close = 0;
    for (size_t edge = 0; edge < edge_count; edge++) {
        const float a = trips * own[edge];
        const float b = trips * survey->real[edge];
        if (a + b == 0)
            continue;
        close += 2 * (a - b) * (a - b) / (a + b) < 5 * 5;
        own[used] = a;
        real[used++] = b;
    }
    *fit = (tsg_traffic_fit){tsg_correlation(own, real, used), close / fmax((double)used, 1)};
    nn_free(context, own);
    return status;
}
