/* Lays the town out: main roads from a central roundabout, rings across them, and between them districts, each with a
 * lattice of corners. Streets join near neighbours. Last, a gentle warp bends everything. */
#include "town.h"

#include <math.h>
#include <stdcountof.h>

static constexpr int spoke_count = 7;
static constexpr float turn = 2 * (float)M_PI;
static constexpr float main_step_m = 60; /* Between the nodes of a main road: close, so that no street slips across. */
static constexpr int inner_ring_steps = 11;    /* The old town's boulevard. */
static constexpr int steps_between_rings = 17; /* About a kilometre. */
static constexpr float old_block_m = 95;
static constexpr float new_block_m = 125;
static constexpr float longest_street_m = 190; /* Enough to span a block, and not a park. */
static constexpr float clearance_m = 55;       /* Between junctions that no main road joins. */
static constexpr float river_bank_m = 75;
static constexpr float dropped_street_share = 0.13F; /* Makes long blocks and dead ends. */

/* Where a corner lies in its district's lattice. District 0 is the main roads. */
typedef struct lattice_place {
    int district, column, row;
    int next_in_cell; /* From 1, like the cells. */
} lattice_place;

typedef struct planner {
    town *place;
    tsg_random random;
    float spoke_angles[spoke_count + 1];
    int spoke_steps;
    lattice_place *lattice; /* For each junction. */
    size_t lattice_capacity;
    int *cells; /* (side, side) squares of the longest street: the number of the latest junction in each, from 1. */
    int side;
} planner;

static tsg_point polar(float radius_m, float angle)
{
    return (tsg_point){radius_m * cosf(angle), radius_m * sinf(angle)};
}

static tsg_point warp(tsg_point at)
{
    return (tsg_point){at.x_m + 70 * sinf(at.y_m / 430 + 1) + 130 * sinf(at.y_m / 1100 + at.x_m / 1700),
                       at.y_m + 60 * sinf(at.x_m / 390 + 4) + 110 * sinf(at.x_m / 1250 - at.y_m / 1500)};
}

static float river_y_m(const town *place, float x_m)
{
    return -0.47F * place->radius_m + 0.2F * x_m + 150 * sinf(x_m / 480 + 2.4F);
}

tsg_point river_at(const town *place, float x_m)
{
    return warp((tsg_point){x_m, river_y_m(place, x_m)});
}

static float north_of_river_m(const town *place, tsg_point at)
{
    return at.y_m - river_y_m(place, at.x_m);
}

static int cell_index(const planner *plan, float place_m)
{
    return (int)floorf(place_m / longest_street_m) + plan->side / 2;
}

static nn_status add_corner(planner *plan, tsg_point at, lattice_place lattice)
{
    town *place = plan->place;
    NN_TRY(add_junction(place, at, lattice.district == 0));
    NN_TRY(nn_reserve(place->context, &plan->lattice, &plan->lattice_capacity, place->junction_count, sizeof lattice));
    int *cell = &plan->cells[cell_index(plan, at.y_m) * plan->side + cell_index(plan, at.x_m)];
    lattice.next_in_cell = *cell;
    plan->lattice[place->junction_count - 1] = lattice;
    *cell = (int)place->junction_count;
    return NN_OK;
}

typedef struct neighbours {
    int count;
    int junctions[128];
} neighbours;

static neighbours neighbours_of(const planner *plan, tsg_point at, float radius_m)
{
    neighbours near = {};
    for (int row = cell_index(plan, at.y_m) - 1; row <= cell_index(plan, at.y_m) + 1; row++)
        for (int column = cell_index(plan, at.x_m) - 1; column <= cell_index(plan, at.x_m) + 1; column++)
            for (int i = plan->cells[row * plan->side + column]; i > 0; i = plan->lattice[i - 1].next_in_cell)
                if (near.count < (int)countof(near.junctions) &&
                    distance_m(at, plan->place->junctions[i - 1].at) < radius_m)
                    near.junctions[near.count++] = i - 1;
    return near;
}

/* The spokes come first among the junctions. `step` counts from 1. */
static int spoke_junction(const planner *plan, int spoke, int step)
{
    return spoke % spoke_count * plan->spoke_steps + step - 1;
}

static nn_status add_spoke(planner *plan, int spoke)
{
    for (int step = 1; step <= plan->spoke_steps; step++) {
        NN_TRY(add_corner(plan, polar((float)step * main_step_m, plan->spoke_angles[spoke]), (lattice_place){}));
        if (step > 1)
            NN_TRY(add_street(plan->place, spoke_junction(plan, spoke, step - 1), spoke_junction(plan, spoke, step),
                              spoke % 2 == 0 ? PRIMARY : SECONDARY, false));
    }
    return NN_OK;
}

static nn_status add_ring(planner *plan, int step, road_kind kind)
{
    const float radius_m = (float)step * main_step_m;
    for (int spoke = 0; spoke < spoke_count; spoke++) {
        const float start = plan->spoke_angles[spoke], sweep = plan->spoke_angles[spoke + 1] - start;
        const int pieces = (int)ceilf(sweep * radius_m / main_step_m);
        int from = spoke_junction(plan, spoke, step);
        for (int piece = 1; piece < pieces; piece++) {
            NN_TRY(add_corner(plan, polar(radius_m, start + sweep * (float)piece / (float)pieces), (lattice_place){}));
            const int to = (int)plan->place->junction_count - 1;
            NN_TRY(add_street(plan->place, from, to, kind, kind == ROUNDABOUT));
            from = to;
        }
        NN_TRY(add_street(plan->place, from, spoke_junction(plan, spoke + 1, step), kind, kind == ROUNDABOUT));
    }
    return NN_OK;
}

static nn_status add_main_roads(planner *plan)
{
    for (int spoke = 0; spoke < spoke_count; spoke++) {
        plan->spoke_angles[spoke] = turn * ((float)spoke + random_between(&plan->random, 0.25F, 0.75F)) / spoke_count;
        NN_TRY(add_spoke(plan, spoke));
    }
    plan->spoke_angles[spoke_count] = plan->spoke_angles[0] + turn;
    NN_TRY(add_ring(plan, 1, ROUNDABOUT));
    for (int step = inner_ring_steps; step < plan->spoke_steps; step += steps_between_rings)
        NN_TRY(add_ring(plan, step, step == inner_ring_steps ? SECONDARY : RING));
    return NN_OK;
}

/* Not in the river, a park, or the fields beyond the town's ragged edge. */
static bool is_built_up(const town *place, tsg_point at)
{
    const float angle = atan2f(at.y_m, at.x_m), radius_m = hypotf(at.x_m, at.y_m);
    const float edge_m = place->radius_m * (0.87F + 0.08F * sinf(3 * angle + 1) + 0.05F * sinf(7 * angle));
    const float green = sinf(at.x_m / 310 + 2 * sinf(at.y_m / 700)) * sinf(at.y_m / 270 + 2 * sinf(at.x_m / 830 + 2));
    return radius_m > 2 * main_step_m && radius_m < edge_m && green < 0.86F &&
           fabsf(north_of_river_m(place, at)) > river_bank_m;
}

/* The corners between a spoke and the next, inside the boulevard or outside it. Rows run beside the spoke. */
static nn_status add_district(planner *plan, int spoke, bool old_town)
{
    const float block_m = old_town ? old_block_m : new_block_m * random_between(&plan->random, 0.9F, 1.1F);
    const float sweep = plan->spoke_angles[spoke + 1] - plan->spoke_angles[spoke];
    const float jitter = old_town ? 0.16F : random_between(&plan->random, 0.03F, 0.15F);
    const int blocks = (int)(plan->place->radius_m / block_m);
    for (int row = 1; row <= blocks; row++)
        for (int column = 1; column <= blocks; column++) {
            const float along = (float)column + random_between(&plan->random, -jitter, jitter);
            const float across = (float)row + random_between(&plan->random, -jitter, jitter);
            const float radius_m = block_m * hypotf(along, across), angle = atan2f(across, along);
            const tsg_point at = polar(radius_m, plan->spoke_angles[spoke] + angle);
            if (angle < sweep && old_town == (radius_m < inner_ring_steps * main_step_m) &&
                is_built_up(plan->place, at) && neighbours_of(plan, at, clearance_m).count == 0)
                NN_TRY(add_corner(plan, at,
                                  (lattice_place){.district = 1 + 2 * spoke + old_town, .column = column, .row = row}));
        }
    return NN_OK;
}

/* No third junction is closer to both: the relative neighbourhood graph, whose edges never cross. */
static bool are_neighbours(const town *place, tsg_point a, tsg_point b, const neighbours *near)
{
    for (int i = 0; i < near->count; i++) {
        const tsg_point other = place->junctions[near->junctions[i]].at;
        if (fmaxf(distance_m(a, other), distance_m(b, other)) < distance_m(a, b))
            return false;
    }
    const float side_a = north_of_river_m(place, a), side_b = north_of_river_m(place, b);
    return fminf(side_a, side_b) > river_bank_m || fmaxf(side_a, side_b) < -river_bank_m;
}

/* Every fifth line of a lattice collects traffic. The old town's rows are one-way, in turn in and out. */
static nn_status join(planner *plan, int a, int b)
{
    const lattice_place first = plan->lattice[a], second = plan->lattice[b];
    const bool same_district = first.district == second.district, old_town = second.district % 2 == 0;
    const bool along_row = first.district == 0 ? second.row > 1 : same_district && first.row == second.row;
    const bool along_column = first.district == 0 ? second.row == 1 : same_district && first.column == second.column;
    if ((along_row && second.row % 5 == 4) || (along_column && second.column % 5 == 4))
        return add_street(plan->place, a, b, TERTIARY, false);
    if (same_district && old_town && along_row)
        return add_street(plan->place, first.row % 2 ? a : b, first.row % 2 ? b : a, RESIDENTIAL, true);
    if (tsg_random_unit(&plan->random) < dropped_street_share)
        return NN_OK;
    return add_street(plan->place, a, b, RESIDENTIAL, false);
}

static nn_status add_streets(planner *plan)
{
    const town *place = plan->place;
    for (int b = 0; b < (int)place->junction_count; b++) {
        const junction corner = place->junctions[b];
        const neighbours near = neighbours_of(plan, corner.at, longest_street_m);
        for (int i = 0; i < near.count && !corner.on_main_road; i++)
            if (near.junctions[i] < b &&
                are_neighbours(place, place->junctions[near.junctions[i]].at, corner.at, &near))
                NN_TRY(join(plan, near.junctions[i], b));
    }
    return NN_OK;
}

static nn_status lay_out(planner *plan)
{
    town *place = plan->place;
    NN_TRY(add_main_roads(plan));
    for (int spoke = 0; spoke < spoke_count; spoke++) {
        NN_TRY(add_district(plan, spoke, true));
        NN_TRY(add_district(plan, spoke, false));
    }
    NN_TRY(add_streets(plan));
    for (size_t i = 0; i < place->junction_count; i++)
        place->junctions[i].at = warp(place->junctions[i].at);
    return mark_network(place);
}

nn_status plan_town(town *place)
{
    planner plan = {.place = place,
                    .random = {.key = tsg_random_key(place->seed, "plan")},
                    .spoke_steps = (int)(place->radius_m / main_step_m),
                    .side = 2 * (int)(place->radius_m / longest_street_m) + 6};
    plan.cells = nn_alloc(place->context, (size_t)plan.side * plan.side, sizeof *plan.cells);
    const nn_status status = plan.cells ? lay_out(&plan) : NN_ERROR_MEMORY;
    nn_free(place->context, plan.cells);
    nn_free(place->context, plan.lattice);
    return status;
}
