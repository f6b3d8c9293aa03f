/* A trip as both stages see it: interpolated to even steps (section 4.1), and cut where it crosses the grid. */
#pragma once

#include "grid/grid.h"
#include "trips/store.h"

constexpr float tsg_track_step_s = 3;

/* The part of a track within one cell. A border is crossed on the straight line between two points, so a passage that
 * only clips a corner may hold no point, and a cell that is left shares a side with the one that is entered. */
typedef struct tsg_passage {
    tsg_visit visit;
    tsg_point entry, exit;
    bool enters, leaves; /* Whether these lie on the border. If not, the trip or a gap in it starts or ends there. */
    int first, count;    /* Its points in the track. */
    float lead_s;        /* From the entry to point `first`. */
} tsg_passage;

/* Start from all zeros, use it for one trip after another, and free it once. */
typedef struct tsg_track {
    tsg_point *points; /* tsg_track_step_s apart within a passage, and inside the frame. */
    tsg_passage *passages;
    int point_count, passage_count;
    size_t point_capacity, passage_capacity;
} tsg_track;

/* The cubic runs through every fix. Nothing is interpolated across a long gap or an impossible jump, and each piece
 * between those that is shorter than one step is left out: a track may be empty. */
[[nodiscard]] nn_status tsg_track_make(nn_context *context, const tsg_grid *grid, const tsg_stored_trip *trip,
                                       tsg_track *track);
void tsg_track_free(nn_context *context, tsg_track *track);
