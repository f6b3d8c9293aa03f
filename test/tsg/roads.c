/* The road graph, and all that drives on it, in a town of 9 × 9 junctions 100 m apart. */
#include "route/link.h"
#include "tsg/support/models.h"
#include "tsg/support/village.h"

#include <stdio.h>

static constexpr int side = 9;
static constexpr int block_m = 100;
static constexpr int bank = 4; /* A river runs east of this column. Only the first and the last row cross it. */
static constexpr int eastward_row = 1;
static constexpr int westward_row = 6;
static constexpr int street_count = 2 * side * (side - 1) - (side - 2);
static constexpr int edge_count = 2 * street_count;
static constexpr int stray_id = 1000; /* Ways from here on are not part of the town. */
static constexpr float turn_s[TSG_TURN_COUNT] = {[TSG_RIGHT] = 4, [TSG_LEFT] = 6, [TSG_ABOUT] = 60};

/* Six vehicles share one way, and a seventh has another to itself. */
static constexpr tsg_point common_way[] = {{150, 300}, {480, 300}};
static constexpr tsg_point private_way[] = {{650, 600}, {890, 600}};
static constexpr int common_trips = 12;
static constexpr int private_trips = 8;
static constexpr double all_trips = common_trips + private_trips;

typedef struct town {
    nn_context *context;
    tsg_arena arena;
    nn_archive *archive;
    tsg_roads roads;
    tsg_trips *trips;
    tsg_real_fleet fleet;
    tsg_usage usage;
    tsg_ends ends;
    tsg_balance balance;
    tsg_router router;
    float edge_s[edge_count];
    tsg_drive_settings settings;
    tsg_linker linker;
    tsg_matcher matcher;
    tsg_trail trail;
} town;

static void write_node(FILE *file, int id, tsg_point point)
{
    const tsg_frame frame = village_grid().frame;
    double lon = 0;
    double lat = 0;
    tsg_frame_unproject(&frame, point, &lon, &lat);
    fprintf(file, "<node id='%d' lon='%.7f' lat='%.7f'/>\n", id + 1, lon, lat);
}

static void write_way(FILE *file, int id, int from, int to, bool one_way)
{
    fprintf(file, "<way id='%d'><nd ref='%d'/><nd ref='%d'/><tag k='highway' v='residential'/>%s</way>\n", id + 1,
            from + 1, to + 1, one_way ? "<tag k='oneway' v='yes'/>" : "");
}

static void write_town(const char *path)
{
    constexpr int strays = side * side;
    FILE *file = fopen(path, "w");
    if (!file)
        return; /* Reading it then fails the test. */
    fputs("<?xml version='1.0'?>\n<osm version='0.6'>\n", file);
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++)
            write_node(file, row * side + column, (tsg_point){block_m * (column + 1), block_m * (row + 1)});
    for (int i = 0; i < 4; i++)
        write_node(file, strays + i, (tsg_point){block_m * (i + 1), 30});
    for (int i = 0; i < side * side; i++) {
        const int row = i / side;
        const bool west = row == westward_row;
        if (i % side + 1 < side && (i % side != bank || row == 0 || row == side - 1))
            write_way(file, 2 * i, i + west, i + !west, west || row == eastward_row);
        if (row + 1 < side)
            write_way(file, 2 * i + 1, i, i + side, false);
    }
    write_way(file, stray_id, 0, strays, true);                   /* No way back. */
    write_way(file, stray_id + 1, strays + 1, 1, true);           /* No way in. */
    write_way(file, stray_id + 2, strays + 2, strays + 3, false); /* An island. */
    fputs("</osm>\n", file);
    assert_int_equal(fclose(file), 0);
}

static nn_status open_roads(town *t)
{
    const tsg_frame frame = village_grid().frame;
    NN_TRY(nn_archive_create(t->context, &t->archive));
    write_town("town.osm");
    tsg_map *map = read_map(t->context, "town.osm", nullptr);
    const nn_status status = tsg_roads_build(t->context, map, &frame, t->archive);
    tsg_map_destroy(map);
    NN_TRY(status);
    NN_TRY(tsg_roads_open(&t->arena, t->archive, &frame, &t->roads));
    assert_int_equal(t->roads.edge_count, edge_count);
    tsg_random random = {.key = 1};
    for (int edge = 0; edge < edge_count; edge++)
        t->edge_s[edge] = tsg_random_between(&random, 8, 16);
    NN_TRY(tsg_router_open(&t->arena, &t->roads, &t->router));
    NN_TRY(tsg_router_set_costs(t->context, &t->router, t->edge_s, turn_s));
    return tsg_matcher_open(&t->arena, &t->roads, &t->matcher);
}

static nn_status learn_traffic(town *t)
{
    const village_route routes[] = {{common_way, 2, common_trips, 0, 6}, {private_way, 2, private_trips, 6, 1}};
    t->trips = village_trips(t->context, routes, 2);
    NN_TRY(tsg_real_fleet_match(t->context, t->trips, nullptr, &t->roads, (tsg_support_rule){.min_support = 5},
                                &t->fleet));
    NN_TRY(tsg_usage_learn(&t->arena, &t->roads, &t->fleet, &t->usage));
    NN_TRY(tsg_ends_learn(&t->arena, &t->roads, &t->fleet, t->usage.lanes, &t->ends));
    NN_TRY(tsg_ends_save(&t->ends, t->archive));
    NN_TRY(tsg_ends_load(&t->arena, t->archive, &t->roads, &t->ends));
    NN_TRY(tsg_balance_open(&t->arena, &t->ends, &t->balance));
    t->settings = (tsg_drive_settings){.route_waypoints = 1, .route_tolerance_m = 100, .route_spread = 0.8};
    t->linker = (tsg_linker){t->context, &t->settings, &t->router, t->usage.lanes, .balance = &t->balance};
    return tsg_search_open(&t->arena, edge_count, &t->linker.search);
}

static int open_town(void **state)
{
    assert_int_equal(enter_scratch(state), 0);
    static town t;
    t = (town){.context = *state, .arena = {*state}};
    assert_ok(t.context, open_roads(&t));
    assert_ok(t.context, learn_traffic(&t));
    *state = &t;
    return 0;
}

static int close_town(void **state)
{
    town *t = *state;
    nn_free(t->context, t->trail.passes);
    nn_free(t->context, t->linker.drafts.passes);
    nn_free(t->context, t->linker.rough.passes);
    tsg_matcher_close(&t->matcher);
    tsg_real_fleet_free(&t->fleet);
    tsg_trips_destroy(t->trips);
    tsg_arena_free(&t->arena);
    nn_archive_destroy(t->archive);
    *state = t->context;
    return leave_scratch(state);
}

static tsg_spot spot_at(const town *t, tsg_point point)
{
    tsg_nearby near;
    assert_int_equal(tsg_roads_near(&t->roads, point, block_m, &near, 1), 1);
    return near.spot;
}

static tsg_point any_point(tsg_random *random)
{
    const float x_m = tsg_random_between(random, block_m, side * block_m);
    return (tsg_point){x_m, tsg_random_between(random, block_m, side * block_m)};
}

static tsg_point start_of(const town *t, tsg_pass pass)
{
    return tsg_point_of_spot(&t->roads, (tsg_spot){pass.edge, pass.from_m});
}

static tsg_point end_of(const town *t, tsg_pass pass)
{
    return tsg_point_of_spot(&t->roads, (tsg_spot){pass.edge, pass.to_m});
}

static void assert_at(tsg_point point, tsg_point expected, double slack_m)
{
    assert_within(tsg_distance(point, expected), 0, slack_m);
}

/* Judged by where the route lies, not by what the graph says of itself. */
static void assert_drivable(const town *t, tsg_route route)
{
    assert_true(route.count > 0);
    for (int i = 0; i < route.count; i++) {
        assert_int_not_equal(route.passes[i].edge, tsg_off_road);
        assert_true(route.passes[i].to_m >= route.passes[i].from_m);
        const tsg_point from = start_of(t, route.passes[i]);
        const float east_m = end_of(t, route.passes[i]).x_m - from.x_m;
        const long row = lroundf(from.y_m / block_m) - 1;
        assert_false(row == eastward_row && east_m < -0.1F);
        assert_false(row == westward_row && east_m > 0.1F);
        if (i > 0)
            assert_at(from, end_of(t, route.passes[i - 1]), 0.1);
    }
}

static void only_the_largest_part_is_kept(void **state)
{
    const town *t = *state;
    assert_int_equal(t->roads.line_count, street_count);
    assert_int_equal(t->roads.junction_count, side * side);
    for (int line = 0; line < street_count; line++)
        assert_true(t->roads.way_ids[line] < stray_id);
}

static tsg_route find_route(town *t, tsg_taste taste, tsg_stop from, tsg_stop to)
{
    t->trail.count = 0;
    assert_ok(t->context, tsg_find_route(t->context, &t->router, &t->linker.search, taste, from, to, &t->trail, 0));
    return tsg_trail_from(&t->trail, 0);
}

static void routes_join_their_ends_and_keep_to_one_way_streets(void **state)
{
    town *t = *state;
    tsg_random random = {.key = 2};
    for (uint32_t i = 0; i < 500; i++) {
        const tsg_stop from = {spot_at(t, any_point(&random)), i % 2};
        const tsg_stop to = {spot_at(t, any_point(&random)), i % 3};
        const tsg_route route = find_route(t, (tsg_taste){i, 0.8F}, from, to);
        assert_drivable(t, route);
        assert_at(start_of(t, route.passes[0]), tsg_point_of_spot(&t->roads, from.spot), 0.1);
        assert_at(end_of(t, route.passes[route.count - 1]), tsg_point_of_spot(&t->roads, to.spot), 0.1);
    }
}

static float move_s(const town *t, int from, int to)
{
    return turn_s[tsg_turn_between(&t->roads, from, to)] + t->edge_s[to];
}

/* Dijkstra's method, from the end of one edge to the end of each. */
static void find_least_costs(const town *t, int source, float least_s[edge_count])
{
    bool settled[edge_count] = {};
    for (int edge = 0; edge < edge_count; edge++)
        least_s[edge] = edge == source ? 0 : INFINITY;
    for (int round = 0; round < edge_count; round++) {
        int at = -1;
        for (int edge = 0; edge < edge_count; edge++)
            if (!settled[edge] && (at < 0 || least_s[edge] < least_s[at]))
                at = edge;
        settled[at] = true;
        for (int next = 0; next < edge_count; next++)
            if (tsg_edge_is_open(&t->roads, next) && t->roads.edges[next ^ 1].head == t->roads.edges[at].head)
                least_s[next] = fminf(least_s[next], least_s[at] + move_s(t, at, next));
    }
}

static void routes_are_nearly_the_cheapest(void **state)
{
    town *t = *state;
    double found_total_s = 0;
    double least_total_s = 0;
    for (int source = 0; source < edge_count; source += 34) {
        float least_s[edge_count];
        find_least_costs(t, source, least_s);
        for (int target = 0; target < edge_count; target += 2) {
            const tsg_stop from = {.spot = {source, t->roads.edges[source].length_m}};
            const tsg_stop to = {.spot = {target, t->roads.edges[target].length_m}};
            const tsg_route route = find_route(t, (tsg_taste){}, from, to);
            float found_s = 0;
            for (int i = 1; i < route.count; i++)
                found_s += move_s(t, route.passes[i - 1].edge, route.passes[i].edge);
            assert_true(found_s >= least_s[target] - 0.01F && found_s <= 1.35F * least_s[target]);
            found_total_s += found_s;
            least_total_s += least_s[target];
        }
    }
    assert_within(found_total_s / least_total_s, 1, 0.05);
}

/* Matches a drive along the corners, with `each` fixes from one to the next and an error of up to 8 m each way. */
static tsg_route match(town *t, const tsg_point corners[], int legs, int each)
{
    constexpr int most = 64;
    const int count = legs * each + 1;
    assert_true(count <= most);
    tsg_random random = {.key = 3};
    tsg_stored_fix fixes[most];
    for (int i = 0; i < count; i++) {
        const int leg = i / each;
        tsg_point p = tsg_between(corners[leg], corners[leg + (leg < legs)], (float)(i % each) / (float)each);
        p.x_m += tsg_random_between(&random, -8, 8);
        p.y_m += tsg_random_between(&random, -8, 8);
        double lon = 0;
        double lat = 0;
        tsg_frame_unproject(&t->roads.frame, p, &lon, &lat);
        fixes[i] =
            (tsg_stored_fix){(int32_t)(lon * tsg_units_per_degree), (int32_t)(lat * tsg_units_per_degree), 5000 * i};
    }
    tsg_placed_fix placed[most];
    assert_ok(t->context, tsg_match(&t->matcher, &(tsg_stored_trip){.fix_count = count, .fixes = fixes}, placed));
    return tsg_trail_from(&t->matcher.trail, 0);
}

static void the_matcher_finds_the_route_of_a_noisy_trip(void **state)
{
    static constexpr tsg_point corners[] = {{150, 200}, {400, 200}, {400, 500}, {200, 500}, {200, 650}};
    static constexpr tsg_point junctions[] = {{200, 200}, {300, 200}, {400, 200}, {400, 300}, {400, 400},
                                              {400, 500}, {300, 500}, {200, 500}, {200, 600}};
    town *t = *state;
    for (int each = 1; each <= 9; each += 4) {
        const tsg_route route = match(t, corners, 4, each);
        assert_drivable(t, route);
        assert_int_equal(route.count, sizeof junctions / sizeof *junctions + 1);
        for (int i = 0; i + 1 < route.count; i++)
            assert_at(end_of(t, route.passes[i]), junctions[i], 0.1);
        assert_within(tsg_route_length_m(route), 900, 16);
    }
}

static void the_matcher_bridges_a_missing_road(void **state)
{
    const tsg_route route = match(*state, (tsg_point[]){{250, 500}, {850, 500}}, 1, 12);
    int jumps = 0;
    for (int i = 0; i < route.count; i++)
        jumps += route.passes[i].edge == tsg_off_road;
    assert_int_equal(jumps, 1);
    assert_within(tsg_route_length_m(route), 600, 30);
}

static void a_lane_without_support_is_like_one_that_nobody_drove(void **state)
{
    const town *t = *state;
    const tsg_lane_usage *common = &t->usage.lanes[tsg_lane_of(&t->roads, spot_at(t, (tsg_point){330, 300}))];
    const tsg_lane_usage *private = &t->usage.lanes[tsg_lane_of(&t->roads, spot_at(t, (tsg_point){770, 600}))];
    const tsg_lane_usage *unused = &t->usage.lanes[tsg_lane_of(&t->roads, spot_at(t, (tsg_point){770, 400}))];
    assert_within(tsg_traffic_share(common->traffic), common_trips / all_trips, 0.02);
    assert_int_equal(private->traffic, 0);
    assert_memory_equal(private, unused, sizeof *private);
}

static void one_vehicles_regular_stop_does_not_show(void **state)
{
    constexpr int trips = 60;
    constexpr int fixes = 30;
    constexpr float stop_m = 50;
    town *t = *state;
    const tsg_pass pass = {spot_at(t, (tsg_point){250, 300}).edge, 0, block_m};
    tsg_stored_fix times[fixes];
    tsg_placed_fix passing[fixes];
    tsg_placed_fix stopping[fixes];
    for (int i = 0; i < fixes; i++) {
        times[i] = (tsg_stored_fix){.elapsed_ms = 3000 * i};
        passing[i] = (tsg_placed_fix){.at_m = tsg_min(25.F * (float)i, block_m)};
        stopping[i] = (tsg_placed_fix){.at_m = i + 1 < fixes ? tsg_min(passing[i].at_m, stop_m) : block_m};
    }
    const tsg_stored_trip trip = {.fix_count = fixes, .fixes = times};
    tsg_journey journeys[trips];
    for (int i = 0; i < trips; i++)
        journeys[i] = (tsg_journey){&trip, i < 20 ? 0 : i, true, {&pass, 1}, block_m, i < 20 ? stopping : passing, {}};
    const int lane = tsg_lane_of(&t->roads, (tsg_spot){pass.edge, stop_m});
    for (int min_support = 1; min_support <= 5; min_support += 4) {
        tsg_usage usage = {};
        const tsg_real_fleet fleet = {t->context, journeys, trips, trips, .min_support = min_support};
        assert_ok(t->context, tsg_usage_learn(&t->arena, &t->roads, &fleet, &usage));
        assert_true(min_support == 1 ? usage.lanes[lane].stops > 200 : usage.lanes[lane].stops < 10);
    }
}

static float origin_share_at(const town *t, tsg_point point)
{
    return t->ends.shares[TSG_ORIGIN][tsg_lane_of(&t->roads, spot_at(t, point)) / 2];
}

static void an_end_without_support_is_like_its_neighbours(void **state)
{
    const town *t = *state;
    assert_within(origin_share_at(t, common_way[0]), common_trips / all_trips, 0.001);
    assert_within(origin_share_at(t, private_way[0]), origin_share_at(t, (tsg_point){700, 550}), 1e-5);
    assert_true(origin_share_at(t, private_way[0]) < private_trips / all_trips / 20);
}

/* The first vehicle's trips start at a door in the middle of a road that has support. */
static void a_blurred_door_on_a_through_road_shows_in_no_table(void **state)
{
    constexpr int visits = 3;
    static constexpr tsg_point from_door[] = {{350, 300}, {400, 300}};
    town *t = *state;
    const village_route routes[] = {{common_way, 2, common_trips, 1, 6}, {from_door, 2, visits, 0, 1}};
    tsg_trips *trips = village_trips(t->context, routes, 2);
    tsg_real_fleet fleet;
    assert_ok(t->context, tsg_real_fleet_match(t->context, trips, nullptr, &t->roads,
                                               (tsg_support_rule){.min_support = 5}, &fleet));
    tsg_real_fleet without = fleet;
    tsg_journey others[common_trips];
    without.journeys = others;
    without.count = 0;
    for (tsg_journey *j = fleet.journeys; j < fleet.journeys + fleet.count; j++)
        if (j->length_m < block_m)
            j->blurs.levels[0] = 1;
        else
            others[without.count++] = *j;
    tsg_usage found = {};
    tsg_usage expected = {};
    tsg_ends ends;
    assert_ok(t->context, tsg_usage_learn(&t->arena, &t->roads, &fleet, &found));
    assert_ok(t->context, tsg_usage_learn(&t->arena, &t->roads, &without, &expected));
    assert_ok(t->context, tsg_ends_learn(&t->arena, &t->roads, &fleet, found.lanes, &ends));
    assert_int_equal(without.count, common_trips);
    assert_memory_equal(found.lanes, expected.lanes, 2 * (size_t)t->roads.stretch_count * sizeof *found.lanes);
    const float *shares = ends.shares[TSG_ORIGIN];
    assert_within(shares[tsg_lane_of(&t->roads, spot_at(t, from_door[0])) / 2],
                  shares[tsg_lane_of(&t->roads, spot_at(t, (tsg_point){330, 300})) / 2], 1e-6);
    tsg_real_fleet_free(&fleet);
    tsg_trips_destroy(trips);
}

static tsg_route link_plan(town *t, tsg_plan plan, tsg_wish wish, tsg_random *random)
{
    for (int k = 0; k < tsg_plan_legs; k++)
        plan.length_m += tsg_distance(plan.points[k], plan.points[k + 1]);
    t->trail.count = 0;
    assert_ok(t->context, tsg_link(&t->linker, plan, &wish, random, &t->trail));
    const tsg_route route = tsg_trail_from(&t->trail, 0);
    assert_drivable(t, route);
    return route;
}

static void any_plan_gives_a_route_between_the_wished_places(void **state)
{
    town *t = *state;
    tsg_random random = {.key = 4};
    for (int i = 0; i < 1000; i++) {
        tsg_plan plan = {};
        for (int k = 0; k <= tsg_plan_legs; k++)
            plan.points[k] = any_point(&random);
        const tsg_wish wish = {i % 2, i % 3, .from = plan.points[0], .to = plan.points[tsg_plan_legs]};
        const tsg_route route = link_plan(t, plan, wish, &random);
        if (wish.has_from)
            assert_at(start_of(t, route.passes[0]), tsg_point_of_spot(&t->roads, spot_at(t, wish.from)), 0.1);
        if (wish.has_to)
            assert_at(end_of(t, route.passes[route.count - 1]), tsg_point_of_spot(&t->roads, spot_at(t, wish.to)), 0.1);
    }
}

static void a_round_plan_gives_a_round_trip(void **state)
{
    constexpr int count = 100;
    constexpr tsg_plan ring = {.points = {{150, 100},
                                          {500, 100},
                                          {900, 100},
                                          {900, 500},
                                          {900, 900},
                                          {500, 900},
                                          {100, 900},
                                          {100, 500},
                                          {150, 100}}};
    town *t = *state;
    tsg_random random = {.key = 5};
    int long_ones = 0;
    for (int i = 0; i < count; i++) {
        const tsg_route route = link_plan(t, ring, (tsg_wish){.has_from = true, .from = ring.points[0]}, &random);
        assert_at(start_of(t, route.passes[0]), ring.points[0], 0.1);
        assert_at(end_of(t, route.passes[route.count - 1]), ring.points[0], 0.1);
        long_ones += fabsf(tsg_route_length_m(route) - 3150) < 1000;
    }
    assert_within(long_ones, count, 0.1 * count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_largest_part_is_kept),
        cmocka_unit_test(routes_join_their_ends_and_keep_to_one_way_streets),
        cmocka_unit_test(routes_are_nearly_the_cheapest),
        cmocka_unit_test(the_matcher_finds_the_route_of_a_noisy_trip),
        cmocka_unit_test(the_matcher_bridges_a_missing_road),
        cmocka_unit_test(a_lane_without_support_is_like_one_that_nobody_drove),
        cmocka_unit_test(one_vehicles_regular_stop_does_not_show),
        cmocka_unit_test(an_end_without_support_is_like_its_neighbours),
        cmocka_unit_test(a_blurred_door_on_a_through_road_shows_in_no_table),
        cmocka_unit_test(any_plan_gives_a_route_between_the_wished_places),
        cmocka_unit_test(a_round_plan_gives_a_round_trip),
    };
    return cmocka_run_group_tests(tests, open_town, close_town);
}
