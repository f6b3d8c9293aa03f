#include "roads/lane_sums.h"

#include "roads/usage.h"

static constexpr float end_zone_m = 30;      /* Waiting this near an end belongs to the trip, not to the road. */
static constexpr float longest_stop_s = 120; /* The rest of a stop is one driver's errand. */
static constexpr float slowest_pace = 1.5F;  /* s/m. Bounds a step's time when it is spread over lanes. */
static constexpr float widest_side_m = 30;   /* A wild fix counts for no more. */

static void add_side(tsg_side_sums *side, int32_t vehicle, float left_m)
{
    left_m = tsg_clamp(left_m, -widest_side_m, widest_side_m);
    tsg_tally_add(&side->fixes, vehicle);
    side->left_m += left_m;
    side->squares += left_m * left_m;
}

/* An end counts for both directions, since a generated trip may leave it either way. */
static void add_ends(const tsg_roads *roads, const tsg_journey *j, tsg_lane_sums lanes[])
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

static void add_passes(const tsg_roads *roads, const tsg_journey *j, tsg_lane_sums lanes[])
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
            tsg_lane_sums *lane = &lanes[tsg_lane_of(roads, (tsg_spot){pass->edge, along_m})];
            tsg_tally_add(&lane->passes, j->vehicle);
            lane->smooth_s += tsg_min(pace, slowest_pace) * stretch_m;
        }
        before_m += pass->to_m - pass->from_m;
    }
}

static void add_fixes(const tsg_roads *roads, const tsg_journey *j, tsg_lane_sums lanes[])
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
        tsg_lane_sums *lane = &lanes[tsg_lane_of(roads, spot)];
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

void tsg_lane_sums_add(const tsg_roads *roads, const tsg_journey *journey, tsg_lane_sums lanes[])
{
    add_passes(roads, journey, lanes);
    add_fixes(roads, journey, lanes);
    add_ends(roads, journey, lanes);
}

static constexpr int tally_count = 4;
static constexpr int float_count = 8;
static constexpr int lanes_at_once = 512;

typedef struct fields {
    tsg_tally *tallies[tally_count];
    float *floats[float_count];
} fields;

static fields fields_of(tsg_lane_sums *l)
{
    return (fields){{&l->passes, &l->halts, &l->passing.fixes, &l->ending.fixes},
                    {&l->smooth_s, &l->sharp_s, &l->standing_s, &l->fixes, &l->passing.left_m, &l->passing.squares,
                     &l->ending.left_m, &l->ending.squares}};
}

/* A tally's longest run is no sum. But it matters only if it is over half of the whole count, as one rank's at most is.
 */
static nn_status join_some(nn_context *context, tsg_lane_sums lanes[], int count)
{
    struct {
        float counts[tally_count], vehicles[tally_count], floats[float_count];
    } sums[lanes_at_once];
    float runs[lanes_at_once][tally_count];
    for (int i = 0; i < count; i++) {
        const fields own = fields_of(&lanes[i]);
        for (int k = 0; k < tally_count; k++) {
            sums[i].counts[k] = (float)own.tallies[k]->count;
            sums[i].vehicles[k] = (float)own.tallies[k]->vehicles;
        }
        for (int k = 0; k < float_count; k++)
            sums[i].floats[k] = *own.floats[k];
    }
    NN_TRY(nn_team_sum(context, (float *)sums, (size_t)count * (sizeof *sums / (sizeof(float)))));
    for (int i = 0; i < count; i++)
        for (int k = 0; k < tally_count; k++) {
            const float run = (float)fields_of(&lanes[i]).tallies[k]->longest_run;
            runs[i][k] = 2 * run > sums[i].counts[k] ? run : 0;
        }
    NN_TRY(nn_team_sum(context, (float *)runs, (size_t)count * tally_count));
    for (int i = 0; i < count; i++) {
        const fields own = fields_of(&lanes[i]);
        for (int k = 0; k < tally_count; k++)
            *own.tallies[k] = (tsg_tally){(int32_t)sums[i].counts[k], (int32_t)sums[i].vehicles[k],
                                          .longest_run = (int32_t)runs[i][k]};
        for (int k = 0; k < float_count; k++)
            *own.floats[k] = sums[i].floats[k];
    }
    return NN_OK;
}

nn_status tsg_lane_sums_join(nn_context *context, tsg_lane_sums lanes[], int count)
{
    for (int first = 0; nn_context_team(context).size > 1 && first < count; first += lanes_at_once)
        NN_TRY(join_some(context, lanes + first, count - first < lanes_at_once ? count - first : lanes_at_once));
    return NN_OK;
}
