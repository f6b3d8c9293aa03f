/* The generator of the demo town. */
#include "grid/track.h"
#include "map/cover.h"
#include "tsg/support/maps.h"

static void the_seed_alone_decides_the_town(void **)
{
    const char town[] = "tsg-town --size 2000 --vehicles 2 --days 1";
    assert_int_equal(run("%s a.osm a.csv && %s b.osm b.csv && cmp a.osm b.osm && cmp a.csv b.csv", town, town).code, 0);
    assert_int_equal(run("%s --seed 2 b.osm b.csv && ! cmp a.osm b.osm && ! cmp a.csv b.csv", town).code, 0);
    assert_int_equal(run("tsg-town --size 10 c.osm c.csv").code, 2);
    assert_int_equal(run("%s c.osm absent/c.csv", town).code, 1);
    assert_int_equal(count_files("."), 4);
}

static void assert_on_roads(const tsg_stored_trip *trip, const tsg_frame *frame, const tsg_raster *roads)
{
    for (int i = 0; i < trip->fix_count; i++) {
        const tsg_point at = tsg_fix_point(frame, trip->fixes[i]);
        assert_true(tsg_cover_contains(roads, frame, at));
    }
}

static void its_taxis_keep_to_the_roads_and_have_rush_hours(void **state)
{
    assert_int_equal(run("tsg-town --size 3000 --vehicles 20 --days 2 town.osm trips.csv").code, 0);
    tsg_map *map = read_map(*state, "town.osm", nullptr);
    assert_true(tsg_map_summarize(map).one_way_roads > 20);
    assert_int_equal(tsg_map_summarize(map).missing_nodes, 0);
    tsg_trips *trips = nullptr;
    tsg_trips_summary summary = {};
    assert_ok(*state, tsg_trips_read(*state, (const char *[]){"trips.csv"}, 1, nullptr, &trips));
    assert_ok(*state, tsg_trips_summarize(trips, &summary));
    assert_int_equal(summary.vehicles, 20);
    assert_memory_equal(summary.dropped, (size_t[TSG_DROP_COUNT]){}, sizeof summary.dropped);

    const tsg_frame frame = tsg_frame_of(summary.box);
    tsg_raster roads = {};
    assert_ok(*state, tsg_map_road_mask(map, &frame, 1000, 1000, 30, &roads));
    int departures[24] = {};
    for (size_t b = 0; b < tsg_trips_block_count(trips); b++) {
        const tsg_trip_block block = tsg_trips_block(trips, b);
        for (size_t i = 0; i < block.count; i++) {
            assert_on_roads(&block.trips[i], &frame, &roads);
            departures[block.trips[i].departure_ms / 3'600'000 % 24]++;
        }
    }
    assert_true(departures[8] > 4 * departures[3] && departures[17] > 4 * departures[3]);
    nn_free(*state, roads.pixels);
    tsg_trips_destroy(trips);
    tsg_map_destroy(map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_seed_alone_decides_the_town),
        SCRATCH_TEST(its_taxis_keep_to_the_roads_and_have_rush_hours),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
