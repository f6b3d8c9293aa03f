/* The three steps of the default preset, for a shift of trips on each thread. */
#include "drive/parts.h"

#include <stdlib.h>

static constexpr int shifts_per_thread = 4; /* So that one with long trips holds nobody up for long. */
static_assert(shifts_per_thread % 4 == 0, "a quarter of the capacity must be whole shifts");

static nn_status open_shifts(tsg_driver *driver)
{
    const tsg_drive *drive = driver->drive;
    nn_context *context = driver->arena.context;
    const int count = shifts_per_thread * nn_thread_count(context);
    TSG_TAKE(&driver->arena, driver->trips, count * tsg_shift_trips);
    TSG_TAKE(&driver->arena, driver->shifts, count);
    driver->shift_count = count;
    for (tsg_shift *shift = driver->shifts; shift < driver->shifts + count; shift++) {
        shift->source =
            (tsg_plan_source){&drive->planner, .balance = drive->settings.plan_balance ? &drive->balance : nullptr};
        shift->linker =
            (tsg_linker){context, &drive->settings, &drive->router, drive->usage, .balance = &drive->balance};
        NN_TRY(nn_workspace_create(drive->planner.program, &shift->source.workspace));
    }
    TSG_TAKE(&driver->arena, driver->searches, nn_thread_count(context));
    for (int i = 0; i < nn_thread_count(context); i++)
        NN_TRY(tsg_search_open(&driver->arena, drive->roads.junction_count, &driver->searches[i]));
    return NN_OK;
}

nn_status tsg_driver_create(const tsg_drive *drive, tsg_driver_options options, tsg_driver **driver)
{
    nn_context *context = drive->arena.context;
    *driver = nn_alloc(context, 1, sizeof **driver);
    if (!*driver)
        return NN_ERROR_MEMORY;
    **driver = (tsg_driver){.arena = {context}, .drive = drive, .options = options};
    const nn_status status = open_shifts(*driver);
    if (status != NN_OK) {
        tsg_driver_destroy(*driver);
        *driver = nullptr;
    }
    return status;
}

void tsg_driver_destroy(tsg_driver *driver)
{
    if (!driver)
        return;
    nn_context *context = driver->arena.context;
    for (int s = 0; s < driver->shift_count; s++) {
        tsg_shift *shift = &driver->shifts[s];
        nn_workspace_destroy(shift->source.workspace);
        tsg_fixer_close(&driver->drive->fixes, &shift->fixer);
        nn_free(context, shift->linker.drafts.passes);
        nn_free(context, shift->linker.rough.passes);
        nn_free(context, shift->trail.passes);
        nn_free(context, shift->points);
        for (int i = 0; i < tsg_shift_trips; i++)
            nn_free(context, shift->errands[i].fixes);
    }
    tsg_arena_free(&driver->arena);
    nn_free(context, driver);
}

size_t tsg_driver_capacity(const tsg_driver *driver)
{
    return (size_t)driver->shift_count * tsg_shift_trips;
}

static bool is_open(const tsg_wish *wish)
{
    return !wish->has_from && !wish->has_to && !wish->has_departure;
}

typedef struct order {
    tsg_driver *driver;
    uint64_t first_trip;
    const tsg_wish *wishes;
    size_t count;
} order;

/* An open trip first takes the plan that was drawn for it, and on later tries any of its shift's. */
static tsg_plan choose_plan(const tsg_driver *driver, tsg_shift *shift, int slot, const tsg_wish *wish, int tries)
{
    constexpr float jitter_s = 300; /* A plan that serves several trips should not make them leave together. */
    tsg_random *random = &shift->errands[slot].random;
    if (is_open(wish) && tries == 0)
        return shift->drawn[slot];
    tsg_plan plan = is_open(wish) ? shift->drawn[tsg_random_below(random, tsg_shift_trips)]
                                  : tsg_stock_choose(driver->stock, wish, shift->scratch, random);
    const float near_s = plan.week_time_s + tsg_random_between(random, -jitter_s, jitter_s);
    plan.week_time_s = tsg_plan_time_s(wish->has_departure ? wish->week_time_s : near_s);
    return plan;
}

static float chance_of(const tsg_drive *drive, const tsg_plan *plan, tsg_route route)
{
    const float span_m = tsg_distance(tsg_point_of_spot(&drive->roads, tsg_route_end(route, TSG_ORIGIN)),
                                      tsg_point_of_spot(&drive->roads, tsg_route_end(route, TSG_DESTINATION)));
    return drive->settings.plan_balance ? tsg_route_chance(&drive->balance, plan, tsg_route_length_m(route), span_m)
                                        : 1;
}

/* Appends a route that the balance keeps to the shift's trail. Between given ends, the first will do. */
static nn_status find_route(const tsg_driver *driver, tsg_shift *shift, int slot, const tsg_wish *wish)
{
    constexpr int most_tries = 4;
    tsg_errand *errand = &shift->errands[slot];
    const size_t start = shift->trail.count;
    for (int tries = 0; tries < most_tries; tries++) {
        shift->trail.count = start;
        shift->plans[slot] = choose_plan(driver, shift, slot, wish, tries);
        NN_TRY(tsg_link(&shift->linker, shift->plans[slot], wish, &errand->random, &shift->trail));
        if ((wish->has_from && wish->has_to) ||
            tsg_random_unit(&errand->random) <
                chance_of(driver->drive, &shift->plans[slot], tsg_trail_from(&shift->trail, start)))
            break;
    }
    errand->week_time_s = shift->plans[slot].week_time_s;
    return NN_OK;
}

static nn_status plan_and_link(const order *o, tsg_shift *shift, size_t first, int count)
{
    const uint64_t seed = o->driver->options.seed;
    const uint64_t first_trip = o->first_trip + first;
    size_t starts[tsg_shift_trips + 1] = {};
    shift->trail.count = 0;
    bool drawn = false;
    for (int i = 0; i < count; i++) {
        const tsg_wish *wish = o->wishes ? &o->wishes[first + (size_t)i] : &(const tsg_wish){};
        if (is_open(wish) && !drawn)
            NN_TRY(tsg_draw_plans(&shift->source, nn_random_bits(tsg_random_key(seed, "plans"), first_trip),
                                  tsg_shift_trips, shift->drawn, nullptr));
        drawn = drawn || is_open(wish);
        shift->errands[i].random =
            (tsg_random){.key = nn_random_bits(tsg_random_key(seed, "trip"), first_trip + (uint64_t)i)};
        NN_TRY(find_route(o->driver, shift, i, wish));
        starts[i + 1] = shift->trail.count;
    }
    for (int i = 0; i < count; i++)
        shift->errands[i].route = (tsg_route){shift->trail.passes + starts[i], (int)(starts[i + 1] - starts[i])};
    return NN_OK;
}

static int longest_first(const void *left, const void *right)
{
    return (*(tsg_errand *const *)right)->route.count - (*(tsg_errand *const *)left)->route.count;
}

static nn_status work_shift(const order *o, tsg_shift *shift, size_t first, int count)
{
    const tsg_driver *driver = o->driver;
    NN_TRY(plan_and_link(o, shift, first, count));
    tsg_errand *queue[tsg_shift_trips];
    for (int i = 0; i < count; i++)
        queue[i] = &shift->errands[i];
    qsort(queue, (size_t)count, sizeof *queue, longest_first);
    NN_TRY(tsg_place_fixes(&driver->drive->fixes, &shift->fixer, queue, count));

    tsg_driven_trip *trips = driver->trips + first;
    size_t total = 0;
    for (int i = 0; i < count; i++)
        total += trips[i].count = tsg_errand_point_count(&shift->errands[i], driver->options.step_s);
    TSG_RESERVE(driver->arena.context, shift->points, shift->point_capacity, total);
    tsg_timed_point *points = shift->points;
    for (int i = 0; i < count; points += trips[i++].count) {
        const tsg_errand *errand = &shift->errands[i];
        tsg_errand_points(&driver->drive->roads, errand, driver->options.step_s, (float)driver->options.noise, points);
        trips[i].points = points;
        trips[i].week_time_s = errand->week_time_s;
    }
    return NN_OK;
}

static void shift_task(void *data, int64_t index, int thread)
{
    const order *o = data;
    const size_t first = (size_t)index * tsg_shift_trips;
    const size_t left = o->count - first;
    tsg_shift *shift = &o->driver->shifts[index];
    shift->linker.search = o->driver->searches[thread];
    shift->status = work_shift(o, shift, first, left < tsg_shift_trips ? (int)left : tsg_shift_trips);
    o->driver->searches[thread] = shift->linker.search;
}

static void stock_task(void *data, int64_t part, int thread)
{
    const tsg_driver *driver = data;
    tsg_shift *shift = &driver->shifts[thread];
    if (shift->status == NN_OK)
        shift->status =
            tsg_stock_draw(&shift->source, tsg_random_key(driver->options.seed, "stock"), (int)part, driver->stock);
}

static nn_status run_tasks(tsg_driver *driver, int64_t count, void (*task)(void *, int64_t, int), void *data)
{
    for (int s = 0; s < driver->shift_count; s++)
        driver->shifts[s].status = NN_OK;
    nn_parallel(driver->arena.context, count, task, data);
    for (int s = 0; s < driver->shift_count; s++)
        NN_TRY(driver->shifts[s].status);
    return NN_OK;
}

static nn_status draw_stock(tsg_driver *driver)
{
    for (int s = 0; s < driver->shift_count; s++)
        TSG_TAKE(&driver->arena, driver->shifts[s].scratch, tsg_stock_size);
    TSG_TAKE(&driver->arena, driver->stock, 1);
    const nn_status status = run_tasks(driver, tsg_stock_parts, stock_task, driver);
    if (status != NN_OK)
        driver->stock = nullptr;
    return status;
}

nn_status tsg_driver_make(tsg_driver *driver, uint64_t first_trip, const tsg_wish wishes[], size_t count,
                          const tsg_driven_trip **trips)
{
    for (size_t i = 0; wishes && !driver->stock && i < count; i++)
        if (!is_open(&wishes[i]))
            NN_TRY(draw_stock(driver));
    *trips = driver->trips;
    const size_t shifts = (count + tsg_shift_trips - 1) / tsg_shift_trips;
    return run_tasks(driver, (int64_t)shifts, shift_task, &(order){driver, first_trip, wishes, count});
}
