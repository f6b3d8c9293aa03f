/* A convolutional network tells which of four ways the stripes in a noisy picture run. Usage: classifier [FILE]
 * It trains, or else loads the PyTorch weights that classifier.py wrote to FILE. */
#include <nn.h>

enum { classes = 4, side = 8, batch = 128, training_steps = 300 };
static constexpr nn_adam_options adam = {.beta1 = 0.9, .beta2 = 0.999};

/* labels: (B, 1, 1, 1). Gives (B, H, W, 1): a wave at label × 45°, with a random phase, under as much noise. */
static nn_value stripes(nn_graph *g, nn_value labels)
{
    const nn_value angle = nn_scale(g, labels, 3.14159265 / classes);
    const nn_value x = nn_reshape(g, nn_range(g, side), NN_SHAPE(side, 1)), y = nn_reshape(g, x, NN_SHAPE(side, 1, 1));
    const nn_value along = nn_add(g, nn_mul(g, x, nn_cos(g, angle)), nn_mul(g, y, nn_sin(g, angle)));
    const nn_value phase = nn_scale(g, nn_uniform(g, nn_shape_of(g, labels)), 2 * 3.14159265);
    return nn_add(g, nn_sin(g, nn_add(g, along, phase)), nn_scale(g, nn_normal(g, nn_shape_of(g, along)), 0.7));
}

static nn_status compile(nn_graph *g, bool training, nn_program **program)
{
    const nn_value labels = nn_floor(g, nn_scale(g, nn_uniform(g, NN_SHAPE(training ? batch : 2000)), classes));
    nn_value x = stripes(g, nn_reshape(g, labels, NN_SHAPE(-1, 1, 1, 1)));
    x = nn_batch_norm(g, "norm", nn_conv(g, "conv1", x, (nn_conv_options){.channels = 8, .kernel = 3}), training);
    x = nn_relu(g, nn_conv(g, "conv2", nn_relu(g, x), (nn_conv_options){.channels = 16, .kernel = 3}));
    x = nn_dropout(g, nn_flatten(g, nn_average_pool(g, x, side - 4)), training ? 0.1 : 0); /* (B, 16) */
    const nn_value logits = nn_dense(g, "head", x, classes);
    if (training)
        nn_adamw(g, nn_cross_entropy(g, logits, labels), "", nn_constant(g, 0.01), 0.01, adam);
    const nn_value right = nn_one_hot(g, labels, classes);
    const nn_value rival = nn_max_axis(g, nn_sub(g, logits, nn_scale(g, right, 1e9)), 1); /* The best wrong class's. */
    nn_output(g, "accuracy", nn_mean(g, nn_sum_axis(g, nn_mul(g, right, nn_greater(g, logits, rival)), 1)));
    return nn_compile(g, nullptr, program);
}

/* Trains, or tests on pictures from another seed. NN_OK is 0, so a status reads as "failed". */
static nn_status run(nn_store *store, bool training, float *accuracy)
{
    nn_graph *g = nullptr;
    nn_program *program = nullptr;
    nn_workspace *workspace = nullptr;
    nn_status status = nn_graph_create(store, &g);
    status = status ? status : compile(g, training, &program);
    status = status ? status : nn_workspace_create(program, &workspace);
    for (int step = 0; status == NN_OK && step < (training ? training_steps : 1); step++)
        status = nn_run(workspace, (nn_draw){.seed = training, .step = step});
    status = status ? status : nn_read(workspace, "accuracy", accuracy, 1);
    nn_workspace_destroy(workspace);
    nn_program_destroy(program);
    nn_graph_destroy(g);
    return status;
}

/* PyTorch's (O, I, KH, KW) becomes (KH, KW, I, O), and its (O, I) becomes (I, O). */
static nn_status convert(nn_context *context, nn_store *store, nn_entry entry)
{
    const int64_t *d = entry.shape.dim, size = nn_shape_size(entry.shape);
    if (entry.shape.rank != 2 && entry.shape.rank != 4)
        return nn_store_set(store, entry.name, entry.shape, entry.data);
    const nn_shape shape = entry.shape.rank == 4 ? NN_SHAPE(d[2], d[3], d[1], d[0]) : NN_SHAPE(d[1], d[0]);
    float *moved = nn_alloc(context, size, sizeof *moved);
    const int64_t taps = entry.shape.rank == 4 ? d[2] * d[3] : 1;
    for (int64_t n = 0; moved && n < size; n++) /* n runs over PyTorch's (O, I, taps). */
        moved[(n % taps * d[1] + n / taps % d[1]) * d[0] + n / taps / d[1]] = ((const float *)entry.data)[n];
    const nn_status status = moved ? nn_store_set(store, entry.name, shape, moved) : NN_ERROR_MEMORY;
    nn_free(context, moved);
    return status;
}

static nn_status load(nn_context *context, nn_store *store, const char *path)
{
    static char bytes[1 << 16]; /* Ample for this network. */
    FILE *file = fopen(path, "rb");
    const size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    if (!file || fclose(file) != 0)
        return nn_fail(context, NN_ERROR_SYSTEM, "cannot read %s", path);
    nn_archive *archive = nullptr;
    nn_status status = nn_archive_decode(context, bytes, size, &archive);
    for (size_t i = 0; status == NN_OK && i < nn_archive_count(archive); i++)
        if (nn_archive_entry(archive, i).type == NN_F32) /* The batch norm's count of batches is not needed. */
            status = convert(context, store, nn_archive_entry(archive, i));
    nn_archive_destroy(archive);
    nn_store_seal(store); /* So a missing weight is an error, and does not start at random. */
    return status;
}

int main(int argc, char *argv[])
{
    nn_context *context = nullptr;
    nn_store *store = nullptr;
    float score = 0;
    bool failed = nn_context_create(nullptr, &context) || nn_store_create(context, NN_CPU, 0, &store) ||
                  (argc > 1 ? load(context, store, argv[1]) : run(store, true, &score)) || run(store, false, &score);
    if (failed)
        fprintf(stderr, "classifier: %s\n", context ? nn_error(context) : "cannot start");
    else
        printf("Accuracy on new pictures: %.1f %%\n", 100 * score);
    nn_store_destroy(store);
    nn_context_destroy(context);
    return failed || score < 0.95;
}
