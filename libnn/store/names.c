#include "store/names.h"

#include <string.h>

char *nn_copy_text(nn_context *context, const char *text)
{
    const size_t size = strlen(text) + 1;
    char *copy = nn_alloc(context, size, 1);
    return copy ? memcpy(copy, text, size) : nullptr;
}

bool nn_is_under(const char *name, const char *scope)
{
    const size_t length = strlen(scope);
    return length == 0 || (strncmp(name, scope, length) == 0 && (name[length] == '.' || name[length] == '\0'));
}

uint64_t nn_hash(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
    return hash;
}
