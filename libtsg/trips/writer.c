#include "io/timestamp.h"
#include "trips/contents.h"
#include "trips/layout.h"

#include <math.h>
#include <stdlib.h>

static constexpr size_t buffer_size = 128 << 10;
static constexpr size_t max_row_size = 128;
static constexpr size_t trips_between_reports = 4096;

struct tsg_writer {
    nn_context *context;
    tsg_output *output;
    bool has_header, has_vehicles;
    uint64_t trip_count;
    size_t used;
    char buffer[buffer_size];
};

nn_status tsg_writer_create(nn_context *context, const char *path, tsg_access access, tsg_writer **writer)
{
    *writer = nullptr;
    tsg_text name = tsg_text_of(path);
    tsg_strip_suffix(&name, ".gz");
    if (tsg_strip_suffix(&name, ".gpx .geojson .json .kml .kmz .plt .parquet .feather .xlsx .xls .tsv .shp .gpkg .zip "
                                ".bz2 .xz .zst .png .jpg .jpeg .svg .pdf .html .xml .tsg"))
        return nn_fail(context, NN_ERROR_ARGUMENT, "%s: trips are written as CSV; end the name in .csv or .csv.gz",
                       path);
    tsg_writer *made = nn_alloc(context, 1, sizeof *made);
    if (!made)
        return NN_ERROR_MEMORY;
    made->context = context;
    const nn_status status = tsg_output_open(context, path, access, &made->output);
    if (status == NN_OK)
        *writer = made;
    else
        tsg_writer_destroy(made);
    return status;
}

void tsg_writer_destroy(tsg_writer *writer)
{
    if (!writer)
        return;
    tsg_output_destroy(writer->output);
    nn_free(writer->context, writer);
}

static nn_status flush(tsg_writer *writer)
{
    const size_t size = writer->used;
    writer->used = 0;
    return tsg_output_write(writer->output, writer->buffer, size);
}

static void put_header_once(tsg_writer *writer, bool with_vehicles)
{
    if (writer->has_header)
        return;
    writer->has_header = true;
    writer->has_vehicles = with_vehicles;
    writer->used = (size_t)snprintf(writer->buffer, buffer_size, "%s%s\n", tsg_own_header,
                                    with_vehicles ? tsg_own_vehicle_header : "");
}

static char *put_digits(char *text, uint64_t value, int count)
{
    for (int i = count - 1; i >= 0; i--, value /= 10)
        text[i] = (char)('0' + value % 10);
    return text + count;
}

static char *put_integer(char *text, uint64_t value)
{
    int count = 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        count++;
    return put_digits(text, value, count);
}

static char *put_degrees(char *text, int32_t degrees_e7)
{
    static constexpr uint32_t unit = (uint32_t)tsg_units_per_degree;
    *text++ = ',';
    if (degrees_e7 < 0)
        *text++ = '-';
    const uint32_t size = (uint32_t)abs(degrees_e7);
    text = put_integer(text, size / unit);
    *text++ = '.';
    return put_digits(text, size % unit, tsg_own_decimals);
}

static nn_status put_row(tsg_writer *writer, int64_t time_ms, int32_t lon_e7, int32_t lat_e7, int32_t vehicle)
{
    if (writer->used + max_row_size > buffer_size)
        NN_TRY(flush(writer));
    char *text = put_integer(writer->buffer + writer->used, writer->trip_count);
    *text++ = ',';
    text = put_degrees(put_degrees(tsg_format_timestamp(text, time_ms), lon_e7), lat_e7);
    if (writer->has_vehicles)
        *text++ = ',';
    if (writer->has_vehicles && vehicle >= 0)
        text = put_integer(text, (uint64_t)vehicle);
    *text++ = '\n';
    writer->used = (size_t)(text - writer->buffer);
    return NN_OK;
}

nn_status tsg_writer_add(tsg_writer *writer, const tsg_trip *trip)
{
    put_header_once(writer, false);
    for (size_t i = 0; i < trip->fix_count; i++) {
        const tsg_fix fix = trip->fixes[i];
        const double time_ms = fix.time_s * 1000;
        if (!(time_ms >= (double)tsg_earliest_ms && time_ms <= (double)tsg_latest_ms && fabs(fix.lon) <= 180 &&
              fabs(fix.lat) <= 90))
            return nn_fail(writer->context, NN_ERROR_ARGUMENT, "fix %zu of trip %llu is no time and place", i,
                           (unsigned long long)writer->trip_count);
        NN_TRY(put_row(writer, llrint(time_ms), (int32_t)lrint(fix.lon * tsg_units_per_degree),
                       (int32_t)lrint(fix.lat * tsg_units_per_degree), -1));
    }
    writer->trip_count++;
    return NN_OK;
}

nn_status tsg_writer_add_all(tsg_writer *writer, const tsg_trips *trips)
{
    put_header_once(writer, trips->vehicle_limit > 0);
    for (size_t i = 0; i < trips->count; i++, writer->trip_count++) {
        if (i % trips_between_reports == 0)
            NN_TRY(nn_report(
                writer->context,
                &(nn_progress){.stage = "writing trips", .done = (int64_t)i, .total = (int64_t)trips->count}));
        const tsg_stored_trip *trip = &trips->trips[i];
        for (const tsg_stored_fix *fix = trip->fixes; fix < trip->fixes + trip->fix_count; fix++)
            NN_TRY(put_row(writer, trip->departure_ms + fix->elapsed_ms, fix->lon_e7, fix->lat_e7, trip->vehicle));
    }
    return NN_OK;
}

nn_status tsg_writer_finish(tsg_writer *writer)
{
    put_header_once(writer, false);
    NN_TRY(flush(writer));
    return tsg_output_commit(writer->output);
}
