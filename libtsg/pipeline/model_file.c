/* Models on disk. A host that only decodes one from memory links none of this, and so no zlib. */
#include "io/input.h"
#include "pipeline/model.h"

/* Several times a model of the authors' sizes with its critics. */
static constexpr size_t largest_model_bytes = 1 << 30;

static nn_status read_model(nn_context *context, tsg_input *input, tsg_model **model)
{
    /* A safetensors file starts with 8 bytes for the length of its header, which is a JSON object. */
    size_t size = 0;
    const char *head = tsg_input_head(input, &size);
    if (size <= 8 || head[7] != 0 || head[8] != '{')
        return nn_fail(context, NN_ERROR_DATA, "%s: not a model; `tsg train` makes one", tsg_input_name(input));
    char *bytes = nullptr;
    NN_TRY(tsg_input_read_all(input, largest_model_bytes, &bytes, &size));
    const nn_status status = tsg_model_adopt(context, bytes, size, model);
    return status == NN_OK ? NN_OK : nn_fail(context, status, "%s: %s", tsg_input_name(input), nn_error(context));
}

nn_status tsg_model_load(nn_context *context, const char *path, tsg_model **model)
{
    *model = nullptr;
    tsg_input *input = nullptr;
    NN_TRY(tsg_input_open(context, path, &input));
    const nn_status status = read_model(context, input, model);
    tsg_input_close(input);
    return status;
}

nn_status tsg_model_save(const tsg_model *model, const char *path)
{
    tsg_output *output = nullptr;
    NN_TRY(tsg_output_open(model->context, path, TSG_ACCESS_USUAL, &output));
    nn_status status = tsg_output_write(output, model->bytes, model->size);
    if (status == NN_OK)
        status = tsg_output_commit(output);
    tsg_output_destroy(output);
    return status;
}
