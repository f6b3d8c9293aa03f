/* The context: its threads, its allocator and its progress callback. */
#include "nn/support/rig.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct census {
    nn_context *context;
    int visits[100];
    atomic_int busy[4], clashes, inner;
} census;

static void count_inner(void *data, int64_t, int)
{
    ((census *)data)->inner++;
}

static void visit(void *data, int64_t index, int thread)
{
    census *c = data;
    c->clashes += c->busy[thread]++;
    c->visits[index]++;
    nn_parallel(c->context, 3, count_inner, c);
    c->busy[thread]--;
}

static void each_task_runs_once(void **)
{
    rig r;
    assert_true(rig_open(&r, NN_CPU, 4));
    for (int round = 0; round < 1000; round++) {
        census c = {.context = r.context};
        const int count = round % 100;
        nn_parallel(r.context, count, visit, &c);
        for (int i = 0; i < 100; i++)
            assert_int_equal(c.visits[i], i < count);
        assert_int_equal(c.clashes, 0);
        assert_int_equal(c.inner, 3 * count);
    }
    rig_close(&r);
}

typedef struct ledger {
    int calls, failing_call, blocks;
} ledger;

static void *counted_reallocate(void *user, void *block, size_t size)
{
    ledger *book = user;
    if (size == 0) {
        book->blocks--;
        free(block);
        return nullptr;
    }
    if (++book->calls == book->failing_call)
        return nullptr;
    book->blocks += !block;
    return realloc(block, size);
}

typedef struct project {
    rig rig;
    nn_archive *saved, *loaded;
    void *file;
} project;

static nn_status train_and_save(project *p, ledger *book)
{
    rig *r = &p->rig;
    NN_TRY(nn_context_create(&(nn_context_options){2, counted_reallocate, .user = book}, &r->context));
    NN_TRY(nn_store_create(r->context, NN_CPU_PORTABLE, 1, &r->store));
    NN_TRY(nn_graph_create(r->store, &r->g));
    nn_graph *g = r->g;
    const nn_value x = nn_input(g, "x", NN_SHAPE(2, 4, 4, 1));
    const nn_value seen =
        nn_max_pool(g, nn_instance_norm(g, "a", nn_conv(g, "b", x, (nn_conv_options){2, 3, 1, 1})), 2);
    const nn_value h = nn_slice(g, nn_flatten(g, seen), 1, 0, 3);
    const nn_value y = nn_sum(g, nn_lstm_cell(g, "c", h, (nn_lstm_state){h, h}).h);
    const nn_value loss = nn_mean(g, nn_sample_norm(g, nn_grad(g, y, x)));
    nn_output(g, "norm", nn_adam(g, loss, "", nn_constant(g, 0.1), (nn_adam_options){}));
    nn_average_weights(g, "", 0.9);
    NN_TRY(nn_compile(g, nullptr, &r->program));
    NN_TRY(nn_workspace_create(r->program, &r->workspace));
    const int calls = book->calls;
    NN_TRY(nn_run(r->workspace, (nn_draw){}));
    assert_int_equal(book->calls, calls); /* A run allocates nothing. */

    size_t size = 0;
    NN_TRY(nn_archive_create(r->context, &p->saved));
    NN_TRY(nn_store_export(r->store, "average", p->saved));
    NN_TRY(nn_archive_encode(p->saved, &p->file, &size));
    return nn_archive_decode(r->context, p->file, size, &p->loaded);
}

static void any_allocation_may_fail(void **)
{
    for (int failing_call = 1;; failing_call++) {
        ledger book = {.failing_call = failing_call};
        project p = {};
        const nn_status status = train_and_save(&p, &book);
        if (status != NN_OK && p.rig.context)
            assert_non_null(strstr(nn_error(p.rig.context), "out of memory"));
        nn_free(p.rig.context, p.file);
        nn_archive_destroy(p.saved);
        nn_archive_destroy(p.loaded);
        rig_close(&p.rig);
        assert_int_equal(book.blocks, 0);
        assert_int_equal(status == NN_OK, book.calls < failing_call);
        if (status == NN_OK) {
            assert_true(failing_call > 100);
            return;
        }
    }
}

static bool stop_at_two(void *, const nn_progress *progress)
{
    return progress->message ? strcmp(progress->message, "line 2") != 0 : progress->done < 2;
}

static void the_callback_can_cancel(void **)
{
    nn_context *context = nullptr;
    assert_int_equal(nn_context_create(&(nn_context_options){.progress = stop_at_two}, &context), NN_OK);
    assert_int_equal(nn_report(context, &(nn_progress){.done = 1}), NN_OK);
    assert_int_equal(nn_report(context, &(nn_progress){.done = 2}), NN_CANCELLED);
    assert_int_equal(nn_say(context, "line %d", 2), NN_CANCELLED);
    nn_fail(context, NN_ERROR_DATA, "file: %s", nn_error(context));
    assert_string_equal(nn_error(context), "file: cancelled");
    assert_null(nn_alloc(context, SIZE_MAX / 2, 4));
    nn_context_destroy(context);
}

typedef struct caller {
    nn_context *context;
    pthread_t thread;
    char name[2];
    int mix_ups;
} caller;

static void fail_last(void *data, int64_t index, int)
{
    const caller *c = data;
    if (index == 63)
        nn_fail(c->context, NN_ERROR_DATA, "%s", c->name);
}

static void *fail_often(void *data)
{
    caller *c = data;
    for (int round = 0; round < 2000; round++) {
        nn_fail(c->context, NN_ERROR_DATA, "an older one");
        nn_parallel(c->context, 64, fail_last, c);
        c->mix_ups += strcmp(nn_error(c->context), c->name) != 0;
    }
    return nullptr;
}

static void each_thread_reads_its_own_error(void **)
{
    nn_context *context = nullptr;
    assert_int_equal(nn_context_create(&(nn_context_options){.threads = 2}, &context), NN_OK);
    assert_string_equal(nn_error(context), "");
    caller callers[] = {{context, .name = "a"}, {context, .name = "b"}, {context, .name = "c"}};
    for (caller *c = callers; c < callers + LENGTH(callers); c++)
        assert_int_equal(pthread_create(&c->thread, nullptr, fail_often, c), 0);
    for (caller *c = callers; c < callers + LENGTH(callers); c++) {
        pthread_join(c->thread, nullptr);
        assert_int_equal(c->mix_ups, 0);
    }
    assert_int_equal(strlen(nn_error(context)), 1);
    nn_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_task_runs_once),
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(the_callback_can_cancel),
        cmocka_unit_test(each_thread_reads_its_own_error),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
