/* What a model shows to a simulator and to an auditor: the fleet iterator, --explain and its listing. */
#include "tsg/support/models.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static tsg_model *model;
static const tsg_calendar busy_day = {.start_s = 1'803'859'200, .scale = 3};

static int start(void **state)
{
    enter_scratch(state);
    tsg_trips *trips = nullptr;
    tsg_map *map = nullptr;
    make_small_town(*state, &trips, &map);
    const tsg_train_options options = brief_training();
    assert_ok(*state, tsg_train(*state, trips, map, &options, &model));
    assert_ok(*state, tsg_model_save(model, "town.tsg"));
    tsg_map_destroy(map);
    tsg_trips_destroy(trips);
    return 0;
}

static int stop(void **state)
{
    tsg_model_destroy(model);
    return leave_scratch(state);
}

typedef struct tracked {
    tsg_fleet_fix latest;
    uint64_t hash;
    bool under_way;
} tracked;

static void check_motion(const tsg_fleet_fix *before, const tsg_fleet_fix *now)
{
    const double metres = metres_between(before->fix, (tsg_place){now->fix.lon, now->fix.lat});
    assert_within(now->speed_m_per_s, metres / (now->fix.time_s - before->fix.time_s), 0.01);
    assert_true(now->heading_deg >= 0 && now->heading_deg < 360);
    const double north_m = (now->fix.lat - before->fix.lat) * 111'195;
    if (now->speed_m_per_s < 0.5)
        assert_true(now->heading_deg == before->heading_deg);
    if (now->speed_m_per_s > 1) {
        assert_within(cos(now->heading_deg * M_PI / 180), north_m / metres, 1e-3);
        assert_true((now->heading_deg <= 180) == (now->fix.lon >= before->fix.lon));
    }
}

static void it_gives_the_samplers_fixes_in_order_of_time(void **state)
{
    const tsg_sample_options options = {.seed = 5, .calendar = &busy_day};
    tsg_sampler *sampler = nullptr;
    tsg_fleet *fleet = nullptr;
    assert_ok(*state, tsg_sampler_create(model, &options, &sampler));
    assert_ok(*state, tsg_fleet_create(model, &options, &fleet));
    const int64_t count = tsg_sampler_trip_count(sampler);
    tracked *trips = calloc((size_t)count, sizeof *trips);
    int under_way = 0;
    int most_under_way = 0;
    for (tsg_fleet_fix before = {}, now; !tsg_fleet_is_done(fleet); before = now) {
        assert_ok(*state, tsg_fleet_next(fleet, &now));
        assert_true(now.fix.time_s > before.fix.time_s ||
                    (now.fix.time_s == before.fix.time_s && now.trip_id > before.trip_id));
        assert_in_range(now.trip_id, 0, count - 1);
        tracked *t = &trips[now.trip_id];
        assert_true(now.is_first != t->under_way);
        if (!now.is_first)
            check_motion(&t->latest, &now);
        *t = (tracked){now, hash_trip(t->hash, &(tsg_trip){.fixes = &now.fix, .fix_count = 1}), !now.is_last};
        under_way += now.is_first - now.is_last;
        most_under_way = under_way > most_under_way ? under_way : most_under_way;
    }
    assert_true(under_way == 0 && most_under_way > 5);
    assert_int_equal(tsg_fleet_next(fleet, &(tsg_fleet_fix){}), NN_ERROR_ARGUMENT);
    for (int64_t i = 0; i < count; i++) {
        tsg_trip trip;
        assert_ok(*state, tsg_sampler_next(sampler, &trip));
        assert_true(hash_trip(0, &trip) == trips[i].hash);
    }
    free(trips);
    tsg_fleet_destroy(fleet);
    tsg_sampler_destroy(sampler);
}

static void it_needs_departures_in_order(void **state)
{
    tsg_fleet *fleet = nullptr;
    assert_int_equal(tsg_fleet_create(model, &(tsg_sample_options){}, &fleet), NN_ERROR_ARGUMENT);
    const tsg_request requests[] = {{.has_departure = true, .departure_s = 2e9},
                                    {.has_departure = true, .departure_s = 1e9}};
    tsg_sample_options options = {.requests = requests, .request_count = 2};
    assert_int_equal(tsg_fleet_create(model, &options, &fleet), NN_ERROR_ARGUMENT);
    assert_contains(nn_error(*state), "request 1");
    options.request_count = 1;
    assert_ok(*state, tsg_fleet_create(model, &options, &fleet));
    tsg_fleet_fix first;
    assert_ok(*state, tsg_fleet_next(fleet, &first));
    assert_true(first.is_first && first.fix.time_s == 2e9);
    tsg_fleet_destroy(fleet);
}

static nn_status drive_a_little(nn_context *context)
{
    size_t size = 0;
    const void *bytes = tsg_model_bytes(model, &size);
    tsg_model *copy = nullptr;
    tsg_fleet *fleet = nullptr;
    NN_TRY(tsg_model_decode(context, bytes, size, &copy));
    const tsg_calendar quiet_day = {.start_s = busy_day.start_s, .scale = 0.02};
    nn_status status = tsg_fleet_create(copy, &(tsg_sample_options){.calendar = &quiet_day}, &fleet);
    for (int i = 0; status == NN_OK && i < 30; i++)
        status = tsg_fleet_next(fleet, &(tsg_fleet_fix){});
    tsg_fleet_destroy(fleet);
    tsg_model_destroy(copy);
    return status;
}

static void it_survives_failing_allocations(void **)
{
    check_allocation_failures_by_forking(drive_a_little);
}

static void explaining_draws_each_step_and_changes_no_trip(void **)
{
    assert_done("tsg sample town.tsg -n 3 -o plain.csv && tsg sample town.tsg -n 3 -o told.csv --explain steps && "
                "cmp plain.csv told.csv && tsg sample town.tsg --explain alone && diff -r steps alone");
    assert_string_equal(run("ls steps | xargs").out, "1-plan.png 2-link.png 3-roads.png 4-lstm.png 5-trip.png\n");
    assert_done("tsg train real.csv --map town.osm --preset paper --effort 0.0005 --set grid=8 -o paper.tsg && "
                "tsg sample paper.tsg --explain paper");
    assert_string_equal(run("ls paper | xargs").out,
                        "1-plan.png 2-link.png 3-roads.png 4-forward.png 5-reverse.png 6-trip.png\n");
    assert_done("tsg sample town.tsg --seed 1 --explain other");
    assert_string_equal(run("cksum steps/* other/* paper/* | cut -d' ' -f1 | sort -u | wc -l").out, "16\n");
    assert_contains(run("tsg sample town.tsg --explain missing/steps").err, "cannot make the folder missing/steps");
}

static void inspect_lists_all_that_a_model_holds(void **)
{
    const nn_archive *archive = tsg_model_describe(model)->archive;
    const outcome text = assert_done("tsg inspect town.tsg");
    const outcome json = assert_done("tsg inspect town.tsg --json");
    for (size_t i = 0; i < nn_archive_count(archive); i++) {
        assert_contains(text.out, nn_archive_entry(archive, i).name);
        assert_contains(json.out, nn_archive_entry(archive, i).name);
    }
    assert_contains(text.out, nn_archive_note(archive, "checksum"));
    assert_contains(text.out, "F32  32 x 8 ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_gives_the_samplers_fixes_in_order_of_time),
        cmocka_unit_test(it_needs_departures_in_order),
        cmocka_unit_test(it_survives_failing_allocations),
        cmocka_unit_test(explaining_draws_each_step_and_changes_no_trip),
        cmocka_unit_test(inspect_lists_all_that_a_model_holds),
    };
    return cmocka_run_group_tests(tests, start, stop);
}
