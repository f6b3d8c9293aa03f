/* Elementary functions in f32 with no branches, tables or calls, so that loops over them vectorise.
 * Each is within a few units in the last place, and passes NaNs on. The polynomials are Taylor series. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#define FAST_INLINE [[gnu::always_inline]] static inline

/* ln 2 in two parts. The first has few bits, so that its product with an exponent is exact. */
static constexpr float fast_ln2_high = 0.693359375F;
static constexpr float fast_ln2_low = -2.12194440e-4F;

FAST_INLINE uint32_t fast_bits(float x)
{
    uint32_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

FAST_INLINE float fast_float(uint32_t bits)
{
    float x = 0;
    memcpy(&x, &bits, sizeof x);
    return x;
}

FAST_INLINE float fast_fabs(float x)
{
    return fabsf(x);
}

FAST_INLINE float fast_floor(float x)
{
    return floorf(x);
}

FAST_INLINE float fast_sqrt(float x)
{
    return sqrtf(x);
}

/* Splits e^x into 2^n (1 + result), and gives 2^(n - 1), as 2^n itself may overflow. */
FAST_INLINE float fast_exp_parts(float x, float *half_power)
{
    const float rounder = 0x1.8p23F; /* Adding this leaves the nearest whole number in the low bits. */
    const float shifted = x * 1.44269504F + rounder;
    const float n = shifted - rounder;
    const float r = x - n * fast_ln2_high - n * fast_ln2_low;
    *half_power = fast_float((fast_bits(shifted) + 126U) << 23U);
    const float tail = 1.F / 24 + r * (1.F / 120 + r * (1.F / 720 + r * (1.F / 5040)));
    return r + r * r * (1.F / 2 + r * (1.F / 6 + r * tail));
}

/* Results under about 2e-38 are 0. */
FAST_INLINE float fast_exp(float x)
{
    float half_power = 0;
    x = x < -87.F ? -87.F : x;
    x = x > 89.F ? 89.F : x;
    const float rest = fast_exp_parts(x, &half_power);
    return (2 + 2 * rest) * half_power;
}

/* (e^2x - 1) / (e^2x + 1), with the numerator formed so that it keeps its precision near 0. */
FAST_INLINE float fast_tanh(float x)
{
    float half_power = 0;
    const float size = fabsf(x) > 10.F ? 10.F : fabsf(x);
    const float rest = fast_exp_parts(2 * size, &half_power);
    const float half_numerator = half_power * rest + (half_power - 0.5F);
    return copysignf(half_numerator / (half_numerator + 1), x);
}

/* For u from -0.3 to 1 only: 2 atanh(u / (2 + u)). */
FAST_INLINE float fast_log1p(float u)
{
    const float s = u / (2 + u);
    const float q = s * s;
    const float tail = 2.F / 9 + q * (2.F / 11 + q * (2.F / 13));
    return s * (2 + q * (2.F / 3 + q * (2.F / 5 + q * (2.F / 7 + q * tail))));
}

FAST_INLINE float fast_log(float x)
{
    const uint32_t root_half = 0x3f3504f3U;
    const bool subnormal = x < 0x1p-126F;
    /* x = 2^n m, with m between the square roots of 1/2 and 2. */
    const uint32_t moved = fast_bits(subnormal ? x * 0x1p24F : x) + (fast_bits(1) - root_half);
    const float n = (float)(int32_t)(moved >> 23U) - (subnormal ? 151.F : 127.F);
    const float m = fast_float((moved & 0x7fffffU) + root_half);
    const float result = n * fast_ln2_high + (fast_log1p(m - 1) + n * fast_ln2_low);
    const float special = x == 0 ? -INFINITY : x < 0 ? NAN : x;
    return x > 0 && x < INFINITY ? result : special;
}

/* sin(π half_turns). The argument is an f64, so that reducing it loses nothing that an f32 had. */
FAST_INLINE float fast_sin_pi(double half_turns)
{
    const double rounder = 0x1.8p52;
    const double nearest_even = 2 * ((half_turns / 2 + rounder) - rounder);
    const double t = half_turns - nearest_even;
    const double folded = fabs(t) > 0.5 ? copysign(1, t) - t : t;
    const float r = (float)(folded * M_PI);
    const float q = r * r;
    const float tail = 1.F / 362880 - q * (1.F / 39916800 - q * (1.F / 6227020800.F));
    return r - r * q * (1.F / 6 - q * (1.F / 120 - q * (1.F / 5040 - q * tail)));
}

FAST_INLINE float fast_sin(float x)
{
    return fast_sin_pi((double)x * M_1_PI);
}

FAST_INLINE float fast_cos(float x)
{
    return fast_sin_pi((double)x * M_1_PI + 0.5);
}
