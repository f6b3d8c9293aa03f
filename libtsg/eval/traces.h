/* Looks in trips for traces of the training trips: copies, pieces, ends, departures and places. */
#pragma once

#include "eval/departures.h"
#include "eval/likeness.h"
#include "eval/pieces.h"
#include "eval/places.h"

typedef enum tsg_trace {
    /* Among the trips that count, and in one direction, as the published scores are. */
    TSG_NEAR_ROUTE,
    TSG_NEAR_PIECE,
    /* Among all trips, in either direction. */
    TSG_EXACT_COPY,
    TSG_CLOSE_COPY,
    TSG_SAME_ROUTE,
    TSG_SAME_PIECE,
    TSG_SAME_ENDS,
    TSG_SAME_SECOND, /* These two are the excess over what the same trips meet if they depart a little later. */
    TSG_SAME_START,
    TSG_RARE_END,
    TSG_HAUNTED_END,
    TSG_TRACE_COUNT
} tsg_trace;

/* The others only describe, and have no limit. */
static inline bool tsg_is_privacy_check(tsg_trace trace)
{
    return trace >= TSG_EXACT_COPY;
}

/* What is known of the training trips. */
typedef struct tsg_dossier {
    tsg_arena arena;
    tsg_gallery galleries[TSG_LIKENESS_COUNT];
    tsg_piece_index pieces;
    tsg_places places; /* Empty if the trips have no vehicles. */
    tsg_departures departures;
    tsg_courses all;
} tsg_dossier;

/* Close it even if this fails. */
[[nodiscard]] nn_status tsg_dossier_open(nn_context *context, const tsg_gauge *gauge, const tsg_course_set *train,
                                         const tsg_eval_options *options, tsg_dossier *dossier);
void tsg_dossier_close(tsg_dossier *dossier);

typedef struct tsg_findings {
    double shares[TSG_TRACE_COUNT];
    double chances[TSG_TRACE_COUNT]; /* What was taken off an excess. */
    double pieces_per_trip;
    double median_m; /* To the nearest training route, like the first two traces. */
} tsg_findings;

/* Those of the first two traces come from the first `scored_count` courses that count. */
[[nodiscard]] nn_status tsg_find_traces(nn_context *context, const tsg_dossier *dossier, tsg_courses courses,
                                        size_t scored_count, tsg_findings *findings);
