/* The tuned kernels. One source is compiled for each instruction set, with KERNEL_LANES floats in a vector. */
#pragma once

#include "cpu/cpu.h"
#include "fast_math.h"

typedef float real;
#define MATH(name) fast_##name

#define INLINE [[gnu::always_inline]] static inline

constexpr int64_t lanes = KERNEL_LANES;
/* May lie at any float's address. */
typedef float vector [[gnu::vector_size(KERNEL_LANES * sizeof(float)), gnu::aligned(sizeof(float)), gnu::may_alias]];

INLINE vector load(const float *from)
{
    return *(const vector *)from;
}

INLINE void store(float *to, vector value)
{
    *(vector *)to = value;
}

/* For runs so short that calling memcpy() would cost more than the copy. */
INLINE void copy_floats(float *to, const float *from, int64_t count)
{
    int64_t i = 0;
    for (; i + lanes <= count; i += lanes)
        store(to + i, load(from + i));
    for (; i < count; i++)
        to[i] = from[i];
}

static inline void run_tasks(const kernel_call *call, int64_t count, kernel_task *task, void *data)
{
    call->host->parallel(call->host->self, count, task, data);
}

/* Scratch sizes are in floats. */
int64_t VARIANT(kernel_map_scratch)(const kernel_map *map, int threads);
void VARIANT(kernel_run_map)(const kernel_map *map, void *const operands[], const kernel_call *call);

void VARIANT(kernel_run_random)(const kernel_step *step, float *result, const kernel_call *call);
void VARIANT(kernel_run_gather)(const kernel_rows *shape, void *const operands[], const kernel_call *call);

double VARIANT(kernel_race)(const kernel_host *host, bool bf16);

int64_t VARIANT(kernel_packed_size)(const kernel_product *p);
void VARIANT(kernel_pack)(const kernel_product *p, float *packed, const float *w, const kernel_call *call);

/* One group of a product. `addend` and `gate` may be null. */
typedef struct factors {
    float *result;
    const float *first, *second, *addend, *gate;
} factors;

int64_t VARIANT(kernel_convolve_scratch)(const kernel_product *p);
void VARIANT(kernel_convolve)(const kernel_product *p, factors f, const kernel_call *call);

/* A data gradient with so few channels that they would leave most of a vector empty. */
static inline bool is_thin(const kernel_product *p)
{
    return p->role == KERNEL_MAKE_X && 2 * p->in_c <= lanes && p->kernel_h * p->kernel_w > 1;
}

int64_t VARIANT(kernel_thin_scratch)(const kernel_product *p, int threads);
void VARIANT(kernel_convolve_thin)(const kernel_product *p, factors f, const kernel_call *call);

int64_t VARIANT(kernel_weight_scratch)(const kernel_product *p, int threads);
void VARIANT(kernel_weight_gradient)(const kernel_product *p, factors f, const kernel_call *call);
