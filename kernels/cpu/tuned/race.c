/* The processor's peak: the innermost loop of a product, with nothing to load. */
#include "cpu/tuned/tile.h"

static constexpr int64_t laps = 200'000;
static constexpr int chains = 12; /* Independent sums, enough to hide the latency of each. */

INLINE float run_laps(float factor, bool paired)
{
    vector sums[chains];
    const vector other = (vector){} + factor;
    for (int i = 0; i < chains; i++)
        sums[i] = other * (float)i;
    for (int64_t lap = 0; lap < laps; lap++) {
#pragma GCC unroll 12
        for (int i = 0; i < chains; i++)
            if (paired)
                sums[i] = add_pair_products(sums[i], factor, other);
            else
                sums[i] = sums[i] * other + other;
    }
    for (int i = 1; i < chains; i++)
        sums[0] += sums[i];
    float total = 0;
    for (int lane = 0; lane < lanes; lane++)
        total += sums[0][lane];
    return total;
}

static void run_thread(void *data, int64_t, int)
{
    volatile float unknown = 0.5F; /* So that the compiler neither foresees the result nor drops it. */
    unknown = *(const bool *)data ? run_laps(unknown, true) : run_laps(unknown, false);
}

double VARIANT(kernel_race)(const kernel_host *host, bool bf16)
{
    bool paired = bf16 && has_bf16_instructions();
    host->parallel(host->self, host->threads, run_thread, &paired);
    return (paired ? 4. : 2.) * laps * chains * lanes * host->threads;
}
