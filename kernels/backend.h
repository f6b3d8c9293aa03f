/* A back end is one table of functions. Its memory need not be the host's: callers only add offsets to its addresses.
 */
#pragma once

#include "step.h"

typedef void kernel_task(void *data, int64_t index, int thread);

/* What the caller lends to a back end. */
typedef struct kernel_host {
    void *self;
    void *(*allocate)(void *self, size_t bytes); /* Zeroed, or null. */
    void (*release)(void *self, void *block);
    void (*parallel)(void *self, int64_t count, kernel_task *task, void *data);
    int threads;
} kernel_host;

/* Picks a run's random values. */
typedef struct kernel_draw {
    uint64_t seed, step, first_sample;
} kernel_draw;

/* One run of a program. */
typedef struct kernel_call {
    const kernel_host *host;
    const void *library; /* From open_library(), or null. */
    void *scratch;
    kernel_draw draw;
} kernel_call;

enum { KERNEL_ALIGNMENT = 64 };

typedef struct kernel_memory {
    void *(*allocate)(const kernel_host *host, size_t bytes); /* Zeroed and aligned, or null. */
    void (*release)(const kernel_host *host, void *address);
    void (*upload)(void *address, const void *from, size_t bytes);
    void (*download)(void *to, const void *address, size_t bytes);
} kernel_memory;

/* A step with its operands. The step is null where the host does the work. */
typedef struct kernel_job {
    const kernel_step *step;
    void *const *operands;
} kernel_job;

/* What a back end has besides if it drives another processor: it takes a workspace's steps all at once, and it can
 * fail. After any call, of these or of its memory's, take_failure() gives the cause on this thread once, or null. */
typedef struct kernel_device {
    void (*check)(void); /* That there is a device which it can use. */
    const char *(*take_failure)(void);
    void *(*prepare)(const kernel_job jobs[], size_t count); /* The operands must outlive the result. */
    void (*run)(void *prepared, size_t first, size_t count, kernel_draw draw);
    void (*discard)(void *prepared);
} kernel_device;

/* Rises with each change of this file or of step.h, since the CUDA back end is a library of its own. */
enum { KERNEL_INTERFACE = 1 };

typedef struct kernel_backend {
    const char *name;
    size_t real_size;
    const kernel_memory *memory;
    const kernel_device *device; /* Null on the host. Otherwise it takes the place of run(). */

    /* Whether this device has instructions for products in bf16. Null means no. */
    bool (*has_bf16)(void);
    /* Multiplies and adds in registers for about a millisecond on every thread, as fast as the device can. Gives the
     * number of operations. Null if the back end has no such test. */
    double (*race)(const kernel_host *host, bool bf16);

    /* A vendor's library for a training program's products, whose rounding may change with sizes and threads. Null if
     * the back end uses none. Opening gives null on failure, with the cause in `why`. */
    void *(*open_library)(const kernel_host *host, const char **why);
    void (*close_library)(const kernel_host *host, void *library);

    /* The elements that the product's w takes in the back end's own layout, or 0 to take it as it is. */
    int64_t (*packed_size)(const kernel_product *product, const void *library);
    /* Whether this product may have a gate. Null means that none may. */
    bool (*takes_gate)(const kernel_product *product, const void *library);
    size_t (*scratch_bytes)(const kernel_step *step, int threads);
    void (*run)(const kernel_step *step, void *const operands[], const kernel_call *call);
} kernel_backend;

extern const kernel_backend nn_kernel_backend_f32, nn_kernel_backend_f64;

/* The tuned back end for "portable", "avx2" or "avx512", or null if this processor cannot run it.
 * A null name picks the best. */
const kernel_backend *nn_kernel_cpu_backend(const char *instruction_set);
