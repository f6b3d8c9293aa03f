/* A pool of threads for short parallel loops. */
#pragma once

#include "nn.h"

#include <pthread.h>

typedef struct nn_pool nn_pool;
typedef void nn_task(void *data, int64_t index, int thread);

/* The caller of nn_pool_run() is one of the `threads`. */
[[nodiscard]] nn_status nn_pool_create(nn_context *context, int threads, nn_pool **pool);
void nn_pool_destroy(nn_context *context, nn_pool *pool);
/* The thread for which this one works: the caller of nn_pool_run() if it is one of the pool's own, or else itself. */
pthread_t nn_pool_employer(const nn_pool *pool);
void nn_pool_run(nn_pool *pool, int64_t count, nn_task *task, void *data);
