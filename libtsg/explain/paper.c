/* A trip of the paper's presets, step by step. */
#include "pipeline/paper.h"
#include "explain/explain.h"
#include "explain/sketch.h"
#include "stage1/matrix.h"
#include "train/arrays.h"

#include <stdcountof.h>

typedef struct story {
    const tsg_grid *grid;
    const tsg_raster *roads;
    float *dwell_s;
    const tsg_itinerary *itinerary;
    int points; /* Of a path. */
    tsg_point *forward, *reverse;
    const tsg_point *trace;
    size_t trace_count;
} story;

static float road_share(const void *data, tsg_point place)
{
    const story *s = data;
    const tsg_frame *frame = &s->grid->frame;
    return tsg_frame_contains(frame, place) ? s->roads->pixels[tsg_frame_cell(frame, place, s->roads->width)] / 255.F
                                            : 0;
}

static float dwell_share(const void *data, tsg_point place)
{
    constexpr float long_s = 300;
    const story *s = data;
    const float dwell_s = s->dwell_s[tsg_cell_index(s->grid, tsg_grid_cell(s->grid, place))];
    return dwell_s > 0 && tsg_frame_contains(&s->grid->frame, place) ? 0.1F + 0.6F * tsg_min(dwell_s / long_s, 1) : 0;
}

static void draw_grid(tsg_sketch *sketch, const tsg_grid *grid)
{
    const tsg_pen pen = {tsg_grey, 1};
    const tsg_point far = {(float)grid->frame.width_m, (float)grid->frame.height_m};
    for (int i = 0; i <= grid->side; i++) {
        const tsg_point corner = tsg_grid_corner(grid, (tsg_cell){i, i});
        tsg_sketch_line(sketch, (tsg_point){corner.x_m, 0}, (tsg_point){corner.x_m, far.y_m}, pen);
        tsg_sketch_line(sketch, (tsg_point){0, corner.y_m}, (tsg_point){far.x_m, corner.y_m}, pen);
    }
}

static void draw_backdrop(tsg_sketch *sketch, const story *s)
{
    tsg_sketch_shade(sketch, tsg_grey, road_share, s);
    draw_grid(sketch, s->grid);
}

static tsg_cell cell_at(const tsg_grid *grid, int index)
{
    return (tsg_cell){index % grid->side, index / grid->side};
}

static void draw_matrix(tsg_sketch *sketch, const void *data)
{
    const story *s = data;
    tsg_sketch_shade(sketch, tsg_orange, dwell_share, s);
    draw_grid(sketch, s->grid);
    for (int i = 0; i < s->grid->side * s->grid->side; i++)
        if (s->dwell_s[i] > 0)
            tsg_sketch_note(sketch, tsg_grid_corner(s->grid, cell_at(s->grid, i)), "%.0f", s->dwell_s[i]);
}

static void draw_link(tsg_sketch *sketch, const void *data)
{
    const story *s = data;
    draw_backdrop(sketch, s);
    tsg_sketch_shade(sketch, tsg_orange, dwell_share, s);
    tsg_sketch_chain(sketch, s->itinerary->gates, (size_t)s->itinerary->visit_count + 1, (tsg_pen){tsg_blue, 9});
    for (int i = 0; i < s->itinerary->visit_count; i++)
        tsg_sketch_note(sketch, tsg_grid_corner(s->grid, s->itinerary->visits[i].cell), "%d", i + 1);
}

static void draw_feature(tsg_sketch *sketch, const void *data)
{
    const story *s = data;
    tsg_sketch_shade(sketch, tsg_ink, road_share, s);
    draw_grid(sketch, s->grid);
}

static void draw_paths(tsg_sketch *sketch, const story *s, const tsg_point paths[], tsg_colour colour)
{
    draw_backdrop(sketch, s);
    tsg_sketch_chain(sketch, paths, (size_t)s->itinerary->visit_count * (size_t)s->points, (tsg_pen){colour, 5});
    for (int i = 0; i <= s->itinerary->visit_count; i++)
        tsg_sketch_dot(sketch, s->itinerary->gates[i], (tsg_pen){tsg_blue, 9});
}

static void draw_forward(tsg_sketch *sketch, const void *data)
{
    draw_paths(sketch, data, ((const story *)data)->forward, tsg_red);
}

static void draw_reverse(tsg_sketch *sketch, const void *data)
{
    draw_paths(sketch, data, ((const story *)data)->reverse, tsg_orange);
}

static void draw_trip(tsg_sketch *sketch, const void *data)
{
    const story *s = data;
    draw_backdrop(sketch, s);
    tsg_sketch_chain(sketch, s->trace, s->trace_count, (tsg_pen){tsg_blue, 5});
    tsg_sketch_note(sketch, s->trace[0], "start");
    tsg_sketch_note(sketch, s->trace[s->trace_count - 1], "end");
}

static const tsg_plate plates[] = {
    {"plan", "Stage 1: the matrix", "The WGAN-GP makes the seconds spent in each cell, with no order.",
     .draw = draw_matrix},
    {"link", "The link: Algorithm 1", "It numbers the cells that it reaches, and draws an entry and an exit for each.",
     .draw = draw_link},
    {"roads", "The encoder's roads", "The road feature F, which it made from the map's picture.", .draw = draw_feature},
    {"forward", "Stage 2: the forward LSTM", "In each cell, it starts at the entry.", .draw = draw_forward},
    {"reverse", "Stage 2: the reverse LSTM",
     "In each cell, it starts at the exit. A model without one shows the forward LSTM.", .draw = draw_reverse},
    {"trip", "The trip", "The blend of both sequences, with a point every 3 s of each cell's time.", .draw = draw_trip},
};

static nn_status explain(tsg_arena *arena, const tsg_paper_batch *batch, size_t slot, const char *folder)
{
    const tsg_settings *settings = &batch->model->settings;
    const tsg_stage2 *stage2 = batch->stages->stage2;
    const tsg_grid *grid = &batch->stages->grid;
    story s = {.grid = grid,
               .roads = tsg_stage2_roads(stage2),
               .itinerary = &batch->itineraries[slot],
               .points = settings->stage2.points,
               .trace = &batch->traces.points[batch->traces.starts[slot]],
               .trace_count = batch->traces.starts[slot + 1] - batch->traces.starts[slot]};
    TSG_TAKE(arena, s.dwell_s, grid->side * grid->side);
    TSG_TAKE(arena, s.forward, s.itinerary->visit_count * s.points);
    TSG_TAKE(arena, s.reverse, s.itinerary->visit_count * s.points);
    tsg_matrix_decode(&settings->stage1, &batch->levels[slot * tsg_matrix_size(&settings->stage1)], s.dwell_s);
    NN_TRY(tsg_stage2_paths(stage2, TSG_FORWARD_ONLY, s.itinerary, batch->seed, batch->first_trip + slot, s.forward));
    NN_TRY(tsg_stage2_paths(stage2, TSG_REVERSE_ONLY, s.itinerary, batch->seed, batch->first_trip + slot, s.reverse));

    tsg_bounds bounds = tsg_no_bounds;
    for (int i = 0; i < grid->side * grid->side; i++) {
        const tsg_cell cell = cell_at(grid, i);
        if (s.dwell_s[i] > 0) {
            tsg_bounds_include(&bounds, tsg_grid_corner(grid, cell));
            tsg_bounds_include(&bounds, tsg_grid_corner(grid, (tsg_cell){cell.column + 1, cell.row + 1}));
        }
    }
    return tsg_draw_plates(batch->model, folder, plates, countof(plates), bounds, &s);
}

nn_status tsg_explain_paper(const tsg_sampler *sampler, size_t slot, const char *folder)
{
    tsg_arena arena = {.context = sampler->model->context};
    const nn_status status = explain(&arena, sampler->maker, slot, folder);
    tsg_arena_free(&arena);
    return status;
}
