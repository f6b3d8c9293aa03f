#include "context/context.h"
#include "random.h"

#include <sched.h>
#include <stdarg.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static constexpr int max_threads = 1024;

/* Large blocks get huge pages where the system offers them, which saves page faults and misses of the TLB. */
static void *system_reallocate(void *, void *block, size_t size)
{
    constexpr size_t large = 3 << 20;
    if (size == 0) {
        free(block);
        return nullptr;
    }
    char *resized = realloc(block, size);
    if (resized && size >= large) {
        const size_t into_page = (uintptr_t)resized % (size_t)getpagesize();
        madvise(resized - into_page, size + into_page, MADV_HUGEPAGE);
    }
    return resized;
}

static int usable_processors(void)
{
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
}

nn_status nn_context_create(const nn_context_options *options, nn_context **context)
{
    *context = nullptr;
    nn_context_options chosen = options ? *options : (nn_context_options){};
    if (chosen.threads < 0 || chosen.threads > max_threads)
        return NN_ERROR_ARGUMENT;
    if (chosen.threads == 0)
        chosen.threads = usable_processors();
    if (!chosen.reallocate)
        chosen.reallocate = system_reallocate;

    nn_context *made = chosen.reallocate(chosen.user, nullptr, sizeof *made);
    if (!made)
        return NN_ERROR_MEMORY;
    memset(made, 0, sizeof *made);
    made->options = chosen;
    made->team.size = 1;
    pthread_mutex_init(&made->error_lock, nullptr);
    const nn_status status = nn_pool_create(made, chosen.threads, &made->pool);
    if (status == NN_OK)
        *context = made;
    else
        nn_context_destroy(made);
    return status;
}

void nn_context_destroy(nn_context *context)
{
    if (!context)
        return;
    nn_pool_destroy(context, context->pool);
    pthread_mutex_destroy(&context->error_lock);
    nn_free(context, context);
}

const char *nn_version(void)
{
    return NN_VERSION;
}

void *nn_resize(nn_context *context, void *block, size_t count, size_t item_size)
{
    ptrdiff_t size = 0;
    void *resized = nullptr;
    if (!ckd_mul(&size, count, item_size))
        resized = context->options.reallocate(context->options.user, block, size > 0 ? (size_t)size : 1);
    if (!resized)
        nn_fail(context, NN_ERROR_MEMORY, "out of memory (%zu items of %zu bytes)", count, item_size);
    return resized;
}

void *nn_alloc(nn_context *context, size_t count, size_t item_size)
{
    void *block = nn_resize(context, nullptr, count, item_size);
    return block ? memset(block, 0, count * item_size) : nullptr;
}

nn_status nn_reserve(nn_context *context, void *items, size_t *capacity, size_t count, size_t item_size)
{
    if (count <= *capacity)
        return NN_OK;
    const size_t grown = *capacity + *capacity / 2 + 16;
    const size_t wanted = count > grown ? count : grown;
    void *block = nullptr;
    memcpy(&block, items, sizeof block);
    block = nn_resize(context, block, wanted, item_size);
    if (!block)
        return NN_ERROR_MEMORY;
    memcpy(items, &block, sizeof block);
    *capacity = wanted;
    return NN_OK;
}

void nn_free(nn_context *context, void *block)
{
    if (block)
        context->options.reallocate(context->options.user, block, 0);
}

nn_status nn_report(nn_context *context, const nn_progress *progress)
{
    if (!context->options.progress || context->options.progress(context->options.user, progress))
        return NN_OK;
    return nn_fail(context, NN_CANCELLED, "cancelled");
}

nn_status nn_say(nn_context *context, const char *format, ...)
{
    char text[nn_text_size];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return nn_report(context, &(nn_progress){.stage = "", .message = text});
}

nn_device nn_context_device(const nn_context *context)
{
    return context->device;
}

nn_status nn_context_set_device(nn_context *context, nn_device device)
{
    nn_store *trial = nullptr;
    NN_TRY(nn_store_create(context, device, 0, &trial));
    nn_store_destroy(trial);
    context->device = device;
    return NN_OK;
}

int nn_thread_count(const nn_context *context)
{
    return context->options.threads;
}

void nn_parallel(nn_context *context, int64_t count, nn_task *task, void *data)
{
    nn_pool_run(context->pool, count, task, data);
}

uint64_t nn_random_bits(uint64_t key, uint64_t counter)
{
    return kernel_random_bits(key, counter);
}
