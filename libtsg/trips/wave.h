/* Pieces of the input that are read ahead, on all threads and ranks, each into a builder of its own. */
#pragma once

#include "trips/reader.h"

/* What became of a piece. It holds no pointer, so it can be sent to another rank. */
typedef struct tsg_piece_report {
    bool is_sound; /* It was read without an error, and with one layout. */
    int64_t first_offset, end_offset, line_count;
    tsg_findings found;
} tsg_piece_report;

typedef struct tsg_piece {
    const char *path;
    uint32_t file_number;
    int64_t start, end; /* It has the rows that start in this part of a table. Both are 0 for a whole file. */
    tsg_piece_report report;
    tsg_builder *builder;
    nn_status status; /* Only what ends all reading: a lack of memory, or a wish to stop. */
} tsg_piece;

/* Set `main` and zero the rest. */
typedef struct tsg_wave {
    const tsg_intake *main; /* Its options are the pieces'. */
    tsg_piece *pieces;
    int count;
    size_t capacity;
    tsg_share ours;
    tsg_trip_reader *readers; /* For each thread. */
} tsg_wave;

[[nodiscard]] nn_status tsg_wave_add(tsg_wave *wave, const char *path, uint32_t file_number, int64_t start,
                                     int64_t end);
/* Every rank then has every piece's report, and its builder if it is sound. */
[[nodiscard]] nn_status tsg_wave_read(tsg_wave *wave);
/* Forgets the pieces. */
void tsg_wave_clear(tsg_wave *wave);
void tsg_wave_release(tsg_wave *wave);
