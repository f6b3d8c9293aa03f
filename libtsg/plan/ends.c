#include "plan/ends.h"

static const char *const names[TSG_END_COUNT] = {"ends.origins", "ends.destinations"};

static constexpr float cell_m = 125; /* About as finely as the planner can aim. */
static constexpr int most_cells = 512;
static constexpr float pool_m = 250; /* The cells of the rule for rare ends. */
static constexpr int most_pools = 2048;
static constexpr int traffic_step = 32; /* Stretches are of one kind if their traffic is within a factor of 5. */
static constexpr int kind_count = TSG_ROAD_CLASS_COUNT * (UINT8_MAX / traffic_step + 1);

static tsg_point centre_of(const tsg_roads *roads, int stretch)
{
    return tsg_point_of_spot(roads, tsg_stretch_spot(roads, stretch, 0.5F));
}

/* The stretch of a trip's end, or -1 if it is far from any road. */
static int stretch_of(const tsg_roads *roads, const tsg_journey *j, tsg_end end)
{
    constexpr float furthest_m = 500;
    const tsg_pass pass = j->route.passes[end == TSG_ORIGIN ? 0 : j->route.count - 1];
    tsg_nearby near = {.spot = {pass.edge, end == TSG_ORIGIN ? pass.from_m : pass.to_m}};
    const tsg_stored_fix fix = j->trip->fixes[end == TSG_ORIGIN ? 0 : j->trip->fix_count - 1];
    if (pass.edge == tsg_off_road &&
        tsg_roads_near(roads, tsg_fix_point(&roads->frame, fix), furthest_m, &near, 1) == 0)
        return -1;
    return tsg_lane_of(roads, near.spot) / 2;
}

typedef struct stretch_facts {
    tsg_tally tally;
    int pool, kind;
    float length_m;
    bool own;
} stretch_facts;

typedef struct pool {
    tsg_tally tally; /* Of the ends on its stretches without support. */
    float ends, appeal;
    float wide_ends, wide_appeal; /* Of the block of 3 × 3 pools, if this is its first. */
    int block;
} pool;

/* The ends without support go to their pool's stretches, as far as stretches of each kind attract such ends.
 * If they lack support there too, they go to those of the whole block. */
static void share_out(const stretch_facts facts[], int count, pool pools[], const tsg_fleet *fleet, float shares[])
{
    constexpr float prior_ends = 0.1F;
    constexpr float prior_m = 1000;
    float kind_ends[kind_count] = {};
    float kind_m[kind_count] = {};
    for (const stretch_facts *f = facts; f < facts + count; f++)
        if (!f->own) {
            kind_ends[f->kind] += (float)f->tally.count;
            kind_m[f->kind] += f->length_m;
            pool *p = &pools[f->pool];
            *(tsg_has_support(&p->tally, fleet->min_support) ? &p->ends : &pools[p->block].wide_ends) +=
                (float)f->tally.count;
        }
    for (int i = 0; i < count; i++) {
        const stretch_facts *f = &facts[i];
        shares[i] = f->own ? 0 : f->length_m * (kind_ends[f->kind] + prior_ends) / (kind_m[f->kind] + prior_m);
        pools[f->pool].appeal += shares[i];
        pools[pools[f->pool].block].wide_appeal += shares[i];
    }
    for (int i = 0; i < count; i++) {
        const stretch_facts *f = &facts[i];
        const pool *p = &pools[f->pool];
        const pool *block = &pools[p->block];
        const float ends =
            f->own ? (float)f->tally.count : shares[i] * (p->ends / p->appeal + block->wide_ends / block->wide_appeal);
        shares[i] = tsg_min(ends / (float)fleet->count, 1);
    }
}

static nn_status learn_end(tsg_arena *scratch, const tsg_roads *roads, const tsg_fleet *fleet,
                           const tsg_lane_usage usage[], tsg_end end, nn_archive *archive)
{
    const tsg_lattice lattice = tsg_lattice_of(&roads->frame, pool_m, most_pools);
    stretch_facts *facts = nullptr;
    pool *pools = nullptr;
    float *shares = nullptr;
    TSG_TAKE(scratch, facts, roads->stretch_count);
    TSG_TAKE(scratch, pools, tsg_lattice_size(&lattice));
    TSG_TAKE(scratch, shares, roads->stretch_count);
    for (const tsg_journey *j = fleet->journeys; j < fleet->journeys + fleet->count; j++) {
        const int stretch = stretch_of(roads, j, end);
        if (stretch >= 0)
            tsg_tally_add(&facts[stretch].tally, j->vehicle);
    }
    for (int line = 0; line < roads->line_count; line++)
        for (int i = roads->first_stretch[line]; i < roads->first_stretch[line + 1]; i++) {
            const int traffic = (int)tsg_max(usage[2L * i].traffic, usage[2L * i + 1].traffic);
            facts[i].kind = traffic / traffic_step * TSG_ROAD_CLASS_COUNT + roads->lines[line].road_class;
            facts[i].pool = tsg_lattice_cell(&lattice, centre_of(roads, i));
            facts[i].length_m = roads->edges[2L * line].length_m / (float)tsg_stretches_of(roads, line);
            facts[i].own = tsg_has_support(&facts[i].tally, fleet->min_support);
        }
    for (int i = 0; i < tsg_lattice_size(&lattice); i++)
        pools[i].block = i / lattice.columns / 3 * 3 * lattice.columns + i % lattice.columns / 3 * 3;
    for (const tsg_journey *j = fleet->journeys; j < fleet->journeys + fleet->count; j++) {
        const int stretch = stretch_of(roads, j, end);
        if (stretch >= 0 && !facts[stretch].own)
            tsg_tally_add(&pools[facts[stretch].pool].tally, j->vehicle);
    }
    share_out(facts, roads->stretch_count, pools, fleet, shares);
    return tsg_array_save(archive, names[end], NN_F32, roads->stretch_count, 1, shares);
}

nn_status tsg_ends_learn(const tsg_roads *roads, const tsg_fleet *fleet, const tsg_lane_usage usage[],
                         nn_archive *archive)
{
    tsg_arena scratch = {.context = fleet->context};
    nn_status status = NN_OK;
    for (tsg_end end = 0; status == NN_OK && end < TSG_END_COUNT; end++)
        status = learn_end(&scratch, roads, fleet, usage, end, archive);
    tsg_arena_free(&scratch);
    return status;
}

static void add_stretches(tsg_buckets *buckets, const void *data)
{
    const tsg_ends *ends = data;
    for (int i = 0; i < ends->roads->stretch_count; i++)
        if (ends->shares[TSG_ORIGIN][i] > 0 || ends->shares[TSG_DESTINATION][i] > 0)
            tsg_buckets_add(buckets, tsg_lattice_cell(&ends->cells, centre_of(ends->roads, i)), i);
}

nn_status tsg_ends_open(tsg_arena *arena, const nn_archive *archive, const tsg_roads *roads, tsg_ends *ends)
{
    *ends = (tsg_ends){.roads = roads, .cells = tsg_lattice_of(&roads->frame, cell_m, most_cells)};
    const int cell_count = tsg_lattice_size(&ends->cells);
    for (tsg_end end = 0; end < TSG_END_COUNT; end++)
        NN_TRY(tsg_floats_load(arena->context, archive, names[end], roads->stretch_count, 0, 1, &ends->shares[end]));
    NN_TRY(tsg_buckets_fill(arena, cell_count, add_stretches, ends, &ends->stretches));
    for (tsg_end end = 0; end < TSG_END_COUNT; end++) {
        TSG_TAKE(arena, ends->cell_shares[end], cell_count);
        for (int cell = 0; cell < cell_count; cell++)
            for (int k = ends->stretches.first[cell]; k < ends->stretches.first[cell + 1]; k++)
                ends->cell_shares[end][cell] += ends->shares[end][ends->stretches.items[k]];
    }
    return NN_OK;
}

tsg_spot tsg_ends_pick(const tsg_ends *ends, tsg_end end, int cell, tsg_random *random)
{
    if (cell < 0 || ends->cell_shares[end][cell] == 0)
        cell = tsg_random_pick(random, ends->cell_shares[end], tsg_lattice_size(&ends->cells));
    int stretch = 0;
    if (cell >= 0) {
        float rest = tsg_random_between(random, 0, ends->cell_shares[end][cell]);
        for (int k = ends->stretches.first[cell]; k < ends->stretches.first[cell + 1] && rest >= 0; k++) {
            const float share = ends->shares[end][ends->stretches.items[k]];
            stretch = share > 0 ? ends->stretches.items[k] : stretch;
            rest -= share;
        }
    }
    return tsg_stretch_spot(ends->roads, stretch, tsg_random_between(random, 0, 1));
}
