#include "cpu/tuned/regions.h"

/* y[i] reads x[i stride + tap - padding]. */
static band gathering(const kernel_product *p, int64_t i, int64_t kernel, int64_t x_length)
{
    const int64_t origin = i * p->stride - p->padding;
    const int64_t tap = larger(0, -origin);
    return (band){.tap = tap, .taps = smaller(kernel, x_length - origin) - tap, .source = origin + tap};
}

/* x[i] reads y[(i + padding - tap) / stride], for the taps that make this a whole number. */
static band spreading(const kernel_product *p, int64_t i, int64_t kernel, int64_t y_length)
{
    const int64_t source = smaller((i + p->padding) / p->stride, y_length - 1);
    const int64_t tap = i + p->padding - source * p->stride;
    return (band){.tap = tap, .taps = smaller(pieces(kernel - tap, p->stride), source + 1), .source = source};
}

static void cut_axis(const kernel_product *p, int64_t x_length, int64_t y_length, int64_t kernel, axis *cut)
{
    const bool spreads = p->role == KERNEL_MAKE_X;
    cut->result_size = spreads ? x_length : y_length;
    cut->source_size = spreads ? y_length : x_length;
    cut->step = cut->tap_step = spreads ? p->stride : 1;
    cut->source_per_result = spreads ? 1 : p->stride;
    cut->source_per_tap = spreads ? -1 : 1;
    cut->count = 0;
    for (int64_t phase = 0; phase < cut->step; phase++)
        for (int64_t i = phase; i < cut->result_size; i += cut->step) {
            band next = spreads ? spreading(p, i, kernel, y_length) : gathering(p, i, kernel, x_length);
            if (next.taps <= 0)
                next = (band){};
            band *last = i > phase ? &cut->bands[cut->count - 1] : nullptr;
            if (last && last->tap == next.tap && last->taps == next.taps) {
                last->count++;
            } else {
                next.first = i;
                next.count = 1;
                cut->bands[cut->count++] = next;
            }
        }
}

void VARIANT(kernel_cut_regions)(const kernel_product *p, regions *all)
{
    cut_axis(p, p->in_h, p->out_h, p->kernel_h, &all->rows);
    cut_axis(p, p->in_w, p->out_w, p->kernel_w, &all->columns);
    all->batch = p->batch;
}

void VARIANT(kernel_locate)(region part, int64_t first, int64_t count, int64_t results[], int64_t sources[])
{
    const axis *down = &part.all->rows;
    const axis *across = &part.all->columns;
    const bool reads = part.rows->taps > 0 && part.columns->taps > 0;
    int64_t column = first % part.columns->count;
    int64_t row = first / part.columns->count % part.rows->count;
    int64_t sample = first / part.columns->count / part.rows->count;
    for (int64_t i = 0; i < count; column = 0) {
        const int64_t result_row = sample * down->result_size + part.rows->first + row * down->step;
        const int64_t source_row = sample * down->source_size + part.rows->source + row * down->source_per_result;
        const int64_t result = result_row * across->result_size + part.columns->first;
        const int64_t source = source_row * across->source_size + part.columns->source;
        for (; column < part.columns->count && i < count; column++, i++) {
            results[i] = result + column * across->step;
            sources[i] = reads ? source + column * across->source_per_result : 0;
        }
        if (++row == part.rows->count) {
            row = 0;
            sample++;
        }
    }
}
