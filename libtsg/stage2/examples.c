#include "stage2/examples.h"

#include "grid/track.h"
#include "stage2/traffic.h"

#include <math.h>
#include <string.h>

/* A longer path is a loop or a search for a place. Its ends do not tell its shape, and the link never asks for one. */
static constexpr float longest_detour = 2;
/* Added to that length, for the wandering of a receiver that stands still. */
static constexpr float wandering_m = 50;

typedef struct collector {
    nn_context *context;
    const tsg_grid *grid;
    const tsg_raster *traffic;
    tsg_examples *examples;
    tsg_track track;
    tsg_point *line; /* One passage, from its entry to its exit. */
    size_t line_capacity;
} collector;

static size_t values_in_path(const tsg_examples *examples)
{
    return 2 + 2 * (size_t)examples->points;
}

/* Writes the path of `c->line` to `values`. False if it is not one to learn from. */
static bool encode_line(const collector *c, tsg_cell cell, int count, int16_t values[])
{
    const float length_m = tsg_path_length_m(c->line, count);
    const float chord_m = tsg_path_length_m((tsg_point[]){c->line[0], c->line[count - 1]}, 2);
    if (length_m > longest_detour * chord_m + wandering_m)
        return false;
    *values++ = (int16_t)cell.column;
    *values++ = (int16_t)cell.row;
    tsg_path_cursor cursor = {.points = c->line, .count = count};
    for (int i = 0; i < c->examples->points; i++) {
        const tsg_point point = tsg_path_advance(&cursor, length_m * (float)i / (float)(c->examples->points - 1));
        if (!tsg_traffic_supports(c->traffic, &c->grid->frame, point))
            return false;
        const tsg_cell_point in_cell = tsg_to_cell(c->grid, cell, point);
        *values++ = (int16_t)(in_cell.x * INT16_MAX);
        *values++ = (int16_t)(in_cell.y * INT16_MAX);
    }
    return true;
}

static nn_status add_passage(collector *c, const tsg_passage *passage)
{
    const int count = passage->count + 2;
    NN_TRY(nn_reserve(c->context, (void *)&c->line, &c->line_capacity, (size_t)count, sizeof *c->line));
    c->line[0] = passage->entry;
    memcpy(&c->line[1], &c->track.points[passage->first], (size_t)passage->count * sizeof *c->line);
    c->line[count - 1] = passage->exit;

    tsg_examples *e = c->examples;
    NN_TRY(nn_reserve(c->context, (void *)&e->values, &e->capacity, e->count + 1, values_in_path(e) * sizeof(int16_t)));
    if (encode_line(c, passage->visit.cell, count, &e->values[e->count * values_in_path(e)]))
        e->count++;
    return NN_OK;
}

static nn_status add_trips(collector *c, const tsg_trips *trips)
{
    for (size_t b = 0; b < tsg_trips_block_count(trips); b++) {
        const tsg_trip_block block = tsg_trips_block(trips, b);
        for (size_t i = 0; i < block.count; i++) {
            NN_TRY(tsg_track_make(c->context, c->grid, &block.trips[i], &c->track));
            for (int p = 0; p < c->track.passage_count; p++)
                NN_TRY(add_passage(c, &c->track.passages[p]));
        }
    }
    return NN_OK;
}

nn_status tsg_examples_collect(nn_context *context, const tsg_grid *grid, const tsg_trips *trips,
                               const tsg_raster *traffic, int points, tsg_examples *examples)
{
    *examples = (tsg_examples){.points = points};
    collector c = {.context = context, .grid = grid, .traffic = traffic, .examples = examples};
    const nn_status status = add_trips(&c, trips);
    tsg_track_free(context, &c.track);
    nn_free(context, c.line);
    if (status == NN_OK && examples->count == 0)
        return nn_fail(context, NN_ERROR_DATA,
                       "no stretch of road is shared by enough vehicles to learn from it without giving one away; "
                       "train on more trips, or lower --min-support");
    return status;
}

tsg_cell tsg_examples_draw(const tsg_examples *examples, tsg_random *random, tsg_cell_point path[])
{
    const int16_t *values = &examples->values[tsg_random_below(random, examples->count) * values_in_path(examples)];
    const bool backwards = tsg_random_below(random, 2);
    for (int i = 0; i < examples->points; i++) {
        const int16_t *in_cell = &values[2 + 2 * i];
        path[backwards ? examples->points - 1 - i : i] =
            (tsg_cell_point){(float)in_cell[0] / INT16_MAX, (float)in_cell[1] / INT16_MAX};
    }
    return (tsg_cell){values[0], values[1]};
}
