/* Learns the share of the ends that each stretch has. An end counts for its stretch if that has support. Otherwise it
 * is spread over the smallest square of the rule for rare ends in which such ends have support together, or else over
 * the whole map. */
#include "plan/ends.h"

static constexpr int most_squares = 2048; /* Along a side. */
static constexpr int level_count = tsg_blur_levels + 1;
static constexpr int traffic_step = 32; /* Stretches are of one kind if their traffic is within a factor of 5. */
static constexpr int kind_count = TSG_ROAD_CLASS_COUNT * (UINT8_MAX / traffic_step + 1);

typedef struct stretch_facts {
    tsg_tally tally;
    int squares[level_count];
    int kind;
    float length_m;
} stretch_facts;

typedef struct square {
    tsg_tally tally; /* Of the ends that no smaller square took. */
    float ends, appeal;
} square;

typedef struct survey {
    const tsg_roads *roads;
    const tsg_real_fleet *fleet;
    tsg_end end;
    stretch_facts *facts;
    tsg_lattice lattices[level_count];
    square *squares[level_count];
    tsg_spot *spots; /* Of each journey's end. Off the roads if it is blurred, or far from any. */
    uint8_t *levels; /* Of the square that is to take it. level_count if none is. */
} survey;

static tsg_point point_of(const survey *s, const tsg_journey *j)
{
    return tsg_fix_point(&s->roads->frame, j->trip->fixes[s->end == TSG_ORIGIN ? 0 : j->trip->fix_count - 1]);
}

static tsg_spot spot_of(const survey *s, const tsg_journey *j)
{
    constexpr float furthest_m = 500;
    if (j->blurs.levels[s->end] > 0)
        return (tsg_spot){tsg_off_road, 0};
    tsg_nearby near = {.spot = tsg_route_end(j->route, s->end)};
    if (near.spot.edge == tsg_off_road)
        tsg_roads_near(s->roads, point_of(s, j), furthest_m, &near, 1);
    return near.spot;
}

/* Null for a journey without a spot. */
static stretch_facts *facts_of(const survey *s, int journey)
{
    return s->spots[journey].edge == tsg_off_road ? nullptr : &s->facts[tsg_lane_of(s->roads, s->spots[journey]) / 2];
}

static bool is_own(const survey *s, const stretch_facts *f)
{
    return tsg_has_support(&f->tally, s->fleet->min_support);
}

static nn_status open_survey(tsg_arena *scratch, const tsg_lane_usage usage[], survey *s)
{
    const tsg_roads *roads = s->roads;
    TSG_TAKE(scratch, s->facts, roads->stretch_count);
    TSG_TAKE(scratch, s->spots, s->fleet->count);
    TSG_TAKE(scratch, s->levels, s->fleet->count);
    for (int level = 0; level < level_count; level++) {
        s->lattices[level] =
            tsg_lattice_of(&roads->frame, tsg_blur_side_m(level), level < tsg_blur_levels ? most_squares : 1);
        TSG_TAKE(scratch, s->squares[level], tsg_lattice_size(&s->lattices[level]));
    }
    for (int line = 0; line < roads->line_count; line++)
        for (int i = roads->first_stretch[line]; i < roads->first_stretch[line + 1]; i++) {
            const int traffic = (int)tsg_max(usage[2L * i].traffic, usage[2L * i + 1].traffic);
            s->facts[i].kind = traffic / traffic_step * TSG_ROAD_CLASS_COUNT + roads->lines[line].road_class;
            s->facts[i].length_m = roads->edges[2L * line].length_m / (float)tsg_stretches_of(roads, line);
            for (int level = 0; level < level_count; level++)
                s->facts[i].squares[level] = tsg_lattice_cell(&s->lattices[level], tsg_stretch_centre(roads, line, i));
        }
    return NN_OK;
}

static square *square_of(const survey *s, int journey, int level)
{
    const stretch_facts *f = facts_of(s, journey);
    return &s->squares[level][f ? f->squares[level]
                                : tsg_lattice_cell(&s->lattices[level], point_of(s, &s->fleet->journeys[journey]))];
}

static void count_ends(survey *s)
{
    const tsg_real_fleet *fleet = s->fleet;
    for (int i = 0; i < fleet->count; i++) {
        s->spots[i] = spot_of(s, &fleet->journeys[i]);
        stretch_facts *f = facts_of(s, i);
        if (f)
            tsg_tally_add(&f->tally, fleet->journeys[i].vehicle);
    }
    for (int i = 0; i < fleet->count; i++) {
        const stretch_facts *f = facts_of(s, i);
        s->levels[i] = f && is_own(s, f) ? level_count : fleet->journeys[i].blurs.levels[s->end];
    }
    for (int level = 0; level < level_count; level++) {
        for (int i = 0; i < fleet->count; i++)
            if (s->levels[i] == level)
                tsg_tally_add(&square_of(s, i, level)->tally, fleet->journeys[i].vehicle);
        for (int i = 0; i < fleet->count; i++) {
            if (s->levels[i] != level)
                continue;
            square *around = square_of(s, i, level);
            if (level + 1 == level_count || tsg_has_support(&around->tally, fleet->min_support))
                around->ends++;
            else
                s->levels[i]++;
        }
    }
}

/* A square's ends go to its stretches without support, as far as stretches of each kind attract such ends. */
static void share_out(const survey *s, float shares[])
{
    constexpr float prior_ends = 0.1F;
    constexpr float prior_m = 1000;
    const int count = s->roads->stretch_count;
    float kind_ends[kind_count] = {};
    float kind_m[kind_count] = {};
    for (const stretch_facts *f = s->facts; f < s->facts + count; f++)
        if (!is_own(s, f)) {
            kind_ends[f->kind] += (float)f->tally.count;
            kind_m[f->kind] += f->length_m;
        }
    for (int i = 0; i < count; i++) {
        const stretch_facts *f = &s->facts[i];
        shares[i] = is_own(s, f) ? 0 : f->length_m * (kind_ends[f->kind] + prior_ends) / (kind_m[f->kind] + prior_m);
        for (int level = 0; level < level_count; level++)
            s->squares[level][f->squares[level]].appeal += shares[i];
    }
    for (int i = 0; i < count; i++) {
        const stretch_facts *f = &s->facts[i];
        float ends = is_own(s, f) ? (float)f->tally.count : 0;
        for (int level = 0; shares[i] > 0 && level < level_count; level++)
            ends += shares[i] * s->squares[level][f->squares[level]].ends / s->squares[level][f->squares[level]].appeal;
        shares[i] = tsg_min(ends / (float)s->fleet->count, 1);
    }
}

/* Only on stretches with support. */
static void count_quarters(const survey *s, float counts[][4])
{
    const tsg_roads *roads = s->roads;
    for (int i = 0; i < s->fleet->count; i++) {
        const stretch_facts *f = facts_of(s, i);
        if (!f || !is_own(s, f))
            continue;
        const tsg_spot spot = s->spots[i].edge % 2 ? tsg_spot_turned(roads, s->spots[i]) : s->spots[i];
        const ptrdiff_t passed = f - s->facts - roads->first_stretch[spot.edge / 2];
        const float share = spot.along_m / f->length_m - (float)passed;
        counts[f - s->facts][(int)tsg_clamp(4 * share, 0, 3)]++;
    }
}

static nn_status learn(tsg_arena *arena, tsg_arena *scratch, const tsg_real_fleet *fleet, const tsg_lane_usage usage[],
                       tsg_ends *ends)
{
    constexpr float prior = 2; /* Ends in each quarter. */
    const int count = ends->roads->stretch_count;
    float (*counts)[4] = nullptr;
    TSG_TAKE(scratch, counts, count);
    for (tsg_end end = 0; end < TSG_END_COUNT; end++) {
        survey s = {.roads = ends->roads, .fleet = fleet, .end = end};
        TSG_TAKE(arena, ends->shares[end], count);
        NN_TRY(open_survey(scratch, usage, &s));
        count_ends(&s);
        share_out(&s, ends->shares[end]);
        count_quarters(&s, counts);
    }
    tsg_quarters *quarters = nullptr;
    TSG_TAKE(arena, quarters, count);
    for (int i = 0; i < count; i++) {
        const float total = counts[i][0] + counts[i][1] + counts[i][2] + counts[i][3] + 4 * prior;
        for (int k = 0; k < 4; k++)
            quarters[i].shares[k] = (uint8_t)(UINT8_MAX * (counts[i][k] + prior) / total + 0.5F);
    }
    ends->quarters = quarters;
    return tsg_ends_index(arena, ends);
}

nn_status tsg_ends_learn(tsg_arena *arena, const tsg_roads *roads, const tsg_real_fleet *fleet,
                         const tsg_lane_usage usage[], tsg_ends *ends)
{
    *ends = (tsg_ends){.roads = roads};
    tsg_arena scratch = {.context = arena->context};
    const nn_status status = learn(arena, &scratch, fleet, usage, ends);
    tsg_arena_free(&scratch);
    return status;
}
