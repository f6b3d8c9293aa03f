/* Each thread starts on its own share of a loop, so that it meets the same data in one loop after another, and then
 * helps with the other shares. The caller waits only for threads that joined in, never for one that is asleep. */
#include "context/pool.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

/* A step of a network takes microseconds, and waking a thread takes tens of them. So a waiting thread first polls,
 * then polls while yielding its processor (about a millisecond in all), and only then sleeps. */
static constexpr int busy_polls = 4'000;
static constexpr int yielding_polls = 2'000;
static constexpr size_t cache_line = 64;

typedef struct member {
    atomic_int_fast64_t next;
    int64_t end;
    nn_pool *pool;
    pthread_t thread; /* The first member's is the caller of the open loop. */
    char apart[2 * cache_line];
} member;

struct nn_pool {
    int threads, started;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    atomic_bool taken, stopping;
    atomic_int sleepers, helpers;
    atomic_uint_fast64_t round; /* Odd while a loop is open. */
    nn_task *task;
    void *data;
    char apart[cache_line];
    member members[];
};

static void work(nn_pool *pool, int thread)
{
    for (int k = 0; k < pool->threads; k++) {
        member *owner = &pool->members[(thread + k) % pool->threads];
        for (int64_t i = owner->next++; i < owner->end; i = owner->next++)
            pool->task(pool->data, i, thread);
    }
}

static bool has_news(nn_pool *pool, uint64_t finished)
{
    const uint64_t round = pool->round;
    return (round % 2 == 1 && round != finished) || pool->stopping;
}

static void await_news(nn_pool *pool, uint64_t finished)
{
    for (int poll = 0; poll < busy_polls + yielding_polls; poll++) {
        if (has_news(pool, finished))
            return;
        if (poll >= busy_polls)
            sched_yield();
    }
    pthread_mutex_lock(&pool->lock);
    pool->sleepers++;
    if (!has_news(pool, finished))
        pthread_cond_wait(&pool->wake, &pool->lock);
    pool->sleepers--;
    pthread_mutex_unlock(&pool->lock);
}

static void *serve(void *argument)
{
    member *self = argument;
    nn_pool *pool = self->pool;
    for (uint64_t finished = 0; !pool->stopping; await_news(pool, finished)) {
        /* Count ourselves in before looking, so that the caller cannot close the loop and leave in between. */
        pool->helpers++;
        const uint64_t round = pool->round;
        if (round % 2 == 1) {
            work(pool, (int)(self - pool->members));
            finished = round;
        }
        pool->helpers--;
    }
    return nullptr;
}

static void wake_all(nn_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
}

pthread_t nn_pool_employer(const nn_pool *pool)
{
    for (int t = 1; pool && t < pool->started; t++)
        if (pthread_equal(pool->members[t].thread, pthread_self()))
            return pool->members[0].thread;
    return pthread_self();
}

void nn_pool_run(nn_pool *pool, int64_t count, nn_task *task, void *data)
{
    if (count < 2 || pool->threads == 1 || atomic_exchange(&pool->taken, true)) {
        for (int64_t i = 0; i < count; i++)
            task(data, i, 0);
        return;
    }
    pool->members[0].thread = pthread_self();
    pool->task = task;
    pool->data = data;
    for (int t = 0; t < pool->threads; t++) {
        atomic_store_explicit(&pool->members[t].next, count * t / pool->threads, memory_order_relaxed);
        pool->members[t].end = count * (t + 1) / pool->threads;
    }
    pool->round++;
    if (pool->sleepers > 0)
        wake_all(pool);
    work(pool, 0);
    pool->round++;
    for (int64_t poll = 0; pool->helpers > 0; poll++)
        if (poll >= busy_polls)
            sched_yield();
    pool->taken = false;
}

nn_status nn_pool_create(nn_context *context, int threads, nn_pool **pool)
{
    nn_pool *made = *pool = nn_alloc(context, 1, sizeof *made + (size_t)threads * sizeof(member));
    if (!made)
        return NN_ERROR_MEMORY;
    made->threads = threads;
    pthread_mutex_init(&made->lock, nullptr);
    pthread_cond_init(&made->wake, nullptr);

    /* The host's signals are not ours to receive, and a new thread inherits its mask. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (made->started = 1; made->started < threads; made->started++) {
        member *next = &made->members[made->started];
        next->pool = made;
        if (pthread_create(&next->thread, nullptr, serve, next) != 0)
            break;
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return made->started == threads ? NN_OK : nn_fail(context, NN_ERROR_SYSTEM, "cannot start %d threads", threads);
}

void nn_pool_destroy(nn_context *context, nn_pool *pool)
{
    if (!pool)
        return;
    pool->stopping = true;
    wake_all(pool);
    for (int t = 1; t < pool->started; t++)
        pthread_join(pool->members[t].thread, nullptr);
    pthread_cond_destroy(&pool->wake);
    pthread_mutex_destroy(&pool->lock);
    nn_free(context, pool);
}
