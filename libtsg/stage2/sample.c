/* A trained stage 2: opening it, and running its generator on the visits of many trips together. */
#include "stage2/generator.h"
#include "stage2/timing.h"
#include "train/network.h"
#include "train/random.h"

#include <math.h>
#include <string.h>

/* Visits in one run: enough for fast products, and few enough for the cache. */
static constexpr int batch = 64;
/* Points keep this far inside the frame, so that they are still inside it once written as rounded degrees. */
static constexpr float frame_margin_m = 0.25F;

struct tsg_stage2 {
    nn_context *context;
    tsg_grid grid;
    tsg_stage2_settings settings;
    tsg_raster roads;
    nn_store *store;
    tsg_sequence sequence; /* That the program makes. */
    nn_program *program;
};

static void build_sampling(nn_graph *g, const void *data)
{
    const tsg_stage2 *stage = data;
    const tsg_condition condition = tsg_condition_input(g, "conditions", &stage->settings, batch);
    nn_output(g, "paths", tsg_stage2_generate(g, &stage->settings, &condition, (nn_value){}, stage->sequence));
}

static nn_status load(tsg_stage2 *stage, const nn_archive *archive)
{
    const int side = stage->grid.side * tsg_cell_pixels;
    nn_entry roads;
    NN_TRY(nn_archive_find(archive, TSG_STAGE2_ROADS, NN_U8, &roads));
    if (!nn_shape_equal(roads.shape, NN_SHAPE(side, side)))
        return nn_fail(stage->context, NN_ERROR_DATA, "its road feature is not %d by %d pixels", side, side);
    stage->roads = (tsg_raster){side, side, 1, nn_resize(stage->context, nullptr, (size_t)side, (size_t)side)};
    if (!stage->roads.pixels)
        return NN_ERROR_MEMORY;
    memcpy(stage->roads.pixels, roads.data, (size_t)side * (size_t)side);

    NN_TRY(nn_store_create(stage->context, nn_context_device(stage->context), 0, &stage->store));
    NN_TRY(nn_store_import(stage->store, TSG_STAGE2_GENERATOR, archive));
    nn_store_seal(stage->store);
    return tsg_compile(stage->store, build_sampling, stage, &stage->program);
}

nn_status tsg_stage2_open(nn_context *context, const tsg_grid *grid, const tsg_stage2_settings *settings,
                          const nn_archive *archive, tsg_stage2 **stage)
{
    *stage = nullptr;
    tsg_stage2 *made = nn_alloc(context, 1, sizeof *made);
    if (!made)
        return NN_ERROR_MEMORY;
    *made = (tsg_stage2){.context = context, .grid = *grid, .settings = *settings};
    const nn_status status = load(made, archive);
    if (status == NN_OK)
        *stage = made;
    else
        tsg_stage2_close(made);
    return status;
}

void tsg_stage2_close(tsg_stage2 *stage)
{
    if (!stage)
        return;
    nn_program_destroy(stage->program);
    nn_store_destroy(stage->store);
    nn_free(stage->context, stage->roads.pixels);
    nn_free(stage->context, stage);
}

const tsg_raster *tsg_stage2_roads(const tsg_stage2 *stage)
{
    return &stage->roads;
}

/* ---- Tracing ---- */

/* What one thread needs. It is made for the thread's first batch. */
typedef struct worker {
    nn_workspace *workspace;
    float *conditions;
    nn_status status;
} worker;

typedef struct tracing {
    const tsg_stage2 *stage;
    tsg_crossing *crossings; /* One for each visit of each trip. */
    size_t crossing_count;
    tsg_point *paths; /* (crossing_count, T) */
    worker *workers;
} tracing;

static tsg_point inside_frame(const tsg_frame *frame, tsg_point point)
{
    return (tsg_point){fmaxf(frame_margin_m, fminf(point.x_m, (float)frame->width_m - frame_margin_m)),
                       fmaxf(frame_margin_m, fminf(point.y_m, (float)frame->height_m - frame_margin_m))};
}

/* The last batch may be short. Its other rows keep their old values, and no row's result depends on another. */
static nn_status run_batch(const tracing *t, size_t first, worker *w)
{
    const tsg_stage2 *stage = t->stage;
    const tsg_grid *grid = &stage->grid;
    const size_t size = tsg_condition_size(&stage->settings);
    if (!w->workspace) {
        NN_TRY(nn_workspace_create(stage->program, &w->workspace));
        w->conditions = nn_alloc(stage->context, batch * size, sizeof *w->conditions);
        if (!w->conditions)
            return NN_ERROR_MEMORY;
    }
    const tsg_crossing *crossings = &t->crossings[first];
    const int count = t->crossing_count - first < batch ? (int)(t->crossing_count - first) : batch;
    for (int row = 0; row < count; row++)
        tsg_condition_fill(&stage->settings, &stage->roads, crossings[row], &w->conditions[(size_t)row * size]);
    NN_TRY(nn_write(w->workspace, "conditions", w->conditions, batch * size));
    NN_TRY(nn_run(w->workspace, (nn_draw){}));

    const int points = stage->settings.points;
    tsg_cell_point in_cells[batch * tsg_max_path_points];
    NN_TRY(nn_read(w->workspace, "paths", (float *)in_cells, (size_t)points * batch * 2));
    tsg_point *paths = &t->paths[first * (size_t)points];
    for (int i = 0; i < count * points; i++)
        paths[i] = inside_frame(&grid->frame, tsg_from_cell(grid, crossings[i / points].cell, in_cells[i]));
    return NN_OK;
}

static void trace_batch(void *data, int64_t index, int thread)
{
    const tracing *t = data;
    worker *w = &t->workers[thread];
    if (w->status == NN_OK)
        w->status = run_batch(t, (size_t)index * batch, w);
}

static nn_status generate_paths(tracing *t)
{
    nn_context *context = t->stage->context;
    t->workers = nn_alloc(context, (size_t)nn_thread_count(context), sizeof *t->workers);
    if (!t->workers)
        return NN_ERROR_MEMORY;
    nn_parallel(context, (int64_t)((t->crossing_count + batch - 1) / batch), trace_batch, t);
    nn_status status = NN_OK;
    for (worker *w = t->workers; w < t->workers + nn_thread_count(context); w++) {
        status = status == NN_OK ? w->status : status;
        nn_free(context, w->conditions);
        nn_workspace_destroy(w->workspace);
    }
    nn_free(context, t->workers);
    return status;
}

static void list_crossings(const tracing *t, const tsg_itinerary itineraries[], size_t count, uint64_t key,
                           uint64_t first_trip)
{
    const tsg_grid *grid = &t->stage->grid;
    tsg_crossing *next = t->crossings;
    for (size_t i = 0; i < count; i++) {
        const tsg_itinerary trip = itineraries[i];
        const uint64_t trip_key = nn_random_bits(key, first_trip + i);
        for (int v = 0; v < trip.visit_count; v++) {
            const tsg_cell cell = trip.visits[v].cell;
            *next++ = (tsg_crossing){cell, tsg_to_cell(grid, cell, trip.gates[v]),
                                     tsg_to_cell(grid, cell, trip.gates[v + 1]), nn_random_bits(trip_key, (uint64_t)v)};
        }
    }
}

static nn_status trace(tracing *t, const tsg_itinerary itineraries[], size_t count, uint64_t key, uint64_t first_trip,
                       tsg_traces *traces)
{
    nn_context *context = t->stage->context;
    const int points = t->stage->settings.points;
    t->crossings = nn_alloc(context, t->crossing_count, sizeof *t->crossings);
    t->paths = nn_alloc(context, t->crossing_count, (size_t)points * sizeof *t->paths);
    if (!t->crossings || !t->paths)
        return NN_ERROR_MEMORY;
    list_crossings(t, itineraries, count, key, first_trip);
    NN_TRY(generate_paths(t));

    NN_TRY(nn_reserve(context, (void *)&traces->starts, &traces->start_capacity, count + 1, sizeof *traces->starts));
    traces->starts[0] = 0;
    const tsg_point *paths = t->paths;
    for (size_t i = 0; i < count; i++) {
        NN_TRY(tsg_time_trip(context, &itineraries[i], paths, points, i, traces));
        paths += (size_t)itineraries[i].visit_count * (size_t)points;
    }
    return NN_OK;
}

nn_status tsg_stage2_trace(const tsg_stage2 *stage, const tsg_itinerary itineraries[], size_t count, uint64_t seed,
                           uint64_t first_trip, tsg_traces *traces)
{
    tracing t = {.stage = stage};
    for (size_t i = 0; i < count; i++)
        t.crossing_count += (size_t)itineraries[i].visit_count;
    const nn_status status = trace(&t, itineraries, count, tsg_random_key(seed, "paths"), first_trip, traces);
    nn_free(stage->context, t.crossings);
    nn_free(stage->context, t.paths);
    return status;
}

nn_status tsg_stage2_paths(const tsg_stage2 *stage, tsg_sequence sequence, const tsg_itinerary *itinerary,
                           uint64_t seed, uint64_t trip, tsg_point paths[])
{
    tsg_stage2 other = *stage;
    other.sequence = sequence;
    NN_TRY(tsg_compile(other.store, build_sampling, &other, &other.program));
    tracing t = {.stage = &other, .crossing_count = (size_t)itinerary->visit_count};
    t.paths = paths;
    t.crossings = nn_alloc(stage->context, t.crossing_count, sizeof *t.crossings);
    if (t.crossings)
        list_crossings(&t, itinerary, 1, tsg_random_key(seed, "paths"), trip);
    const nn_status status = t.crossings ? generate_paths(&t) : NN_ERROR_MEMORY;
    nn_free(stage->context, t.crossings);
    nn_program_destroy(other.program);
    return status;
}
