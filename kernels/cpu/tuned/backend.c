/* The table of a tuned back end: sends each step to its kernel. */
#include "cpu/blas.h"
#include "cpu/tuned/tile.h"

/* Our products beat OpenBLAS with the vectors that they are tuned for. On other processors OpenBLAS knows better. */
#define USES_BLAS (KERNEL_LANES == 4)

static bool goes_to_blas(const kernel_product *p, const void *library)
{
    return library && nn_kernel_blas_takes(p) && !is_paired(p);
}

static int64_t packed_size(const kernel_product *p, const void *library)
{
    return p->role == KERNEL_MAKE_W || goes_to_blas(p, library) ? 0 : p->groups * VARIANT(kernel_packed_size)(p);
}

static bool takes_gate(const kernel_product *p, const void *library)
{
    return p->role != KERNEL_MAKE_W && !is_thin(p) && !goes_to_blas(p, library);
}

static size_t scratch_bytes(const kernel_step *step, int threads)
{
    const bool has_groups = step->kind == KERNEL_PRODUCT && step->product.groups > 1;
    const int sharers = has_groups ? 1 : threads; /* Each thread has a group of a product to itself. */
    int64_t floats = 0;
    if (step->kind == KERNEL_MAP)
        floats = VARIANT(kernel_map_scratch)(&step->map, threads);
    else if (step->kind == KERNEL_PRODUCT && step->product.role == KERNEL_MAKE_W)
        floats = VARIANT(kernel_weight_scratch)(&step->product, sharers);
    else if (step->kind == KERNEL_PRODUCT && is_thin(&step->product))
        floats = VARIANT(kernel_thin_scratch)(&step->product, sharers);
    else if (step->kind == KERNEL_PRODUCT)
        floats = VARIANT(kernel_convolve_scratch)(&step->product);
    if (has_groups)
        floats = threads * round_up(floats, KERNEL_ALIGNMENT);
    return (size_t)floats * sizeof(float);
}

static void run_group(const kernel_product *p, void *const operands[], int64_t group, const kernel_call *call)
{
    const int64_t packed = p->role == KERNEL_MAKE_W ? 0 : VARIANT(kernel_packed_size)(p);
    const int64_t sizes[][3] = {[KERNEL_MAKE_Y] = {y_size(p), x_size(p), packed},
                                [KERNEL_MAKE_X] = {x_size(p), y_size(p), packed},
                                [KERNEL_MAKE_W] = {w_size(p), x_size(p), y_size(p)}};
    const int64_t *size = sizes[p->role];
    factors f = {.result = (float *)operands[0] + group * size[0],
                 .first = (float *)operands[1] + group * size[1],
                 .second = (float *)operands[2] + group * size[2]};
    if (p->addend != KERNEL_ADD_NOTHING)
        f.addend = (float *)operands[3] + (p->addend == KERNEL_ADD_TENSOR ? group * size[0] : 0);
    if (p->gate == KERNEL_TENSOR_GATE)
        f.gate = (float *)operands[p->addend == KERNEL_ADD_NOTHING ? 3 : 4] + group * size[0];
    if (p->role == KERNEL_MAKE_W)
        VARIANT(kernel_weight_gradient)(p, f, call);
    else if (is_thin(p))
        VARIANT(kernel_convolve_thin)(p, f, call);
    else
        VARIANT(kernel_convolve)(p, f, call);
}

typedef struct grouped {
    const kernel_step *step;
    void *const *operands;
    const kernel_call *call;
} grouped;

static void in_turn(void *, int64_t count, kernel_task *task, void *data)
{
    for (int64_t i = 0; i < count; i++)
        task(data, i, 0);
}

static void run_group_alone(void *data, int64_t group, int thread)
{
    const grouped *job = data;
    const size_t share = scratch_bytes(job->step, 1);
    const kernel_call alone = {.host = &(kernel_host){.parallel = in_turn, .threads = 1},
                               .scratch = (char *)job->call->scratch + (size_t)thread * share};
    run_group(&job->step->product, job->operands, group, &alone);
}

static void run(const kernel_step *step, void *const operands[], const kernel_call *call)
{
    switch (step->kind) {
    case KERNEL_MAP: VARIANT(kernel_run_map)(&step->map, operands, call); break;
    case KERNEL_PACK: VARIANT(kernel_pack)(&step->product, operands[0], operands[1], call); break;
    case KERNEL_PRODUCT:
        if (goes_to_blas(&step->product, call->library))
            nn_kernel_blas_multiply(&step->product, operands, call);
        else if (step->product.groups == 1)
            run_group(&step->product, operands, 0, call);
        else
            run_tasks(call, step->product.groups, run_group_alone, &(grouped){step, operands, call});
        break;
    case KERNEL_UNIFORM:
    case KERNEL_NORMAL: VARIANT(kernel_run_random)(step, operands[0], call); break;
    case KERNEL_GATHER: VARIANT(kernel_run_gather)(&step->rows, operands, call); break;
    case KERNEL_SCATTER: /* Rows may repeat, so threads would collide. The plain loop is as good as any. */
    case KERNEL_RANGE: nn_kernel_backend_f32.run(step, operands, call); break;
    }
}

const kernel_backend VARIANT(kernel_backend) = {.name = KERNEL_TEXT(KERNEL_VARIANT),
                                                .real_size = sizeof(float),
                                                .memory = &nn_kernel_host_memory,
                                                .has_bf16 = has_bf16_instructions,
                                                .race = VARIANT(kernel_race),
                                                .open_library = USES_BLAS ? nn_kernel_blas_open : nullptr,
                                                .close_library = nn_kernel_blas_close,
                                                .packed_size = packed_size,
                                                .takes_gate = takes_gate,
                                                .scratch_bytes = scratch_bytes,
                                                .run = run};
