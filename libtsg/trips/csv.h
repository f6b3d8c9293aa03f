/* Adds the rows of delimited text files to a builder, and judges whether they were understood. */
#pragma once

#include "trips/builder.h"
#include "trips/polyline.h"
#include "trips/records.h"

/* The first row that showed something, for a message. */
typedef struct tsg_witness {
    size_t count;
    char text[640]; /* "FILE:LINE: what" */
} tsg_witness;

/* What lasts from one file to the next. */
typedef struct tsg_csv_reader {
    tsg_builder *builder;
    tsg_column_choice choice;
    uint32_t file_number;
    tsg_excerpt told;                                 /* The latest layout that the user was told of. */
    tsg_witness day_first, month_first, either_order; /* Dates. */
    size_t row_count, place_count;                    /* Of this file, as are the next ones. */
    tsg_witness unreadable, no_place, swapped, metres;
    tsg_records records;
    tsg_polyline polyline;
} tsg_csv_reader;

[[nodiscard]] nn_status tsg_csv_read(tsg_csv_reader *reader, tsg_input *input);
/* After the last file: settles the order of day and month. */
[[nodiscard]] nn_status tsg_csv_finish(tsg_csv_reader *reader);
