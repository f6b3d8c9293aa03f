#include "drive/outcomes.h"

#include "parallel/team.h"

#include <string.h>

static constexpr float shape_rate = 0.8F;
static constexpr float length_rate = 0.4F;
static constexpr float end_rate = 0.5F;
static constexpr float patience_rate = 0.5F;
static constexpr float hurry_rate = 3;
static constexpr float first_duration_s = 30;
static constexpr float duration_growth = 1.25F; /* From each bin to the next. */
static constexpr float directness_bins = 32;

typedef enum outcome_key { PLANNED_SHAPE, ROUTE_LENGTH, KEY_COUNT } outcome_key;

typedef struct tsg_outcome {
    int32_t keys[KEY_COUNT];
    uint8_t bins[TSG_TRAIT_COUNT];
    float lack; /* How much more common its traits should be, as a logarithm. */
} outcome;

static outcome outcome_of(float length_m, float span_m, double duration_s)
{
    const float bins[TSG_TRAIT_COUNT] = {[TSG_LENGTH] = (float)tsg_length_bin(length_m),
                                         [TSG_DIRECTNESS] = directness_bins * span_m / length_m,
                                         [TSG_DURATION] =
                                             logf((float)duration_s / first_duration_s) / logf(duration_growth)};
    outcome result = {};
    for (tsg_trait t = 0; t < TSG_TRAIT_COUNT; t++)
        result.bins[t] = (uint8_t)tsg_clamp(bins[t], 0, tsg_trait_bins - 1);
    return result;
}

static void add_step(tsg_time_use *use, float step_m, double gap_s)
{
    use->all_s += gap_s;
    use->standing_s += step_m < tsg_standing_speed * gap_s ? gap_s : 0;
}

static void note_real(tsg_outcomes *o, const tsg_journey *j)
{
    const tsg_frame *frame = &o->drive->roads.frame;
    const tsg_stored_fix *fixes = j->trip->fixes;
    const int last = j->trip->fix_count - 1;
    tsg_plan plan;
    tsg_plan_of(frame, j->trip, &plan);
    o->real_count++;
    o->real_time.summed_speeds += plan.length_m / (fixes[last].elapsed_ms / 1e3);
    const outcome real = outcome_of(plan.length_m, tsg_plan_span_m(&plan), fixes[last].elapsed_ms / 1e3);
    for (tsg_trait t = 0; t < TSG_TRAIT_COUNT; t++)
        tsg_tally_add(&o->real[t][real.bins[t]], j->vehicle);
    for (int i = 0; i < last; i++)
        add_step(&o->real_time, tsg_distance(tsg_fix_point(frame, fixes[i]), tsg_fix_point(frame, fixes[i + 1])),
                 tsg_gap_s(j->trip, i));
}

/* The end of the last bin with support that one trip in a thousand reaches. */
static float longest_duration_s(const tsg_outcomes *o)
{
    const tsg_tally *real = o->real[TSG_DURATION];
    for (int64_t bin = tsg_trait_bins - 1, longer = 0; bin >= 0; bin--) {
        longer += real[bin].count;
        if (1000 * longer >= o->real_count && tsg_has_support(&real[bin], o->min_support))
            return tsg_min(first_duration_s * powf(duration_growth, (float)bin + 1), tsg_most_temper.longest_s);
    }
    return tsg_most_temper.longest_s;
}

nn_status tsg_outcomes_open(tsg_drive *drive, const tsg_real_fleet *fleet, int trip_count, tsg_outcomes *outcomes)
{
    tsg_outcomes *o = outcomes;
    tsg_arena *arena = &drive->arena;
    *o = (tsg_outcomes){.drive = drive, .min_support = fleet->min_support};
    TSG_TAKE(arena, o->trips, trip_count);
    TSG_TAKE(arena, o->lacks, drive->balance.sizes[TSG_ASPECT_SHAPE] + tsg_length_bins);
    TSG_TAKE(arena, o->counts, drive->balance.sizes[TSG_ASPECT_SHAPE] + tsg_length_bins);
    for (tsg_end end = 0; end < TSG_END_COUNT; end++) {
        TSG_TAKE(arena, o->wanted_ends[end], drive->roads.stretch_count);
        TSG_TAKE(arena, o->found_ends[end], drive->roads.stretch_count);
        for (int i = 0; i < drive->roads.stretch_count; i++)
            o->wanted_ends[end][i] = drive->ends.shares[end][i] * (float)trip_count;
    }
    for (int i = 0; i < fleet->count; i++)
        if (fleet->journeys[i].trip->fix_count > 2) /* A generated trip never has fewer, and would be no likeness. */
            note_real(o, &fleet->journeys[i]);
    drive->fixes.temper.longest_s = longest_duration_s(o);
    return NN_OK;
}

void tsg_outcomes_note(tsg_outcomes *o, const tsg_plan *plan, tsg_route route, const tsg_driven_trip *trip)
{
    const tsg_timed_point *last = &trip->points[trip->count - 1];
    float length_m = 0;
    for (const tsg_timed_point *at = trip->points; at < last; at++) {
        length_m += tsg_distance(at[0].point, at[1].point);
        add_step(&o->found_time, tsg_distance(at[0].point, at[1].point), at[1].elapsed_s - at[0].elapsed_s);
    }
    o->found_time.summed_speeds += length_m / last->elapsed_s;
    outcome *noted = &o->trips[o->count++];
    *noted = outcome_of(length_m, tsg_distance(trip->points[0].point, last->point), last->elapsed_s);
    noted->keys[PLANNED_SHAPE] = tsg_bins_of(&o->drive->balance, plan).aspects[TSG_ASPECT_SHAPE];
    noted->keys[ROUTE_LENGTH] = tsg_length_bin(tsg_route_length_m(route));
    for (tsg_end end = 0; end < TSG_END_COUNT; end++)
        o->found_ends[end][tsg_lane_of(&o->drive->roads, tsg_route_end(route, end)) / 2]++;
}

static nn_status join(tsg_outcomes *o, tsg_parcel *parcel)
{
    NN_TRY(tsg_parcel_add(parcel, &o->found_time, sizeof o->found_time));
    NN_TRY(tsg_parcel_add(parcel, &o->count, sizeof o->count));
    NN_TRY(tsg_parcel_add(parcel, o->trips, (size_t)o->count * sizeof *o->trips));
    NN_TRY(tsg_parcel_exchange(parcel));
    o->found_time = (tsg_time_use){};
    for (o->count = 0; parcel->taken < parcel->size;) {
        const tsg_time_use *time = tsg_parcel_take(parcel, sizeof *time);
        const int count = *(const int *)tsg_parcel_take(parcel, sizeof count);
        const size_t size = (size_t)count * sizeof *o->trips;
        memcpy(o->trips + o->count, tsg_parcel_take(parcel, size), size);
        o->count += count;
        o->found_time.all_s += time->all_s;
        o->found_time.standing_s += time->standing_s;
        o->found_time.summed_speeds += time->summed_speeds;
    }
    for (tsg_end end = 0; end < TSG_END_COUNT; end++)
        NN_TRY(nn_team_sum(parcel->context, o->found_ends[end], (size_t)o->drive->roads.stretch_count));
    return NN_OK;
}

nn_status tsg_outcomes_join(tsg_outcomes *outcomes)
{
    tsg_parcel parcel = {.context = outcomes->drive->arena.context};
    const nn_status status = join(outcomes, &parcel);
    nn_free(parcel.context, parcel.bytes);
    return status;
}

static void weigh(tsg_outcomes *o)
{
    constexpr float doubt = 10; /* Trips. */
    for (tsg_trait t = 0; t < TSG_TRAIT_COUNT; t++) {
        float lack[tsg_trait_bins] = {};
        for (int i = 0; i < o->count; i++)
            lack[o->trips[i].bins[t]]++;
        for (int bin = 0; bin < tsg_trait_bins; bin++) {
            const tsg_tally *real = &o->real[t][bin];
            const float wanted = (float)real->count * (float)o->count / tsg_max((float)o->real_count, 1);
            lack[bin] = logf(((tsg_has_support(real, o->min_support) ? wanted : 0) + doubt) / (lack[bin] + doubt));
        }
        for (int i = 0; i < o->count; i++)
            o->trips[i].lack += lack[o->trips[i].bins[t]];
    }
}

/* Sets `lacks` to the mean lack of the trips with each value of a key, drawn towards 0 where they are few. */
static void average_by(tsg_outcomes *o, outcome_key key, int size)
{
    memset(o->lacks, 0, (size_t)size * sizeof *o->lacks);
    memset(o->counts, 0, (size_t)size * sizeof *o->counts);
    for (const outcome *trip = o->trips; trip < o->trips + o->count; trip++) {
        o->lacks[trip->keys[key]] += trip->lack;
        o->counts[trip->keys[key]]++;
    }
    for (int i = 0; i < size; i++)
        o->lacks[i] /= o->counts[i] + 3;
}

/* A shape of plan or a length of route is kept more often if the trips that came of it are of kinds that are lacking.
 * A route that is not kept was found in vain, so small excesses are left to the shapes. */
static void adjust_chances(tsg_outcomes *o, float rate)
{
    constexpr float leniency = 0.1F;
    constexpr float least_chance = 0.02F;
    tsg_balance *b = &o->drive->balance;
    weigh(o);
    average_by(o, PLANNED_SHAPE, b->sizes[TSG_ASPECT_SHAPE]);
    for (int i = 0; i < b->sizes[TSG_ASPECT_SHAPE]; i++)
        b->factors[TSG_ASPECT_SHAPE][i] *= expf(shape_rate * rate * o->lacks[i]);
    average_by(o, ROUTE_LENGTH, tsg_length_bins);
    for (int i = 0; i < tsg_length_bins; i++)
        b->lengths[i] = tsg_clamp(b->lengths[i] * expf(length_rate * rate * (leniency + o->lacks[i])), least_chance, 1);
}

/* The link favours ends that suit a trip's way, and closes round trips. A stretch that this leaves short is picked more
 * often. */
static void adjust_ends(tsg_outcomes *o, float rate)
{
    constexpr float doubt = 8;     /* Trips. */
    constexpr float most_rise = 3; /* A stretch that no plan comes near would otherwise take from all others. */
    tsg_ends *ends = &o->drive->ends;
    for (tsg_end end = 0; end < TSG_END_COUNT; end++)
        for (int i = 0; i < ends->roads->stretch_count; i++) {
            const float wanted = o->wanted_ends[end][i];
            const float lack = tsg_max((wanted - o->found_ends[end][i]) / (wanted + doubt), -1);
            ends->shares[end][i] = tsg_min(ends->shares[end][i] * expf(end_rate * rate * lack),
                                           tsg_min(most_rise * wanted / (float)o->count, 1));
        }
    tsg_ends_total(ends);
}

static float standing_share(tsg_time_use use)
{
    constexpr double least = 0.01; /* Where hardly anyone stands, there is nothing to mend. */
    return (float)(least + use.standing_s / fmax(use.all_s, 1));
}

float tsg_outcomes_speed_ratio(const tsg_outcomes *o)
{
    const double real = o->real_time.summed_speeds * o->count;
    const double found = o->found_time.summed_speeds * o->real_count;
    return real > 0 && found > 0 ? (float)(found / real) : 1;
}

static float surplus_of(const float gaps[], int count)
{
    float surplus = 0;
    for (int i = 0; i < count; i++)
        surplus += tsg_max(gaps[i], 0);
    return surplus;
}

float tsg_outcomes_misfit(const tsg_outcomes *o)
{
    constexpr int side = 8;
    const tsg_roads *roads = &o->drive->roads;
    float worst = 0;
    for (tsg_trait t = 0; t < TSG_TRAIT_COUNT && o->real_count > 0; t++) {
        float gaps[tsg_trait_bins] = {};
        for (int i = 0; i < o->count; i++)
            gaps[o->trips[i].bins[t]] += 1 / (float)o->count;
        for (int bin = 0; bin < tsg_trait_bins; bin++)
            gaps[bin] -= (float)o->real[t][bin].count / (float)o->real_count;
        worst = tsg_max(surplus_of(gaps, tsg_trait_bins), worst);
    }
    for (tsg_end end = 0; end < TSG_END_COUNT; end++) {
        float gaps[side * side] = {};
        for (int line = 0; line < roads->line_count; line++)
            for (int i = roads->first_stretch[line]; i < roads->first_stretch[line + 1]; i++)
                gaps[tsg_frame_cell(&roads->frame, roads->junctions[roads->lines[line].from], side)] +=
                    (o->found_ends[end][i] - o->wanted_ends[end][i]) / (float)o->count;
        worst = tsg_max(surplus_of(gaps, side * side), worst);
    }
    return worst;
}

static void adjust_temper(const tsg_outcomes *o, float rate)
{
    tsg_temper *t = &o->drive->fixes.temper;
    t->patience += patience_rate * rate * logf(standing_share(o->real_time) / standing_share(o->found_time));
    t->patience = tsg_clamp(t->patience, -tsg_most_temper.patience, tsg_most_temper.patience);
    t->hurry -= hurry_rate * rate * logf(tsg_outcomes_speed_ratio(o));
    t->hurry = tsg_clamp(t->hurry, -tsg_most_temper.hurry, tsg_most_temper.hurry);
}

void tsg_outcomes_adjust(tsg_outcomes *o, float rate)
{
    tsg_drive *drive = o->drive;
    adjust_temper(o, rate);
    if (drive->settings.plan_balance) {
        adjust_chances(o, rate);
        adjust_ends(o, rate);
    }
    o->count = 0;
    o->found_time = (tsg_time_use){};
    for (tsg_end end = 0; end < TSG_END_COUNT; end++)
        memset(o->found_ends[end], 0, (size_t)drive->roads.stretch_count * sizeof *o->found_ends[end]);
}
