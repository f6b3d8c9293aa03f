#include "cpu/tuned/tile.h"

#define UNROLLED _Pragma("GCC unroll 6")

/* What is constant in each copy of the loops below, so that a tile's sums are registers. */
typedef struct form {
    int rows, vectors;
    bool turned, paired;
} form;

/* Where one tile's rows lie. A turned job's lie side by side, from `row` on. */
typedef struct tile_rows_at {
    const float *const *left, *const *start, *const *gate;
    float *const *result;
    int64_t row, column;
} tile_rows_at;

/* RECTIFY_SLOPE of formulas.h, on a vector. */
INLINE vector gated(vector sum, vector gate, float slope)
{
    const bit_vector open = (bit_vector)(gate > 0);
    return (vector)(((bit_vector)sum & open) | ((bit_vector)(sum * slope) & ~open));
}

/* RECTIFY. With a slope of 0 the product is masked, as -∞ × 0 would be a NaN. */
INLINE vector rectified(vector sum, float slope)
{
    const bit_vector closed = (bit_vector)(sum <= 0);
    const bit_vector leaked = (bit_vector)(sum * slope) & (slope == 0 ? 0U : ~0U);
    return (vector)(((bit_vector)sum & ~closed) | (leaked & closed));
}

/* sums = start + left × panel */
INLINE void tile(const tile_job *job, tile_rows_at at, const float *panel, form f)
{
    vector sums[tile_rows][tile_vectors];
    UNROLLED
    for (int r = 0; r < f.rows; r++) {
        UNROLLED
        for (int v = 0; v < f.vectors; v++)
            sums[r][v] = at.start ? load(at.start[r] + at.column + v * lanes) : (vector){};
    }
    const int64_t offset = job->left_offset + at.row;
    for (int s = 0; s < job->segment_count; s++) {
        const segment part = job->segments[s];
        const float *right = panel + part.right * f.vectors * lanes;
        for (int64_t k = part.left; k < part.left + part.length; k++, right += f.vectors * lanes) {
            UNROLLED
            for (int r = 0; r < f.rows; r++) {
                const float factor = f.turned ? job->left[k][offset + r] : at.left[r][k];
                UNROLLED
                for (int v = 0; v < f.vectors; v++)
                    if (f.paired)
                        sums[r][v] = add_pair_products(sums[r][v], factor, load(right + v * lanes));
                    else
                        sums[r][v] += factor * load(right + v * lanes);
            }
        }
    }
    const bool gates = !f.turned && job->gated;
    const float slope = job->slope;
    UNROLLED
    for (int r = 0; r < f.rows; r++) {
        UNROLLED
        for (int v = 0; v < f.vectors; v++) {
            const int64_t column = at.column + v * lanes;
            if (gates && !at.gate)
                sums[r][v] = rectified(sums[r][v], slope);
            else if (gates)
                sums[r][v] = gated(sums[r][v], load(at.gate[r] + column), slope);
            store(at.result[r] + column, sums[r][v]);
        }
    }
}

/* A tile that lacks rows works on those before it too, or else on its last again, and throws their sums away. One that
 * ends inside a vector goes through a buffer. */
INLINE void edge_tile(const tile_job *job, int64_t row, const float *panel, int64_t column, form f)
{
    const int64_t first = larger(smaller(row, job->rows - f.rows), 0);
    const int64_t columns = smaller(panel_columns, job->columns - column);
    const bool buffered = columns % lanes != 0;
    float buffer[tile_rows][panel_columns];
    float gate_buffer[tile_rows][panel_columns];
    const float *left[tile_rows];
    const float *gate[tile_rows];
    const float *start[tile_rows];
    float *result[tile_rows];
    for (int64_t r = 0; r < f.rows; r++) {
        const int64_t source = smaller(first + r, job->rows - 1);
        left[r] = f.turned ? nullptr : job->left[source];
        result[r] = buffered || source < row || source < first + r ? buffer[r] : job->result[source] + column;
        start[r] = buffered || !job->start ? buffer[r] : job->start[source] + column;
        if (buffered && job->start)
            pack_row(buffer[r], job->start[source] + column, columns);
        gate[r] = buffered || !job->gate ? gate_buffer[r] : job->gate[source] + column;
        if (buffered && job->gate)
            pack_row(gate_buffer[r], job->gate[source] + column, columns);
    }
    tile(job, (tile_rows_at){left, job->start ? start : nullptr, job->gate ? gate : nullptr, result, first, 0}, panel,
         f);
    for (int64_t r = row; buffered && r < smaller(first + f.rows, job->rows); r++)
        copy_floats(job->result[r] + column, buffer[r - first], columns);
}

/* Gives the first row that it left. */
INLINE int64_t whole_tiles(const tile_job *job, int64_t row, int64_t end, const float *panel, int64_t column, form f)
{
    for (; row + f.rows <= end; row += f.rows) {
        const tile_rows_at at = {f.turned ? nullptr : job->left + row,
                                 job->start ? job->start + row : nullptr,
                                 job->gate ? job->gate + row : nullptr,
                                 job->result + row,
                                 row,
                                 column};
        tile(job, at, panel, f);
    }
    return row;
}

/* Any even number of rows from 4 on is covered exactly: by tiles of 6, and up to two of 4. */
INLINE void one_panel(const tile_job *job, int64_t column, int vectors, bool turned, bool paired)
{
    const form tall = {tile_rows, vectors, turned, paired};
    const form squat = {4, vectors, turned, paired};
    const float *panel = job->right + column * job->depth;
    int64_t row = 0;
    if (column + vectors * lanes <= job->columns) {
        const int64_t over = job->rows % tile_rows;
        row = whole_tiles(job, row, job->rows - (over == 1 || over == 2 ? tile_rows : 0), panel, column, tall);
        row = whole_tiles(job, row, job->rows, panel, column, squat);
    }
    for (; row + squat.rows < job->rows; row += tall.rows)
        edge_tile(job, row, panel, column, tall);
    if (row < job->rows)
        edge_tile(job, row, panel, column, squat);
}

INLINE void panels(const tile_job *job, int64_t first_column, int64_t end_column, bool turned, bool paired)
{
    for (int64_t column = first_column; column < end_column; column += panel_columns) {
        const int64_t vectors = panel_width(job->columns, column) / lanes;
        if (vectors == 1)
            one_panel(job, column, 1, turned, paired);
        else if (vectors == tile_vectors)
            one_panel(job, column, tile_vectors, turned, paired);
#if KERNEL_LANES == 16
        else if (vectors == 2)
            one_panel(job, column, 2, turned, paired);
        else
            one_panel(job, column, 3, turned, paired);
#endif
    }
}

/* Each form has a function of its own, in which the compiler can give it all the registers. */
#define PANELS(name, turned, paired)                                                                                   \
    [[gnu::noinline]] static void name(const tile_job *job, int64_t first_column, int64_t end_column)                  \
    {                                                                                                                  \
        panels(job, first_column, end_column, turned, paired);                                                         \
    }

PANELS(plain_panels, false, false)
PANELS(turned_panels, true, false)
PANELS(paired_panels, false, true)
PANELS(turned_paired_panels, true, true)

void VARIANT(kernel_multiply)(const tile_job *job, int64_t first_column, int64_t end_column)
{
    if (job->paired)
        (job->turned ? turned_paired_panels : paired_panels)(job, first_column, end_column);
    else
        (job->turned ? turned_panels : plain_panels)(job, first_column, end_column);
}
