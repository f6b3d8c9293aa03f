/* Reading trips from delimited text: layout.c finds out how a file is laid out, and rows.c reads its rows. */
#pragma once

#include "trips/builder.h"
#include "trips/columns.h"
#include "trips/polyline.h"

typedef struct tsg_layout {
    tsg_columns columns;
    int width;        /* The number of columns, or 0 where there is no header. */
    bool is_our_own;  /* tsg wrote the file, so no input option applies. */
    tsg_excerpt told; /* "time = TIMESTAMP, ..." for the user. */
} tsg_layout;

/* Reads up to the first row of data, and sets the table's delimiter. An empty file has no columns. */
[[nodiscard]] nn_status tsg_find_layout(tsg_table *table, const tsg_column_choice *choice, tsg_row *row,
                                        tsg_layout *layout);

/* Whether `row` is a header, such as where two files were joined. If so, `layout` follows it. */
bool tsg_follow_header(const tsg_row *row, const tsg_column_choice *choice, tsg_layout *layout);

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
    tsg_row row;
    tsg_polyline polyline;
} tsg_csv_reader;

/* Adds the rows of `input` to the builder. */
[[nodiscard]] nn_status tsg_csv_read(tsg_csv_reader *reader, tsg_input *input);
/* After the last file: settles the order of day and month. */
[[nodiscard]] nn_status tsg_csv_finish(tsg_csv_reader *reader);

/* What tsg_writer puts first, and how many decimals it gives a degree. */
constexpr char tsg_own_header[] = "trip_id,time,lon,lat";
constexpr char tsg_own_vehicle_header[] = ",vehicle_id";
constexpr int tsg_own_decimals = 7;
