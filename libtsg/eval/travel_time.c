#include "eval/travel_time.h"

#include "eval/learner.h"

static constexpr int width = 4 * 3 + 4 + 4 * 2; /* The ends' coordinates, the line between them, and the departure. */
static constexpr size_t most_trips = 20'000;

static float *add_wave(float *f, double turns)
{
    *f++ = (float)cos(2 * M_PI * turns);
    *f++ = (float)sin(2 * M_PI * turns);
    return f;
}

/* The numbers bring each feature to about ± 1 for the trips of a city. */
static void describe(const tsg_gauge *gauge, const tsg_course *course, float *f)
{
    const tsg_frame *frame = &gauge->frame;
    for (int end = 0; end < 2; end++) {
        const double shares[] = {course->ends[end].x_m / frame->width_m, course->ends[end].y_m / frame->height_m};
        for (int axis = 0; axis < 2; axis++) {
            *f++ = (float)(6 * shares[axis] - 3);
            f = add_wave(f, 2 * shares[axis]);
        }
    }
    const float span = tsg_distance(course->ends[0], course->ends[1]) / (float)fmax(frame->width_m, frame->height_m);
    const tsg_point heading = tsg_heading(course->ends[0], course->ends[1]);
    *f++ = 8 * span - 1;
    *f++ = logf(span + 0.005F) + 2;
    *f++ = heading.x_m / 2;
    *f++ = heading.y_m / 2;
    const double days = course->departure_s / 86'400;
    f = add_wave(f, days);
    f = add_wave(f, 2 * days);
    f = add_wave(f, days / 7);
    add_wave(f, 2 * days / 7);
}

/* Its targets are logarithms of durations in steps, less `usual`. */
static nn_status tabulate(tsg_arena *scratch, const tsg_gauge *gauge, tsg_courses courses, float usual, tsg_rows *rows)
{
    float *features = nullptr;
    float *targets = nullptr;
    TSG_TAKE(scratch, features, courses.count * width);
    TSG_TAKE(scratch, targets, courses.count);
    for (size_t i = 0; i < courses.count; i++) {
        describe(gauge, &courses.at[i], features + i * width);
        targets[i] = logf((float)courses.at[i].count - 1) - usual;
    }
    *rows = (tsg_rows){features, targets, courses.count};
    return NN_OK;
}

static nn_status measure(tsg_arena *scratch, const tsg_gauge *gauge, tsg_courses taught, tsg_courses tested,
                         uint64_t seed, double *error_s)
{
    float usual = 0;
    for (size_t i = 0; i < taught.count; i++)
        usual += logf((float)taught.at[i].count - 1) / (float)taught.count;
    tsg_exercise exercise = {"learning travel times", seed, .width = width};
    float *guesses = nullptr;
    TSG_TAKE(scratch, guesses, tested.count);
    NN_TRY(tabulate(scratch, gauge, taught, usual, &exercise.taught));
    NN_TRY(tabulate(scratch, gauge, tested, usual, &exercise.asked));
    NN_TRY(tsg_learn_and_guess(scratch->context, &exercise, guesses));
    constexpr double wildest_guess = 10; /* Keeps the exponential finite. */
    *error_s = 0;
    for (size_t i = 0; i < tested.count; i++)
        *error_s += fabs(exp(fmin(guesses[i], wildest_guess) + usual) - (tested.at[i].count - 1));
    *error_s *= gauge->step_s / (double)tested.count;
    return NN_OK;
}

nn_status tsg_travel_time_error(nn_context *context, const tsg_gauge *gauge, tsg_courses taught, tsg_courses tested,
                                uint64_t seed, double *error_s)
{
    tsg_arena scratch = {.context = context};
    const nn_status status = measure(&scratch, gauge, tsg_first_courses(taught, most_trips),
                                     tsg_first_courses(tested, most_trips), seed, error_s);
    tsg_arena_free(&scratch);
    return status;
}
