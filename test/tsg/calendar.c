/* Departures: their place in the training period, the learned volume of each hour, and a calendar's timetable. */
#include "pipeline/period.h"
#include "pipeline/timetable.h"
#include "tsg/support/models.h"

#include <math.h>

static constexpr double monday_s = 1'772'409'600;

static tsg_model_info period_of(double start_h, double hours)
{
    return (tsg_model_info){.min_support = 5,
                            .period_start_s = monday_s + start_h * tsg_hour_s,
                            .period_end_s = monday_s + (start_h + hours) * tsg_hour_s};
}

/* Both times count in hours from the Monday. */
static double placed_h(tsg_model_info info, double time_h, double luck)
{
    return (tsg_departure_in_period(&info, tsg_week_time_s(monday_s + time_h * tsg_hour_s), luck) - monday_s) / 3600;
}

static void a_departure_keeps_as_much_of_its_time_as_the_period_allows(void **)
{
    assert_true(placed_h(period_of(10, 400), 30.5, 0) == 30.5);
    assert_true(placed_h(period_of(10, 400), 30.5, 0.999) == 30.5 + 2 * 168);
    assert_true(placed_h(period_of(10, 400), 9, 0) == 9 + 168);
    assert_true(placed_h(period_of(0, 48), 4 * 24 + 8, 0.9) == 24 + 8);
    assert_within(placed_h(period_of(6, 10), 16.5, 0), 15.5, 0.001);
    assert_within(placed_h(period_of(6, 10), 5.5, 0), 6.5, 0.001);
    for (int hours = 1; hours < 400; hours += 1 + hours / 3)
        for (int quarter = 0; quarter < 4 * 168; quarter++) {
            const double time_h = placed_h(period_of(-500'000, hours), quarter / 4.0, quarter % 10 / 9.001);
            assert_true(time_h >= -500'000 && time_h < hours - 500'000);
        }
}

static void add_departures(tsg_builder *builder, int hour, int first_vehicle, int vehicles, int each)
{
    for (int i = 0; i < vehicles * each; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "%d", first_vehicle + i % vehicles);
        const double time_s = monday_s + hour * tsg_hour_s + 10 * i;
        const tsg_fix fixes[] = {{time_s, 1, 1}, {time_s + 5, 1.0001, 1}};
        assert_int_equal(tsg_builder_add(builder, &(tsg_trip){name, fixes, 2}), NN_OK);
    }
}

/* On weekdays from 6 to 20, ten vehicles make a trip an hour, and three at 8. */
static tsg_builder *office_fleet(nn_context *context, int days)
{
    tsg_builder *builder = nullptr;
    assert_ok(context, tsg_builder_create(context, nullptr, &builder));
    for (int day = 0; day < days; day++)
        for (int hour = 6; hour < 20 && day % 7 < 5; hour++)
            add_departures(builder, 24 * day + hour, 0, 10, hour == 8 ? 3 : 1);
    return builder;
}

static tsg_volume learn(nn_context *context, tsg_builder *builder, int days, double weight)
{
    tsg_trips *trips = nullptr;
    nn_archive *archive = nullptr;
    tsg_volume volume;
    const tsg_model_info info = period_of(0, 24 * days);
    assert_ok(context, tsg_builder_finish(builder, &trips));
    assert_ok(context, nn_archive_create(context, &archive));
    assert_ok(context, tsg_volume_learn(trips, &info, weight, archive));
    assert_ok(context, tsg_volume_load(context, archive, &volume));
    nn_archive_destroy(archive);
    tsg_trips_destroy(trips);
    tsg_builder_destroy(builder);
    return volume;
}

static double rate_at(const tsg_volume *volume, int day, int hour)
{
    return volume->trips_per_hour[tsg_week_hour(monday_s + day * tsg_day_s + hour * tsg_hour_s)];
}

static void an_hour_has_its_trips_over_its_occurrences(void **state)
{
    const tsg_volume volume = learn(*state, office_fleet(*state, 9), 9, 1.5);
    assert_within(rate_at(&volume, 0, 8), 45, 1e-4);
    assert_within(rate_at(&volume, 4, 8), 45, 1e-4);
    assert_within(rate_at(&volume, 4, 19), 15, 1e-4);
    assert_true(rate_at(&volume, 4, 20) == 0 && rate_at(&volume, 5, 8) == 0);
}

static void a_weekday_never_seen_is_like_the_others(void **state)
{
    const tsg_volume volume = learn(*state, office_fleet(*state, 2), 2, 1);
    assert_within(rate_at(&volume, 6, 8), 30, 1e-4);
    assert_true(rate_at(&volume, 6, 3) == 0);
}

static void no_hour_shows_the_habit_of_one_vehicle(void **state)
{
    tsg_builder *builder = office_fleet(*state, 7);
    add_departures(builder, 3, 99, 1, 40);
    add_departures(builder, 12, 99, 1, 40);
    const tsg_volume volume = learn(*state, builder, 7, 1);
    assert_true(rate_at(&volume, 0, 3) == 0);
    assert_true(rate_at(&volume, 0, 12) < 1.25 * rate_at(&volume, 1, 12));
    assert_within(tsg_volume_per_week(&volume), 5 * 160 + 80, 1e-3);
}

static void thin_hours_are_pooled(void **state)
{
    tsg_builder *builder = office_fleet(*state, 7);
    add_departures(builder, 21, 0, 4, 1);
    add_departures(builder, 23, 4, 2, 1);
    const tsg_volume volume = learn(*state, builder, 7, 1);
    for (int hour = 21; hour < 24; hour++)
        assert_within(rate_at(&volume, 0, hour), 2, 1e-4);
    assert_true(rate_at(&volume, 1, 21) == 0);
}

static void a_timetable_follows_the_volume_in_order(void **state)
{
    const tsg_preset preset = {.method = &tsg_driving_method};
    const tsg_model model = {
        .context = *state, .settings.preset = &preset, .volume = learn(*state, office_fleet(*state, 7), 7, 1)};
    /* From 08:30 on a Friday to 08:30 on the Monday, years after the period. */
    const double friday_s = monday_s + 520 * tsg_week_s + 4 * tsg_day_s;
    tsg_timetable timetable;
    assert_ok(*state, tsg_timetable_start(&model, &(tsg_calendar){friday_s + 8.5 * 3600, 3, 100}, 1, &timetable));
    assert_int_equal(timetable.left, 16'000);
    int counts[4 * 24] = {};
    for (double latest_s = friday_s + 8.5 * 3600; timetable.left > 0;) {
        const double time_s = tsg_timetable_next(&timetable);
        assert_true(time_s >= latest_s && time_s == floor(time_s) && time_s < friday_s + 80.5 * 3600);
        counts[(int)((time_s - friday_s) / tsg_hour_s)]++;
        latest_s = time_s;
    }
    for (int hour = 8; hour <= 80; hour++) {
        const double expected = 100 * rate_at(&model.volume, 4, hour) * (hour == 8 || hour == 80 ? 0.5 : 1);
        assert_true(fabs(counts[hour] - expected) <= 4 * sqrt(expected));
    }
    assert_ok(*state, tsg_timetable_start(&model, &(tsg_calendar){.start_s = friday_s + tsg_day_s}, 1, &timetable));
    assert_int_equal(timetable.left, 0);
    assert_refused(*state, tsg_timetable_start(&model, &(tsg_calendar){friday_s, 1, INFINITY}, 1, &timetable), "limit");
    assert_refused(*state, tsg_timetable_start(&model, &(tsg_calendar){friday_s, -1, 1}, 1, &timetable), "above 0");
    assert_refused(*state, tsg_timetable_start(&model, &(tsg_calendar){friday_s, 99'999, 1}, 1, &timetable), "2199");
    assert_refused(*state, tsg_timetable_start(&model, &(tsg_calendar){NAN, 1, 1}, 1, &timetable), "1900");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_departure_keeps_as_much_of_its_time_as_the_period_allows),
        cmocka_unit_test(an_hour_has_its_trips_over_its_occurrences),
        cmocka_unit_test(a_weekday_never_seen_is_like_the_others),
        cmocka_unit_test(no_hour_shows_the_habit_of_one_vehicle),
        cmocka_unit_test(thin_hours_are_pooled),
        cmocka_unit_test(a_timetable_follows_the_volume_in_order),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
