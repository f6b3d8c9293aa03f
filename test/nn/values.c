/* What each op means, on numbers that can be checked on paper. */
#include "nn/support/rig.h"

#include <math.h>
#include <stdlib.h>

/* 0, 1, 2, ... in this shape. */
static nn_value counting(nn_graph *g, nn_shape shape)
{
    return nn_reshape(g, nn_range(g, nn_shape_size(shape)), shape);
}

static nn_value signs(rig *r)
{
    return tensor_of(r, "signs", NN_SHAPE(3), -1.5F, 0, 2);
}

static void arithmetic(void **state)
{
    rig *r = *state;
    assert_values(r, nn_sub(r->g, counting(r->g, NN_SHAPE(2, 1)), signs(r)), 1.5, 0, -2, 2.5, 1, -1);
    assert_values(r, nn_div(r->g, signs(r), nn_constant(r->g, 4)), -0.375, 0, 0.5);
    assert_values(r, nn_maximum(r->g, signs(r), nn_range(r->g, 3)), 0, 1, 2);
    assert_values(r, nn_minimum(r->g, signs(r), nn_range(r->g, 3)), -1.5, 0, 2);
    assert_values(r, nn_greater(r->g, signs(r), nn_constant(r->g, 0)), 0, 0, 1);
    assert_values(r, nn_clamp(r->g, signs(r), -1, 1), -1, 0, 1);
    assert_values(r, nn_floor(r->g, signs(r)), -2, 0, 2);
    assert_values(r, nn_abs(r->g, signs(r)), 1.5, 0, 2);
    assert_values(r, nn_sqrt(r->g, nn_square(r->g, signs(r))), 1.5, 0, 2);
    assert_values(r, nn_leaky_relu(r->g, signs(r), 0.2), -0.3, 0, 2);
    assert_values(r, nn_relu(r->g, tensor_of(r, "masked", NN_SHAPE(2), -INFINITY, 1)), 0, 1);
    assert_values(r, nn_lerp(r->g, signs(r), nn_range(r->g, 3), nn_constant(r->g, 0.25)), -1.125, 0.25, 2);
}

static void rearranging(void **state)
{
    rig *r = *state;
    const nn_shape shape = NN_SHAPE(2, 3);
    assert_values(r, nn_permute(r->g, counting(r->g, shape), (int[]){1, 0}), 0, 3, 1, 4, 2, 5);
    assert_values(r, nn_slice(r->g, counting(r->g, shape), -1, 1, 2), 1, 2, 4, 5);
    const nn_value parts[] = {counting(r->g, shape), counting(r->g, NN_SHAPE(2, 1))};
    assert_values(r, nn_concat(r->g, parts, 2, 1), 0, 1, 2, 0, 3, 4, 5, 1);
    const nn_value rows = tensor_of(r, "rows", NN_SHAPE(4), 1, 2, -1, NAN);
    assert_values(r, nn_gather(r->g, counting(r->g, NN_SHAPE(2, 2)), rows), 2, 3, 0, 0, 0, 0, 0, 0);
}

static void reductions(void **state)
{
    rig *r = *state;
    const nn_shape shape = NN_SHAPE(2, 3);
    assert_values(r, nn_mean(r->g, counting(r->g, shape)), 2.5);
    assert_values(r, nn_sum_axis(r->g, counting(r->g, shape), 0), 3, 5, 7);
    assert_values(r, nn_mean_axis(r->g, counting(r->g, shape), 1), 1, 4);
    assert_values(r, nn_max_axis(r->g, nn_neg(r->g, counting(r->g, shape)), 1), 0, -3);
    assert_values(r, nn_sample_norm(r->g, counting(r->g, shape)), sqrt(5), sqrt(50));
    assert_values(r, nn_matmul(r->g, counting(r->g, shape), counting(r->g, NN_SHAPE(3, 2))), 10, 13, 28, 40);
}

static void pictures(void **state)
{
    rig *r = *state;
    const nn_shape shape = NN_SHAPE(1, 3, 4, 1);
    assert_values(r, nn_average_pool(r->g, counting(r->g, shape), 2), 2.5, 4.5);
    assert_values(r, nn_max_pool(r->g, counting(r->g, shape), 2), 5, 7);
    assert_values(r, nn_upsample(r->g, counting(r->g, NN_SHAPE(1, 1, 2, 1)), 2), 0, 0, 1, 1, 0, 0, 1, 1);

    /* The second point is half outside, and the third is far away. */
    const nn_shape three = NN_SHAPE(1, 3, 2);
    nn_value points = tensor_of(r, "points", three, 0.25F, 0.5F, 2.5F, 0, -40, 1e9F);
    const nn_value weights = tensor_of(r, "weights", NN_SHAPE(1, 3), 8, 10, 100);
    assert_values(r, nn_splat(r->g, points, weights, 2, 3), 3, 1, 5, 3, 1, 0);
    points = nn_parameter(r->g, "points", three, 0, 0);
    assert_values(r, nn_interpolate(r->g, counting(r->g, NN_SHAPE(1, 2, 3, 1)), points), 1.75, 1, 0);
}

static void dropout_keeps_the_mean(void **state)
{
    rig *r = *state;
    constexpr int count = 10'000;
    nn_output(r->g, "y", nn_dropout(r->g, nn_broadcast(r->g, nn_constant(r->g, 3), NN_SHAPE(100, 100)), 0.25));
    rig_compile(r, false);
    rig_run(r);
    double *y = rig_read(r, "y", count);
    int zeros = 0;
    for (int i = 0; i < count; i++) {
        assert_true(y[i] == 0 || fabs(y[i] - 4) < 1e-5);
        zeros += y[i] == 0;
    }
    free(y);
    assert_in_range(zeros, 2350, 2650);
    rig_new_graph(r);
    assert_values(r, nn_dropout(r->g, signs(r), 0), -1.5, 0, 2);
    nn_dropout(r->g, signs(r), 1);
    assert_refused(r, nn_compile(r->g, nullptr, &r->program), NN_ERROR_ARGUMENT, "a rate of 1 is not");
}

static void softmax_and_losses(void **state)
{
    rig *r = *state;
    const nn_shape pairs = NN_SHAPE(2, 2);
    assert_values(r, nn_softmax(r->g, tensor_of(r, "logits", pairs, 0, logf(3), 500, 500)), 0.25, 0.75, 0.5, 0.5);
    const nn_value classes = tensor_of(r, "classes", NN_SHAPE(2), 1, 0);
    assert_values(r, nn_cross_entropy(r->g, nn_parameter(r->g, "logits", pairs, 0, 0), classes), -log(0.75 * 0.5) / 2);
    const nn_value sure = tensor_of(r, "sure", NN_SHAPE(2), 0, -200);
    assert_values(r, nn_binary_cross_entropy(r->g, sure, nn_constant(r->g, 1)), (log(2) + 200) / 2);
    assert_values(r, nn_mse(r->g, signs(r), nn_range(r->g, 3)), 3.25 / 3);
    assert_values(r, nn_mae(r->g, signs(r), nn_range(r->g, 3)), 2.5 / 3);
    const double unit = 1 / sqrt(2. / 3 + 1e-5);
    assert_values(r, nn_layer_norm(r->g, "norm", counting(r->g, NN_SHAPE(2, 3))), -unit, 0, unit, -unit, 0, unit);
}

static void a_masked_class_costs_nothing(void **state)
{
    rig *r = *state;
    const nn_shape shape = NN_SHAPE(1, 3);
    nn_value logits = tensor_of(r, "logits", shape, 0, -INFINITY, logf(3));
    assert_values(r, nn_cross_entropy(r->g, logits, nn_range(r->g, 1)), log(4));
    logits = nn_parameter(r->g, "logits", shape, 0, 0);
    assert_values(r, nn_grad(r->g, nn_cross_entropy(r->g, logits, nn_range(r->g, 1)), logits), -0.75, 0, 0.75);
}

static void adam_clips_and_the_average_follows(void **state)
{
    rig *r = *state;
    const nn_value w = tensor_of(r, "net.w", NN_SHAPE(2), 0, 0);
    const nn_value fixed = tensor_of(r, "network.w", NN_SHAPE(2), 3, 4);
    /* The gradient (3, 4) is clipped to (0.6, 0.8). With epsilon = 1, a step is then (0.6 / 1.6, 0.8 / 1.8). */
    const nn_adam_options options = {.beta1 = 0, .beta2 = 0.9, .epsilon = 1, .clip_norm = 1};
    nn_output(r->g, "norm", nn_adam(r->g, nn_sum(r->g, nn_mul(r->g, w, fixed)), "net", nn_constant(r->g, 1), options));
    nn_average_weights(r->g, "net", 0.5);
    rig_compile(r, false);
    rig_run(r);
    rig_run(r);
    double norm = 0;
    assert_ok(r, nn_read_f64(r->workspace, "norm", &norm, 1));
    assert_close("norm", &norm, &(double){5}, 1, 1e-6);
    rig_new_graph(r);
    assert_values(r, nn_parameter(r->g, "net.w", NN_SHAPE(2), 0, 0), -2 * 0.6 / 1.6, -2 * 0.8 / 1.8);
    assert_values(r, nn_parameter(r->g, "network.w", NN_SHAPE(2), 0, 0), 3, 4);
    nn_enter(r->g, "average");
    const double steps = (1 * 0.5 + 2 * 1) / 1.5;
    assert_values(r, nn_parameter(r->g, "net.w", NN_SHAPE(2), 0, 0), -steps * 0.6 / 1.6, -steps * 0.8 / 1.8);
}

static double *drawn(rig *r, int64_t samples, nn_draw draw, const char *which)
{
    nn_output(r->g, "normal", nn_normal(r->g, NN_SHAPE(samples, 100)));
    nn_output(r->g, "other", nn_normal(r->g, NN_SHAPE(samples, 100)));
    nn_output(r->g, "uniform", nn_uniform(r->g, NN_SHAPE(samples, 100)));
    rig_compile(r, false);
    assert_ok(r, nn_run(r->workspace, draw));
    double *values = rig_read(r, which, samples * 100);
    rig_new_graph(r);
    return values;
}

static double mean_product(const double *a, const double *b, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * (b ? b[i] : 1);
    return sum / count;
}

static void random_values_are_independent_and_repeatable(void **state)
{
    rig *r = *state;
    constexpr int count = 100'000;
    double *sets[] = {drawn(r, 1000, (nn_draw){1, 2, 0}, "normal"),  drawn(r, 1000, (nn_draw){1, 2, 0}, "other"),
                      drawn(r, 1000, (nn_draw){1, 3, 0}, "normal"),  drawn(r, 1000, (nn_draw){2, 2, 0}, "normal"),
                      drawn(r, 1000, (nn_draw){1, 2, 0}, "uniform"), drawn(r, 3, (nn_draw){1, 2, 41}, "normal")};
    const double moments[] = {mean_product(sets[0], nullptr, count), mean_product(sets[0], sets[0], count),
                              mean_product(sets[0], sets[1], count), mean_product(sets[0], sets[2], count),
                              mean_product(sets[0], sets[3], count), mean_product(sets[0], sets[0] + 1, count - 1),
                              mean_product(sets[4], nullptr, count), mean_product(sets[4], sets[4], count)};
    assert_close("moments", moments, (double[]){0, 1, 0, 0, 0, 0, 0.5, 1. / 3}, LENGTH(moments), 0.015);
    assert_close("the same samples in another batch", sets[5], sets[0] + 4100, 300, 0);
    for (size_t i = 0; i < LENGTH(sets); i++)
        free(sets[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(arithmetic),
        RIG_TEST(rearranging),
        RIG_TEST(reductions),
        RIG_TEST(pictures),
        RIG_TEST(dropout_keeps_the_mean),
        RIG_TEST(softmax_and_losses),
        RIG_TEST(a_masked_class_costs_nothing),
        RIG_TEST(adam_clips_and_the_average_follows),
        RIG_TEST(random_values_are_independent_and_repeatable),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
