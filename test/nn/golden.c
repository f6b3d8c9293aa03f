/* Whole training steps against PyTorch's results, which golden.py wrote. */
#include "nn/support/rig.h"

#include <stdlib.h>
#include <string.h>

static const unsigned char golden_file[] = {
#embed "golden.safetensors"
};

static constexpr double tolerance = 1e-5; /* One step moves a weight by up to 1e-2. */

typedef struct golden {
    rig rig;
    nn_archive *archive;
    const char *group;
    double losses[3];
    int loss_count;
} golden;

/* The rest of the entry's name, if it is "GROUP.PREFIX...". */
static const char *name_after(const golden *t, nn_entry entry, const char *prefix)
{
    char start[64];
    const size_t length = (size_t)snprintf(start, sizeof start, "%s.%s", t->group, prefix);
    return strncmp(entry.name, start, length) == 0 ? entry.name + length : nullptr;
}

static nn_entry entry_named(const golden *t, const char *name)
{
    char full[64];
    snprintf(full, sizeof full, "%s.%s", t->group, name);
    nn_entry entry = {};
    assert_ok(&t->rig, nn_archive_find(t->archive, full, NN_F32, &entry));
    return entry;
}

static nn_value given(const golden *t, const char *name)
{
    const nn_entry entry = entry_named(t, name);
    assert_ok(&t->rig, nn_store_set(t->rig.store, name, entry.shape, entry.data));
    return nn_state(t->rig.g, name, entry.shape, 0);
}

static constexpr nn_adam_options adam = {.beta1 = 0.5, .beta2 = 0.9, .epsilon = 1};

static void run_updates(golden *t, nn_value loss, int updates)
{
    rig *r = &t->rig;
    nn_output(r->g, "loss", loss);
    rig_compile(r, false);
    for (int i = 0; i < updates; i++) {
        rig_run(r);
        assert_ok(r, nn_read_f64(r->workspace, "loss", &t->losses[t->loss_count++], 1));
    }
    rig_new_graph(r);
}

static void train(golden *t, nn_value loss, const char *scope, int updates)
{
    nn_adam(t->rig.g, loss, scope, nn_constant(t->rig.g, 0.01), adam);
    run_updates(t, loss, updates);
}

static nn_value generator(nn_graph *g, nn_value x)
{
    nn_enter(g, "generator");
    x = nn_relu(g, nn_instance_norm(g, "norm1", nn_conv_transposed(g, "conv1", x, (nn_conv_options){6, 4, 1, 0})));
    x = nn_tanh(g, nn_conv_transposed(g, "conv2", x, (nn_conv_options){3, 4, 2, 1}));
    nn_leave(g);
    return x;
}

static nn_value critic(nn_graph *g, nn_value x)
{
    nn_enter(g, "critic");
    x = nn_leaky_relu(g, nn_instance_norm(g, "norm1", nn_conv(g, "conv1", x, (nn_conv_options){5, 4, 2, 1})), 0.2);
    x = nn_leaky_relu(g, nn_instance_norm(g, "norm2", nn_conv(g, "conv2", x, (nn_conv_options){7, 4, 2, 1})), 0.2);
    x = nn_conv(g, "conv3", x, (nn_conv_options){1, 2, 1, 0});
    nn_leave(g);
    return x;
}

static void wgan_gp(golden *t)
{
    nn_graph *g = t->rig.g;
    const nn_value real = given(t, "real");
    const nn_value fake = generator(g, given(t, "noise"));
    const nn_value mixed = nn_lerp(g, real, fake, given(t, "mix"));
    const nn_value slope = nn_grad(g, nn_sum(g, critic(g, mixed)), mixed);
    const nn_value penalty = nn_mean(g, nn_square(g, nn_shift(g, nn_sample_norm(g, slope), -1)));
    const nn_value gap = nn_sub(g, nn_mean(g, critic(g, fake)), nn_mean(g, critic(g, real)));
    train(t, nn_add(g, gap, nn_scale(g, penalty, 10)), "critic", 2);

    g = t->rig.g;
    train(t, nn_neg(g, nn_mean(g, critic(g, generator(g, given(t, "noise"))))), "generator", 1);
}

static void symmetric_lstm(golden *t)
{
    constexpr int length = 4;
    nn_graph *g = t->rig.g;
    const nn_value points = given(t, "points");
    nn_value at[length + 1];
    for (int i = 0; i <= length; i++)
        at[i] = nn_reshape(g, nn_slice(g, points, 0, i, 1), NN_SHAPE(3, 2));
    const nn_value zeros = nn_broadcast(g, nn_constant(g, 0), NN_SHAPE(3, 5));
    nn_lstm_state states[2] = {{zeros, zeros}, {zeros, zeros}};
    nn_value loss = nn_constant(g, 0);
    for (int step = 0; step < length; step++) {
        const nn_lstm_state before[2] = {states[0], states[1]};
        for (int s = 0; s < 2; s++) {
            const nn_value parts[] = {at[s ? length - step : step], before[1 - s].h, before[1 - s].c};
            states[s] = nn_lstm_cell(g, s ? "cell1" : "cell0", nn_concat(g, parts, 3, 1), before[s]);
            const nn_value next = nn_dense(g, s ? "head1" : "head0", states[s].h, 2);
            loss = nn_add(g, loss, nn_mse(g, next, at[s ? length - step - 1 : step + 1]));
        }
    }
    train(t, loss, "", 2);
}

static nn_value tagger_loss(golden *t)
{
    nn_graph *g = t->rig.g;
    const nn_value seen = nn_dense(g, "dense", nn_embedding(g, "table", given(t, "ids"), 7, 4), 3);
    const nn_value first = nn_batch_norm(g, "norm", nn_slice(g, seen, 0, 0, 1), true);
    const nn_value second = nn_batch_norm(g, "norm", nn_slice(g, seen, 0, 1, 1), true);
    return nn_cross_entropy(g, nn_reshape(g, nn_mul(g, first, second), NN_SHAPE(6, 3)), given(t, "classes"));
}

static void tagger(golden *t)
{
    nn_value loss = tagger_loss(t);
    nn_sgd(t->rig.g, loss, "", nn_constant(t->rig.g, 0.1), (nn_sgd_options){.momentum = 0.9, .weight_decay = 0.05});
    run_updates(t, loss, 2);
    loss = tagger_loss(t);
    nn_adamw(t->rig.g, loss, "", nn_constant(t->rig.g, 0.1), 0.2, adam);
    run_updates(t, loss, 1);
}

static void assert_entry(nn_entry expected, const double *found)
{
    for (int64_t i = 0; i < nn_shape_size(expected.shape); i++)
        assert_close(expected.name, &found[i], &(double){((const float *)expected.data)[i]}, 1, tolerance);
}

static void check_weights(golden *t)
{
    rig *r = &t->rig;
    int checked = 0;
    for (size_t i = 0; i < nn_archive_count(t->archive); i++) {
        const nn_entry entry = nn_archive_entry(t->archive, i);
        const char *name = name_after(t, entry, "after.");
        if (!name)
            continue;
        nn_output(r->g, "weight", nn_state(r->g, name, entry.shape, 0));
        rig_compile(r, false);
        rig_run(r);
        double *found = rig_read(r, "weight", nn_shape_size(entry.shape));
        assert_entry(entry, found);
        free(found);
        rig_new_graph(r);
        checked++;
    }
    assert_true(checked >= 7);
}

static void check(const char *group, void (*steps)(golden *t))
{
    for (int device = NN_CPU_PORTABLE; device <= NN_REFERENCE_F64; device++) {
        golden t = {.group = group};
        if (!rig_open(&t.rig, (nn_device)device, 2))
            continue;
        assert_ok(&t.rig, nn_archive_decode(t.rig.context, golden_file, sizeof golden_file, &t.archive));
        for (size_t i = 0; i < nn_archive_count(t.archive); i++) {
            const nn_entry entry = nn_archive_entry(t.archive, i);
            const char *name = name_after(&t, entry, "before.");
            if (name)
                assert_ok(&t.rig, nn_store_set(t.rig.store, name, entry.shape, entry.data));
        }
        steps(&t);
        assert_entry(entry_named(&t, "losses"), t.losses);
        check_weights(&t);
        nn_archive_destroy(t.archive);
        rig_close(&t.rig);
    }
}

static void a_wgan_gp_step_matches_pytorch(void **)
{
    check("gan", wgan_gp);
}

static void a_symmetric_lstm_step_matches_pytorch(void **)
{
    check("lstm", symmetric_lstm);
}

static void embeddings_batch_norm_sgd_and_adamw_match_pytorch(void **)
{
    check("tagger", tagger);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wgan_gp_step_matches_pytorch),
        cmocka_unit_test(a_symmetric_lstm_step_matches_pytorch),
        cmocka_unit_test(embeddings_batch_norm_sgd_and_adamw_match_pytorch),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
