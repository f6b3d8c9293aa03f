/* The checks of privacy. Real trips repeat each other too, so a candidate fails only where it lies nearer to the
 * training trips than unseen real trips do: by more than a margin, and by more than chance explains. */
#include "eval/evaluation.h"
#include "eval/membership.h"
#include "eval/repeats.h"
#include "eval/traces.h"

static constexpr size_t least_real_trips = 50;
static constexpr double most_auc = 0.53;
static constexpr double hits_margin = 0.005;
/* Exact copies may be this many times as common as among real trips, which mostly have none. */
static constexpr double exact_copy_factor = 3;
static constexpr char too_few[] = "there are too few real or training trips to compare with";
static constexpr char no_ids[] = "the training trips have no vehicle ids, and are not declared independent";

typedef struct check {
    const char *name, *meaning;
    double margin;
    bool needs_times, needs_vehicles;
} check;

static const check checks[TSG_TRACE_COUNT] = {
    [TSG_NEAR_ROUTE] = {"copies_within_25m", "Share of the routes within 25 m of a training route"},
    [TSG_NEAR_PIECE] = {"pieces_within_10m", "Share of the 3-minute pieces within 10 m of a training piece",
                        .needs_times = true},
    [TSG_EXACT_COPY] = {"exact_copies", "Trips that repeat a training trip, or five of its fixes, exactly"},
    [TSG_CLOSE_COPY] = {"close_copies", "Trips that keep within 25 m of one training trip, moment by moment", 0.002},
    [TSG_SAME_ROUTE] = {"copied_routes", "Trips whose whole route lies within 25 m of a training trip's", 0.02},
    [TSG_SAME_PIECE] = {"copied_pieces", "3-minute pieces that lie within 10 m of a training trip's", 0.01, true},
    [TSG_SAME_ENDS] = {"reused_ends", "Trips whose two ends single out one training trip", 0.01},
    [TSG_SAME_SECOND] = {"reused_times", "Trips that leave in the second of a training trip, beyond chance", 0.002,
                         true},
    [TSG_SAME_START] = {"reused_starts", "Trips that leave when and where a training trip did, beyond chance", 0.001,
                        true},
    [TSG_RARE_END] = {"rare_places", "Trips that start or end where only a few vehicles did", 0.002,
                      .needs_vehicles = true},
    [TSG_HAUNTED_END] = {"haunts", "Trips that start or end at a spot that mostly one vehicle uses", 0.0005,
                         .needs_vehicles = true},
};

typedef struct inquest {
    tsg_evaluation *e;
    const char *missing; /* For every check. */
    tsg_dossier dossier;
    tsg_attack attack;
    size_t real_count;
    tsg_findings real;
} inquest;

static bool knows_vehicles(const tsg_evaluation *e)
{
    return e->train.vehicle_count > 0 || e->options.independent_trips;
}

static double limit_of(const inquest *q, tsg_trace trace, const tsg_findings *own, size_t count)
{
    const double floor = q->real.shares[trace];
    /* An excess is a difference of two shares, and is as uncertain as both. */
    const double chance = fmin(2 * own->chances[trace], 0.5);
    const double doubted = fmin(fmax(floor, 0) + chance, 1);
    const double limit =
        tsg_share_limit(doubted, q->real_count, checks[trace].margin, count) - doubted + fmax(floor, 0);
    /* One copy is one too many, unless real trips often repeat each other so exactly. */
    return trace == TSG_EXACT_COPY ? fmin(limit, exact_copy_factor * floor) : limit;
}

static void add_trace(const inquest *q, tsg_trace trace, const tsg_findings *own, tsg_sheet *sheet)
{
    const check *c = &checks[trace];
    const bool is_check = tsg_is_privacy_check(trace);
    tsg_score score = {c->name, c->meaning, is_check ? TSG_PRIVACY : TSG_GROUNDING, NAN, NAN, .limit = NAN};
    score.missing = is_check ? q->missing : q->e->no_train;
    if (!score.missing && c->needs_times && !sheet->set.has_times)
        score.missing = tsg_no_times;
    if (!score.missing && c->needs_vehicles && !knows_vehicles(q->e))
        score.missing = no_ids;
    if (!score.missing) {
        score.value = own->shares[trace];
        score.floor = q->real.shares[trace];
        score.limit = is_check ? limit_of(q, trace, own, sheet->set.all.count) : NAN;
    }
    if (score.limit >= 1)
        score.missing = "there are too few trips for it to be able to fail";
    if (!score.missing && trace == TSG_SAME_PIECE && 4 * own->pieces_per_trip <= q->real.pieces_per_trip)
        score.missing = "too few of the synthetic trips go 300 m in three minutes";
    tsg_sheet_add(sheet, score, TSG_LOWER);
}

/* The real trips are as private as the training trips, and a copy of them would pass every comparison with them. */
static nn_status add_real_copies(const inquest *q, tsg_sheet *sheet)
{
    const tsg_courses all = sheet->set.all;
    bool *repeats = nullptr;
    TSG_TAKE(&q->e->arena, repeats, all.count);
    NN_TRY(tsg_find_repeats(q->e->arena.context, all, q->e->real.all, repeats));
    double share = 0;
    for (size_t i = 0; i < all.count; i++)
        share += repeats[i] / (double)all.count;
    const double floor = q->e->no_train ? 0 : q->real.shares[TSG_EXACT_COPY];
    tsg_sheet_add(sheet,
                  (tsg_score){"held_out_copies",
                              "Trips that repeat five fixes of a real trip that they are compared with", TSG_PRIVACY,
                              share, floor, .limit = exact_copy_factor * floor},
                  TSG_LOWER);
    return NN_OK;
}

static void add_attack(const inquest *q, tsg_target target, const tsg_separation found[], tsg_sheet *sheet)
{
    tsg_score auc = {"membership_auc",
                     "How well an attacker tells a training trip from another (0.5 is chance)",
                     TSG_PRIVACY,
                     NAN,
                     NAN,
                     NAN,
                     .missing = q->missing};
    tsg_score hits = auc;
    hits.name = "membership_hits";
    hits.meaning = "Training trips that the attacker finds, at 1 % false alarms";
    if (target == TSG_VEHICLE_TARGETS) {
        auc.name = "vehicle_membership_auc";
        auc.meaning = "The same with many trips of one vehicle (0.5 is chance)";
        hits.name = "vehicle_membership_hits";
        hits.meaning = "Vehicles that the attacker finds, at 1 % false alarms";
        target = q->e->options.independent_trips ? TSG_TRIP_TARGETS : target;
    }
    const tsg_lineup *lineup = &q->attack.lineups[target];
    const size_t *counts = lineup->group_counts;
    if (!q->missing && lineup->group_size == 0) {
        const char *few = target == TSG_TRIP_TARGETS ? too_few : "it needs ten real and ten training vehicles with ids";
        auc.missing = hits.missing = knows_vehicles(q->e) ? few : no_ids;
    } else if (!q->missing) {
        auc.value = found[target].auc;
        auc.floor = lineup->floor.auc;
        auc.limit = fmax(most_auc, 0.5 + 3 * tsg_auc_error(counts[0], counts[1]));
        hits.value = found[target].hits;
        hits.floor = lineup->floor.hits;
        hits.limit = tsg_share_limit(0.01, counts[1], hits_margin, counts[0]);
    }
    tsg_sheet_add(sheet, auc, TSG_LOWER);
    tsg_sheet_add(sheet, hits, TSG_LOWER);
}

static nn_status check_sheet(const inquest *q, tsg_sheet *sheet)
{
    nn_context *context = q->e->arena.context;
    tsg_findings own = {.median_m = NAN};
    tsg_separation found[TSG_TARGET_KINDS] = {};
    if (!q->e->no_train) {
        NN_TRY(tsg_find_traces(context, &q->dossier, sheet->set.all, sheet->scored.count, &own));
        NN_TRY(tsg_attack_run(context, &q->attack, sheet->set.all, found));
    }
    for (tsg_trace trace = 0; trace < TSG_TRACE_COUNT; trace++)
        add_trace(q, trace, &own, sheet);
    NN_TRY(add_real_copies(q, sheet));
    tsg_sheet_add(sheet,
                  (tsg_score){"median_m_to_training_trip", "Median metres from a route to the nearest training route",
                              TSG_GROUNDING, own.median_m, q->real.median_m, NAN, .missing = q->e->no_train},
                  TSG_HIGHER);
    for (tsg_target target = 0; target < TSG_TARGET_KINDS; target++)
        add_attack(q, target, found, sheet);
    return NN_OK;
}

static nn_status check_all(inquest *q)
{
    tsg_evaluation *e = q->e;
    const tsg_courses real = tsg_first_courses(e->real.all, tsg_floor_trips);
    q->real_count = real.count;
    q->missing = !e->no_train && real.count < least_real_trips ? too_few : e->no_train;
    if (!e->no_train) {
        NN_TRY(tsg_dossier_open(e->arena.context, &e->gauge, &e->train, &e->options, &q->dossier));
        NN_TRY(tsg_find_traces(e->arena.context, &q->dossier, real, SIZE_MAX, &q->real));
        NN_TRY(tsg_attack_open(&e->arena, &e->train, &e->real, &q->attack));
    }
    for (tsg_sheet *sheet = e->sheets; sheet < e->sheets + e->sheet_count; sheet++)
        NN_TRY(check_sheet(q, sheet));
    return NN_OK;
}

nn_status tsg_score_privacy(tsg_evaluation *e)
{
    inquest q = {e, .real.median_m = NAN};
    const nn_status status = check_all(&q);
    tsg_dossier_close(&q.dossier);
    return status;
}
