#include "eval/learner.h"

#include "train/loop.h"
#include "train/network.h"
#include "train/random.h"

#include <math.h>
#include <string.h>

static constexpr int batch = 128;
static constexpr int hidden_size = 64;
static constexpr double passes = 10; /* More would learn the rows by heart. */
static constexpr double least_steps = 60;
static constexpr double most_steps = 800;

typedef struct learner {
    const tsg_exercise *exercise;
    nn_store *store;
    float *features; /* A batch. */
    nn_program *program;
    nn_workspace *workspace;
} learner;

/* (batch, width) to (batch, 1). */
static nn_value guess(nn_graph *g, const learner *l)
{
    nn_value x = nn_input(g, "features", NN_SHAPE(batch, l->exercise->width));
    x = nn_relu(g, nn_dense(g, "first", x, hidden_size));
    x = nn_relu(g, nn_dense(g, "second", x, hidden_size));
    return nn_dense(g, "last", x, 1);
}

static void build_update(nn_graph *g, nn_value rate, const void *data)
{
    const learner *l = data;
    const nn_value targets = nn_input(g, "targets", NN_SHAPE(batch, 1));
    const nn_value loss = (l->exercise->is_choice ? nn_binary_cross_entropy : nn_mae)(g, guess(g, l), targets);
    nn_adam(g, loss, "", rate, (nn_adam_options){.beta1 = 0.9, .beta2 = 0.99});
}

static void build_guess(nn_graph *g, const void *data)
{
    nn_output(g, "guesses", guess(g, data));
}

static nn_status feed(nn_workspace *workspace, uint64_t key, void *data)
{
    const learner *l = data;
    const tsg_rows *rows = &l->exercise->taught;
    const size_t width = (size_t)l->exercise->width;
    tsg_random random = {.key = key};
    float targets[batch];
    for (size_t i = 0; i < batch; i++) {
        const size_t row = tsg_random_below(&random, rows->count);
        memcpy(l->features + i * width, rows->features + row * width, width * sizeof *l->features);
        targets[i] = rows->targets[row];
    }
    NN_TRY(nn_write(workspace, "features", l->features, batch * width));
    return nn_write(workspace, "targets", targets, batch);
}

static nn_status learn_and_guess(nn_context *context, learner *l, float guesses[])
{
    const tsg_exercise *e = l->exercise;
    const size_t width = (size_t)e->width;
    NN_TRY(nn_store_create(context, NN_CPU, e->seed, &l->store));
    const tsg_training training = {
        .stage = e->stage,
        .store = l->store,
        .seed = e->seed,
        .steps = (int64_t)fmin(fmax(passes * (double)e->taught.count / batch, least_steps), most_steps),
        .schedule = {.decay_share = 0.7},
        .updates = {{build_update, feed, 1, .rate = 5e-3}},
        .data = l,
    };
    NN_TRY(tsg_run_training(context, &training));
    NN_TRY(tsg_compile(l->store, build_guess, l, &l->program));
    NN_TRY(nn_workspace_create(l->program, &l->workspace));
    for (size_t done = 0; done < e->asked.count; done += batch) {
        const size_t count = e->asked.count - done < batch ? e->asked.count - done : batch;
        float found[batch];
        memcpy(l->features, e->asked.features + done * width, count * width * sizeof *l->features);
        NN_TRY(nn_write(l->workspace, "features", l->features, batch * width));
        NN_TRY(nn_run(l->workspace, (nn_draw){}));
        NN_TRY(nn_read(l->workspace, "guesses", found, batch));
        memcpy(guesses + done, found, count * sizeof *found);
    }
    return NN_OK;
}

nn_status tsg_learn_and_guess(nn_context *context, const tsg_exercise *exercise, float guesses[])
{
    learner l = {exercise, .features = nn_alloc(context, (size_t)exercise->width, batch * sizeof(float))};
    const nn_status status = l.features ? learn_and_guess(context, &l, guesses) : NN_ERROR_MEMORY;
    nn_workspace_destroy(l.workspace);
    nn_program_destroy(l.program);
    nn_store_destroy(l.store);
    nn_free(context, l.features);
    return status;
}
