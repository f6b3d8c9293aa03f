/* Runs a map's register program on one tile after another. A tile is small enough for all its registers to stay in
 * the L1 cache, and large enough to hide the cost of interpreting.
 *
 * The tiles are divided into parts by the map's size alone, so that sums do not depend on the thread count. */
#include "cpu/tuned/map_tile.h"

static constexpr int64_t tile_size = 512;
static constexpr int64_t least_part_work = 32'768; /* Elements times instructions: a few microseconds. */
static constexpr int64_t most_parts = 32;
/* A part's work is at least this many times the size of its partial results, which one thread must then merge. */
static constexpr int64_t work_per_partial = 16;

typedef struct plan {
    const kernel_map *map;
    int64_t extent[KERNEL_MAX_RANK], tiles[KERNEL_MAX_RANK]; /* Along each axis: one tile's size, and their number. */

    int64_t grain, grains; /* A part is a whole number of grains, each of so many tiles. */
    int64_t parts;
    int64_t partial_size; /* The floats that a part needs for results that it shares with the other parts. */
    void *const *operands;
    float *partials, *registers;
} plan;

/* With reductions, parts divide the first axis. Those that reduce along it need a partial result for each part. */
static bool is_shared(const kernel_instruction *op)
{
    return op->reduced_size > 0 && op->stride[0] == 0;
}

/* In whole cache lines, so that no two threads write to one. */
static int64_t partial_size_of(const kernel_instruction *op)
{
    return round_up(op->reduced_size, KERNEL_ALIGNMENT / sizeof(float));
}

static plan plan_of(const kernel_map *map)
{
    plan p = {.map = map};
    int64_t elements = 1;
    int64_t tiles = 1;
    for (int axis = map->rank - 1, room = tile_size; axis >= 0; axis--) {
        p.extent[axis] = axis >= map->rank - 2 ? smaller(map->size[axis], room) : 1;
        room /= (int)p.extent[axis];
        p.tiles[axis] = pieces(map->size[axis], p.extent[axis]);
        elements *= map->size[axis];
        tiles *= p.tiles[axis];
    }
    p.grains = tiles;
    for (int n = 0; n < map->instruction_count; n++) {
        const kernel_instruction *op = &map->instructions[n];
        if (op->reduced_size > 0)
            p.grains = p.tiles[0];
        if (is_shared(op))
            p.partial_size += partial_size_of(op);
    }
    p.grain = tiles / larger(p.grains, 1);
    const int64_t worthwhile =
        elements * map->instruction_count / larger(least_part_work, work_per_partial * p.partial_size);
    p.parts = smaller(smaller(worthwhile, most_parts), p.grains);
    p.parts = larger(p.parts / 2 * 2, 1); /* Even, so that two threads get equal shares. */
    return p;
}

int64_t VARIANT(kernel_map_scratch)(const kernel_map *map, int threads)
{
    const plan p = plan_of(map);
    return (p.parts - 1) * p.partial_size + (int64_t)threads * map->slot_count * tile_size;
}

typedef struct instruction_state {
    float *base;        /* Of its operand. */
    const float *value; /* Where its result is for this tile. */
    const float *loaded_from;
    int64_t loaded_count; /* A broadcast operand often repeats, and is then still in its register. */
} instruction_state;

/* What one part keeps from tile to tile. */
typedef struct machine {
    float *registers;
    instruction_state state[KERNEL_MAX_INSTRUCTIONS];
} machine;

static void run_tile(const kernel_map *map, machine *m, const int64_t index[], int64_t rows, int64_t columns)
{
    const int64_t count = rows * columns;
    for (int n = 0; n < map->instruction_count; n++) {
        const kernel_instruction *op = &map->instructions[n];
        instruction_state *state = &m->state[n];
        float *slot = m->registers + op->slot * tile_size;
        window w = {state->base, rows, columns, op->stride[map->rank - 2], op->stride[map->rank - 1]};
        for (int axis = 0; w.at && axis < map->rank; axis++)
            w.at += index[axis] * op->stride[axis];
        float *home = w.at && is_dense(w) ? w.at : slot;
        state->value = home;
        ASSUME(w.at || op->action == KERNEL_COMPUTE);
        switch (op->action) {
        case KERNEL_LOAD:
            if (home == slot && (state->loaded_from != w.at || state->loaded_count != count))
                read_window(slot, w);
            state->loaded_from = home == slot ? w.at : nullptr;
            state->loaded_count = count;
            break;
        case KERNEL_COMPUTE:
            compute(op->formula, home, m->state[op->a].value, m->state[op->b].value, (float)op->constant, count);
            if (w.at && home == slot)
                write_window(w, slot);
            break;
        case KERNEL_SUM: reduce_window(KERNEL_SUM, w, m->state[op->a].value); break;
        case KERNEL_MAX: reduce_window(KERNEL_MAX, w, m->state[op->a].value); break;
        }
    }
}

static void clear(const kernel_instruction *op, float *result)
{
    for (int64_t i = 0; i < op->reduced_size; i++)
        result[i] = identity(op->action);
}

static void start_part(const plan *p, machine *m, int64_t part)
{
    int64_t partial = (part - 1) * p->partial_size;
    for (int n = 0; n < p->map->instruction_count; n++) {
        const kernel_instruction *op = &p->map->instructions[n];
        m->state[n].base = op->operand < 0 ? nullptr : p->operands[op->operand];
        m->state[n].loaded_from = nullptr;
        m->state[n].loaded_count = 0;
        if (part > 0 && is_shared(op)) {
            m->state[n].base = p->partials + partial;
            clear(op, m->state[n].base);
            partial += partial_size_of(op);
        }
    }
}

static void run_part(void *data, int64_t part, int thread)
{
    const plan *p = data;
    const kernel_map *map = p->map;
    ASSUME(map->rank >= 2 && map->rank <= KERNEL_MAX_RANK);
    const int down = map->rank - 2;
    const int across = map->rank - 1;
    machine m;
    m.registers = p->registers + (int64_t)thread * map->slot_count * tile_size;
    start_part(p, &m, part);

    const int64_t first = p->grains * part / p->parts * p->grain;
    const int64_t end = p->grains * (part + 1) / p->parts * p->grain;
    int64_t index[KERNEL_MAX_RANK] = {};
    for (int64_t axis = across, rest = first; axis >= 0; rest /= p->tiles[axis--])
        index[axis] = rest % p->tiles[axis] * p->extent[axis];
    for (int64_t tile = first; tile < end; tile++) {
        run_tile(map, &m, index, smaller(p->extent[down], map->size[down] - index[down]),
                 smaller(p->extent[across], map->size[across] - index[across]));
        for (int axis = across; axis >= 0 && (index[axis] += p->extent[axis]) >= map->size[axis]; axis--)
            index[axis] = 0;
    }
}

static void merge_partials(const plan *p)
{
    const float *partial = p->partials;
    for (int64_t part = 1; part < p->parts; part++)
        for (int n = 0; n < p->map->instruction_count; n++) {
            const kernel_instruction *op = &p->map->instructions[n];
            if (!is_shared(op))
                continue;
            float *result = p->operands[op->operand];
            compute(op->action == KERNEL_SUM ? KERNEL_ADD : KERNEL_MAXIMUM, result, result, partial, 0,
                    op->reduced_size);
            partial += partial_size_of(op);
        }
}

void VARIANT(kernel_run_map)(const kernel_map *map, void *const operands[], const kernel_call *call)
{
    plan p = plan_of(map);
    p.operands = operands;
    p.partials = call->scratch;
    p.registers = p.partials + (p.parts - 1) * p.partial_size;
    for (int n = 0; n < map->instruction_count; n++)
        if (map->instructions[n].reduced_size > 0)
            clear(&map->instructions[n], operands[map->instructions[n].operand]);
    run_tasks(call, p.parts, run_part, &p);
    if (p.partial_size > 0)
        merge_partials(&p);
}
