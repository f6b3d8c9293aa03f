/* tsg as a guest in a host program: its threads, its process-wide state and its wish to stop. For the race detector. */
#include "tsg/support/models.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdcountof.h>
#include <stdlib.h>
#include <string.h>

static constexpr int trip_count = 300;

typedef struct host {
    nn_context *context;
    tsg_trips *trips;
    tsg_map *map;
    const char *cancel_in; /* A stage. */
    int reports_after_cancel;
    bool cancelled;
} host;

static host the_host;

static bool on_progress(void *user, const nn_progress *progress)
{
    host *h = user;
    h->reports_after_cancel += h->cancelled;
    h->cancelled |= h->cancel_in && strcmp(progress->stage, h->cancel_in) == 0;
    return !h->cancelled;
}

static int start(void **state)
{
    host *h = &the_host;
    enter_scratch(state);
    assert_int_equal(nn_context_create(&(nn_context_options){3, .progress = on_progress, .user = h}, &h->context),
                     NN_OK);
    make_small_town(h->context, &h->trips, &h->map);
    return 0;
}

static int stop(void **state)
{
    tsg_map_destroy(the_host.map);
    tsg_trips_destroy(the_host.trips);
    nn_context_destroy(the_host.context);
    return leave_scratch(state);
}

static tsg_train_options brief(const char *preset)
{
    static const char *const small[] = {"grid=8", "stage1.generator_width=2", "stage1.critic_width=2"};
    tsg_train_options options = brief_training();
    options.effort = 0.0005;
    if (strcmp(preset, "paper") == 0)
        return (tsg_train_options){preset, .effort = options.effort, small, countof(small)};
    return options;
}

typedef struct worker {
    const tsg_model *model;
    uint64_t seed, hash;
    nn_status status;
    pthread_t thread;
} worker;

static void *sample(void *data)
{
    worker *w = data;
    tsg_sampler *sampler = nullptr;
    w->status = tsg_sampler_create(w->model, &(tsg_sample_options){.seed = w->seed}, &sampler);
    for (int i = 0; i < trip_count && w->status == NN_OK; i++) {
        tsg_trip trip = {};
        w->status = tsg_sampler_next(sampler, &trip);
        w->hash = hash_trip(w->hash, &trip);
    }
    tsg_sampler_destroy(sampler);
    return nullptr;
}

static void check_threads_share(const char *preset, const tsg_map *map)
{
    const host *h = &the_host;
    const tsg_train_options options = brief(preset);
    tsg_model *model = nullptr;
    assert_ok(h->context, tsg_train(h->context, h->trips, map, &options, &model));
    worker workers[] = {{model, .seed = 1}, {model, .seed = 2}, {model, .seed = 1}};
    for (worker *w = workers; w < workers + countof(workers); w++)
        assert_int_equal(pthread_create(&w->thread, nullptr, sample, w), 0);
    for (worker *w = workers; w < workers + countof(workers); w++) {
        pthread_join(w->thread, nullptr);
        assert_ok(h->context, w->status);
    }
    worker alone = {model, .seed = 1};
    sample(&alone);
    assert_true(workers[0].hash == alone.hash && workers[2].hash == alone.hash && workers[1].hash != alone.hash);
    tsg_model_destroy(model);
}

static void threads_share_a_model_of_each_preset(void **)
{
    check_threads_share("default", nullptr);
    check_threads_share("paper", the_host.map);
}

static void each_stage_can_be_cancelled(void **)
{
    host *h = &the_host;
    const tsg_train_options options = brief("default");
    const char *const stages[] = {"matching", "stage 1", "stage 2", "link"};
    for (size_t i = 0; i < countof(stages); i++) {
        tsg_model *model = nullptr;
        h->cancel_in = stages[i];
        assert_int_equal(tsg_train(h->context, h->trips, h->map, &options, &model), NN_CANCELLED);
        assert_null(model);
        assert_int_equal(h->reports_after_cancel, 0);
        h->cancel_in = nullptr;
        h->cancelled = false;
    }
}

typedef struct process_state {
    char locale[256];
    locale_t thread_locale;
    sigset_t blocked;
    void (*handlers[NSIG])(int);
    femode_t floating_point;
} process_state;

static void note_state(process_state *state)
{
    memset(state, 0, sizeof *state);
    snprintf(state->locale, sizeof state->locale, "%s", setlocale(LC_ALL, nullptr));
    state->thread_locale = uselocale((locale_t)0);
    pthread_sigmask(SIG_SETMASK, nullptr, &state->blocked);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {};
        sigaction(number, nullptr, &action);
        state->handlers[number] = action.sa_handler;
    }
    feclearexcept(FE_ALL_EXCEPT); /* On x86 the mode shares its register with these flags. */
    fegetmode(&state->floating_point);
}

static void do_everything(void)
{
    nn_context *context = nullptr;
    assert_int_equal(nn_context_create(&(nn_context_options){.threads = 2}, &context), NN_OK);
    tsg_trips *trips = nullptr;
    tsg_model *model = nullptr;
    tsg_evaluation *evaluation = nullptr;
    const tsg_train_options options = brief("default");
    const tsg_read_options reading = {.timezone = "Europe/Lisbon"};
    tsg_map *map = read_map(context, "town.osm", nullptr);
    assert_ok(context, tsg_trips_read(context, (const char *[]){"real.csv"}, 1, &reading, &trips));
    assert_ok(context, tsg_train(context, trips, map, &options, &model));
    worker w = {.model = model};
    sample(&w);
    assert_ok(context, w.status);
    assert_ok(context, tsg_draw(context, map, &(tsg_panel){.trips = trips}, 1, nullptr, "trips.png"));
    tsg_trips *rest = nullptr;
    tsg_trips *held = nullptr;
    assert_ok(context, tsg_trips_hold_out(trips, 0, &rest, &held));
    assert_ok(context, tsg_evaluate(context, &(tsg_candidate){.trips = held}, 1, held,
                                    &(tsg_eval_options){.train = rest, .map = map}, &evaluation));
    assert_ok(context, tsg_evaluation_report(evaluation, "report.html"));
    tsg_evaluation_destroy(evaluation);
    tsg_trips_destroy(held);
    tsg_trips_destroy(rest);
    tsg_model_destroy(model);
    tsg_trips_destroy(trips);
    tsg_map_destroy(map);
    nn_context_destroy(context);
}

static void the_hosts_state_is_left_alone(void **)
{
    assert_non_null(setlocale(LC_ALL, "C.UTF-8"));
    srandom(7);
    const long expected = random();
    srandom(7);
    process_state before;
    process_state after;
    note_state(&before);
    do_everything();
    note_state(&after);
    assert_memory_equal(&before, &after, sizeof before);
    assert_int_equal(random(), expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_a_model_of_each_preset),
        cmocka_unit_test(each_stage_can_be_cancelled),
        cmocka_unit_test(the_hosts_state_is_left_alone),
    };
    return cmocka_run_group_tests(tests, start, stop);
}
