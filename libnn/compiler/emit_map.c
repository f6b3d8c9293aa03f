/* Writes a step's element-wise nodes and reductions as one register program, with its loops in a good order. */
#include "compiler/program.h"

#include <string.h>

static_assert(+NN_MAX_RANK == +KERNEL_MAX_RANK);

typedef struct emitter {
    nn_program *program;
    nn_step *step;
    kernel_map map;
    nn_shape shape;
    kernel_instruction code[KERNEL_MAX_INSTRUCTIONS];
    nn_value values[KERNEL_MAX_INSTRUCTIONS]; /* What each instruction gives. */
} emitter;

static int append(emitter *e, nn_value x, kernel_action action)
{
    const int n = e->map.instruction_count++;
    e->values[n] = x;
    e->code[n] = (kernel_instruction){.action = action, .a = n, .b = n, .operand = -1};
    return n;
}

static nn_status attach_memory(emitter *e, int n, nn_value x)
{
    const nn_layout layout =
        nn_broadcast_layout(nn_shape_of(e->program->graph, x), e->program->placements[x.id].layout, e->shape);
    memcpy(e->code[n].stride, layout.stride, sizeof layout.stride);
    e->code[n].operand = (int)e->step->operand_count;
    return nn_add_operand(e->program, e->step, x);
}

/* Finds the instruction that gives x, or loads it. */
static nn_status fetch(emitter *e, nn_value x, int *n)
{
    for (*n = 0; *n < e->map.instruction_count; ++*n)
        if (e->values[*n].id == x.id)
            return NN_OK;
    return attach_memory(e, append(e, x, KERNEL_LOAD), x);
}

static nn_status emit_node(emitter *e, nn_value x)
{
    const nn_graph *g = e->program->graph;
    const nn_node *node = nn_node_of(g, x);
    int inputs[2] = {};
    for (int i = 0; i < node->input_count; i++)
        NN_TRY(fetch(e, nn_input_of(g, x, i), &inputs[i]));
    /* A value that is computed here can go straight to its place. Not so into the store, which others may yet read. */
    const kernel_instruction *source = &e->code[inputs[0]];
    if (node->op == &nn_deliver_op && source->action == KERNEL_COMPUTE && source->operand < 0 && !node->at.tensor)
        return attach_memory(e, inputs[0], x);

    const bool reduces = node->op->kind == NN_KIND_REDUCE;
    const int n = append(e, x, reduces ? node->op->action : KERNEL_COMPUTE);
    kernel_instruction *op = &e->code[n];
    op->formula = node->op->formula;
    op->constant = node->at.constant;
    op->reduced_size = reduces ? nn_shape_size(node->shape) : 0;
    if (node->input_count > 0) {
        op->a = inputs[0];
        op->b = inputs[node->input_count - 1];
    }
    return e->program->placements[x.id].kept ? attach_memory(e, n, x) : NN_OK;
}

/* A load keeps its register, so that a repeated tile need not be read again. Others are reused after the last read. */
static void assign_slots(emitter *e)
{
    const int count = e->map.instruction_count;
    int last_read[KERNEL_MAX_INSTRUCTIONS] = {};
    int busy_until[KERNEL_MAX_INSTRUCTIONS] = {};
    for (int n = 0; n < count; n++)
        last_read[n] = last_read[e->code[n].a] = last_read[e->code[n].b] = n;
    for (int n = 0; n < count; n++) {
        const bool loads = e->code[n].action == KERNEL_LOAD;
        if (e->code[n].reduced_size > 0)
            continue;
        int slot = 0;
        while (slot < e->map.slot_count && (loads || busy_until[slot] > n))
            slot++;
        e->code[n].slot = slot;
        busy_until[slot] = loads ? count : last_read[n];
        if (slot == e->map.slot_count)
            e->map.slot_count++;
    }
}

static void swap_axes(emitter *e, int a, int b)
{
    const int64_t size = e->map.size[a];
    e->map.size[a] = e->map.size[b];
    e->map.size[b] = size;
    for (int n = 0; n < e->map.instruction_count; n++) {
        const int64_t stride = e->code[n].stride[a];
        e->code[n].stride[a] = e->code[n].stride[b];
        e->code[n].stride[b] = stride;
    }
}

/* Whether one step along `outer` goes as far as all of `inner`, in every operand. */
static bool runs_on(const emitter *e, int outer, int inner)
{
    for (int n = 0; n < e->map.instruction_count; n++)
        if (e->code[n].stride[outer] != e->code[n].stride[inner] * e->map.size[inner])
            return false;
    return true;
}

/* Drops axes of size 1, and joins neighbours that every operand crosses as one. */
static void join_axes(emitter *e)
{
    kernel_map *map = &e->map;
    for (int axis = 0; axis < NN_MAX_RANK; axis++)
        map->size[axis] = axis < e->shape.rank ? e->shape.dim[axis] : 1;
    for (int axis = 0; axis < e->shape.rank; axis++) {
        if (map->size[axis] == 1)
            continue;
        if (map->rank > 0 && runs_on(e, map->rank - 1, axis)) {
            map->size[axis] *= map->size[map->rank - 1];
            map->size[--map->rank] = 1;
        }
        swap_axes(e, map->rank++, axis);
    }
    for (; map->rank < 2; map->rank++)
        map->size[map->rank] = 1;
}

/* The last two axes make a tile, and the very last is the innermost loop. Neither should be tiny. */
static void order_axes(emitter *e)
{
    constexpr int64_t least_tile = 128;
    constexpr int64_t least_loop = 8;
    const int64_t *size = e->map.size;
    const int across = e->map.rank - 1;
    const int down = across - 1;
    for (int axis = down - 1; axis >= 0 && size[down] * size[across] < least_tile; axis--)
        if (size[axis] > size[down])
            swap_axes(e, axis, down);
    if (size[across] < least_loop && size[down] > size[across])
        swap_axes(e, down, across);
}

nn_status nn_emit_map(nn_program *program, nn_step *step)
{
    emitter e = {.program = program, .step = step, .shape = nn_loop_shape(program->graph, step->first)};
    for (nn_value x = step->first; x.id; x = program->placements[x.id].next)
        NN_TRY(emit_node(&e, x));
    assign_slots(&e);
    join_axes(&e);
    order_axes(&e);
    kernel_instruction *code = nn_alloc(program->context, (size_t)e.map.instruction_count, sizeof *code);
    if (!code)
        return NN_ERROR_MEMORY;
    e.map.instructions = memcpy(code, e.code, (size_t)e.map.instruction_count * sizeof *code);
    step->kernel = (kernel_step){.kind = KERNEL_MAP, .map = e.map};
    return NN_OK;
}
