/* What the compiler promises: less work, little memory, a fixed order of reads and writes, and the same bits. */
#include "nn/support/rig.h"

#include <stdlib.h>
#include <string.h>

static size_t steps_of(rig *r, bool literal)
{
    nn_program *program = nullptr;
    assert_ok(r, nn_compile(r->g, &(nn_compile_options){.literal = literal}, &program));
    const size_t count = nn_program_step_count(program);
    nn_program_destroy(program);
    return count;
}

static void dead_and_repeated_nodes_go(void **state)
{
    rig *r = *state;
    nn_graph *g = r->g;
    const nn_value x = nn_input(g, "x", NN_SHAPE(4, 4));
    nn_matmul(g, nn_exp(g, x), x);
    nn_output(g, "a", nn_matmul(g, nn_tanh(g, x), x));
    const size_t once = steps_of(r, false);
    assert_int_equal(once, 4); /* tanh, pack, product, deliver */
    nn_output(g, "b", nn_matmul(g, nn_tanh(g, x), x));
    assert_int_equal(steps_of(r, false), once);
    assert_int_equal(steps_of(r, true), 2 * once);
}

static void chains_reductions_and_biases_fuse(void **state)
{
    rig *r = *state;
    nn_graph *g = r->g;
    const nn_value y = nn_relu(g, nn_dense(g, "layer", nn_input(g, "x", NN_SHAPE(8, 4)), 4));
    nn_output(g, "y", nn_mul(g, y, nn_sigmoid(g, y)));
    nn_output(g, "sums", nn_sum_axis(g, nn_square(g, y), 0));
    assert_int_equal(steps_of(r, false), 4); /* pack, product with bias, all that is (8, 4), deliver the sums */
}

static void buffers_share_memory(void **state)
{
    rig *r = *state;
    nn_value x = nn_input(r->g, "x", NN_SHAPE(1000, 100));
    for (int i = 0; i < 50; i++)
        x = nn_tanh(r->g, nn_dense(r->g, "layer", x, 100));
    nn_output(r->g, "y", x);
    rig_compile(r, false);
    assert_true(nn_program_workspace_bytes(r->program) < 5 * sizeof(float[1000][100]));
}

static void a_run_sees_only_old_values(void **state)
{
    rig *r = *state;
    nn_graph *g = r->g;
    const nn_shape square = NN_SHAPE(2, 2);
    const nn_value a = tensor_of(r, "a", square, 1, 2, 3, 4);
    const nn_value b = tensor_of(r, "b", square, 5, 6, 7, 8);
    const nn_value c = tensor_of(r, "c", square, 0, 1, 0, 0);
    nn_assign(g, a, b);
    nn_assign(g, b, a);
    nn_assign(g, c, nn_add(g, nn_permute(g, c, (int[]){1, 0}), a));
    assert_values(r, nn_add(g, nn_matmul(g, c, a), b), 8, 10, 7, 8);
    assert_values(r, nn_parameter(r->g, "a", square, 0, 0), 5, 6, 7, 8);
    assert_values(r, nn_parameter(r->g, "b", square, 0, 0), 1, 2, 3, 4);
    assert_values(r, nn_parameter(r->g, "c", square, 0, 0), 1, 2, 4, 4);
}

/* Large enough for many tiles, so that a transpose in place would read what it has just written. */
static void a_large_tensor_can_take_its_own_transpose(void **state)
{
    rig *r = *state;
    constexpr int side = 90;
    static float before[side][side];
    static float after[side][side];
    const nn_value w = nn_parameter(r->g, "w", NN_SHAPE(side, side), 0, 1);
    nn_assign(r->g, w, nn_neg(r->g, nn_permute(r->g, w, (int[]){1, 0})));
    rig_compile(r, false);
    assert_ok(r, nn_store_get(r->store, "w", (float *)before, sizeof before / sizeof(float)));
    rig_run(r);
    assert_ok(r, nn_store_get(r->store, "w", (float *)after, sizeof after / sizeof(float)));
    for (int i = 0; i < side * side; i++)
        assert_true(after[i / side][i % side] == -before[i % side][i / side]);
}

static double *sampled(nn_device device, int threads, int64_t batch, uint64_t first_sample)
{
    rig r;
    if (!rig_open(&r, device, threads))
        return nullptr;
    nn_value x =
        nn_conv_transposed(r.g, "a", nn_normal(r.g, NN_SHAPE(batch, 1, 1, 40)), (nn_conv_options){70, 6, 1, 0});
    x = nn_relu(r.g, nn_instance_norm(r.g, "b", x));
    x = nn_tanh(r.g, nn_conv_transposed(r.g, "c", x, (nn_conv_options){2, 4, 2, 1}));
    nn_output(r.g, "y", nn_softmax(r.g, nn_dense(r.g, "d", nn_flatten(r.g, x), 50)));
    rig_compile(&r, false);
    assert_ok(&r, nn_run(r.workspace, (nn_draw){.first_sample = first_sample}));
    double *y = rig_read(&r, "y", batch * 50);
    rig_close(&r);
    return y;
}

static void sampling_gives_the_same_bits_on_any_threads_and_in_any_place(void **)
{
    for (size_t d = 0; d < LENGTH(tuned_devices); d++) {
        double *alone = sampled(tuned_devices[d], 1, 64, 0);
        for (int threads = 2; alone && threads <= 5; threads++) {
            double *shared = sampled(tuned_devices[d], threads, 64, 7);
            assert_memory_equal(shared, alone + 7 * 50L, sizeof(double[57][50]));
            free(shared);
        }
        free(alone);
    }
}

static void assert_graph_fails(rig *r, const char *words)
{
    nn_output(r->g, "later", nn_dense(r->g, "later", (nn_value){}, 3));
    assert_refused(r, nn_compile(r->g, nullptr, &r->program), NN_ERROR_ARGUMENT, words);
    assert_null(r->program);
    rig_new_graph(r);
}

static nn_value noise(rig *r, nn_shape shape)
{
    return nn_uniform(r->g, shape);
}

static void a_graph_keeps_its_first_error(void **state)
{
    rig *r = *state;
    nn_enter(r->g, "critic");
    nn_add(r->g, noise(r, NN_SHAPE(2, 3)), noise(r, NN_SHAPE(4)));
    assert_graph_fails(r, "in critic: add: (2, 3) and (4) do not broadcast");
    nn_matmul(r->g, noise(r, NN_SHAPE(2, 3)), noise(r, NN_SHAPE(2, 3)));
    assert_graph_fails(r, "matmul: (2, 3) and (2, 3) do not fit");
    nn_reshape(r->g, noise(r, NN_SHAPE(2, 3)), NN_SHAPE(4, -1));
    assert_graph_fails(r, "cannot become (4, -1)");
    nn_slice(r->g, noise(r, NN_SHAPE(2, 3)), 2, 0, 1);
    assert_graph_fails(r, "has no axis 2");
    nn_conv(r->g, "c", noise(r, NN_SHAPE(1, 2, 2, 1)), (nn_conv_options){1, 3, 1, 0});
    assert_graph_fails(r, "the kernel is larger");
    nn_mse(r->g, noise(r, NN_SHAPE(5, 1)), noise(r, NN_SHAPE(5)));
    assert_graph_fails(r, "(5) cannot become (5, 1)");
    noise(r, NN_SHAPE(INT64_MAX, 2));
    assert_graph_fails(r, "cannot have the shape");
    const nn_value x = noise(r, NN_SHAPE(2));
    nn_grad(r->g, x, x);
    assert_graph_fails(r, "not a scalar");
    const nn_value two = nn_constant(r->g, 2);
    nn_grad(r->g, nn_sum(r->g, nn_mul(r->g, noise(r, NN_SHAPE(2)), two)), two);
    assert_graph_fails(r, "a constant has no gradient");
    nn_adam(r->g, nn_constant(r->g, 1), "absent", nn_constant(r->g, 1), (nn_adam_options){});
    assert_graph_fails(r, "no parameters under \"absent\"");
    nn_parameter(r->g, "c.bias", NN_SHAPE(2), 0, 0);
    assert_graph_fails(r, "\"c.bias\" is (1), not (2)");
    assert_graph_fails(r, "a value is missing");
}

static void ports_are_checked(void **state)
{
    rig *r = *state;
    nn_output(r->g, "y", nn_input(r->g, "x", NN_SHAPE(2)));
    rig_compile(r, false);
    float values[3] = {};
    assert_refused(r, nn_write(r->workspace, "x", values, 3), NN_ERROR_ARGUMENT, "is (2), not 3 values");
    assert_refused(r, nn_read(r->workspace, "x", values, 2), NN_ERROR_ARGUMENT, "no output \"x\"");
}

static void a_program_can_be_audited(void **state)
{
    rig *r = *state;
    const nn_value x = nn_input(r->g, "the \"x\"", NN_SHAPE(2, 3));
    nn_output(r->g, "y", nn_tanh(r->g, nn_log(r->g, nn_relu(r->g, x))));
    rig_compile(r, true);
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    assert_ok(r, nn_graph_print(r->g, stream));
    assert_ok(r, nn_graph_draw(r->g, stream));
    assert_ok(r, nn_program_print(r->program, stream));
    assert_ok(r, nn_profile(r->workspace, (nn_draw){}, 2, stream));
    assert_int_equal(fclose(stream), 0);
    const char *const expected[] = {"%3 = log(%2) : (2, 3)\n", "<- the \\\"x\\\"\"];", "n2 -> n3;",
                                    "step 2: (2, 3) tanh", "100.0%     4  all"};
    for (size_t i = 0; i < LENGTH(expected); i++)
        assert_non_null(strstr(text, expected[i]));
    free(text);

    assert_ok(r, nn_write(r->workspace, "the \"x\"", (float[]){1, 2, 3, 4, 5, 6}, 6));
    assert_ok(r, nn_run_checked(r->workspace, (nn_draw){}));
    assert_ok(r, nn_write(r->workspace, "the \"x\"", (float[]){1, 2, 3, 4, 5, -6}, 6));
    assert_refused(r, nn_run_checked(r->workspace, (nn_draw){}), NN_ERROR_DATA, "step 1: (2, 3) log");
}

static void drawings_show_what_counts(void **state)
{
    rig *r = *state;
    const nn_value x = nn_input(r->g, "x", NN_SHAPE(2, 3));
    nn_output(r->g, "y", nn_scale(r->g, nn_tanh(r->g, nn_exp(r->g, x)), 3));
    nn_output(r->g, "used", nn_constant(r->g, 5));
    nn_constant(r->g, 7);
    rig_compile(r, false);
    char *text = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    assert_ok(r, nn_graph_draw(r->g, stream));
    assert_non_null(strstr(text, "constant 5"));
    assert_null(strstr(text, "constant 7"));

    const size_t graph_size = size;
    assert_ok(r, nn_program_draw(r->program, stream));
    assert_int_equal(fclose(stream), 0);
    /* In order: the fused nodes in their step's frame, the input outside all frames, and the edges. */
    const char *const expected[] = {"subgraph cluster0 {",
                                    "exp(%1) : (2, 3)\", style=dashed];",
                                    "tanh(%2) : (2, 3)\", style=dashed];",
                                    "}\n    n1 [",
                                    "<- x\", style=rounded];",
                                    "n1 -> n2;"};
    const char *rest = text + graph_size;
    for (size_t i = 0; i < LENGTH(expected); i++) {
        rest = strstr(rest, expected[i]);
        assert_non_null(rest);
    }
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(dead_and_repeated_nodes_go),
        RIG_TEST(chains_reductions_and_biases_fuse),
        RIG_TEST(buffers_share_memory),
        RIG_TEST(a_run_sees_only_old_values),
        RIG_TEST(a_large_tensor_can_take_its_own_transpose),
        cmocka_unit_test(sampling_gives_the_same_bits_on_any_threads_and_in_any_place),
        RIG_TEST(a_graph_keeps_its_first_error),
        RIG_TEST(ports_are_checked),
        RIG_TEST(a_program_can_be_audited),
        RIG_TEST(drawings_show_what_counts),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
