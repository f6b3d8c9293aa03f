#include "cpu/tuned/tile.h"

#define UNROLLED _Pragma("GCC unroll 6")

/* sums = start + left × panel. `vectors` and `interleaved` are constants in each copy, so the sums are registers. */
INLINE void tile(const tile_job *job, const float *const left[], const float *panel, const float *const start[],
                 float *const result[], int64_t column, int vectors, bool interleaved)
{
    vector sums[tile_rows][tile_vectors];
    UNROLLED
    for (int r = 0; r < tile_rows; r++) {
        UNROLLED
        for (int v = 0; v < vectors; v++)
            sums[r][v] = start ? load(start[r] + column + v * lanes) : (vector){};
    }
    for (int s = 0; s < job->segment_count; s++) {
        const segment part = job->segments[s];
        const float *right = panel + part.right * vectors * lanes;
        for (int64_t k = part.left; k < part.left + part.length; k++, right += vectors * lanes) {
            UNROLLED
            for (int r = 0; r < tile_rows; r++) {
                const float factor = interleaved ? left[0][k * tile_rows + r] : left[r][k];
                UNROLLED
                for (int v = 0; v < vectors; v++)
                    sums[r][v] += factor * load(right + v * lanes);
            }
        }
    }
    /* Last row first: a short tile repeats its last row's address, and that row's own sums must be what stays. */
    UNROLLED
    for (int r = tile_rows - 1; r >= 0; r--) {
        UNROLLED
        for (int v = 0; v < vectors; v++)
            store(result[r] + column + v * lanes, sums[r][v]);
    }
}

/* A tile with fewer rows repeats its last. One that ends inside a vector goes through a buffer. */
INLINE void edge_tile(const tile_job *job, int64_t row, const float *panel, int64_t column, int vectors,
                      bool interleaved)
{
    const int64_t rows = smaller(tile_rows, job->rows - row);
    const int64_t columns = smaller(panel_columns, job->columns - column);
    const bool buffered = columns % lanes != 0;
    float buffer[tile_rows][panel_columns];
    const float *left[tile_rows];
    const float *start[tile_rows];
    float *result[tile_rows];
    for (int64_t r = 0; r < tile_rows; r++) {
        const int64_t source = row + smaller(r, rows - 1);
        left[r] = job->left[source];
        result[r] = buffered ? buffer[r] : job->result[source] + column;
        start[r] = buffered || !job->start ? buffer[r] : job->start[source] + column;
        if (buffered && job->start)
            pack_row(buffer[r], job->start[source] + column, columns);
    }
    tile(job, left, panel, job->start ? start : nullptr, result, 0, vectors, interleaved);
    for (int64_t r = 0; buffered && r < rows; r++)
        copy_floats(job->result[row + r] + column, buffer[r], columns);
}

INLINE void one_panel(const tile_job *job, int64_t column, int vectors, bool interleaved)
{
    const float *panel = job->right + column * job->depth;
    int64_t row = 0;
    if (column + vectors * lanes <= job->columns)
        for (; row + tile_rows <= job->rows; row += tile_rows)
            tile(job, job->left + row, panel, job->start ? job->start + row : nullptr, job->result + row, column,
                 vectors, interleaved);
    for (; row < job->rows; row += tile_rows)
        edge_tile(job, row, panel, column, vectors, interleaved);
}

INLINE void panels(const tile_job *job, int64_t first_column, int64_t end_column, bool interleaved)
{
    for (int64_t column = first_column; column < end_column; column += panel_columns) {
        const int64_t vectors = panel_width(job->columns, column) / lanes;
        if (vectors == 1)
            one_panel(job, column, 1, interleaved);
        else if (vectors == tile_vectors)
            one_panel(job, column, tile_vectors, interleaved);
#if KERNEL_LANES == 16
        else if (vectors == 2)
            one_panel(job, column, 2, interleaved);
        else
            one_panel(job, column, 3, interleaved);
#endif
    }
}

void VARIANT(kernel_multiply)(const tile_job *job, int64_t first_column, int64_t end_column)
{
    panels(job, first_column, end_column, false);
}

void VARIANT(kernel_multiply_interleaved)(const tile_job *job, int64_t first_column, int64_t end_column)
{
    panels(job, first_column, end_column, true);
}
