#include "io/json.h"

#include "io/text.h"

/* Jansson holds the whole file, at some ten times its size. */
static constexpr size_t max_file_size = 256 << 20;
static constexpr size_t bytes_per_report = 1 << 20;

static nn_status parse_error(nn_context *context, const char *name, const char *text, size_t start,
                             const json_error_t *error)
{
    int line = error->line;
    for (size_t i = 0; i < start; i++)
        line += text[i] == '\n';
    const enum json_error_code code = json_error_code(error);
    if (code == json_error_out_of_memory || error->text[0] == '\0') /* Jansson does not always say so. */
        return nn_fail(context, NN_ERROR_MEMORY, "%s: out of memory, as GeoJSON takes some ten times its size", name);
    return nn_fail(context, NN_ERROR_DATA, "%s:%d: %s", name, line,
                   code == json_error_premature_end_of_input ? "the file is cut off" : error->text);
}

/* Hands the text to Jansson in pieces, and reports progress between them. */
typedef struct feeder {
    nn_context *context;
    const char *text;
    size_t size, at, next_report;
    locale_t hosts;
    nn_status status;
} feeder;

static size_t feed(void *buffer, size_t room, void *data)
{
    feeder *f = data;
    if (f->at >= f->next_report) {
        f->next_report = f->at + bytes_per_report;
        const locale_t ours = uselocale(f->hosts);
        f->status = nn_report(f->context, &(nn_progress){"reading GeoJSON", (int64_t)f->at, .total = (int64_t)f->size});
        uselocale(ours);
    }
    if (f->status != NN_OK)
        return 0;
    const size_t size = f->size - f->at < room ? f->size - f->at : room;
    memcpy(buffer, f->text + f->at, size);
    f->at += size;
    return size;
}

static json_t *parse_from(feeder *f, size_t start, size_t flags, json_error_t *error)
{
    f->at = start;
    f->hosts = tsg_use_json_locale();
    json_t *document = json_load_callback(feed, f, JSON_DISABLE_EOF_CHECK | flags, error);
    tsg_restore_locale(f->hosts);
    return document;
}

static nn_status parse_documents(nn_context *context, const char *name, const char *text, size_t size,
                                 json_t *documents)
{
    static constexpr char separators[] = " \t\r\n\x1e";
    feeder f = {context, text, .size = size};
    size_t at = strspn(text, tsg_byte_order_mark);
    while ((at += strspn(text + at, separators)) < size) {
        json_error_t error = {};
        json_t *document = parse_from(&f, at, 0, &error);
        /* An id of over 63 bits. */
        if (!document && f.status == NN_OK && json_error_code(&error) == json_error_numeric_overflow)
            document = parse_from(&f, at, JSON_DECODE_INT_AS_REAL, &error);
        if (!document)
            return f.status != NN_OK ? f.status : parse_error(context, name, text, at, &error);
        if (json_array_append_new(documents, document) != 0)
            return nn_fail(context, NN_ERROR_MEMORY, "out of memory");
        at += (size_t)error.position;
    }
    return f.status;
}

nn_status tsg_geojson_load(nn_context *context, tsg_input *input, json_t **documents)
{
    char *text = nullptr;
    size_t size = 0;
    *documents = json_array(); /* If this fails, so does adding to it. */
    NN_TRY(tsg_input_read_all(input, max_file_size, &text, &size));
    const nn_status status = parse_documents(context, tsg_input_name(input), text, size, *documents);
    nn_free(context, text);
    NN_TRY(status);
    if (!json_object_get(json_array_get(*documents, 0), "type"))
        return nn_fail(context, NN_ERROR_DATA, "%s: it is JSON but not GeoJSON: there is no \"type\"",
                       tsg_input_name(input));
    return NN_OK;
}
