/* Numbers and timestamps, against the C library. */
#include "io/number.h"
#include "io/timestamp.h"
#include "support/scratch.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

/* 2013-07-01 08:05:00 UTC */
static constexpr int64_t morning_ms = 1'372'665'900'000;

static bool scan_all(const char *text, double *value)
{
    return tsg_scan_number(text, text + strlen(text), '.', value) == text + strlen(text);
}

static void numbers_round_like_strtod(void **)
{
    for (uint64_t i = 0; i < 50'000; i++) {
        const double number = ((double)(nn_random_bits(1, i) >> 11) / 0x1p53 - 0.5) * 360;
        char text[64];
        double value = 0;
        (void)snprintf(text, sizeof text, i % 2 ? "%.*f" : "%.*E", (int)(i % 13), number);
        assert_true(scan_all(text, &value));
        assert_true(value == strtod(text, nullptr));
        (void)snprintf(text, sizeof text, "%.30f", number);
        assert_true(scan_all(text, &value));
        assert_true(fabs(value - number) <= 1e-15 * fabs(number));
    }
}

static void what_is_no_number_is_refused(void **)
{
    const char *const texts[] = {"", "-", ".", "+.", "nan", "inf", "1e999", "e5", "1e", "1.2.3", "0x10", " 1"};
    double value = 0;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        assert_false(scan_all(texts[i], &value));

    int64_t whole = 0;
    const tsg_text least = tsg_text_of("-9223372036854775808");
    assert_ptr_equal(tsg_scan_integer(least.start, least.end, &whole), least.end);
    assert_true(whole == INT64_MIN);
    assert_null(tsg_scan_integer(least.start + 1, least.end, &whole));
}

static bool scan_time(const char *text, const char *date, tsg_date_order order, tsg_timestamp *time)
{
    return tsg_scan_timestamp(tsg_text_of(text), tsg_text_of(date), order, time);
}

static void every_spelling_gives_the_same_instant(void **)
{
    const char *const spellings[][2] = {
        {"1372665900", ""},
        {"1372665900.0", ""},
        {"1372665900,0", ""},
        {"1.3726659e9", ""},
        {"1372665900000", ""},
        {"1372665900000000", ""},
        {"1372665900000000000", ""},
        {"2013-07-01T08:05:00Z", ""},
        {"2013-07-01 08:05:00", ""},
        {"2013-07-01 08:04:59.9999999", ""},
        {"2013-07-01T09:05:00+01:00", ""},
        {"2013-07-01 13:35:00 +0530", ""},
        {"2013-06-30T23:05:00.000-09", ""},
        {"2013-07-01 08:05:00 UTC", ""},
        {"2013/07/01 8:05", ""},
        {"1.7.2013 08:05:00", ""},
        {"2013-07-01 8:05:00 AM", ""},
        {"2013-07-01 8:05 pm +12:00", ""},
        {"2013-07-01 12:05 AM -08:00", ""},
        {"20130701080500", ""},
        {"201307010805", ""},
        {"20130701T080500Z", ""},
        {"01-Jul-13 08:05", ""},
        {"July 1, 2013, 8:05 a.m.", ""},
        {"Mon, 01 Jul 2013 08:05:00 GMT", ""},
        {"8:05", "2013-07-01"},
        {"080500", "20130701"},
        {"1372665900", "2013-07-01"},
        {"2013-07-01 08:05", "2013-07-01"},
    };
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        tsg_timestamp time = {};
        if (!scan_time(spellings[i][0], spellings[i][1], TSG_DATE_AUTO, &time) || time.unix_ms != morning_ms)
            fail_msg("%s gave %lld", spellings[i][0], (long long)time.unix_ms);
        assert_int_equal(time.days_if_mdy, 0);
    }
}

static void what_is_no_time_is_refused(void **)
{
    const char *const texts[] = {"",
                                 "2013-07-01",
                                 "08:05:00",
                                 "2013-02-29 08:05",
                                 "2013-13-01 08:05",
                                 "2013-07-01 25:00",
                                 "2013-07-01 08:60",
                                 "2013-07-01 13:05 PM",
                                 "2013-07-01 08:05 CET",
                                 "0001-01-01 00:00",
                                 "13/13/2013 08:05",
                                 "1e300"};
    tsg_timestamp time = {};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        if (scan_time(texts[i], "", TSG_DATE_AUTO, &time))
            fail_msg("%s was read", texts[i]);
    assert_false(scan_time("1230", "2013-07-01", TSG_DATE_AUTO, &time));
}

static void an_ambiguous_date_carries_both_readings(void **)
{
    tsg_timestamp time = {};
    assert_true(scan_time("07/01/2013 8:05", "", TSG_DATE_AUTO, &time));
    assert_true(time.unix_ms + time.days_if_mdy * tsg_ms_per_day == morning_ms);
    assert_int_equal(time.shows, TSG_DATE_AUTO);
    assert_true(scan_time("07/13/2013 8:05", "", TSG_DATE_AUTO, &time) && time.shows == TSG_DATE_MDY);
    assert_true(scan_time("13/07/2013 8:05", "", TSG_DATE_AUTO, &time) && time.shows == TSG_DATE_DMY);
    assert_true(scan_time("1/7/13 8:05", "", TSG_DATE_DMY, &time) && time.unix_ms == morning_ms);
    assert_true(scan_time("7/1/13 8:05", "", TSG_DATE_MDY, &time) && time.unix_ms == morning_ms);
    assert_true(scan_time("13/7/1 8:05", "", TSG_DATE_YMD, &time) && time.unix_ms == morning_ms);
}

static void the_calendar_is_that_of_gmtime(void **)
{
    for (int64_t day_ms = tsg_earliest_ms; day_ms < tsg_latest_ms; day_ms += tsg_ms_per_day) {
        const int64_t ms = (int64_t)(nn_random_bits(2, (uint64_t)day_ms) % tsg_ms_per_day);
        char ours[tsg_max_timestamp_size + 1] = {};
        char theirs[32];
        struct tm parts;
        tsg_format_timestamp(ours, day_ms + ms);
        gmtime_r(&(time_t){day_ms / 1000 + ms / 1000}, &parts);
        assert_memory_equal(ours, theirs, strftime(theirs, sizeof theirs, "%FT%T", &parts));
        tsg_timestamp time = {};
        assert_true(scan_time(ours, "", TSG_DATE_AUTO, &time) && time.unix_ms == day_ms + ms);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_round_like_strtod),
        cmocka_unit_test(what_is_no_number_is_refused),
        cmocka_unit_test(every_spelling_gives_the_same_instant),
        cmocka_unit_test(what_is_no_time_is_refused),
        cmocka_unit_test(an_ambiguous_date_carries_both_readings),
        cmocka_unit_test(the_calendar_is_that_of_gmtime),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
