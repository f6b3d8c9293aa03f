/* Sorts 64 runs, and merges them in pairs. Each round of merging is again 64 tasks, one for each 64th of its result. */
#include "parallel/sort.h"

#include <stdlib.h>
#include <string.h>

static constexpr size_t run_count = 64;
static constexpr size_t least_items = 4096; /* Fewer are sorted before the threads are awake. */

typedef struct sorting {
    char *from, *to;
    size_t count, item_size;
    tsg_comparison *compare;
    void *data;
    size_t width; /* The runs in each stretch that is sorted so far. */
} sorting;

static size_t start_of(const sorting *s, size_t run)
{
    return s->count * run / run_count;
}

static void sort_run(void *data, int64_t run, int)
{
    const sorting *s = data;
    const size_t start = start_of(s, (size_t)run);
    qsort_r(s->from + start * s->item_size, start_of(s, (size_t)run + 1) - start, s->item_size, s->compare, s->data);
}

static bool goes_first(const sorting *s, size_t left, size_t right)
{
    return s->compare(s->from + left * s->item_size, s->from + right * s->item_size, s->data) <= 0;
}

static void merge_run(void *data, int64_t index, int)
{
    const sorting *s = data;
    const size_t run = (size_t)index;
    const size_t pair = run - run % (2 * s->width);
    const size_t middle = start_of(s, pair + s->width);
    const size_t end = start_of(s, pair + 2 * s->width);
    const size_t start = start_of(s, run);

    /* Where the two halves stand when the result has reached `start`: left + right = start + middle. */
    size_t left = start + middle > end + start_of(s, pair) ? start + middle - end : start_of(s, pair);
    for (size_t high = start < middle ? start : middle; left < high;) {
        const size_t guess = (left + high) / 2;
        if (goes_first(s, guess, start + middle - guess - 1))
            left = guess + 1;
        else
            high = guess;
    }
    size_t right = start + middle - left;
    for (size_t i = start, last = start_of(s, run + 1); i < last; i++) {
        const size_t next = right == end || (left < middle && goes_first(s, left, right)) ? left++ : right++;
        memcpy(s->to + i * s->item_size, s->from + next * s->item_size, s->item_size);
    }
}

nn_status tsg_sort(nn_context *context, void *items, size_t count, size_t item_size, tsg_comparison *compare,
                   void *data)
{
    if (count < least_items) {
        if (count > 1)
            qsort_r(items, count, item_size, compare, data);
        return NN_OK;
    }
    char *spare = nn_resize(context, nullptr, count, item_size);
    if (!spare)
        return NN_ERROR_MEMORY;
    sorting s = {items, spare, count, item_size, compare, data, 1};
    nn_parallel(context, run_count, sort_run, &s);
    /* There are six rounds, so the last ends in `items`. */
    for (; s.width < run_count; s = (sorting){s.to, s.from, count, item_size, compare, data, 2 * s.width})
        nn_parallel(context, run_count, merge_run, &s);
    nn_free(context, spare);
    return NN_OK;
}
