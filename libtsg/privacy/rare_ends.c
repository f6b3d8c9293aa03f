#include "privacy/rare_ends.h"

#include "privacy/census.h"
#include "trips/store.h"

/* A door, a parking place or a taxi rank, with most of the scatter of its fixes. */
static constexpr float spot_side_m = 50;
/* Regulars of one taxi rank differ severalfold in how often they come, but seldom by more than this. */
static constexpr size_t haunt_factor = 8;
/* So many more ends are no habit yet: one round of errands can leave them. */
static constexpr size_t haunt_allowance = 12;
/* With more ends than this in a cell without support, a vehicle has business of its own there. */
static constexpr size_t most_blurred_ends = 3;

/* Whether `own` ends are far more than the min_support-th most frequent vehicle has among those from `first` to `end`.
 */
static bool is_haunt(const tsg_census *census, size_t first, size_t end, size_t own, int min_support)
{
    if (own <= haunt_allowance)
        return false;
    int peers = 0;
    for (size_t next = 0; first < end && peers < min_support; first = next) {
        next = tsg_census_vehicle_end(census, first);
        peers += own <= haunt_factor * (next - first) + haunt_allowance;
    }
    return peers < min_support;
}

/* The spots around it go too, for the fixes that scatter furthest. */
static void leave_out_haunt(tsg_census *census, tsg_trip_end at)
{
    for (int32_t row = at.row - 1; row <= at.row + 1; row++)
        for (int32_t column = at.column - 1; column <= at.column + 1; column++)
            tsg_census_leave_out(census, (tsg_trip_end){.row = row, .column = column, .vehicle = at.vehicle});
}

static void judge_spots(tsg_census *census, int min_support)
{
    for (size_t first = 0, end = 0; first < census->end_count; first = end) {
        end = tsg_census_cell_end(census, first);
        for (size_t at = first, next = 0; at < end; at = next) {
            next = tsg_census_vehicle_end(census, at);
            if (is_haunt(census, first, end, next - at, min_support))
                leave_out_haunt(census, census->ends[at]);
        }
    }
}

/* A haunt is a small spot that one vehicle uses far more than the others do, however busy the street is. Four grids lie
 * half a spot apart, so that a haunt on a border of one is well inside a spot of another. */
static nn_status remove_haunts(tsg_census *census, int min_support)
{
    constexpr float half_m = spot_side_m / 2;
    const tsg_point shifts_m[] = {{0, 0}, {half_m, 0}, {0, half_m}, {half_m, half_m}};
    for (size_t i = 0; i < sizeof shifts_m / sizeof *shifts_m; i++) {
        NN_TRY(tsg_census_sort(census, spot_side_m, shifts_m[i]));
        judge_spots(census, min_support);
    }
    tsg_census_prune(census);
    return NN_OK;
}

/* Raises the blur of the ends at `level` whose square has too few vehicles. Beyond `last_level` their trips go. */
static nn_status blur_rare_ends(tsg_census *census, int min_support, int level, int last_level)
{
    NN_TRY(tsg_census_sort(census, tsg_blur_side_m(level), (tsg_point){}));
    for (size_t first = 0, end = 0; first < census->end_count; first = end) {
        end = tsg_census_cell_end(census, first);
        int vehicles = 0;
        for (size_t at = first; at < end; at = tsg_census_vehicle_end(census, at))
            vehicles++;
        for (tsg_trip_end *e = census->ends + first; vehicles < min_support && e < census->ends + end; e++)
            if (e->blur == level) {
                e->blur++;
                census->left_out[e->trip] |= level == last_level;
            }
    }
    return NN_OK;
}

/* Leaves out the trips of a vehicle that has over half of a cell's ends, or several in a cell that is blurred. */
static void judge_regulars(tsg_census *census)
{
    for (size_t first = 0, end = 0; first < census->end_count; first = end) {
        end = tsg_census_cell_end(census, first);
        const size_t most = census->ends[first].blur > 0 ? most_blurred_ends : (end - first) / 2;
        for (size_t at = first, next = 0; at < end; at = next) {
            next = tsg_census_vehicle_end(census, at);
            for (size_t i = at; next - at > most && i < next; i++)
                census->left_out[census->ends[i].trip] = true;
        }
    }
}

/* Support is a fact about a place, so it is counted once. But a trip that is left out takes its other end with it,
 * which can leave that cell to one vehicle. So that test is repeated until it holds for the trips that remain. */
static nn_status judge_cells(tsg_census *census, tsg_support_rule rule)
{
    const int last_level = rule.blurs ? tsg_blur_levels - 1 : 0;
    for (int level = 0; level <= last_level; level++)
        NN_TRY(blur_rare_ends(census, rule.min_support, level, last_level));
    if (last_level > 0)
        NN_TRY(tsg_census_sort(census, tsg_blur_side_m(0), (tsg_point){}));
    do
        judge_regulars(census);
    while (tsg_census_prune(census));
    return NN_OK;
}

/* `data` points to the place of the next trip in `left_out`. */
static bool is_kept(void *data, const tsg_stored_trip *)
{
    const bool **left_out = (const bool **)data;
    return !*(*left_out)++;
}

static nn_status check_vehicles(const tsg_trips *trips, int min_support)
{
    static constexpr char ways_out[] = "If the trips are from many people, --independent-trips counts each as a "
                                       "vehicle. If they are not private, --min-support 1 turns the protection off";
    size_t vehicles = 0;
    NN_TRY(tsg_trips_count_vehicles(trips, &vehicles));
    if (vehicles == 0)
        return nn_fail(tsg_trips_context(trips), NN_ERROR_DATA,
                       "the trips have no vehicle ids, so they may all be one person's, and a model would give that "
                       "person's places away. Name the column of ids with --columns vehicle=NAME, or give "
                       "--vehicle-per-file. %s",
                       ways_out);
    if (vehicles < (size_t)min_support)
        return nn_fail(tsg_trips_context(trips), NN_ERROR_DATA,
                       "the trips are from too few vehicles (%zu): a place is learned only if %d vehicles start or end "
                       "there (--min-support). %s",
                       vehicles, min_support, ways_out);
    return NN_OK;
}

/* A share in tenths of a percent, for printing without the locale's decimal sign. */
static size_t permille_of(size_t part, size_t total)
{
    return (1000 * part + total / 2) / total;
}

/* Gathers the blurs of the trips that remain, in their order. Gives the number of trips with one. */
static size_t gather_blurs(const tsg_census *census, size_t total, tsg_end_blurs blurs[])
{
    for (const tsg_trip_end *e = census->ends; e < census->ends + census->end_count; e++)
        blurs[e->trip].levels[e->which] = e->blur;
    size_t blurred = 0;
    for (size_t i = 0, kept = 0; i < total; i++)
        if (!census->left_out[i]) {
            blurred += blurs[i].levels[0] > 0 || blurs[i].levels[1] > 0;
            blurs[kept++] = blurs[i];
        }
    return blurred;
}

static nn_status apply_rule(const tsg_trips *trips, const tsg_frame *frame, tsg_support_rule rule, tsg_census *counted,
                            tsg_end_blurs blurs[])
{
    nn_context *context = tsg_trips_context(trips);
    if (rule.min_support == 1)
        return nn_say(context, "Privacy: --min-support 1 keeps rare ends, so the model may give places away.");
    if (!rule.independent_trips)
        NN_TRY(check_vehicles(trips, rule.min_support));
    tsg_census_list(counted, trips, frame, rule.independent_trips);
    /* Haunts go first, so that their trips lend no support to the places at their other ends. */
    if (!rule.independent_trips)
        NN_TRY(remove_haunts(counted, rule.min_support));
    NN_TRY(judge_cells(counted, rule));
    const size_t total = tsg_trips_count(trips);
    const size_t lost = total - counted->end_count / 2;
    const char *units = rule.independent_trips ? "trips" : "vehicles";
    if (lost == total)
        return nn_fail(context, NN_ERROR_DATA,
                       "none of the %zu trips both starts and ends in places that %d %s share, so there is nothing "
                       "safe to learn from. Give more trips, or accept less protection with a lower --min-support",
                       total, rule.min_support, units);
    NN_TRY(nn_say(context,
                  "Privacy: left out %zu of %zu trips (%zu.%zu %%) that start or end where fewer than %d %s do, or "
                  "mostly one.",
                  lost, total, permille_of(lost, total) / 10, permille_of(lost, total) % 10, rule.min_support, units));
    const size_t blurred = gather_blurs(counted, total, blurs);
    return blurred == 0
               ? NN_OK
               : nn_say(context, "Privacy: blurred the rare ends of %zu more (%zu.%zu %%) over %.0f m or more.",
                        blurred, permille_of(blurred, total) / 10, permille_of(blurred, total) % 10,
                        tsg_blur_side_m(1));
}

nn_status tsg_remove_rare_ends(const tsg_trips *trips, const tsg_frame *frame, tsg_support_rule rule,
                               tsg_safe_trips *kept)
{
    *kept = (tsg_safe_trips){};
    nn_context *context = tsg_trips_context(trips);
    if (rule.min_support < 1)
        return nn_fail(context, NN_ERROR_ARGUMENT, "the minimum support must be 1 or more");
    const size_t count = tsg_trips_count(trips);
    tsg_census counted = {context, .ends = nn_alloc(context, 2 * count, sizeof *counted.ends),
                          .left_out = nn_alloc(context, count, sizeof *counted.left_out)};
    kept->blurs = nn_alloc(context, count, sizeof *kept->blurs);
    nn_status status = counted.ends && counted.left_out && kept->blurs
                           ? apply_rule(trips, frame, rule, &counted, kept->blurs)
                           : NN_ERROR_MEMORY;
    const bool *next = counted.left_out;
    if (status == NN_OK)
        status = tsg_trips_select(trips, is_kept, (void *)&next, &kept->trips);
    nn_free(context, counted.ends);
    nn_free(context, counted.left_out);
    return status;
}

void tsg_safe_trips_free(nn_context *context, tsg_safe_trips *kept)
{
    tsg_trips_destroy(kept->trips);
    nn_free(context, kept->blurs);
}
