#include "stage2/condition.h"

#include "link/borders.h"
#include "train/random.h"

#include <math.h>
#include <string.h>

/* The view's width in chord lengths. A path around one right angle strays half a chord to the side. */
static constexpr float view_width = 1.2F;

/* A row is this, then the noise, and then the view. */
typedef struct chord {
    tsg_cell_point entry, exit, along, across;
    float length;
} chord;

static constexpr int chord_values = sizeof(chord) / sizeof(float);

size_t tsg_condition_size(const tsg_stage2_settings *settings)
{
    const int size = chord_values + settings->noise + settings->view_along * settings->view_across;
    return (size_t)size;
}

#define COLUMN_OF(field) (offsetof(chord, field) / sizeof(float))

tsg_condition tsg_condition_input(nn_graph *g, const char *name, const tsg_stage2_settings *settings, int batch)
{
    const int64_t size = (int64_t)tsg_condition_size(settings);
    const int view_start = chord_values + settings->noise;
    const nn_value rows = nn_input(g, name, NN_SHAPE(batch, size));
    return (tsg_condition){.entry = nn_slice(g, rows, 1, COLUMN_OF(entry), 2),
                           .exit = nn_slice(g, rows, 1, COLUMN_OF(exit), 2),
                           .along = nn_slice(g, rows, 1, COLUMN_OF(along), 2),
                           .across = nn_slice(g, rows, 1, COLUMN_OF(across), 2),
                           .length = nn_slice(g, rows, 1, COLUMN_OF(length), 1),
                           .noise = nn_slice(g, rows, 1, chord_values, settings->noise),
                           .view = nn_slice(g, rows, 1, view_start, size - view_start)};
}

static chord chord_between(tsg_cell_point entry, tsg_cell_point exit)
{
    const tsg_cell_point way = {exit.x - entry.x, exit.y - entry.y};
    const float length = sqrtf(way.x * way.x + way.y * way.y);
    const tsg_cell_point along = length > 0 ? (tsg_cell_point){way.x / length, way.y / length} : (tsg_cell_point){1, 0};
    return (chord){entry, exit, along, {-along.y, along.x}, length};
}

/* Bilinear. The point may lie in another cell, and beyond the frame there are no roads. */
static float level_at(const tsg_raster *roads, tsg_cell cell, tsg_cell_point point)
{
    const float x = ((float)cell.column + (point.x + 1) / 2) * tsg_cell_pixels - 0.5F;
    const float y = ((float)cell.row + (point.y + 1) / 2) * tsg_cell_pixels - 0.5F;
    if (x < 0 || y < 0 || x >= (float)(roads->width - 1) || y >= (float)(roads->height - 1))
        return 0;
    const uint8_t *low = &roads->pixels[(int)y * roads->width + (int)x];
    const uint8_t *high = low + roads->width;
    const float east = x - (float)(int)x;
    const float north = y - (float)(int)y;
    const float below = low[0] + east * (low[1] - low[0]);
    const float above = high[0] + east * (high[1] - high[0]);
    return below + north * (above - below);
}

void tsg_condition_fill(const tsg_stage2_settings *settings, const tsg_raster *roads, tsg_crossing crossing,
                        float row[])
{
    const chord c = chord_between(crossing.entry, crossing.exit);
    memcpy(row, &c, sizeof c);
    row += chord_values;

    tsg_random random = {.key = crossing.key};
    for (int i = 0; i < settings->noise; i++)
        *row++ = (float)(2 * tsg_random_unit(&random) - 1);

    const float gain = tsg_road_gain(settings);
    const float step_ahead = c.length / (float)settings->view_along;
    const float step_aside = c.length * view_width / (float)settings->view_across;
    for (int i = 0; i < settings->view_along; i++)
        for (int j = 0; j < settings->view_across; j++) {
            const float ahead = ((float)i + 0.5F) * step_ahead;
            const float aside = ((float)j - (float)(settings->view_across - 1) / 2) * step_aside;
            const tsg_cell_point point = {c.entry.x + ahead * c.along.x + aside * c.across.x,
                                          c.entry.y + ahead * c.along.y + aside * c.across.y};
            *row++ = gain * level_at(roads, crossing.cell, point);
        }
}
