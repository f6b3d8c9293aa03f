/* The tuned kernels and the compiler's rewrites against the plain reference, with first and second derivatives. */
#include "nn/support/trial.h"

#include <math.h>
#include <stdlib.h>

static void every_op_agrees(void **)
{
    for (size_t e = 0; e < example_count; e++)
        assert_backends_agree(&examples[e], 1);
}

static int side_for(uint64_t *seed, int kernel, const example *e)
{
    const int least =
        e->build == build_transposed ? (2 * e->padding - kernel + e->stride) / e->stride + 1 : kernel - 2 * e->padding;
    return (least > 1 ? least : 1) + pick(seed, 0, 4);
}

static example odd_convolution(uint64_t seed)
{
    example e = {"convolution", seed % 2 ? build_convolution : build_transposed, 3, .seed = seed};
    e.stride = pick(&seed, 1, 3);
    e.padding = pick(&seed, 0, 3);
    const int rows = pick(&seed, 1, 5);
    const int columns = pick(&seed, 1, 4);
    const int from = pick(&seed, 1, e.seed % 3 ? 5 : 19);
    const int to = pick(&seed, 1, e.seed % 5 ? 5 : 35);
    const int height = side_for(&seed, rows, &e);
    const int width = side_for(&seed, columns, &e);
    e.shapes[0] = NN_SHAPE(pick(&seed, 1, 3), height, width, from);
    e.shapes[1] = e.build == build_transposed ? NN_SHAPE(rows, columns, to, from) : NN_SHAPE(rows, columns, from, to);
    e.shapes[2] = NN_SHAPE(to);
    return e;
}

static void odd_convolutions_agree(void **)
{
    for (uint64_t seed = 0; seed < 120; seed++) {
        const example e = odd_convolution(seed);
        assert_backends_agree(&e, 2 + (int)(seed % 3));
    }
}

/* Large enough for several tasks, passes, panels and partial sums. */
static void large_products_agree(void **)
{
    const example large[] = {
        {"deep",
         build_convolution,
         3,
         {{4, {3, 4, 4, 101}}, {4, {4, 4, 101, 21}}, {1, {21}}},
         .stride = 2,
         .padding = 1},
        {"many pixels", build_convolution, 3, {{4, {3, 23, 21, 3}}, {4, {3, 3, 3, 9}}, {1, {9}}}, .stride = 1},
        {"many taps", build_transposed, 3, {{4, {1, 7, 7, 2}}, {4, {7, 7, 9, 2}}, {1, {9}}}, .stride = 1, .padding = 3},
        {"thin",
         build_transposed,
         3,
         {{4, {2, 11, 11, 9}}, {4, {4, 4, 2, 9}}, {4, {2, 22, 22, 2}}},
         .stride = 2,
         .padding = 1},
        {"wide", build_matmul, 3, .shapes = {{2, {31, 17}}, {2, {17, 601}}, {1, {601}}}},
        {"one row", build_matmul, 3, .shapes = {{2, {1, 811}}, {2, {811, 250}}, {2, {1, 250}}}},
        {"tall", build_matmul, 3, .shapes = {{2, {603, 23}}, {2, {23, 47}}, {2, {603, 47}}}},
        {"batched", build_matmul, 3, .shapes = {{3, {5, 33, 9}}, {3, {5, 9, 70}}, {1, {70}}}},
    };
    for (size_t e = 0; e < LENGTH(large); e++)
        assert_backends_agree(&large[e], 3);
}

/* Keeps some axes of `shape`, and sets the others to 1. */
static nn_shape squeezed(uint64_t *seed, nn_shape shape)
{
    for (int axis = 0; axis < shape.rank; axis++)
        if (pick(seed, 0, 1))
            shape.dim[axis] = 1;
    return shape;
}

static nn_value rotated(nn_graph *g, uint64_t *seed, nn_value x)
{
    const int axis = pick(seed, 0, nn_shape_of(g, x).rank - 1);
    const int length = (int)nn_dim(g, x, axis);
    if (length == 1)
        return x;
    const int cut = pick(seed, 1, length - 1);
    const nn_value tail = nn_slice(g, x, axis, cut, length - cut);
    return nn_concat(g, (nn_value[]){tail, nn_slice(g, x, axis, 0, cut)}, 2, axis);
}

/* A random tangle of smooth element-wise ops, reductions and views. */
static nn_value build_tangle(nn_graph *g, const nn_value x[], const example *self)
{
    constexpr int count = 24;
    uint64_t seed = self->seed;
    nn_value made[count] = {x[0], x[1], x[2]};
    for (int i = max_inputs; i < count; i++) {
        const nn_value a = made[pick(&seed, i - 2, i - 1)];
        const nn_value b = made[pick(&seed, 0, i - 1)];
        const nn_shape shape = squeezed(&seed, nn_shape_of(g, a));
        const double share = (double)nn_shape_size(shape) / (double)nn_shape_size(nn_shape_of(g, a));
        const int swap[] = {0, 2, 1, 3};
        switch (pick(&seed, 0, 7)) {
        case 0: made[i] = nn_scale(g, nn_add(g, a, b), 0.5); break;
        case 1: made[i] = nn_mul(g, nn_sigmoid(g, a), b); break;
        case 2: made[i] = nn_tanh(g, nn_sub(g, b, a)); break;
        case 3: made[i] = nn_scale(g, nn_sum_to(g, a, shape), share); break;
        case 4: made[i] = nn_sin(g, nn_broadcast(g, a, self->shapes[0])); break;
        case 5: made[i] = nn_permute(g, nn_cos(g, nn_permute(g, a, swap)), swap); break;
        case 6: made[i] = nn_mul(g, b, nn_max_axis(g, x[0], pick(&seed, 0, 3))); break;
        default: made[i] = rotated(g, &seed, a); break;
        }
    }
    return nn_add(g, made[count - 1], made[count - 2]);
}

static void random_graphs_agree(void **)
{
    const nn_shape shapes[] = {{4, {2, 3, 4, 5}},  {4, {1, 7, 1, 33}},  {4, {3, 2, 9, 2}},  {4, {2, 1, 3, 17}},
                               {4, {5, 4, 3, 40}}, {4, {3, 1, 1, 700}}, {4, {9, 70, 2, 3}}, {4, {6, 5, 7, 19}}};
    for (uint64_t round = 0; round < 64; round++) {
        uint64_t seed = round;
        /* Most are small, since the reference is slow. */
        const nn_shape shape = shapes[round < 48 ? round % 4 : 4 + round % 4];
        example e = {"tangle", build_tangle, 3, {shape, squeezed(&seed, shape)}, .seed = round};
        e.shapes[2] = squeezed(&seed, shape);
        assert_backends_agree(&e, 3);
    }
}

static void check_function(nn_device device, nn_value (*op)(nn_graph *, nn_value), double (*exact)(double),
                           const float *x, int count, double floor)
{
    rig r;
    if (!rig_open(&r, device, 1))
        return;
    nn_output(r.g, "y", op(r.g, nn_input(r.g, "x", NN_SHAPE(count))));
    rig_compile(&r, false);
    assert_ok(&r, nn_write(r.workspace, "x", x, (size_t)count));
    rig_run(&r);
    double *y = rig_read(&r, "y", count);
    for (int i = 0; i < count; i++) {
        const double expected = (float)exact(x[i]);
        const bool same = y[i] == expected || (isnan(y[i]) && isnan(expected));
        if (!same && !(fabs(y[i] - expected) <= 4e-7 * fabs(expected) + floor))
            fail_msg("at %.9g: %.9g, not %.9g", (double)x[i], y[i], expected);
    }
    free(y);
    rig_close(&r);
}

static double exact_sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static double exact_softplus(double x)
{
    return x > 100 ? x : log1p(exp(x));
}

static void fast_functions_are_accurate_everywhere(void **)
{
    constexpr int moderate = 4000;
    float x[moderate + 10] = {[moderate] = 0, 1, 1e-42F, 88.5F, -88.5F, 1e30F, -1e30F, INFINITY, -INFINITY, NAN};
    for (int i = 0; i < moderate; i++)
        x[i] = (i % 2 ? 1.F : -1.F) * powf(10, 14.F * (float)i / moderate - 9);
    for (size_t d = 0; d < LENGTH(tuned_devices); d++) {
        check_function(tuned_devices[d], nn_exp, exp, x, LENGTH(x), 1e-37);
        check_function(tuned_devices[d], nn_log, log, x, LENGTH(x), 0);
        check_function(tuned_devices[d], nn_tanh, tanh, x, LENGTH(x), 0);
        check_function(tuned_devices[d], nn_sigmoid, exact_sigmoid, x, LENGTH(x), 1e-37);
        check_function(tuned_devices[d], nn_softplus, exact_softplus, x, LENGTH(x), 1e-37);
        check_function(tuned_devices[d], nn_sin, sin, x, moderate, 1e-10);
        check_function(tuned_devices[d], nn_cos, cos, x, moderate, 1e-10);
    }
}

/* The compiler makes the product, the mask and the rectifier one step. */
static void a_products_rectifier_takes_infinities(void **)
{
    const nn_device devices[] = {NN_REFERENCE, NN_CPU_PORTABLE, NN_CPU_AVX2, NN_CPU_AVX512, NN_CUDA};
    for (size_t d = 0; d < LENGTH(devices); d++) {
        rig r;
        if (!rig_open(&r, devices[d], 1))
            continue;
        const nn_value x = tensor_of(&r, "x", NN_SHAPE(1, 1), 2);
        const nn_value sums = nn_matmul(r.g, x, tensor_of(&r, "w", NN_SHAPE(1, 3), 1, -1, 1));
        const nn_value mask = tensor_of(&r, "mask", NN_SHAPE(3), -INFINITY, 0, 0);
        assert_values(&r, nn_relu(r.g, nn_add(r.g, sums, mask)), 0, 0, 2);
        rig_close(&r);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_op_agrees),
        cmocka_unit_test(odd_convolutions_agree),
        cmocka_unit_test(large_products_agree),
        cmocka_unit_test(random_graphs_agree),
        cmocka_unit_test(fast_functions_are_accurate_everywhere),
        cmocka_unit_test(a_products_rectifier_takes_infinities),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
