/* Times one workload. */
#pragma once

#include "workloads.h"

/* The median step, after two to warm up, over at least five steps and `seconds`. With `profile` set, also writes there
 * where the time goes. Fails if the workload has made a NaN, which would void the time. */
[[nodiscard]] nn_status measure(nn_context *context, const workload *work, double seconds, FILE *profile, double *ms);
