/* Drives many errands at once. A lane takes the next errand as soon as its own is done. */
#include "fixes/fixes.h"
#include "fixes/network.h"
#include "train/network.h"

/* After this many fixes or this long, a trip takes no more stops. Real ones are far shorter. */
static constexpr int most_fixes = 20'000;
static constexpr double longest_s = 12 * 3600;
/* The longer a vehicle has stood, the surer the network is that it stands on, and some would for many hours. */
static constexpr float impatience = -10;
/* A network that learns by likelihood hedges with tails that are too wide, and its own outliers then breed more. */
static constexpr double advance_sharpness = 1.05;
static constexpr double side_sharpness = 1.1;

typedef struct chances {
    float advance[tsg_advance_classes], side[tsg_side_classes], gap[tsg_gap_classes];
} chances;

/* A draw needs only the proportions, so this spares a softmax's sum. */
static nn_value odds_of(nn_graph *g, nn_value logits, double sharpness)
{
    return nn_exp(g, nn_scale(g, logits, sharpness));
}

static void build(nn_graph *g, const void *data)
{
    const int width = ((const tsg_fixes *)data)->width;
    const nn_value carried = nn_input(g, "state", NN_SHAPE(tsg_fix_lanes, 2L * width));
    nn_lstm_state state = {nn_slice(g, carried, 1, 0, width), nn_slice(g, carried, 1, width, width)};
    const nn_value views = nn_input(g, "views", NN_SHAPE(tsg_fix_lanes, tsg_view_size));
    const tsg_fix_logits logits = tsg_fix_network(g, views, 1, width, &state);
    const nn_value travel = nn_slice(g, views, 1, tsg_feature_count + tsg_advance_classes, tsg_advance_classes);
    const nn_value hurried =
        nn_add(g, logits.advance, nn_mul(g, nn_log(g, nn_shift(g, travel, 1)), nn_input(g, "hurry", NN_SCALAR)));
    /* The other logits are sums of a few bounded features, and stay far from overflowing. */
    const nn_value advance = nn_sub(g, hurried, nn_max_axis(g, hurried, 1));
    const nn_value all[] = {odds_of(g, advance, advance_sharpness), odds_of(g, logits.side, side_sharpness),
                            odds_of(g, logits.gap, 1)};
    nn_output(g, "chances", nn_concat(g, all, 3, 1));
    nn_output(g, "state", nn_concat(g, (nn_value[]){state.h, state.c}, 2, 1));
}

nn_status tsg_fixes_open(nn_context *context, const tsg_drive_settings *settings, const nn_archive *archive,
                         const tsg_roads *roads, const tsg_lane_usage usage[], tsg_fixes *fixes)
{
    *fixes = (tsg_fixes){.context = context,
                         .roads = roads,
                         .usage = usage,
                         .width = settings->fixes_width,
                         .temper.longest_s = tsg_most_temper.longest_s};
    NN_TRY(tsg_gaps_load(context, archive, &fixes->gaps));
    if (settings->fixes_steps == 0)
        return NN_OK;
    NN_TRY(nn_store_create(context, nn_context_device(context), 0, &fixes->store));
    NN_TRY(nn_store_import(fixes->store, TSG_FIXES_NETWORK, archive));
    nn_store_seal(fixes->store);
    return tsg_compile(fixes->store, build, fixes, &fixes->program);
}

void tsg_fixes_close(tsg_fixes *fixes)
{
    nn_program_destroy(fixes->program);
    nn_store_destroy(fixes->store);
}

void tsg_fixer_close(const tsg_fixes *fixes, tsg_fixer *fixer)
{
    nn_workspace_destroy(fixer->workspace);
    nn_free(fixes->context, fixer->state);
    for (int i = 0; i < tsg_fix_lanes; i++)
        nn_free(fixes->context, fixer->vehicles[i].profile.milestones);
}

static nn_status think(const tsg_fixes *fixes, tsg_fixer *fixer, chances all[tsg_fix_lanes])
{
    const size_t state_size = 2 * (size_t)fixes->width * tsg_fix_lanes;
    if (!fixer->workspace)
        NN_TRY(nn_workspace_create(fixes->program, &fixer->workspace));
    if (!fixer->state)
        fixer->state = nn_alloc(fixes->context, state_size, sizeof *fixer->state);
    if (!fixer->state)
        return NN_ERROR_MEMORY;
    NN_TRY(nn_write(fixer->workspace, "state", fixer->state, state_size));
    NN_TRY(nn_write(fixer->workspace, "views", (const float *)fixer->views, (size_t)tsg_fix_lanes * tsg_view_size));
    NN_TRY(nn_write(fixer->workspace, "hurry", &fixes->temper.hurry, 1));
    NN_TRY(nn_run(fixer->workspace, (nn_draw){}));
    NN_TRY(nn_read(fixer->workspace, "state", fixer->state, state_size));
    return nn_read(fixer->workspace, "chances", (float *)all, tsg_fix_lanes * (sizeof *all / (sizeof(float))));
}

/* Without the network's word, the vehicle keeps the road's mean pace. */
static float steady_advance_m(const tsg_vehicle *v, bool *finishes)
{
    const float advance_m = tsg_max(tsg_place_after(&v->profile, v->at_m, v->gap_s) - v->at_m, tsg_profile_step_m);
    *finishes = advance_m >= v->leeway.left_m && v->fix > 0;
    return *finishes ? v->leeway.left_m : advance_m;
}

/* Writes the fix in hand, and moves on to the next unless `*last` says that this one ends the trip. */
static nn_status step(const tsg_fixes *fixes, tsg_vehicle *v, const tsg_view *view, chances *odds, tsg_errand *errand,
                      bool *last)
{
    constexpr float furthest_m = 120;
    tsg_random *random = &errand->random;
    const int side = tsg_random_pick(random, odds->side, tsg_side_classes);
    const float left_m =
        side < 0 ? 0 : tsg_clamp(tsg_side_origin_m(v) + tsg_draw_side(side, random), -furthest_m, furthest_m);
    TSG_RESERVE(fixes->context, errand->fixes, errand->capacity, errand->count + 1);
    errand->fixes[errand->count++] = (tsg_timed_fix){{v->at_m, left_m}, v->elapsed_s};
    if (*last)
        return NN_OK;

    for (int i = 0; i < tsg_advance_classes; i++)
        odds->advance[i] = view->dwell[i] > 0 ? odds->advance[i] : 0;
    const float patience = v->elapsed_s > fixes->temper.longest_s ? impatience : fixes->temper.patience;
    for (int i = 0; v->stood_s > 0 && i < tsg_advance_bins && v->leeway.edges_m[i + 1] <= tsg_standing_speed * v->gap_s;
         i++)
        odds->advance[i] *= expf(patience);
    const bool overdue = v->fix > most_fixes || v->elapsed_s > longest_s;
    const int class = overdue ? -1 : tsg_random_pick(random, odds->advance, tsg_advance_classes);
    *last = class == tsg_finish;
    const float advance_m = class < 0 ? steady_advance_m(v, last) : tsg_draw_advance(&v->leeway, class, random);
    const float next_gap_s = *last ? v->gap_s : tsg_draw_gap(&fixes->gaps, odds->gap, random);
    tsg_vehicle_move(v, left_m, tsg_clamp(v->at_m + advance_m, 0, v->profile.length_m), next_gap_s);
    return NN_OK;
}

static nn_status begin(const tsg_fixes *fixes, tsg_vehicle *v, tsg_errand *errand)
{
    /* Kept, each errand's array would in time grow to the longest trip of all. */
    nn_free(fixes->context, errand->fixes);
    errand->fixes = nullptr;
    errand->count = errand->capacity = 0;
    NN_TRY(tsg_profile_make(fixes->context, fixes->roads, fixes->usage, errand->route, &v->profile));
    tsg_vehicle_start(v, errand->week_time_s, tsg_draw_gap(&fixes->gaps, fixes->gaps.shares, &errand->random));
    return NN_OK;
}

nn_status tsg_place_fixes(const tsg_fixes *fixes, tsg_fixer *fixer, tsg_errand *const errands[], int count)
{
    tsg_errand *lanes[tsg_fix_lanes] = {};
    bool last[tsg_fix_lanes] = {};
    chances odds[tsg_fix_lanes] = {};
    for (int begun = 0, done = 0; done < count;) {
        for (int i = 0; i < tsg_fix_lanes; i++) {
            if (!lanes[i] && begun < count) {
                lanes[i] = errands[begun++];
                last[i] = false;
                NN_TRY(begin(fixes, &fixer->vehicles[i], lanes[i]));
            }
            if (lanes[i])
                tsg_view_of(&fixer->vehicles[i], &fixer->views[i]);
        }
        if (fixes->program)
            NN_TRY(think(fixes, fixer, odds));
        for (int i = 0; i < tsg_fix_lanes; i++) {
            if (!lanes[i])
                continue;
            const bool ends = last[i];
            NN_TRY(step(fixes, &fixer->vehicles[i], &fixer->views[i], &odds[i], lanes[i], &last[i]));
            lanes[i] = ends ? nullptr : lanes[i];
            done += ends;
        }
    }
    return NN_OK;
}
