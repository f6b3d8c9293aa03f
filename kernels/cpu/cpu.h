/* What the reference and the tuned back ends share. */
#pragma once

#include "backend.h"

/* A source that is compiled more than once puts its variant after each external name, and libnn's prefix before. */
#define KERNEL_JOIN(name, variant) nn_##name##_##variant
#define KERNEL_EXPAND(name, variant) KERNEL_JOIN(name, variant)
#define VARIANT(name) KERNEL_EXPAND(name, KERNEL_VARIANT)
#define KERNEL_QUOTE(text) #text
#define KERNEL_TEXT(macro) KERNEL_QUOTE(macro)

/* States what the compiler in libnn guarantees. The sanitizers check it. */
#define ASSUME(fact) ((fact) ? (void)0 : unreachable())

extern const kernel_memory nn_kernel_host_memory;
extern const kernel_backend nn_kernel_backend_portable, nn_kernel_backend_avx2, nn_kernel_backend_avx512;

static inline int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* How many pieces of `size` cover `count`. */
static inline int64_t pieces(int64_t count, int64_t size)
{
    return (count + size - 1) / size;
}

static inline int64_t round_up(int64_t count, int64_t size)
{
    return pieces(count, size) * size;
}

/* The sizes of one group of a product's tensors. */
static inline int64_t x_size(const kernel_product *p)
{
    return p->batch * p->in_h * p->in_w * p->in_c;
}

static inline int64_t y_size(const kernel_product *p)
{
    return p->batch * p->out_h * p->out_w * p->out_c;
}

static inline int64_t w_size(const kernel_product *p)
{
    return p->kernel_h * p->kernel_w * p->in_c * p->out_c;
}
