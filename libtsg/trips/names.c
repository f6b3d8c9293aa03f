#include "trips/names.h"

typedef struct tsg_name {
    uint64_t scope, hash;
    size_t start, size;
} tsg_name;

tsg_text tsg_names_text(const tsg_names *names, uint32_t number)
{
    const char *start = names->letters + names->entries[number].start;
    return (tsg_text){start, start + names->entries[number].size};
}

uint64_t tsg_names_scope(const tsg_names *names, uint32_t number)
{
    return names->entries[number].scope;
}

static bool matches(const tsg_names *names, uint32_t number, uint64_t scope, tsg_text text)
{
    const tsg_name *name = &names->entries[number];
    return name->scope == scope && name->size == tsg_text_size(text) &&
           memcmp(names->letters + name->start, text.start, name->size) == 0;
}

uint64_t tsg_names_hash(uint64_t scope, tsg_text text)
{
    uint64_t hash = nn_random_bits(scope, 0);
    for (size_t done = 0; done < tsg_text_size(text); done += sizeof hash) {
        const size_t left = tsg_text_size(text) - done;
        uint64_t word = 0;
        memcpy(&word, text.start + done, left < sizeof word ? left : sizeof word);
        hash = nn_random_bits(hash, word);
    }
    return hash;
}

static nn_status grow_slots(tsg_names *names)
{
    const size_t slot_count = names->slot_count > 0 ? 2 * names->slot_count : 64;
    if (slot_count > INT32_MAX)
        return nn_fail(names->context, NN_ERROR_DATA, "there are more than %zu ids", names->count);
    uint32_t *slots = nn_alloc(names->context, slot_count, sizeof *slots);
    if (!slots)
        return NN_ERROR_MEMORY;
    for (uint32_t number = 0; number < names->count; number++) {
        size_t slot = names->entries[number].hash & (slot_count - 1);
        while (slots[slot] != 0)
            slot = (slot + 1) & (slot_count - 1);
        slots[slot] = number + 1;
    }
    nn_free(names->context, names->slots);
    names->slots = slots;
    names->slot_count = slot_count;
    return NN_OK;
}

static nn_status append(tsg_names *names, uint64_t scope, uint64_t hash, tsg_text text)
{
    const size_t size = tsg_text_size(text);
    NN_TRY(nn_reserve(names->context, (void *)&names->entries, &names->capacity, names->count + 1, sizeof(tsg_name)));
    NN_TRY(nn_reserve(names->context, (void *)&names->letters, &names->letter_capacity, names->letter_count + size + 1,
                      1));
    memcpy(names->letters + names->letter_count, text.start, size);
    names->entries[names->count++] = (tsg_name){scope, hash, names->letter_count, size};
    names->letter_count += size;
    return NN_OK;
}

nn_status tsg_names_number(tsg_names *names, uint64_t scope, tsg_text text, uint32_t *number)
{
    *number = names->latest;
    if (names->count > 0 && matches(names, names->latest, scope, text)) /* Most rows continue the row before. */
        return NN_OK;
    if (2 * names->count >= names->slot_count)
        NN_TRY(grow_slots(names));
    const uint64_t hash = tsg_names_hash(scope, text);
    size_t slot = hash & (names->slot_count - 1);
    while (names->slots[slot] != 0 && !matches(names, names->slots[slot] - 1, scope, text))
        slot = (slot + 1) & (names->slot_count - 1);
    if (names->slots[slot] == 0) {
        NN_TRY(append(names, scope, hash, text));
        names->slots[slot] = (uint32_t)names->count;
    }
    *number = names->latest = names->slots[slot] - 1;
    return NN_OK;
}

void tsg_names_release(tsg_names *names)
{
    nn_free(names->context, names->entries);
    nn_free(names->context, names->letters);
    nn_free(names->context, names->slots);
}
