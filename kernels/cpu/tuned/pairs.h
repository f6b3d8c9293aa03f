/* Products in bf16. Two steps of a sum are rounded and put into the 32 bits of one float, in both factors alike. The
 * product is then one in f32 of half the depth, but for its innermost instruction. Of n steps, step i is paired with
 * step i + ⌈n / 2⌉, so that pairing needs no shuffles.
 *
 * Only AVX-512 has that instruction. The other paths imitate it, slowly, so that any machine can test bf16. */
#pragma once

#include "bf16.h"
#include "cpu/tuned/tuned.h"

typedef uint32_t bit_vector [[gnu::vector_size(sizeof(vector))]];

static inline bool has_bf16_instructions(void)
{
#if KERNEL_LANES == 16
    return __builtin_cpu_supports("avx512bf16");
#else
    return false;
#endif
}

static inline bool is_paired(const kernel_product *p)
{
    return p->precision == KERNEL_BF16 && (lanes < 16 || has_bf16_instructions());
}

INLINE uint32_t rounded(float x)
{
    return kernel_round_to_bf16(fast_bits(x));
}

/* `second` is null for zeros. `to` may be `first`. */
INLINE void pair_up(float *to, const float *first, const float *second, int64_t count)
{
    ASSUME(first);
    if (!second)
        for (int64_t i = 0; i < count; i++)
            to[i] = fast_float(rounded(first[i]) >> 16U);
    else
#pragma GCC ivdep
        for (int64_t i = 0; i < count; i++)
            to[i] = fast_float(rounded(first[i]) >> 16U | (rounded(second[i]) & 0xffff0000U));
}

/* from: (steps, width), to: (⌈steps / 2⌉, width). They may be the same. */
INLINE void pair_halves(float *to, const float *from, int64_t steps, int64_t width)
{
    const int64_t both = steps / 2 * width;
    pair_up(to, from, from + pieces(steps, 2) * width, both);
    pair_up(to + both, from + both, nullptr, steps % 2 * width);
}

/* sum + left × right, in each lane, for both steps of a pair. */
INLINE vector add_pair_products(vector sum, float left, vector right)
{
    const bit_vector lefts = (bit_vector){} + fast_bits(left);
#ifdef __AVX512F__
    __asm__("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(lefts), "v"(right));
    return sum;
#else
    sum += (vector)(lefts & 0xffff0000U) * (vector)((bit_vector)right & 0xffff0000U);
    return sum + (vector)(lefts << 16U) * (vector)((bit_vector)right << 16U);
#endif
}
