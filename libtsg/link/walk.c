/* The line numbers in the comments are those of the paper's Algorithm 1. */
#include "link/walk.h"

#include "train/random.h"

#include <string.h>

/* A real trip that clips the corner of a cell spends a few seconds in it. */
static constexpr float corner_dwell_s = 3;
/* Bounds the memory of a trip, whatever a model's weights are. */
static constexpr float longest_trip_s = 12 * 3600;

static constexpr int no_cell = -1;
static constexpr int max_cells = tsg_max_grid_side * tsg_max_grid_side;

/* Cells are indices into the matrix. */
typedef struct walker {
    const float *dwell_s;
    int side;
    tsg_random random;
    bool reached[max_cells];
} walker;

static tsg_cell cell_at(const walker *w, int index)
{
    return (tsg_cell){index % w->side, index / w->side};
}

static void forget_reached(walker *w)
{
    memset(w->reached, 0, (size_t)w->side * (size_t)w->side * sizeof *w->reached);
}

/* A random cell that has dwell time and has not been reached, among those at four offsets from `from`. */
static int pick_among(walker *w, tsg_cell from, const tsg_cell offsets[4])
{
    int open[4];
    size_t count = 0;
    for (int i = 0; i < 4; i++) {
        const int column = from.column + offsets[i].column;
        const int row = from.row + offsets[i].row;
        const int index = row * w->side + column;
        if (column >= 0 && column < w->side && row >= 0 && row < w->side && w->dwell_s[index] > 0 && !w->reached[index])
            open[count++] = index;
    }
    return count > 0 ? open[tsg_random_below(&w->random, count)] : no_cell;
}

/* Line 6. Cells that share a side come first: a step across a corner would strand the cell that the road bends in. */
static int pick_neighbour(walker *w, int from)
{
    static constexpr tsg_cell sides[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    static constexpr tsg_cell corners[] = {{1, 1}, {-1, 1}, {-1, -1}, {1, -1}};
    const int beside = pick_among(w, cell_at(w, from), sides);
    return beside != no_cell ? beside : pick_among(w, cell_at(w, from), corners);
}

/* Line 2: the cell of a random moment of the trip. A stray cell is thus picked less often than one on the route. */
static int pick_any(walker *w)
{
    int picked = no_cell;
    double seen_s = 0;
    for (int index = 0; index < w->side * w->side; index++) {
        seen_s += w->dwell_s[index];
        if (w->dwell_s[index] > 0 && tsg_random_unit(&w->random) * seen_s < w->dwell_s[index])
            picked = index;
    }
    return picked;
}

/* Line 3: the deepest cell of a depth-first search, which is an end of the piece that holds `start`. */
static int find_end(walker *w, int start)
{
    int16_t path[max_cells];
    int depth = 0;
    int deepest = 0;
    int end = start;
    forget_reached(w);
    path[0] = (int16_t)start;
    w->reached[start] = true;
    while (depth >= 0) {
        const int next = pick_neighbour(w, path[depth]);
        if (next == no_cell) {
            depth--;
            continue;
        }
        path[++depth] = (int16_t)next;
        w->reached[next] = true;
        if (depth > deepest) {
            deepest = depth;
            end = next;
        }
    }
    return end;
}

/* Lines 4 to 9. A step across a corner passes through one of the two cells beside it. */
static int walk_from(walker *w, int start, tsg_visit visits[])
{
    int count = 0;
    float duration_s = 0;
    forget_reached(w);
    for (int at = start; at != no_cell && duration_s < longest_trip_s; at = pick_neighbour(w, at)) {
        const tsg_cell cell = cell_at(w, at);
        const tsg_cell before = count > 0 ? visits[count - 1].cell : cell;
        if (before.column != cell.column && before.row != cell.row) {
            const tsg_cell cut[] = {{before.column, cell.row}, {cell.column, before.row}};
            visits[count++] = (tsg_visit){cut[tsg_random_below(&w->random, 2)], corner_dwell_s};
        }
        visits[count++] = (tsg_visit){cell, w->dwell_s[at]};
        w->reached[at] = true;
        duration_s += w->dwell_s[at];
    }
    return count;
}

tsg_walk tsg_walk_matrix(const tsg_grid *grid, const float dwell_s[], uint64_t key, tsg_visit visits[])
{
    walker w = {.dwell_s = dwell_s, .side = grid->side, .random = {.key = key}};
    const int picked = pick_any(&w);
    if (picked == no_cell)
        return (tsg_walk){};
    tsg_walk walk = {.visit_count = walk_from(&w, find_end(&w, picked), visits)};
    for (int index = 0; index < w.side * w.side; index++) {
        walk.matrix_dwell_s += dwell_s[index];
        walk.left_out_s += w.reached[index] ? 0 : dwell_s[index];
    }
    return walk;
}
