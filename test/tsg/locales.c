/* Whatever the host's locale, the same files are read alike and written alike. */
#include "tsg/support/models.h"

#include <locale.h>
#include <stdcountof.h>
#include <stdlib.h>
#include <unistd.h>

static constexpr int trip_count = 70;

static tsg_trips *read_trips(nn_context *context, const char *path)
{
    tsg_trips *trips = nullptr;
    assert_ok(context, tsg_trips_read(context, &path, 1, nullptr, &trips));
    return trips;
}

static void convert(nn_context *context, const char *from, const char *to)
{
    tsg_trips *trips = read_trips(context, from);
    tsg_writer *writer = nullptr;
    assert_ok(context, tsg_writer_create(context, to, TSG_ACCESS_USUAL, &writer));
    assert_ok(context, tsg_writer_add_all(writer, trips));
    assert_ok(context, tsg_writer_finish(writer));
    tsg_writer_destroy(writer);
    tsg_trips_destroy(trips);
}

static void sample(nn_context *context, const tsg_model *model)
{
    tsg_sampler *sampler = nullptr;
    tsg_writer *writer = nullptr;
    assert_ok(context, tsg_sampler_create(model, &(tsg_sample_options){}, &sampler));
    assert_ok(context, tsg_writer_create(context, "made.csv", TSG_ACCESS_USUAL, &writer));
    for (int i = 0; i < trip_count; i++) {
        tsg_trip trip;
        assert_ok(context, tsg_sampler_next(sampler, &trip));
        assert_ok(context, tsg_writer_add(writer, &trip));
    }
    assert_ok(context, tsg_writer_finish(writer));
    assert_ok(context, tsg_sampler_explain(sampler, "steps"));
    tsg_writer_destroy(writer);
    tsg_sampler_destroy(sampler);
}

static void report_and_draw(nn_context *context, const tsg_trips *real, const tsg_map *map)
{
    tsg_trips *made = read_trips(context, "made.csv");
    tsg_evaluation *e = nullptr;
    assert_ok(context,
              tsg_evaluate(context, &(tsg_candidate){.trips = made}, 1, real, &(tsg_eval_options){.step_s = 12.5}, &e));
    assert_ok(context, tsg_evaluation_report(e, "report.html"));
    assert_ok(context, tsg_draw(context, map, &(tsg_panel){.trips = made}, 1, &(tsg_draw_options){.panel_size = 300},
                                "made.png"));
    tsg_evaluation_destroy(e);
    tsg_trips_destroy(made);
}

static void write_every_kind_of_file(nn_context *context)
{
    static const char *const settings[] = {"plan.width=8", "plan.batch=32", "fixes.width=8", "route.spread=0.25"};
    tsg_train_options options = brief_training();
    options.settings = settings;
    options.setting_count = countof(settings);
    tsg_trips *real = read_trips(context, "../real.csv");
    tsg_map *map = read_map(context, "../town.osm", nullptr);
    tsg_model *model = nullptr;
    assert_ok(context, tsg_train(context, real, map, &options, &model));
    assert_ok(context, tsg_model_save(model, "town.tsg"));
    sample(context, model);
    report_and_draw(context, real, map);
    convert(context, "made.csv", "made.gpx");
    convert(context, "made.gpx", "made.geojson");
    convert(context, "made.geojson", "made.xml");
    convert(context, "../points.geojson", "points.csv");
    tsg_model_destroy(model);
    tsg_map_destroy(map);
    tsg_trips_destroy(real);
}

#define POINT(time, lat)                                                                                               \
    "{\"type\":\"Feature\",\"properties\":{\"time\":" time                                                             \
    "},\"geometry\":{\"type\":\"Point\",\"coordinates\":[-20.5," lat "]}}\n"

static void refuse_a_fraction_in_a_header(nn_context *context)
{
    static const char file[] = "\x09\0\0\0\0\0\0\0{\"a\":1.5}";
    nn_archive *archive = nullptr;
    assert_int_equal(nn_archive_decode(context, file, sizeof file - 1, &archive), NN_ERROR_DATA);
}

// NOLINTBEGIN(concurrency-mt-unsafe): the context has no thread of its own.
static void files_are_the_same_in_every_locale(void **state)
{
    /* Turkish has a decimal comma and its own case of I, and Pashto a decimal mark of two bytes. */
    static const char *const locales[] = {"C", "tr_TR", "ps_AF"};
    assert_done("tsg-town --size 2000 --vehicles 30 --days 2 town.osm real.csv && mkdir locales && "
                "for l in tr_TR ps_AF; do localedef -i $l -f UTF-8 locales/$l || exit; done");
    write_text("points.geojson",
               POINT("1772409600.5", "45.001") POINT("1772409610.25", "45.002") POINT("1772409620.5", "45.003"));
    assert_int_equal(setenv("LOCPATH", "locales", 1), 0);
    for (size_t i = 0; i < countof(locales); i++) {
        assert_non_null(setlocale(LC_ALL, locales[i]));
        assert_int_equal(run("mkdir %s", locales[i]).code, 0);
        assert_int_equal(chdir(locales[i]), 0);
        write_every_kind_of_file(*state);
        refuse_a_fraction_in_a_header(*state);
        assert_int_equal(chdir(".."), 0);
        assert_true(uselocale(nullptr) == LC_GLOBAL_LOCALE);
        assert_string_equal(run("diff -rq C %s", locales[i]).out, "");
    }
    assert_non_null(setlocale(LC_ALL, "C"));
}
// NOLINTEND(concurrency-mt-unsafe)

int main(void)
{
    const struct CMUnitTest tests[] = {SCRATCH_TEST(files_are_the_same_in_every_locale)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
