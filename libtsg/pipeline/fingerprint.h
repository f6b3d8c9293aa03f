/* One number for all that a training depends on, by which a checkpoint knows its own. */
#pragma once

#include "pipeline/teacher.h"

/* `facts` is the model's archive so far, with its settings. The lesson's map may be null. */
[[nodiscard]] nn_status tsg_fingerprint(nn_context *context, const tsg_lesson *lesson, nn_archive *facts,
                                        uint64_t *fingerprint);
