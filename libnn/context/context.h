/* The inside of a context. */
#pragma once

#include "context/pool.h"

constexpr size_t nn_text_size = 2048; /* Room for two paths and a sentence. */
constexpr int nn_failure_count = 64;

/* One thread's latest. */
typedef struct nn_failure {
    uint64_t number; /* Counts the context's failures from 1. 0 marks an unused place. */
    pthread_t thread;
    char text[nn_text_size];
} nn_failure;

struct nn_context {
    nn_context_options options;
    nn_pool *pool;
    nn_device device;
    nn_team team;
    pthread_mutex_t error_lock;
    int latest_failure;
    nn_failure failures[nn_failure_count];
};
