/* What the generator is given for each cell: the road feature C = F, the entry, the exit and the noise z.
 * The chord is the straight line from the entry to the exit. B is the size of the batch. */
#pragma once

#include "map/raster.h"
#include "stage2/path.h"
#include "stage2/settings.h"

typedef struct tsg_condition {
    nn_value entry, exit;   /* (B, 2) */
    nn_value along, across; /* (B, 2): unit vectors, along the chord and to its left. */
    nn_value length;        /* (B, 1): of the chord. */
    nn_value noise;         /* (B, noise) */
    nn_value view;          /* (B, view_along × view_across): F on a lattice that is laid along the chord. */
} tsg_condition;

/* The values for one cell. */
size_t tsg_condition_size(const tsg_stage2_settings *settings);

/* Adds an input of `batch` rows of that size. */
tsg_condition tsg_condition_input(nn_graph *g, const char *name, const tsg_stage2_settings *settings, int batch);

/* One way through a cell, for the generator to fill in. */
typedef struct tsg_crossing {
    tsg_cell cell;
    tsg_cell_point entry, exit;
    uint64_t key; /* The noise depends on this alone. */
} tsg_crossing;

/* Writes one row of the input. */
void tsg_condition_fill(const tsg_stage2_settings *settings, const tsg_raster *roads, tsg_crossing crossing,
                        float row[]);

/* F as the networks see it, from a byte of the road feature. It is 0 in the ablation without the encoder. */
static inline float tsg_road_gain(const tsg_stage2_settings *settings)
{
    /* F is mostly near 0. Scaled up to 4, it has a spread like that of the other inputs. */
    return settings->use_encoder ? 4.0F / UINT8_MAX : 0;
}
