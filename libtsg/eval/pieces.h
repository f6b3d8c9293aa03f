/* Pieces of trips: five points about 45 s apart that get 300 m or further. Trimming and splicing do not hide a copy
 * from a search for them. */
#pragma once

#include "eval/courses.h"

typedef struct tsg_piece_index {
    const tsg_point *points; /* Of the set. */
    ptrdiff_t stride;        /* Steps between a piece's points. */
    uint32_t mask;
    _Atomic uint32_t *first; /* The entries of bucket b run from first[b] up to first[b + 1]. */
    struct tsg_piece *entries;
} tsg_piece_index;

[[nodiscard]] nn_status tsg_pieces_open(tsg_arena *arena, const char *stage, const tsg_gauge *gauge,
                                        const tsg_course_set *set, tsg_piece_index *index);

/* Of a course's pieces, how many lie within 10 m of one in the index, as a root mean square. */
typedef struct tsg_piece_counts {
    int all;
    int on_counting; /* On a trip that counts, in the same direction. */
    int on_any;      /* On any trip, in either direction. */
} tsg_piece_counts;

tsg_piece_counts tsg_pieces_find(const tsg_piece_index *index, const tsg_course *course);
