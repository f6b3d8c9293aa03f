/* Each of the host's threads has its own error text. A failure in the pool belongs to the thread that it works for. */
#include "context/context.h"

#include <stdarg.h>

/* -1 if the thread has none. */
static int place_of(const nn_context *context, pthread_t thread)
{
    for (int i = 0; i < nn_failure_count; i++)
        if (context->failures[i].number > 0 && pthread_equal(context->failures[i].thread, thread))
            return i;
    return -1;
}

static int oldest_place(const nn_context *context)
{
    int oldest = 0;
    for (int i = 1; i < nn_failure_count; i++)
        if (context->failures[i].number < context->failures[oldest].number)
            oldest = i;
    return oldest;
}

const char *nn_error(const nn_context *context)
{
    pthread_mutex_t *lock = (pthread_mutex_t *)&context->error_lock;
    pthread_mutex_lock(lock);
    const int own = place_of(context, nn_pool_employer(context->pool));
    const char *text = context->failures[own >= 0 ? own : context->latest_failure].text;
    pthread_mutex_unlock(lock);
    return text;
}

nn_status nn_fail(nn_context *context, nn_status status, const char *format, ...)
{
    nn_failure failure = {.thread = nn_pool_employer(context->pool)};
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&context->error_lock);
    vsnprintf(failure.text, sizeof failure.text, format, arguments);
    failure.number = context->failures[context->latest_failure].number + 1;
    const int own = place_of(context, failure.thread);
    context->latest_failure = own >= 0 ? own : oldest_place(context);
    context->failures[context->latest_failure] = failure;
    pthread_mutex_unlock(&context->error_lock);
    va_end(arguments);
    return status;
}
