/* Every op's first and second derivative against central differences in f64. */
#include "nn/support/trial.h"

#include <stdlib.h>

static double scalar_at(trial *t, const char *scalar, int input, int64_t element, double change)
{
    double *x = t->inputs[input];
    const size_t size = (size_t)nn_shape_size(t->example->shapes[input]);
    const double original = x[element];
    x[element] += change;
    assert_ok(&t->rig, nn_write_f64(t->rig.workspace, numbered("x", input).text, x, size));
    x[element] = original;
    rig_run(&t->rig);
    double value = 0;
    assert_ok(&t->rig, nn_read_f64(t->rig.workspace, scalar, &value, 1));
    return value;
}

static void check_gradient(trial *t, const char *scalar, const char *gradient, int input)
{
    constexpr double change = 1e-6;
    const int64_t size = nn_shape_size(t->example->shapes[input]);
    double *differences = random_values(0, size);
    for (int64_t i = 0; i < size; i++)
        differences[i] =
            (scalar_at(t, scalar, input, i, change) - scalar_at(t, scalar, input, i, -change)) / change / 2;
    scalar_at(t, scalar, input, 0, 0);
    double *derived = rig_read(&t->rig, numbered(gradient, input).text, size);
    assert_close(t->example->name, derived, differences, size, 1e-7);
    free(derived);
    free(differences);
}

static void check_all(const char *scalar, const char *gradient)
{
    for (size_t e = 0; e < example_count; e++) {
        trial t;
        assert_true(trial_open(&t, &examples[e], (setup){.device = NN_REFERENCE_F64, .threads = 1}));
        for (int input = 0; input < examples[e].input_count; input++)
            check_gradient(&t, scalar, gradient, input);
        trial_close(&t);
    }
}

static void first_derivatives_match_differences(void **)
{
    check_all("loss", "first");
}

static void second_derivatives_match_differences(void **)
{
    check_all("bend", "second");
}

static void derivatives_go_to_any_order(void **)
{
    rig r;
    assert_true(rig_open(&r, NN_REFERENCE_F64, 1));
    const nn_value x = nn_input(r.g, "x", NN_SCALAR);
    nn_value y = nn_tanh(r.g, x);
    for (int order = 0; order < 5; order++)
        y = nn_grad(r.g, y, x);
    nn_output(r.g, "fifth", y);
    nn_output(r.g, "stopped", nn_grad(r.g, nn_add(r.g, x, nn_exp(r.g, nn_stop_gradient(r.g, x))), x));
    rig_compile(&r, false);
    rig_run(&r);
    double found[2] = {};
    assert_ok(&r, nn_read_f64(r.workspace, "fifth", &found[0], 1));
    assert_ok(&r, nn_read_f64(r.workspace, "stopped", &found[1], 1));
    assert_close("tanh = x - x^3 / 3 + 16 x^5 / 5! ...", found, (double[]){16, 1}, 2, 1e-12);
    rig_close(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(first_derivatives_match_differences),
        cmocka_unit_test(second_derivatives_match_differences),
        cmocka_unit_test(derivatives_go_to_any_order),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
