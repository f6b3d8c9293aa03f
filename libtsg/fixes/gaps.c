/* The times between fixes. */
#include "fixes/choices.h"

#include <stdlib.h>
#include <string.h>

static constexpr int most_gaps = 1 << 18; /* Enough for their quantiles. */
static constexpr float longest_s = 1e7F;

int tsg_gap_class(const tsg_gaps *gaps, float gap_s)
{
    return (int)tsg_clamp(2 * log2f(gap_s / gaps->median_s) + (tsg_gap_classes + 1) / 2.F, 0, tsg_gap_classes - 1);
}

static int ascending(const void *left, const void *right)
{
    const float a = *(const float *)left;
    const float b = *(const float *)right;
    return (a > b) - (a < b);
}

nn_status tsg_gaps_learn(const tsg_real_fleet *fleet, tsg_gaps *gaps)
{
    int64_t total = 0;
    for (int i = 0; i < fleet->count; i++)
        total += fleet->journeys[i].trip->fix_count - 1;
    float *sorted = nn_alloc(fleet->context, most_gaps, sizeof *sorted);
    if (!sorted)
        return NN_ERROR_MEMORY;
    int count = 0;
    int64_t seen = 0;
    for (const tsg_journey *j = fleet->journeys; j < fleet->journeys + fleet->count; j++)
        for (int i = 0; i + 1 < j->trip->fix_count; i++)
            if (seen++ % (total / most_gaps + 1) == 0)
                sorted[count++] = tsg_gap_s(j->trip, i);
    qsort(sorted, (size_t)count, sizeof *sorted, ascending);

    gaps->median_s = sorted[count / 2];
    for (int class = 0, first = 0, end = 0; class < tsg_gap_classes; class++, first = end) {
        while (end < count && tsg_gap_class(gaps, sorted[end]) == class)
            end++;
        gaps->shares[class] = (float)(end - first) / (float)count;
        for (int k = 0; k < tsg_gap_values; k++)
            gaps->values_s[class][k] =
                end > first ? sorted[first + (end - first) * (2 * k + 1) / (2 * tsg_gap_values)] : gaps->median_s;
    }
    nn_free(fleet->context, sorted);
    return NN_OK;
}

nn_status tsg_gaps_save(const tsg_gaps *gaps, nn_archive *archive)
{
    NN_TRY(tsg_array_save(archive, "gaps.median", NN_F32, 1, 1, &gaps->median_s));
    NN_TRY(tsg_array_save(archive, "gaps.shares", NN_F32, tsg_gap_classes, 1, gaps->shares));
    return tsg_array_save(archive, "gaps.values", NN_F32, tsg_gap_classes * tsg_gap_values, 1, gaps->values_s);
}

nn_status tsg_gaps_load(nn_context *context, const nn_archive *archive, tsg_gaps *gaps)
{
    constexpr float shortest_s = 1e-3F;
    const float *values = nullptr;
    NN_TRY(tsg_floats_load(context, archive, "gaps.median", 1, shortest_s, longest_s, &values));
    gaps->median_s = *values;
    NN_TRY(tsg_floats_load(context, archive, "gaps.shares", tsg_gap_classes, 0, 1, &values));
    memcpy(gaps->shares, values, sizeof gaps->shares);
    NN_TRY(tsg_floats_load(context, archive, "gaps.values", tsg_gap_classes * tsg_gap_values, shortest_s, longest_s,
                           &values));
    memcpy(gaps->values_s, values, sizeof gaps->values_s);
    return NN_OK;
}

float tsg_draw_gap(const tsg_gaps *gaps, const float chances[tsg_gap_classes], tsg_random *random)
{
    float weights[tsg_gap_classes];
    for (int class = 0; class < tsg_gap_classes; class++)
        weights[class] = gaps->shares[class] > 0 ? chances[class] : 0;
    const int class = tsg_random_pick(random, weights, tsg_gap_classes);
    return class < 0 ? gaps->median_s : gaps->values_s[class][tsg_random_below(random, tsg_gap_values)];
}
