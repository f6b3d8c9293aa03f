/* The strongly connected parts of a set of lines, by Kosaraju's two searches. */
#include "roads/roads.h"

typedef struct links {
    const tsg_line *lines;
    int line_count;
    bool backwards;
} links;

static void add_links(tsg_buckets *buckets, const void *data)
{
    const links *all = data;
    for (const tsg_line *line = all->lines; line < all->lines + all->line_count; line++) {
        if (!all->backwards || !line->one_way)
            tsg_buckets_add(buckets, line->from, line->to);
        if (all->backwards || !line->one_way)
            tsg_buckets_add(buckets, line->to, line->from);
    }
}

typedef struct walk {
    tsg_buckets next;
    int32_t *mark, *tried, *stack, *finished;
    int finished_count;
} walk;

static nn_status open_walk(tsg_arena *arena, links all, int junction_count, walk *w)
{
    TSG_TAKE(arena, w->mark, junction_count);
    TSG_TAKE(arena, w->tried, junction_count);
    TSG_TAKE(arena, w->stack, junction_count);
    TSG_TAKE(arena, w->finished, junction_count);
    return tsg_buckets_fill(arena, junction_count, add_links, &all, &w->next);
}

/* Depth first. Marks what it reaches with root + 1, and lists each junction when it is done with it. */
static void explore(walk *w, int root)
{
    if (w->mark[root])
        return;
    w->mark[root] = root + 1;
    w->stack[0] = root;
    for (int depth = 0; depth >= 0;) {
        const int at = w->stack[depth];
        const int link = w->next.first[at] + w->tried[at]++;
        if (link == w->next.first[at + 1]) {
            w->finished[w->finished_count++] = at;
            depth--;
        } else if (!w->mark[w->next.items[link]]) {
            w->stack[++depth] = w->next.items[link];
            w->mark[w->stack[depth]] = root + 1;
        }
    }
}

nn_status tsg_find_parts(tsg_arena *arena, const tsg_line lines[], int line_count, int junction_count, int32_t **part)
{
    walk out = {};
    walk back = {};
    NN_TRY(open_walk(arena, (links){lines, line_count, false}, junction_count, &out));
    NN_TRY(open_walk(arena, (links){lines, line_count, true}, junction_count, &back));
    for (int junction = 0; junction < junction_count; junction++)
        explore(&out, junction);
    for (int i = junction_count - 1; i >= 0; i--)
        explore(&back, out.finished[i]);
    *part = back.mark;
    return NN_OK;
}
