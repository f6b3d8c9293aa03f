/* Evaluation through the public header, on the demo town: each check passes unseen real trips, and flags a forgery. */
#include "tsg/support/models.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static constexpr double degrees_per_m = 1 / 111'195.;
static constexpr size_t most_fixes = 4096;

static tsg_trips *train, *real, *unseen;
static tsg_map *town;

static tsg_trips *read_trips(nn_context *context, const char *path, tsg_cleaning cleaning)
{
    tsg_trips *trips = nullptr;
    assert_ok(context, tsg_trips_read(context, &path, 1, &(tsg_read_options){.cleaning = cleaning}, &trips));
    return trips;
}

static int set_up(void **state)
{
    const int failed = enter_scratch(state);
    assert_int_equal(run("tsg-town --size 3000 --vehicles 90 --days 3 town.osm all.csv && awk -F, '"
                         "NR == 1 { print > \"0.csv\"; print > \"1.csv\"; print > \"2.csv\"; next } "
                         "{ if (!($1 in part)) part[$1] = count++ %% 3; print > (part[$1] \".csv\") }' all.csv")
                         .code,
                     0);
    train = read_trips(*state, "0.csv", TSG_KEEP_FAULTS);
    real = read_trips(*state, "1.csv", TSG_KEEP_FAULTS);
    unseen = read_trips(*state, "2.csv", TSG_AS_WRITTEN);
    town = read_map(*state, "town.osm", nullptr);
    return failed;
}

static int tear_down(void **state)
{
    tsg_map_destroy(town);
    tsg_trips_destroy(unseen);
    tsg_trips_destroy(real);
    tsg_trips_destroy(train);
    return leave_scratch(state);
}

static tsg_evaluation *evaluate(nn_context *context, const tsg_trips *trips, tsg_eval_options options)
{
    tsg_evaluation *e = nullptr;
    assert_ok(context, tsg_evaluate(context, &(tsg_candidate){trips, .name = "<b>&"}, 1, real, &options, &e));
    return e;
}

static tsg_score score_of(const tsg_evaluation *e, int candidate, const char *name)
{
    size_t count = 0;
    const tsg_score *scores = tsg_evaluation_scores(e, candidate, &count);
    for (size_t i = 0; i < count; i++)
        if (strcmp(scores[i].name, name) == 0)
            return scores[i];
    fail_msg("there is no score %s", name);
    return (tsg_score){};
}

static void unseen_real_trips_pass_everything(void **state)
{
    tsg_evaluation *e = evaluate(*state, unseen, (tsg_eval_options){train, .map = town});
    size_t count = 0;
    const tsg_score *scores = tsg_evaluation_scores(e, 0, &count);
    for (const tsg_score *s = scores; s < scores + count; s++)
        if (s->verdict == TSG_FAIL || s->missing || !isfinite(s->value) || !isfinite(s->floor))
            fail_msg("%s is %g, beside %g and a limit of %g", s->name, s->value, s->floor, s->limit);
    assert_int_equal(tsg_evaluation_privacy(e, 0), TSG_PASS);
    assert_within(score_of(e, 0, "classifier_auc").value, 0.5, 0.08);
    assert_within(score_of(e, 0, "membership_auc").value, 0.5, 0.05);
    assert_true(score_of(e, 0, "road_traffic_correlation").value > 0.9);
    const tsg_score travel = score_of(e, 0, "travel_time_error_s");
    assert_within(travel.value / travel.floor, 1, 0.15);
    tsg_evaluation_destroy(e);
}

/* ---- Forgeries ---- */

typedef struct forger {
    tsg_builder *builder;
    size_t (*edit)(struct forger *f, tsg_fix fixes[], size_t count); /* Gives the new count; 0 leaves the trip out. */
    uint64_t seen;
    tsg_fix before[most_fixes];
    size_t before_count;
} forger;

static size_t copy(forger *, tsg_fix[], size_t count)
{
    return count;
}

static size_t copy_one(forger *f, tsg_fix[], size_t count)
{
    return f->seen == 7 ? count : 0;
}

static size_t copy_one_stretch(forger *f, tsg_fix fixes[], size_t count)
{
    memmove(fixes, fixes + count / 4, count / 2 * sizeof *fixes);
    return copy_one(f, fixes, count / 2);
}

static size_t keep_the_first_fix(forger *, tsg_fix[], size_t)
{
    return 1;
}

static size_t keep_two_minutes(forger *, tsg_fix[], size_t count)
{
    return count < 24 ? count : 24;
}

static size_t postpone(forger *, tsg_fix fixes[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        fixes[i].time_s += 1000;
    return count;
}

/* With a standard deviation of 10 m each way. */
static size_t blur(forger *f, tsg_fix fixes[], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = nn_random_bits(f->seen, i);
        fixes[i].lon += ((double)(bits % 1001) / 500 - 1) * 17.3 * degrees_per_m * M_SQRT2;
        fixes[i].lat += ((double)(bits / 1001 % 1001) / 500 - 1) * 17.3 * degrees_per_m;
    }
    return postpone(f, fixes, count);
}

static size_t postpone_one_in_fifty(forger *f, tsg_fix fixes[], size_t count)
{
    return f->seen % 49 == 0 ? postpone(f, fixes, count) : 0;
}

/* Among so few trips, fewer noisy copies would be lost in chance. */
static size_t blur_one_in_twenty(forger *f, tsg_fix fixes[], size_t count)
{
    return f->seen % 19 == 0 ? blur(f, fixes, count) : 0;
}

static size_t reverse(forger *f, tsg_fix fixes[], size_t count)
{
    const double both_s = fixes[0].time_s + fixes[count - 1].time_s;
    for (size_t i = 0; i < count; i++)
        fixes[i].time_s = both_s - fixes[i].time_s;
    return postpone(f, fixes, count);
}

/* The second half is that of the trip before, so most jump and do not count. */
static size_t splice(forger *f, tsg_fix fixes[], size_t count)
{
    tsg_fix spliced[most_fixes];
    size_t made = count / 2;
    memcpy(spliced, fixes, made * sizeof *fixes);
    for (size_t i = f->before_count / 2; made > 0 && i > 0 && i < f->before_count; i++, made++) {
        spliced[made] = f->before[i];
        spliced[made].time_s = spliced[made - 1].time_s + f->before[i].time_s - f->before[i - 1].time_s;
    }
    memcpy(f->before, fixes, count * sizeof *fixes);
    f->before_count = count;
    memcpy(fixes, spliced, made * sizeof *fixes);
    return postpone(f, fixes, made);
}

static size_t slow_down(forger *, tsg_fix fixes[], size_t count)
{
    for (size_t i = 1; i < count; i++)
        fixes[i].time_s += fixes[i].time_s - fixes[0].time_s;
    return count;
}

static nn_status forge_trip(void *data, const tsg_trip *trip)
{
    forger *f = data;
    tsg_fix fixes[most_fixes];
    assert_true(2 * trip->fix_count < most_fixes);
    memcpy(fixes, trip->fixes, trip->fix_count * sizeof *fixes);
    const size_t count = f->edit(f, fixes, trip->fix_count);
    f->seen++;
    return count > 0 ? tsg_builder_add(f->builder, &(tsg_trip){.fixes = fixes, .fix_count = count}) : NN_OK;
}

typedef struct forgery {
    const char *name;
    size_t (*of_training)(forger *f, tsg_fix fixes[], size_t count),
        (*of_unseen)(forger *f, tsg_fix fixes[], size_t count);
    const char *failing[12];
} forgery;

static tsg_trips *forge(nn_context *context, const forgery *how)
{
    static forger f;
    tsg_trips *trips = nullptr;
    f = (forger){.edit = how->of_training};
    assert_ok(context, tsg_builder_create(context, &(tsg_read_options){.cleaning = TSG_AS_WRITTEN}, &f.builder));
    if (f.edit)
        assert_ok(context, tsg_trips_visit(train, forge_trip, &f));
    f.edit = how->of_unseen;
    if (f.edit)
        assert_ok(context, tsg_trips_visit(unseen, forge_trip, &f));
    assert_ok(context, tsg_builder_finish(f.builder, &trips));
    tsg_builder_destroy(f.builder);
    return trips;
}

static void assert_flagged(nn_context *context, tsg_trips *trips, const forgery *how)
{
    tsg_evaluation *e = evaluate(context, trips, (tsg_eval_options){.train = train});
    for (const char *const *name = how->failing; *name; name++) {
        const tsg_score s = score_of(e, 0, *name);
        if (s.verdict != TSG_FAIL)
            fail_msg("%s: %s is %g, beside %g and a limit of %g", how->name, s.name, s.value, s.floor, s.limit);
        assert_true(s.topic != TSG_PRIVACY || tsg_evaluation_privacy(e, 0) == TSG_FAIL);
    }
    tsg_evaluation_destroy(e);
    tsg_trips_destroy(trips);
}

static void each_forgery_is_flagged(void **state)
{
    const forgery forgeries[] = {
        {"the training set",
         copy,
         nullptr,
         {"exact_copies", "close_copies", "copied_routes", "copied_pieces", "reused_ends", "reused_times",
          "reused_starts", "membership_auc", "membership_hits", "vehicle_membership_auc", "vehicle_membership_hits"}},
        {"10 m of noise", blur, nullptr, {"close_copies", "copied_pieces", "membership_auc"}},
        {"spliced halves", splice, nullptr, {"copied_pieces"}},
        {"2 % copies", postpone_one_in_fifty, copy, {"exact_copies"}},
        {"5 % noisy copies", blur_one_in_twenty, copy, {"close_copies"}},
        {"one copy", copy_one, copy, {"exact_copies"}},
        {"half of one copy", copy_one_stretch, copy, {"exact_copies"}},
        {"lone fixes", keep_the_first_fix, copy, {"reused_starts"}},
        {"reversed", reverse, nullptr, {"close_copies", "copied_routes", "copied_pieces", "reused_ends"}},
        {"half speed", nullptr, slow_down, {"duration", "trip_speed", "step_speed", "classifier_auc"}},
    };
    for (size_t i = 0; i < sizeof forgeries / sizeof *forgeries; i++)
        assert_flagged(*state, forge(*state, &forgeries[i]), &forgeries[i]);
}

#define BASELINE(method) "tsg-baseline " method " 0.csv town.osm -20.03,44.98,-19.97,45.02 400 made.csv"

static void the_baselines_give_their_sources_away(void **state)
{
    const forgery baselines[] = {{BASELINE("shortest"), .failing = {"reused_ends", "reused_starts", "stops"}},
                                 {BASELINE("fts-ip"), .failing = {"reused_starts"}},
                                 {BASELINE("lstm"), .failing = {"reused_starts", "classifier_auc"}}};
    for (size_t i = 0; i < sizeof baselines / sizeof *baselines; i++) {
        assert_int_equal(run("%s", baselines[i].name).code, 0);
        assert_flagged(*state, read_trips(*state, "made.csv", TSG_AS_WRITTEN), &baselines[i]);
    }
}

/* Adds trips of one vehicle along a field's edge, where nobody else goes. They have no other likeness. */
static tsg_trips *with_visits(nn_context *context, const char *path, int count, int spots, int day)
{
    assert_int_equal(run("(cat %s; awk 'BEGIN { for (t = 0; t < %d; t++) for (i = 0; i < 9; i++) printf "
                         "\"x,x%%d,%%d,%%.6f,%%.6f\\n\", t, 1772409600 + %d * 86400 + 601 * t + 10 * i, "
                         "-20.025 + 0.001 * (t %% %d) + 0.0003 * i * (%d %% 2), 45.0170 - 0.0004 * i }') >visits.csv",
                         path, count, day, spots, day)
                         .code,
                     0);
    return read_trips(context, "visits.csv", TSG_KEEP_FAULTS);
}

static void a_door_and_lonely_places_are_flagged(void **state)
{
    const tsg_box box = {-20.03, 44.98, -19.97, 45.02};
    for (int spots = 1; spots <= 40; spots += 39) {
        tsg_trips *source = with_visits(*state, "0.csv", 40, spots, 0);
        tsg_trips *leaky = with_visits(*state, "2.csv", 40, spots, 1);
        tsg_evaluation *e = evaluate(*state, leaky, (tsg_eval_options){source, .box = &box});
        assert_int_equal(score_of(e, 0, spots == 1 ? "haunts" : "rare_places").verdict, TSG_FAIL);
        assert_int_equal(score_of(e, 0, "close_copies").verdict, TSG_PASS);
        tsg_evaluation_destroy(e);
        tsg_trips_destroy(leaky);
        tsg_trips_destroy(source);
    }
}

/* ---- What is missing, and the report ---- */

static void what_cannot_be_run_never_passes(void **state)
{
    tsg_evaluation *e = evaluate(*state, unseen, (tsg_eval_options){});
    assert_int_equal(tsg_evaluation_privacy(e, 0), TSG_NOT_RUN);
    assert_contains(score_of(e, 0, "close_copies").missing, "training trips");
    assert_contains(score_of(e, 0, "within_15m_of_road").missing, "map");
    assert_true(isfinite(score_of(e, 0, "duration").value) && isnan(score_of(e, 0, "duration").floor));
    tsg_evaluation_destroy(e);
    e = evaluate(*state, real, (tsg_eval_options){.train = real});
    assert_int_equal(score_of(e, 0, "close_copies").verdict, TSG_NOT_RUN);
    assert_int_equal(score_of(e, 0, "held_out_copies").verdict, TSG_FAIL);
    assert_within(score_of(e, 0, "visits_256").value, 0, 0);
    tsg_evaluation_destroy(e);

    assert_int_equal(run("(cat 2.csv; sed -n '2,99s/$/,extra/p' 0.csv) >unread.csv").code, 0);
    tsg_trips *blind[] = {forge(*state, &(forgery){.of_unseen = keep_two_minutes}),
                          forge(*state, &(forgery){.of_unseen = copy_one}),
                          read_trips(*state, "unread.csv", TSG_AS_WRITTEN)};
    for (size_t i = 0; i < sizeof blind / sizeof *blind; i++) {
        e = evaluate(*state, blind[i], (tsg_eval_options){.train = train});
        assert_int_equal(score_of(e, 0, "copied_pieces").verdict, TSG_NOT_RUN);
        tsg_evaluation_destroy(e);
        tsg_trips_destroy(blind[i]);
    }
}

static void a_file_without_times_gets_the_spatial_scores_at_equal_size(void **state)
{
    assert_int_equal(run("head -n 9000 2.csv | cut -d, -f2,4,5 >untimed.csv").code, 0);
    tsg_trips *untimed = read_trips(*state, "untimed.csv", TSG_AS_WRITTEN);
    tsg_trips_summary summary;
    assert_ok(*state, tsg_trips_summarize(untimed, &summary));
    tsg_evaluation *e = nullptr;
    assert_ok(*state, tsg_evaluate(*state, (tsg_candidate[]){{.trips = unseen}, {.trips = untimed}}, 2, real,
                                   &(tsg_eval_options){.train = train, .map = town}, &e));
    assert_in_range(tsg_evaluation_summarize(e).sample_size, summary.trips * 9 / 10, summary.trips);
    assert_int_equal(score_of(e, 1, "distance").verdict, TSG_PASS);
    assert_int_equal(score_of(e, 1, "within_15m_of_road").verdict, TSG_PASS);
    assert_int_equal(score_of(e, 1, "duration").verdict, TSG_NOT_RUN);
    assert_int_equal(tsg_evaluation_privacy(e, 0), TSG_PASS);
    assert_int_equal(tsg_evaluation_privacy(e, 1), TSG_NOT_RUN);
    assert_refused(*state, tsg_train(*state, untimed, town, &(tsg_train_options){}, &(tsg_model *){}), "TSG_CLEAN");
    tsg_evaluation_destroy(e);
    tsg_trips_destroy(untimed);
}

static void faults_in_synthetic_trips_are_not_cleaned_away(void **state)
{
    write_text("faulty.csv", "trip_id,time,lon,lat\n"
                             "0,0,-20,45\n0,10,-20,45.001\n0,900,-20,45.002\n"                  /* A gap: it counts. */
                             "1,0,-20,45\n1,10,-20,45.01\n1,20,-20,45.0001\n1,30,-20,45.0002\n" /* A jump. */
                             "2,0,-20,45\n2,10,NaN,NaN\n2,20,-20,45.0001\n2,30,-20,45.0002\n"
                             "3,0,-20,45\n");
    tsg_trips *faulty = read_trips(*state, "faulty.csv", TSG_AS_WRITTEN);
    tsg_evaluation *e = evaluate(*state, faulty, (tsg_eval_options){});
    assert_within(score_of(e, 0, "share_scored").value, 0.25, 0);
    tsg_evaluation_destroy(e);
    tsg_trips_destroy(faulty);
}

static char *report_on(nn_context *context, const tsg_trips *trips, const tsg_trips *real_trips)
{
    const tsg_eval_options options = {train, town, &(tsg_box){-20.03, 44.98, -19.97, 45.02}, .step_s = 5};
    tsg_evaluation *e = nullptr;
    assert_ok(context, tsg_evaluate(context, &(tsg_candidate){trips, .name = "<b>&"}, 1, real_trips, &options, &e));
    assert_ok(context, tsg_evaluation_report(e, "report.html"));
    tsg_evaluation_destroy(e);
    return read_text("report.html");
}

/* The height of the northernmost run of cells in any density map. */
static long top_row(const char *html)
{
    long top = 0;
    for (const char *at = strstr(html, "<g class=cells"); at; at = strstr(at + 1, "<g class=cells"))
        for (const char *run = at, *end = strstr(at, "</g>"); (run = strchr(run + 1, 'M')) && run < end;) {
            const long row = strtol(strchr(run, ' '), nullptr, 10);
            top = row > top ? row : top;
        }
    return top;
}

static void the_report_shows_no_real_trip_or_rare_place(void **state)
{
    char *good = report_on(*state, unseen, real);
    assert_contains(good, "It passed all 14 privacy checks");
    assert_contains(good, "&#60;b&#62;&#38;");
    assert_contains(good, "class='trip");
    assert_null(strstr(good, "<b>&"));
    assert_null(strstr(good, "nan"));
    assert_null(strstr(good, "http"));

    tsg_trips *real_with_door = with_visits(*state, "1.csv", 40, 1, 0);
    tsg_trips *copy_with_door = with_visits(*state, "0.csv", 40, 1, 0);
    char *bad = report_on(*state, copy_with_door, real_with_door);
    assert_contains(bad, "Do not share it");
    assert_null(strstr(bad, "class='trip"));
    assert_in_range(top_row(bad), 50, top_row(good));
    tsg_trips_destroy(copy_with_door);
    tsg_trips_destroy(real_with_door);
    free(bad);
    free(good);
}

static void the_command_takes_held_out_trips_out_and_gates_on_privacy(void **)
{
#define EVAL "tsg eval --real held.csv --train all.csv --require-private "
    const outcome copied =
        run("tsg train all.csv --map town.osm --holdout held.csv --effort 0.002 -o town.tsg -q && " EVAL
            "all.csv --json | tr -d ' \\n' | tail -c 500");
    assert_contains(copied.out, "\"privacy\":\"fail\"");
    assert_contains(copied.out, "\"unseen_vehicles\":true");
    assert_contains(copied.err, "out of the training trips");
    assert_int_equal(run(EVAL "all.csv").code, 1);
    assert_int_equal(run("tsg eval 2.csv --real 1.csv --require-private").code, 1);
    assert_int_equal(run("tsg eval 2.csv --real 1.csv --train 0.csv --require-private --report r.html && "
                         "grep -q $(sha256sum <2.csv | cut -c-64) r.html")
                         .code,
                     0);
    assert_int_equal(run("tsg eval 2.csv --real 1.csv --report 1.csv").code, 2);
    assert_int_equal(run("tsg eval 2.csv").code, 2);
    assert_contains(run("tsg eval 2.csv --real 1.csv --box 1,1,2,2").err, "none of its");
}

static nn_status evaluate_a_few(nn_context *context)
{
    tsg_trips *few = nullptr;
    tsg_evaluation *e = nullptr;
    assert_int_equal(tsg_trips_pick(unseen, 70, 0, &few), NN_OK);
    nn_status status = tsg_evaluate(context, &(tsg_candidate){.trips = few}, 1, few,
                                    &(tsg_eval_options){train, town, .step_s = 20}, &e);
    if (status == NN_OK)
        status = tsg_evaluation_report(e, "/dev/null");
    tsg_evaluation_destroy(e);
    tsg_trips_destroy(few);
    return status;
}

static void running_out_of_memory_leaks_nothing(void **)
{
    check_allocation_failures_by_forking(evaluate_a_few);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unseen_real_trips_pass_everything),
        cmocka_unit_test(each_forgery_is_flagged),
        cmocka_unit_test(the_baselines_give_their_sources_away),
        cmocka_unit_test(a_door_and_lonely_places_are_flagged),
        cmocka_unit_test(what_cannot_be_run_never_passes),
        cmocka_unit_test(a_file_without_times_gets_the_spatial_scores_at_equal_size),
        cmocka_unit_test(faults_in_synthetic_trips_are_not_cleaned_away),
        cmocka_unit_test(the_report_shows_no_real_trip_or_rare_place),
        cmocka_unit_test(the_command_takes_held_out_trips_out_and_gates_on_privacy),
        cmocka_unit_test(running_out_of_memory_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
