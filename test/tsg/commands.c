/* The command line from end to end, on the demo town. */
#include "support/models.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define TRAIN "tsg train real.csv --map town.osm "
/* A few steps of tiny networks: these tests are about the commands, and not about what is learned. */
#define TINY                                                                                                           \
    "--preset paper --threads 1 --effort 0.0005 --set grid=8 --set stage1.generator_width=2 "                          \
    "--set stage1.critic_width=2 "                                                                                     \
    "--set encoder.width=2 --set stage2.width=8 --set stage2.embedding=8 --set stage2.batch=32 "

static int make_town(void **state)
{
    if (enter_scratch(state) != 0)
        return -1;
    return run("tsg-town --size 2000 --vehicles 20 --days 1 town.osm real.csv && " TRAIN TINY "-o town.tsg && " TRAIN
               "--threads 1 --effort 0.002 --box -20.03,44.98,-19.97,45.02 -o roads.tsg")
        .code;
}

/* The command must leave the file "kept" as it was, and add no file. */
static void assert_fails(const char *command, int code, const char *cause)
{
    write_text("kept", "old");
    const int files = count_files(".");
    const outcome result = run("%s", command);
    if (result.code != code)
        fail_msg("%s: exit code %d: %s", command, result.code, result.err);
    assert_contains(result.err, cause);
    assert_string_equal(result.out, "");
    assert_int_equal(count_files("."), files);
    assert_string_equal(run("cat kept").out, "old");
}

static void help_goes_to_standard_output(void **)
{
    assert_contains(assert_done("tsg --help").out, "inspect");
    assert_contains(assert_done("tsg train --help").out, "--min-support K");
    assert_contains(assert_done("tsg sample -h").out, "--step SECONDS");
    assert_contains(assert_done("tsg inspect --help").out, "--date-order");
}

#define ON_GPU "NN_CUDA_LIBRARY=$TSG_BUILD/test/libnn-cuda-stand-in.so "

static void auto_takes_only_a_gpu_that_passes_its_trial(void **)
{
#define SAMPLE "tsg sample roads.tsg -n 1 --device auto -o /dev/null"
    assert_contains(assert_done(SAMPLE).err, "Device: cpu, as there is no usable GPU");
    assert_contains(assert_done("STAND_IN_FAULT=wrong " ON_GPU SAMPLE).err, "differed from the CPU's");
    assert_fails("STAND_IN_FAULT=small " ON_GPU TRAIN "--device cuda -o kept", 1, "the GPU has too little memory");
}

static void a_model_from_one_device_samples_on_the_other(void **)
{
#ifdef __SANITIZE_ADDRESS__
    skip(); /* It would take minutes. libnn's tests run the stand-in under the sanitizers. */
#endif
    assert_contains(assert_done(ON_GPU TRAIN TINY "--effort 0.0001 -o gpu.tsg").err, "Device: cuda");
    assert_contains(assert_done("tsg sample gpu.tsg -n 3 -o - | cut -d, -f1 | uniq").out, "\n2\n");
    assert_contains(assert_done(ON_GPU "tsg sample roads.tsg -n 3 --device cuda -o - | cut -d, -f1 | uniq").out,
                    "\n2\n");
}

static void wrong_usage_exits_with_2(void **)
{
    const char *const cases[][2] = {
        {"tsg", "Usage"},
        {"tsg fly", "not a command"},
        {"tsg inspect", "name trips"},
        {"tsg inspect real.csv --colour", "unknown option --colour"},
        {"tsg inspect real.csv --json=1", "takes no value"},
        {"tsg inspect real.csv --gap", "needs a value"},
        {"tsg inspect real.csv --gap nan", "above 0"},
        {"tsg inspect real.csv --box 1,2,3", "WEST,SOUTH"},
        {"tsg inspect real.csv --box 3,2,1,4", "west below east"},
        {"tsg inspect real.csv --columns time,height", "no role"},
        {"tsg inspect real.csv --json -o -", "share"},
        {"tsg inspect real.csv -o real.csv", "would replace"},
        {"tsg inspect town.tsg -o kept", "needs trips"},
        {"tsg train real.csv --preset paper -o kept", "--map"},
        {TRAIN, "-o"},
        {TRAIN "-o kept --preset best", "best"},
        {TRAIN "-o kept --set depth=3", "depth"},
        {TRAIN "-o kept --min-support 0", "--min-support"},
        {TRAIN "-o town.osm", "would replace"},
        {TRAIN "-o new --holdout ./new", "would replace"},
        {TRAIN "-o - --log -", "standard output"},
        {"tsg sample town.tsg", "-o"},
        {"tsg sample town.tsg -n -5 -o kept", "-n must be"},
        {"tsg sample town.tsg -o new.kml", "CSV"},
        {"tsg sample town.tsg -o town.tsg", "would replace"},
        {"tsg sample roads.tsg --requests kept -o kept", "would replace"},
        {"tsg sample roads.tsg -o kept --from -20", "LONGITUDE,LATITUDE"},
        {"tsg sample roads.tsg -o kept --noise -1", "0 or more"},
        {"tsg sample roads.tsg -o kept --depart 0800", "--depart: cannot read \"0800\""},
        {"tsg sample roads.tsg -o kept --start 03/04/2026", "--date-order"},
        {"tsg sample roads.tsg -o kept --days 3", "need --start"},
        {"tsg sample roads.tsg -o kept --start 2026-03-02 -n 5", "only one"},
        {"tsg sample roads.tsg -o kept --start 2026-03-02 --depart 2026-03-02", "only one"},
        {"tsg sample roads.tsg -o kept --requests real.csv -n 5", "only one"},
        {"tsg sample town.tsg -o kept --to -20,45", "--preset default"},
        {"tsg sample town.tsg -o kept --requests real.csv", "--preset default"},
        {"tsg sample town.tsg -o kept --start 2026-03-02", "--preset default"},
        {"tsg sample town.tsg -o kept --routes new", "--preset default"},
        {"tsg sample town.tsg -o kept --map town.osm", "another map"},
        {"tsg sample roads.tsg -o new --routes ./new", "would replace"},
        {"tsg sample roads.tsg -o town.osm --map town.osm", "would replace"},
        {"tsg inspect real.csv --map town.png -o town.pgw", "would replace"},
        {"tsg sample roads.tsg -o kept --routes new.gpx", "as CSV"},
        {TRAIN "-o kept --checkpoint /dev/null", "must be a file"},
        {"tsg inspect town.osm --mode boat", "bike or foot"},
        {"tsg sample town.tsg -o kept --noise 0", "--preset default"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_fails(cases[i][0], 2, cases[i][1]);
}

static void failures_exit_with_1_and_leave_nothing(void **)
{
    const char *const cases[][2] = {
        {"tsg inspect absent.csv -o kept", "absent.csv: No such file"},
        {"gzip <real.csv | head -c 20000 | tsg inspect - -o kept", "standard input: the gzip file is cut off"},
        {"tsg inspect real.csv --json >/dev/full", "No space left"},
        {"tsg inspect real.csv --box 1,1,2,2 -o kept", "inside the box"},
        {"ulimit -f 8; tsg inspect real.csv -o kept", "cannot write kept"},
        {"tsg train absent.csv --map town.osm -o absent/new", "cannot write absent/new"},
        {"tsg train absent.csv --map absent.osm -o kept", "absent.osm: No such file"},
        {"tsg train town.osm --map real.csv -o kept", "not a file of trips"},
        {"cut -d, -f2- real.csv | tsg train - --map town.osm -o kept --log new --holdout held.csv", "no vehicle ids"},
        {TRAIN "-o kept --device cuda", "no usable GPU"},
        {"tsg sample roads.tsg -n 1 -o kept --routes /dev/full", "No space left"},
        {TRAIN TINY "-o kept --log /dev/full", "No space left"},
        {"tsg sample real.csv -o kept", "real.csv"},
        {"tsg sample roads.tsg -o - --from 45,-20", "outside the model's area"},
        {"tsg sample roads.tsg -o - --to -20.028,44.982", "out of reach"},
        {"(echo to_lon,to_lat; yes -- -20,45 | head -5000; echo 1,1) | tsg sample roads.tsg --requests - -o -",
         "standard input:5002: the destination lies outside"},
        {"head -c -1 town.tsg | tsg sample - -o kept", "tsg: "},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_fails(cases[i][0], 1, cases[i][1]);
    assert_contains(run("(tsg inspect real.csv -o -; echo code $? >&2) | true").err, "Broken pipe\ncode 1");
}

static void ctrl_c_leaves_no_output(void **)
{
    /* The signal is sent once the summary shows that the work has begun. */
    assert_done("mkfifo messages");
    assert_fails(TRAIN TINY "--effort 100 -o kept --log new --holdout held.csv 2>messages & "
                            "{ sed '/Learning from/q' >&2; kill -INT $!; cat >&2; } <messages; wait $!; "
                            "code=$?; rm -f kept.checkpoint; exit $code",
                 128 + SIGINT, "cancelled");
}

static void inspect_describes_converts_and_draws(void **)
{
    const outcome trips = assert_done("tsg inspect real.csv --json");
    assert_contains(trips.out, "\"vehicles\": 20,");
    assert_contains(trips.out, "\"unreadable_rows\": 0,");
    assert_string_equal(assert_done("tsg inspect real.csv -o - | tsg inspect - --json").out, trips.out);
    assert_contains(assert_done("tsg inspect real.csv -n 7").out, "Trips: 7,");
    assert_contains(assert_done("tsg inspect town.osm").out, "OSM XML");
    assert_contains(assert_done("tsg inspect town.tsg --json").out, "\"grid\": 8,");

    const outcome drawn = assert_done("tsg inspect -q real.csv real.csv --map town.osm -n 5 -o trips.png");
    assert_true(drawn.out[0] == '\0' && drawn.err[0] == '\0');
    assert_contains(assert_done("head -c 4 trips.png").out, "PNG");
}

static void training_does_not_depend_on_the_order_of_rows(void **)
{
    const outcome quiet = assert_done("(head -1 real.csv; sed 1d real.csv | tac) | tsg train - --map town.osm " TINY
                                      "-q -o again.tsg && cmp town.tsg again.tsg");
    assert_null(strstr(quiet.err, "Learning"));
}

static void training_can_hold_out_trips_and_log_its_losses(void **)
{
    const outcome result = assert_done(TRAIN TINY "-o part.tsg --holdout held.csv --log losses.csv");
    assert_contains(result.err, "Held out");
    assert_contains(result.err, "Privacy: left out");
    assert_contains(result.err, "stage 1: done");
    assert_string_equal(assert_done("stat -c %a held.csv").out, "600\n");
    assert_contains(assert_done("tsg inspect held.csv").out, "Trips: ");
    assert_contains(assert_done("head -2 losses.csv").out, "stage,step,seconds,measure,value\nstage 1,");
}

static void the_log_shows_the_divergence_falling(void **)
{
    assert_done(
        TRAIN "--effort 0.03 --set plan.width=32 --set route.rounds=0 --set fixes.steps=0 --log long.csv -o long.tsg");
    assert_done("awk -F, '$4 == \"visit_divergence\" { last = $5; if (!count++) first = $5 } "
                "END { exit !(count == 7 && last > 0 && last < first) }' long.csv");
}

static void a_model_can_take_stage_2_from_another(void **)
{
#define BORROWING TRAIN "--preset paper --effort 0.0005 --set grid=16 --box -20.03,44.98,-19.97,45.02 --stage2-from "
    assert_null(strstr(assert_done(BORROWING "town.tsg -o borrowed.tsg").err, "stage 2"));
    assert_contains(assert_done("tsg inspect borrowed.tsg --json").out, "\"stage2.width\": 8,");
    assert_done("tsg sample borrowed.tsg -n 3 -o /dev/null");
    assert_fails(BORROWING "town.tsg --min-support 6 -o kept", 2, "weaker rule");
    assert_fails(BORROWING "roads.tsg -o kept", 2, "only the paper's presets");
    assert_fails(BORROWING "town.tsg -o town.tsg", 2, "would replace");
}

static void sampling_repeats_for_a_seed(void **)
{
    assert_done("tsg sample town.tsg -n 20 --step 10 --threads 1 -o a.csv.gz");
    assert_done("tsg sample town.tsg -n 20 --step 10 --threads 3 -o - >b.csv && gzip -dc a.csv.gz | cmp - b.csv");
    assert_done("! tsg sample town.tsg -n 20 --step 10 --seed 1 -o - | cmp - b.csv");
    assert_string_equal(assert_done("head -1 b.csv").out, "trip_id,time,lon,lat\n");
    const outcome described = assert_done("tsg inspect b.csv --json");
    assert_contains(described.out, "\"trips\": 20,");
    assert_contains(described.out, "\"median_step\": 10,");
}

/* The first row of each trip. */
#define STARTS " -o - | awk -F, 'NR > 1 && !seen[$1]++' "

static void options_fill_what_requests_leave_open(void **)
{
    write_text("requests.csv", "id,depart\na,2030-01-02 03:04:05\nb,\n");
    const outcome result = assert_done("tsg sample roads.tsg --requests requests.csv --depart 2031-01-01T01:00+01:00 "
                                       "--from -20,45 --noise 0" STARTS "| xargs printf '%s ' | awk -F'[, ]' "
                                       "'{ printf \"%s %s %.2f,%.2f\", $2, $6, $7, $8 }'");
    assert_string_equal(result.out, "2030-01-02T03:04:05Z 2031-01-01T00:00:00Z -20.00,45.00");
    assert_contains(result.err, "the column \"id\" is ignored");
}

static void a_calendar_comes_in_order_at_any_thread_count(void **)
{
    assert_done("tsg sample roads.tsg --start 20300101 --days 2 --scale 2 --threads 1" STARTS ">a.csv");
    assert_done("tsg sample roads.tsg --start 2030-01-01 --days 2 --scale 2 --threads 3" STARTS "| cmp - a.csv");
    assert_string_equal(assert_done("cut -d, -f2 a.csv | sort -c && cut -d, -f2 a.csv | cut -dT -f1 | uniq").out,
                        "2030-01-01\n2030-01-02\n");
    const double made = strtod(assert_done("wc -l <a.csv").out, nullptr);
    const double real = strtod(assert_done("sed 1d real.csv | cut -d, -f2 | uniq | wc -l").out, nullptr);
    assert_within(made / real, 4, 0.2);
    assert_contains(assert_done("tsg inspect roads.tsg").out, "trips a day");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_goes_to_standard_output),
        cmocka_unit_test(wrong_usage_exits_with_2),
        cmocka_unit_test(auto_takes_only_a_gpu_that_passes_its_trial),
        cmocka_unit_test(a_model_from_one_device_samples_on_the_other),
        cmocka_unit_test(failures_exit_with_1_and_leave_nothing),
        cmocka_unit_test(ctrl_c_leaves_no_output),
        cmocka_unit_test(inspect_describes_converts_and_draws),
        cmocka_unit_test(training_does_not_depend_on_the_order_of_rows),
        cmocka_unit_test(training_can_hold_out_trips_and_log_its_losses),
        cmocka_unit_test(the_log_shows_the_divergence_falling),
        cmocka_unit_test(a_model_can_take_stage_2_from_another),
        cmocka_unit_test(sampling_repeats_for_a_seed),
        cmocka_unit_test(options_fill_what_requests_leave_open),
        cmocka_unit_test(a_calendar_comes_in_order_at_any_thread_count),
    };
    return cmocka_run_group_tests(tests, make_town, leave_scratch);
}
