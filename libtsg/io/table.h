/* The rows and fields of delimited text (RFC 4180, with any delimiter and line ending). Nothing is copied: the texts
 * point into a buffer, and are valid until the next row is read. */
#pragma once

#include "io/input.h"
#include "io/text.h"

/* Holds a polyline of half a million points. */
constexpr size_t tsg_max_row_size = 16 << 20;
constexpr int tsg_max_columns = 1024;
/* Read at a time. Small enough to stay in the cache until it is split. */
constexpr size_t tsg_table_chunk_size = 512 << 10;

/* The rarest in ordinary text comes first, as a row with semicolons may well hold commas and spaces too. */
constexpr char tsg_delimiters[] = "\t;|, ";

typedef struct tsg_row {
    tsg_text whole; /* Null at the end of the file. */
    int64_t line;
    bool malformed; /* A quote is not closed, or there are too many columns. */
    int count;      /* Leaves out empty fields at the end, so it is 0 for an empty row. */
    /* Without blanks and quotes around them. A doubled quote within stays doubled. */
    tsg_text fields[tsg_max_columns];
} tsg_row;

/* Set the first two members and zero the rest. */
typedef struct tsg_table {
    nn_context *context;
    tsg_input *input;
    char delimiter; /* A space stands for any run of spaces. 0, while it is not known, makes each line a row. */
    char newline;
    char *buffer;
    size_t capacity, start, filled;
    bool at_end;
    int64_t lines_read, refills;
    int64_t buffer_offset; /* In the file. */
} tsg_table;

[[nodiscard]] nn_status tsg_table_next(tsg_table *table, tsg_row *row);
/* Makes `row`, the latest, the next one too. */
void tsg_table_unread(tsg_table *table, const tsg_row *row);
/* Goes to the first line that starts at `offset` or later, which is above 0. The input must be able to seek. */
[[nodiscard]] nn_status tsg_table_jump(tsg_table *table, int64_t offset);
void tsg_table_release(tsg_table *table);

/* Of the next row, in the file. */
static inline int64_t tsg_table_offset(const tsg_table *table)
{
    return table->buffer_offset + (int64_t)table->start;
}

/* The text that is in the buffer and not yet read. It stays in place until `refills` changes. */
static inline tsg_text tsg_table_waiting(const tsg_table *table)
{
    return (tsg_text){table->buffer + table->start, table->buffer + table->filled};
}

/* Goes past the first `count` lines of that text, up to the line ending at `end`. */
static inline void tsg_table_pass_lines(tsg_table *table, const char *end, int64_t count)
{
    table->start = (size_t)(end + 1 - table->buffer);
    table->lines_read += count;
}

/* Fills the fields of `row` from `text`. */
void tsg_split_row(tsg_text text, char delimiter, tsg_row *row);
