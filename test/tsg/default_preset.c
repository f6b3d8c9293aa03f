/* The default preset through the public header: its model, conditions, requests and calendar. It is hardly trained. */
#include "tsg/support/models.h"

#include <math.h>
#include <string.h>

static constexpr double monday_s = 1'772'409'600;
static constexpr tsg_place centre = {-20, 45};
static constexpr tsg_place east_end = {-19.992, 45.001};
static constexpr tsg_place fields = {-20.028, 44.982}; /* In the box, and far from any road. */
/* The town's blocks are about twice as long. */
static constexpr double near_m = 120;

static tsg_trips *real;
static tsg_map *town;
static tsg_model *model;

static int set_up(void **state)
{
    const int failed = enter_scratch(state);
    const tsg_train_options options = brief_training();
    make_small_town(*state, &real, &town);
    assert_ok(*state, tsg_train(*state, real, town, &options, &model));
    return failed;
}

static int tear_down(void **state)
{
    tsg_model_destroy(model);
    tsg_map_destroy(town);
    tsg_trips_destroy(real);
    return leave_scratch(state);
}

static tsg_sampler *sampler_of(nn_context *context, const tsg_model *source, tsg_sample_options options)
{
    tsg_sampler *sampler = nullptr;
    assert_ok(context, tsg_sampler_create(source, &options, &sampler));
    return sampler;
}

/* With what holds for every trip of every model. */
static tsg_trip next_trip(nn_context *context, tsg_sampler *sampler)
{
    const tsg_box box = *brief_training().box;
    const double slack_degrees = 1e-7;
    tsg_trip trip;
    assert_ok(context, tsg_sampler_next(sampler, &trip));
    assert_true(trip.fix_count >= 2);
    for (size_t i = 0; i < trip.fix_count; i++) {
        const tsg_fix fix = trip.fixes[i];
        assert_true(isfinite(fix.time_s) && (i == 0 || fix.time_s > trip.fixes[i - 1].time_s));
        assert_true(fix.lon >= box.west && fix.lon <= box.east + slack_degrees);
        assert_true(fix.lat >= box.south && fix.lat <= box.north + slack_degrees);
    }
    return trip;
}

static void it_is_the_default_and_has_only_its_own_settings(void **state)
{
    const tsg_model_info *info = tsg_model_describe(model);
    assert_string_equal(info->preset, "default");
    assert_within(info->step_s, 5, 0.01);
    assert_true(info->setting_count > 0);
    for (int i = 0; i < info->setting_count; i++) {
        char change[96];
        (void)snprintf(change, sizeof change, "%s=%.9g", info->settings[i].name, info->settings[i].value);
        tsg_train_options options = {.settings = (const char *[]){change}, .setting_count = 1};
        assert_ok(*state, tsg_train_check(*state, &options));
        options.preset = "paper";
        assert_refused(*state, tsg_train_check(*state, &options), "in the preset paper");
    }
    const tsg_train_options options = {.settings = (const char *[]){"grid=8"}, .setting_count = 1};
    assert_refused(*state, tsg_train_check(*state, &options), "no setting \"grid\" in the preset default");
}

static void open_trips_depart_in_the_period_at_any_step(void **state)
{
    const tsg_model_info *info = tsg_model_describe(model);
    const double steps_s[] = {0, 0.5, 60};
    for (size_t s = 0; s < sizeof steps_s / sizeof *steps_s; s++) {
        tsg_sampler *sampler = sampler_of(*state, model, (tsg_sample_options){.step_s = steps_s[s]});
        assert_true(tsg_sampler_trip_count(sampler) == TSG_ENDLESS);
        for (int i = 0; i < 50; i++) {
            const tsg_trip trip = next_trip(*state, sampler);
            assert_true(trip.fixes[0].time_s >= info->period_start_s && trip.fixes[0].time_s < info->period_end_s);
            for (size_t j = 1; j < trip.fix_count; j++)
                assert_within(trip.fixes[j].time_s - trip.fixes[j - 1].time_s, s == 0 ? 5 : steps_s[s], 0.001);
        }
        tsg_sampler_destroy(sampler);
    }
}

static void noise_moves_the_fixes_in_proportion(void **state)
{
    tsg_sampler *exact = sampler_of(*state, model, (tsg_sample_options){.noise = &(double){0}});
    tsg_sampler *usual = sampler_of(*state, model, (tsg_sample_options){});
    tsg_sampler *rough = sampler_of(*state, model, (tsg_sample_options){.noise = &(double){2}});
    double usual_m = 0;
    double rough_m = 0;
    for (int i = 0; i < 30; i++) {
        const tsg_trip trips[] = {next_trip(*state, exact), next_trip(*state, usual), next_trip(*state, rough)};
        assert_true(trips[0].fix_count == trips[1].fix_count && trips[0].fix_count == trips[2].fix_count);
        for (size_t j = 0; j < trips[0].fix_count; j++) {
            const tsg_place on_road = {trips[0].fixes[j].lon, trips[0].fixes[j].lat};
            usual_m += metres_between(trips[1].fixes[j], on_road);
            rough_m += metres_between(trips[2].fixes[j], on_road);
        }
    }
    assert_within(rough_m / usual_m, 2, 0.02);
    tsg_sampler_destroy(exact);
    tsg_sampler_destroy(usual);
    tsg_sampler_destroy(rough);
}

/* The bits of `n` say what is given. */
static tsg_request request_number(size_t n)
{
    return (tsg_request){n & 1, n & 2, n & 4, centre, east_end, 4e9 - 1000.25 * (double)n};
}

static double mean_duration_s(nn_context *context, float patience, float hurry, float longest_s)
{
    constexpr int count = 300;
    const nn_entry temper = {"fixes.temper", NN_F32, NN_SHAPE(3, 1), (float[]){patience, hurry, longest_s}};
    tsg_model *changed = nullptr;
    assert_ok(context, decode_changed(context, model, temper, nullptr, &changed));
    tsg_sampler *sampler = sampler_of(context, changed, (tsg_sample_options){});
    double total_s = 0;
    for (int i = 0; i < count; i++) {
        const tsg_trip trip = next_trip(context, sampler);
        total_s += trip.fixes[trip.fix_count - 1].time_s - trip.fixes[0].time_s;
    }
    tsg_sampler_destroy(sampler);
    tsg_model_destroy(changed);
    return total_s / count;
}

static void hurry_shortens_trips_and_stops_end_once_a_trip_is_too_long(void **state)
{
    const double patient_s = mean_duration_s(*state, 0.7F, 0, 1e6F);
    assert_true(mean_duration_s(*state, 0.7F, 2, 1e6F) < 0.9 * patient_s);
    assert_true(mean_duration_s(*state, 0.7F, 0, 1) < 0.95 * patient_s);
}

static void check_fulfilled(const tsg_trip *trip, tsg_request request)
{
    assert_true(!request.has_from || metres_between(trip->fixes[0], request.from) < near_m);
    assert_true(!request.has_to || metres_between(trip->fixes[trip->fix_count - 1], request.to) < near_m);
    assert_true(request.has_departure ? trip->fixes[0].time_s == request.departure_s
                                      : trip->fixes[0].time_s < tsg_model_describe(model)->period_end_s);
}

static void requests_are_met_in_order_and_conditions_fill_them(void **state)
{
    tsg_request requests[40];
    for (size_t i = 0; i < 40; i++)
        requests[i] = request_number(i);
    const tsg_request common = {.has_from = true, .from = {-20.005, 45.003}};
    for (int filled = 0; filled < 2; filled++) {
        const tsg_sample_options options = {.noise = &(double){0},
                                            .conditions = filled ? common : (tsg_request){},
                                            .requests = requests,
                                            .request_count = 40};
        tsg_sampler *sampler = sampler_of(*state, model, options);
        assert_int_equal(tsg_sampler_trip_count(sampler), 40);
        for (size_t i = 0; i < 40; i++) {
            const tsg_trip trip = next_trip(*state, sampler);
            check_fulfilled(&trip, requests[i]);
            if (filled && !requests[i].has_from)
                assert_true(metres_between(trip.fixes[0], common.from) < near_m);
        }
        assert_refused(*state, tsg_sampler_next(sampler, &(tsg_trip){}), "all its trips");
        tsg_sampler_destroy(sampler);
    }
}

static void impossible_options_are_refused_at_once(void **state)
{
    const tsg_request requests[] = {{}, {.has_to = true, .to = fields}};
    const struct {
        tsg_sample_options options;
        const char *cause;
    } cases[] = {
        {{.conditions = {.has_from = true, .from = {10, 45}}}, "origin lies outside the model's area, -20.030,44.980,"},
        {{.conditions = {.has_from = true, .from = {45, -20}}}, "longitude must come first"},
        {{.conditions = {.has_to = true, .to = {NAN, 45}}}, "destination is not a place"},
        {{.conditions = {.has_departure = true, .departure_s = 1e12}}, "2199"},
        {{.requests = requests, .request_count = 2}, "request 1: the destination is out of reach"},
        {{.requests = requests, .request_count = 1, .calendar = &(tsg_calendar){}}, "calendar"},
        {{.conditions.has_departure = true, .calendar = &(tsg_calendar){}}, "calendar"},
        {{.noise = &(double){-1}}, "noise"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tsg_sampler *sampler = nullptr;
        assert_refused(*state, tsg_sampler_create(model, &cases[i].options, &sampler), cases[i].cause);
        assert_null(sampler);
    }
}

static void a_calendar_has_the_real_volume_and_rush_hour(void **state)
{
    const tsg_calendar calendar = {.start_s = monday_s + 364 * 86'400, .days = 7, .scale = 0.5};
    tsg_sampler *sampler =
        sampler_of(*state, model,
                   (tsg_sample_options){.noise = &(double){0}, .conditions = request_number(2), .calendar = &calendar});
    tsg_trips_summary summary;
    assert_ok(*state, tsg_trips_summarize(real, &summary));
    assert_within((double)tsg_sampler_trip_count(sampler) / (double)summary.trips, 0.5, 0.01);
    int weekday_hours[24] = {};
    double latest_s = calendar.start_s;
    for (int64_t i = 0; i < tsg_sampler_trip_count(sampler); i++) {
        const tsg_trip trip = next_trip(*state, sampler);
        assert_true(trip.fixes[0].time_s >= latest_s);
        assert_true(metres_between(trip.fixes[trip.fix_count - 1], east_end) < near_m);
        latest_s = trip.fixes[0].time_s;
        const int hour = (int)((latest_s - calendar.start_s) / 3600);
        weekday_hours[hour % 24] += hour < 5 * 24;
    }
    assert_true(latest_s < calendar.start_s + 7 * 86'400);
    assert_true(weekday_hours[8] > 4 * weekday_hours[3] && weekday_hours[8] > weekday_hours[11]);
    tsg_sampler_destroy(sampler);
}

static nn_status read_requests(const char *text, tsg_date_order order, tsg_request **requests, size_t *count)
{
    write_text("requests.csv", text);
    return tsg_requests_read(model, "requests.csv", order, requests, count);
}

static void requests_are_read_as_users_save_them(void **state)
{
    const char *const files[] = {
        "from_lon,from_lat,depart\n-20.001,45,2026-03-04T08:05:00Z\n,,\n,,2026-03-13\n",
        "\xef\xbb\xbf\"Depart\";id;FROM_LAT;FROM_LON\r\n04.03.2026 08:05;a;45,0;-20,001\r\n;b;;\r\n13.3.2026;c\r\n\r\n",
        "sep=,\ndepart,from_lon,from_lat\n3/4/2026 8:05 AM,20.001W,45N\nNA,NA,NA\n\n3/13/2026 12:00 AM,,",
        "\tdepart\tfrom_lon\tfrom_lat\n0\t2026-03-04 09:05+01:00\t-20.001\t45\n\t\t\t\n2\t1773360000000\t\t\n",
    };
    tsg_request *requests = nullptr;
    size_t count = 0;
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        assert_ok(*state, read_requests(files[i], TSG_DATE_AUTO, &requests, &count));
        assert_int_equal(count, 3);
        assert_true(requests[0].has_from && requests[0].from.lon == -20.001 && requests[0].from.lat == 45);
        assert_true(requests[0].has_departure && requests[0].departure_s == monday_s + 2 * 86'400 + 8 * 3600 + 300);
        assert_false(requests[0].has_to || requests[1].has_from || requests[1].has_departure || requests[2].has_from);
        assert_true(requests[2].departure_s == monday_s + 11 * 86'400);
        nn_free(*state, requests);
    }
    assert_ok(*state, read_requests("depart\n\n03/02/2026 0:00\n\n", TSG_DATE_MDY, &requests, &count));
    assert_true(count == 2 && !requests[0].has_departure && requests[1].departure_s == monday_s);
    nn_free(*state, requests);
}

static void a_bad_request_names_its_line_and_cause(void **state)
{
    const char *const cases[][2] = {
        {"", "requests.csv:1: there is no header"},
        {"-20,45\n", "requests.csv:1: there is no header"},
        {"depart\n", "no row below the header"},
        {"\xff\xfe"
         "d",
         "UTF-16"},
        {"to_lon,to_latitude\n-20,45\n", ":1: there is a column to_lon, but no column to_lat"},
        {"depart,depart\n,\n", ":1: two columns are named depart"},
        {"to_lon,to_lat\n-20,45\n-20,\n", ":3: to_lon and to_lat must be both given"},
        {"to_lon,to_lat\n-20,north\n", ":2: cannot read to_lat, \"north\""},
        {"to_lon,to_lat\n-20,0,45,0\n", ":2: the row has 4 fields"},
        {"to_lon,to_lat\n\"-20\"x,45\n", ":2: there is a stray quote"},
        {"to_lon,to_lat\n\n45,-20\n", ":3: the destination lies outside"},
        {"from_lon,from_lat\n-20.028,44.982\n", ":2: the origin is out of reach"},
        {"depart\n08:05\n", ":2: cannot read \"08:05\""},
        {"depart\n46083.33\n", ":2: cannot read \"46083.33\""},
        {"depart\n2026-03-02\n03/04/2026 8:05\n", ":3: the date could have the day or the month first"},
        {"depart\n13/04/2026 8:05\n04/13/2026 8:05\n", ":3: the date has the month first, but that of line 2"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tsg_request *requests = nullptr;
        assert_refused(*state, read_requests(cases[i][0], TSG_DATE_AUTO, &requests, &(size_t){}), cases[i][1]);
        assert_null(requests);
    }
}

static nn_status decode_copy(nn_context *context, tsg_model **copy)
{
    size_t size = 0;
    const void *bytes = tsg_model_bytes(model, &size);
    return tsg_model_decode(context, bytes, size, copy);
}

static uint64_t hash_of_trips(int threads, tsg_sample_options options)
{
    nn_context *context = nullptr;
    tsg_model *copy = nullptr;
    assert_int_equal(nn_context_create(&(nn_context_options){.threads = threads}, &context), NN_OK);
    assert_ok(context, decode_copy(context, &copy));
    tsg_sampler *sampler = sampler_of(context, copy, options);
    uint64_t hash = 0;
    for (int i = 0; i < 600; i++) {
        const tsg_trip trip = next_trip(context, sampler);
        hash = hash_trip(hash, &trip);
    }
    tsg_sampler_destroy(sampler);
    tsg_model_destroy(copy);
    nn_context_destroy(context);
    return hash;
}

static void trips_follow_the_seed_and_not_the_threads(void **)
{
    static tsg_request requests[600];
    for (size_t i = 0; i < 600; i++)
        requests[i] = request_number(i);
    const tsg_sample_options cases[] = {
        {}, {.requests = requests, .request_count = 600}, {.calendar = &(tsg_calendar){monday_s, 3, 1}}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_true(hash_of_trips(1, cases[i]) == hash_of_trips(3, cases[i]));
    assert_true(hash_of_trips(1, (tsg_sample_options){.seed = 1}) != hash_of_trips(1, cases[0]));
}

/* Returns whether the model was refused. If not, it must still make trips. */
static bool is_refused(nn_context *context, nn_entry edit)
{
    tsg_model *changed = nullptr;
    const nn_status status = decode_changed(context, model, edit, nullptr, &changed);
    if (status != NN_OK) {
        assert_int_equal(status, NN_ERROR_DATA);
        return true;
    }
    tsg_sampler *sampler =
        sampler_of(context, changed, (tsg_sample_options){.requests = (tsg_request[4]){}, .request_count = 4});
    for (int i = 0; i < 4; i++)
        next_trip(context, sampler);
    tsg_sampler_destroy(sampler);
    tsg_model_destroy(changed);
    return false;
}

static void a_damaged_model_with_a_good_checksum_is_refused_or_harmless(void **state)
{
    /* As numbers of any type: zero, small, huge but finite, hugely negative, and -1 or NaN. */
    const int fillings[] = {0, 0x01, 0x7e, 0xfe, 0xff};
    const nn_archive *archive = tsg_model_describe(model)->archive;
    assert_false(is_refused(*state, (nn_entry){.name = "nothing"}));
    for (size_t i = 0; i < nn_archive_count(archive); i++) {
        const nn_entry entry = nn_archive_entry(archive, i);
        const size_t count = (size_t)nn_shape_size(entry.shape);
        if (count < 2)
            continue;
        assert_true(is_refused(*state, (nn_entry){.name = entry.name}));
        is_refused(*state, (nn_entry){entry.name, entry.type, NN_SHAPE((int)count - 1), entry.data});
        const size_t size = size_of_values(entry) / count;
        char *data = test_malloc(count * size);
        for (size_t f = 0; f < sizeof fillings / sizeof *fillings; f++) {
            const size_t first = f % 2 ? count / 2 : 0;
            memcpy(data, entry.data, count * size);
            memset(data + first * size, fillings[f], (count - first) * size);
            is_refused(*state, (nn_entry){entry.name, entry.type, entry.shape, data});
        }
        test_free(data);
    }
    const double rates[168] = {-1};
    assert_true(is_refused(*state, (nn_entry){"calendar.trips_per_hour", NN_F64, NN_SHAPE(168), rates}));
    assert_true(is_refused(*state, (nn_entry){"calendar.trips_per_hour", NN_F64, NN_SHAPE(24), rates + 1}));
}

static nn_status load_and_sample(nn_context *context)
{
    tsg_model *copy = nullptr;
    tsg_request *requests = nullptr;
    tsg_sampler *sampler = nullptr;
    tsg_sample_options options = {};
    NN_TRY(decode_copy(context, &copy));
    nn_status status = tsg_requests_read(copy, "requests.csv", TSG_DATE_AUTO, &requests, &options.request_count);
    options.requests = requests;
    if (status == NN_OK)
        status = tsg_sampler_create(copy, &options, &sampler);
    if (status == NN_OK)
        status = tsg_sampler_next(sampler, &(tsg_trip){});
    tsg_sampler_destroy(sampler);
    nn_free(context, requests);
    tsg_model_destroy(copy);
    return status;
}

static void sampling_survives_failing_allocations(void **)
{
    write_text("requests.csv", "to_lon,to_lat\n-20,45\n,\n");
    check_allocation_failures_by_forking(load_and_sample);
}

static nn_status train_on_a_few(nn_context *context)
{
    tsg_train_options options = brief_training();
    options.effort = 1e-6;
    options.min_support = 2;
    tsg_trips *trips = nullptr;
    tsg_map *map = nullptr;
    tsg_model *trained = nullptr;
    NN_TRY(tsg_trips_read(context, (const char *[]){"few.csv"}, 1, nullptr, &trips));
    nn_status status = tsg_map_read(context, "town.osm", nullptr, TSG_CAR, &map);
    if (status == NN_OK)
        status = tsg_train(context, trips, map, &options, &trained);
    assert_true((status == NN_OK) == (trained != nullptr));
    tsg_model_destroy(trained);
    tsg_map_destroy(map);
    tsg_trips_destroy(trips);
    return status;
}

static void training_survives_failing_allocations(void **)
{
    assert_int_equal(run("awk -F, 'NR == 1 || $2 %% 50 == 0' real.csv >few.csv").code, 0);
    check_allocation_failures_by_forking(train_on_a_few);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_the_default_and_has_only_its_own_settings),
        cmocka_unit_test(open_trips_depart_in_the_period_at_any_step),
        cmocka_unit_test(noise_moves_the_fixes_in_proportion),
        cmocka_unit_test(hurry_shortens_trips_and_stops_end_once_a_trip_is_too_long),
        cmocka_unit_test(requests_are_met_in_order_and_conditions_fill_them),
        cmocka_unit_test(impossible_options_are_refused_at_once),
        cmocka_unit_test(a_calendar_has_the_real_volume_and_rush_hour),
        cmocka_unit_test(requests_are_read_as_users_save_them),
        cmocka_unit_test(a_bad_request_names_its_line_and_cause),
        cmocka_unit_test(trips_follow_the_seed_and_not_the_threads),
        cmocka_unit_test(a_damaged_model_with_a_good_checksum_is_refused_or_harmless),
        cmocka_unit_test(sampling_survives_failing_allocations),
        cmocka_unit_test(training_survives_failing_allocations),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
