/* Runs the compiler's passes. */
#include "compiler/program.h"

static nn_status graph_status(const nn_graph *g)
{
    return g->status == NN_OK ? NN_OK : nn_fail(g->context, g->status, "%s", g->error);
}

/* The passes that make one graph from another: merge, shard and lower. */
static nn_status simplify(const nn_graph *g, nn_program *program)
{
    NN_TRY(nn_graph_create(g->store, &program->graph));
    nn_graph *merged = nullptr;
    nn_graph *sharded = nullptr;
    NN_TRY(nn_graph_create(g->store, &merged));
    nn_merge(g, merged, program->literal);
    /* A vendor's library divides its products itself. */
    const int shards = program->literal || program->library ? 1 : g->store->host.threads;
    if (shards > 1 && merged->status == NN_OK && nn_graph_check(merged, nn_graph_create(g->store, &sharded)))
        nn_shard(merged, sharded, shards);
    const nn_graph *latest = sharded ? sharded : merged;
    if (nn_graph_check(program->graph, graph_status(latest)))
        nn_lower(latest, program->graph, program);
    nn_graph_destroy(sharded);
    nn_graph_destroy(merged);
    return graph_status(program->graph);
}

/* A step of one node: a kernel or a custom op. Its operands are its result and then its inputs. */
static nn_status emit_single(nn_program *program, nn_step *step)
{
    const nn_graph *g = program->graph;
    const nn_node *node = nn_node_of(g, step->first);
    NN_TRY(nn_add_operand(program, step, step->first));
    size_t elements = (size_t)nn_shape_size(node->shape);
    for (int i = 0; i < node->input_count; i++) {
        const nn_value operand = nn_input_of(g, step->first, i);
        NN_TRY(nn_add_operand(program, step, operand));
        elements += (size_t)nn_shape_size(nn_shape_of(g, operand));
    }
    step->kernel.kind = node->op->kernel;
    if (node->op->kind == NN_KIND_CUSTOM)
        program->staging_size = elements > program->staging_size ? elements : program->staging_size;
    else if (node->op->kernel == KERNEL_PRODUCT || node->op->kernel == KERNEL_PACK)
        step->kernel.product = node->at.product;
    else
        step->kernel.rows = node->at.rows;
    return NN_OK;
}

static nn_status emit(nn_program *program)
{
    const nn_store *store = program->store;
    for (nn_step *step = program->steps; step < program->steps + program->step_count; step++) {
        const nn_node *node = nn_node_of(program->graph, step->first);
        step->first_operand = program->operand_count;
        NN_TRY(nn_is_fusable(node) ? nn_emit_map(program, step) : emit_single(program, step));
        const bool on_host = node->op->kind == NN_KIND_CUSTOM;
        const size_t scratch = on_host ? 0 : store->backend->scratch_bytes(&step->kernel, store->host.threads);
        if (scratch > program->scratch_bytes)
            program->scratch_bytes = scratch;
    }
    return NN_OK;
}

static nn_status run_passes(const nn_graph *g, nn_program *program)
{
    const kernel_backend *backend = g->store->backend;
    if (backend->open_library && g->assignment_count > 0) {
        const char *why = "";
        program->library = backend->open_library(&g->store->host, &why);
        if (!program->library)
            return nn_fail(g->context, NN_ERROR_SYSTEM, "%s", why);
    }
    NN_TRY(simplify(g, program));
    program->placements = nn_alloc(g->context, program->graph->count, sizeof *program->placements);
    program->steps = nn_alloc(g->context, program->graph->count, sizeof *program->steps);
    if (!program->placements || !program->steps)
        return NN_ERROR_MEMORY;
    NN_TRY(nn_schedule(program));
    nn_place(program);
    NN_TRY(emit(program));
    return nn_plan_memory(program);
}

nn_status nn_compile(nn_graph *g, const nn_compile_options *options, nn_program **program)
{
    *program = nullptr;
    NN_TRY(graph_status(g));
    nn_program *made = nn_alloc(g->context, 1, sizeof *made);
    if (!made)
        return NN_ERROR_MEMORY;
    const nn_compile_options chosen = options ? *options : (nn_compile_options){};
    *made = (nn_program){.context = g->context, .store = g->store, .literal = chosen.literal};
    if (chosen.bf16 || chosen.tf32)
        made->precision = chosen.bf16 ? KERNEL_BF16 : KERNEL_TF32;
    const nn_status status = run_passes(g, made);
    if (status == NN_OK)
        *program = made;
    else
        nn_program_destroy(made);
    return status;
}

void nn_program_destroy(nn_program *program)
{
    if (!program)
        return;
    nn_context *context = program->context;
    for (size_t i = 0; i < program->step_count; i++)
        if (program->steps[i].kernel.kind == KERNEL_MAP)
            nn_free(context, (void *)program->steps[i].kernel.map.instructions);
    if (program->library)
        program->store->backend->close_library(&program->store->host, program->library);
    nn_graph_destroy(program->graph);
    nn_free(context, program->placements);
    nn_free(context, program->steps);
    nn_free(context, program->operands);
    nn_free(context, program);
}

size_t nn_program_step_count(const nn_program *program)
{
    return program->step_count;
}

size_t nn_program_workspace_bytes(const nn_program *program)
{
    return (size_t)program->workspace_size * program->store->backend->real_size + program->scratch_bytes;
}
