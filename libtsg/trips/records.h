/* A table's records, in order.
 *
 * Decoding is most of the work of reading, so all threads decode the lines in the table's buffer ahead of time, each
 * as if it were a row. Such a record is used only if a row does turn out to start there. The rest (a quoted line
 * break, the line that the buffer cuts) is read in the ordinary way, so the threads cannot change the result. */
#pragma once

#include "trips/record.h"

typedef struct tsg_records {
    tsg_table table;
    tsg_layout layout;
    tsg_date_order date_order;
    int64_t line;       /* Of the latest record. */
    int64_t end_offset; /* The records end before the first row that starts here or later. */
    bool has_changed_layout;

    tsg_row row;
    tsg_record own;
    struct tsg_slice *slices; /* Free it with nn_free(). It may serve one table after another. */
    int slice_count, slice;
    int next;
    int64_t refills_decoded;
} tsg_records;

/* Finds the layout. Release the table afterwards, even if this fails. */
[[nodiscard]] nn_status tsg_records_start(tsg_records *records, tsg_input *input, const tsg_column_choice *choice);

/* `*record` is null at the end, and valid until the next call. */
[[nodiscard]] nn_status tsg_records_next(tsg_records *records, const tsg_record **record);

/* If the latest record is a header, makes the layout follow it and returns true. Either way, `row` gets its fields. */
bool tsg_records_follow_header(tsg_records *records, const tsg_record *record, const tsg_column_choice *choice);
