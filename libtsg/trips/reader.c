#include "trips/reader.h"

#include "io/format.h"

static nn_status refuse_format(nn_context *context, const char *name, tsg_format format)
{
    if (format.kind == TSG_FILE_TRIPS)
        return nn_fail(context, NN_ERROR_DATA,
                       "%s: this is %s, which tsg does not read trips from. %s as UTF-8 CSV, plain or gzip, with the "
                       "columns vehicle_id,trip_id,time,lon,lat",
                       name, format.name, strstr(format.name, "archive") ? "Unpack it, and give the trips" : "Save it");
    return nn_fail(context, NN_ERROR_DATA, "%s: this is %s, and not a file of trips", name, format.name);
}

nn_status tsg_read_any_format(tsg_trip_reader *reader, tsg_input *input)
{
    tsg_intake *intake = &reader->intake;
    const tsg_format format = tsg_format_of(input);
    switch (format.syntax) {
    case TSG_SYNTAX_TABLE: return tsg_read_csv(intake, &reader->records, input);
    case TSG_SYNTAX_GPX: return tsg_read_gpx(intake, input);
    case TSG_SYNTAX_GEOJSON: return tsg_read_geojson_trips(intake, input);
    default: return refuse_format(intake->builder->context, intake->name, format);
    }
}

nn_status tsg_read_trip_file(tsg_trip_reader *reader, const char *path)
{
    tsg_input *input = nullptr;
    NN_TRY(tsg_input_open(reader->intake.builder->context, path, &input));
    tsg_intake_begin(&reader->intake, tsg_input_name(input));
    nn_status status = tsg_read_any_format(reader, input);
    if (status == NN_OK)
        status = tsg_intake_end(&reader->intake);
    tsg_input_close(input);
    return status;
}

void tsg_trip_reader_release(nn_context *context, tsg_trip_reader *reader)
{
    nn_free(context, reader->intake.polyline.points);
    nn_free(context, reader->records.slices);
}
