/* Follows the gradient penalty of a critic with one unit, D(x) = tanh(x · w), through libnn. It writes four Graphviz
 * files in the current folder, and checks the result against a formula. docs/guide-penalty.md explains them. */
#include <math.h>
#include <nn.h>

constexpr int batch = 3;
static constexpr double xs[batch][2] = {{1, 0}, {0.5, 1}, {-1, 0.25}};
static constexpr float ws[2] = {0.75F, -1};

/* Draws the program if there is one, or else the graph. */
static nn_status draw(nn_context *context, const char *path, const nn_graph *g, const nn_program *program)
{
    FILE *file = fopen(path, "w");
    if (!file)
        return nn_fail(context, NN_ERROR_SYSTEM, "cannot create %s", path);
    const nn_status status = program ? nn_program_draw(program, file) : nn_graph_draw(g, file);
    return fclose(file) == 0 ? status : nn_fail(context, NN_ERROR_SYSTEM, "cannot write %s", path);
}

/* x: (B, 2), w: (2, 1). */
static nn_status compile(nn_context *context, nn_graph *g, nn_program **program)
{
    const nn_value x = nn_input(g, "x", NN_SHAPE(batch, 2));
    const nn_value w = nn_parameter(g, "w", NN_SHAPE(2, 1), 0, 1);
    const nn_value score = nn_sum(g, nn_tanh(g, nn_matmul(g, x, w)));
    NN_TRY(draw(context, "penalty-1.dot", g, nullptr));

    const nn_value slope = nn_grad(g, score, x);
    const nn_value penalty = nn_mean(g, nn_square(g, nn_shift(g, nn_sample_norm(g, slope), -1)));
    nn_output(g, "penalty", penalty);
    NN_TRY(draw(context, "penalty-2.dot", g, nullptr));

    nn_output(g, "gradient", nn_grad(g, penalty, w));
    NN_TRY(draw(context, "penalty-3.dot", g, nullptr));

    NN_TRY(nn_compile(g, nullptr, program));
    return draw(context, "penalty-4.dot", g, *program);
}

/* With t = tanh(x · w), the slope is (1 - t²) w. Its length n has dn/dw = (1 - t²) (w / |w| - 2 t |w| x). */
static double gradient_by_formula(int k)
{
    const double w_length = hypotf(ws[0], ws[1]);
    double sum = 0;
    for (int i = 0; i < batch; i++) {
        const double t = tanh(xs[i][0] * ws[0] + xs[i][1] * ws[1]);
        const double n = (1 - t * t) * w_length;
        sum += 2 * (n - 1) * (1 - t * t) * (ws[k] / w_length - 2 * t * w_length * xs[i][k]);
    }
    return sum / batch;
}

static nn_status check(nn_context *context, nn_workspace *workspace)
{
    float penalty = 0, gradient[2];
    NN_TRY(nn_write_f64(workspace, "x", (const double *)xs, sizeof xs / sizeof(double)));
    NN_TRY(nn_run(workspace, (nn_draw){}));
    NN_TRY(nn_read(workspace, "penalty", &penalty, 1));
    NN_TRY(nn_read(workspace, "gradient", gradient, 2));
    printf("penalty %.5f\n", penalty);
    for (int k = 0; k < 2; k++) {
        printf("gradient for w[%d] %.5f, by formula %.5f\n", k, gradient[k], gradient_by_formula(k));
        if (!(fabs(gradient[k] - gradient_by_formula(k)) < 1e-5))
            return nn_fail(context, NN_ERROR_DATA, "they differ");
    }
    return NN_OK;
}

int main(void)
{
    nn_context *context = nullptr;
    nn_store *store = nullptr;
    nn_graph *g = nullptr;
    nn_program *program = nullptr;
    nn_workspace *workspace = nullptr;
    /* NN_OK is 0, so the chain stops at its first failure. With more threads, each would get a part of the gradient. */
    const bool failed = nn_context_create(&(nn_context_options){.threads = 1}, &context) ||
                        nn_store_create(context, NN_CPU, 0, &store) || nn_store_set(store, "w", NN_SHAPE(2, 1), ws) ||
                        nn_graph_create(store, &g) || compile(context, g, &program) ||
                        nn_workspace_create(program, &workspace) || check(context, workspace);
    if (failed)
        fprintf(stderr, "penalty: %s\n", context ? nn_error(context) : "cannot start");
    nn_workspace_destroy(workspace);
    nn_program_destroy(program);
    nn_graph_destroy(g);
    nn_store_destroy(store);
    nn_context_destroy(context);
    return failed;
}
