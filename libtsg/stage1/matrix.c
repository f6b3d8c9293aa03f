#include "stage1/matrix.h"

#include "grid/track.h"

#include <math.h>
#include <string.h>

/* A cell that counts is never left at 0, which means that the trip is not there. */
static constexpr float shortest_dwell_s = 1;

size_t tsg_matrix_size(const tsg_stage1_settings *settings)
{
    return (size_t)settings->grid * (size_t)settings->grid * (size_t)tsg_matrix_channels(settings);
}

/* The generator scales a cell's levels by its presence, and this undoes that. */
static float dwell_in_cell_s(const tsg_stage1_settings *settings, const float levels[])
{
    float share = 0;
    for (int visit = 1; visit <= settings->visits && levels[0] > 0; visit++) {
        const float level = fminf(1, levels[visit] / levels[0]);
        share += level * level;
    }
    return fmaxf(shortest_dwell_s, share * (float)settings->longest_dwell_s);
}

void tsg_matrix_decode(const tsg_stage1_settings *settings, const float levels[], float dwell_s[])
{
    const size_t channels = (size_t)tsg_matrix_channels(settings);
    const size_t cells = tsg_matrix_size(settings) / channels;
    size_t highest = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        const float presence = levels[cell * channels];
        dwell_s[cell] = presence > settings->threshold ? dwell_in_cell_s(settings, &levels[cell * channels]) : 0;
        if (presence > levels[highest * channels])
            highest = cell;
    }
    dwell_s[highest] = dwell_in_cell_s(settings, &levels[highest * channels]);
}

/* `sums_s` is a whole matrix of zeros, and is left so. */
static nn_status add_matrix(nn_context *context, const tsg_stage1_settings *settings, const tsg_grid *grid,
                            const tsg_track *track, float sums_s[], tsg_matrices *matrices)
{
    const size_t start = matrices->starts[matrices->count];
    NN_TRY(nn_reserve(context, (void *)&matrices->values, &matrices->value_capacity,
                      start + (size_t)track->passage_count, sizeof *matrices->values));
    size_t end = start;
    for (int i = 0; i < track->passage_count; i++) {
        const tsg_visit visit = track->passages[i].visit;
        if (visit.dwell_s == 0)
            continue;
        /* The cell's first free channel after its presence, or else its last. */
        int index = tsg_cell_index(grid, visit.cell) * tsg_matrix_channels(settings) + 1;
        for (int earlier = 1; earlier < settings->visits && sums_s[index] > 0; earlier++)
            index++;
        if (sums_s[index] == 0)
            matrices->values[end++].index = index;
        sums_s[index] += visit.dwell_s;
    }
    for (size_t i = start; i < end; i++) {
        tsg_matrix_value *value = &matrices->values[i];
        value->level = sqrtf(fminf(1, sums_s[value->index] / (float)settings->longest_dwell_s));
        sums_s[value->index] = 0;
    }
    if (end > start)
        matrices->starts[++matrices->count] = end;
    return NN_OK;
}

nn_status tsg_matrices_make(nn_context *context, const tsg_stage1_settings *settings, const tsg_grid *grid,
                            const tsg_trips *trips, tsg_matrices *matrices)
{
    matrices->starts = nn_alloc(context, tsg_trips_count(trips) + 1, sizeof *matrices->starts);
    float *sums_s = nn_alloc(context, tsg_matrix_size(settings), sizeof *sums_s);
    nn_status status = matrices->starts && sums_s ? NN_OK : NN_ERROR_MEMORY;
    tsg_track track = {};
    for (size_t b = 0; b < tsg_trips_block_count(trips) && status == NN_OK; b++) {
        const tsg_trip_block block = tsg_trips_block(trips, b);
        for (size_t i = 0; i < block.count && status == NN_OK; i++) {
            status = tsg_track_make(context, grid, &block.trips[i], &track);
            if (status == NN_OK)
                status = add_matrix(context, settings, grid, &track, sums_s, matrices);
        }
    }
    tsg_track_free(context, &track);
    nn_free(context, sums_s);
    return status;
}

void tsg_matrices_free(nn_context *context, tsg_matrices *matrices)
{
    nn_free(context, matrices->values);
    nn_free(context, matrices->starts);
    *matrices = (tsg_matrices){};
}

void tsg_matrices_unpack(const tsg_stage1_settings *settings, const tsg_matrices *matrices, size_t which,
                         float levels[])
{
    memset(levels, 0, tsg_matrix_size(settings) * sizeof *levels);
    for (size_t i = matrices->starts[which]; i < matrices->starts[which + 1]; i++) {
        const tsg_matrix_value value = matrices->values[i];
        levels[value.index] = value.level;
        levels[value.index - value.index % tsg_matrix_channels(settings)] = 1; /* The cell's presence. */
    }
}
