#include "plan/raking.h"

#include <string.h>

static constexpr int trial_batches = 2000;
/* The share of plans that is kept. A rare kind of plan can be made at most 1 / this times as common. */
static constexpr float kept_share = 0.125F;
static constexpr float most_change = 3; /* In one round. */

static nn_status draw_trials(tsg_raking *r, const tsg_planner *planner, nn_workspace *workspace, uint64_t seed)
{
    tsg_plan plans[tsg_plan_batch];
    for (int done = 0; done < r->trial_count; done += tsg_plan_batch) {
        NN_TRY(tsg_planner_draw(planner, workspace, (nn_draw){seed, .step = (uint64_t)done}, plans));
        for (int i = 0; i < tsg_plan_batch; i++)
            r->trials[done + i] = tsg_bins_of(r->balance, &plans[i]);
    }
    return NN_OK;
}

nn_status tsg_raking_open(tsg_arena *arena, const tsg_drive_lesson *lesson, const tsg_planner *planner,
                          const tsg_real_fleet *fleet, const tsg_plan plans[], tsg_balance *balance, tsg_raking *raking)
{
    tsg_raking *r = raking;
    *r = (tsg_raking){.balance = balance, .real_count = fleet->count, .min_support = fleet->min_support};
    r->trial_count = tsg_plan_batch * (int)fmin(trial_batches, 10 + 4 * trial_batches * lesson->effort);
    const int cells = tsg_lattice_size(&balance->ends->cells);
    TSG_TAKE(arena, r->trials, r->trial_count);
    TSG_TAKE(arena, r->chances, r->trial_count);
    TSG_TAKE(arena, r->scratch, cells);
    TSG_TAKE(arena, r->blurred, cells);
    int largest = cells;
    for (tsg_aspect aspect = 0; aspect < TSG_ASPECT_COUNT; aspect++) {
        TSG_TAKE(arena, r->real[aspect], balance->sizes[aspect]);
        largest = balance->sizes[aspect] > largest ? balance->sizes[aspect] : largest;
    }
    TSG_TAKE(arena, r->sums, largest);
    for (int i = 0; i < fleet->count; i++) {
        const tsg_plan_bins bins = tsg_bins_of(balance, &plans[i]);
        for (tsg_aspect aspect = 0; aspect < TSG_ASPECT_COUNT; aspect++)
            tsg_tally_add(&r->real[aspect][bins.aspects[aspect]], fleet->journeys[i].vehicle);
    }
    for (tsg_end end = 0; end < TSG_END_COUNT; end++)
        tsg_blur(&balance->ends->cells, balance->pulls[end], r->scratch, balance->nearby_pulls[end]);

    nn_workspace *workspace = nullptr;
    NN_TRY(nn_workspace_create(planner->program, &workspace));
    const nn_status status = draw_trials(r, planner, workspace, tsg_random_key(lesson->seed, "raking"));
    nn_workspace_destroy(workspace);
    return status;
}

/* Sets each trial's share of all that is kept, and gives the mean chance. */
static float weigh(tsg_raking *r)
{
    double total = 0;
    for (int i = 0; i < r->trial_count; i++)
        total += r->chances[i] = tsg_min(tsg_plan_chance(r->balance, &r->trials[i]), 1);
    for (int i = 0; total > 0 && i < r->trial_count; i++)
        r->chances[i] = (float)(r->chances[i] / total);
    return (float)(total / r->trial_count);
}

static float change_for(float wanted, float found)
{
    return tsg_clamp(wanted / tsg_max(found, 1e-20F), 1 / most_change, most_change);
}

/* A plan's end goes to a cell in proportion to blur × pull, which makes both sums here blurs. */
static void rake_end(tsg_raking *r, tsg_end end)
{
    constexpr float most_pull = 1e6F; /* A cell that no plan comes near would ask for more without end. */
    tsg_balance *b = r->balance;
    const tsg_lattice *cells = &b->ends->cells;
    const float kept = weigh(r);
    memset(r->sums, 0, (size_t)tsg_lattice_size(cells) * sizeof *r->sums);
    for (int i = 0; i < r->trial_count; i++)
        if (r->chances[i] > 0)
            r->sums[r->trials[i].cells[end]] += r->chances[i] / b->nearby_pulls[end][r->trials[i].cells[end]];
    tsg_blur(cells, r->sums, r->scratch, r->blurred);
    const float rise = sqrtf(kept_share / tsg_max(kept, 1e-12F));
    for (int cell = 0; cell < tsg_lattice_size(cells); cell++) {
        const float change = change_for(b->ends->cell_shares[end][cell], b->pulls[end][cell] * r->blurred[cell]);
        b->pulls[end][cell] = tsg_min(b->pulls[end][cell] * change * rise, most_pull);
    }
    tsg_blur(cells, b->pulls[end], r->scratch, b->nearby_pulls[end]);
}

/* The bins without support count as one. */
static void rake_aspect(tsg_raking *r, tsg_aspect aspect)
{
    constexpr float widest = 30; /* Either way. More would only fight with the other tables. */
    const int size = r->balance->sizes[aspect];
    weigh(r);
    memset(r->sums, 0, (size_t)size * sizeof *r->sums);
    for (int i = 0; i < r->trial_count; i++)
        r->sums[r->trials[i].aspects[aspect]] += r->chances[i];
    float pooled_real = 0;
    float pooled_found = 0;
    for (int bin = 0; bin < size; bin++)
        if (!tsg_has_support(&r->real[aspect][bin], r->min_support)) {
            pooled_real += (float)r->real[aspect][bin].count;
            pooled_found += r->sums[bin];
        }
    for (int bin = 0; bin < size; bin++) {
        const bool own = tsg_has_support(&r->real[aspect][bin], r->min_support);
        const float wanted = (own ? (float)r->real[aspect][bin].count : pooled_real) / (float)r->real_count;
        float *factor = &r->balance->factors[aspect][bin];
        *factor =
            tsg_clamp(*factor * change_for(wanted, own ? r->sums[bin] : pooled_found), 1 / widest / widest, widest);
    }
}

void tsg_rake(tsg_raking *raking, int rounds, bool shapes)
{
    for (int round = 0; round < rounds; round++) {
        /* The pulls start far from their scale, and the other tables should not take up the difference. */
        for (tsg_aspect aspect = 0; (round > 1 || !shapes) && aspect < TSG_ASPECT_COUNT; aspect++)
            if (aspect != TSG_ASPECT_SHAPE || shapes)
                rake_aspect(raking, aspect);
        rake_end(raking, TSG_DESTINATION);
        rake_end(raking, TSG_ORIGIN);
    }
}
