#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static constexpr size_t head_capacity = 4096;
static constexpr size_t chunk_size = 1 << 20;

struct tsg_input {
    nn_context *context;
    gzFile file;       /* zlib passes a plain file through. */
    int64_t file_size; /* 0 for a pipe. */
    bool is_silent;
    size_t head_size, head_used;
    char head[head_capacity + 1];
    char name[];
};

static nn_status unpack(tsg_input *input, char *buffer, size_t size, size_t *got)
{
    *got = gzfread(buffer, 1, size, input->file);
    int error = Z_OK;
    gzerror(input->file, &error);
    switch (error) {
    case Z_OK: return NN_OK;
    case Z_ERRNO: return nn_fail(input->context, NN_ERROR_SYSTEM, "%s: %s", input->name, strerrordesc_np(errno));
    case Z_MEM_ERROR: return nn_fail(input->context, NN_ERROR_MEMORY, "%s: out of memory", input->name);
    case Z_BUF_ERROR: return nn_fail(input->context, NN_ERROR_DATA, "%s: the gzip file is cut off", input->name);
    default: return nn_fail(input->context, NN_ERROR_DATA, "%s: the gzip file is damaged", input->name);
    }
}

static nn_status start(tsg_input *input, int descriptor)
{
    if (descriptor < 0)
        return nn_fail(input->context, NN_ERROR_SYSTEM, "%s: %s", input->name, strerrordesc_np(errno));
    struct stat facts;
    if (fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode))
        input->file_size = facts.st_size;
    input->file = gzdopen(descriptor, "rb");
    if (!input->file) {
        close(descriptor);
        return nn_fail(input->context, NN_ERROR_MEMORY, "%s: out of memory", input->name);
    }
    gzbuffer(input->file, chunk_size / 16);
    return unpack(input, input->head, head_capacity, &input->head_size);
}

nn_status tsg_input_open(nn_context *context, const char *path, tsg_input **input)
{
    *input = nullptr;
    const bool standard = strcmp(path, "-") == 0;
    const char *name = standard ? "standard input" : path;
    tsg_input *made = nn_alloc(context, 1, sizeof *made + strlen(name) + 1);
    if (!made)
        return NN_ERROR_MEMORY;
    made->context = context;
    memcpy(made->name, name, strlen(name) + 1);
    const nn_status status =
        start(made, standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC));
    if (status == NN_OK)
        *input = made;
    else
        tsg_input_close(made);
    return status;
}

void tsg_input_close(tsg_input *input)
{
    if (!input)
        return;
    if (input->file)
        gzclose(input->file);
    nn_free(input->context, input);
}

const char *tsg_input_name(const tsg_input *input)
{
    return input->name;
}

const char *tsg_input_head(const tsg_input *input, size_t *size)
{
    *size = input->head_size;
    return input->head;
}

nn_status tsg_input_read(tsg_input *input, void *buffer, size_t size, size_t *got)
{
    const size_t waiting = input->head_size - input->head_used;
    const size_t copied = waiting < size ? waiting : size;
    memcpy(buffer, input->head + input->head_used, copied);
    input->head_used += copied;
    const nn_status status = unpack(input, (char *)buffer + copied, size - copied, got);
    *got += copied;
    return status;
}

static nn_status append_all(tsg_input *input, size_t max_size, char **bytes, size_t *size)
{
    size_t capacity = 0;
    for (size_t got = chunk_size; got == chunk_size;) {
        NN_TRY(nn_reserve(input->context, (void *)bytes, &capacity, *size + chunk_size + 1, 1));
        NN_TRY(tsg_input_read(input, *bytes + *size, chunk_size, &got));
        *size += got;
        if (*size > max_size || (uint64_t)input->file_size > max_size)
            return nn_fail(input->context, NN_ERROR_DATA, "%s: the file is larger than the limit of %zu bytes",
                           input->name, max_size);
    }
    (*bytes)[*size] = '\0';
    return NN_OK;
}

nn_status tsg_input_read_all(tsg_input *input, size_t max_size, char **bytes, size_t *size)
{
    *bytes = nullptr;
    *size = 0;
    const nn_status status = append_all(input, max_size, bytes, size);
    if (status != NN_OK) {
        nn_free(input->context, *bytes);
        *bytes = nullptr;
    }
    return status;
}

bool tsg_input_can_seek(const tsg_input *input)
{
    return input->file_size > 0 && gzdirect(input->file);
}

nn_status tsg_input_seek(tsg_input *input, int64_t offset)
{
    input->head_used = input->head_size;
    if (gzseek(input->file, offset, SEEK_SET) == offset)
        return NN_OK;
    return nn_fail(input->context, NN_ERROR_SYSTEM, "%s: %s", input->name, strerrordesc_np(errno));
}

void tsg_input_silence(tsg_input *input)
{
    input->is_silent = true;
}

nn_status tsg_input_report(const tsg_input *input, const char *stage)
{
    if (input->is_silent)
        return NN_OK;
    const int64_t done = input->file_size > 0 ? gzoffset(input->file) : gztell(input->file);
    return nn_report(input->context, &(nn_progress){.stage = stage, .done = done, .total = input->file_size});
}

nn_status tsg_read_file(nn_context *context, const char *path, size_t max_size, char **bytes, size_t *size)
{
    *bytes = nullptr;
    tsg_input *input = nullptr;
    NN_TRY(tsg_input_open(context, path, &input));
    const nn_status status = tsg_input_read_all(input, max_size, bytes, size);
    tsg_input_close(input);
    return status;
}
