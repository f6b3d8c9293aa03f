/* It sees each trip's shape, its departure, and the spread of its steps, changes of speed, turns, stops and distances
 * to the road. Every point is first moved by about a metre: real coordinates are often rounded to a lattice, which
 * would give them away and means nothing. */
#include "eval/classifier.h"

#include "eval/learner.h"
#include "eval/rounds.h"
#include "eval/statistics.h"
#include "train/random.h"

#include <stdcountof.h>
#include <string.h>

static constexpr float jitter_m = 1;
static constexpr int shape_points = 5;
static constexpr double quantiles[] = {0, 0.1, 0.5, 0.9, 1};
/* A row of features: the shape, 5 measures of the whole trip, 5 single steps, 2 waves of time, and then 5 spreads. */
static constexpr size_t width = 2 * shape_points + 5 + 5 + 2 * 2 + 5 * countof(quantiles);
static constexpr size_t fold_count = 3;

typedef struct table {
    const tsg_ground *ground;
    const tsg_courses *sets;
    uint64_t seed;
    size_t count, longest;
    /* The rows are the two sets' trips in turn, and then all again, so that any folds lie together. */
    float *features;   /* (2 count, width) */
    float *targets;    /* (2 count): a row's set. */
    tsg_point *points; /* (threads, longest) */
    float *values;     /* (threads, longest) */
} table;

static float *add_spread(float *f, float values[], size_t count)
{
    tsg_sort_floats(values, count);
    for (size_t i = 0; i < countof(quantiles); i++)
        *f++ = log1pf(tsg_quantile(values, count, quantiles[i]));
    return f;
}

static void add_spreads(float *f, const tsg_ground *ground, const tsg_course *course, float values[])
{
    const int steps = course->count - 1;
    for (int i = 0; i < steps; i++)
        values[i] = tsg_step_m(course, i);
    f = add_spread(f, values, (size_t)steps);
    size_t count = 0;
    for (int i = 0; i + 1 < steps; i++)
        values[count++] = fabsf(tsg_step_m(course, i + 1) - tsg_step_m(course, i));
    f = add_spread(f, values, count);
    count = 0;
    for (int i = 0; i + 1 < steps; i++) {
        values[count] = tsg_turn_degrees(course, i);
        count += values[count] >= 0;
    }
    f = add_spread(f, values, count);
    count = 0;
    for (int step = 0, stop = 0; (stop = tsg_next_stop(course, &step)) > 0;)
        values[count++] = (float)stop;
    f = add_spread(f, values, count);
    for (count = 0; ground && count < (size_t)course->count; count++)
        values[count] = tsg_distance_to_road(ground, course->points[count]);
    add_spread(f, values, count);
}

static float *add_outline(float *f, const tsg_course *course)
{
    tsg_point shape[shape_points];
    tsg_points_along(course, shape_points, shape);
    for (int i = 0; i < shape_points; i++) {
        *f++ = shape[i].x_m;
        *f++ = shape[i].y_m;
    }
    const int steps = course->count - 1;
    int standing = 0;
    for (int step = 0; step < steps;)
        standing += tsg_next_stop(course, &step);
    *f++ = logf((float)steps);
    *f++ = log1pf(course->length_m);
    *f++ = course->length_m / (float)steps;
    *f++ = tsg_distance(shape[0], shape[shape_points - 1]) / tsg_max(course->length_m, 1);
    *f++ = (float)standing / (float)steps;
    const int chosen[] = {0, 1, steps / 2, steps - 2, steps - 1};
    for (size_t i = 0; i < countof(chosen); i++)
        *f++ = log1pf(tsg_step_m(course, chosen[i]));
    const int periods_days[] = {1, 7};
    for (size_t i = 0; i < countof(periods_days); i++) {
        const double angle = 2 * M_PI * course->departure_s / 86'400 / periods_days[i];
        *f++ = (float)cos(angle);
        *f++ = (float)sin(angle);
    }
    return f;
}

static void describe(const table *t, int64_t row, int thread)
{
    tsg_course course = t->sets[row % 2].at[row / 2];
    tsg_point *points = t->points + (size_t)thread * t->longest;
    tsg_random random = {.key = nn_random_bits(t->seed, (uint64_t)row)};
    for (int i = 0; i < course.count; i++) {
        const float radius_m = jitter_m * sqrtf(-2 * logf((float)(1 - tsg_random_unit(&random))));
        const float angle = tsg_random_between(&random, 0, 2 * (float)M_PI);
        points[i] = tsg_plus(course.points[i], radius_m, (tsg_point){cosf(angle), sinf(angle)});
    }
    course.points = points;
    course.length_m = 0;
    for (int i = 0; i + 1 < course.count; i++)
        course.length_m += tsg_step_m(&course, i);
    add_spreads(add_outline(t->features + (size_t)row * width, &course), t->ground, &course,
                t->values + (size_t)thread * t->longest);
    t->targets[row] = (float)(row % 2);
}

static void describe_pair(void *data, int64_t index, int thread)
{
    describe(data, 2 * index, thread);
    describe(data, 2 * index + 1, thread);
}

static void standardise(const table *t)
{
    constexpr float most = 4; /* Standard deviations. */
    for (size_t column = 0; column < width; column++) {
        double mean = 0;
        double variance = 1e-12;
        for (size_t row = 0; row < t->count; row++)
            mean += t->features[row * width + column] / (double)t->count;
        for (size_t row = 0; row < t->count; row++)
            variance += pow(t->features[row * width + column] - mean, 2) / (double)t->count;
        for (float *f = t->features + column; f < t->features + t->count * width; f += width)
            *f = tsg_clamp((float)((*f - mean) / sqrt(variance)), -most, most);
    }
}

/* The first half of `guesses` holds those of a fold's `count` rows. The second is room to part them by set. */
static double auc_of_fold(float guesses[], size_t count)
{
    float *by_set[] = {guesses + count, guesses + count + count / 2};
    for (size_t row = 0; row < count; row++)
        by_set[row % 2][row / 2] = guesses[row];
    return tsg_separation_of(by_set[1], count / 2, by_set[0], count / 2).auc;
}

static nn_status classify(tsg_arena *scratch, table *t, double *auc)
{
    const size_t threads = (size_t)nn_thread_count(scratch->context);
    const size_t fold_size = t->count / fold_count;
    for (size_t row = 0; row < t->count; row++) {
        const size_t count = (size_t)t->sets[row % 2].at[row / 2].count;
        t->longest = count > t->longest ? count : t->longest;
    }
    const tsg_courses first_set = tsg_first_courses(t->sets[0], t->count / 2);
    float *guesses = nullptr;
    TSG_TAKE(scratch, t->features, 2 * t->count * width);
    TSG_TAKE(scratch, t->targets, 2 * t->count);
    TSG_TAKE(scratch, t->points, threads * t->longest);
    TSG_TAKE(scratch, t->values, threads * t->longest);
    TSG_TAKE(scratch, guesses, 2 * fold_size);
    NN_TRY(tsg_for_each_course(scratch->context, "describing trips", first_set, describe_pair, t));
    standardise(t);
    memcpy(t->features + t->count * width, t->features, t->count * width * sizeof *t->features);
    memcpy(t->targets + t->count, t->targets, t->count * sizeof *t->targets);
    *auc = 0;
    for (size_t first = 0; first < t->count; first += fold_size) {
        const size_t rest = first + fold_size;
        const tsg_exercise exercise = {"telling trips apart",
                                       t->seed + first,
                                       width,
                                       true,
                                       {t->features + rest * width, t->targets + rest, t->count - fold_size},
                                       {t->features + first * width, t->targets + first, fold_size}};
        NN_TRY(tsg_learn_and_guess(scratch->context, &exercise, guesses));
        *auc += auc_of_fold(guesses, fold_size) / fold_count;
    }
    return NN_OK;
}

nn_status tsg_classify(nn_context *context, const tsg_ground *ground, const tsg_courses sets[static 2], uint64_t seed,
                       double *auc)
{
    tsg_arena scratch = {.context = context};
    table t = {ground, sets, seed, .count = 2 * (sets[0].count / fold_count * fold_count)};
    const nn_status status = classify(&scratch, &t, auc);
    tsg_arena_free(&scratch);
    return status;
}
