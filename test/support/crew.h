/* A team whose ranks are threads of this process. */
#pragma once

#include "nn.h"

constexpr int most_ranks = 4;

/* Runs work(context, data) for each rank, each with a context of one thread, and fails the test unless all succeed.
 * `work` must not use cmocka. `after` then runs for each in turn on this thread, before its context is destroyed. */
void run_crew(int size, nn_status (*work)(nn_context *context, void *data), void (*after)(int rank, void *data),
              void *data);
