/* Chooses a format by the file's name, and feeds it checked trips through a buffer. */
#include "trips/writer.h"

#include "io/timestamp.h"
#include "trips/contents.h"

#include <math.h>
#include <stdcountof.h>

static constexpr size_t trips_between_reports = 4096;

const tsg_trip_format *tsg_trip_format_for(const char *path)
{
    static const tsg_trip_format *const formats[] = {&tsg_geojson_format, &tsg_gpx_format, &tsg_sumo_format};
    tsg_text name = tsg_text_of(path);
    tsg_strip_suffix(&name, ".gz");
    if (tsg_strip_suffix(&name, ".kml .kmz .plt .parquet .feather .xlsx .xls .tsv .shp .gpkg .zip .bz2 .xz .zst .png "
                                ".jpg .jpeg .svg .pdf .html .tsg"))
        return nullptr;
    for (size_t i = 0; i < countof(formats); i++)
        if (tsg_strip_suffix(&name, formats[i]->endings))
            return formats[i];
    return &tsg_csv_format;
}

nn_status tsg_writer_create(nn_context *context, const char *path, tsg_access access, tsg_writer **writer)
{
    *writer = nullptr;
    const tsg_trip_format *format = tsg_trip_format_for(path);
    if (!format)
        return nn_fail(context, NN_ERROR_ARGUMENT,
                       "%s: trips are written as CSV, GeoJSON, GPX or for SUMO; end the name in .csv, .geojson, .gpx "
                       "or .xml, with or without .gz",
                       path);
    tsg_writer *made = nn_alloc(context, 1, sizeof *made);
    if (!made)
        return NN_ERROR_MEMORY;
    made->context = context;
    made->format = format;
    nn_status status = tsg_output_open(context, path, access, &made->output);
    if (status == NN_OK && format->head)
        status = tsg_writer_put(made, format->head);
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
    tsg_sumo_trips_destroy(writer->context, writer->sumo);
    tsg_output_destroy(writer->output);
    nn_free(writer->context, writer->fixes);
    nn_free(writer->context, writer);
}

nn_status tsg_writer_number_from(tsg_writer *writer, uint64_t first_id)
{
    if (writer->format == &tsg_sumo_format)
        return nn_fail(writer->context, NN_ERROR_ARGUMENT,
                       "SUMO's trips are sorted and timed as a whole, so they cannot be written in parts");
    writer->first_id = first_id;
    return NN_OK;
}

static nn_status flush(tsg_writer *writer)
{
    const size_t size = writer->used;
    writer->used = 0;
    return tsg_output_write(writer->output, writer->buffer, size);
}

nn_status tsg_writer_room(tsg_writer *writer, char **text)
{
    const nn_status status = writer->used + tsg_writer_room_size > tsg_writer_buffer_size ? flush(writer) : NN_OK;
    *text = writer->buffer + writer->used;
    return status;
}

nn_status tsg_writer_put(tsg_writer *writer, const char *text)
{
    char *room = nullptr;
    NN_TRY(tsg_writer_room(writer, &room));
    tsg_writer_keep(writer, stpcpy(room, text));
    return NN_OK;
}

static nn_status add(tsg_writer *writer, const tsg_stored_trip *trip)
{
    NN_TRY(trip->fix_count > 0 ? writer->format->add(writer, trip) : NN_OK);
    writer->trip_count += trip->fix_count > 0;
    return NN_OK;
}

nn_status tsg_writer_add(tsg_writer *writer, const tsg_trip *trip)
{
    NN_TRY(nn_reserve(writer->context, &writer->fixes, &writer->fix_capacity, trip->fix_count, sizeof *writer->fixes));
    tsg_stored_trip stored = {.vehicle = -1, .fixes = writer->fixes};
    for (const tsg_fix *fix = trip->fixes; (size_t)stored.fix_count < trip->fix_count; fix++) {
        const double time_ms = rint(fix->time_s * 1000);
        const double elapsed_ms = time_ms - rint(trip->fixes->time_s * 1000);
        if (!(time_ms >= (double)tsg_earliest_ms && time_ms <= (double)tsg_latest_ms && fabs(fix->lon) <= 180 &&
              fabs(fix->lat) <= 90 && fabs(elapsed_ms) <= INT32_MAX && stored.fix_count < INT32_MAX))
            return nn_fail(writer->context, NN_ERROR_ARGUMENT,
                           "fix %d of trip %llu is no time and place, or lies over 24 days from the first",
                           stored.fix_count, (unsigned long long)writer->trip_count);
        stored.departure_ms = (int64_t)(time_ms - elapsed_ms);
        writer->fixes[stored.fix_count++] =
            (tsg_stored_fix){(int32_t)lrint(fix->lon * tsg_units_per_degree),
                             (int32_t)lrint(fix->lat * tsg_units_per_degree), (int32_t)elapsed_ms};
    }
    return add(writer, &stored);
}

nn_status tsg_writer_add_all(tsg_writer *writer, const tsg_trips *trips)
{
    writer->has_vehicles |= writer->trip_count == 0 && trips->vehicle_limit > 0;
    for (size_t i = 0; i < trips->count; i++) {
        if (i % trips_between_reports == 0)
            NN_TRY(nn_report(
                writer->context,
                &(nn_progress){.stage = "writing trips", .done = (int64_t)i, .total = (int64_t)trips->count}));
        NN_TRY(add(writer, &trips->trips[i]));
    }
    return NN_OK;
}

nn_status tsg_writer_close(tsg_writer *writer)
{
    NN_TRY(writer->format->finish ? writer->format->finish(writer) : NN_OK);
    NN_TRY(writer->format->tail ? tsg_writer_put(writer, writer->format->tail) : NN_OK);
    NN_TRY(flush(writer));
    NN_TRY(tsg_output_close(writer->output));
    writer->is_closed = true;
    return NN_OK;
}

nn_status tsg_writer_finish(tsg_writer *writer)
{
    NN_TRY(writer->is_closed ? NN_OK : tsg_writer_close(writer));
    return tsg_output_commit(writer->output);
}
