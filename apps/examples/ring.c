/* A WGAN-GP learns a ring of 8 Gaussians, and draws what it makes as it goes. Usage: ring [SEED] */
#include <math.h>
#include <nn.h>
#include <stdlib.h>

enum { modes = 8, batch = 128, shown = 8 * batch, steps = 5000, rows = 15, columns = 33 };
constexpr double mode_angle = 6.283185307179586 / modes;
constexpr double spread = 0.05; /* The standard deviation of a mode. */
constexpr double lambda = 0.1;  /* The penalty's weight. Points in a plane need less than a picture's 10. */

static nn_value mlp(nn_graph *g, const char *name, nn_value x, int outputs)
{
    nn_enter(g, name);
    x = nn_leaky_relu(g, nn_dense(g, "first", x, 64), 0.2);
    x = nn_leaky_relu(g, nn_dense(g, "second", x, 64), 0.2);
    x = nn_leaky_relu(g, nn_dense(g, "third", x, 64), 0.2);
    x = nn_dense(g, "last", x, outputs);
    nn_leave(g);
    return x;
}

/* Each run moves both networks, the critic at a higher rate. Points are (B, 2). The modes lie on the unit circle. */
static nn_status compile(nn_graph *g, nn_program **program)
{
    const nn_value angle = nn_scale(g, nn_reshape(g, nn_range(g, batch), NN_SHAPE(batch, 1)), mode_angle);
    const nn_value centre = nn_concat(g, (nn_value[]){nn_cos(g, angle), nn_sin(g, angle)}, 2, 1);
    const nn_value real = nn_add(g, centre, nn_scale(g, nn_normal(g, NN_SHAPE(batch, 2)), spread));
    const nn_value fake = mlp(g, "generator", nn_normal(g, NN_SHAPE(batch, 8)), 2);
    const nn_value mixed = nn_lerp(g, real, fake, nn_uniform(g, NN_SHAPE(batch, 1)));
    const nn_value slope = nn_grad(g, nn_sum(g, mlp(g, "critic", mixed, 1)), mixed);
    const nn_value penalty = nn_mean(g, nn_square(g, nn_shift(g, nn_sample_norm(g, slope), -1)));
    const nn_value fake_score = nn_mean(g, mlp(g, "critic", fake, 1));
    const nn_value gap = nn_sub(g, fake_score, nn_mean(g, mlp(g, "critic", real, 1)));
    const nn_value rate = nn_input(g, "rate", NN_SCALAR);
    const nn_adam_options adam = {.beta1 = 0.5, .beta2 = 0.9};
    nn_adam(g, nn_add(g, gap, nn_scale(g, penalty, lambda)), "critic", nn_scale(g, rate, 2), adam);
    nn_adam(g, nn_neg(g, fake_score), "generator", rate, adam);
    nn_output(g, "fake", fake);
    return nn_compile(g, nullptr, program);
}

/* Plots the points. A mode is covered if half of its fair share lies within 3 standard deviations of its centre. */
static int draw(int step, const float points[shown][2])
{
    int counts[rows][columns] = {}, near[modes] = {}, covered = 0;
    for (int i = 0; i < shown; i++) {
        const double x = points[i][0], y = points[i][1];
        const double column = (1.3 + x) / 2.6 * columns, row = (1.3 - y) / 2.6 * rows;
        if (column >= 0 && column < columns && row >= 0 && row < rows)
            counts[(int)row][(int)column]++;
        for (int m = 0; m < modes; m++)
            if (hypot(x - cos(m * mode_angle), y - sin(m * mode_angle)) < 3 * spread)
                covered += ++near[m] == shown / modes / 2;
    }
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++)
            putchar(" .:o#"[(int)fmin(sqrt(counts[row][column] / 2.0), 4)]);
        putchar('\n');
    }
    printf("Step %d: %d of %d modes covered\n\n", step, covered, modes);
    return covered;
}

int main(int argc, char *argv[])
{
    const uint64_t seed = argc > 1 ? strtoull(argv[1], nullptr, 10) : 0;
    nn_context *context = nullptr;
    nn_store *store = nullptr;
    nn_graph *g = nullptr;
    nn_program *program = nullptr;
    nn_workspace *workspace = nullptr;
    /* NN_OK is 0, so each chain of || stops at its first failure. */
    bool failed = nn_context_create(&(nn_context_options){.threads = 1}, &context) ||
                  nn_store_create(context, NN_CPU, seed, &store) || nn_graph_create(store, &g) ||
                  compile(g, &program) || nn_workspace_create(program, &workspace);
    int covered = 0;
    float points[shown][2] = {}; /* The latest batches. */
    for (int step = 1; step <= steps && !failed; step++) {
        const double rate = 0.003 * (steps - step) / steps; /* It falls to 0, so that the two networks settle. */
        failed = nn_write_f64(workspace, "rate", &rate, 1) ||
                 nn_run(workspace, (nn_draw){.seed = seed, .step = step}) ||
                 nn_read(workspace, "fake", (float *)&points[step * batch % shown], 2 * (size_t)batch);
        if (!failed && step % (steps / 5) == 0)
            covered = draw(step, points);
    }
    if (failed)
        fprintf(stderr, "ring: %s\n", context ? nn_error(context) : "cannot start");
    nn_workspace_destroy(workspace);
    nn_program_destroy(program);
    nn_graph_destroy(g);
    nn_store_destroy(store);
    nn_context_destroy(context);
    return failed || covered < modes;
}
