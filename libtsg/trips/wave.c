#include "trips/wave.h"

#include "io/format.h"

static nn_context *context_of(const tsg_wave *wave)
{
    return wave->main->builder->context;
}

nn_status tsg_wave_add(tsg_wave *wave, const char *path, uint32_t file_number, int64_t start, int64_t end)
{
    NN_TRY(nn_reserve(context_of(wave), &wave->pieces, &wave->capacity, (size_t)wave->count + 1, sizeof *wave->pieces));
    wave->pieces[wave->count++] = (tsg_piece){path, file_number, start, .end = end};
    return NN_OK;
}

/* The main builder alone applies the time zone. */
static nn_status make_builder(const tsg_wave *wave, tsg_piece *piece)
{
    tsg_read_options options = wave->main->builder->options;
    options.timezone = nullptr;
    NN_TRY(tsg_builder_create(context_of(wave), &options, &piece->builder));
    piece->builder->thinnings = wave->main->builder->thinnings;
    return NN_OK;
}

/* It takes the layout from the top of the file, and its first line for the start of a row. */
static nn_status read_part(tsg_trip_reader *reader, tsg_input *input, tsg_piece *piece)
{
    tsg_records *records = &reader->records;
    tsg_table *table = &records->table;
    NN_TRY(tsg_csv_start(&reader->intake, records, input));
    NN_TRY(tsg_table_jump(table, piece->start));
    table->lines_read = 0;
    reader->intake.row_id_base = piece->start;
    records->end_offset = piece->end;
    piece->report.first_offset = tsg_table_offset(table);
    NN_TRY(tsg_csv_read_rows(&reader->intake, records));
    piece->report.end_offset = tsg_table_offset(table);
    piece->report.line_count = table->lines_read;
    piece->report.is_sound = !records->has_changed_layout;
    return NN_OK;
}

static nn_status read_input(const tsg_wave *wave, tsg_trip_reader *reader, tsg_input *input, tsg_piece *piece)
{
    NN_TRY(make_builder(wave, piece));
    tsg_intake *intake = &reader->intake;
    *intake = (tsg_intake){piece->builder, wave->main->choice, .is_silent = true, .file_number = piece->file_number - 1,
                           .polyline = intake->polyline};
    tsg_intake_begin(intake, piece->path);
    nn_status status = NN_OK;
    if (piece->end > 0) {
        status = read_part(reader, input, piece);
        tsg_table_release(&reader->records.table);
    } else if (tsg_format_of(input).syntax !=
               TSG_SYNTAX_GEOJSON) { /* That takes too much memory to read many at once. */
        status = tsg_read_any_format(reader, input);
        piece->report.is_sound = intake->found.row_count > 0;
    }
    piece->report.found = intake->found;
    return status == NN_OK ? tsg_builder_thin(piece->builder) : status;
}

static void read_piece(void *data, int64_t index, int thread)
{
    const tsg_wave *wave = data;
    tsg_piece *piece = &wave->pieces[wave->ours.first + index];
    tsg_input *input = nullptr;
    nn_status status = tsg_input_open(context_of(wave), piece->path, &input);
    if (status == NN_OK && wave->ours.count > 1) /* A lone task runs on the caller's thread. */
        tsg_input_silence(input);
    if (status == NN_OK)
        status = read_input(wave, &wave->readers[thread], input, piece);
    tsg_input_close(input);
    piece->report.is_sound &= status == NN_OK;
    piece->status = status == NN_ERROR_MEMORY || status == NN_CANCELLED ? status : NN_OK;
}

static bool is_ours(const tsg_wave *wave, int index)
{
    return index >= wave->ours.first && index < wave->ours.first + wave->ours.count;
}

static nn_status thin_to(tsg_builder *builder, int thinnings)
{
    builder->thinnings = thinnings > builder->thinnings ? thinnings : builder->thinnings;
    return tsg_builder_thin(builder);
}

/* Each rank is to hold every piece, and each piece may be as large as the limit. So the sample shrinks before they are
 * sent, as it would have to afterwards. */
static nn_status thin_together(const tsg_wave *wave)
{
    tsg_builder *whole = wave->main->builder;
    const tsg_piece *first = wave->pieces + wave->ours.first;
    for (int thinnings = whole->thinnings;; thinnings++) {
        float sent = 0;
        for (const tsg_piece *piece = first; piece < first + wave->ours.count; piece++)
            sent += piece->report.is_sound ? (float)piece->builder->fix_count : 0;
        NN_TRY(nn_team_sum(whole->context, &sent, 1));
        if (!tsg_builder_is_overfull(whole, whole->fix_count + (size_t)sent))
            return NN_OK;
        NN_TRY(thin_to(whole, thinnings));
        for (const tsg_piece *piece = first; piece < first + wave->ours.count; piece++)
            NN_TRY(piece->report.is_sound ? thin_to(piece->builder, thinnings) : NN_OK);
    }
}

static nn_status exchange(const tsg_wave *wave, tsg_parcel *parcel)
{
    for (int i = 0; i < wave->count; i++) {
        tsg_piece *piece = &wave->pieces[i];
        if (!is_ours(wave, i))
            continue;
        NN_TRY(tsg_parcel_add(parcel, &piece->report, sizeof piece->report));
        NN_TRY(piece->report.is_sound ? tsg_builder_pack(piece->builder, parcel) : NN_OK);
        tsg_builder_destroy(piece->builder);
        piece->builder = nullptr;
    }
    NN_TRY(tsg_parcel_exchange(parcel));
    for (tsg_piece *piece = wave->pieces; piece < wave->pieces + wave->count; piece++) {
        piece->report = *(const tsg_piece_report *)tsg_parcel_take(parcel, sizeof piece->report);
        NN_TRY(piece->report.is_sound ? make_builder(wave, piece) : NN_OK);
        NN_TRY(piece->report.is_sound ? tsg_builder_unpack(piece->builder, parcel) : NN_OK);
    }
    return NN_OK;
}

nn_status tsg_wave_read(tsg_wave *wave)
{
    nn_context *context = context_of(wave);
    if (!wave->readers)
        wave->readers = nn_alloc(context, (size_t)nn_thread_count(context), sizeof *wave->readers);
    if (!wave->readers)
        return NN_ERROR_MEMORY;
    wave->ours = tsg_share_of(context, wave->count);
    nn_parallel(context, wave->ours.count, read_piece, wave);
    for (int i = 0; i < wave->count; i++)
        NN_TRY(wave->pieces[i].status);
    if (nn_context_team(context).size == 1)
        return NN_OK;
    NN_TRY(thin_together(wave));
    tsg_parcel parcel = {.context = context};
    const nn_status status = exchange(wave, &parcel);
    nn_free(context, parcel.bytes);
    return status;
}

static void destroy_builder(void *pieces, int64_t index, int)
{
    tsg_builder_destroy(((tsg_piece *)pieces)[index].builder);
}

void tsg_wave_clear(tsg_wave *wave)
{
    nn_parallel(context_of(wave), wave->count, destroy_builder, wave->pieces);
    wave->count = 0;
}

void tsg_wave_release(tsg_wave *wave)
{
    nn_context *context = context_of(wave);
    tsg_wave_clear(wave);
    for (int i = 0; wave->readers && i < nn_thread_count(context); i++)
        tsg_trip_reader_release(context, &wave->readers[i]);
    nn_free(context, wave->readers);
    nn_free(context, wave->pieces);
}
