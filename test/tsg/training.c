/* The training loop, its schedule, and the adversarial losses. */
#include "train/loop.h"
#include "train/losses.h"
#include "train/network.h"
#include "tsg/support/maps.h"

#include <math.h>

typedef struct lesson {
    float target;
    int feeds;
    uint64_t keys[64];
} lesson;

static void build_fit(nn_graph *g, nn_value rate, const void *)
{
    const nn_value guess = nn_parameter(g, "guess", NN_SHAPE(1), 0, 0);
    const nn_value loss = nn_mse(g, guess, nn_input(g, "target", NN_SHAPE(1)));
    nn_adam(g, loss, "", rate, (nn_adam_options){.beta1 = 0.5, .beta2 = 0.9});
    nn_output(g, "loss", loss);
}

static nn_status feed_target(nn_workspace *workspace, uint64_t key, void *data)
{
    lesson *l = data;
    l->keys[l->feeds++] = key;
    return nn_write(workspace, "target", &l->target, 1);
}

/* 20 steps of 3 updates. */
static nn_status fit(nn_context *context, lesson *l, float *guess)
{
    tsg_training training = {
        .stage = "fit",
        .steps = 20,
        .schedule = {.decay_share = 0.5},
        .updates = {{.build = build_fit, .feed = feed_target, .repeats = 3, .rate = 0.1, .measures = {"loss"}}},
        .data = l};
    NN_TRY(nn_store_create(context, NN_CPU, 0, &training.store));
    nn_status status = tsg_run_training(context, &training);
    if (status == NN_OK)
        status = nn_store_get(training.store, "guess", guess, 1);
    nn_store_destroy(training.store);
    return status;
}

static void the_loop_descends_and_feeds_each_update_afresh(void **state)
{
    lesson l = {.target = 2};
    float guess = 0;
    assert_ok(*state, fit(*state, &l, &guess));
    assert_float_equal(guess, 2, 0.02);
    assert_int_equal(l.feeds, 60);
    for (int i = 0; i < l.feeds; i++)
        for (int j = 0; j < i; j++)
            assert_true(l.keys[i] != l.keys[j]);
}

static void divergence_stops_the_loop_with_its_cause(void **state)
{
    float guess = 0;
    assert_refused(*state, fit(*state, &(lesson){.target = 1e30F}, &guess), "fit diverged at step 1: loss");
}

static bool cancel_at_step_five(void *, const nn_progress *progress)
{
    assert_int_equal(progress->total, 20);
    assert_int_equal(progress->measure_count, 1);
    assert_string_equal(progress->measures[0].name, "loss");
    return progress->done < 5;
}

static void progress_can_cancel(void **)
{
    nn_context *context = nullptr;
    assert_int_equal(nn_context_create(&(nn_context_options){.threads = 1, .progress = cancel_at_step_five}, &context),
                     NN_OK);
    lesson l = {.target = 2};
    float guess = 0;
    assert_int_equal(fit(context, &l, &guess), NN_CANCELLED);
    assert_int_equal(l.feeds, 15);
    nn_context_destroy(context);
}

static void rates_hold_and_then_fall(void **)
{
    const tsg_schedule schedule = {.decay_share = 0.4, .last_factor = 0.2};
    assert_true(tsg_schedule_factor(schedule, 0, 100) == 1 && tsg_schedule_factor(schedule, 60, 100) == 1);
    assert_float_equal(tsg_schedule_factor(schedule, 80, 100), 0.6, 1e-6);
    assert_true(tsg_schedule_factor((tsg_schedule){}, 99, 100) == 1);
    assert_int_equal(tsg_scaled_steps(1000, 0.05), 50);
    assert_int_equal(tsg_scaled_steps(1000, 1e-9), 1);
}

/* D(x) = x1 + x2 + x3 + x4, whose gradient has the length 2 everywhere. */
static nn_value sum_of_values(nn_graph *g, nn_value samples, const void *)
{
    return nn_sum_axis(g, samples, 1);
}

static void build_losses(nn_graph *g, const void *)
{
    const nn_value real = nn_broadcast(g, nn_constant(g, 2), NN_SHAPE(3, 4));
    const nn_value fake = nn_broadcast(g, nn_constant(g, 0.5), NN_SHAPE(3, 4));
    const tsg_critic critic = {.score = sum_of_values};
    const tsg_wasserstein_loss wasserstein = tsg_wasserstein_critic_loss(g, critic, real, fake, 10);
    nn_output(g, "distance", wasserstein.distance);
    nn_output(g, "penalty", wasserstein.penalty);
    nn_output(g, "critic", wasserstein.loss);
    nn_output(g, "generator", tsg_wasserstein_generator_loss(g, critic, fake));
    nn_output(g, "discriminator", tsg_discriminator_loss(g, real, fake));
    nn_output(g, "adversarial", tsg_adversarial_loss(g, fake));
}

static void the_losses_equal_their_equations(void **state)
{
    const double d_real = 1 / (1 + exp(-2));
    const double d_fake = 1 / (1 + exp(-0.5));
    const nn_measure expected[] = {{"distance", 8 - 2},
                                   {"penalty", (2 - 1) * (2 - 1)},
                                   {"critic", 2 - 8 + 10},
                                   {"generator", -2},
                                   {"discriminator", -log(1 - d_fake) - log(d_real)},
                                   {"adversarial", log(1 - d_fake)}};
    nn_store *store = nullptr;
    tsg_network network;
    assert_ok(*state, nn_store_create(*state, NN_CPU, 0, &store));
    assert_ok(*state, tsg_network_open(store, build_losses, nullptr, &network));
    assert_ok(*state, nn_run(network.workspace, (nn_draw){}));
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        double value = 0;
        assert_ok(*state, nn_read_f64(network.workspace, expected[i].name, &value, 1));
        assert_float_equal(value, expected[i].value, 1e-4);
    }
    tsg_network_close(&network);
    nn_store_destroy(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_loop_descends_and_feeds_each_update_afresh),
        cmocka_unit_test(divergence_stops_the_loop_with_its_cause),
        cmocka_unit_test(progress_can_cancel),
        cmocka_unit_test(rates_hold_and_then_fall),
        cmocka_unit_test(the_losses_equal_their_equations),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
