#include "store/archive.h"
#include "store/names.h"
#include "store/shape.h"

#include <string.h>

const nn_type_info nn_types[] = {[NN_F32] = {"F32", 4}, [NN_F64] = {"F64", 8}, [NN_I32] = {"I32", 4},
                                 [NN_I64] = {"I64", 8}, [NN_U8] = {"U8", 1},   [NN_U16] = {"U16", 2}};

const char *nn_type_name(nn_type type)
{
    return (unsigned)type < nn_type_count ? nn_types[type].name : "";
}

size_t nn_entry_bytes(nn_entry entry)
{
    return (size_t)nn_shape_size(entry.shape) * nn_types[entry.type].size;
}

nn_status nn_archive_create(nn_context *context, nn_archive **archive)
{
    *archive = nn_alloc(context, 1, sizeof **archive);
    if (!*archive)
        return NN_ERROR_MEMORY;
    (*archive)->context = context;
    return NN_OK;
}

void nn_archive_destroy(nn_archive *archive)
{
    if (!archive)
        return;
    nn_context *context = archive->context;
    for (size_t i = 0; i < archive->count; i++)
        nn_free(context, (void *)archive->entries[i].data);
    for (size_t i = 0; i < archive->note_count; i++)
        nn_free(context, archive->notes[i].key);
    nn_free(context, archive->entries);
    nn_free(context, archive->notes);
    nn_free(context, archive);
}

/* One block that holds `size` bytes and then a text. Gives the block, and the text's place in it. */
static void *copy_both(nn_context *context, const void *bytes, size_t size, const char *text, char **copied_text)
{
    const size_t text_size = strlen(text) + 1;
    char *block = nn_resize(context, nullptr, size + text_size, 1);
    if (!block)
        return nullptr;
    if (size > 0)
        memcpy(block, bytes, size);
    *copied_text = memcpy(block + size, text, text_size);
    return block;
}

static const nn_entry *find_entry(const nn_archive *archive, const char *name)
{
    for (size_t i = 0; i < archive->count; i++)
        if (strcmp(archive->entries[i].name, name) == 0)
            return &archive->entries[i];
    return nullptr;
}

static nn_status check_room(const nn_archive *archive)
{
    if (archive->count + archive->note_count < nn_max_archive_items)
        return NN_OK;
    return nn_fail(archive->context, NN_ERROR_DATA, "more than %zu tensors and notes", nn_max_archive_items);
}

nn_status nn_archive_add(nn_archive *archive, nn_entry entry)
{
    nn_context *context = archive->context;
    if ((unsigned)entry.type >= nn_type_count || !nn_shape_is_valid(entry.shape, 0))
        return nn_fail(context, NN_ERROR_ARGUMENT, "tensor \"%s\" has a bad type or shape", entry.name);
    if (find_entry(archive, entry.name) || strcmp(entry.name, "__metadata__") == 0)
        return nn_fail(context, NN_ERROR_ARGUMENT, "the name \"%s\" is taken", entry.name);
    NN_TRY(check_room(archive));
    NN_TRY(nn_reserve(context, &archive->entries, &archive->capacity, archive->count + 1, sizeof entry));
    char *name = nullptr;
    const void *data = copy_both(context, entry.data, nn_entry_bytes(entry), entry.name, &name);
    if (!data)
        return NN_ERROR_MEMORY;
    archive->entries[archive->count++] = (nn_entry){name, entry.type, entry.shape, data};
    return NN_OK;
}

size_t nn_archive_count(const nn_archive *archive)
{
    return archive->count;
}

nn_entry nn_archive_entry(const nn_archive *archive, size_t index)
{
    return index < archive->count ? archive->entries[index] : (nn_entry){};
}

nn_status nn_archive_find(const nn_archive *archive, const char *name, nn_type type, nn_entry *entry)
{
    const nn_entry *found = find_entry(archive, name);
    if (!found || found->type != type)
        return nn_fail(archive->context, NN_ERROR_DATA, "tensor \"%s\" %s", name,
                       found ? "has the wrong type" : "is missing");
    *entry = *found;
    return NN_OK;
}

static size_t note_index(const nn_archive *archive, const char *key)
{
    size_t index = 0;
    while (index < archive->note_count && strcmp(archive->notes[index].key, key) != 0)
        index++;
    return index;
}

nn_status nn_archive_set_note(nn_archive *archive, const char *key, const char *text)
{
    nn_context *context = archive->context;
    const size_t index = note_index(archive, key);
    if (index == archive->note_count)
        NN_TRY(check_room(archive));
    nn_note note = {};
    NN_TRY(nn_reserve(context, &archive->notes, &archive->note_capacity, index + 1, sizeof note));
    note.key = copy_both(context, key, strlen(key) + 1, text, &note.text);
    if (!note.key)
        return NN_ERROR_MEMORY;
    if (index < archive->note_count)
        nn_free(context, archive->notes[index].key);
    else
        archive->note_count++;
    archive->notes[index] = note;
    return NN_OK;
}

const char *nn_archive_note(const nn_archive *archive, const char *key)
{
    const size_t index = note_index(archive, key);
    return index < archive->note_count ? archive->notes[index].text : nullptr;
}

const char *nn_archive_note_key(const nn_archive *archive, size_t index)
{
    return index < archive->note_count ? archive->notes[index].key : nullptr;
}
