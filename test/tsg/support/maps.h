/* For the tests of maps and pictures. */
#pragma once

#include "tsg/support/scratch.h"

void assert_ok(const nn_context *context, nn_status status);
/* The call failed, and the error holds `words`. */
void assert_refused(const nn_context *context, nn_status status, const char *words);

[[gnu::format(printf, 2, 3)]] void write_format(const char *path, const char *format, ...);
tsg_map *read_map(nn_context *context, const char *path, const tsg_box *box);
