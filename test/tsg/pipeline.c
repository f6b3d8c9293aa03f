/* Training, the model file and the sampler, through the public header. The networks are tiny and hardly trained. */
#include "tsg/support/models.h"

#include <math.h>
#include <string.h>

static const char *const tiny[] = {
    "grid=9",
    "stage1.generator_width=2",
    "stage1.critic_width=2",
    "stage1.generator_hidden=4",
    "stage1.batch=2",
    "stage1.critic_hidden=4",
    "stage1.noise=4",
    "stage1.threshold=0.011",
    "encoder.blocks=1",
    "encoder.width=2",
    "encoder.batch=1",
    "stage2.width=4",
    "stage2.points=3",
    "stage2.embedding=4",
    "stage2.batch=2",
    "stage2.discriminator_width=1",
    "stage2.view_along=2",
    "stage2.view_across=2",
};
static const tsg_box town = {10, 50, 10.01, 50.008};
static constexpr double first_departure_s = 1'700'000'123;
static constexpr int vehicle_count = 8;

static tsg_train_options tiny_options(void)
{
    return (tsg_train_options){.preset = "paper",
                               .seed = 7,
                               .box = &town,
                               .effort = 1e-4,
                               .settings = tiny,
                               .setting_count = sizeof tiny / sizeof *tiny};
}

/* From the west end of the town's one street, to its east end or (with `stray`) north of that. */
static nn_status add_trip(tsg_builder *builder, int vehicle, double departure_s, bool stray)
{
    tsg_fix fixes[9];
    for (int i = 0; i < 9; i++)
        fixes[i] = (tsg_fix){departure_s + 10 * i, 10.001 + 0.001 * i, 50.004 + (stray ? 0.0004 * i : 0)};
    char name[32];
    snprintf(name, sizeof name, "secret-taxi-%d", vehicle);
    return tsg_builder_add(builder, &(tsg_trip){.vehicle = name, .fixes = fixes, .fix_count = 9});
}

/* Each vehicle drives the street once, an hour after the one before. A day later, one goes where no other does. */
static tsg_trips *town_trips(nn_context *context)
{
    tsg_builder *builder = nullptr;
    tsg_trips *trips = nullptr;
    assert_ok(context, tsg_builder_create(context, nullptr, &builder));
    for (int vehicle = 0; vehicle < vehicle_count; vehicle++)
        assert_ok(context, add_trip(builder, vehicle, first_departure_s + 3600 * vehicle, false));
    assert_ok(context, add_trip(builder, 0, first_departure_s + 86'400, true));
    assert_ok(context, tsg_builder_finish(builder, &trips));
    tsg_builder_destroy(builder);
    return trips;
}

static nn_status train_on_street(nn_context *context, tsg_train_options options, const char *street, tsg_model **model)
{
    write_format("map.geojson",
                 "{\"type\":\"FeatureCollection\",\"features\":[{\"type\":\"Feature\",\"geometry\":"
                 "{\"type\":\"LineString\",\"coordinates\":[%s]}}]}",
                 street);
    tsg_map *map = read_map(context, "map.geojson", nullptr);
    tsg_trips *trips = town_trips(context);
    const nn_status status = tsg_train(context, trips, map, &options, model);
    tsg_trips_destroy(trips);
    tsg_map_destroy(map);
    return status;
}

static tsg_model *train(nn_context *context, tsg_train_options options)
{
    tsg_model *model = nullptr;
    assert_ok(context, train_on_street(context, options, "[10.001,50.004],[10.009,50.004],[10.009,50.007]", &model));
    return model;
}

/* The file of one model, for all the tests. */
static tsg_model *shared;
static const void *file;
static size_t file_size;

static int set_up(void **state)
{
    const int failed = enter_scratch(state);
    shared = train(*state, tiny_options());
    file = tsg_model_bytes(shared, &file_size);
    return failed;
}

static int tear_down(void **state)
{
    tsg_model_destroy(shared);
    return leave_scratch(state);
}

static bool is_the_shared_model(const tsg_model *model)
{
    size_t size = 0;
    const void *bytes = tsg_model_bytes(model, &size);
    return size == file_size && memcmp(bytes, file, size) == 0;
}

static void training_repeats_exactly_and_follows_the_seed(void **state)
{
    tsg_train_options options = tiny_options();
    for (uint64_t change = 0; change < 2; change++) {
        options.seed += change;
        tsg_model *model = train(*state, options);
        assert_true(is_the_shared_model(model) == (change == 0));
        tsg_model_destroy(model);
    }
}

static void a_model_records_its_training_and_nobody(void **)
{
    const tsg_model_info *info = tsg_model_describe(shared);
    assert_string_equal(info->preset, "paper");
    assert_true(info->seed == 7 && info->effort == 1e-4 && info->min_support == 5 && !info->independent_trips);
    assert_true(info->box.west == town.west && info->box.north == town.north);
    assert_string_equal(info->settings[0].name, "grid");
    assert_true(info->settings[0].value == 9);
    /* The trip with the rare end counts for nothing, not even for the period. */
    assert_int_equal(info->trip_count, vehicle_count);
    assert_true(info->period_start_s == 3600 * ceil(first_departure_s / 3600));
    assert_true(info->period_end_s == info->period_start_s + 3600 * (vehicle_count - 2));
    assert_null(memmem(file, file_size, "secret", 6));
}

static int count_entries(const tsg_model *model, const char *prefix)
{
    const nn_archive *archive = tsg_model_describe(model)->archive;
    int count = 0;
    for (size_t i = 0; i < nn_archive_count(archive); i++)
        count += strncmp(nn_archive_entry(archive, i).name, prefix, strlen(prefix)) == 0;
    return count;
}

static void critics_are_stored_only_on_request(void **state)
{
    tsg_train_options options = tiny_options();
    options.keep_critics = true;
    tsg_model *model = train(*state, options);
    assert_true(tsg_model_describe(model)->has_critics);
    assert_true(count_entries(model, "stage1.critic.") > 0 && count_entries(model, "stage2.discriminator.") > 0);
    assert_int_equal(count_entries(shared, "stage1.critic.") + count_entries(shared, "stage2.discriminator."), 0);
    assert_int_equal(count_entries(model, "adam."), 0);
    tsg_model_destroy(model);
}

static void bad_options_are_refused_by_name(void **state)
{
    const char *const cases[][2] = {{"grid=7", "grid must be a whole number from 8"},
                                    {"grid=8.5", "grid must be a whole number"},
                                    {"stage1.lambda=0,5", "NAME=NUMBER"},
                                    {"stage1.lambda=nan", "NAME=NUMBER"},
                                    {"grid", "NAME=NUMBER"},
                                    {"gri=8", "its settings are grid, "}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(
            *state,
            tsg_train_check(*state, &(tsg_train_options){.preset = "paper", .settings = cases[i], .setting_count = 1}),
            cases[i][1]);
    assert_refused(*state, tsg_train_check(*state, &(tsg_train_options){.preset = "best"}), "no preset \"best\"");
    assert_refused(*state, tsg_train_check(*state, &(tsg_train_options){.effort = NAN}), "effort");
    assert_refused(*state, tsg_train_check(*state, &(tsg_train_options){.box = &(tsg_box){11, 50, 10, 51}}), "wide");
    assert_ok(*state, tsg_train_check(*state, &(tsg_train_options){.preset = "paper-full"}));
}

static void trips_off_the_map_or_outside_the_box_are_explained(void **state)
{
    tsg_model *model = nullptr;
    tsg_train_options options = tiny_options();
    assert_refused(*state, train_on_street(*state, options, "[-3.5,40.25],[-3.4,40.3]", &model),
                   "they lie in 10.000,50.000,10.010,50.008 and the map in -3.500,40.250,-3.400,40.300");
    assert_refused(*state, train_on_street(*state, options, "[50,10],[50.01,10.01]", &model), "swapped");
    options.box = &(tsg_box){11, 50, 11.01, 50.01};
    assert_refused(*state, train_on_street(*state, options, "[11,50],[11.01,50]", &model), "no trip lies inside");
    assert_null(model);
}

static void a_saved_model_loads_and_another_file_does_not(void **state)
{
    tsg_model *model = nullptr;
    assert_ok(*state, tsg_model_save(shared, "town.tsg"));
    assert_ok(*state, tsg_model_load(*state, "town.tsg", &model));
    assert_true(is_the_shared_model(model));
    tsg_model_destroy(model);
    assert_refused(*state, tsg_model_load(*state, "map.geojson", &model), "map.geojson: not a model");
    write_bytes("cut.tsg", file, file_size - 1);
    assert_refused(*state, tsg_model_load(*state, "cut.tsg", &model), "cut.tsg: not a usable model");
}

static void damage_is_caught(void **state)
{
    tsg_model *model = nullptr;
    char *copy = test_malloc(file_size);
    for (size_t at = 0; at < file_size; at += 1 + at / 8) {
        memcpy(copy, file, file_size);
        copy[at] ^= 1;
        assert_int_equal(tsg_model_decode(*state, copy, file_size, &model), NN_ERROR_DATA);
        assert_int_equal(tsg_model_decode(*state, file, at, &model), NN_ERROR_DATA);
    }
    memcpy(copy, file, file_size);
    *(char *)memmem(copy, file_size, "checksum", 8) = 'C';
    assert_refused(*state, tsg_model_decode(*state, copy, file_size, &model), "no checksum");
    test_free(copy);
}

static nn_status decode_edited(nn_context *context, nn_entry edit, const char *note)
{
    tsg_model *model = nullptr;
    const nn_status status = decode_changed(context, shared, edit, note, &model);
    tsg_model_destroy(model);
    return status;
}

static void a_file_with_a_good_checksum_is_still_checked(void **state)
{
    assert_ok(*state, decode_edited(*state, (nn_entry){.name = "nothing"}, nullptr));
    assert_refused(*state, decode_edited(*state, (nn_entry){.name = "format_version"}, "2"), "format version");
    assert_refused(*state, decode_edited(*state, (nn_entry){.name = "format"}, "pt"), "tsg did not write it");
    assert_refused(*state, decode_edited(*state, (nn_entry){.name = "preset"}, "other"), "no preset");
    const char *const bias = "average.stage1.generator.up3.bias";
    const nn_entry edits[] = {
        {"settings.grid", NN_F64, NN_SCALAR, (double[]){1e9}},
        {"settings.grid", NN_F64, NN_SCALAR, (double[]){32}},
        {"settings.grid", NN_F32, NN_SCALAR, (float[]){9}},
        {"settings.stage1.noise", NN_F64, NN_SHAPE(2), (double[]){4, 4}},
        {"box.north", NN_F64, NN_SCALAR, (double[]){NAN}},
        {"box.north", NN_F64, NN_SCALAR, (double[]){49}},
        {"period.end_s", NN_F64, NN_SCALAR, (double[]){0}},
        {bias, NN_F32, NN_SHAPE(2), (float[]){0, INFINITY}},
        {bias, NN_F32, NN_SHAPE(1), (float[]){0}},
        {.name = bias},
        {.name = "training.seed"},
    };
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++)
        assert_int_equal(decode_edited(*state, edits[i], nullptr), NN_ERROR_DATA);
}

static void check_trip(const tsg_trip *trip, double step_s)
{
    const tsg_model_info *info = tsg_model_describe(shared);
    const double slack_degrees = 1e-7;
    assert_true(trip->fix_count >= 2 && !trip->vehicle);
    assert_true(trip->fixes[0].time_s >= info->period_start_s && trip->fixes[0].time_s < info->period_end_s);
    for (size_t i = 0; i < trip->fix_count; i++) {
        const tsg_fix fix = trip->fixes[i];
        assert_true(fix.time_s == trip->fixes[0].time_s + (double)i * step_s);
        assert_true(fix.lon >= town.west && fix.lon <= town.east + slack_degrees);
        assert_true(fix.lat >= town.south && fix.lat <= town.north + slack_degrees);
    }
}

/* Of every bit of more trips than one batch holds. */
static uint64_t hash_of_trips(int threads, uint64_t seed)
{
    nn_context *context = nullptr;
    tsg_model *model = nullptr;
    tsg_sampler *sampler = nullptr;
    assert_int_equal(nn_context_create(&(nn_context_options){.threads = threads}, &context), NN_OK);
    assert_ok(context, tsg_model_decode(context, file, file_size, &model));
    assert_ok(context, tsg_sampler_create(model, &(tsg_sample_options){.seed = seed}, &sampler));
    uint64_t hash = 0;
    for (int i = 0; i < 300; i++) {
        tsg_trip trip;
        assert_ok(context, tsg_sampler_next(sampler, &trip));
        check_trip(&trip, 3);
        hash = hash_trip(hash, &trip);
    }
    assert_true(tsg_sampler_dwell_left_out(sampler) > 0 && tsg_sampler_dwell_left_out(sampler) < 1);
    tsg_sampler_destroy(sampler);
    tsg_model_destroy(model);
    nn_context_destroy(context);
    return hash;
}

static void trips_follow_the_seed_and_not_the_threads(void **)
{
    const uint64_t hash = hash_of_trips(1, 1);
    assert_true(hash_of_trips(3, 1) == hash);
    assert_true(hash_of_trips(1, 2) != hash);
}

static void another_step_gives_the_same_trips(void **state)
{
    tsg_sampler *fine = nullptr;
    tsg_sampler *coarse = nullptr;
    assert_refused(*state, tsg_sampler_create(shared, &(tsg_sample_options){.step_s = -1}, &fine), "step");
    assert_ok(*state, tsg_sampler_create(shared, &(tsg_sample_options){.step_s = 1.5}, &fine));
    assert_ok(*state, tsg_sampler_create(shared, &(tsg_sample_options){.step_s = 15}, &coarse));
    for (int i = 0; i < 50; i++) {
        tsg_trip a;
        tsg_trip b;
        assert_ok(*state, tsg_sampler_next(fine, &a));
        assert_ok(*state, tsg_sampler_next(coarse, &b));
        check_trip(&a, 1.5);
        check_trip(&b, 15);
        assert_true(fabs(a.fixes[a.fix_count - 1].time_s - b.fixes[b.fix_count - 1].time_s) < 15);
        for (size_t j = 0; j < b.fix_count && 10 * j < a.fix_count; j++)
            assert_true(a.fixes[10 * j].lon == b.fixes[j].lon && a.fixes[10 * j].lat == b.fixes[j].lat);
    }
    tsg_sampler_destroy(fine);
    tsg_sampler_destroy(coarse);
}

static nn_status load_and_sample(nn_context *context)
{
    tsg_model *model = nullptr;
    tsg_sampler *sampler = nullptr;
    tsg_trip trip;
    NN_TRY(tsg_model_decode(context, file, file_size, &model));
    nn_status status = tsg_sampler_create(model, nullptr, &sampler);
    if (status == NN_OK)
        status = tsg_sampler_next(sampler, &trip);
    tsg_sampler_destroy(sampler);
    tsg_model_destroy(model);
    return status;
}

static void sampling_survives_a_lack_of_memory(void **)
{
    check_allocation_failures(load_and_sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(training_repeats_exactly_and_follows_the_seed),
        cmocka_unit_test(a_model_records_its_training_and_nobody),
        cmocka_unit_test(critics_are_stored_only_on_request),
        cmocka_unit_test(bad_options_are_refused_by_name),
        cmocka_unit_test(trips_off_the_map_or_outside_the_box_are_explained),
        cmocka_unit_test(a_saved_model_loads_and_another_file_does_not),
        cmocka_unit_test(damage_is_caught),
        cmocka_unit_test(a_file_with_a_good_checksum_is_still_checked),
        cmocka_unit_test(trips_follow_the_seed_and_not_the_threads),
        cmocka_unit_test(another_step_gives_the_same_trips),
        cmocka_unit_test(sampling_survives_a_lack_of_memory),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
