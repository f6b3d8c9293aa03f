#include "support/crew.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

typedef struct member {
    struct crew *crew;
    int rank;
    nn_context *context;
    pthread_t thread;
    void *offered;
} member;

typedef struct crew {
    int size;
    nn_status (*work)(nn_context *context, void *data);
    void *data;
    pthread_barrier_t barrier;
    member members[most_ranks];
} crew;

static bool sum(void *user, float *values, size_t count)
{
    member *self = user;
    crew *c = self->crew;
    self->offered = values;
    pthread_barrier_wait(&c->barrier);
    for (size_t i = 0; self->rank == 0 && i < count; i++) {
        for (int rank = 1; rank < c->size; rank++)
            values[i] += ((const float *)c->members[rank].offered)[i];
        for (int rank = 1; rank < c->size; rank++)
            ((float *)c->members[rank].offered)[i] = values[i];
    }
    pthread_barrier_wait(&c->barrier);
    return true;
}

static bool gather(void *user, void *bytes, const size_t starts[])
{
    member *self = user;
    crew *c = self->crew;
    self->offered = bytes;
    pthread_barrier_wait(&c->barrier);
    for (int rank = 0; rank < c->size; rank++)
        if (rank != self->rank)
            memcpy((char *)bytes + starts[rank], (const char *)c->members[rank].offered + starts[rank],
                   starts[rank + 1] - starts[rank]);
    pthread_barrier_wait(&c->barrier);
    return true;
}

/* The others would wait for ever for a rank that has failed. */
static void *serve(void *argument)
{
    const member *self = argument;
    if (self->crew->work(self->context, self->crew->data) != NN_OK) {
        fprintf(stderr, "rank %d: %s\n", self->rank, nn_error(self->context));
        abort();
    }
    return nullptr;
}

void run_crew(int size, nn_status (*work)(nn_context *context, void *data), void (*after)(int rank, void *data),
              void *data)
{
    crew c = {size, work, .data = data};
    pthread_barrier_init(&c.barrier, nullptr, (unsigned)size);
    for (int rank = 0; rank < size; rank++) {
        member *m = &c.members[rank];
        *m = (member){&c, .rank = rank};
        assert_int_equal(nn_context_create(&(nn_context_options){.threads = 1}, &m->context), NN_OK);
        assert_int_equal(nn_context_set_team(m->context, (nn_team){rank, size, sum, gather, m}), NN_OK);
        assert_int_equal(pthread_create(&m->thread, nullptr, serve, m), 0);
    }
    for (int rank = 0; rank < size; rank++)
        pthread_join(c.members[rank].thread, nullptr);
    for (int rank = 0; rank < size; rank++) {
        after(rank, data);
        nn_context_destroy(c.members[rank].context);
    }
    pthread_barrier_destroy(&c.barrier);
}
