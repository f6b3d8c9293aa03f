/* Reading a file, plain or gzip, or standard input for the path "-". Every error names the file. */
#pragma once

#include "tsg.h"

typedef struct tsg_input tsg_input;

[[nodiscard]] nn_status tsg_input_open(nn_context *context, const char *path, tsg_input **input);
void tsg_input_close(tsg_input *input);

/* The path, or "standard input": what messages should call the file. */
const char *tsg_input_name(const tsg_input *input);

/* The first unpacked bytes (up to 4096, then a zero byte), to tell the format by. Reading still starts with them. */
const char *tsg_input_head(const tsg_input *input, size_t *size);

/* `*got` is less than `size` only at the end of the file. Damaged or cut-off gzip data is an error. */
[[nodiscard]] nn_status tsg_input_read(tsg_input *input, void *buffer, size_t size, size_t *got);

/* All that is left, then a zero byte that `*size` does not count. More than `max_size` bytes is an error.
 * Free `*bytes` with nn_free(). */
[[nodiscard]] nn_status tsg_input_read_all(tsg_input *input, size_t max_size, char **bytes, size_t *size);

/* Only a plain file that is not gzip can. */
bool tsg_input_can_seek(const tsg_input *input);
[[nodiscard]] nn_status tsg_input_seek(tsg_input *input, int64_t offset);

/* It then reports nothing, so that any thread may read it. */
void tsg_input_silence(tsg_input *input);
/* Reports how much of the file has been read as the progress of `stage`, which lets the user cancel. */
[[nodiscard]] nn_status tsg_input_report(const tsg_input *input, const char *stage);

/* Opens, reads all and closes. */
[[nodiscard]] nn_status tsg_read_file(nn_context *context, const char *path, size_t max_size, char **bytes,
                                      size_t *size);
