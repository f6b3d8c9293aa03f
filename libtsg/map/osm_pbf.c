/* An OSM PBF file is a run of blobs, each after its header and that header's length. See osm.proto. */
#include "map/readers.h"

#include <endian.h>
#include <osm.pb-c.h>
#include <stdckdint.h>
#include <string.h>
#include <zlib.h>

/* The format's own limits. */
static constexpr size_t max_header_size = 64 << 10;
static constexpr size_t max_blob_size = 32 << 20;

typedef struct byte_buffer {
    uint8_t *bytes;
    size_t size, capacity;
} byte_buffer;

typedef struct pbf_reader {
    nn_context *context;
    tsg_input *input;
    tsg_collector *collector;
    ProtobufCAllocator allocator;
    bool out_of_memory;
    bool input_failed; /* Its errors name the file already. */
    byte_buffer packed, unpacked;
    const TsgOsm__Block *block;
} pbf_reader;

typedef nn_status message_reader(pbf_reader *reader, const void *message);

static void *allocate(void *data, size_t size)
{
    pbf_reader *reader = data;
    void *block = nn_resize(reader->context, nullptr, size, 1);
    reader->out_of_memory |= !block;
    return block;
}

static void release(void *data, void *block)
{
    const pbf_reader *reader = data;
    nn_free(reader->context, block);
}

static nn_status damaged(const pbf_reader *reader)
{
    return nn_fail(reader->context, NN_ERROR_DATA, "the data is damaged");
}

/* Unpacks a message and lends it to `read`. */
static nn_status read_message(pbf_reader *reader, const ProtobufCMessageDescriptor *type, const uint8_t *bytes,
                              size_t size, message_reader *read)
{
    ProtobufCMessage *message = protobuf_c_message_unpack(type, &reader->allocator, size, bytes);
    if (!message)
        return reader->out_of_memory ? NN_ERROR_MEMORY : damaged(reader);
    const nn_status status = read(reader, message);
    protobuf_c_message_free_unpacked(message, &reader->allocator);
    return status;
}

static nn_status add_node(pbf_reader *reader, int64_t id, int64_t lon, int64_t lat)
{
    const TsgOsm__Block *block = reader->block;
    return tsg_collect_node(reader->collector, id, ((double)block->lon_offset + (double)lon * block->granularity) / 1e9,
                            ((double)block->lat_offset + (double)lat * block->granularity) / 1e9);
}

static nn_status add_dense_nodes(pbf_reader *reader, const TsgOsm__DenseNodes *nodes)
{
    if (nodes->n_lons != nodes->n_ids || nodes->n_lats != nodes->n_ids)
        return damaged(reader);
    int64_t id = 0, lon = 0, lat = 0;
    for (size_t i = 0; i < nodes->n_ids; i++) {
        if (ckd_add(&id, id, nodes->ids[i]) || ckd_add(&lon, lon, nodes->lons[i]) || ckd_add(&lat, lat, nodes->lats[i]))
            return damaged(reader);
        NN_TRY(add_node(reader, id, lon, lat));
    }
    return NN_OK;
}

static tsg_text string_at(const TsgOsm__Strings *strings, uint32_t index)
{
    const ProtobufCBinaryData *text = &strings->texts[index];
    return text->len > 0 ? (tsg_text){(const char *)text->data, (const char *)text->data + text->len} : tsg_text_of("");
}

static nn_status add_way(pbf_reader *reader, const TsgOsm__Way *way)
{
    const TsgOsm__Strings *strings = reader->block->strings;
    tsg_way_tags tags = {};
    for (size_t i = 0; i < way->n_keys; i++) {
        if (i >= way->n_values || way->keys[i] >= strings->n_texts || way->values[i] >= strings->n_texts)
            return damaged(reader);
        tsg_way_tags_add(&tags, string_at(strings, way->keys[i]), string_at(strings, way->values[i]));
    }
    if (way->n_lats > 0)
        NN_TRY(add_dense_nodes(reader, &(TsgOsm__DenseNodes){.n_ids = way->n_refs,
                                                             .ids = way->refs,
                                                             .n_lats = way->n_lats,
                                                             .lats = way->lats,
                                                             .n_lons = way->n_lons,
                                                             .lons = way->lons}));
    int64_t ref = 0;
    for (size_t i = 0; i < way->n_refs; i++) {
        if (ckd_add(&ref, ref, way->refs[i]))
            return damaged(reader);
        NN_TRY(tsg_collect_ref(reader->collector, ref));
    }
    return tsg_collect_way(reader->collector, way->id, &tags);
}

static nn_status read_group(pbf_reader *reader, const void *message)
{
    const TsgOsm__Group *group = message;
    for (size_t i = 0; i < group->n_nodes; i++)
        NN_TRY(add_node(reader, group->nodes[i]->id, group->nodes[i]->lon, group->nodes[i]->lat));
    if (group->dense)
        NN_TRY(add_dense_nodes(reader, group->dense));
    for (size_t i = 0; i < group->n_ways; i++)
        NN_TRY(add_way(reader, group->ways[i]));
    return NN_OK;
}

static nn_status read_block(pbf_reader *reader, const void *message)
{
    const TsgOsm__Block *block = reader->block = message;
    for (size_t i = 0; i < block->n_groups; i++)
        NN_TRY(
            read_message(reader, &tsg_osm__group__descriptor, block->groups[i].data, block->groups[i].len, read_group));
    return NN_OK;
}

static nn_status check_features(pbf_reader *reader, const void *message)
{
    const TsgOsm__Header *header = message;
    for (size_t i = 0; i < header->n_required_features; i++) {
        const char *feature = header->required_features[i];
        if (strcmp(feature, "OsmSchema-V0.6") != 0 && strcmp(feature, "DenseNodes") != 0)
            return nn_fail(reader->context, NN_ERROR_DATA, "it needs the feature \"%s\": use an ordinary extract",
                           tsg_excerpt_of(tsg_text_of(feature)).text);
    }
    return NN_OK;
}

static nn_status make_room(pbf_reader *reader, byte_buffer *buffer, size_t size, size_t max_size)
{
    if (size > max_size)
        return nn_fail(reader->context, NN_ERROR_DATA,
                       "the data is damaged: a block claims more than the format's %zu KB", max_size >> 10);
    buffer->size = size;
    return nn_reserve(reader->context, &buffer->bytes, &buffer->capacity, size + 1, 1);
}

static nn_status unpack_blob(pbf_reader *reader, const void *message)
{
    const TsgOsm__Blob *blob = message;
    if (!blob->has_raw && !blob->has_zlib_data)
        return nn_fail(reader->context, NN_ERROR_DATA,
                       "it is not compressed with zlib: save it again with \"osmium cat\"");
    byte_buffer *unpacked = &reader->unpacked;
    NN_TRY(make_room(reader, unpacked, blob->has_raw ? blob->raw.len : (uint32_t)blob->raw_size, max_blob_size));
    if (blob->has_raw) {
        if (unpacked->size > 0)
            memcpy(unpacked->bytes, blob->raw.data, unpacked->size);
        return NN_OK;
    }
    uLongf size = unpacked->size;
    const int result = uncompress(unpacked->bytes, &size, blob->zlib_data.data, blob->zlib_data.len);
    if (result == Z_MEM_ERROR)
        return nn_fail(reader->context, NN_ERROR_MEMORY, "out of memory");
    return result == Z_OK && size == unpacked->size ? NN_OK : damaged(reader);
}

/* The file may end here only if `ended` is given. */
static nn_status read_bytes(pbf_reader *reader, void *bytes, size_t size, bool *ended)
{
    size_t got = 0;
    const nn_status status = tsg_input_read(reader->input, bytes, size, &got);
    reader->input_failed = status != NN_OK;
    NN_TRY(status);
    if (ended)
        *ended = got == 0;
    return got == size || (ended && *ended) ? NN_OK : nn_fail(reader->context, NN_ERROR_DATA, "the file is cut off");
}

static nn_status read_next_message(pbf_reader *reader, size_t size, size_t max_size,
                                   const ProtobufCMessageDescriptor *type, message_reader *read)
{
    NN_TRY(make_room(reader, &reader->packed, size, max_size));
    NN_TRY(read_bytes(reader, reader->packed.bytes, size, nullptr));
    return read_message(reader, type, reader->packed.bytes, size, read);
}

static nn_status read_blob(pbf_reader *reader, const void *message)
{
    const TsgOsm__BlobHeader *header = message;
    NN_TRY(read_next_message(reader, (uint32_t)header->size, max_blob_size, &tsg_osm__blob__descriptor, unpack_blob));
    const byte_buffer *unpacked = &reader->unpacked;
    if (strcmp(header->type, "OSMHeader") == 0)
        return read_message(reader, &tsg_osm__header__descriptor, unpacked->bytes, unpacked->size, check_features);
    if (strcmp(header->type, "OSMData") == 0)
        return read_message(reader, &tsg_osm__block__descriptor, unpacked->bytes, unpacked->size, read_block);
    return damaged(reader); /* No other type is in use, and to skip a mangled name would lose roads. */
}

static nn_status read_blobs(pbf_reader *reader)
{
    for (size_t number = 1;; number++) {
        uint32_t size = 0;
        bool ended = false;
        nn_status status = read_bytes(reader, &size, sizeof size, &ended);
        if (ended)
            return NN_OK;
        if (status == NN_OK)
            status =
                read_next_message(reader, be32toh(size), max_header_size, &tsg_osm__blob_header__descriptor, read_blob);
        if (status != NN_OK && !reader->input_failed)
            return nn_fail(reader->context, status, "%s: block %zu: %s", tsg_input_name(reader->input), number,
                           nn_error(reader->context));
        NN_TRY(status);
        NN_TRY(tsg_input_report(reader->input, tsg_map_reading_stage));
    }
}

nn_status tsg_read_osm_pbf(tsg_map *map, tsg_input *input, tsg_collector *collector)
{
    pbf_reader reader = {.context = map->context, .input = input, .collector = collector};
    reader.allocator = (ProtobufCAllocator){allocate, release, &reader};
    tsg_map_set_credit(map, tsg_osm_credit);
    const nn_status status = read_blobs(&reader);
    nn_free(map->context, reader.packed.bytes);
    nn_free(map->context, reader.unpacked.bytes);
    return status;
}
