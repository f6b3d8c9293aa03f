/* Trips in GeoJSON. A line with a time for each point is a trip, and a point is a row whose columns are its
 * properties. */
#include "io/json.h"
#include "trips/intake.h"

static constexpr int most_properties = 256;
static constexpr size_t number_size = 32;

typedef struct feature_reader {
    tsg_intake *intake;
    tsg_layout layout;
    tsg_row header, row; /* The properties' keys and values. */
    char numbers[most_properties][number_size];
} feature_reader;

/* Empty for all but a string, a number or a truth value. */
static tsg_text text_of(const json_t *value, char buffer[static number_size])
{
    if (json_is_string(value))
        return tsg_trim((tsg_text){json_string_value(value), json_string_value(value) + json_string_length(value)});
    const bool is_plain = json_is_number(value) || json_is_boolean(value);
    const locale_t hosts = tsg_use_json_locale();
    const size_t size =
        is_plain ? json_dumpb(value, buffer, number_size, JSON_ENCODE_ANY | JSON_REAL_PRECISION(16)) : 0;
    tsg_restore_locale(hosts);
    tsg_text text = {buffer, buffer + (size <= number_size ? size : 0)};
    tsg_strip_suffix(&text, ".0");
    return text;
}

static void read_properties(feature_reader *r, json_t *properties)
{
    const char *key = nullptr;
    const json_t *value = nullptr;
    int count = 0;
    json_object_foreach(properties, key, value)
    {
        if (count == most_properties || json_is_array(value) || json_is_object(value))
            continue;
        r->header.fields[count] = tsg_text_of(key);
        r->row.fields[count] = text_of(value, r->numbers[count]);
        count++;
    }
    r->header.count = r->row.count = count;
    r->header.whole = r->row.whole = tsg_text_of("its properties");
    r->layout.columns = tsg_columns_of_header(&r->header, &r->intake->choice);
    r->layout.columns.of[tsg_role_polyline] = 0;
}

/* The array that togeojson, deck.gl, MovingPandas or tsg puts beside a line's coordinates, or null. */
static const json_t *times_of(const json_t *properties)
{
    static const char *const keys[] = {"coordTimes", "times", "timestamps", "time", "timestamp", "datetimes"};
    const json_t *times = json_object_get(json_object_get(properties, "coordinateProperties"), "times");
    for (size_t i = 0; i < sizeof keys / sizeof *keys && !json_is_array(times); i++)
        times = json_object_get(properties, keys[i]);
    return json_is_array(times) ? times : nullptr;
}

static void set_place(tsg_record *record, const json_t *point)
{
    const json_t *lon = json_array_get(point, 0);
    const json_t *lat = json_array_get(point, 1);
    record->lon = json_is_number(lon) ? json_number_value(lon) : NAN;
    record->lat = json_is_number(lat) ? json_number_value(lat) : NAN;
    record->whole = tsg_text_of("its coordinates");
}

static nn_status read_point(feature_reader *r, const json_t *point)
{
    tsg_intake *intake = r->intake;
    tsg_record record = {.kind = tsg_record_fix, .vehicle = tsg_text_of(""), .trip = tsg_text_of("")};
    intake->found.row_count++;
    intake->keeps_trips_apart = false;
    if (r->row.count > 0)
        tsg_decode_row(&r->row, ',', &r->layout, intake->builder->options.date_order, &record);
    if (!r->layout.columns.of[tsg_role_time] && !intake->choice.needs_no_times) {
        tsg_intake_skip(intake, "trips need times, and none is recognised (see --columns) in", r->row.whole);
    } else if (record.kind == tsg_record_unreadable) {
        tsg_intake_skip(intake, record.fault, tsg_culprit(&r->row, &r->layout, &record));
    } else {
        set_place(&record, point);
        return tsg_intake_add(intake, &record);
    }
    return NN_OK;
}

/* Without an array of times, a point's time is its fourth coordinate, as in kepler.gl. `*done` counts the points of the
 * feature's lines before this one. */
static nn_status read_line(feature_reader *r, const json_t *points, const json_t *times, size_t *done)
{
    tsg_intake *intake = r->intake;
    tsg_record record = {.kind = tsg_record_fix,
                         .vehicle = tsg_field(&r->row, &r->layout.columns, tsg_role_vehicle),
                         .trip = {(const char *)&intake->line, (const char *)(&intake->line + 1)}};
    const bool has_times = times || json_array_size(json_array_get(points, 0)) > 3 || !intake->choice.needs_no_times;
    r->layout.columns.of[tsg_role_trip] = 1;
    r->layout.columns.of[tsg_role_time] = has_times;
    intake->keeps_trips_apart = true;
    for (size_t i = 0; i < json_array_size(points); i++, ++*done, intake->found.row_count++) {
        const json_t *point = json_array_get(points, i);
        char number[number_size];
        const tsg_text time = text_of(times ? json_array_get(times, *done) : json_array_get(point, 3), number);
        set_place(&record, point);
        if (!has_times || tsg_scan_timestamp(time, (tsg_text){}, intake->builder->options.date_order, &record.time))
            NN_TRY(tsg_intake_add(intake, &record));
        else if (time.start < time.end)
            tsg_intake_skip(intake, "cannot read the time", time);
        else
            tsg_intake_skip(intake, "trips need a time for each point, in an array such as", tsg_text_of("coordTimes"));
    }
    return NN_OK;
}

static nn_status read_feature(feature_reader *r, const json_t *feature)
{
    json_t *properties = json_object_get(feature, "properties");
    const json_t *geometry = json_object_get(feature, "geometry");
    const json_t *coordinates = json_object_get(geometry, "coordinates");
    const json_t *times = times_of(properties);
    size_t done = 0;
    r->intake->line++;
    read_properties(r, properties);
    if (tsg_json_has_type(geometry, "LineString"))
        return read_line(r, coordinates, times, &done);
    if (!tsg_json_has_type(geometry, "MultiLineString"))
        return read_point(r, tsg_json_has_type(geometry, "Point") ? coordinates : nullptr);
    const bool is_nested = json_is_array(json_array_get(times, 0));
    for (size_t i = 0; i < json_array_size(coordinates); i++, done = is_nested ? 0 : done)
        NN_TRY(read_line(r, json_array_get(coordinates, i), is_nested ? json_array_get(times, i) : times, &done));
    return NN_OK;
}

static nn_status read_documents(feature_reader *r, const json_t *documents)
{
    const char *maker = json_string_value(json_object_get(json_array_get(documents, 0), "generator"));
    r->layout.is_our_own = maker && strcmp(maker, tsg_own_name) == 0;
    for (size_t d = 0; d < json_array_size(documents); d++) {
        const json_t *document = json_array_get(documents, d);
        const json_t *features = json_object_get(document, "features");
        if (!features)
            NN_TRY(read_feature(r, document));
        for (size_t i = 0; i < json_array_size(features); i++)
            NN_TRY(read_feature(r, json_array_get(features, i)));
    }
    return NN_OK;
}

nn_status tsg_read_geojson_trips(tsg_intake *intake, tsg_input *input)
{
    nn_context *context = intake->builder->context;
    feature_reader *r = nn_alloc(context, 1, sizeof *r);
    if (!r)
        return NN_ERROR_MEMORY;
    r->intake = intake;
    intake->layout = &r->layout;
    intake->unit = ": feature ";
    json_t *documents = nullptr;
    nn_status status = tsg_geojson_load(context, input, &documents);
    if (status == NN_OK)
        status = read_documents(r, documents);
    json_decref(documents);
    intake->layout = nullptr;
    nn_free(context, r);
    return status;
}

nn_status tsg_geojson_holds_trips(nn_context *context, tsg_input *input, bool *holds_trips)
{
    json_t *documents = nullptr;
    const nn_status status = tsg_geojson_load(context, input, &documents);
    const json_t *first = json_array_get(documents, 0);
    const json_t *features = json_object_get(first, "features");
    bool has_lines = false;
    *holds_trips = false;
    for (size_t i = 0; !has_lines && i < json_array_size(features ? features : documents); i++) {
        const json_t *feature = json_array_get(features ? features : documents, i);
        const json_t *geometry = json_object_get(feature, "geometry");
        const json_t *start = json_array_get(json_object_get(geometry, "coordinates"), 0);
        has_lines = tsg_json_has_type(geometry, "LineString") || tsg_json_has_type(geometry, "MultiLineString");
        start = json_is_array(json_array_get(start, 0)) ? json_array_get(start, 0) : start;
        if (has_lines)
            *holds_trips = times_of(json_object_get(feature, "properties")) || json_array_size(start) > 3;
        else
            *holds_trips |= tsg_json_has_type(geometry, "Point");
    }
    json_decref(documents);
    return status;
}
