/* GeoJSON has no nodes, so a point's id is its own coordinates: lines are joined where they share a point. */
#include "map/readers.h"
#include "trips/store.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

/* Jansson holds the whole file, at some ten times its size. */
static constexpr size_t max_file_size = 256 << 20;

typedef struct geojson_reader {
    tsg_map *map;
    tsg_collector *collector;
    bool reading_ways; /* The features are walked twice: for their nodes, and then for their ways. */
    bool has_highways; /* If any line has a highway tag, those without one are not roads. */
    int64_t feature_number;
} geojson_reader;

static bool has_type(const json_t *object, const char *type)
{
    const char *actual = json_string_value(json_object_get(object, "type"));
    return actual && strcmp(actual, type) == 0;
}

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
    return tsg_collect_way(reader->collector, reader->feature_number, &tags);
}

/* Jansson's limit on nesting bounds the recursion. */
static nn_status read_object(geojson_reader *reader, const json_t *object, json_t *properties)
{
    const json_t *coordinates = json_object_get(object, "coordinates");
    if (has_type(object, "LineString"))
        return read_line(reader, coordinates, properties);
    if (has_type(object, "MultiLineString"))
        for (size_t i = 0; i < json_array_size(coordinates); i++)
            NN_TRY(read_line(reader, json_array_get(coordinates, i), properties));
    if (has_type(object, "Feature")) {
        reader->feature_number++;
        return read_object(reader, json_object_get(object, "geometry"), json_object_get(object, "properties"));
    }
    const json_t *members = json_object_get(object, has_type(object, "GeometryCollection") ? "geometries" : "features");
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
    if (!json_object_get(json_array_get(documents, 0), "type"))
        return nn_fail(context, NN_ERROR_DATA, "%s: it is JSON but not GeoJSON: there is no \"type\"", name);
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

static nn_status parse_error(nn_context *context, const char *name, const char *text, size_t start,
                             const json_error_t *error)
{
    int line = error->line;
    for (size_t i = 0; i < start; i++)
        line += text[i] == '\n';
    const enum json_error_code code = json_error_code(error);
    return nn_fail(context, code == json_error_out_of_memory ? NN_ERROR_MEMORY : NN_ERROR_DATA, "%s:%d: %s", name, line,
                   code == json_error_premature_end_of_input ? "the file is cut off" : error->text);
}

/* The text is one document, or a sequence of them (RFC 8142, or one a line). */
static nn_status parse_documents(nn_context *context, const char *name, const char *text, size_t size,
                                 json_t *documents)
{
    static constexpr char separators[] = " \t\r\n\x1e";
    size_t at = strspn(text, "\xef\xbb\xbf");
    while ((at += strspn(text + at, separators)) < size) {
        json_error_t error = {};
        json_t *document = json_loadb(text + at, size - at, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &error);
        if (!document)
            return parse_error(context, name, text, at, &error);
        if (json_array_append_new(documents, document) != 0)
            return nn_fail(context, NN_ERROR_MEMORY, "out of memory");
        at += (size_t)error.position;
    }
    return NN_OK;
}

nn_status tsg_read_geojson(tsg_map *map, tsg_input *input, tsg_collector *collector)
{
    char *text = nullptr;
    size_t size = 0;
    NN_TRY(tsg_input_read_all(input, max_file_size, &text, &size));
    json_t *documents = json_array(); /* If this fails, so does adding to it. */
    nn_status status = parse_documents(map->context, tsg_input_name(input), text, size, documents);
    nn_free(map->context, text);
    if (status == NN_OK)
        status =
            read_documents(&(geojson_reader){.map = map, .collector = collector}, tsg_input_name(input), documents);
    json_decref(documents);
    return status;
}
