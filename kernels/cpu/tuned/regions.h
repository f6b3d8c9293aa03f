/* Cuts a convolution into regions whose pixels all use the same taps of the kernel.
 *
 * Within a region the convolution is a plain matrix product, whose rows are (sample, row, column) and can be read in
 * place. So nothing is multiplied by padding, or by the zeros of a transposed convolution. */
#pragma once

#include "cpu/tuned/tuned.h"

/* Along one axis: the results first, first + step, ..., and the taps tap, tap + tap_step, ... that each uses. */
typedef struct band {
    int64_t first, count;
    int64_t tap, taps;
    int64_t source; /* What the first result reads with its first tap. */
} band;

typedef struct axis {
    int64_t result_size, source_size;
    int64_t step, tap_step;
    int64_t source_per_result, source_per_tap;
    int count;
    /* Each tap starts and stops being used once, and each phase of a stride may begin and end with no tap. */
    band bands[4 * KERNEL_MAX_WINDOW + 1];
} axis;

/* The result is x when the product makes x, and y otherwise. The source is the other one. */
typedef struct regions {
    axis rows, columns;
    int64_t batch;
} regions;

typedef struct region {
    const regions *all;
    const band *rows, *columns;
    int64_t size; /* Pixels, over the whole batch. */
} region;

void VARIANT(kernel_cut_regions)(const kernel_product *p, regions *all);

static inline int region_count(const regions *all)
{
    return all->rows.count * all->columns.count;
}

static inline region region_at(const regions *all, int index)
{
    const band *rows = &all->rows.bands[index / all->columns.count];
    const band *columns = &all->columns.bands[index % all->columns.count];
    return (region){all, rows, columns, all->batch * rows->count * columns->count};
}

/* For `count` of a region's pixels from `first`: each one's index in the result, and that of its first tap's source. */
void VARIANT(kernel_locate)(region part, int64_t first, int64_t count, int64_t results[], int64_t sources[]);
