/* The default preset without a map, on a picture, on a changed map, in another city, and for other modes of travel. */
#include "map/tags.h"
#include "support/models.h"

#include <stdcountof.h>
#include <stdlib.h>
#include <string.h>

#define QUICKLY " --effort 0.01 --set plan.steps=0 --set fixes.steps=0 "
#define BOX " --box -20.015,44.99,-19.985,45.01 "

static int make_town(void **state)
{
    if (enter_scratch(state) != 0)
        return -1;
    return run("tsg-town --size 2000 --vehicles 30 --days 2 town.osm real.csv && tsg train real.csv --map "
               "town.osm" QUICKLY "-o town.tsg")
        .code;
}

static double number_from(const char *command)
{
    return strtod(assert_done(command).out, nullptr);
}

/* Of out.csv, against the town's real trips and roads. */
static double score(const char *name)
{
    const outcome result = assert_done("tsg eval out.csv --real real.csv --map town.osm -q | awk '{ print $1, $2 }'");
    const char *row = strstr(result.out, name);
    return row ? strtod(row + strlen(name), nullptr) : -1;
}

static void the_trips_show_the_roads_but_no_lone_vehicles(void **)
{
    /* One more vehicle leaves the town 50 times by a lane of its own, and comes back by another. */
    assert_done("awk -F, -v OFS=, 'BEGIN { print \"vehicle,trip,time,lon,lat\" } NR == 2 { for (t = 0; t < 50; t++) "
                "for (i = 0; i <= 200; i++) print \"lone\", t, 1772433000 + 2000 * t + 5 * i, "
                "sprintf(\"%.6f,%.6f\", $4 + (i < 100 ? i : 200 - i) * 3e-4, $5 + 3e-3 * sin(i / 31.83)) }' real.csv "
                ">lone.csv");
    const outcome result =
        assert_done("tsg train real.csv lone.csv --box -20.02,44.98,-19.95,45.02" QUICKLY "-o found.tsg");
    assert_contains(result.err, "km of roads in the trips.");
    assert_done("tsg sample found.tsg -n 300 -o out.csv");
    assert_true(score("within_15m_of_road") > 0.97);
    assert_contains(run("tsg sample found.tsg --from -19.974,45.002 -o -").err, "out of reach");
}

static void a_picture_shows_them_too(void **)
{
    assert_done("tsg inspect town.osm" BOX "-o town.png");
    write_text("town.pgw", "0.00003\n0\n0\n-0.00002\n-20.015\n45.01\n");
    const outcome result = assert_done("tsg train real.csv --map town.png" BOX QUICKLY "-o seen.tsg");
    assert_contains(result.err, "encoder: done");
    assert_contains(result.err, "and the picture.");
    assert_done("tsg sample seen.tsg -n 300 -o out.csv");
    assert_true(score("within_15m_of_road") > 0.9);
}

static void a_closed_road_is_not_driven_and_the_demand_stays(void **)
{
    assert_done("tsg sample town.tsg -n 1000 -o before.csv --routes before");
    assert_done("sed 1d before | cut -d, -f2 | sort | uniq -c | sort -n | awk 'END { print $2 }' >busiest");
    assert_true(number_from("cut -d, -f2 before | grep -cxf busiest") > 50);
    assert_done("grep -v \"<way id=.$(cat busiest). \" town.osm >closed.osm");
    assert_done("tsg sample town.tsg --map closed.osm -n 1000 -o after.csv --routes after");
    assert_done("test $(wc -l <after) -gt 1000 && ! cut -d, -f2 after | grep -qxf busiest");
    assert_within(number_from("wc -l <after.csv") / number_from("wc -l <before.csv"), 1, 0.15);

    /* On the same map, all but rounding is as it was. */
    assert_contains(assert_done("tsg sample town.tsg --map town.osm -n 1000 -o /dev/null --routes same").err,
                    " 0.0 % of the trip ends move");
    assert_true(number_from("for f in before same; do cut -d, -f1,2 $f | sort -u; done | sort | uniq -d | wc -l") >
                0.9 * number_from("cut -d, -f1,2 before | sort -u | wc -l"));
}

static void another_city_gets_trips_on_its_own_roads(void **)
{
    assert_done("tsg-town --size 3000 --seed 5 --vehicles 5 --days 1 other.osm other.csv && "
                "sed -i 's/lon=\"-/lon=\"/' other.osm && sed -i 's/,-/,/' other.csv");
    assert_contains(assert_done("tsg sample town.tsg --map other.osm -n 300 -o moved.csv").err, "another city");
    assert_true(
        number_from("tsg eval moved.csv --real other.csv --map other.osm -q | awk '/^  within_15m/ { print $2 }'") >
        0.99);
    assert_within(number_from("wc -l <moved.csv") / number_from("tsg sample town.tsg -n 300 -o - | wc -l"), 1, 0.35);
    assert_contains(assert_done("tsg sample town.tsg --map other.osm --timezone Asia/Tokyo --from 20,45 --depart "
                                "2026-03-02T09:00 -n 1 -o - | "
                                "awk -F, 'NR == 2 { printf \"%s %.2f\", $2, $3 }'")
                        .out,
                    "2026-03-02T00:00:00Z 20.00");
    assert_contains(run("tsg sample town.tsg --map other.osm --box 1,1,1.1,1.1 -o -").err, "no connected roads");
}

static nn_status transfer(nn_context *context)
{
    tsg_model *model = nullptr;
    tsg_model *moved = nullptr;
    tsg_map *map = nullptr;
    nn_status status = tsg_model_load(context, "town.tsg", &model);
    if (status == NN_OK)
        status = tsg_map_read(context, "town.osm", nullptr, TSG_CAR, &map);
    if (status == NN_OK)
        status = tsg_model_transfer(model, map, nullptr, &moved);
    tsg_model_destroy(moved);
    tsg_map_destroy(map);
    tsg_model_destroy(model);
    return status;
}

static void running_out_of_memory_leaks_nothing(void **)
{
    check_allocation_failures_by_forking(transfer);
}

/* For car, bus, bike and foot: "-" is no road, ">" and "<" are one-way, and "=" is both ways. */
static void tags_decide_for_each_mode(void **)
{
    const char *const cases[][2] = {
        {"highway=residential oneway=yes", ">>>="},
        {"highway=residential oneway=-1 oneway:bicycle=no", "<<=="},
        {"cycleway=opposite_lane highway=primary oneway=yes oneway:psv=no", ">==="},
        {"highway=motorway", ">>--"},
        {"highway=tertiary junction=roundabout", ">>>="},
        {"highway=busway", "-=--"},
        {"highway=service bus=yes access=no", "-=--"},
        {"highway=primary motor_vehicle=no psv=yes foot=no", "-==-"},
        {"highway=cycleway oneway=yes", "-->-"},
        {"highway=footway", "---="},
        {"highway=footway bicycle=designated", "--=="},
        {"highway=path", "--=="},
        {"highway=steps oneway:foot=yes", "--->"},
        {"highway=pedestrian area=yes", "---="},
    };
    for (size_t i = 0; i < countof(cases); i++) {
        tsg_way_tags tags = {};
        for (const char *key = cases[i][0]; *key; key += *key == ' ') {
            const char *equals = strchrnul(key, '=');
            const char *end = strchrnul(key, ' ');
            tsg_way_tags_add(&tags, (tsg_text){key, equals}, (tsg_text){equals + 1, end});
            key = end;
        }
        char found[TSG_MODE_COUNT + 1] = {};
        for (tsg_mode mode = 0; mode < TSG_MODE_COUNT; mode++) {
            const tsg_way_meaning meaning = tsg_way_meaning_of(&tags, mode);
            found[mode] = "-><="[meaning.kind == TSG_WAY_ROAD ? meaning.direction : 0];
        }
        assert_string_equal(found, cases[i][1]);
    }
}

static void walkers_need_their_mode(void **)
{
    assert_done(
        "sed -E 's/v=\"(residential|service|unclassified|tertiary|secondary)\"/v=\"footway\"/' town.osm >paths.osm && "
        "awk -F, -v OFS=, 'NR > 1 { n = $2 == trip ? n + 1 : 0; trip = $2; $3 = 1772433000 + 9000 * $2 + 30 * n } 1' "
        "real.csv >walks.csv");
    assert_contains(run("tsg train walks.csv --map paths.osm" QUICKLY "-o walks.tsg").err, "--mode");
    assert_done("tsg train walks.csv --map paths.osm --mode foot" QUICKLY
                "-o walks.tsg && tsg sample walks.tsg --map paths.osm -n 300 -o out.csv");
    assert_contains(assert_done("tsg inspect walks.tsg --json").out, "\"mode\": \"foot\"");
    assert_within(number_from("wc -l <out.csv") / 300,
                  number_from("awk -F, '!seen[$2]++ { n++ } END { print NR / n }' walks.csv"), 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_trips_show_the_roads_but_no_lone_vehicles),
        cmocka_unit_test(a_picture_shows_them_too),
        cmocka_unit_test(a_closed_road_is_not_driven_and_the_demand_stays),
        cmocka_unit_test(another_city_gets_trips_on_its_own_roads),
        cmocka_unit_test(running_out_of_memory_leaks_nothing),
        cmocka_unit_test(tags_decide_for_each_mode),
        cmocka_unit_test(walkers_need_their_mode),
    };
    return cmocka_run_group_tests(tests, make_town, leave_scratch);
}
