/* The loops over one tile of a map: its rows and columns are the map's last two axes. */
#pragma once

#include "cpu/tuned/tuned.h"

/* An operand's part of a tile. A register holds a tile with no gaps. */
typedef struct window {
    float *at;
    int64_t rows, columns, row_stride, column_stride;
} window;

INLINE bool is_dense(window w)
{
    return (w.column_stride == 1 || w.columns == 1) && (w.row_stride == w.columns || w.rows == 1);
}

static inline void read_window(float *restrict to, window w)
{
    for (int64_t r = 0; r < w.rows; r++, to += w.columns) {
        const float *from = w.at + r * w.row_stride;
        if (w.column_stride == 1)
            copy_floats(to, from, w.columns);
        else if (w.column_stride == 0)
            for (int64_t c = 0; c < w.columns; c++)
                to[c] = *from;
        else
            for (int64_t c = 0; c < w.columns; c++)
                to[c] = from[c * w.column_stride];
    }
}

static inline void write_window(window w, const float *from)
{
    for (int64_t r = 0; r < w.rows; r++, from += w.columns) {
        float *to = w.at + r * w.row_stride;
        if (w.column_stride == 1)
            copy_floats(to, from, w.columns);
        else
            for (int64_t c = 0; c < w.columns; c++)
                to[c * w.column_stride] = from[c];
    }
}

/* `to` may be the same as an input, but overlaps none in any other way. */
static inline void compute(kernel_formula formula, float *to, const float *first, const float *second, float k,
                           int64_t count)
{
    switch (formula) {
#define X(name, expression)                                                                                            \
    case KERNEL_##name:                                                                                                \
        _Pragma("GCC ivdep") _Pragma("GCC unroll 2") for (int64_t i = 0; i < count; i++)                               \
        {                                                                                                              \
            [[maybe_unused]] const float a = first[i];                                                                 \
            [[maybe_unused]] const float b = second[i];                                                                \
            to[i] = expression;                                                                                        \
        }                                                                                                              \
        break;
        KERNEL_FORMULAS(X)
#undef X
    }
}

INLINE float combine(kernel_action action, float a, float b)
{
    return action == KERNEL_SUM ? a + b : KERNEL_LARGER(a, b);
}

INLINE float identity(kernel_action action)
{
    return action == KERNEL_SUM ? 0 : -INFINITY;
}

/* Reduces `width` columns of `rows` rows into `to`. `width` is a constant in each copy, so the totals are registers. */
INLINE void reduce_columns(kernel_action action, float *restrict to, const float *restrict from, int64_t rows,
                           int64_t row_stride, int64_t width)
{
    float totals[4 * lanes];
    for (int64_t c = 0; c < width; c++)
        totals[c] = to[c];
    for (int64_t r = 0; r < rows; r++) {
#pragma GCC unroll 1
        for (int64_t c = 0; c < width; c++)
            totals[c] = combine(action, totals[c], from[r * row_stride + c]);
    }
    for (int64_t c = 0; c < width; c++)
        to[c] = totals[c];
}

INLINE float reduce_run(kernel_action action, const float *from, int64_t count)
{
    float total = identity(action);
    if (count >= 2 * lanes) {
        float totals[2 * lanes];
        copy_floats(totals, from, 2 * lanes);
        reduce_columns(action, totals, from + 2 * lanes, count / (2 * lanes) - 1, 2 * lanes, 2 * lanes);
        for (int64_t half = lanes; half > 0; half /= 2)
            for (int64_t c = 0; c < half; c++)
                totals[c] = combine(action, totals[c], totals[c + half]);
        total = totals[0];
    }
    for (int64_t i = count / (2 * lanes) * 2 * lanes; i < count; i++)
        total = combine(action, total, from[i]);
    return total;
}

INLINE void reduce_window(kernel_action action, window w, const float *from)
{
    if (w.column_stride == 0 && w.row_stride == 0) {
        *w.at = combine(action, *w.at, reduce_run(action, from, w.rows * w.columns));
    } else if (w.column_stride == 0) {
        for (int64_t r = 0; r < w.rows; r++, w.at += w.row_stride)
            *w.at = combine(action, *w.at, reduce_run(action, from + r * w.columns, w.columns));
    } else if (w.column_stride == 1 && w.row_stride == 0) {
        int64_t c = 0;
        for (; c + 2 * lanes <= w.columns; c += 2 * lanes)
            reduce_columns(action, w.at + c, from + c, w.rows, w.columns, 2 * lanes);
        for (; c + lanes <= w.columns; c += lanes)
            reduce_columns(action, w.at + c, from + c, w.rows, w.columns, lanes);
        for (; c < w.columns; c++)
            reduce_columns(action, w.at + c, from + c, w.rows, w.columns, 1);
    } else {
        for (int64_t r = 0; r < w.rows; r++, w.at += w.row_stride, from += w.columns)
            for (int64_t c = 0; c < w.columns; c++)
                w.at[c * w.column_stride] = combine(action, w.at[c * w.column_stride], from[c]);
    }
}
