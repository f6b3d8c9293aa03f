/* The ridges that matter, by persistence (as in Dey, Wang and Wang, 2018).
 *
 * Going down from the peaks, each pixel joins its higher neighbours, which gives a tree that follows the ridges. A link
 * that would close a loop is added only if the basins on both its sides are deep. Last, the branches that lead to no
 * high peak are pruned. Heights are logarithms, so a quiet street counts as much as a motorway. */
#include "infer/relief.h"
#include "roads/buckets.h"

static constexpr int least_depth = (int)tsg_relief_scale / 2; /* A factor of 1.6 in the traffic. */
static constexpr int32_t unseen = -1;

/* A pixel's marks: bit d if its link in direction d closes a loop, and this one if it is a peak that matters. */
static constexpr unsigned peak_mark = 1U << 4;

typedef struct survey {
    const tsg_relief *relief;
    tsg_buckets rising; /* The pixels with a height, in its order. */
    int32_t *parents;   /* Of a union-find forest: first over the pixels, then over the squares between them. */
    uint8_t *links, *marks;
} survey;

static void add_pixels(tsg_buckets *buckets, const void *data)
{
    const tsg_relief *relief = data;
    for (int i = 0; i < tsg_lattice_size(&relief->pixels); i++)
        if (relief->heights[i] > 0)
            tsg_buckets_add(buckets, relief->heights[i], i);
}

static int32_t root_of(int32_t parents[], int32_t item)
{
    while (parents[item] != item)
        item = parents[item] = parents[parents[item]];
    return item;
}

static void toggle_link(const survey *s, int pixel, int direction)
{
    s->links[pixel] ^= 1U << direction;
    s->links[pixel + tsg_relief_step(s->relief, direction)] ^= 1U << (direction + 2) % 4;
}

/* The direction of the highest neighbour that has been seen and is not in `done`, or -1. */
static int highest_neighbour(const survey *s, int pixel, unsigned done)
{
    int best = -1;
    for (int direction = 0, height = 0; direction < 4; direction++) {
        const int next = pixel + tsg_relief_step(s->relief, direction);
        if (!(done >> direction & 1U) && s->parents[next] != unseen && s->relief->heights[next] > height) {
            best = direction;
            height = s->relief->heights[next];
        }
    }
    return best;
}

/* A root is its hill's peak. */
static void join_hills(const survey *s, int pixel)
{
    const uint16_t *heights = s->relief->heights;
    s->parents[pixel] = pixel;
    s->marks[pixel] = peak_mark;
    unsigned done = 0;
    for (int direction = 0; (direction = highest_neighbour(s, pixel, done)) >= 0; done |= 1U << direction) {
        const int32_t own = root_of(s->parents, pixel);
        const int32_t other = root_of(s->parents, pixel + tsg_relief_step(s->relief, direction));
        if (own == other) {
            s->marks[pixel] |= 1U << direction;
            continue;
        }
        const int32_t lower = heights[own] <= heights[other] ? own : other;
        s->parents[lower] = lower == own ? other : own;
        if (heights[lower] - heights[pixel] < least_depth)
            s->marks[lower] &= (uint8_t)~peak_mark;
        toggle_link(s, pixel, direction);
    }
}

/* A square has the number of its south-west pixel, and the height of its lowest corner. */
static int height_of_square(const tsg_relief *relief, int square)
{
    const uint16_t *south = &relief->heights[square];
    const uint16_t *north = south + relief->pixels.columns;
    return (int)tsg_min(tsg_min(south[0], south[1]), tsg_min(north[0], north[1]));
}

/* Joins the basins on the two sides of a link, and gives the height of the shallower one's floor. A root is a floor. */
static int join_basins(const survey *s, int pixel, int direction)
{
    const int square = direction < 2 ? pixel : pixel + tsg_relief_step(s->relief, direction);
    const int32_t a = root_of(s->parents, square);
    const int32_t b = root_of(s->parents, square - tsg_relief_step(s->relief, 1 - direction % 2));
    const int32_t higher = height_of_square(s->relief, a) >= height_of_square(s->relief, b) ? a : b;
    s->parents[higher] = higher == a ? b : a;
    return height_of_square(s->relief, higher);
}

/* Land of no height has floors of 0 whether they are joined or not, so only the links of loops need be crossed. */
static void close_loops(const survey *s, int count)
{
    for (int i = 0; i < tsg_lattice_size(&s->relief->pixels); i++)
        s->parents[i] = i;
    for (int k = 0; k < count; k++) {
        const int pixel = s->rising.items[k];
        for (int direction = 0; direction < 4; direction++)
            if (s->marks[pixel] >> direction & 1U &&
                s->relief->heights[pixel] - join_basins(s, pixel, direction) >= least_depth)
                toggle_link(s, pixel, direction);
    }
}

static void prune_from(const survey *s, int pixel)
{
    while (__builtin_popcount(s->links[pixel]) == 1 && !(s->marks[pixel] & peak_mark)) {
        const int direction = __builtin_ctz(s->links[pixel]);
        toggle_link(s, pixel, direction);
        pixel += tsg_relief_step(s->relief, direction);
    }
}

static nn_status find(tsg_arena *scratch, survey *s)
{
    const int size = tsg_lattice_size(&s->relief->pixels);
    NN_TRY(tsg_buckets_fill(scratch, UINT16_MAX + 1, add_pixels, s->relief, &s->rising));
    TSG_TAKE(scratch, s->parents, size);
    TSG_TAKE(scratch, s->marks, size);
    const int count = s->rising.first[UINT16_MAX + 1];
    for (int i = 0; i < size; i++)
        s->parents[i] = unseen;
    for (int k = count - 1; k >= 0; k--)
        join_hills(s, s->rising.items[k]);
    close_loops(s, count);
    for (int k = 0; k < count; k++)
        prune_from(s, s->rising.items[k]);
    return NN_OK;
}

nn_status tsg_find_ridges(tsg_arena *arena, const tsg_relief *relief, uint8_t **links)
{
    TSG_TAKE(arena, *links, tsg_lattice_size(&relief->pixels));
    tsg_arena scratch = {.context = arena->context};
    const nn_status status = find(&scratch, &(survey){relief, .links = *links});
    tsg_arena_free(&scratch);
    return status;
}
