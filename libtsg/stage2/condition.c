#include "stage2/condition.h"

#include "link/borders.h"
#include "train/random.h"

#include <math.h>
#include <string.h>

static constexpr size_t cell_area = (size_t)tsg_cell_pixels * tsg_cell_pixels;
static constexpr int end_values = 4;
static constexpr int chord_values = 5; /* Along, across and length. */

/* The view's width in chord lengths. A path around one right angle strays half a chord to the side. */
static constexpr float view_width = 1.2F;
/* F is mostly near 0. This gain gives it a spread like that of the other inputs. */
static constexpr float level_per_byte = 4.0F / UINT8_MAX;

static size_t view_size(const tsg_stage2_settings *s)
{
    return (size_t)s->view_along * (size_t)s->view_across;
}

tsg_condition tsg_condition_inputs(nn_graph *g, const tsg_stage2_settings *settings, int batch)
{
    const nn_value chords = nn_input(g, "chords", NN_SHAPE(batch, chord_values));
    return (tsg_condition){.roads = nn_input(g, "cells", NN_SHAPE(batch, tsg_cell_pixels, tsg_cell_pixels, 1)),
                           .view = nn_input(g, "views", NN_SHAPE(batch, (int64_t)view_size(settings))),
                           .ends = nn_input(g, "ends", NN_SHAPE(batch, end_values)),
                           .along = nn_slice(g, chords, 1, 0, 2),
                           .across = nn_slice(g, chords, 1, 2, 2),
                           .length = nn_slice(g, chords, 1, 4, 1),
                           .noise = nn_input(g, "noise", NN_SHAPE(batch, settings->noise))};
}

nn_status tsg_conditions_open(nn_context *context, const tsg_stage2_settings *settings, const tsg_raster *roads,
                              int batch, tsg_conditions *conditions)
{
    const size_t column_bytes = (size_t)batch * sizeof(float);
    const tsg_conditions c = {.settings = settings,
                              .roads = roads,
                              .batch = batch,
                              .cells = nn_alloc(context, cell_area, column_bytes),
                              .views = nn_alloc(context, view_size(settings), column_bytes),
                              .ends = nn_alloc(context, end_values, column_bytes),
                              .chords = nn_alloc(context, chord_values, column_bytes),
                              .noise = nn_alloc(context, (size_t)settings->noise, column_bytes)};
    *conditions = c;
    return c.cells && c.views && c.ends && c.chords && c.noise ? NN_OK : NN_ERROR_MEMORY;
}

void tsg_conditions_close(nn_context *context, tsg_conditions *conditions)
{
    nn_free(context, conditions->cells);
    nn_free(context, conditions->views);
    nn_free(context, conditions->ends);
    nn_free(context, conditions->chords);
    nn_free(context, conditions->noise);
    *conditions = (tsg_conditions){};
}

static void copy_cell(const tsg_raster *roads, tsg_cell cell, float *restrict levels)
{
    for (int y = 0; y < tsg_cell_pixels; y++) {
        const int first = (cell.row * tsg_cell_pixels + y) * roads->width + cell.column * tsg_cell_pixels;
        const uint8_t *restrict bytes = &roads->pixels[first];
        for (int x = 0; x < tsg_cell_pixels; x++)
            levels[y * tsg_cell_pixels + x] = bytes[x] * level_per_byte;
    }
}

/* Bilinear. The spot may lie in another cell, and beyond the frame there are no roads. */
static float level_at(const tsg_raster *roads, tsg_cell cell, tsg_spot spot)
{
    const float x = ((float)cell.column + (spot.x + 1) / 2) * tsg_cell_pixels - 0.5F;
    const float y = ((float)cell.row + (spot.y + 1) / 2) * tsg_cell_pixels - 0.5F;
    if (x < 0 || y < 0 || x >= (float)(roads->width - 1) || y >= (float)(roads->height - 1))
        return 0;
    const uint8_t *low = &roads->pixels[(int)y * roads->width + (int)x];
    const uint8_t *high = low + roads->width;
    const float east = x - (float)(int)x;
    const float north = y - (float)(int)y;
    const float below = low[0] + east * (low[1] - low[0]);
    const float above = high[0] + east * (high[1] - high[0]);
    return (below + north * (above - below)) * level_per_byte;
}

static void sample_view(const tsg_conditions *c, tsg_cell cell, tsg_spot entry, tsg_spot chord, float levels[])
{
    const tsg_stage2_settings *s = c->settings;
    for (int i = 0; i < s->view_along; i++)
        for (int j = 0; j < s->view_across; j++) {
            const float ahead = ((float)i + 0.5F) / (float)s->view_along;
            const float aside = (((float)j + 0.5F) / (float)s->view_across - 0.5F) * view_width;
            const tsg_spot spot = {entry.x + ahead * chord.x - aside * chord.y,
                                   entry.y + ahead * chord.y + aside * chord.x};
            *levels++ = level_at(c->roads, cell, spot);
        }
}

void tsg_conditions_set(const tsg_conditions *conditions, int row, tsg_cell cell, tsg_spot entry, tsg_spot exit,
                        uint64_t key)
{
    const tsg_stage2_settings *s = conditions->settings;
    const size_t i = (size_t)row;
    const tsg_spot chord = {exit.x - entry.x, exit.y - entry.y};
    const float length = sqrtf(chord.x * chord.x + chord.y * chord.y);
    const tsg_spot along = length > 0 ? (tsg_spot){chord.x / length, chord.y / length} : (tsg_spot){1, 0};
    const float ends[end_values] = {entry.x, entry.y, exit.x, exit.y};
    const float chords[chord_values] = {along.x, along.y, -along.y, along.x, length};
    memcpy(&conditions->ends[i * end_values], ends, sizeof ends);
    memcpy(&conditions->chords[i * chord_values], chords, sizeof chords);

    tsg_random random = {.key = key};
    for (int j = 0; j < s->noise; j++)
        conditions->noise[row * s->noise + j] = (float)(2 * tsg_random_unit(&random) - 1);
    if (s->use_encoder) {
        copy_cell(conditions->roads, cell, &conditions->cells[i * cell_area]);
        sample_view(conditions, cell, entry, chord, &conditions->views[i * view_size(s)]);
    }
}

nn_status tsg_conditions_write(const tsg_conditions *conditions, nn_workspace *workspace)
{
    const size_t batch = (size_t)conditions->batch;
    NN_TRY(nn_write(workspace, "cells", conditions->cells, batch * cell_area));
    NN_TRY(nn_write(workspace, "views", conditions->views, batch * view_size(conditions->settings)));
    NN_TRY(nn_write(workspace, "ends", conditions->ends, batch * end_values));
    NN_TRY(nn_write(workspace, "chords", conditions->chords, batch * chord_values));
    return nn_write(workspace, "noise", conditions->noise, batch * (size_t)conditions->settings->noise);
}
