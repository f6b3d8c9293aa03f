#include "roads/usage.h"

static constexpr float end_zone_m = 30;      /* Waiting this near an end belongs to the trip, not to the road. */
static constexpr float longest_stop_s = 120; /* The rest of a stop is one driver's errand. */
static constexpr float slowest_pace = 1.5F;  /* s/m. Bounds a step's time when it is spread over lanes. */
/* What a lane's class weighs beside the lane's own passes, and what the smooth pace weighs beside its own fixes. */
static constexpr float prior_passes = 3;
static constexpr float prior_fixes = 5;

static constexpr float widest_side_m = 30; /* A wild fix counts for no more. */

typedef struct side_sums {
    tsg_tally fixes;
    float left_m, squares;
} side_sums;

typedef struct sums {
    tsg_tally passes, halts; /* A halt is a standing fix. */
    float smooth_s;          /* Each step's time, spread evenly over the lanes that it crosses. */
    float sharp_s;           /* The time around each fix that lies here. */
    float standing_s, fixes;
    side_sums passing, ending;
} sums;

typedef struct totals {
    double length_m, time_s, standing_s, fixes;
    double sides, squares; /* Of the passing fixes, around each lane's own mean. */
} totals;

static void add_side(side_sums *side, int32_t vehicle, float left_m)
{
    left_m = tsg_clamp(left_m, -widest_side_m, widest_side_m);
    tsg_tally_add(&side->fixes, vehicle);
    side->left_m += left_m;
    side->squares += left_m * left_m;
}

/* An end counts for both directions, since a generated trip may leave it either way. */
static void add_ends(const tsg_roads *roads, const tsg_journey *j, sums lanes[])
{
    tsg_cursor cursor = {.route = j->route};
    for (int end = 0; end < 2; end++) {
        const tsg_placed_fix fix = j->placed[end ? j->trip->fix_count - 1 : 0];
        const tsg_spot spot = tsg_cursor_spot(&cursor, fix.at_m);
        if (spot.edge == tsg_off_road)
            continue;
        add_side(&lanes[tsg_lane_of(roads, spot)].ending, j->vehicle, fix.left_m);
        add_side(&lanes[tsg_lane_of(roads, spot) ^ 1].ending, j->vehicle, -fix.left_m);
    }
}

static void add_passes(const tsg_roads *roads, const tsg_journey *j, sums lanes[])
{
    float before_m = 0;
    int fix = 0;
    for (const tsg_pass *pass = j->route.passes; pass < j->route.passes + j->route.count; pass++) {
        const int count = pass->edge == tsg_off_road ? 0 : tsg_stretches_of(roads, pass->edge / 2);
        for (int i = 0; i < count; i++) {
            const float stretch_m = roads->edges[pass->edge].length_m / (float)count;
            const float along_m = ((float)i + 0.5F) * stretch_m;
            const float at_m = before_m + along_m - pass->from_m;
            if (along_m < pass->from_m || along_m > pass->to_m || at_m < end_zone_m || at_m > j->length_m - end_zone_m)
                continue;
            while (j->placed[fix + 1].at_m < at_m)
                fix++;
            const float pace = tsg_gap_s(j->trip, fix) / tsg_max(j->placed[fix + 1].at_m - j->placed[fix].at_m, 0.1F);
            sums *lane = &lanes[tsg_lane_of(roads, (tsg_spot){pass->edge, along_m})];
            tsg_tally_add(&lane->passes, j->vehicle);
            lane->smooth_s += tsg_min(pace, slowest_pace) * stretch_m;
        }
        before_m += pass->to_m - pass->from_m;
    }
}

static void add_fixes(const tsg_roads *roads, const tsg_journey *j, sums lanes[])
{
    tsg_cursor cursor = {.route = j->route};
    float stop_s = 0;
    for (int i = 1; i + 1 < j->trip->fix_count; i++) {
        const tsg_placed_fix fix = j->placed[i];
        const float gap_s = tsg_gap_s(j->trip, i);
        const bool stands = j->placed[i + 1].at_m - fix.at_m < tsg_standing_speed * gap_s;
        const tsg_spot spot = tsg_cursor_spot(&cursor, fix.at_m);
        const bool counts = stop_s <= longest_stop_s && fix.at_m >= end_zone_m && fix.at_m <= j->length_m - end_zone_m;
        stop_s = stands ? stop_s + gap_s : 0;
        if (!counts || spot.edge == tsg_off_road)
            continue;
        sums *lane = &lanes[tsg_lane_of(roads, spot)];
        const float time_s = tsg_min((gap_s + tsg_gap_s(j->trip, i - 1)) / 2, longest_stop_s);
        lane->sharp_s += time_s;
        lane->standing_s += stands ? time_s : 0;
        if (stands)
            tsg_tally_add(&lane->halts, j->vehicle);
        lane->fixes++;
        if (!tsg_creeps(fix.at_m - j->placed[i - 1].at_m))
            add_side(&lane->passing, j->vehicle, fix.left_m);
    }
}

/* Standing that is mostly one vehicle's is its errand, however many others pass. */
static void forget_errands(sums lanes[], int count, int min_support)
{
    for (sums *lane = lanes; min_support > 1 && lane < lanes + count; lane++) {
        if (2 * lane->halts.longest_run <= lane->halts.count)
            continue;
        lane->fixes -= (float)lane->halts.count;
        lane->sharp_s = tsg_max(lane->sharp_s - lane->standing_s, 0);
        lane->standing_s = 0;
    }
}

/* Each class's totals: [0] for its lanes without support, and [1] for those with. */
static void total_classes(const tsg_roads *roads, const sums lanes[], int min_support,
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
            const side_sums *side = &lanes[i].passing;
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
static tsg_side_usage side_of(side_sums own, tsg_side_usage prior, int min_support)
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

static tsg_lane_usage usage_of(sums own, const totals *class, float stretch_m, int trip_count)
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

typedef struct lesson {
    const tsg_roads *roads;
    const tsg_real_fleet *fleet;
    const tsg_usage *usage;
    sums *lanes[tsg_folds + 1];
} lesson;

/* The last table leaves no fold out. */
static void learn_table(void *data, int64_t fold, int)
{
    const lesson *l = data;
    const tsg_roads *roads = l->roads;
    sums *lanes = l->lanes[fold];
    int trip_count = 0;
    for (const tsg_journey *j = l->fleet->journeys; j < l->fleet->journeys + l->fleet->count; j++)
        if (j->on_roads && !tsg_is_blurred(j) && tsg_fold_of(l->fleet, j) != fold) {
            add_passes(roads, j, lanes);
            add_fixes(roads, j, lanes);
            add_ends(roads, j, lanes);
            trip_count++;
        }
    forget_errands(lanes, 2 * roads->stretch_count, l->fleet->min_support);
    totals classes[TSG_ROAD_CLASS_COUNT][2];
    total_classes(roads, lanes, l->fleet->min_support, classes);
    tsg_lane_usage *table = fold < tsg_folds ? l->usage->without_fold[fold] : l->usage->lanes;
    for (int line = 0; line < roads->line_count; line++) {
        const float stretch_m = roads->edges[2L * line].length_m / (float)tsg_stretches_of(roads, line);
        for (int i = 2 * roads->first_stretch[line]; i < 2 * roads->first_stretch[line + 1]; i++) {
            const bool own = tsg_has_support(&lanes[i].passes, l->fleet->min_support);
            table[i] = usage_of(own ? lanes[i] : (sums){}, &classes[roads->lines[line].road_class][own], stretch_m,
                                trip_count);
            table[i].passing = side_of(lanes[i].passing, table[i].passing, l->fleet->min_support);
            table[i].ending = side_of(lanes[i].ending, table[i].passing, l->fleet->min_support);
        }
    }
}

static nn_status learn(tsg_arena *scratch, lesson *l)
{
    for (int i = 0; i <= tsg_folds; i++)
        TSG_TAKE(scratch, l->lanes[i], 2 * l->roads->stretch_count);
    nn_parallel(scratch->context, tsg_folds + 1, learn_table, l);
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
