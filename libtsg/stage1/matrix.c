#include "stage1/matrix.h"

#include "grid/track.h"

#include <math.h>
#include <string.h>

/* The scale is linear below this and logarithmic above, so clipped corners do not take up most of it. */
static constexpr float knee_s = 10;
/* What a level in the upper half of the gap stands for. */
static constexpr float shortest_dwell_s = 1;

static float log_span(const tsg_stage1_settings *settings)
{
    return log1pf((float)settings->longest_dwell_s / knee_s);
}

float tsg_dwell_to_level(const tsg_stage1_settings *settings, float dwell_s)
{
    const float low = (float)settings->visited_level;
    return low + (1 - low) * fminf(1, log1pf(dwell_s / knee_s) / log_span(settings));
}

float tsg_level_to_dwell(const tsg_stage1_settings *settings, float level)
{
    const float low = (float)settings->visited_level;
    if (level > low / 2)
        return fmaxf(shortest_dwell_s, knee_s * expm1f((fminf(level, 1) - low) / (1 - low) * log_span(settings)));
    return 0;
}

size_t tsg_matrix_size(const tsg_stage1_settings *settings)
{
    return (size_t)settings->grid * (size_t)settings->grid * (size_t)settings->channels;
}

void tsg_matrix_decode(const tsg_stage1_settings *settings, const float levels[], float dwell_s[])
{
    const size_t channels = (size_t)settings->channels;
    const size_t cells = tsg_matrix_size(settings) / channels;
    size_t highest = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        const float *visits = &levels[cell * channels];
        dwell_s[cell] = tsg_level_to_dwell(settings, visits[0]);
        for (size_t later = 1; later < channels && dwell_s[cell] > 0; later++)
            dwell_s[cell] += tsg_level_to_dwell(settings, visits[later]);
        if (visits[0] > levels[highest * channels])
            highest = cell;
    }
    dwell_s[highest] = fmaxf(dwell_s[highest], shortest_dwell_s);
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
        int index = tsg_cell_index(grid, visit.cell) * settings->channels;
        for (int channel = 1; channel < settings->channels && sums_s[index] > 0; channel++)
            index++;
        if (sums_s[index] == 0)
            matrices->values[end++].index = index;
        sums_s[index] += visit.dwell_s;
    }
    for (size_t i = start; i < end; i++) {
        tsg_matrix_value *value = &matrices->values[i];
        value->level = tsg_dwell_to_level(settings, sums_s[value->index]);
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
    for (size_t i = matrices->starts[which]; i < matrices->starts[which + 1]; i++)
        levels[matrices->values[i].index] = matrices->values[i].level;
}
