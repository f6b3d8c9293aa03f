/* Puts each node that computes into a step. Element-wise nodes and reductions over the same indices share a step, and
 * pass values in registers.
 *
 * It goes from the last node to the first, and puts each as late as it can: with its first reader if that is possible.
 * Until the end, steps are numbered backwards in time from 1. */
#include "compiler/program.h"

/* How many of the following steps a node looks through for one to share. Further would keep its inputs alive longer. */
static constexpr size_t reach = 8;

typedef struct demand {
    size_t earliest, latest; /* The first and the last step that read the node. 0: none. */
    size_t from_memory;      /* The first step that reads it in a way that a register cannot serve. */
    size_t overwritten;      /* For a stored tensor and its views: the step that assigns to it. */
} demand;

typedef struct scheduler {
    nn_program *program;
    const nn_graph *g;
    demand *demands;
} scheduler;

/* The higher number, since steps count backwards. */
static size_t earlier(size_t a, size_t b)
{
    return a > b ? a : b;
}

static void add_reader(scheduler *s, nn_value x, size_t step, bool in_register)
{
    demand *d = &s->demands[x.id];
    s->program->placements[x.id].live = true;
    s->program->placements[x.id].readers++;
    d->earliest = earlier(d->earliest, step);
    d->latest = d->latest == 0 || step < d->latest ? step : d->latest;
    if (!in_register)
        d->from_memory = earlier(d->from_memory, step);
}

/* The latest step that x may be in: before its readers, and before any write to a stored tensor that it reads. It may
 * share a step with either if it meets them element by element. */
static size_t deadline(const scheduler *s, nn_value x)
{
    const demand *d = &s->demands[x.id];
    const nn_node *node = nn_node_of(s->g, x);
    size_t step = earlier(d->from_memory + 1, d->earliest + (node->op->kind == NN_KIND_MAP ? 0 : 1));
    for (int i = 0; i < node->input_count; i++) {
        const nn_value input = nn_input_of(s->g, x, i);
        const nn_value source = nn_source_of(s->g, input);
        step = earlier(step, s->demands[source.id].overwritten + (source.id == input.id ? 0 : 1));
    }
    return step;
}

static bool can_join(const scheduler *s, nn_value x, size_t number)
{
    const nn_step *step = &s->program->steps[number - 1];
    return step->node_count < nn_max_fused && nn_is_fusable(nn_node_of(s->g, step->first)) &&
           nn_shape_equal(nn_loop_shape(s->g, step->first), nn_loop_shape(s->g, x));
}

static size_t choose_step(scheduler *s, nn_value x)
{
    const size_t newest = s->program->step_count;
    if (nn_is_fusable(nn_node_of(s->g, x)) && !s->program->literal) {
        const size_t limit = deadline(s, x);
        if (limit == s->demands[x.id].earliest && can_join(s, x, limit))
            return limit;
        for (size_t number = newest; number >= limit && number + reach > newest; number--)
            if (can_join(s, x, number))
                return number;
    }
    return ++s->program->step_count;
}

static void note_assignment(scheduler *s, const nn_tensor *tensor, size_t number)
{
    for (size_t id = 1; id < s->g->count; id++)
        if (s->g->nodes[id].op->kind == NN_KIND_STORED && s->g->nodes[id].at.tensor == tensor)
            s->demands[id].overwritten = number;
}

static void schedule_node(scheduler *s, nn_value x)
{
    const nn_node *node = nn_node_of(s->g, x);
    const demand *d = &s->demands[x.id];
    nn_placement *place = &s->program->placements[x.id];
    if (!nn_computes(node)) {
        place->kept = true;
        for (int i = 0; i < node->input_count; i++)
            add_reader(s, nn_input_of(s->g, x, i), d->earliest, false);
        return;
    }
    const size_t number = choose_step(s, x);
    nn_step *step = &s->program->steps[number - 1];
    place->step = number;
    place->kept = d->latest != number; /* A later step reads it, or it is a result. */
    place->next = step->first;
    step->first = x;
    step->node_count++;
    for (int i = 0; i < node->input_count; i++)
        add_reader(s, nn_input_of(s->g, x, i), number, nn_is_fusable(node));
    if (node->op == &nn_deliver_op && node->at.tensor)
        note_assignment(s, node->at.tensor, number);
}

static void number_forwards(nn_program *program)
{
    const size_t count = program->step_count;
    for (size_t i = 0; i < count / 2; i++) {
        const nn_step early = program->steps[count - 1 - i];
        program->steps[count - 1 - i] = program->steps[i];
        program->steps[i] = early;
    }
    for (size_t id = 1; id < program->graph->count; id++)
        program->placements[id].step = count - program->placements[id].step;
}

nn_status nn_schedule(nn_program *program)
{
    const nn_graph *g = program->graph;
    scheduler s = {program, g, nn_alloc(program->context, g->count, sizeof *s.demands)};
    if (!s.demands)
        return NN_ERROR_MEMORY;
    for (size_t i = 0; i < g->port_count; i++)
        program->placements[g->ports[i].value.id].live = true;
    for (size_t i = 0; i < g->assignment_count; i++)
        program->placements[g->assignments[i].next.id].live = true;
    for (nn_value x = {(int32_t)g->count - 1}; x.id > 0; x.id--)
        if (program->placements[x.id].live)
            schedule_node(&s, x);
    number_forwards(program);
    nn_free(program->context, s.demands);
    return NN_OK;
}
