#include "draw/png.h"

#include <stb/stb_image_write.h>

static void write_bytes(void *stream, void *bytes, int size)
{
    fwrite(bytes, 1, (size_t)size, stream);
}

nn_status tsg_write_png(nn_context *context, const tsg_raster *sheet, const char *path)
{
    tsg_output *output = nullptr;
    NN_TRY(tsg_output_open(context, path, TSG_ACCESS_USUAL, &output));
    const bool encoded = stbi_write_png_to_func(write_bytes, tsg_output_stream(output), sheet->width, sheet->height, 3,
                                                sheet->pixels, 0);
    const nn_status status = encoded ? tsg_output_commit(output) : nn_fail(context, NN_ERROR_MEMORY, "out of memory");
    tsg_output_destroy(output);
    return status;
}
