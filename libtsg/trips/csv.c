#include "trips/csv.h"

static nn_status add_record(tsg_intake *intake, tsg_records *records, const tsg_record *record)
{
    intake->line = records->line;
    if (record->kind == tsg_record_blank)
        return NN_OK;
    /* Without a time column, a header reads as a fix that has no place. */
    const bool is_odd = record->kind == tsg_record_unreadable ||
                        (record->kind == tsg_record_fix && isnan(record->lon) && record->run.count == 0);
    if (is_odd && tsg_records_follow_header(records, record, &intake->choice))
        return NN_OK;
    intake->found.row_count++;
    if (record->kind != tsg_record_unreadable)
        return tsg_intake_add(intake, record);
    tsg_intake_skip(intake, record->fault,
                    records->table.delimiter == ' ' ? record->whole
                                                    : tsg_culprit(&records->row, &records->layout, record));
    return NN_OK;
}

nn_status tsg_csv_start(tsg_intake *intake, tsg_records *records, tsg_input *input)
{
    records->table.context = intake->builder->context;
    records->date_order = intake->builder->options.date_order;
    intake->layout = &records->layout;
    NN_TRY(tsg_records_start(records, input, &intake->choice));
    intake->found.columns = records->layout.width > 0 ? records->layout.told : (tsg_excerpt){};
    return tsg_intake_tell_columns(intake);
}

nn_status tsg_csv_read_rows(tsg_intake *intake, tsg_records *records)
{
    for (;;) {
        const tsg_record *record = nullptr;
        NN_TRY(tsg_records_next(records, &record));
        if (!record)
            return NN_OK;
        NN_TRY(add_record(intake, records, record));
    }
}

nn_status tsg_read_csv(tsg_intake *intake, tsg_records *records, tsg_input *input)
{
    nn_status status = tsg_csv_start(intake, records, input);
    if (status == NN_OK)
        status = tsg_csv_read_rows(intake, records);
    tsg_table_release(&records->table);
    return status;
}
