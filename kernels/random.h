/* Counter-based random bits, the same on every device. */
#pragma once

#include <stdint.h>

/* The finaliser of SplitMix64 (Steele, Lea and Flood, 2014). */
static inline uint64_t kernel_mix(uint64_t z)
{
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31U);
}

/* Output number `counter` of the SplitMix64 stream that `key` picks. Mixing the key keeps near keys apart. */
static inline uint64_t kernel_random_bits(uint64_t key, uint64_t counter)
{
    return kernel_mix(kernel_mix(key) + (counter + 1) * 0x9e3779b97f4a7c15U);
}
