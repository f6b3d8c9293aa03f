#include "io/table.h"

static const char *skip_spaces(const char *at, const char *end)
{
    while (at < end && *at == ' ')
        at++;
    return at;
}

/* From just after an opening quote. Returns `end` if there is none. */
static const char *closing_quote(const char *at, const char *end)
{
    at = tsg_find(at, end, '"');
    while (end - at >= 2 && at[1] == '"')
        at = tsg_find(at + 2, end, '"');
    return at;
}

typedef enum split_result { split_whole, split_in_quote, split_malformed } split_result;

static split_result split(tsg_text text, char delimiter, tsg_row *row)
{
    const char *end = text.end;
    row->count = 0;
    const char *at = text.start;
    for (int column = 0; column < tsg_max_columns; column++, at++) {
        at = skip_spaces(at, end);
        tsg_text field = {at, at};
        if (at < end && *at == '"') {
            field = (tsg_text){at + 1, closing_quote(at + 1, end)};
            if (field.end == end)
                return split_in_quote;
            at = tsg_find(field.end, end, delimiter);
            if (tsg_skip_blanks(field.end + 1, at) != at)
                return split_malformed;
        } else {
            at = field.end = tsg_find(at, end, delimiter);
        }
        row->fields[column] = field = tsg_trim(field);
        if (field.start < field.end)
            row->count = column + 1;
        if (at == end)
            return split_whole;
    }
    return split_malformed;
}

void tsg_split_row(tsg_text text, char delimiter, tsg_row *row)
{
    row->malformed = split(text, delimiter, row) != split_whole;
}

static nn_status refill(tsg_table *table)
{
    const size_t kept = table->filled - table->start;
    if (kept > tsg_max_row_size)
        return nn_fail(table->context, NN_ERROR_DATA, "%s:%lld: the row is longer than the limit of %zu MiB",
                       tsg_input_name(table->input), (long long)table->lines_read + 1, tsg_max_row_size >> 20);
    NN_TRY(nn_reserve(table->context, (void *)&table->buffer, &table->capacity, kept + tsg_table_chunk_size, 1));
    memmove(table->buffer, table->buffer + table->start, kept);
    size_t got = 0;
    NN_TRY(tsg_input_read(table->input, table->buffer + kept, tsg_table_chunk_size, &got));
    table->buffer_offset += (int64_t)table->start;
    table->start = 0;
    table->refills++;
    table->filled = kept + got;
    table->at_end = got < tsg_table_chunk_size;
    if (table->newline == '\0')
        table->newline = !memchr(table->buffer, '\n', got) && memchr(table->buffer, '\r', got) ? '\r' : '\n';
    return tsg_input_report(table->input, "reading trips");
}

/* Moves `*size`, a length from the start of the row, on to the end of its line. */
static nn_status extend_to_line_end(tsg_table *table, size_t *size)
{
    for (;;) {
        if (table->buffer) {
            const char *start = table->buffer + table->start;
            const char *end = table->buffer + table->filled;
            const char *found = tsg_find(start + *size, end, table->newline);
            *size = (size_t)(found - start);
            if (found < end || table->at_end)
                return NN_OK;
        }
        NN_TRY(refill(table));
    }
}

static split_result split_next(const tsg_table *table, size_t size, tsg_row *row)
{
    row->whole = (tsg_text){table->buffer + table->start, table->buffer + table->start + size};
    tsg_strip_prefix(&row->whole, tsg_byte_order_mark); /* On any line, as files may be joined. */
    return table->delimiter ? split(row->whole, table->delimiter, row) : split_whole;
}

/* A quoted field may hold line breaks. If the quote is not closed properly within a few lines, it was a slip in the
 * first line alone, and the lines after it are rows of their own. */
static nn_status join_lines(tsg_table *table, size_t *size, tsg_row *row)
{
    static constexpr int max_lines_in_row = 64;
    size_t joined = *size;
    split_result result = split_in_quote;
    int lines = 1;
    for (; result == split_in_quote && lines < max_lines_in_row && table->start + joined < table->filled; lines++) {
        joined++;
        NN_TRY(extend_to_line_end(table, &joined));
        result = split_next(table, joined, row);
    }
    if (lines == 1)
        return nn_fail(table->context, NN_ERROR_DATA, "%s:%lld: the file ends within quotes, so it is cut off",
                       tsg_input_name(table->input), (long long)row->line);
    if (result == split_whole) {
        *size = joined;
        table->lines_read += lines - 1;
    }
    row->malformed = split_next(table, *size, row) != split_whole;
    return NN_OK;
}

nn_status tsg_table_next(tsg_table *table, tsg_row *row)
{
    size_t size = 0;
    NN_TRY(extend_to_line_end(table, &size));
    if (table->start == table->filled) {
        row->whole = (tsg_text){};
        return NN_OK;
    }
    row->line = table->lines_read + 1;
    const split_result result = split_next(table, size, row);
    row->malformed = result != split_whole;
    if (result == split_in_quote)
        NN_TRY(join_lines(table, &size, row));
    table->lines_read++;
    table->start += size + (table->start + size < table->filled);
    return NN_OK;
}

void tsg_table_unread(tsg_table *table, const tsg_row *row)
{
    table->start = (size_t)(row->whole.start - table->buffer);
    table->lines_read = row->line - 1;
}

nn_status tsg_table_jump(tsg_table *table, int64_t offset)
{
    NN_TRY(tsg_input_seek(table->input, offset - 1));
    table->buffer_offset = offset - 1;
    table->start = table->filled = 0;
    table->at_end = false;
    size_t size = 0;
    NN_TRY(extend_to_line_end(table, &size));
    table->start += size + (table->start + size < table->filled);
    return NN_OK;
}

void tsg_table_release(tsg_table *table)
{
    nn_free(table->context, table->buffer);
}
