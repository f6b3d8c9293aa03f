/* libnn: graphs of tensors with gradients of any order, compiled once and run often.
 *
 *     nn_graph *g;
 *     nn_graph_create(store, &g);
 *     nn_value x = nn_input(g, "x", NN_SHAPE(64, 10));
 *     nn_value loss = nn_mse(g, nn_dense(g, "fit", x, 1), nn_input(g, "y", NN_SHAPE(64, 1)));
 *     nn_adam(g, loss, "fit", nn_constant(g, 1e-3), (nn_adam_options){.beta1 = 0.9, .beta2 = 0.999});
 *     nn_output(g, "loss", loss);
 *     nn_compile(g, nullptr, &program);
 *
 * Errors. A function that can fail returns an nn_status and leaves the cause in nn_error(). A failed *_create sets
 * its result to null. Functions that add to a graph return no status: the graph remembers its first error, and
 * nn_compile() returns it. No pointer may be null unless its comment says so.
 *
 * Ownership. Each *_create has a *_destroy, which accepts a null pointer. An object must outlive those made from
 * it: context, store, program, workspace. A graph may be destroyed once it is compiled. Names are copied, and a text
 * that a function returns lives as long as the object that it comes from.
 *
 * Threads. A context and a program may be shared. A graph, an archive that changes and a workspace serve one thread
 * at a time. A store may be shared by any number of runs that do not assign to it.
 *
 * The host. The library never prints, exits or aborts, and keeps no global state. It leaves the locale, the signal
 * handlers, rand() and the floating-point mode alone, and its own threads block all signals.
 *
 * Units. Counts are of elements unless their name says bytes. Tensors are row-major. Pictures are (B, H, W, C): batch,
 * height, width, channels.
 *
 * This header is C11, C23 and C++11. Link with `pkg-config --cflags --libs nn`.
 */
#ifndef NN_H
#define NN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define NN_CHECKED __attribute__((warn_unused_result))

/* Of this header, and of the library that is running. libtsg has the same. */
#define NN_VERSION "0.1.0"
const char *nn_version(void);

typedef enum nn_status {
    NN_OK,
    NN_ERROR_MEMORY,   /* An allocation failed. */
    NN_ERROR_ARGUMENT, /* The call is wrong: shapes that do not fit, an unknown name, a bad setting. */
    NN_ERROR_DATA,     /* A file or buffer is damaged or unusable. */
    NN_ERROR_SYSTEM,   /* The system refused: a file, a thread. */
    NN_CANCELLED,      /* The progress callback asked to stop. */
} nn_status;

/* Returns from the calling function if `call` fails. */
#define NN_TRY(call)                                                                                                   \
    do {                                                                                                               \
        const nn_status nn_tried = (call);                                                                             \
        if (nn_tried != NN_OK)                                                                                         \
            return nn_tried;                                                                                           \
    } while (0)

/* ---- Context: the allocator, the error text, progress and one pool of threads ---- */

typedef struct nn_context nn_context;

typedef struct nn_measure {
    const char *name;
    double value;
} nn_measure;

/* Either a step of some long work, or (with `message` set) one line for the user to read. */
typedef struct nn_progress {
    const char *stage;
    int64_t done, total; /* `total` is 0 where it is not known. */
    const nn_measure *measures;
    int measure_count;
    const char *message;
} nn_progress;

typedef struct nn_context_options {
    int threads; /* Up to 1024, the caller's included. 1 starts none. 0: one for each processor that may be used. */
    /* Works like realloc(), and frees for a size of 0. It may be called from any thread, and may fail at any time.
     * Null: the C library's. The libraries under ours (Jansson, zlib and so on) always use that. */
    void *(*reallocate)(void *user, void *block, size_t size);
    /* Called on the thread that started the work. Returns false to cancel it. May be null. */
    bool (*progress)(void *user, const nn_progress *progress);
    void *user;
} nn_context_options;

/* `options` may be null. If this fails there is no error text, so the status tells: memory, threads or their count. */
NN_CHECKED nn_status nn_context_create(const nn_context_options *options, nn_context **context);
void nn_context_destroy(nn_context *context);

/* The cause of this thread's latest failure on this context, valid until its next call there. A thread that has had
 * none gets that of the latest to fail. The context remembers the last 64 threads that did. */
const char *nn_error(const nn_context *context);
/* Sets that text and returns `status`. The arguments may include nn_error(), to put a place before a cause. */
__attribute__((format(printf, 3, 4))) nn_status nn_fail(nn_context *context, nn_status status, const char *format, ...);

/* `count` zeroed items. On failure (overflow included): null, with the error text set. */
void *nn_alloc(nn_context *context, size_t count, size_t item_size);
/* Like realloc(): new items are not zeroed, and on failure `block` stays valid. */
void *nn_resize(nn_context *context, void *block, size_t count, size_t item_size);
/* Makes room for `count` items in a growing array. `items` is the address of the array's pointer. */
NN_CHECKED nn_status nn_reserve(nn_context *context, void *items, size_t *capacity, size_t count, size_t item_size);
void nn_free(nn_context *context, void *block);

/* Pass progress, or one line, to the callback. They return NN_CANCELLED if it says so. */
NN_CHECKED nn_status nn_report(nn_context *context, const nn_progress *progress);
NN_CHECKED __attribute__((format(printf, 2, 3))) nn_status nn_say(nn_context *context, const char *format, ...);

int nn_thread_count(const nn_context *context);
/* Calls task(data, i, thread) for each i below `count` and waits. `thread` is below nn_thread_count(), and no two
 * tasks of this call have the same one at once. While the pool is busy (in a task, say), the caller does them all. */
void nn_parallel(nn_context *context, int64_t count, void (*task)(void *data, int64_t index, int thread), void *data);

/* 64 random bits that depend on `key` and `counter` alone. Chain it for more indices: f(f(seed, trip), draw). */
uint64_t nn_random_bits(uint64_t key, uint64_t counter);

/* ---- Teams: processes that train one model together, each on its share of every batch ---- */

/* The host supplies the two exchanges, as with MPI. Every rank calls them in the same order, from the thread that
 * started the work. They return false if they fail. A call can fail or be cancelled on one rank alone: the host must
 * then end the others or make their exchanges fail, or they wait for ever. */
typedef struct nn_team {
    int rank, size;
    /* Replaces the values with their sums over all ranks. Each must get the same bits. */
    bool (*sum)(void *user, float *values, size_t count);
    /* Rank r has filled the bytes from starts[r] up to starts[r + 1]. Gives every rank all of them. */
    bool (*gather)(void *user, void *bytes, const size_t starts[]);
    void *user;
} nn_team;

/* From now on the optimisers in new graphs take the mean of all ranks' gradients. So ranks that start from the same
 * weights keep the same weights. A context starts as rank 0 of 1. Call nn_vet_device() before this, if at all. */
NN_CHECKED nn_status nn_context_set_team(nn_context *context, nn_team team);
nn_team nn_context_team(const nn_context *context);

/* The team's two exchanges. Alone, they do nothing. */
NN_CHECKED nn_status nn_team_sum(nn_context *context, float *values, size_t count);
NN_CHECKED nn_status nn_team_gather(nn_context *context, void *bytes, const size_t starts[]);

/* ---- Shapes ---- */

enum { NN_MAX_RANK = 6 };

typedef struct nn_shape {
    int rank; /* 0 for a scalar. */
    int64_t dim[NN_MAX_RANK];
} nn_shape;

#ifdef __cplusplus
#define NN_SHAPE(...) nn_shape_from(__VA_ARGS__)
#define NN_SCALAR nn_shape_from()
#else
#define NN_SHAPE(...) ((nn_shape){(int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), {__VA_ARGS__}})
#define NN_SCALAR ((nn_shape){0, {0}})
#endif

int64_t nn_shape_size(nn_shape shape);
bool nn_shape_equal(nn_shape a, nn_shape b);

/* ---- Store: the named tensors that last from run to run (weights, optimiser moments, step counts) ---- */

typedef struct nn_store nn_store;

typedef enum nn_device {
    NN_CPU, /* Threads and the best vector kernels that this processor runs. */
    /* These three force one instruction set, and are refused if the processor lacks it. The environment variable NN_ISA
     * (portable, avx2, avx512) does the same for NN_CPU. */
    NN_CPU_PORTABLE,
    NN_CPU_AVX2,
    NN_CPU_AVX512,
    NN_REFERENCE,     /* Plain loops on one thread, in f32. */
    NN_REFERENCE_F64, /* The same in f64, for finite differences. */
    NN_CUDA, /* The first NVIDIA GPU. It needs libnn-cuda.so, on the loader's path or named by NN_CUDA_LIBRARY. */
} nn_device;

/* The device that libraries built on libnn should make their stores on: NN_CPU until it is set. Set it before any work
 * starts. That fails, with the cause, if the device cannot be used. */
nn_device nn_context_device(const nn_context *context);
NN_CHECKED nn_status nn_context_set_device(nn_context *context, nn_device device);
/* Trains a small GAN's critic for a few steps on the device and on the CPU, and fails unless the results agree. */
NN_CHECKED nn_status nn_vet_device(nn_context *context, nn_device device);

/* A tensor's first values depend on `seed` and its name alone. */
NN_CHECKED nn_status nn_store_create(nn_context *context, nn_device device, uint64_t seed, nn_store **store);
void nn_store_destroy(nn_store *store);
const char *nn_store_device_name(const nn_store *store);
/* Whether the device has instructions for bf16 products. The environment variable NN_BF16 (0 or 1) overrides it. */
bool nn_store_has_bf16(const nn_store *store);

/* From now on a graph that names a missing tensor fails, where it would have made a new one. For loaded models. */
void nn_store_seal(nn_store *store);

size_t nn_store_count(const nn_store *store);
const char *nn_store_name(const nn_store *store, size_t index);
nn_shape nn_store_shape(const nn_store *store, size_t index);

/* Setting makes the tensor if it is missing; otherwise the shape must match. `count` must be the tensor's size. */
NN_CHECKED nn_status nn_store_set(nn_store *store, const char *name, nn_shape shape, const float *values);
NN_CHECKED nn_status nn_store_get(const nn_store *store, const char *name, float *values, size_t count);

/* ---- Archive: a safetensors file in memory ---- */

typedef struct nn_archive nn_archive;

typedef enum nn_type { NN_F32, NN_F64, NN_I32, NN_I64, NN_U8, NN_U16 } nn_type;

/* As safetensors spells it: "F32", and so on. */
const char *nn_type_name(nn_type type);

typedef struct nn_entry {
    const char *name;
    nn_type type;
    nn_shape shape;
    const void *data; /* Aligned for its type. */
} nn_entry;

NN_CHECKED nn_status nn_archive_create(nn_context *context, nn_archive **archive);
void nn_archive_destroy(nn_archive *archive);

/* Copies the entry, whose name must be new. */
NN_CHECKED nn_status nn_archive_add(nn_archive *archive, nn_entry entry);
size_t nn_archive_count(const nn_archive *archive);
nn_entry nn_archive_entry(const nn_archive *archive, size_t index);
/* Fails unless the entry exists with this type. Its data lives as long as the archive. */
NN_CHECKED nn_status nn_archive_find(const nn_archive *archive, const char *name, nn_type type, nn_entry *entry);

/* Notes are the file's "__metadata__": UTF-8 text under a key. A missing key, or an index past the last, gives null. */
NN_CHECKED nn_status nn_archive_set_note(nn_archive *archive, const char *key, const char *text);
const char *nn_archive_note(const nn_archive *archive, const char *key);
const char *nn_archive_note_key(const nn_archive *archive, size_t index);

/* Encoding sets the note "checksum", over every entry and other note. Free the bytes with nn_free().
 * Decoding checks every size and offset, and the checksum if there is one. It keeps no pointer to `bytes`. */
NN_CHECKED nn_status nn_archive_encode(nn_archive *archive, void **bytes, size_t *size);
NN_CHECKED nn_status nn_archive_decode(nn_context *context, const void *bytes, size_t size, nn_archive **archive);

/* Copy the f32 tensors under `scope` (see nn_enter; "" is all) out of a store, or into one. */
NN_CHECKED nn_status nn_store_export(const nn_store *store, const char *scope, nn_archive *archive);
NN_CHECKED nn_status nn_store_import(nn_store *store, const char *scope, const nn_archive *archive);

/* ---- Graphs ---- */

typedef struct nn_graph nn_graph;

/* A node of one graph. The zero value means "none", and is what every call returns after an error. */
typedef struct nn_value {
    int32_t id;
} nn_value;

NN_CHECKED nn_status nn_graph_create(nn_store *store, nn_graph **graph);
void nn_graph_destroy(nn_graph *graph);

nn_shape nn_shape_of(const nn_graph *g, nn_value x);
/* Here and below, a negative axis counts from the last. After an error this gives 1. */
int64_t nn_dim(const nn_graph *g, nn_value x, int axis);

/* Scopes nest, and prefix the names of stored tensors: "critic" and "conv1" give "critic.conv1.weight". Building a
 * layer again under the same name shares its weights, in this graph or any other on the store. */
void nn_enter(nn_graph *g, const char *scope);
void nn_leave(nn_graph *g);

/* Inputs and outputs, for nn_write() and nn_read(). Their names ignore scopes. Any value can be an output. */
nn_value nn_input(nn_graph *g, const char *name, nn_shape shape);
void nn_output(nn_graph *g, const char *name, nn_value x);

/* A stored tensor. If it is new, it starts uniform in centre ± spread. Optimisers move parameters, and not states. */
nn_value nn_parameter(nn_graph *g, const char *name, nn_shape shape, double centre, double spread);
nn_value nn_state(nn_graph *g, const char *name, nn_shape shape, double initial);
/* Gives a stored tensor its next value. Everything in a run sees the value from before the run. */
void nn_assign(nn_graph *g, nn_value stored, nn_value next);

nn_value nn_constant(nn_graph *g, double value);
/* 0, 1, ..., count - 1. */
nn_value nn_range(nn_graph *g, int64_t count);
/* Fresh in each run: uniform in [0, 1), or standard normal. Axis 0 counts samples. A value depends only on the run's
 * seed and step, the number of random nodes made before this one, and its sample's index and its place within it. */
nn_value nn_uniform(nn_graph *g, nn_shape shape);
nn_value nn_normal(nn_graph *g, nn_shape shape);

/* Element by element. Shapes broadcast as in NumPy. */
nn_value nn_add(nn_graph *g, nn_value a, nn_value b);
nn_value nn_sub(nn_graph *g, nn_value a, nn_value b);
nn_value nn_mul(nn_graph *g, nn_value a, nn_value b);
nn_value nn_div(nn_graph *g, nn_value a, nn_value b);
nn_value nn_maximum(nn_graph *g, nn_value a, nn_value b);
nn_value nn_minimum(nn_graph *g, nn_value a, nn_value b);
nn_value nn_greater(nn_graph *g, nn_value a, nn_value b); /* 1 or 0, with no gradient. */
nn_value nn_lerp(nn_graph *g, nn_value a, nn_value b, nn_value t);
nn_value nn_scale(nn_graph *g, nn_value x, double factor);
nn_value nn_shift(nn_graph *g, nn_value x, double offset);
nn_value nn_clamp(nn_graph *g, nn_value x, double low, double high);
nn_value nn_neg(nn_graph *g, nn_value x);
nn_value nn_abs(nn_graph *g, nn_value x);
nn_value nn_floor(nn_graph *g, nn_value x); /* With no gradient. */
nn_value nn_square(nn_graph *g, nn_value x);
nn_value nn_sqrt(nn_graph *g, nn_value x);
nn_value nn_exp(nn_graph *g, nn_value x);
nn_value nn_log(nn_graph *g, nn_value x);
nn_value nn_sin(nn_graph *g, nn_value x);
nn_value nn_cos(nn_graph *g, nn_value x);
nn_value nn_tanh(nn_graph *g, nn_value x);
nn_value nn_sigmoid(nn_graph *g, nn_value x);
nn_value nn_softplus(nn_graph *g, nn_value x);
nn_value nn_relu(nn_graph *g, nn_value x);
nn_value nn_leaky_relu(nn_graph *g, nn_value x, double slope);
nn_value nn_stop_gradient(nn_graph *g, nn_value x);
/* classes: (B) whole numbers. Gives (B, count), with a 1 at each row's class unless that lies outside. */
nn_value nn_one_hot(nn_graph *g, nn_value classes, int64_t count);

/* Rearranging. One dimension of a reshape may be -1. Axis i of a permutation is axis order[i] of x. */
nn_value nn_reshape(nn_graph *g, nn_value x, nn_shape shape);
nn_value nn_flatten(nn_graph *g, nn_value x); /* (B, ...) to (B, N). */
nn_value nn_broadcast(nn_graph *g, nn_value x, nn_shape shape);
nn_value nn_permute(nn_graph *g, nn_value x, const int order[]);
nn_value nn_slice(nn_graph *g, nn_value x, int axis, int64_t start, int64_t count);
nn_value nn_concat(nn_graph *g, const nn_value parts[], int count, int axis);
/* table: (N, ...), rows: (B) whole numbers, N at most 2^24. Gives (B, ...). A row outside the table gives zeros. */
nn_value nn_gather(nn_graph *g, nn_value table, nn_value rows);

/* Reductions. nn_sum and nn_mean give a scalar. The others keep each reduced axis, with a size of 1. */
nn_value nn_sum(nn_graph *g, nn_value x);
nn_value nn_mean(nn_graph *g, nn_value x);
nn_value nn_sum_axis(nn_graph *g, nn_value x, int axis);
nn_value nn_mean_axis(nn_graph *g, nn_value x, int axis);
nn_value nn_max_axis(nn_graph *g, nn_value x, int axis);
nn_value nn_sum_to(nn_graph *g, nn_value x, nn_shape shape); /* Undoes a broadcast from `shape`. */
nn_value nn_sample_norm(nn_graph *g, nn_value x);            /* (B, ...) to (B, 1): each sample's Euclidean length. */

/* (..., K) × (K, N), or a batch of products: (G, M, K) × (G, K, N). */
nn_value nn_matmul(nn_graph *g, nn_value a, nn_value b);
/* x: (B, H, W, I), kernel: (KH, KW, I, O), with zeros as padding. */
nn_value nn_convolve(nn_graph *g, nn_value x, nn_value kernel, int stride, int padding);
/* Its adjoint. y: (B, H, W, O), kernel: (KH, KW, I, O). Gives (B, (H - 1) stride + KH - 2 padding, likewise, I). */
nn_value nn_convolve_transposed(nn_graph *g, nn_value y, nn_value kernel, int stride, int padding);

/* The gradient of the scalar `y`, as more nodes that can be differentiated in turn. Zeros where y ignores x.
 * x must not be a constant, since those are folded into the ops that use them. */
nn_value nn_grad(nn_graph *g, nn_value y, nn_value x);
void nn_grads(nn_graph *g, nn_value y, const nn_value xs[], int count, nn_value grads[]);

/* An op of your own. It runs on the host in f64, whatever the device. The descriptor must outlive the program. */
enum { NN_MAX_CUSTOM_INPUTS = 8 };
typedef struct nn_custom_op {
    const char *name;
    int input_count;
    /* Sets the result's shape, or returns false if the inputs do not fit. */
    bool (*shape)(const nn_shape inputs[], nn_shape *result);
    void (*forward)(const nn_shape shapes[], const double *const inputs[], double *result);
    /* The gradient for input `which`, given the one for the result. Null, or a zero value: none. */
    nn_value (*gradient)(nn_graph *g, const nn_value inputs[], nn_value result, nn_value upstream, int which);
} nn_custom_op;
nn_value nn_custom(nn_graph *g, const nn_custom_op *op, const nn_value inputs[]);

/* ---- Layers. Weights start uniform in ± 1 / sqrt(inputs of one unit). ---- */

typedef struct nn_conv_options {
    int channels, kernel;
    int stride; /* 0 means 1. */
    int padding;
} nn_conv_options;

nn_value nn_dense(nn_graph *g, const char *name, nn_value x, int64_t outputs); /* Over the last axis. */
nn_value nn_conv(nn_graph *g, const char *name, nn_value x, nn_conv_options options);
nn_value nn_conv_transposed(nn_graph *g, const char *name, nn_value x, nn_conv_options options);

/* With a learned scale and shift for each channel: over H and W of a picture, or over the last axis. */
nn_value nn_instance_norm(nn_graph *g, const char *name, nn_value x);
nn_value nn_layer_norm(nn_graph *g, const char *name, nn_value x);

/* Likewise, over all axes but the last. In training it uses the batch's mean and variance, and moves the stored
 * "running_mean" and "running_var" a tenth of the way to them. Otherwise it uses those. It ties the samples of a batch
 * together, so it does not suit a critic with a gradient penalty. */
nn_value nn_batch_norm(nn_graph *g, const char *name, nn_value x, bool training);

/* Zeroes each element with the chance `rate` (under 1), and scales the others to keep the mean. Give 0 after training.
 */
nn_value nn_dropout(nn_graph *g, nn_value x, double rate);

/* ids: (...) whole numbers under `count`. Gives (..., size): rows of a weight that starts with a variance of 1. */
nn_value nn_embedding(nn_graph *g, const char *name, nn_value ids, int64_t count, int64_t size);

/* Windows of size × size that do not overlap. Pooling leaves out rows and columns that fill no window. */
nn_value nn_average_pool(nn_graph *g, nn_value x, int size);
nn_value nn_max_pool(nn_graph *g, nn_value x, int size);
nn_value nn_upsample(nn_graph *g, nn_value x, int size); /* Nearest neighbour. */

nn_value nn_softmax(nn_graph *g, nn_value x); /* Over the last axis. */
nn_value nn_log_softmax(nn_graph *g, nn_value x);

typedef struct nn_lstm_state {
    nn_value h, c; /* (B, hidden) */
} nn_lstm_state;
/* One step. x: (B, I). The weight is (I + hidden, 4 hidden), with the gates in the order input, forget, cell, output.
 */
nn_lstm_state nn_lstm_cell(nn_graph *g, const char *name, nn_value x, nn_lstm_state state);

/* Draws points into a picture, with gradients for both inputs: each weight is shared between the four nearest pixels.
 * points: (B, T, 2) as (column, row), where whole numbers are pixel centres. weights: (B, T). Gives (B, H, W, 1). */
nn_value nn_splat(nn_graph *g, nn_value points, nn_value weights, int height, int width);
/* Its adjoint: reads a picture (B, H, W, 1) at points (B, T, 2), with zeros beyond its edges. Gives (B, T).
 * Both take at most 2^24 pixels in a batch. */
nn_value nn_interpolate(nn_graph *g, nn_value picture, nn_value points);

/* ---- Losses. Each is a mean, and a scalar. ---- */

nn_value nn_mse(nn_graph *g, nn_value x, nn_value target);
nn_value nn_mae(nn_graph *g, nn_value x, nn_value target);
nn_value nn_binary_cross_entropy(nn_graph *g, nn_value logits, nn_value target);
/* logits: (B, N), where -∞ rules a class out. classes: (B) whole numbers. One outside 0 to N - 1 adds nothing. */
nn_value nn_cross_entropy(nn_graph *g, nn_value logits, nn_value classes);

/* ---- Optimisers ---- */

typedef struct nn_adam_options {
    double beta1, beta2;
    double epsilon;   /* 0 means 1e-8. */
    double clip_norm; /* A longer gradient is shortened to this. 0: never. */
} nn_adam_options;

/* Makes each run take one Adam step down `loss`, on this graph's parameters under `scope` (a full name). `rate` is a
 * scalar: a constant, or an input for a schedule. The moments are stored under "adam.". Gives the gradient's norm. */
nn_value nn_adam(nn_graph *g, nn_value loss, const char *scope, nn_value rate, nn_adam_options options);

/* The same, and each step also shrinks every parameter by the share `rate` × `weight_decay`. */
nn_value nn_adamw(nn_graph *g, nn_value loss, const char *scope, nn_value rate, double weight_decay,
                  nn_adam_options options);

typedef struct nn_sgd_options {
    double momentum;     /* Under 1. The velocity is stored under "sgd.". */
    double weight_decay; /* This multiple of a parameter is added to its gradient. */
    double clip_norm;
} nn_sgd_options;

/* Like nn_adam(), by stochastic gradient descent. */
nn_value nn_sgd(nn_graph *g, nn_value loss, const char *scope, nn_value rate, nn_sgd_options options);

/* Makes each run move "average.NAME" towards each of this graph's parameters under `scope`, as it is after the run.
 * Call it after the optimiser. It is an exponential average, corrected for its start. Build a model inside the scope
 * "average" to use it. */
void nn_average_weights(nn_graph *g, const char *scope, double decay);

/* ---- Programs ---- */

typedef struct nn_program nn_program;
typedef struct nn_workspace nn_workspace;

typedef struct nn_compile_options {
    bool literal; /* One step for each live node, with nothing merged or fused: for audits and comparisons. */
    /* Lets the larger products round their factors to bf16. Sums, weights and all else stay f32. It is quicker where
     * nn_store_has_bf16(). Elsewhere it is ignored, or imitated slowly: on the portable and AVX2 paths. */
    bool bf16;
    bool tf32; /* Likewise, to the 10 bits of a GPU's TF32. The CPU ignores it. */
} nn_compile_options;

/* Compiles what the graph's outputs and assignments need. `options` may be null. A program that assigns nothing
 * gives the same bits at any thread count, weight gradients aside. Any program repeats exactly at the same count. */
NN_CHECKED nn_status nn_compile(nn_graph *g, const nn_compile_options *options, nn_program **program);
void nn_program_destroy(nn_program *program);

/* All the memory that a run needs. Inputs start as zeros and keep their values from run to run. */
NN_CHECKED nn_status nn_workspace_create(const nn_program *program, nn_workspace **workspace);
void nn_workspace_destroy(nn_workspace *workspace);

/* Copy to an input, or from an output. `count` must be its size. */
NN_CHECKED nn_status nn_write(nn_workspace *workspace, const char *name, const float *values, size_t count);
NN_CHECKED nn_status nn_read(const nn_workspace *workspace, const char *name, float *values, size_t count);
NN_CHECKED nn_status nn_write_f64(nn_workspace *workspace, const char *name, const double *values, size_t count);
NN_CHECKED nn_status nn_read_f64(const nn_workspace *workspace, const char *name, double *values, size_t count);

/* Picks a run's random values. */
typedef struct nn_draw {
    uint64_t seed, step;
    uint64_t first_sample; /* The index of the batch's first sample. */
} nn_draw;

/* Runs the program, and waits for it. It allocates nothing, but that a GPU records its second run as a graph. */
NN_CHECKED nn_status nn_run(nn_workspace *workspace, nn_draw draw);

/* ---- Auditing ---- */

/* Write the nodes with their shapes, as a listing or as Graphviz text: of a graph, or step by step of a program. */
NN_CHECKED nn_status nn_graph_print(const nn_graph *g, FILE *to);
NN_CHECKED nn_status nn_graph_draw(const nn_graph *g, FILE *to);
NN_CHECKED nn_status nn_program_print(const nn_program *program, FILE *to);
NN_CHECKED nn_status nn_program_draw(const nn_program *program, FILE *to);
size_t nn_program_step_count(const nn_program *program);
size_t nn_program_workspace_bytes(const nn_program *program);

/* The multiplications and additions of one run's products, with each convolution counted as a direct one. */
double nn_program_operations(const nn_program *program);
/* Measures how many such operations a second the device does at best, on all threads. It takes about 50 ms, and gives
 * 0 for a reference device or a GPU. Without instructions for bf16, that peak is the one of f32. */
double nn_store_peak(const nn_store *store, bool bf16);

/* Runs `runs` times, assignments included, and writes the time that each kind of step took. */
NN_CHECKED nn_status nn_profile(nn_workspace *workspace, nn_draw draw, int runs, FILE *to);

/* Runs until a step makes a NaN or an infinity, and then fails with NN_ERROR_DATA and names the step's ops. In a
 * literal program that is a single op. */
NN_CHECKED nn_status nn_run_checked(nn_workspace *workspace, nn_draw draw);

#pragma GCC visibility pop
#ifdef __cplusplus
}

/* C++ has no compound literals. */
template <typename... Sizes> constexpr nn_shape nn_shape_from(Sizes... sizes)
{
    return nn_shape{static_cast<int>(sizeof...(sizes)), {static_cast<int64_t>(sizes)...}};
}
#endif
#endif
