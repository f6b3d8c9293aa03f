/* An op of your own, hypot(a, b), and a check of its gradient by finite differences. */
#include <math.h>
#include <nn.h>

constexpr int count = 6;
constexpr double nudge = 1e-5;     /* In f64, a central difference over this step is good to about 1e-10. */
constexpr double tolerance = 1e-7; /* A wrong formula is off by far more. */

static bool hypot_shape(const nn_shape inputs[], nn_shape *result)
{
    *result = inputs[0];
    return nn_shape_equal(inputs[0], inputs[1]);
}

static void hypot_forward(const nn_shape shapes[], const double *const inputs[], double *result)
{
    for (int64_t i = 0; i < nn_shape_size(shapes[0]); i++)
        result[i] = hypot(inputs[0][i], inputs[1][i]);
}

/* d hypot(a, b) / da = a / hypot(a, b), and likewise for b. As it is made of nodes, it has a gradient in turn. */
static nn_value hypot_gradient(nn_graph *g, const nn_value inputs[], nn_value result, nn_value upstream, int which)
{
    return nn_mul(g, upstream, nn_div(g, inputs[which], result));
}

static const nn_custom_op hypot_op = {"hypot", 2, hypot_shape, hypot_forward, hypot_gradient};

/* x: (2, N), whose rows are a and b. The sine gives each element another upstream gradient, so that is checked too. */
static nn_status compile(nn_graph *g, nn_program **program)
{
    const nn_value x = nn_input(g, "x", NN_SHAPE(2, count / 2));
    const nn_value lengths = nn_custom(g, &hypot_op, (nn_value[]){nn_slice(g, x, 0, 0, 1), nn_slice(g, x, 0, 1, 1)});
    const nn_value y = nn_sum(g, nn_sin(g, lengths));
    nn_output(g, "y", y);
    nn_output(g, "gradient", nn_grad(g, y, x));
    return nn_compile(g, nullptr, program);
}

/* Runs with x[i] moved by `offset`. */
static nn_status run_at(nn_workspace *workspace, int i, double offset, double *y)
{
    double x[count] = {3, -1, 0.5, 4, 2, -0.25};
    x[i] += offset;
    NN_TRY(nn_write_f64(workspace, "x", x, count));
    NN_TRY(nn_run(workspace, (nn_draw){}));
    return nn_read_f64(workspace, "y", y, 1);
}

static nn_status check(nn_context *context, nn_workspace *workspace)
{
    double gradient[count], above = 0, below = 0;
    NN_TRY(run_at(workspace, 0, 0, &above));
    NN_TRY(nn_read_f64(workspace, "gradient", gradient, count));
    printf("%13s %13s\n", "nn_grad", "difference");
    for (int i = 0; i < count; i++) {
        NN_TRY(run_at(workspace, i, nudge, &above));
        NN_TRY(run_at(workspace, i, -nudge, &below));
        const double difference = (above - below) / (2 * nudge);
        printf("%13.9f %13.9f\n", gradient[i], difference);
        if (!(fabs(gradient[i] - difference) < tolerance))
            return nn_fail(context, NN_ERROR_ARGUMENT, "the gradient is wrong for x[%d]", i);
    }
    puts("The gradient is right.");
    return NN_OK;
}

int main(void)
{
    nn_context *context = nullptr;
    nn_store *store = nullptr;
    nn_graph *g = nullptr;
    nn_program *program = nullptr;
    nn_workspace *workspace = nullptr;
    /* NN_OK is 0, so the chain stops at its first failure. */
    const bool failed = nn_context_create(nullptr, &context) || nn_store_create(context, NN_REFERENCE_F64, 0, &store) ||
                        nn_graph_create(store, &g) || compile(g, &program) ||
                        nn_workspace_create(program, &workspace) || check(context, workspace);
    if (failed)
        fprintf(stderr, "custom_op: %s\n", context ? nn_error(context) : "cannot start");
    nn_workspace_destroy(workspace);
    nn_program_destroy(program);
    nn_graph_destroy(g);
    nn_store_destroy(store);
    nn_context_destroy(context);
    return failed;
}
