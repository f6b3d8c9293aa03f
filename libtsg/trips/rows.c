#include "io/format.h"
#include "io/number.h"
#include "trips/csv.h"

#include <math.h>

typedef struct csv_file {
    tsg_csv_reader *reader;
    tsg_table table;
    tsg_layout layout;
    tsg_text vehicle; /* Null unless the file's name is the vehicle id. */
} csv_file;

static tsg_text field(const csv_file *file, tsg_role role)
{
    return tsg_field(&file->reader->row, &file->layout.columns, role);
}

static bool has(const csv_file *file, tsg_role role)
{
    return file->layout.columns.of[role] != 0;
}

static void witness(const csv_file *file, tsg_witness *seen, const char *what, tsg_text text)
{
    if (seen->count++ == 0)
        (void)snprintf(seen->text, sizeof seen->text, "%s:%lld: %s \"%s\"", tsg_input_name(file->table.input),
                       (long long)file->reader->row.line, what, tsg_excerpt_of(tsg_trim(text)).text);
}

/* ---- Fields ---- */

/* Also with a decimal comma, a typeset minus, a degree sign or a hemisphere. NaN for anything else. */
static double scan_degrees(tsg_text text, const char *hemispheres)
{
    double value = NAN;
    if (tsg_scan_number(text.start, text.end, '.', &value) == text.end ||
        tsg_scan_number(text.start, text.end, ',', &value) == text.end)
        return value;
    bool negative = tsg_strip_prefix(&text, "\u2212");
    if (text.start < text.end && tsg_is_letter(text.end[-1])) {
        const int hemisphere = tsg_word_index((tsg_text){text.end - 1, text.end}, hemispheres);
        if (hemisphere < 0)
            return NAN;
        negative = hemisphere == 1;
        text = tsg_trim((tsg_text){text.start, text.end - 1});
    }
    tsg_strip_suffix(&text, "\u00b0 \xb0 \u00a0");
    if (tsg_scan_number(text.start, text.end, '.', &value) != text.end &&
        tsg_scan_number(text.start, text.end, ',', &value) != text.end)
        return NAN;
    return negative ? -fabs(value) : value;
}

static bool scan_flag(tsg_text text, bool *flag)
{
    double number = 0;
    if (tsg_scan_number(text.start, text.end, '.', &number) == text.end) {
        *flag = number != 0;
        return true;
    }
    *flag = tsg_word_index(text, "true t yes y occupied hired busy") >= 0;
    return *flag || tsg_word_index(text, "false f no n empty free vacant unoccupied") >= 0;
}

static bool scan_time(const csv_file *file, tsg_timestamp *time)
{
    tsg_csv_reader *reader = file->reader;
    const tsg_text date = field(file, tsg_role_date);
    if (!tsg_scan_timestamp(field(file, tsg_role_time), date, reader->builder->options.date_order, time))
        return false;
    if (time->shows != TSG_DATE_AUTO || time->days_if_mdy != 0) {
        tsg_witness *seen = time->shows == TSG_DATE_DMY ? &reader->day_first : &reader->month_first;
        witness(file, time->shows == TSG_DATE_AUTO ? &reader->either_order : seen, "the date",
                date.start < date.end ? date : field(file, tsg_role_time));
    }
    return true;
}

/* With spaces as delimiters, "2013-07-01 8:05 PM" is three fields. Joins them, until the row fits its columns. */
static void join_time_fields(const csv_file *file, tsg_row *row)
{
    const int time = file->layout.columns.of[tsg_role_time] - 1;
    while (time + 1 < row->count && (file->layout.width == 0 || row->count > file->layout.width)) {
        const tsg_text next = row->fields[time + 1];
        if (!memchr(next.start, ':', tsg_text_size(next)) && tsg_word_index(next, "am pm utc gmt") < 0)
            return;
        row->fields[time].end = next.end;
        row->count--;
        memmove(&row->fields[time + 1], &row->fields[time + 2], (size_t)(row->count - time - 1) * sizeof next);
    }
}

/* ---- Rows ---- */

static nn_status skip_row(csv_file *file, const char *why, tsg_text text)
{
    tsg_csv_reader *reader = file->reader;
    if (tsg_follow_header(&reader->row, &reader->choice, &file->layout)) {
        reader->row_count--;
    } else {
        witness(file, &reader->unreadable, why, text);
        reader->builder->dropped[TSG_DROP_UNREADABLE_ROWS]++;
    }
    return NN_OK;
}

static nn_status find_series(const csv_file *file, tsg_text trip, tsg_series **series)
{
    tsg_series_id id = {.vehicle = field(file, tsg_role_vehicle), .trip = trip};
    if (file->vehicle.start && !file->layout.is_our_own)
        id.vehicle = file->vehicle;
    /* Only a vehicle id says that a series goes on in the next file. */
    if (id.vehicle.start == id.vehicle.end || file->layout.is_our_own)
        id.scope = file->reader->file_number;
    return tsg_builder_series(file->reader->builder, id, series);
}

static nn_status add_fix(const csv_file *file, tsg_series *series, tsg_timestamp time, double lon, double lat,
                         bool unoccupied)
{
    tsg_csv_reader *reader = file->reader;
    reader->place_count++;
    if (!tsg_is_place(lon, lat)) {
        witness(file, &reader->no_place, "the row", reader->row.whole);
        if (tsg_is_place(lat, lon)) // NOLINT(readability-suspicious-call-argument): the swap is the question.
            witness(file, &reader->swapped, "the row", reader->row.whole);
        else if (fabs(lon) > 360 || fabs(lat) > 360)
            witness(file, &reader->metres, "the row", reader->row.whole);
    }
    return tsg_builder_append(reader->builder, series, time, lon, lat, unoccupied);
}

static nn_status read_fix(csv_file *file, tsg_timestamp time)
{
    const tsg_text trip = field(file, tsg_role_trip);
    if (has(file, tsg_role_trip) && trip.start == trip.end)
        return skip_row(file, "there is no trip id in", file->reader->row.whole);
    bool occupied = true;
    if (!has(file, tsg_role_trip) && has(file, tsg_role_occupied) &&
        !scan_flag(field(file, tsg_role_occupied), &occupied))
        return skip_row(file, "cannot read the occupancy", field(file, tsg_role_occupied));

    tsg_series *series = nullptr;
    NN_TRY(find_series(file, trip, &series));
    series->is_log = !has(file, tsg_role_trip) && !has(file, tsg_role_occupied);
    if (file->layout.is_our_own)
        series->gap_ms = INFINITY;
    return add_fix(file, series, time, scan_degrees(field(file, tsg_role_lon), "e w"),
                   scan_degrees(field(file, tsg_role_lat), "n s"), !occupied);
}

/* Each point is one step after the one before. */
static nn_status read_polyline(csv_file *file, tsg_timestamp departure)
{
    tsg_csv_reader *reader = file->reader;
    bool missing = false;
    if (scan_flag(field(file, tsg_role_missing), &missing) && missing) {
        reader->builder->dropped[TSG_DROP_GAPPY_TRIPS]++;
        return NN_OK;
    }
    tsg_polyline *line = &reader->polyline;
    NN_TRY(tsg_scan_polyline(file->table.context, field(file, tsg_role_polyline), line));
    if (line->broken)
        return skip_row(file, "cannot read the polyline", field(file, tsg_role_polyline));

    /* Trip ids are not unique in the Porto data, so a trip goes by all that it holds. Only a repeat then shares that.
     */
    uint64_t digest = tsg_names_hash((uint64_t)departure.unix_ms, field(file, tsg_role_trip));
    digest = tsg_names_hash(digest, field(file, tsg_role_polyline));
    tsg_series *series = nullptr;
    NN_TRY(find_series(file, (tsg_text){(const char *)&digest, (const char *)&digest + sizeof digest}, &series));
    NN_TRY(
        nn_reserve(file->table.context, (void *)&series->fixes, &series->capacity, line->count, sizeof *series->fixes));
    const double step_ms = reader->builder->options.input_step_s * 1000;
    series->gap_ms = fmax(series->gap_ms, 2 * step_ms);
    for (size_t i = 0; i < line->count; i++) {
        tsg_timestamp time = departure;
        time.unix_ms += llrint((double)i * step_ms);
        NN_TRY(add_fix(file, series, time, line->points[i].lon, line->points[i].lat, false));
    }
    return NN_OK;
}

static nn_status read_row(csv_file *file)
{
    tsg_row *row = &file->reader->row;
    if (row->count == 0 && !row->malformed)
        return NN_OK;
    file->reader->row_count++;
    if (row->malformed)
        return skip_row(file, "there is a stray quote, or too many columns, in", row->whole);
    if (file->table.delimiter == ' ')
        join_time_fields(file, row);
    if (file->layout.width > 0 && row->count > file->layout.width)
        return skip_row(file, "there are more fields than the header has in", row->whole);
    tsg_timestamp time = {};
    if (!scan_time(file, &time)) {
        const tsg_text text = field(file, tsg_role_time);
        return text.start < text.end ? skip_row(file, "cannot read the date and time of day in", text)
                                     : skip_row(file, "there is no time in", row->whole);
    }
    return has(file, tsg_role_polyline) ? read_polyline(file, time) : read_fix(file, time);
}

/* ---- Files ---- */

/* A file of which more than half is lost was misunderstood. */
static nn_status judge_file(const tsg_csv_reader *reader)
{
    nn_context *context = reader->builder->context;
    if (2 * reader->unreadable.count > reader->row_count)
        return nn_fail(context, NN_ERROR_DATA, "%s (%zu of the %zu rows are unreadable)", reader->unreadable.text,
                       reader->unreadable.count, reader->row_count);
    if (2 * reader->swapped.count > reader->place_count)
        return nn_fail(context, NN_ERROR_DATA,
                       "%s has a latitude beyond 90 degrees, as most do: latitude and longitude are swapped. Name "
                       "them with --columns",
                       reader->swapped.text);
    if (2 * reader->metres.count > reader->place_count)
        return nn_fail(context, NN_ERROR_DATA,
                       "%s has coordinates too large for degrees, as most do. They may be projected, in metres (UTM, "
                       "Web Mercator); convert them to WGS 84 longitude and latitude",
                       reader->metres.text);
    if (2 * reader->no_place.count > reader->place_count)
        return nn_fail(context, NN_ERROR_DATA,
                       "%s has no usable longitude and latitude (%zu of the %zu fixes have none)",
                       reader->no_place.text, reader->no_place.count, reader->place_count);
    if (reader->unreadable.count > 0)
        return nn_say(context, "%s (left out; unreadable rows in this file: %zu)", reader->unreadable.text,
                      reader->unreadable.count);
    return NN_OK;
}

static nn_status read_rows(csv_file *file)
{
    tsg_csv_reader *reader = file->reader;
    NN_TRY(tsg_find_layout(&file->table, &reader->choice, &reader->row, &file->layout));
    if (file->layout.width > 0 && strcmp(file->layout.told.text, reader->told.text) != 0) {
        reader->told = file->layout.told;
        NN_TRY(nn_say(file->table.context, "%s: columns %s", tsg_input_name(file->table.input), reader->told.text));
    }
    for (;;) {
        NN_TRY(tsg_table_next(&file->table, &reader->row));
        if (!reader->row.whole.start)
            return judge_file(reader);
        NN_TRY(read_row(file));
    }
}

/* "taxis/7.csv.gz" gives "7". */
static tsg_text stem_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    tsg_text stem = tsg_text_of(slash ? slash + 1 : path);
    tsg_strip_suffix(&stem, ".gz");
    tsg_strip_suffix(&stem, tsg_table_extensions);
    return stem;
}

nn_status tsg_csv_read(tsg_csv_reader *reader, tsg_input *input)
{
    reader->file_number++;
    reader->row_count = reader->place_count = 0;
    reader->unreadable.count = reader->no_place.count = reader->swapped.count = reader->metres.count = 0;
    csv_file file = {.reader = reader, .table = {.context = reader->builder->context, .input = input}};
    if (reader->builder->options.vehicle_per_file)
        file.vehicle = stem_of(tsg_input_name(input));
    const nn_status status = read_rows(&file);
    tsg_table_release(&file.table);
    return status;
}

nn_status tsg_csv_finish(tsg_csv_reader *reader)
{
    nn_context *context = reader->builder->context;
    if (reader->day_first.count > 0 && reader->month_first.count > 0)
        return nn_fail(context, NN_ERROR_DATA,
                       "%s has the day first, but %s has the month first. Mend them, or choose with --date-order",
                       reader->day_first.text, reader->month_first.text);
    if (reader->either_order.count > 0 && reader->day_first.count + reader->month_first.count == 0)
        return nn_fail(context, NN_ERROR_DATA,
                       "%s could have the day or the month first, and no row settles it. Give --date-order dmy or "
                       "--date-order mdy",
                       reader->either_order.text);
    reader->builder->month_first = reader->month_first.count > 0;
    return NN_OK;
}
