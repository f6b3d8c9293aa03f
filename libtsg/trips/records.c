#include "trips/records.h"
#include "trips/run.h"

static constexpr size_t slice_size = 32 << 10;
static constexpr int max_slices = tsg_table_chunk_size / slice_size;
/* Enough for rows of 24 bytes. Of shorter ones, some are left to be read in the ordinary way. */
static constexpr int slice_capacity = slice_size / 24;

/* The lines that start in one stretch of the buffer. */
typedef struct tsg_slice {
    int count;
    tsg_record records[slice_capacity];
    tsg_raw_fix fixes[slice_capacity]; /* Of the records' runs. */
} tsg_slice;

/* Of the waiting text, the part in which rows may start. */
static size_t decodable_size(const tsg_records *records)
{
    const size_t waiting = tsg_text_size(tsg_table_waiting(&records->table));
    const size_t wanted = (size_t)(records->end_offset - tsg_table_offset(&records->table));
    return waiting < wanted ? waiting : wanted;
}

static void decode_slice(void *data, int64_t index, int)
{
    const tsg_records *records = data;
    const tsg_table *table = &records->table;
    const tsg_text waiting = tsg_table_waiting(table);
    const char *first = waiting.start + (size_t)index * slice_size;
    const size_t left = decodable_size(records) - (size_t)index * slice_size;
    const char *limit = first + (left < slice_size ? left : slice_size);
    const char *line = index == 0 ? first : tsg_find(first - 1, limit, table->newline);
    line += index > 0 && line < limit;

    tsg_slice *slice = &records->slices[index];
    tsg_row row;
    int count = 0;
    const tsg_run_reader runs = tsg_run_reader_of(table, &records->layout, records->date_order);
    for (size_t fix_count = 0; line < limit && count < slice_capacity;) {
        row.whole = (tsg_text){line, tsg_find(line, waiting.end, table->newline)};
        if (row.whole.end == waiting.end)
            break;
        tsg_split_row(row.whole, table->delimiter, &row);
        line = row.whole.end + 1;
        if (row.malformed || *row.whole.start == tsg_byte_order_mark[0])
            continue;
        tsg_record *record = &slice->records[count++];
        tsg_decode_row(&row, table->delimiter, &records->layout, records->date_order, record);
        if (record->kind == tsg_record_fix)
            tsg_read_run(&runs, record, limit, waiting.end, slice->fixes + fix_count, slice_capacity - fix_count);
        fix_count += record->run.count;
        line = record->run.end + 1;
    }
    slice->count = count;
}

static nn_status decode_ahead(tsg_records *records)
{
    nn_context *context = records->table.context;
    if (!records->slices)
        records->slices = nn_resize(context, nullptr, max_slices, sizeof *records->slices);
    if (!records->slices)
        return NN_ERROR_MEMORY;
    const size_t needed = (decodable_size(records) + slice_size - 1) / slice_size;
    records->slice_count = needed < max_slices ? (int)needed : max_slices;
    records->slice = records->next = 0;
    records->refills_decoded = records->table.refills;
    nn_parallel(context, records->slice_count, decode_slice, records);
    return NN_OK;
}

/* The record of the line at which the table stands, if it was decoded. */
static const tsg_record *take_decoded(tsg_records *records)
{
    const char *wanted = tsg_table_waiting(&records->table).start;
    for (; records->slice < records->slice_count; records->slice++, records->next = 0) {
        const tsg_slice *slice = &records->slices[records->slice];
        for (; records->next < slice->count; records->next++) {
            const tsg_record *record = &slice->records[records->next];
            if (record->whole.start > wanted)
                return nullptr;
            if (record->whole.start == wanted) {
                records->next++;
                return record;
            }
        }
    }
    return nullptr;
}

nn_status tsg_records_start(tsg_records *records, tsg_input *input, const tsg_column_choice *choice)
{
    records->table = (tsg_table){.context = records->table.context, .input = input};
    records->slice_count = 0;
    records->refills_decoded = 0;
    records->end_offset = INT64_MAX;
    records->has_changed_layout = false;
    return tsg_find_layout(&records->table, choice, &records->row, &records->layout);
}

nn_status tsg_records_next(tsg_records *records, const tsg_record **record)
{
    tsg_table *table = &records->table;
    *record = nullptr;
    if (tsg_table_offset(table) >= records->end_offset)
        return NN_OK;
    if (records->refills_decoded != table->refills)
        NN_TRY(decode_ahead(records));
    records->line = table->lines_read + 1;
    *record = take_decoded(records);
    if (*record) {
        tsg_table_pass_lines(table, (*record)->run.end, 1 + (int64_t)(*record)->run.count);
        return NN_OK;
    }
    NN_TRY(tsg_table_next(table, &records->row));
    if (records->row.whole.start) {
        tsg_decode_row(&records->row, table->delimiter, &records->layout, records->date_order, &records->own);
        *record = &records->own;
    }
    return NN_OK;
}

bool tsg_records_follow_header(tsg_records *records, const tsg_record *record, const tsg_column_choice *choice)
{
    const tsg_layout before = records->layout;
    records->row.whole = record->whole;
    tsg_split_row(record->whole, records->table.delimiter, &records->row);
    if (!tsg_follow_header(&records->row, choice, &records->layout))
        return false;
    if (before.width != records->layout.width ||
        memcmp(&before.columns, &records->layout.columns, sizeof before.columns) != 0) {
        records->slice_count = 0; /* What was decoded ahead used the old layout. */
        records->has_changed_layout = true;
    }
    return true;
}
