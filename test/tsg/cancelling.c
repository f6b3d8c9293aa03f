/* Each long loop of evaluating, reading a map and finding roads reports progress, and stops when it is told to. */
#include "tsg/support/models.h"

#include <stdcountof.h>
#include <string.h>

typedef struct stop {
    const char *stage;
    bool midway; /* Not at the stage's start. */
    bool asked;
} stop;

static bool cancel_in_stage(void *user, const nn_progress *progress)
{
    stop *s = user;
    assert_false(s->asked);
    s->asked = strcmp(progress->stage, s->stage) == 0 && (!s->midway || progress->done > 0);
    return !s->asked;
}

/* `where` is shared with the context, which the caller destroys. */
static nn_context *context_for(stop *where)
{
    nn_context *context = nullptr;
    assert_int_equal(
        nn_context_create(&(nn_context_options){.threads = 1, .progress = cancel_in_stage, .user = where}, &context),
        NN_OK);
    return context;
}

static void an_evaluation_stops_in_each_stage(void **)
{
    static const char *const stages[] = {"resampling trips",
                                         "finding shared trips",
                                         "filling histograms",
                                         "measuring distances to roads",
                                         "describing trips",
                                         "counting traffic",
                                         "indexing the training trips",
                                         "looking for copies",
                                         "looking for repeated fixes",
                                         "testing membership"};
    stop where = {.stage = "none"};
    nn_context *context = context_for(&where);
    tsg_trips *all = nullptr, *few = nullptr;
    tsg_map *map = nullptr;
    tsg_evaluation *e = nullptr;
    make_small_town(context, &all, &map);
    assert_ok(context, tsg_trips_pick(all, 70, 0, &few));
    const tsg_candidate candidate = {.trips = few};
    for (size_t i = 0; i < countof(stages); i++) {
        where = (stop){.stage = stages[i]};
        assert_int_equal(tsg_evaluate(context, &candidate, 1, few, &(tsg_eval_options){all, map, .step_s = 20}, &e),
                         NN_CANCELLED);
        assert_null(e);
    }
    /* It goes by points, so a few long trips can be stopped too. */
    where = (stop){"resampling trips", .midway = true};
    assert_int_equal(tsg_evaluate(context, &candidate, 1, all, &(tsg_eval_options){.step_s = 0.5}, &e), NN_CANCELLED);
    tsg_map_destroy(map);
    tsg_trips_destroy(few);
    tsg_trips_destroy(all);
    nn_context_destroy(context);
}

static void finding_roads_stops_in_each_stage(void **)
{
    stop where = {.stage = "none"};
    nn_context *context = context_for(&where);
    tsg_trips *trips = nullptr;
    tsg_map *map = nullptr;
    make_small_town(context, &trips, &map);
    const stop stops[] = {{"counting traffic", .midway = true},
                          {.stage = "laying trips over each other"},
                          {"finding the roads", .midway = true}};
    const tsg_train_options options = brief_training();
    for (size_t i = 0; i < countof(stops); i++) {
        where = stops[i];
        assert_int_equal(tsg_train(context, trips, nullptr, &options, &(tsg_model *){}), NN_CANCELLED);
    }
    tsg_map_destroy(map);
    tsg_trips_destroy(trips);
    nn_context_destroy(context);
}

static void reading_geojson_stops_within_one_document(void **)
{
    assert_done(
        "(echo '{\"type\":\"FeatureCollection\",\"features\":['; yes '{\"type\":\"Feature\",\"geometry\":"
        "{\"type\":\"LineString\",\"coordinates\":[[0,0],[0.01,0.01]]}},' | head -n 20000; echo '{}]}') >map.json");
    const stop stops[] = {{"reading GeoJSON", .midway = true}, {.stage = "reading the map"}};
    for (size_t i = 0; i < countof(stops); i++) {
        stop where = stops[i];
        nn_context *context = context_for(&where);
        assert_int_equal(tsg_map_read(context, "map.json", nullptr, TSG_CAR, &(tsg_map *){}), NN_CANCELLED);
        nn_context_destroy(context);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(an_evaluation_stops_in_each_stage),
        SCRATCH_TEST(finding_roads_stops_in_each_stage),
        SCRATCH_TEST(reading_geojson_stops_within_one_document),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
