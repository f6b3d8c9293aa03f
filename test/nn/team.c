/* Ranks that each take a share of a batch. */
#include "nn/support/rig.h"
#include "support/crew.h"

#include <math.h>

static constexpr int batch = 24;
static constexpr int weight_count = 5 * 7;

typedef struct gradients {
    float of_rank[most_ranks][weight_count];
    const float *whole;
} gradients;

static nn_value critic(nn_graph *g, nn_value x)
{
    return nn_dense(g, "last", nn_tanh(g, nn_dense(g, "first", x, 7)), 1);
}

/* A WGAN-GP critic's loss. A step of SGD at a rate of 0 leaves its gradient in the velocity. */
static void build(nn_graph *g, int rows)
{
    const nn_value real = nn_uniform(g, NN_SHAPE(rows, 5));
    const nn_value fake = nn_normal(g, NN_SHAPE(rows, 5));
    const nn_value mixed = nn_lerp(g, real, fake, nn_uniform(g, NN_SHAPE(rows, 1)));
    const nn_value slope = nn_grad(g, nn_sum(g, critic(g, mixed)), mixed);
    const nn_value penalty = nn_mean(g, nn_square(g, nn_shift(g, nn_sample_norm(g, slope), -1)));
    const nn_value gap = nn_sub(g, nn_mean(g, critic(g, fake)), nn_mean(g, critic(g, real)));
    nn_sgd(g, nn_add(g, gap, penalty), "", nn_constant(g, 0), (nn_sgd_options){.momentum = 0.5});
}

static nn_status step(rig *r, float gradient[])
{
    const nn_team team = nn_context_team(r->context);
    const int rows = batch / team.size;
    NN_TRY(nn_store_create(r->context, NN_CPU, 3, &r->store));
    NN_TRY(nn_graph_create(r->store, &r->g));
    build(r->g, rows);
    NN_TRY(nn_compile(r->g, nullptr, &r->program));
    NN_TRY(nn_workspace_create(r->program, &r->workspace));
    NN_TRY(nn_run(r->workspace, (nn_draw){.seed = 9, .first_sample = (uint64_t)(team.rank * rows)}));
    return nn_store_get(r->store, "sgd.velocity.first.weight", gradient, weight_count);
}

static nn_status find_gradient(nn_context *context, void *data)
{
    rig r = {.context = context};
    const nn_status status = step(&r, ((gradients *)data)->of_rank[nn_context_team(context).rank]);
    r.context = nullptr;
    rig_close(&r);
    return status;
}

static void compare(int rank, void *data)
{
    const gradients *found = data;
    assert_memory_equal(found->of_rank[rank], found->of_rank[0], sizeof found->of_rank[0]);
    float largest = 0;
    for (int i = 0; i < weight_count; i++) {
        assert_true(fabsf(found->of_rank[rank][i] - found->whole[i]) < 1e-6F);
        largest = fmaxf(largest, fabsf(found->whole[i]));
    }
    assert_true(largest > 0.05F);
}

static void the_ranks_gradient_is_the_whole_batchs(void **state)
{
    const rig *r = *state;
    gradients alone = {};
    assert_ok(r, find_gradient(r->context, &alone));
    for (int size = 2; size <= most_ranks; size++)
        run_crew(size, find_gradient, compare, &(gradients){.whole = alone.of_rank[0]});
}

static bool fail_to_sum(void *, float *, size_t)
{
    return false;
}

static bool fail_to_gather(void *, void *, const size_t[])
{
    return false;
}

static void a_failed_exchange_fails_the_run(void **state)
{
    const rig *r = *state;
    assert_refused(r, nn_context_set_team(r->context, (nn_team){.rank = 1, .size = 2}), NN_ERROR_ARGUMENT, "exchanges");
    assert_ok(r, nn_context_set_team(r->context, (nn_team){1, 2, fail_to_sum, .gather = fail_to_gather}));
    assert_refused(r, find_gradient(r->context, &(gradients){}), NN_ERROR_SYSTEM, "rank 1 has lost touch");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(the_ranks_gradient_is_the_whole_batchs),
        RIG_TEST(a_failed_exchange_fails_the_run),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
