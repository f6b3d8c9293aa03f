#include "roads/usage.h"

#include "roads/lane_sums.h"

#include <string.h>

/* What a lane's class weighs beside the lane's own passes, and what the smooth pace weighs beside its own fixes. */
static constexpr float prior_passes = 3;
static constexpr float prior_fixes = 5;

typedef struct totals {
    double length_m, time_s, standing_s, fixes;
    double sides, squares; /* Of the passing fixes, around each lane's own mean. */
} totals;

/* Standing that is mostly one vehicle's is its errand, however many others pass. */
static void forget_errands(tsg_lane_sums lanes[], int count, int min_support)
{
    for (tsg_lane_sums *lane = lanes; min_support > 1 && lane < lanes + count; lane++) {
        if (2 * lane->halts.longest_run <= lane->halts.count)
            continue;
        lane->fixes -= (float)lane->halts.count;
        lane->sharp_s = tsg_max(lane->sharp_s - lane->standing_s, 0);
        lane->standing_s = 0;
    }
}

/* Each class's totals: [0] for its lanes without support, and [1] for those with. */
static void total_classes(const tsg_roads *roads, const tsg_lane_sums lanes[], int min_support,
                          totals classes[TSG_ROAD_CLASS_COUNT][2])
{
    /* Where a class has no trips: a kilometre of town driving. */
    for (int i = 0; i < 2 * TSG_ROAD_CLASS_COUNT; i++)
        classes[i / 2][i % 2] = (totals){1000, 150, 30, 10, 10, 360};
    for (int line = 0; line < roads->line_count; line++)
        for (int i = 2 * roads->first_stretch[line]; i < 2 * roads->first_stretch[line + 1]; i++) {
            totals *t = &classes[roads->lines[line].road_class][tsg_has_support(&lanes[i].passes, min_support)];
            t->length_m +=
                lanes[i].passes.count * (double)roads->edges[2L * line].length_m / tsg_stretches_of(roads, line);
            t->time_s += lanes[i].sharp_s;
            t->standing_s += lanes[i].standing_s;
            t->fixes += lanes[i].fixes;
            const tsg_side_sums *side = &lanes[i].passing;
            if (side->fixes.count > 1) {
                t->sides += side->fixes.count - 1;
                t->squares += side->squares - side->left_m * side->left_m / (float)side->fixes.count;
            }
        }
}

static uint8_t byte_of(float x)
{
    return (uint8_t)tsg_clamp(x + 0.5F, 0, UINT8_MAX);
}

static uint8_t pace_byte_of(float pace)
{
    int doublings = 0;
    const float fraction = frexpf(tsg_max(pace / tsg_pace(0), 1), &doublings);
    return byte_of(32 * (float)(doublings - 1) + 64 * fraction - 32);
}

/* It leans towards `prior` as far as it has few fixes, and is that without support. */
static tsg_side_usage side_of(tsg_side_sums own, tsg_side_usage prior, int min_support)
{
    if (!tsg_has_support(&own.fixes, min_support))
        return prior;
    const float count = (float)own.fixes.count;
    const float sum = own.left_m / tsg_side_unit_m;
    const float drift = (sum + prior_fixes * (float)prior.drift) / (count + prior_fixes);
    const float squares = own.squares / (tsg_side_unit_m * tsg_side_unit_m) - 2 * drift * sum + count * drift * drift;
    const float variance = (squares + prior_fixes * (float)(prior.scatter * prior.scatter)) / (count + prior_fixes);
    return (tsg_side_usage){(int8_t)roundf(drift), byte_of(sqrtf(tsg_max(variance, 0)))};
}

static tsg_lane_usage usage_of(tsg_lane_sums own, const totals *class, float stretch_m, int trip_count)
{
    const float passes = (float)own.passes.count;
    const float gap_s = (float)(class->time_s / class->fixes);
    const float class_s = (float)(class->time_s / class->length_m) * stretch_m;
    const float smooth_s = (own.smooth_s + prior_passes * class_s) / (passes + prior_passes);
    const float prior_s = prior_fixes * gap_s;
    const float time_s = (own.sharp_s + prior_s) / (passes + prior_s / smooth_s);
    const float stops =
        (own.standing_s + prior_s * (float)(class->standing_s / class->time_s)) / (own.sharp_s + prior_s);
    return (tsg_lane_usage){.pace = pace_byte_of(time_s / stretch_m),
                            .stops = byte_of(UINT8_MAX * stops),
                            .traffic = passes > 0 ? byte_of(255 + 20 * logf(passes / (float)trip_count)) : 0,
                            .passing.scatter = byte_of((float)sqrt(class->squares / class->sides) / tsg_side_unit_m)};
}

/* The last table leaves no fold out. */
static constexpr int table_count = tsg_folds + 1;
static constexpr int journeys_per_report = 16'384;

typedef struct lesson {
    const tsg_roads *roads;
    const tsg_real_fleet *fleet;
    const tsg_usage *usage;
    int first_table, first_journey; /* Of those in hand. */
    tsg_lane_sums *lanes[table_count];
    int trip_counts[table_count];
} lesson;

static void count_table(void *data, int64_t slot, int)
{
    lesson *l = data;
    const nn_team team = nn_context_team(l->fleet->context);
    if (l->first_journey == 0) {
        memset(l->lanes[slot], 0, 2 * (size_t)l->roads->stretch_count * sizeof *l->lanes[slot]);
        l->trip_counts[slot] = 0;
    }
    int trip_count = 0;
    for (int i = l->first_journey; i < l->first_journey + journeys_per_report && i < l->fleet->count; i++) {
        const tsg_journey *j = &l->fleet->journeys[i];
        if (!j->on_roads || tsg_is_blurred(j) || tsg_fold_of(l->fleet, j) == l->first_table + slot)
            continue;
        trip_count++;
        if (tsg_is_ours(team, j))
            tsg_lane_sums_add(l->roads, j, l->lanes[slot]);
    }
    l->trip_counts[slot] += trip_count;
}

static void fill_table(void *data, int64_t slot, int)
{
    const lesson *l = data;
    const tsg_roads *roads = l->roads;
    const int min_support = l->fleet->min_support;
    const int64_t fold = l->first_table + slot;
    tsg_lane_sums *lanes = l->lanes[slot];
    forget_errands(lanes, 2 * roads->stretch_count, min_support);
    totals classes[TSG_ROAD_CLASS_COUNT][2];
    total_classes(roads, lanes, min_support, classes);
    tsg_lane_usage *table = fold < tsg_folds ? l->usage->without_fold[fold] : l->usage->lanes;
    for (int line = 0; line < roads->line_count; line++) {
        const float stretch_m = roads->edges[2L * line].length_m / (float)tsg_stretches_of(roads, line);
        for (int i = 2 * roads->first_stretch[line]; i < 2 * roads->first_stretch[line + 1]; i++) {
            const bool own = tsg_has_support(&lanes[i].passes, min_support);
            table[i] = usage_of(own ? lanes[i] : (tsg_lane_sums){}, &classes[roads->lines[line].road_class][own],
                                stretch_m, l->trip_counts[slot]);
            table[i].passing = side_of(lanes[i].passing, table[i].passing, min_support);
            table[i].ending = side_of(lanes[i].ending, table[i].passing, min_support);
        }
    }
}

/* The tables are made side by side, as far as their sums fit in half a gigabyte. */
static nn_status learn(tsg_arena *scratch, lesson *l)
{
    nn_context *context = scratch->context;
    const int lane_count = 2 * l->roads->stretch_count;
    const int at_once = (int)tsg_clamp(5e8F / sizeof(tsg_lane_sums) / (float)lane_count, 1, table_count);
    for (int slot = 0; slot < at_once; slot++)
        TSG_TAKE(scratch, l->lanes[slot], lane_count);
    for (int count = 0; l->first_table < table_count; l->first_table += count) {
        count = table_count - l->first_table < at_once ? table_count - l->first_table : at_once;
        for (l->first_journey = 0; l->first_journey < l->fleet->count; l->first_journey += journeys_per_report) {
            const int64_t done = (int64_t)l->first_table * l->fleet->count + (int64_t)count * l->first_journey;
            NN_TRY(nn_report(context,
                             &(nn_progress){"road statistics", done, .total = (int64_t)table_count * l->fleet->count}));
            nn_parallel(context, count, count_table, l);
        }
        for (int slot = 0; slot < count; slot++)
            NN_TRY(tsg_lane_sums_join(context, l->lanes[slot], lane_count));
        nn_parallel(context, count, fill_table, l);
    }
    return NN_OK;
}

nn_status tsg_usage_learn(tsg_arena *arena, const tsg_roads *roads, const tsg_real_fleet *fleet, tsg_usage *usage)
{
    TSG_TAKE(arena, usage->lanes, 2 * roads->stretch_count);
    for (int i = 0; i < tsg_folds; i++)
        TSG_TAKE(arena, usage->without_fold[i], 2 * roads->stretch_count);
    tsg_arena scratch = {.context = arena->context};
    const nn_status status = learn(&scratch, &(lesson){.roads = roads, .fleet = fleet, .usage = usage});
    tsg_arena_free(&scratch);
    return status;
}
