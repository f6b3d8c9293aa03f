/* GeoJSON has no nodes, so a point's id is its own coordinates: lines are joined where they share a point. */
#include "io/json.h"
#include "io/number.h"
#include "map/readers.h"
#include "trips/store.h"

#include <math.h>
#include <stdcountof.h>
#include <string.h>

static constexpr int64_t features_per_report = 4096;

typedef struct geojson_reader {
    tsg_map *map;
    tsg_collector *collector;
    bool reading_ways; /* The features are walked twice: for their nodes, and then for their ways. */
    bool has_highways; /* If any line has a highway tag, those without one are not roads. */
    int64_t feature_number, way_id;
} geojson_reader;

/* A property as the value of an OSM tag, or null. OSMnx writes lists and truth values. */
static const char *tag_value(const json_t *value)
{
    if (json_is_array(value))
        value = json_array_get(value, 0);
    if (json_is_boolean(value))
        return json_is_true(value) ? "yes" : "no";
    if (json_is_number(value))
        return json_number_value(value) == 0 ? "no" : json_number_value(value) < 0 ? "-1" : "yes";
    return json_string_length(value) > 0 ? json_string_value(value) : nullptr;
}

static tsg_way_tags tags_of(const geojson_reader *reader, json_t *properties)
{
    tsg_way_tags tags = {};
    if (!reader->has_highways)
        tsg_way_tags_add(&tags, tsg_text_of("highway"), tsg_text_of("road"));
    const char *key = nullptr;
    json_t *value = nullptr;
    json_object_foreach(properties, key, value) if (tag_value(value))
        tsg_way_tags_add(&tags, tsg_text_of(key), tsg_text_of(tag_value(value)));
    return tags;
}

/* As osmium, Overpass, GDAL and OSMnx give it: 123, "123" or "way/123". Without one, the feature's number. */
static int64_t way_id_of(const geojson_reader *reader, const json_t *feature)
{
    const json_t *properties = json_object_get(feature, "properties");
    const json_t *const places[] = {json_object_get(properties, "osm_id"), json_object_get(properties, "osmid"),
                                    json_object_get(properties, "@id"), json_object_get(feature, "id"),
                                    json_object_get(properties, "id")};
    for (size_t i = 0; i < countof(places); i++) {
        const json_t *value = json_is_array(places[i]) ? json_array_get(places[i], 0) : places[i];
        double id = json_is_number(value) ? json_number_value(value) : NAN;
        tsg_text text = tsg_text_of(json_is_string(value) ? json_string_value(value) : "");
        tsg_strip_prefix(&text, "way/ w");
        if (text.start < text.end && tsg_scan_number(text.start, text.end, '.', &id) != text.end)
            continue;
        if (fabs(id) < 0x1p53)
            return (int64_t)id;
    }
    return reader->feature_number;
}

static int64_t point_id(double lon, double lat)
{
    if (fabs(lon) == 180) /* GeoJSON cuts lines at this meridian, and gives it either sign. */
        lon = 180;
    const uint64_t high = (uint32_t)llround(lon * tsg_units_per_degree);
    return (int64_t)(high << 32 | (uint32_t)llround(lat * tsg_units_per_degree));
}

static nn_status read_line(geojson_reader *reader, const json_t *points, json_t *properties)
{
    if (!json_is_array(points))
        return nn_fail(reader->map->context, NN_ERROR_DATA, "a line has no list of coordinates");
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *x = json_array_get(json_array_get(points, i), 0),
                     *y = json_array_get(json_array_get(points, i), 1);
        if (!json_is_number(x) || !json_is_number(y))
            return nn_fail(reader->map->context, NN_ERROR_DATA, "point %zu is not a pair of numbers", i + 1);
        const double lon = json_number_value(x), lat = json_number_value(y);
        NN_TRY(reader->reading_ways ? tsg_collect_ref(reader->collector, point_id(lon, lat))
                                    : tsg_collect_node(reader->collector, point_id(lon, lat), lon, lat));
    }
    if (!reader->reading_ways) {
        reader->has_highways |= tag_value(json_object_get(properties, "highway")) != nullptr;
        return NN_OK;
    }
    const tsg_way_tags tags = tags_of(reader, properties);
    return tsg_collect_way(reader->collector, reader->way_id, &tags);
}

/* Jansson's limit on nesting bounds the recursion. */
static nn_status read_object(geojson_reader *reader, const json_t *object, json_t *properties)
{
    const json_t *coordinates = json_object_get(object, "coordinates");
    if (tsg_json_has_type(object, "LineString"))
        return read_line(reader, coordinates, properties);
    if (tsg_json_has_type(object, "MultiLineString"))
        for (size_t i = 0; i < json_array_size(coordinates); i++)
            NN_TRY(read_line(reader, json_array_get(coordinates, i), properties));
    if (tsg_json_has_type(object, "Feature")) {
        if (++reader->feature_number % features_per_report == 0)
            NN_TRY(nn_report(reader->map->context, &(nn_progress){.stage = tsg_map_reading_stage}));
        reader->way_id = way_id_of(reader, object);
        return read_object(reader, json_object_get(object, "geometry"), json_object_get(object, "properties"));
    }
    const json_t *members =
        json_object_get(object, tsg_json_has_type(object, "GeometryCollection") ? "geometries" : "features");
    for (size_t i = 0; i < json_array_size(members); i++)
        NN_TRY(read_object(reader, json_array_get(members, i), properties));
    return NN_OK;
}

static void find_credit(const geojson_reader *reader, const json_t *root)
{
    const char *credit = json_string_value(json_object_get(root, "attribution"));
    if (!credit)
        credit = json_string_value(json_object_get(root, "copyright"));
    if (credit || reader->has_highways)
        tsg_map_set_credit(reader->map, credit ? credit : tsg_osm_credit);
}

static nn_status read_documents(geojson_reader *reader, const char *name, const json_t *documents)
{
    nn_context *context = reader->map->context;
    for (int pass = 0; pass < 2; pass++) {
        reader->reading_ways = pass == 1;
        reader->feature_number = 0;
        for (size_t i = 0; i < json_array_size(documents); i++) {
            const nn_status status = read_object(reader, json_array_get(documents, i), nullptr);
            if (status != NN_OK)
                return nn_fail(context, status, "%s: feature %lld: %s", name, (long long)reader->feature_number,
                               nn_error(context));
        }
    }
    find_credit(reader, json_array_get(documents, 0));
    return NN_OK;
}

nn_status tsg_read_geojson(tsg_map *map, tsg_input *input, tsg_collector *collector)
{
    json_t *documents = nullptr;
    nn_status status = tsg_geojson_load(map->context, input, &documents);
    if (status == NN_OK)
        status =
            read_documents(&(geojson_reader){.map = map, .collector = collector}, tsg_input_name(input), documents);
    json_decref(documents);
    return status;
}
