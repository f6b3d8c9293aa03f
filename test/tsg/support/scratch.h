/* Tests that work on files: a folder of their own, files in it, and commands run there. */
#pragma once

#include "tsg.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* A test, or a group, with these two runs in a new empty folder. Its state is an nn_context with one thread. */
int enter_scratch(void **state);
int leave_scratch(void **state);
#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);
/* Unpacks gzip. Free the text with free(). */
char *read_text(const char *path);
/* Hidden files included. -1 if there is no such folder. */
int count_files(const char *folder);

/* The texts are cut at their size. */
typedef struct outcome {
    int code; /* 128 and more for a signal. */
    char out[32768], err[32768];
} outcome;

/* Runs a shell command, with $TSG_BUILD first in its PATH and nothing on standard input. */
[[gnu::format(printf, 1, 2)]] outcome run(const char *format, ...);

/* Likewise, and fails the test unless the command exits with 0. */
outcome assert_done(const char *command);

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);

/* Calls `attempt` with contexts whose first, second, third... allocation fails, until it succeeds. Each failure must
 * be NN_ERROR_MEMORY, and leave nothing allocated. */
void check_allocation_failures(nn_status (*attempt)(nn_context *context));
/* The same in one pass, for long work that writes no file: the process forks at each allocation. */
void check_allocation_failures_by_forking(nn_status (*attempt)(nn_context *context));
