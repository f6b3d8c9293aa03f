/* Reading files, and writing them whole or not at all. */
#include "io/input.h"
#include "support/scratch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static nn_status save(nn_context *context, const char *path, tsg_access access, const char *text)
{
    tsg_output *output = nullptr;
    nn_status status = tsg_output_open(context, path, access, &output);
    if (status == NN_OK)
        status = tsg_output_write(output, text, strlen(text));
    if (status == NN_OK)
        status = tsg_output_commit(output);
    tsg_output_destroy(output);
    return status;
}

static void assert_holds(const char *path, const char *expected)
{
    char *text = read_text(path);
    assert_string_equal(text, expected);
    free(text);
}

static unsigned mode_of(const char *path)
{
    struct stat facts;
    assert_int_equal(stat(path, &facts), 0);
    return facts.st_mode & ACCESSPERMS;
}

static void assert_refused(nn_context *context, const char *path, size_t max_size, const char *cause)
{
    char *bytes = nullptr;
    size_t size = 0;
    assert_int_not_equal(tsg_read_file(context, path, max_size, &bytes, &size), NN_OK);
    assert_null(bytes);
    assert_contains(nn_error(context), path);
    assert_contains(nn_error(context), cause);
}

static void gzip_is_read_whole_or_not_at_all(void **state)
{
    assert_int_equal(run("seq 300000 >a; gzip -k a; cat a.gz a.gz >twice.gz; head -c -1 a.gz >cut.gz; "
                         "(head -c -8 a.gz; printf 12345678) >bad.gz")
                         .code,
                     0);
    char *plain = read_text("a");
    char *bytes = nullptr;
    size_t size = 0;
    assert_int_equal(tsg_read_file(*state, "twice.gz", 2 * strlen(plain), &bytes, &size), NN_OK);
    assert_int_equal(size, 2 * strlen(plain));
    assert_string_equal(bytes + size / 2, plain);
    assert_refused(*state, "twice.gz", size - 1, "limit");
    assert_refused(*state, "cut.gz", size, "cut off");
    assert_refused(*state, "bad.gz", size, "damaged");
    assert_refused(*state, "absent", size, "No such file");
    assert_refused(*state, ".", size, "directory");
    nn_free(*state, bytes);
    free(plain);
}

static void an_output_appears_only_when_committed(void **state)
{
    write_text("out", "old");
    tsg_output *output = nullptr;
    assert_int_equal(tsg_output_open(*state, "out", TSG_ACCESS_USUAL, &output), NN_OK);
    assert_int_equal(tsg_output_write(output, "half", 4), NN_OK);
    tsg_output_destroy(output);
    assert_holds("out", "old");
    assert_int_equal(count_files("."), 1);

    assert_int_equal(save(*state, "out", TSG_ACCESS_USUAL, "new"), NN_OK);
    assert_holds("out", "new");
    assert_int_equal(save(*state, "out.gz", TSG_ACCESS_USUAL, "packed"), NN_OK);
    assert_string_equal(run("gzip -dc out.gz").out, "packed");
    assert_int_equal(count_files("."), 2);
}

static void replacing_a_file_keeps_its_links_and_privacy(void **state)
{
    write_text("real", "old");
    assert_int_equal(chmod("real", 0644) | symlink("real", "link"), 0);
    assert_int_equal(save(*state, "link", TSG_ACCESS_OWNER_ONLY, "secret"), NN_OK);
    assert_holds("real", "secret");
    assert_int_equal(mode_of("real"), 0600);
    assert_int_equal(save(*state, "real", TSG_ACCESS_USUAL, "again"), NN_OK);
    assert_int_equal(mode_of("real"), 0600);
}

static void devices_are_written_directly(void **state)
{
    assert_int_equal(save(*state, "/dev/null", TSG_ACCESS_USUAL, "text"), NN_OK);
    assert_int_equal(save(*state, "/dev/full", TSG_ACCESS_USUAL, "text"), NN_ERROR_SYSTEM);
    assert_contains(nn_error(*state), "No space left");
}

static void the_check_protects_the_other_files(void **state)
{
    assert_int_equal(run("mkdir logs; touch in logs/a.csv logs/old.tsg; ln -s in soft; ln in hard").code, 0);
    const char *const others[] = {"in", nullptr, "logs", "planned"};
    const char *const refused[] = {"./in", "soft", "hard", "logs/a.csv", "logs/../planned", "logs", "absent/out", "x/"};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_int_not_equal(tsg_output_check(*state, refused[i], others, 4), NN_OK);
    const char *const allowed[] = {"out", "logs/old.tsg", "-", "/dev/null"};
    for (size_t i = 0; i < sizeof allowed / sizeof *allowed; i++)
        assert_int_equal(tsg_output_check(*state, allowed[i], others, 4), NN_OK);
    assert_int_equal(count_files("."), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(gzip_is_read_whole_or_not_at_all),
        SCRATCH_TEST(an_output_appears_only_when_committed),
        SCRATCH_TEST(replacing_a_file_keeps_its_links_and_privacy),
        SCRATCH_TEST(devices_are_written_directly),
        SCRATCH_TEST(the_check_protects_the_other_files),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
