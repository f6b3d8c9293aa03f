#include "trips/pieces.h"

#include "io/format.h"
#include "trips/wave.h"

/* A wave's size bounds the memory that reading ahead takes. It must be the same on ranks with more threads or fewer. */
static constexpr int64_t wave_bytes = 128 << 20; /* For each rank, like the next. */
static constexpr int wave_pieces = 64;
static constexpr int64_t least_part_bytes = 256 << 10;
static constexpr int64_t most_part_bytes = wave_bytes / wave_pieces;
/* A smaller file shares a wave with others. Packed, it may be ten times as large inside. */
static constexpr int64_t large_file_bytes = 1 << 20;

static nn_status take_piece(tsg_intake *intake, const tsg_piece *piece)
{
    tsg_intake_join(intake, &piece->report.found);
    NN_TRY(tsg_builder_merge(intake->builder, piece->builder));
    return tsg_builder_stay_in_bounds(intake->builder);
}

/* ---- The parts of one table ---- */

/* A part does not know the numbers of its lines, so it cannot be the first to show anything. */
static bool is_as_read(const tsg_trip_reader *reader, const tsg_piece_report *report, int64_t offset)
{
    for (tsg_sight sight = 0; sight < TSG_SIGHT_COUNT; sight++)
        if (report->found.seen[sight].count > 0 && reader->intake.found.seen[sight].count == 0)
            return false;
    return report->is_sound && report->first_offset == offset && !reader->records.has_changed_layout;
}

/* `*offset` is that of the next row. */
static nn_status take_part(tsg_trip_reader *reader, const tsg_piece *piece, int64_t *offset)
{
    tsg_table *table = &reader->records.table;
    if (is_as_read(reader, &piece->report, *offset)) {
        *offset = piece->report.end_offset;
        table->lines_read += piece->report.line_count;
        return take_piece(&reader->intake, piece);
    }
    if (*offset >= piece->end)
        return NN_OK;
    NN_TRY(tsg_table_jump(table, *offset));
    reader->records.end_offset = piece->end;
    reader->intake.row_id_base = piece->start - table->lines_read;
    NN_TRY(tsg_csv_read_rows(&reader->intake, &reader->records));
    *offset = tsg_table_offset(table);
    return NN_OK;
}

static nn_status read_parts(tsg_trip_reader *reader, tsg_wave *wave, tsg_file file, tsg_input *input)
{
    tsg_intake *intake = &reader->intake;
    nn_context *context = intake->builder->context;
    const int most_pieces = wave_pieces * nn_context_team(context).size;
    const int64_t part_bytes = (int64_t)fmax(least_part_bytes, fmin((double)file.size / most_pieces, most_part_bytes));
    tsg_intake_begin(intake, file.path);
    NN_TRY(tsg_csv_start(intake, &reader->records, input));
    reader->records.end_offset = tsg_table_offset(&reader->records.table) + 1; /* A jump needs a row before it. */
    NN_TRY(tsg_csv_read_rows(intake, &reader->records));
    int64_t offset = tsg_table_offset(&reader->records.table);
    for (int64_t start = offset; start < file.size; tsg_wave_clear(wave)) {
        for (; start < file.size && wave->count < most_pieces; start += part_bytes)
            NN_TRY(tsg_wave_add(wave, file.path, intake->file_number, start, start + part_bytes));
        NN_TRY(tsg_wave_read(wave));
        for (int i = 0; i < wave->count; i++)
            NN_TRY(take_part(reader, &wave->pieces[i], &offset));
        NN_TRY(nn_report(context, &(nn_progress){tsg_trip_reading_stage, offset, .total = file.size}));
    }
    return tsg_intake_end(intake);
}

/* Does nothing unless the file is a large plain table. */
static nn_status read_if_divisible(tsg_trip_reader *reader, tsg_wave *wave, tsg_file file, bool *was_read)
{
    *was_read = false;
    if (file.size < large_file_bytes)
        return NN_OK;
    tsg_input *input = nullptr;
    NN_TRY(tsg_input_open(reader->intake.builder->context, file.path, &input));
    *was_read = tsg_input_can_seek(input) && tsg_format_of(input).syntax == TSG_SYNTAX_TABLE;
    const nn_status status = *was_read ? read_parts(reader, wave, file, input) : NN_OK;
    if (*was_read)
        tsg_table_release(&reader->records.table);
    tsg_input_close(input);
    return status;
}

/* ---- Whole files ---- */

static nn_status take_file(tsg_trip_reader *reader, const tsg_piece *piece)
{
    if (!piece->report.is_sound)
        return tsg_read_trip_file(reader, piece->path);
    tsg_intake_begin(&reader->intake, piece->path);
    NN_TRY(take_piece(&reader->intake, piece));
    NN_TRY(tsg_intake_tell_columns(&reader->intake));
    return tsg_intake_end(&reader->intake);
}

static bool is_packed(tsg_file file)
{
    tsg_text name = tsg_text_of(file.path);
    return tsg_strip_suffix(&name, ".gz");
}

/* Whether a file may join a wave that holds so much. A huge one may fill a builder, so a rank takes one at a time. */
static bool has_room(const tsg_wave *wave, int64_t bytes, tsg_file file, int ranks)
{
    if (file.size < 0 || (file.size >= large_file_bytes && !is_packed(file)))
        return false;
    return wave->count < ranks || (wave->count < wave_pieces * ranks && bytes + file.size <= wave_bytes / 4 * ranks);
}

/* Reads the file `*next`, with as many after it as make a wave. */
static nn_status read_files(tsg_trip_reader *reader, tsg_wave *wave, const tsg_file_list *files, size_t *next)
{
    nn_context *context = reader->intake.builder->context;
    const int ranks = nn_context_team(context).size;
    const tsg_file first = files->items[*next];
    int64_t bytes = 0;
    do {
        bytes += files->items[*next].size;
        NN_TRY(tsg_wave_add(wave, files->items[*next].path, (uint32_t)*next + 1, 0, 0));
        ++*next;
    } while (first.size >= 0 && *next < files->count && has_room(wave, bytes, files->items[*next], ranks));
    if (wave->count > 1)
        NN_TRY(tsg_wave_read(wave));
    for (int i = 0; i < wave->count; i++)
        NN_TRY(take_file(reader, &wave->pieces[i]));
    tsg_wave_clear(wave);
    return nn_report(context, &(nn_progress){"reading files", (int64_t)*next, .total = (int64_t)files->count});
}

static nn_status check_shared(const tsg_builder *builder, const tsg_file_list *files)
{
    nn_context *context = builder->context;
    uint64_t hash = builder->options.max_fixes;
    for (size_t i = 0; i < files->count; i++) {
        if (files->items[i].size < 0 && nn_context_team(context).size > 1)
            return nn_fail(context, NN_ERROR_DATA, "%s is missing or is no plain file, and every rank must read it",
                           files->items[i].path);
        hash = nn_random_bits(hash, (uint64_t)files->items[i].size);
    }
    return tsg_check_agreement(context, hash, "files of trips and --max-fixes");
}

static nn_status read_all(tsg_trip_reader *reader, tsg_wave *wave, const tsg_file_list *files)
{
    NN_TRY(check_shared(reader->intake.builder, files));
    for (size_t next = 0; next < files->count;) {
        bool was_read = false;
        NN_TRY(read_if_divisible(reader, wave, files->items[next], &was_read));
        if (was_read)
            next++;
        else
            NN_TRY(read_files(reader, wave, files, &next));
    }
    return NN_OK;
}

nn_status tsg_read_in_pieces(tsg_trip_reader *reader, const tsg_file_list *files)
{
    tsg_wave wave = {.main = &reader->intake};
    const nn_status status = read_all(reader, &wave, files);
    tsg_wave_release(&wave);
    return status;
}
