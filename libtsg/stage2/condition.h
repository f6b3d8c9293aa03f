/* What the generator is given for each cell: the road feature C = F, the entry, the exit and the noise z.
 * The chord is the straight line from the entry to the exit. B is the size of the batch. */
#pragma once

#include "map/raster.h"
#include "stage2/path.h"
#include "stage2/settings.h"

typedef struct tsg_condition {
    nn_value roads;         /* (B, P, P, 1): F within the cell, where P is tsg_cell_pixels. */
    nn_value view;          /* (B, view_along × view_across): F again, on a lattice that is laid along the chord. */
    nn_value ends;          /* (B, 4): the entry and the exit. */
    nn_value along, across; /* (B, 2): unit vectors, along the chord and to its left. */
    nn_value length;        /* (B, 1): of the chord. */
    nn_value noise;         /* (B, noise) */
} tsg_condition;

/* Adds the inputs that tsg_conditions_write() fills. */
tsg_condition tsg_condition_inputs(nn_graph *g, const tsg_stage2_settings *settings, int batch);

/* The values of those inputs. */
typedef struct tsg_conditions {
    const tsg_stage2_settings *settings;
    const tsg_raster *roads;
    int batch;
    float *cells, *views, *ends, *chords, *noise;
} tsg_conditions;

/* They start as zeros. Close them even if this fails. */
[[nodiscard]] nn_status tsg_conditions_open(nn_context *context, const tsg_stage2_settings *settings,
                                            const tsg_raster *roads, int batch, tsg_conditions *conditions);
void tsg_conditions_close(nn_context *context, tsg_conditions *conditions);

/* The noise depends on `key` alone. */
void tsg_conditions_set(const tsg_conditions *conditions, int row, tsg_cell cell, tsg_spot entry, tsg_spot exit,
                        uint64_t key);
[[nodiscard]] nn_status tsg_conditions_write(const tsg_conditions *conditions, nn_workspace *workspace);
