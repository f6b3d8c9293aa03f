/* Trains on trips in the host's own memory, with no map, and then samples on several threads from the one model. */
#include <tsg.h>

#include <math.h>
#include <pthread.h>
#include <time.h>

enum { fix_count = 30, thread_count = 3 };

/* Eleven vans drive on a ring road, each time from one of four depots to the next. */
static nn_status add_trips(tsg_builder *builder)
{
    for (int trip = 0; trip < 480; trip++) {
        tsg_fix fixes[fix_count];
        for (int i = 0; i < fix_count; i++) {
            const double angle = 1.5708 * (trip % 4 + i / (fix_count - 1.));
            fixes[i] = (tsg_fix){1.8e9 + 360 * trip + 5 * i, -20 + 0.014 * cos(angle), 45 + 0.01 * sin(angle)};
        }
        const char van[] = {(char)('A' + trip % 11), 0};
        NN_TRY(tsg_builder_add(builder, &(tsg_trip){van, fixes, fix_count}));
    }
    return NN_OK;
}

static nn_status learn(nn_context *context, tsg_model **model)
{
    tsg_builder *builder = nullptr;
    tsg_trips *trips = nullptr;
    NN_TRY(tsg_builder_create(context, nullptr, &builder));
    nn_status status = add_trips(builder);
    if (status == NN_OK)
        status = tsg_builder_finish(builder, &trips);
    if (status == NN_OK)
        status = tsg_train(context, trips, nullptr, &(tsg_train_options){.effort = 0.03}, model);
    tsg_trips_destroy(trips);
    tsg_builder_destroy(builder);
    return status;
}

typedef struct worker {
    nn_context *context;
    const tsg_model *model;
    uint64_t seed;
    pthread_t thread;
    nn_status status;
} worker;

/* The threads share the model, and each has a sampler of its own. */
static void *work(void *data)
{
    worker *w = data;
    tsg_sampler *sampler = nullptr;
    tsg_trip trip = {};
    w->status = tsg_sampler_create(w->model, &(tsg_sample_options){.seed = w->seed}, &sampler);
    if (w->status == NN_OK)
        w->status = tsg_sampler_next(sampler, &trip);
    if (w->status == NN_OK)
        printf("A trip of %zu fixes from %.5f, %.5f\n", trip.fix_count, trip.fixes[0].lon, trip.fixes[0].lat);
    else
        fprintf(stderr, "learn: %s\n", nn_error(w->context));
    tsg_sampler_destroy(sampler);
    return nullptr;
}

/* Returning false cancels the training. */
static bool on_progress(void *deadline, const nn_progress *progress)
{
    if (progress->message)
        puts(progress->message);
    return time(nullptr) < *(const time_t *)deadline;
}

int main(void)
{
    time_t deadline = time(nullptr) + 600;
    nn_context *context = nullptr;
    if (nn_context_create(&(nn_context_options){.threads = 2, .progress = on_progress, .user = &deadline}, &context))
        return 1;
    tsg_model *model = nullptr;
    bool failed = learn(context, &model) != NN_OK;
    if (failed)
        fprintf(stderr, "learn: %s\n", nn_error(context));
    worker workers[thread_count];
    int started = 0;
    for (; !failed && started < thread_count; started += !failed) {
        workers[started] = (worker){context, model, .seed = (uint64_t)started};
        failed = pthread_create(&workers[started].thread, nullptr, work, &workers[started]) != 0;
    }
    for (int i = 0; i < started; i++)
        failed |= pthread_join(workers[i].thread, nullptr) != 0 || workers[i].status != NN_OK;
    tsg_model_destroy(model);
    nn_context_destroy(context);
    return failed;
}
