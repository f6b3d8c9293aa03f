/* Reads a GeoJSON file whole. */
#pragma once

#include "io/c_locale.h"
#include "io/input.h"

#include <jansson.h>
#include <langinfo.h>
#include <string.h>

/* For a call in which Jansson reads or writes numbers; then tsg_restore_locale(). It takes the decimal mark for one
 * byte, and aborts on a longer one. Other locales stay, since it asks localeconv(), whose answer all threads share. */
static inline locale_t tsg_use_json_locale(void)
{
    return strlen(nl_langinfo(RADIXCHAR)) > 1 ? tsg_use_c_locale() : uselocale(nullptr);
}

/* Gives an array of its documents: one, or a sequence (RFC 8142, or one a line). Release it even if this fails. */
[[nodiscard]] nn_status tsg_geojson_load(nn_context *context, tsg_input *input, json_t **documents);

static inline bool tsg_json_has_type(const json_t *object, const char *type)
{
    const char *actual = json_string_value(json_object_get(object, "type"));
    return actual && strcmp(actual, type) == 0;
}
