#include "scratch.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

// NOLINTBEGIN(concurrency-mt-unsafe): the tests have one thread.

static char home[PATH_MAX];
static char scratch[PATH_MAX];

int enter_scratch(void **state)
{
    const char *parent = getenv("TMPDIR");
    (void)snprintf(scratch, sizeof scratch, "%s/tsg-test-XXXXXX", parent ? parent : P_tmpdir);
    nn_context *context = nullptr;
    if (!getcwd(home, sizeof home) || !mkdtemp(scratch) || chdir(scratch) != 0 ||
        nn_context_create(&(nn_context_options){.threads = 1}, &context) != NN_OK)
        return -1;
    *state = context;
    return 0;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

int leave_scratch(void **state)
{
    nn_context_destroy(*state);
    return chdir(home) == 0 ? nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS) : -1;
}

void write_bytes(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    const bool written = file && fwrite(bytes, 1, size, file) == size;
    assert_true(file && fclose(file) == 0 && written);
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

char *read_text(const char *path)
{
    char *text = nullptr;
    size_t size = 0;
    FILE *copy = open_memstream(&text, &size);
    gzFile file = gzopen(path, "rb");
    assert_true(copy && file);
    char buffer[4096];
    for (size_t got = 0; (got = gzfread(buffer, 1, sizeof buffer, file)) > 0;)
        assert_int_equal(fwrite(buffer, 1, got, copy), got);
    assert_int_equal(gzclose(file), Z_OK);
    assert_int_equal(fclose(copy), 0);
    return text;
}

int count_files(const char *folder)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return -1;
    int count = 0;
    while (readdir(entries))
        count++;
    closedir(entries);
    return count - 2;
}

static void keep_text(const char *path, char *text, size_t size)
{
    char *whole = read_text(path);
    (void)snprintf(text, size, "%s", whole);
    free(whole);
    assert_int_equal(remove(path), 0);
}

outcome run(const char *format, ...)
{
    char command[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    assert_non_null(getenv("TSG_BUILD"));

    /* The two texts lie beside the folder, so that they are not among its files. */
    char out[PATH_MAX + 8];
    char err[PATH_MAX + 8];
    char line[sizeof command + sizeof out + sizeof err + 64];
    (void)snprintf(out, sizeof out, "%s.out", scratch);
    (void)snprintf(err, sizeof err, "%s.err", scratch);
    (void)snprintf(line, sizeof line, "PATH=\"$TSG_BUILD:$PATH\"; (%s) </dev/null >'%s' 2>'%s'", command, out, err);
    const int status = system(line); // NOLINT(bugprone-command-processor,cert-env33-c): users run it from a shell too.
    outcome result = {.code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status)};
    keep_text(out, result.out, sizeof result.out);
    keep_text(err, result.err, sizeof result.err);
    return result;
}

// NOLINTEND(concurrency-mt-unsafe)

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (!strstr(text, part))
        fail_msg("%s:%d: \"%s\" is not in: %s", file, line, part, text);
}

typedef struct failing_allocator {
    atomic_long until_failure, blocks;
    bool forks;
} failing_allocator;

static void *reallocate_or_fail(void *user, void *block, size_t size)
{
    failing_allocator *allocator = user;
    if (size == 0) {
        allocator->blocks--;
        free(block);
        return nullptr;
    }
    if (allocator->until_failure-- == 0)
        return nullptr;
    allocator->blocks += block == nullptr;
    return realloc(block, size);
}

static nn_context *context_with(void *(*reallocate)(void *, void *, size_t), failing_allocator *allocator)
{
    nn_context *context = nullptr;
    assert_int_equal(nn_context_create(&(nn_context_options){1, reallocate, .user = allocator}, &context), NN_OK);
    return context;
}

void check_allocation_failures(nn_status (*attempt)(nn_context *context))
{
    for (long successes = 0;; successes++) {
        failing_allocator allocator = {.until_failure = -1};
        nn_context *context = context_with(reallocate_or_fail, &allocator);
        allocator.until_failure = successes;
        const nn_status status = attempt(context);
        nn_context_destroy(context);
        assert_int_equal(allocator.blocks, 0);
        assert_int_equal(status, allocator.until_failure < 0 ? NN_ERROR_MEMORY : NN_OK);
        if (status == NN_OK)
            return;
    }
}

/* The child's allocation fails, and it unwinds. Once it has ended well, the parent's succeeds. */
static void *reallocate_or_fork(void *user, void *block, size_t size)
{
    failing_allocator *allocator = user;
    if (size > 0 && allocator->forks) {
        const pid_t child = fork();
        int verdict = 0;
        if (child == 0) {
            allocator->forks = false;
            allocator->until_failure = 0;
            setenv("CMOCKA_TEST_ABORT", "1", true);
        } else if (child < 0 || waitpid(child, &verdict, 0) != child || verdict != 0) {
            fail_msg("allocation %ld cannot fail safely", -allocator->until_failure);
        }
    }
    return reallocate_or_fail(user, block, size);
}

void check_allocation_failures_by_forking(nn_status (*attempt)(nn_context *context))
{
    failing_allocator allocator = {.until_failure = -1};
    nn_context *context = context_with(reallocate_or_fork, &allocator);
    allocator.forks = true;
    const nn_status status = attempt(context);
    nn_context_destroy(context);
    if (!allocator.forks)
        _exit(status != NN_ERROR_MEMORY || allocator.blocks != 0);
    assert_int_equal(status, NN_OK);
    assert_int_equal(allocator.blocks, 0);
}

outcome assert_done(const char *command)
{
    const outcome result = run("%s", command);
    if (result.code != 0)
        fail_msg("%s: exit code %d: %s", command, result.code, result.err);
    return result;
}
