#include "tsg/support/models.h"

#include "geo/frame.h"

#include <math.h>
#include <string.h>

nn_status decode_changed(nn_context *context, const tsg_model *model, nn_entry edit, const char *note,
                         tsg_model **changed)
{
    const nn_archive *original = tsg_model_describe(model)->archive;
    nn_archive *archive = nullptr;
    assert_ok(context, nn_archive_create(context, &archive));
    for (size_t i = 0; i < nn_archive_count(original); i++)
        if (strcmp(nn_archive_entry(original, i).name, edit.name) != 0)
            assert_ok(context, nn_archive_add(archive, nn_archive_entry(original, i)));
    if (edit.data)
        assert_ok(context, nn_archive_add(archive, edit));
    for (size_t i = 0; nn_archive_note_key(original, i); i++) {
        const char *key = nn_archive_note_key(original, i);
        assert_ok(context, nn_archive_set_note(archive, key,
                                               strcmp(key, edit.name) == 0 ? note : nn_archive_note(original, key)));
    }
    void *bytes = nullptr;
    size_t size = 0;
    assert_ok(context, nn_archive_encode(archive, &bytes, &size));
    const nn_status status = tsg_model_decode(context, bytes, size, changed);
    nn_free(context, bytes);
    nn_archive_destroy(archive);
    return status;
}

size_t size_of_values(nn_entry entry)
{
    static const size_t sizes[] = {[NN_F32] = 4, [NN_F64] = 8, [NN_I32] = 4, [NN_I64] = 8, [NN_U8] = 1, [NN_U16] = 2};
    return sizes[entry.type] * (size_t)nn_shape_size(entry.shape);
}

uint64_t hash_trip(uint64_t hash, const tsg_trip *trip)
{
    for (size_t i = 0; i < trip->fix_count; i++) {
        uint64_t bits[3];
        memcpy(bits, &trip->fixes[i], sizeof bits);
        hash = nn_random_bits(nn_random_bits(nn_random_bits(hash, bits[0]), bits[1]), bits[2]);
    }
    return hash;
}

double metres_between(tsg_fix fix, tsg_place place)
{
    return tsg_metres_per_degree * hypot((fix.lon - place.lon) * cos(place.lat * M_PI / 180), fix.lat - place.lat);
}

void make_small_town(nn_context *context, tsg_trips **trips, tsg_map **map)
{
    assert_int_equal(run("tsg-town --size 2000 --vehicles 30 --days 7 town.osm real.csv").code, 0);
    assert_ok(context, tsg_trips_read(context, (const char *[]){"real.csv"}, 1, nullptr, trips));
    *map = read_map(context, "town.osm", nullptr);
}

tsg_train_options brief_training(void)
{
    static const tsg_box box = {-20.03, 44.98, -19.97, 45.02};
    static const char *const small[] = {"plan.width=8", "plan.batch=32", "fixes.width=8"};
    return (tsg_train_options){.box = &box, .effort = 0.005, .settings = small, .setting_count = 3};
}

void check_within(double value, double expected, double slack, const char *file, int line)
{
    if (!(fabs(value - expected) <= slack))
        fail_msg("%s:%d: %g is not within %g of %g", file, line, value, slack, expected);
}
