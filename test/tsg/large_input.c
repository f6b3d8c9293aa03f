/* Inputs that are divided among threads and ranks, and inputs past the limit on fixes. */
#include "parallel/sort.h"
#include "support/crew.h"
#include "trips/store.h"
#include "tsg/support/models.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static int by_high_half(const void *left, const void *right, void *)
{
    const uint64_t a = *(const uint64_t *)left >> 32;
    const uint64_t b = *(const uint64_t *)right >> 32;
    return (a > b) - (a < b);
}

static void sorting_orders_and_loses_nothing(void **state)
{
    for (uint64_t round = 0; round < 12; round++) {
        const size_t count = round * round * 97;
        const uint64_t kinds = round % 3 == 0 ? 5 : 1 << 20;
        uint64_t *items = calloc(count + 1, sizeof *items);
        uint64_t hash = 0;
        for (size_t i = 0; i < count; i++) {
            items[i] = (round % 4 == 0 ? count - i : nn_random_bits(round, i) % kinds) << 32 | i;
            hash += nn_random_bits(0, items[i]);
        }
        assert_ok(*state, tsg_sort(*state, items, count, sizeof *items, by_high_half, nullptr));
        for (size_t i = 0; i < count; i++) {
            assert_true(i == 0 || items[i - 1] >> 32 <= items[i] >> 32);
            hash -= nn_random_bits(0, items[i]);
        }
        assert_true(hash == 0);
        free(items);
    }
}

typedef struct reading {
    const char *path;
    tsg_read_options options;
    tsg_trips *trips[most_ranks];
    uint64_t hash;
    tsg_trips_summary summary;
    char messages[1024];
} reading;

static nn_status read_trips(nn_context *context, void *data)
{
    reading *r = data;
    return tsg_trips_read(context, &r->path, 1, &r->options, &r->trips[nn_context_team(context).rank]);
}

static nn_status add_to_hash(void *hash, const tsg_trip *trip)
{
    *(uint64_t *)hash = hash_trip(*(uint64_t *)hash, trip);
    return NN_OK;
}

static void sum_up(int rank, void *data)
{
    reading *r = data;
    uint64_t hash = 0;
    assert_int_equal(tsg_trips_visit(r->trips[rank], add_to_hash, &hash), NN_OK);
    assert_int_equal(tsg_trips_summarize(r->trips[rank], &r->summary), NN_OK);
    hash = nn_random_bits(hash, r->summary.vehicles);
    for (tsg_drop reason = 0; reason < TSG_DROP_COUNT; reason++)
        hash = nn_random_bits(hash, r->summary.dropped[reason]);
    assert_true(rank == 0 || hash == r->hash);
    r->hash = hash;
    tsg_trips_destroy(r->trips[rank]);
}

/* Each without the file's name. */
static bool note_message(void *data, const nn_progress *progress)
{
    reading *r = data;
    if (progress->message && strchr(progress->message, ':'))
        strncat(r->messages, strchr(progress->message, ':'), sizeof r->messages - strlen(r->messages) - 1);
    return true;
}

static reading read_alone(const char *path, uint64_t max_fixes)
{
    reading r = {path, .options.max_fixes = max_fixes};
    nn_context *context = nullptr;
    assert_int_equal(nn_context_create(&(nn_context_options){3, .progress = note_message, .user = &r}, &context),
                     NN_OK);
    assert_ok(context, read_trips(context, &r));
    sum_up(0, &r);
    nn_context_destroy(context);
    return r;
}

static uint64_t hash_in_a_team(const char *path, uint64_t max_fixes)
{
    reading r = {path, .options.max_fixes = max_fixes};
    run_crew(3, read_trips, sum_up, &r);
    return r.hash;
}

/* gzip cannot be divided, so it is read straight through. */
static reading check_division(const char *make_file, uint64_t max_fixes)
{
    assert_int_equal(run("%s > divided.csv && gzip -1 < divided.csv > straight.csv.gz", make_file).code, 0);
    assert_int_equal(run("test $(stat -c %%s divided.csv) -gt 1500000").code, 0);
    const reading straight = read_alone("straight.csv.gz", max_fixes);
    const reading divided = read_alone("divided.csv", max_fixes);
    assert_true(divided.hash == straight.hash && hash_in_a_team("divided.csv", max_fixes) == straight.hash);
    assert_string_equal(divided.messages, straight.messages);
    return divided;
}

static void a_divided_file_reads_as_straight_through(void **)
{
    const size_t trips = check_division("cat real.csv", 0).summary.trips;
    assert_int_equal(check_division("sed 's/$/\\r/' real.csv | head -c -2", 0).summary.trips, trips);
    assert_int_equal(check_division("tr '\\n' '\\r' < real.csv", 0).summary.trips, trips);
    /* Line breaks in quotes, where each line looks like a row. */
    assert_int_equal(
        check_division("sed '1s/$/,note/; 2,$s/$/,\"\\nx,1,2026-03-02T00:00:00Z,1,1\\n\"/' real.csv", 0).summary.trips,
        trips);
    /* Two files that were joined, with their columns in another order. */
    assert_int_equal(
        check_division("(head -n 20000 real.csv; sed 2,20000d real.csv | awk -F, -v OFS=, '{print $1,$2,$3,$5,$4}')", 0)
            .summary.trips,
        trips);
    const reading damaged = check_division("sed '17001s/T/?/; 30001s/T/?/' real.csv", 0);
    assert_contains(damaged.messages, ":17001: cannot read");
    assert_int_equal(damaged.summary.dropped[TSG_DROP_UNREADABLE_ROWS], 2);
}

static uint64_t hash_as_written(nn_context *context, const char *path)
{
    reading r = {path, .options.cleaning = TSG_AS_WRITTEN};
    assert_ok(context, read_trips(context, &r));
    sum_up(0, &r);
    return r.hash;
}

static void rows_that_only_their_place_tells_apart_survive_division(void **state)
{
    assert_done("cut -d, -f1,2,4,5 real.csv > timeless.csv && gzip -k1 timeless.csv");
    assert_true(hash_as_written(*state, "timeless.csv") == hash_as_written(*state, "timeless.csv.gz"));
    /* The second part has the first faulty row, so it is read again. */
    assert_done("awk 'BEGIN { print \"timestamp,polyline\"; for (i = 0; i < 40000; i++) "
                "printf \"%s,\\\"[[1,1],[1.001,1]]\\\"\\n\", i == 10000 ? \"never\" : 1700000000 + i }' > lines.csv && "
                "gzip -k1 lines.csv");
    assert_true(hash_as_written(*state, "lines.csv") == hash_as_written(*state, "lines.csv.gz"));
}

static void many_files_are_dealt_out(void **)
{
    assert_done("mkdir many && awk -F, 'NR == 1 { head = $0; next } !seen[$1]++ { print head > \"many/\" $1 \".csv\" } "
                "{ print > \"many/\" $1 \".csv\" }' real.csv && gzip many/taxi-1*");
    const uint64_t whole = read_alone("real.csv", 0).hash;
    assert_true(read_alone("many", 0).hash == whole && hash_in_a_team("many", 0) == whole);
    assert_true(hash_in_a_team("many", 20'000) == read_alone("real.csv", 20'000).hash);
    write_text("many/taxi-5.csv", "vehicle,time,lon,lat\na,never,1,1\n");
    assert_contains(run("tsg inspect many").err, "many/taxi-5.csv:2: cannot read");
}

static void the_sample_is_fair_and_does_not_depend_on_the_order(void **)
{
    const tsg_trips_summary whole = read_alone("real.csv", 0).summary;
    assert_true(whole.kept_share == 1);
    const uint64_t limit = whole.fixes / 4;
    const reading sample = check_division("cat real.csv", limit);
    const tsg_trips_summary part = sample.summary;
    assert_in_range(part.fixes + 8 * part.trips, limit * 8 / 10, limit);
    assert_within((double)part.trips / part.kept_share / (double)whole.trips, 1, 0.12);
    assert_within((double)part.fixes / (double)part.trips / ((double)whole.fixes / (double)whole.trips), 1, 0.08);
    assert_int_equal(part.vehicles, whole.vehicles);
    assert_true(check_division("(head -n 1 real.csv; sed 1d real.csv | sort -t, -k4)", limit).hash == sample.hash);
}

static nn_status print_trip(void *file, const tsg_trip *trip)
{
    fprintf(file, "%llx\n", (unsigned long long)hash_trip(0, trip));
    return NN_OK;
}

static tsg_trips_summary list_trips(nn_context *context, const char *path, uint64_t max_fixes, const char *list)
{
    reading r = {path, .options.max_fixes = max_fixes};
    assert_ok(context, read_trips(context, &r));
    FILE *file = fopen(list, "w");
    assert_non_null(file);
    assert_ok(context, tsg_trips_visit(r.trips[0], print_trip, file));
    assert_true(file && fclose(file) == 0);
    sum_up(0, &r);
    return r.summary;
}

/* Vans that drive for 100 minutes in every 120, so that most spans end within a trip. */
static void a_sample_of_logs_has_only_whole_trips(void **state)
{
    assert_done(
        "awk 'BEGIN { print \"vehicle,time,lon,lat\"; for (v = 0; v < 12; v++) for (t = 0; t < 43200; t += 4) "
        "if (t % 120 < 100) printf \"%d,%d,%.3f,%d\\n\", v, 1772409600 + 60 * t, t % 120 / 200, 40 + v }' > log");
    const tsg_trips_summary whole = list_trips(*state, "log", 0, "whole");
    const tsg_trips_summary part = list_trips(*state, "log", whole.fixes / 2, "part");
    assert_in_range(part.fixes, whole.fixes * 4 / 10, whole.fixes / 2);
    assert_int_equal(part.vehicles, whole.vehicles);
    assert_string_equal(run("grep -cvxFf whole part").out, "0\n");
    check_division("cat log", whole.fixes / 2);
}

typedef struct gauge {
    size_t bytes, most_bytes;
} gauge;

static void *reallocate_and_measure(void *user, void *block, size_t size)
{
    gauge *g = user;
    g->bytes -= malloc_usable_size(block);
    if (size == 0) {
        free(block);
        return nullptr;
    }
    void *resized = realloc(block, size);
    g->bytes += malloc_usable_size(resized);
    g->most_bytes = g->bytes > g->most_bytes ? g->bytes : g->most_bytes;
    return resized;
}

/* Of reading a month of each, one van after another, with a limit of a few vans' fixes. */
static size_t most_bytes_for(int vans)
{
    assert_int_equal(run("awk 'BEGIN { print \"vehicle,time,lon,lat\"; for (v = 0; v < %d; v++) "
                         "for (t = 0; t < 4000; t++) print v, 1772409600 + int(t / 50) * 32000 + t %% 50 * 30, "
                         "t %% 50 / 500, 40 }' | tr ' ' , | gzip -1 > vans.csv.gz",
                         vans)
                         .code,
                     0);
    gauge g = {};
    nn_context *context = nullptr;
    assert_int_equal(nn_context_create(&(nn_context_options){1, reallocate_and_measure, .user = &g}, &context), NN_OK);
    reading r = {"vans.csv.gz", .options.max_fixes = 50'000};
    assert_ok(context, read_trips(context, &r));
    tsg_trips_destroy(r.trips[0]);
    nn_context_destroy(context);
    return g.most_bytes;
}

static void a_sample_of_logs_gives_back_the_room_of_the_rest(void **)
{
    assert_in_range(most_bytes_for(100), 0, most_bytes_for(20) + (1 << 20));
}

static double trips_per_day(const char *options)
{
    const outcome trained = run("tsg train real.csv --map town.osm --effort 0.0001 %s -o m.tsg && tsg inspect m.tsg | "
                                "awk '$1 == \"volume\" { print $2 }'",
                                options);
    assert_true((strstr(trained.err, "a fair") != nullptr) == (*options != '\0'));
    return strtod(trained.out, nullptr);
}

static void a_model_of_a_sample_has_the_whole_volume(void **)
{
    assert_within(trips_per_day("--max-fixes 50000") / trips_per_day(""), 1, 0.1);
    assert_contains(run("tsg train real.csv --max-fixes 1 -o m.tsg").err, "give a larger --max-fixes");
}

static nn_status read_a_sample(nn_context *context)
{
    reading r = {"few", .options.max_fixes = 400};
    const nn_status status = read_trips(context, &r);
    tsg_trips_destroy(r.trips[0]);
    return status;
}

static void dividing_and_thinning_survive_failing_allocations(void **)
{
    assert_done("mkdir few && head -n 500 real.csv > few/a.csv && sed -n '1p; 400,900p' real.csv > few/b.csv");
    check_allocation_failures(read_a_sample);
}

static int start(void **state)
{
    enter_scratch(state);
    return run("tsg-town --size 2000 --vehicles 30 --days 7 town.osm real.csv").code;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_orders_and_loses_nothing),
        cmocka_unit_test(a_divided_file_reads_as_straight_through),
        cmocka_unit_test(many_files_are_dealt_out),
        cmocka_unit_test(the_sample_is_fair_and_does_not_depend_on_the_order),
        cmocka_unit_test(a_sample_of_logs_has_only_whole_trips),
        cmocka_unit_test(rows_that_only_their_place_tells_apart_survive_division),
        cmocka_unit_test(a_sample_of_logs_gives_back_the_room_of_the_rest),
        cmocka_unit_test(a_model_of_a_sample_has_the_whole_volume),
        cmocka_unit_test(dividing_and_thinning_survive_failing_allocations),
    };
    return cmocka_run_group_tests(tests, start, leave_scratch);
}
