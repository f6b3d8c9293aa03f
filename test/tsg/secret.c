/* A planted secret: one more vehicle leaves a spot where nobody else stops 200 times, always by the same route. */
#include "geo/frame.h"
#include "train/random.h"
#include "trips/store.h"
#include "tsg/support/models.h"

#include <math.h>
#include <string.h>

static constexpr int secret_trips = 200;
static constexpr int synthetic_trips = 1000;
static constexpr double spot_m = 30;
static constexpr double cell_m = 250;
/* A route has at least this many fixes, so that it leaves its spot. */
static constexpr int least_fixes = 15;

static tsg_trips *real;
static tsg_map *town;
static tsg_model *innocent;

static tsg_model *train(nn_context *context, const tsg_trips *trips, int min_support)
{
    tsg_train_options options = brief_training();
    options.min_support = min_support;
    tsg_model *model = nullptr;
    assert_ok(context, tsg_train(context, trips, town, &options, &model));
    return model;
}

static int set_up(void **state)
{
    const int failed = enter_scratch(state);
    make_small_town(*state, &real, &town);
    assert_int_equal(tsg_trips_block_count(real), 1);
    innocent = train(*state, real, 0);
    return failed;
}

static int tear_down(void **state)
{
    tsg_model_destroy(innocent);
    tsg_map_destroy(town);
    tsg_trips_destroy(real);
    return leave_scratch(state);
}

static tsg_place place_of(tsg_stored_fix fix)
{
    return (tsg_place){fix.lon_e7 / tsg_units_per_degree, fix.lat_e7 / tsg_units_per_degree};
}

/* The real ends in the cell of `spot`, or -1 if one lies at the spot itself. */
static int ends_around(tsg_place spot)
{
    const tsg_frame frame = tsg_frame_of(*brief_training().box);
    const tsg_point at = tsg_frame_project(&frame, spot.lon, spot.lat);
    const tsg_trip_block block = tsg_trips_block(real, 0);
    int count = 0;
    for (size_t i = 0; i < 2 * block.count; i++) {
        const tsg_stored_trip *trip = &block.trips[i / 2];
        const tsg_place place = place_of(trip->fixes[i % 2 ? trip->fix_count - 1 : 0]);
        const tsg_point end = tsg_frame_project(&frame, place.lon, place.lat);
        if (hypotf(end.x_m - at.x_m, end.y_m - at.y_m) < spot_m)
            return -1;
        count += floor(end.x_m / cell_m) == floor(at.x_m / cell_m) && floor(end.y_m / cell_m) == floor(at.y_m / cell_m);
    }
    return count;
}

/* The rest of a real trip, from the spot that has the most ends around it, or the fewest. */
static tsg_stored_trip choose_route(bool busy, int *ends)
{
    const tsg_trip_block block = tsg_trips_block(real, 0);
    tsg_stored_trip route = {};
    for (const tsg_stored_trip *trip = block.trips; trip < block.trips + 60; trip++)
        for (int i = 0; i + least_fixes < trip->fix_count; i++) {
            const int around = ends_around(place_of(trip->fixes[i]));
            if (around >= 0 && (!route.fixes || (busy ? around > *ends : around < *ends))) {
                route = (tsg_stored_trip){trip->departure_ms, 0, trip->fix_count - i, trip->fixes + i};
                *ends = around;
            }
        }
    return route;
}

/* Each drive's fixes are off by up to about 10 m. */
static tsg_trips *with_secret(nn_context *context, tsg_stored_trip route)
{
    tsg_random random = {.key = 1};
    FILE *file = fopen("secret.csv", "w");
    if (!file)
        return nullptr;
    (void)fputs("vehicle,trip_id,time,lon,lat\n", file);
    for (int trip = 0; trip < secret_trips; trip++) {
        const double east = 2e-4 * (tsg_random_unit(&random) - 0.5);
        const double north = 2e-4 * (tsg_random_unit(&random) - 0.5);
        for (int i = 0; i < route.fix_count; i++) {
            const tsg_place place = place_of(route.fixes[i]);
            const double time_s = (double)(route.departure_ms + route.fixes[i].elapsed_ms) / 1000 + 1800 * trip;
            (void)fprintf(file, "taxi-secret,s%d,%.0f,%.6f,%.6f\n", trip, time_s, place.lon + east, place.lat + north);
        }
    }
    assert_int_equal(fclose(file), 0);
    tsg_trips *trips = nullptr;
    assert_ok(context, tsg_trips_read(context, (const char *[]){"real.csv", "secret.csv"}, 2, nullptr, &trips));
    return trips;
}

typedef struct sighting {
    int starts; /* At the spot. */
    uint64_t hash;
} sighting;

static sighting look_for(nn_context *context, const tsg_model *model, tsg_place spot)
{
    sighting seen = {};
    tsg_sampler *sampler = nullptr;
    assert_ok(context, tsg_sampler_create(model, nullptr, &sampler));
    for (int i = 0; i < synthetic_trips; i++) {
        tsg_trip trip;
        assert_ok(context, tsg_sampler_next(sampler, &trip));
        seen.starts += metres_between(trip.fixes[0], spot) < spot_m;
        seen.hash = hash_trip(seen.hash, &trip);
    }
    tsg_sampler_destroy(sampler);
    return seen;
}

/* Every tensor is the innocent model's, bit for bit. Only the calendar is fuller, by one factor for the whole week. */
static void assert_innocent(nn_context *context, const tsg_model *model)
{
    const nn_archive *expected = tsg_model_describe(innocent)->archive;
    const nn_archive *found = tsg_model_describe(model)->archive;
    const double factor = tsg_model_describe(model)->trips_per_day / tsg_model_describe(innocent)->trips_per_day;
    assert_int_equal(nn_archive_count(found), nn_archive_count(expected));
    for (size_t i = 0; i < nn_archive_count(expected); i++) {
        const nn_entry a = nn_archive_entry(expected, i);
        nn_entry b;
        assert_ok(context, nn_archive_find(found, a.name, a.type, &b));
        assert_int_equal(nn_shape_size(a.shape), nn_shape_size(b.shape));
        if (strcmp(a.name, "calendar.trips_per_hour") != 0)
            assert_memory_equal(a.data, b.data, size_of_values(a));
        else
            for (int hour = 0; hour < 7 * 24; hour++)
                assert_within(((const double *)b.data)[hour], factor * ((const double *)a.data)[hour], 1e-4);
    }
}

static void check_secret(nn_context *context, tsg_stored_trip route)
{
    const tsg_place spot = place_of(route.fixes[0]);
    tsg_trips *trips = with_secret(context, route);
    assert_non_null(trips);
    tsg_model *guarded = train(context, trips, 0);
    tsg_model *unguarded = train(context, trips, 1);
    const sighting without = look_for(context, innocent, spot);
    assert_innocent(context, guarded);
    assert_true(look_for(context, guarded, spot).hash == without.hash);
    /* It is the rule that hides the spot, and not the brief training. */
    assert_true(look_for(context, unguarded, spot).starts > 2 * without.starts + 10);
    tsg_model_destroy(unguarded);
    tsg_model_destroy(guarded);
    tsg_trips_destroy(trips);
}

static void in_a_quiet_street(void **state)
{
    int ends = 0;
    const tsg_stored_trip route = choose_route(false, &ends);
    assert_true(ends < 30);
    check_secret(*state, route);
}

static void on_a_busy_street(void **state)
{
    int ends = 0;
    const tsg_stored_trip route = choose_route(true, &ends);
    assert_true(ends > 2 * secret_trips);
    check_secret(*state, route);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(in_a_quiet_street), cmocka_unit_test(on_a_busy_street)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
