/* Picks the tuned back end for this processor. */
#include "cpu/cpu.h"

#include <string.h>

const kernel_backend *nn_kernel_cpu_backend(const char *instruction_set)
{
    const kernel_backend *const best_first[] = {
#ifdef __x86_64__
        __builtin_cpu_supports("x86-64-v4") ? &nn_kernel_backend_avx512 : nullptr,
        __builtin_cpu_supports("x86-64-v3") ? &nn_kernel_backend_avx2 : nullptr,
#endif
        &nn_kernel_backend_portable,
    };
    for (size_t i = 0; i < sizeof best_first / sizeof *best_first; i++)
        if (best_first[i] && (!instruction_set || strcmp(instruction_set, best_first[i]->name) == 0))
            return best_first[i];
    return nullptr;
}
