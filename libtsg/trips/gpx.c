/* GPX: each track is a trip. Its segments only mark lost reception, so they are joined. Routes and waypoints are no
 * record of a trip, and are passed over. */
#include "io/xml.h"
#include "trips/intake.h"

typedef struct gpx_reader {
    tsg_intake *intake;
    tsg_layout layout;
    uint64_t track;
    bool in_point;
    size_t timed_count;
    tsg_excerpt vehicle, point, time;
    tsg_record record;
} gpx_reader;

static bool is_named(const tsg_xml_element *element, int depth, const char *name)
{
    const char *colon = strchr(element->name, ':');
    return element->depth == depth && strcmp(colon ? colon + 1 : element->name, name) == 0;
}

static nn_status start(void *data, const tsg_xml_element *element)
{
    gpx_reader *reader = data;
    if (element->depth == 1)
        reader->layout.is_our_own = strcmp(tsg_xml_attribute(element->attributes, "creator"), tsg_own_name) == 0;
    reader->track += is_named(element, 2, "trk");
    if (!is_named(element, 4, "trkpt"))
        return NN_OK;
    const char *lon = tsg_xml_attribute(element->attributes, "lon");
    const char *lat = tsg_xml_attribute(element->attributes, "lat");
    reader->in_point = true;
    reader->intake->line = element->line;
    reader->time = (tsg_excerpt){};
    (void)snprintf(reader->point.text, sizeof reader->point.text, "<trkpt lat='%.40s' lon='%.40s'>", lat, lon);
    reader->record = (tsg_record){.kind = tsg_record_fix,
                                  .whole = tsg_text_of(reader->point.text),
                                  .vehicle = tsg_text_of(reader->vehicle.text),
                                  .trip = {(const char *)&reader->track, (const char *)(&reader->track + 1)},
                                  .lon = tsg_scan_degrees(tsg_trim(tsg_text_of(lon)), "e w"),
                                  .lat = tsg_scan_degrees(tsg_trim(tsg_text_of(lat)), "n s")};
    return NN_OK;
}

static nn_status end(void *data, const tsg_xml_element *element)
{
    gpx_reader *reader = data;
    tsg_intake *intake = reader->intake;
    if (reader->layout.is_our_own && is_named(element, 3, "src"))
        reader->vehicle = tsg_excerpt_of(element->text);
    if (reader->in_point && is_named(element, 5, "time"))
        reader->time = tsg_excerpt_of(element->text);
    if (!is_named(element, 4, "trkpt"))
        return NN_OK;
    const tsg_text time = tsg_text_of(reader->time.text);
    reader->in_point = false;
    reader->timed_count += time.start < time.end;
    intake->found.row_count++;
    reader->layout.columns.of[tsg_role_time] = reader->timed_count > 0 || !intake->choice.needs_no_times;
    if (!reader->layout.columns.of[tsg_role_time] ||
        tsg_scan_timestamp(time, (tsg_text){}, TSG_DATE_AUTO, &reader->record.time))
        return tsg_intake_add(intake, &reader->record);
    if (time.start < time.end)
        tsg_intake_skip(intake, "cannot read the time", time);
    else
        tsg_intake_skip(intake, "trips need times, and there is no <time> in", reader->record.whole);
    return NN_OK;
}

nn_status tsg_read_gpx(tsg_intake *intake, tsg_input *input)
{
    nn_context *context = intake->builder->context;
    gpx_reader reader = {intake, .layout.columns.of[tsg_role_trip] = 1};
    intake->layout = &reader.layout;
    intake->keeps_trips_apart = true;
    const nn_status status =
        tsg_xml_read(context, input, (tsg_xml_handlers){start, end, &reader, tsg_trip_reading_stage});
    intake->layout = nullptr;
    NN_TRY(status);
    if (intake->found.row_count == 0 && !intake->is_silent)
        return nn_say(context, "%s: there is no track in it; routes and waypoints are not read", intake->name);
    return NN_OK;
}
