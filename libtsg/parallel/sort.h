#pragma once

#include "nn.h"

typedef int tsg_comparison(const void *left, const void *right, void *data);

/* qsort_r() on all threads. Its pieces do not depend on their number, so neither does the order of equal items. */
[[nodiscard]] nn_status tsg_sort(nn_context *context, void *items, size_t count, size_t item_size,
                                 tsg_comparison *compare, void *data);
