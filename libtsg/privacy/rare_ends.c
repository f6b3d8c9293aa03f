#include "privacy/rare_ends.h"

#include "privacy/census.h"
#include "trips/store.h"

/* A few blocks of houses: wide enough to hold the scatter of the fixes around one door. */
static constexpr double cell_side_m = 250;
/* A door, a parking place or a taxi rank, with most of the scatter of its fixes. */
static constexpr float spot_side_m = 50;
/* Regulars of one taxi rank differ severalfold in how often they come, but seldom by more than this. */
static constexpr size_t haunt_factor = 8;
/* So many more ends are no habit yet: one round of errands can leave them. */
static constexpr size_t haunt_allowance = 12;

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
static void remove_haunts(tsg_census *census, int min_support)
{
    constexpr float half_m = spot_side_m / 2;
    const tsg_point shifts_m[] = {{0, 0}, {half_m, 0}, {0, half_m}, {half_m, half_m}};
    for (size_t i = 0; i < sizeof shifts_m / sizeof *shifts_m; i++) {
        tsg_census_sort(census, spot_side_m, shifts_m[i]);
        judge_spots(census, min_support);
    }
    tsg_census_prune(census);
}

/* Leaves out all trips of a cell with too few vehicles, or those of a vehicle that has over half of its ends. */
static void judge_cell(const tsg_trip_end *ends, size_t count, int min_support, bool *left_out)
{
    int vehicles = 0;
    const int32_t middle_vehicle = ends[count / 2].vehicle; /* In sorted ends, only it can have over half. */
    size_t middle_count = 0;
    for (size_t i = 0; i < count; i++) {
        vehicles += i == 0 || ends[i].vehicle != ends[i - 1].vehicle;
        middle_count += ends[i].vehicle == middle_vehicle;
    }
    for (size_t i = 0; i < count; i++)
        if (vehicles < min_support || (ends[i].vehicle == middle_vehicle && 2 * middle_count > count))
            left_out[ends[i].trip] = true;
}

/* Returns whether any trip was left out. */
static bool judge_cells(tsg_census *census, int min_support)
{
    for (size_t first = 0, end = 0; first < census->end_count; first = end) {
        end = tsg_census_cell_end(census, first);
        judge_cell(census->ends + first, end - first, min_support, census->left_out);
    }
    return tsg_census_prune(census);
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

static nn_status apply_rule(const tsg_trips *trips, const tsg_frame *frame, tsg_support_rule rule, tsg_census *counted)
{
    nn_context *context = tsg_trips_context(trips);
    if (rule.min_support == 1)
        return nn_say(context, "Privacy: --min-support 1 keeps rare ends, so the model may give places away.");
    if (!rule.independent_trips)
        NN_TRY(check_vehicles(trips, rule.min_support));
    tsg_census_list(counted, trips, frame, rule.independent_trips);
    /* Haunts go first, so that their trips lend no support to the places at their other ends. */
    if (!rule.independent_trips)
        remove_haunts(counted, rule.min_support);
    tsg_census_sort(counted, cell_side_m, (tsg_point){});
    /* Support is a fact about a place, so it is counted once. But a trip that is left out takes its other
     * end with it, which can leave that cell to one vehicle. So that test is repeated until it holds for the trips
     * that the stages will see. */
    for (bool changed = judge_cells(counted, rule.min_support); changed;)
        changed = judge_cells(counted, 1);
    const size_t total = tsg_trips_count(trips);
    const size_t lost = total - counted->end_count / 2;
    const char *units = rule.independent_trips ? "trips" : "vehicles";
    if (lost == total)
        return nn_fail(
            context, NN_ERROR_DATA,
            "none of the %zu trips both starts and ends in %.0f m cells that %d %s share, so there is nothing "
            "safe to learn from. Give more trips, or accept less protection with a lower --min-support",
            total, cell_side_m, rule.min_support, units);
    const size_t permille = (1000 * lost + total / 2) / total;
    return nn_say(context,
                  "Privacy: left out %zu of %zu trips (%zu.%zu %%) that start or end where fewer than %d %s do, or "
                  "mostly one.",
                  lost, total, permille / 10, permille % 10, rule.min_support, units);
}

nn_status tsg_remove_rare_ends(const tsg_trips *trips, const tsg_frame *frame, tsg_support_rule rule, tsg_trips **kept)
{
    *kept = nullptr;
    nn_context *context = tsg_trips_context(trips);
    if (rule.min_support < 1)
        return nn_fail(context, NN_ERROR_ARGUMENT, "the minimum support must be 1 or more");
    const size_t count = tsg_trips_count(trips);
    tsg_census counted = {.ends = nn_alloc(context, 2 * count, sizeof *counted.ends),
                          .left_out = nn_alloc(context, count, sizeof *counted.left_out)};
    nn_status status = counted.ends && counted.left_out ? apply_rule(trips, frame, rule, &counted) : NN_ERROR_MEMORY;
    const bool *next = counted.left_out;
    if (status == NN_OK)
        status = tsg_trips_select(trips, is_kept, (void *)&next, kept);
    nn_free(context, counted.ends);
    nn_free(context, counted.left_out);
    return status;
}
