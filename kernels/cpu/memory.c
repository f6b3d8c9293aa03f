/* Tensors in the host's own memory. */
#include "cpu/cpu.h"

#include <stdckdint.h>
#include <string.h>

/* The byte before an aligned address holds its distance from the block's start. */
static void *allocate(const kernel_host *host, size_t bytes)
{
    size_t padded = 0;
    unsigned char *block = host->allocate(host->self, ckd_add(&padded, bytes, +KERNEL_ALIGNMENT) ? SIZE_MAX : padded);
    if (!block)
        return nullptr;
    const size_t distance = KERNEL_ALIGNMENT - (uintptr_t)block % KERNEL_ALIGNMENT;
    block[distance - 1] = (unsigned char)distance;
    return block + distance;
}

static void release(const kernel_host *host, void *address)
{
    unsigned char *aligned = address;
    if (aligned)
        host->release(host->self, aligned - aligned[-1]);
}

static void copy(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

const kernel_memory nn_kernel_host_memory = {allocate, release, copy, copy};
