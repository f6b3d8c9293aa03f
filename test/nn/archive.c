/* Safetensors files: a round trip, and damage of every kind. */
#include "nn/support/rig.h"

#include <stdlib.h>
#include <string.h>

static const uint8_t bytes[] = {1, 2, 3};
static const int64_t longs[] = {INT64_MIN, 7};

static unsigned char *encoded(rig *r, size_t *size)
{
    tensor_of(r, "net.w", NN_SHAPE(2, 1), 1.5F, -2);
    tensor_of(r, "network.w", NN_SCALAR, 3);
    nn_archive *archive = nullptr;
    assert_ok(r, nn_archive_create(r->context, &archive));
    assert_ok(r, nn_archive_add(archive, (nn_entry){"bytes", NN_U8, NN_SHAPE(3), bytes}));
    assert_ok(r, nn_store_export(r->store, "net", archive));
    assert_ok(r, nn_archive_add(archive, (nn_entry){"longs", NN_I64, NN_SHAPE(2), longs}));
    assert_ok(r, nn_archive_add(archive, (nn_entry){"empty", NN_I32, NN_SHAPE(0, 4), nullptr}));
    assert_refused(r, nn_archive_add(archive, nn_archive_entry(archive, 0)), NN_ERROR_ARGUMENT, "is taken");
    assert_ok(r, nn_archive_set_note(archive, "credit", "replaced"));
    assert_ok(r, nn_archive_set_note(archive, "credit", "© \"someone\"\n"));
    void *file = nullptr;
    assert_ok(r, nn_archive_encode(archive, &file, size));
    nn_archive_destroy(archive);
    return file;
}

static void everything_comes_back(void **state)
{
    rig *r = *state;
    size_t size = 0;
    unsigned char *file = encoded(r, &size);
    nn_archive *archive = nullptr;
    assert_ok(r, nn_archive_decode(r->context, file, size, &archive));
    nn_free(r->context, file);
    assert_int_equal(nn_archive_count(archive), 4);
    assert_string_equal(nn_archive_note(archive, "credit"), "© \"someone\"\n");
    nn_entry entry = {};
    assert_ok(r, nn_archive_find(archive, "longs", NN_I64, &entry));
    assert_memory_equal(entry.data, longs, sizeof longs);
    assert_refused(r, nn_archive_find(archive, "bytes", NN_F32, &entry), NN_ERROR_DATA, "wrong type");

    rig loaded;
    assert_true(rig_open(&loaded, NN_REFERENCE_F64, 1));
    assert_ok(&loaded, nn_store_import(loaded.store, "", archive));
    nn_archive_destroy(archive);
    nn_store_seal(loaded.store);
    assert_int_equal(nn_store_count(loaded.store), 1);
    assert_string_equal(nn_store_name(loaded.store, 0), "net.w");
    assert_values(&loaded, nn_parameter(loaded.g, "net.w", nn_store_shape(loaded.store, 0), 0, 1), 1.5, -2);
    nn_parameter(loaded.g, "network.w", NN_SCALAR, 0, 1);
    assert_refused(&loaded, nn_compile(loaded.g, nullptr, &loaded.program), NN_ERROR_DATA, "is missing");
    rig_close(&loaded);
}

/* A change to the checksum's own key leaves a valid file without one, which a reader that needs it can see. */
static void no_cut_or_flipped_bit_goes_unnoticed(void **state)
{
    rig *r = *state;
    size_t size = 0;
    unsigned char *file = encoded(r, &size);
    nn_archive *archive = nullptr;
    for (size_t cut = 0; cut < size; cut++)
        assert_int_equal(nn_archive_decode(r->context, file, cut, &archive), NN_ERROR_DATA);
    for (size_t bit = 0; bit < 8 * size; bit++) {
        file[bit / 8] ^= 1U << bit % 8;
        if (nn_archive_decode(r->context, file, size, &archive) == NN_OK)
            assert_null(nn_archive_note(archive, "checksum"));
        nn_archive_destroy(archive);
        file[bit / 8] ^= 1U << bit % 8;
    }
    nn_free(r->context, file);
}

static void assert_header_refused(rig *r, const char *header, const char *words)
{
    char file[256] = {};
    const size_t length = (size_t)snprintf(file + 8, sizeof file - 8, "%s", header);
    file[0] = (char)length;
    nn_archive *archive = nullptr;
    assert_refused(r, nn_archive_decode(r->context, file, 8 + length + 4, &archive), NN_ERROR_DATA, words);
    assert_null(archive);
}

#define ITEM(name, type, shape, offsets)                                                                               \
    "\"" name "\":{\"dtype\":\"" type "\",\"shape\":[" shape "],\"data_offsets\":[" offsets "]}"

static void bad_headers_are_refused(void **state)
{
    rig *r = *state;
    assert_header_refused(r, "{" ITEM("a", "BF16", "2", "0,4") "}", "unsupported type BF16");
    assert_header_refused(r, "{" ITEM("a", "F32", "2", "0,4") "}", "do not fit its shape");
    assert_header_refused(r, "{" ITEM("a", "F32", "1", "-4,0") "}", "do not fit its shape");
    assert_header_refused(r, "{" ITEM("a", "U8", "4294967296,4294967296", "0,0") "}", "bad description");
    assert_header_refused(r, "{" ITEM("a", "U8", "1,1,1,1,1,1,4", "0,4") "}", "bad description");
    assert_header_refused(r, "{" ITEM("a", "U8", "4", "0,4") "," ITEM("b", "U8", "4", "0,4") "}", "does not fit");
    assert_header_refused(r, "{" ITEM("a", "U8", "3", "0,3") "}", "belong to no tensor");
    assert_header_refused(r, "{\"__metadata__\":{\"a\":1}}", "is not text");
    assert_header_refused(r, "[]", "not a safetensors file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(everything_comes_back),
        RIG_TEST(no_cut_or_flipped_bit_goes_unnoticed),
        RIG_TEST(bad_headers_are_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
