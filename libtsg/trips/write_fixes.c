/* The formats that hold every fix: CSV, GeoJSON (RFC 7946) and GPX 1.1. */
#include "io/timestamp.h"
#include "trips/writer.h"

static bool shows_vehicle(const tsg_writer *writer, const tsg_stored_trip *trip)
{
    return writer->has_vehicles && trip->vehicle >= 0;
}

static char *put_time(char *text, const tsg_stored_trip *trip, int fix)
{
    return tsg_format_timestamp(text, trip->departure_ms + trip->fixes[fix].elapsed_ms);
}

static nn_status start_csv(tsg_writer *writer)
{
    if (writer->trip_count > 0)
        return NN_OK;
    NN_TRY(tsg_writer_put(writer, tsg_own_header));
    NN_TRY(tsg_writer_put(writer, writer->has_vehicles ? tsg_own_vehicle_header : ""));
    return tsg_writer_put(writer, "\n");
}

static nn_status add_csv(tsg_writer *writer, const tsg_stored_trip *trip)
{
    NN_TRY(start_csv(writer));
    for (int i = 0; i < trip->fix_count; i++) {
        char *text = nullptr;
        NN_TRY(tsg_writer_room(writer, &text));
        text = tsg_put_integer(text, tsg_writer_id(writer));
        *text++ = ',';
        text = put_time(text, trip, i);
        *text++ = ',';
        text = tsg_put_place(text, trip->fixes[i]);
        if (writer->has_vehicles)
            *text++ = ',';
        if (shows_vehicle(writer, trip))
            text = tsg_put_integer(text, (uint64_t)trip->vehicle);
        *text++ = '\n';
        tsg_writer_keep(writer, text);
    }
    return NN_OK;
}

const tsg_trip_format tsg_csv_format = {".csv", .add = add_csv, .finish = start_csv};

/* A line that crosses the 180th meridian is not cut there, so that each point keeps its time. */
static nn_status add_feature(tsg_writer *writer, const tsg_stored_trip *trip)
{
    char *text = nullptr;
    NN_TRY(tsg_writer_room(writer, &text));
    text = stpcpy(text, writer->trip_count > 0 ? ",\n" : "\n");
    text = tsg_put_integer(stpcpy(text, "{\"type\":\"Feature\",\"properties\":{\"trip_id\":"), tsg_writer_id(writer));
    if (shows_vehicle(writer, trip))
        text = tsg_put_integer(stpcpy(text, ",\"vehicle_id\":"), (uint64_t)trip->vehicle);
    tsg_writer_keep(writer, stpcpy(put_time(stpcpy(text, ",\"departure\":\""), trip, 0), "\",\"coordTimes\":["));
    for (int i = 0; i < trip->fix_count; i++) {
        NN_TRY(tsg_writer_room(writer, &text));
        tsg_writer_keep(writer, stpcpy(put_time(stpcpy(text, i > 0 ? ",\"" : "\""), trip, i), "\""));
    }
    NN_TRY(tsg_writer_put(writer, "]},\"geometry\":{\"type\":\"LineString\",\"coordinates\":["));
    for (int i = 0; i < trip->fix_count; i++) {
        NN_TRY(tsg_writer_room(writer, &text));
        tsg_writer_keep(writer, stpcpy(tsg_put_place(stpcpy(text, i > 0 ? ",[" : "["), trip->fixes[i]), "]"));
    }
    return tsg_writer_put(writer, "]}}");
}

const tsg_trip_format tsg_geojson_format = {".geojson .json",
                                            "{\"type\":\"FeatureCollection\",\"generator\":\"tsg\",\"features\":[",
                                            "\n]}\n", .add = add_feature};

static nn_status add_track(tsg_writer *writer, const tsg_stored_trip *trip)
{
    char *text = nullptr;
    NN_TRY(tsg_writer_room(writer, &text));
    text = stpcpy(tsg_put_integer(stpcpy(text, "<trk><name>"), tsg_writer_id(writer)), "</name>");
    if (shows_vehicle(writer, trip))
        text = stpcpy(tsg_put_integer(stpcpy(text, "<src>"), (uint64_t)trip->vehicle), "</src>");
    tsg_writer_keep(writer, stpcpy(text, "<trkseg>\n"));
    for (int i = 0; i < trip->fix_count; i++) {
        NN_TRY(tsg_writer_room(writer, &text));
        text = tsg_put_degrees(stpcpy(text, "<trkpt lat=\""), trip->fixes[i].lat_e7);
        text = tsg_put_degrees(stpcpy(text, "\" lon=\""), trip->fixes[i].lon_e7);
        tsg_writer_keep(writer, stpcpy(put_time(stpcpy(text, "\"><time>"), trip, i), "</time></trkpt>\n"));
    }
    return tsg_writer_put(writer, "</trkseg></trk>\n");
}

const tsg_trip_format tsg_gpx_format = {
    ".gpx",
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
    "<gpx version=\"1.1\" creator=\"tsg\" xmlns=\"http://www.topografix.com/GPX/1/1\">\n",
    "</gpx>\n", .add = add_track};
