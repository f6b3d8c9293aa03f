/* Training in a team, and sampling in parts: with threads as ranks, and under mpirun where it is installed. */
#include "support/crew.h"
#include "tsg/support/models.h"

#include <math.h>
#include <stdcountof.h>
#include <stdlib.h>
#include <string.h>

static tsg_trips *trips;
static tsg_map *map;

typedef struct training {
    tsg_train_options options;
    tsg_model *models[most_ranks];
    const tsg_model *alone;
    const char *weights;
} training;

static nn_status train(nn_context *context, void *data)
{
    training *t = data;
    return tsg_train(context, trips, map, &t->options, &t->models[nn_context_team(context).rank]);
}

static nn_entry tensor_of(const tsg_model *model, const char *name, nn_type type)
{
    nn_entry entry = {};
    assert_int_equal(nn_archive_find(tsg_model_describe(model)->archive, name, type, &entry), NN_OK);
    return entry;
}

/* Only the order of the sums differs. A lane's traffic is 0 without support, which no rank would find by itself. */
static void compare_roads(const tsg_model *model, const tsg_model *alone)
{
    const nn_entry own = tensor_of(model, "roads.usage", NN_U8);
    const uint8_t *found = own.data;
    const uint8_t *expected = tensor_of(alone, "roads.usage", NN_U8).data;
    int supported = 0;
    for (int64_t i = 0; i < nn_shape_size(own.shape); i++) {
        const bool is_traffic = i % own.shape.dim[1] == 2;
        assert_true(abs((int8_t)(found[i] - expected[i])) <= (is_traffic ? 0 : 1));
        supported += is_traffic && found[i] > 0;
    }
    assert_in_range(supported, own.shape.dim[0] / 10, own.shape.dim[0] * 9 / 10);
}

static void compare(int rank, void *data)
{
    const training *t = data;
    const tsg_model *model = t->models[rank];
    const nn_entry weights = tensor_of(model, t->weights, NN_F32);
    const float *expected = tensor_of(t->alone, t->weights, NN_F32).data;
    for (int64_t i = 0; i < nn_shape_size(weights.shape); i++)
        assert_within(((const float *)weights.data)[i], expected[i], 2e-4);
    if (!t->options.preset)
        compare_roads(model, t->alone);
    static char first[32];
    const char *checksum = nn_archive_note(tsg_model_describe(model)->archive, "checksum");
    if (rank == 0)
        snprintf(first, sizeof first, "%s", checksum);
    assert_string_equal(checksum, first);
    tsg_model_destroy(t->models[rank]);
}

static void check_team(nn_context *context, tsg_train_options options, const char *weights)
{
    training alone = {.options = options};
    assert_ok(context, train(context, &alone));
    run_crew(4, train, compare, &(training){options, .alone = alone.models[0], weights});
    assert_ok(context, tsg_model_save(alone.models[0], options.preset ? "paper.tsg" : "town.tsg"));
    tsg_model_destroy(alone.models[0]);
}

static void a_team_learns_what_one_rank_does(void **state)
{
    static const char *const small[] = {"grid=8", "stage1.generator_width=2", "stage1.critic_width=2"};
    tsg_train_options options = brief_training();
    options.effort = 0.002;
    options.min_support = 12;
    check_team(*state, options, "average.plan.generator.dense1.weight");
    check_team(*state, (tsg_train_options){"paper", .effort = 0.0003, small, countof(small)},
               "average.stage1.generator.hidden.weight");
}

static void check_shards(const char *options)
{
    assert_int_equal(
        run("tsg sample %s -o whole.csv && for i in 0 1 2; do tsg sample %s --shard $i/3 -o part$i.csv; done"
            " && awk 'NR == 1 || FNR > 1' part?.csv | cmp - whole.csv",
            options, options)
            .code,
        0);
}

static void shards_together_are_the_whole(void **)
{
    check_shards("town.tsg -n 1000");
    check_shards("town.tsg -n 2");
    check_shards("town.tsg --start 2026-03-02 --days 4");
    check_shards("paper.tsg -n 500 --step 60");
    assert_contains(run("tsg sample town.tsg --shard 3/3 -o part.csv").err, "counts from 0");
    assert_contains(run("tsg sample town.tsg --shard 0/3 -o part.xml").err, "cannot be written in parts");
    assert_contains(run("PMIX_RANK=1 tsg sample town.tsg -o part.csv").err, "a job of unknown size");
}

#define MPIRUN "mpirun --allow-run-as-root --oversubscribe --bind-to none "
#define TRAIN "tsg train real.csv --map town.osm --threads 1 --set plan.width=8 --set fixes.width=8 "

static void need_mpi(void)
{
    if (run("command -v mpirun && test -f \"$TSG_BUILD/libtsg-mpi.so\"").code != 0)
        skip();
}

static void mpirun_trains_and_samples(void **)
{
    need_mpi();
    const outcome trained =
        assert_done(MPIRUN "-n 2 " TRAIN "--effort 0.002 --holdout held.csv --log log.csv -o two.tsg");
    assert_null(strstr(strstr(trained.err, "Matched") + 1, "Matched"));
    assert_done("test -s held.csv && test -s log.csv && tsg sample two.tsg -n 600 -o one.csv --routes roads.csv");
    assert_done(MPIRUN "-n 2 tsg sample two.tsg -n 600 -o all.csv.gz --routes ways.csv && "
                       "zcat all.0-of-2.csv.gz all.1-of-2.csv.gz | sed '2,${/^trip/d}' | cmp - one.csv && "
                       "awk 'NR == 1 || FNR > 1' ways.?-of-2.csv | cmp - roads.csv");
    const outcome failed = run(MPIRUN "-n 2 " TRAIN "--min-support 99 -o none.tsg");
    assert_true(failed.code != 0);
    assert_contains(failed.err, "too few vehicles");
    assert_null(strstr(failed.err, "cancelled"));
    assert_contains(run(MPIRUN "-n 2 sh -c '" TRAIN "--seed $OMPI_COMM_WORLD_RANK -o none.tsg'").err,
                    "the ranks do not see the same");
}

/* Rank 0 saves a checkpoint when it is asked to stop. The second job then loses a rank. */
static void a_job_that_loses_a_rank_fails_and_resumes_with_others(void **)
{
    need_mpi();
    write_text(
        "job",
        "ranks=$1 victim=$2 signal=$3\n"
        "rm -f pid* .tsg-*\n" MPIRUN "-n $ranks sh -c 'echo $$ > pid$OMPI_COMM_WORLD_RANK; exec " TRAIN
        "--effort 0.1 --set fixes.steps=500 --set route.rounds=2 --resume --log log.csv -o long.tsg' &\n"
        "until test -z \"$signal\" || grep -qs 'stage 1' .tsg-*.part; do kill -0 $! || exit 0; sleep 0.01; done\n"
        "test -z \"$signal\" || kill -$signal $(cat pid$victim)\n"
        "wait $!\n");
    assert_true(run("sh job 2 0 TERM").code != 0);
    assert_true(run("sh job 2 1 KILL").code != 0);
    assert_done("test -s long.tsg.checkpoint && test ! -e long.tsg");
    assert_contains(assert_done("sh job 1").err, "Going on from long.tsg.checkpoint");
    assert_done("! grep -q '^stage 1,1,' log.csv && tsg sample long.tsg -n 1 -o -");
}

static int start(void **state)
{
    enter_scratch(state);
    make_small_town(*state, &trips, &map);
    return setenv("NN_BF16", "0", true); /* Its rounding would hide how alike the ranks' results are. */
}

static int stop(void **state)
{
    tsg_map_destroy(map);
    tsg_trips_destroy(trips);
    return leave_scratch(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_team_learns_what_one_rank_does),
        cmocka_unit_test(shards_together_are_the_whole),
        cmocka_unit_test(mpirun_trains_and_samples),
        cmocka_unit_test(a_job_that_loses_a_rank_fails_and_resumes_with_others),
    };
    return cmocka_run_group_tests(tests, start, stop);
}
