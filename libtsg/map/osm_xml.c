#include "io/number.h"
#include "map/readers.h"

#include <expat.h>
#include <string.h>

static constexpr int chunk_size = 1 << 18;
static constexpr int max_depth = 32;            /* OSM XML is three elements deep. */
static constexpr long max_gap_bytes = 16 << 20; /* Between two elements: expat holds a whole tag in memory. */

typedef struct xml_reader {
    tsg_map *map;
    tsg_collector *collector;
    XML_Parser parser;
    nn_status status;
    int depth;
    long gap_bytes;
    bool in_way;
    int64_t way_id;
    tsg_way_tags tags;
} xml_reader;

static const char *attribute(const char **attributes, const char *name)
{
    for (; attributes[0]; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return "";
}

static nn_status bad_attribute(const xml_reader *reader, const char *name)
{
    return nn_fail(reader->map->context, NN_ERROR_DATA, "the attribute \"%s\" is missing or not a number", name);
}

static nn_status read_id(const xml_reader *reader, const char **attributes, const char *name, int64_t *id)
{
    const char *text = attribute(attributes, name), *end = text + strlen(text);
    return tsg_scan_integer(text, end, id) == end ? NN_OK : bad_attribute(reader, name);
}

static nn_status read_degrees(const xml_reader *reader, const char **attributes, const char *name, double *degrees)
{
    const char *text = attribute(attributes, name), *end = text + strlen(text);
    return tsg_scan_number(text, end, '.', degrees) == end ? NN_OK : bad_attribute(reader, name);
}

/* Editors keep what was deleted in the file, and mark it. */
static bool is_deleted(const char **attributes)
{
    return strcmp(attribute(attributes, "action"), "delete") == 0 ||
           strcmp(attribute(attributes, "visible"), "false") == 0;
}

static nn_status read_node(xml_reader *reader, const char **attributes, const char *id_name)
{
    int64_t id = 0;
    double lon = 0, lat = 0;
    NN_TRY(read_id(reader, attributes, id_name, &id));
    NN_TRY(read_degrees(reader, attributes, "lon", &lon));
    NN_TRY(read_degrees(reader, attributes, "lat", &lat));
    return tsg_collect_node(reader->collector, id, lon, lat);
}

static nn_status read_root(xml_reader *reader, const char *name, const char **attributes)
{
    if (strcmp(name, "osm") != 0)
        return nn_fail(reader->map->context, NN_ERROR_DATA, "not OSM XML: it starts with <%.40s>, not <osm>", name);
    const char *owner = attribute(attributes, "copyright");
    tsg_map_set_credit(reader->map, !*owner || strstr(owner, "OpenStreetMap") ? tsg_osm_credit : owner);
    return NN_OK;
}

static nn_status read_item(xml_reader *reader, const char *name, const char **attributes)
{
    if (strcmp(name, "node") == 0 && !is_deleted(attributes))
        return read_node(reader, attributes, "id");
    if (strcmp(name, "way") == 0 && !is_deleted(attributes)) {
        reader->in_way = true;
        reader->tags = (tsg_way_tags){};
        return read_id(reader, attributes, "id", &reader->way_id);
    }
    if (strcmp(name, "remark") == 0) /* Overpass ends a query that ran out of time or memory with one. */
        return nn_fail(reader->map->context, NN_ERROR_DATA, "the download is incomplete: see the server's remark here");
    return NN_OK;
}

static nn_status read_way_part(xml_reader *reader, const char *name, const char **attributes)
{
    if (strcmp(name, "tag") == 0)
        tsg_way_tags_add(&reader->tags, tsg_text_of(attribute(attributes, "k")),
                         tsg_text_of(attribute(attributes, "v")));
    if (strcmp(name, "nd") != 0)
        return NN_OK;
    if (*attribute(attributes, "lat")) /* As from Overpass's "out geom". */
        NN_TRY(read_node(reader, attributes, "ref"));
    int64_t ref = 0;
    NN_TRY(read_id(reader, attributes, "ref", &ref));
    return tsg_collect_ref(reader->collector, ref);
}

static void stop_unless_ok(xml_reader *reader, nn_status status)
{
    reader->status = status;
    if (status != NN_OK)
        XML_StopParser(reader->parser, XML_FALSE);
}

static void start_element(void *data, const char *name, const char **attributes)
{
    xml_reader *reader = data;
    reader->gap_bytes = 0;
    reader->depth++;
    if (reader->depth == 1)
        stop_unless_ok(reader, read_root(reader, name, attributes));
    else if (reader->depth == 2)
        stop_unless_ok(reader, read_item(reader, name, attributes));
    else if (reader->depth == 3 && reader->in_way)
        stop_unless_ok(reader, read_way_part(reader, name, attributes));
    else if (reader->depth > max_depth)
        stop_unless_ok(reader,
                       nn_fail(reader->map->context, NN_ERROR_DATA, "elements nest more than %d deep", max_depth));
}

static void end_element(void *data, const char *)
{
    xml_reader *reader = data;
    if (reader->depth-- == 2 && reader->in_way && reader->status == NN_OK) {
        reader->in_way = false;
        stop_unless_ok(reader, tsg_collect_way(reader->collector, reader->way_id, &reader->tags));
    }
}

static nn_status parse_chunk(xml_reader *reader, size_t size, bool last)
{
    nn_context *context = reader->map->context;
    reader->gap_bytes += (long)size;
    if (reader->gap_bytes > max_gap_bytes)
        return nn_fail(context, NN_ERROR_DATA, "an element is longer than %ld MB", max_gap_bytes >> 20);
    if (XML_ParseBuffer(reader->parser, (int)size, last) == XML_STATUS_OK || reader->status != NN_OK)
        return reader->status;
    const enum XML_Error error = XML_GetErrorCode(reader->parser);
    if (error == XML_ERROR_NO_ELEMENTS || error == XML_ERROR_UNCLOSED_TOKEN || error == XML_ERROR_PARTIAL_CHAR)
        return nn_fail(context, NN_ERROR_DATA, "the file is cut off");
    return nn_fail(context, error == XML_ERROR_NO_MEMORY ? NN_ERROR_MEMORY : NN_ERROR_DATA, "%s",
                   XML_ErrorString(error));
}

static nn_status parse(xml_reader *reader, tsg_input *input)
{
    nn_context *context = reader->map->context;
    for (size_t size = chunk_size; size == chunk_size;) {
        void *buffer = XML_GetBuffer(reader->parser, chunk_size);
        if (!buffer)
            return nn_fail(context, NN_ERROR_MEMORY, "out of memory");
        NN_TRY(tsg_input_read(input, buffer, chunk_size, &size));
        const nn_status status = parse_chunk(reader, size, size < chunk_size);
        if (status != NN_OK)
            return nn_fail(context, status, "%s:%lu: %s", tsg_input_name(input),
                           XML_GetCurrentLineNumber(reader->parser), nn_error(context));
        NN_TRY(tsg_input_report(input, tsg_map_reading_stage));
    }
    return NN_OK;
}

nn_status tsg_read_osm_xml(tsg_map *map, tsg_input *input, tsg_collector *collector)
{
    xml_reader reader = {.map = map, .collector = collector, .parser = XML_ParserCreate(nullptr)};
    if (!reader.parser)
        return nn_fail(map->context, NN_ERROR_MEMORY, "out of memory");
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, start_element, end_element);
    const nn_status status = parse(&reader, input);
    XML_ParserFree(reader.parser);
    return status;
}
