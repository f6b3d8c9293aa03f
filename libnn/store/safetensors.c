/* An archive as a safetensors file: the header's length in 8 bytes, a JSON header, and the tensors with no gaps.
 * Everything is little-endian. */
#include "store/archive.h"
#include "store/names.h"
#include "store/shape.h"

#include <inttypes.h>
#include <jansson.h>
#include <langinfo.h>
#include <locale.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tensors are copied to and from files as they are");

static constexpr size_t length_size = sizeof(uint64_t);
static constexpr size_t max_header_size = 4U << 20U; /* 400 bytes for each item that an archive may hold. */
static constexpr char notes_key[] = "__metadata__";
static constexpr char checksum_key[] = "checksum";

typedef struct checksum {
    char text[17];
} checksum;

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return nn_hash(hash, text, strlen(text) + 1);
}

/* A sum over the items, so that it survives a tool that writes them again in another order. */
static checksum checksum_of(const nn_archive *archive)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < archive->count; i++) {
        const nn_entry entry = archive->entries[i];
        uint64_t hash = hash_text(hash_text(nn_hash_start, entry.name), nn_types[entry.type].name);
        hash = nn_hash(hash, entry.shape.dim, (size_t)entry.shape.rank * sizeof *entry.shape.dim);
        sum += nn_hash(hash, entry.data, nn_entry_bytes(entry));
    }
    for (size_t i = 0; i < archive->note_count; i++)
        if (strcmp(archive->notes[i].key, checksum_key) != 0)
            sum += hash_text(hash_text(nn_hash_start, archive->notes[i].key), archive->notes[i].text);
    checksum result;
    snprintf(result.text, sizeof result.text, "%016" PRIx64, sum);
    return result;
}

/* Writes the tensors to `data` unless it is null, and adds them to `header` unless that is. The widest types come
 * first, so that each tensor is aligned. */
static bool lay_out(const nn_archive *archive, json_t *header, char *data, size_t *size)
{
    *size = 0;
    bool fine = true;
    for (size_t width = sizeof(double); width > 0; width /= 2)
        for (size_t i = 0; i < archive->count; i++) {
            const nn_entry entry = archive->entries[i];
            if (nn_types[entry.type].size != width)
                continue;
            const size_t begin = *size;
            *size += nn_entry_bytes(entry);
            if (data)
                memcpy(data + begin, entry.data, *size - begin);
            if (!header)
                continue;
            json_t *shape = json_array();
            for (int axis = 0; axis < entry.shape.rank; axis++)
                fine = json_array_append_new(shape, json_integer(entry.shape.dim[axis])) == 0 && fine;
            json_t *item = json_pack("{s:s, s:o, s:[I, I]}", "dtype", nn_types[entry.type].name, "shape", shape,
                                     "data_offsets", (json_int_t)begin, (json_int_t)*size);
            fine = json_object_set_new(header, entry.name, item) == 0 && fine;
        }
    return fine;
}

static nn_status write_file(const nn_archive *archive, json_t *header, void **bytes, size_t *size)
{
    json_t *notes = json_object();
    bool fine = json_object_set_new(header, notes_key, notes) == 0;
    for (size_t i = 0; fine && i < archive->note_count; i++)
        fine = json_object_set_new(notes, archive->notes[i].key, json_string(archive->notes[i].text)) == 0;
    size_t data_size = 0;
    fine = fine && lay_out(archive, header, nullptr, &data_size);
    const size_t text_size = fine ? json_dumpb(header, nullptr, 0, JSON_COMPACT) : 0;
    const uint64_t header_size = (text_size + length_size - 1) / length_size * length_size;
    if (text_size == 0 || header_size > max_header_size)
        return nn_fail(archive->context, NN_ERROR_ARGUMENT, "names and notes must be UTF-8, and at most %zu bytes",
                       max_header_size);

    char *file = nn_resize(archive->context, nullptr, length_size + header_size + data_size, 1);
    if (!file)
        return NN_ERROR_MEMORY;
    memcpy(file, &header_size, length_size);
    memset(file + length_size, ' ', header_size);
    if (json_dumpb(header, file + length_size, text_size, JSON_COMPACT) != text_size) {
        nn_free(archive->context, file);
        return nn_fail(archive->context, NN_ERROR_MEMORY, "out of memory");
    }
    lay_out(archive, nullptr, file + length_size + header_size, &data_size);
    *bytes = file;
    *size = length_size + header_size + data_size;
    return NN_OK;
}

nn_status nn_archive_encode(nn_archive *archive, void **bytes, size_t *size)
{
    *bytes = nullptr;
    NN_TRY(nn_archive_set_note(archive, checksum_key, checksum_of(archive).text));
    json_t *header = json_object();
    const nn_status status = write_file(archive, header, bytes, size);
    json_decref(header);
    return status;
}

static bool read_shape(const json_t *dims, nn_shape *shape)
{
    if (!json_is_array(dims) || json_array_size(dims) > NN_MAX_RANK)
        return false;
    shape->rank = (int)json_array_size(dims);
    for (int axis = 0; axis < shape->rank; axis++) {
        const json_t *dim = json_array_get(dims, (size_t)axis);
        shape->dim[axis] = json_is_integer(dim) ? json_integer_value(dim) : -1;
    }
    return nn_shape_is_valid(*shape, 0);
}

/* `unclaimed` counts down the data's bytes, so that overlapping tensors cannot make us copy more than the file has. */
static nn_status read_entry(nn_archive *archive, const char *name, json_t *item, const char *data, size_t size,
                            size_t *unclaimed)
{
    nn_context *context = archive->context;
    const char *type_name = nullptr;
    json_t *dims = nullptr;
    json_int_t begin = 0;
    json_int_t end = 0;
    nn_entry entry = {.name = name};
    if (json_unpack(item, "{s:s, s:o, s:[I, I!]}", "dtype", &type_name, "shape", &dims, "data_offsets", &begin, &end) ||
        !read_shape(dims, &entry.shape))
        return nn_fail(context, NN_ERROR_DATA, "tensor \"%s\" has a bad description", name);
    int type = 0;
    while (type < nn_type_count && strcmp(nn_types[type].name, type_name) != 0)
        type++;
    if (type == nn_type_count)
        return nn_fail(context, NN_ERROR_DATA, "tensor \"%s\" has the unsupported type %s", name, type_name);
    entry.type = (nn_type)type;
    if (begin < 0 || end < begin || (size_t)(end - begin) != nn_entry_bytes(entry))
        return nn_fail(context, NN_ERROR_DATA, "tensor \"%s\" has offsets that do not fit its shape", name);
    if ((size_t)end > size || nn_entry_bytes(entry) > *unclaimed)
        return nn_fail(context, NN_ERROR_DATA, "the file is cut off: tensor \"%s\" does not fit in it", name);
    *unclaimed -= nn_entry_bytes(entry);
    entry.data = data + begin;
    return nn_archive_add(archive, entry);
}

static nn_status read_notes(nn_archive *archive, json_t *notes)
{
    const char *key = nullptr;
    json_t *text = nullptr;
    json_object_foreach(notes, key, text)
    {
        if (!json_is_string(text))
            return nn_fail(archive->context, NN_ERROR_DATA, "the note \"%s\" is not text", key);
        NN_TRY(nn_archive_set_note(archive, key, json_string_value(text)));
    }
    return NN_OK;
}

static nn_status read_items(nn_archive *archive, json_t *header, const char *data, size_t size)
{
    size_t unclaimed = size;
    const char *name = nullptr;
    json_t *item = nullptr;
    json_object_foreach(header, name, item)
    {
        NN_TRY(strcmp(name, notes_key) == 0 ? read_notes(archive, item)
                                            : read_entry(archive, name, item, data, size, &unclaimed));
    }
    if (unclaimed > 0)
        return nn_fail(archive->context, NN_ERROR_DATA, "the file is damaged: %zu bytes belong to no tensor",
                       unclaimed);
    const char *stated = nn_archive_note(archive, checksum_key);
    if (stated && strcmp(stated, checksum_of(archive).text) != 0)
        return nn_fail(archive->context, NN_ERROR_DATA, "the file is damaged: its checksum does not match");
    return NN_OK;
}

/* Jansson aborts on a fraction if the host's decimal mark has more than one byte. */
static json_t *parse_header(const char *text, size_t size, json_error_t *error)
{
    const locale_t plain = strlen(nl_langinfo(RADIXCHAR)) > 1 ? newlocale(LC_ALL_MASK, "C", nullptr) : nullptr;
    const locale_t hosts = uselocale(plain);
    json_t *header = json_loadb(text, size, JSON_REJECT_DUPLICATES, error);
    uselocale(hosts);
    if (plain)
        freelocale(plain);
    return header;
}

nn_status nn_archive_decode(nn_context *context, const void *bytes, size_t size, nn_archive **archive)
{
    *archive = nullptr;
    const char *file = bytes;
    uint64_t header_size = UINT64_MAX;
    if (size > length_size && file[length_size] == '{')
        memcpy(&header_size, file, length_size);
    if (header_size > max_header_size)
        return nn_fail(context, NN_ERROR_DATA, "not a safetensors file with a header of at most %zu bytes",
                       max_header_size);
    if (header_size > size - length_size)
        return nn_fail(context, NN_ERROR_DATA, "the file is cut off inside its header");

    json_error_t error;
    json_t *header = parse_header(file + length_size, header_size, &error);
    if (!header)
        return nn_fail(context, NN_ERROR_DATA, "the file's header is damaged: %s", error.text);
    nn_status status = nn_archive_create(context, archive);
    if (status == NN_OK)
        status = read_items(*archive, header, file + length_size + header_size, size - length_size - header_size);
    json_decref(header);
    if (status != NN_OK) {
        nn_archive_destroy(*archive);
        *archive = nullptr;
    }
    return status;
}
