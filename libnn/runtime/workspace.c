/* Runs compiled programs. */
#include "runtime/workspace.h"

#include <string.h>

void *nn_address_of(const nn_workspace *workspace, nn_value x)
{
    const nn_program *program = workspace->program;
    const nn_placement *place = &program->placements[x.id];
    const nn_buffer *buffer = &program->placements[place->owner.id].buffer;
    char *base = buffer->tensor ? buffer->tensor->address : workspace->memory;
    return base + (size_t)(buffer->offset + place->layout.offset) * program->store->backend->real_size;
}

static bool is_custom(const nn_program *program, const nn_step *step)
{
    return nn_node_of(program->graph, step->first)->op->kind == NN_KIND_CUSTOM;
}

static nn_status prepare_device(nn_workspace *workspace)
{
    const nn_program *program = workspace->program;
    kernel_job *jobs = nn_alloc(program->context, program->step_count, sizeof *jobs);
    if (!jobs)
        return NN_ERROR_MEMORY;
    for (size_t i = 0; i < program->step_count; i++) {
        const nn_step *step = &program->steps[i];
        jobs[i] = (kernel_job){is_custom(program, step) ? nullptr : &step->kernel,
                               workspace->addresses + step->first_operand};
    }
    workspace->prepared = program->store->backend->device->prepare(jobs, program->step_count);
    nn_free(program->context, jobs);
    return nn_device_status(program->store);
}

nn_status nn_workspace_create(const nn_program *program, nn_workspace **workspace)
{
    const nn_store *store = program->store;
    *workspace = nullptr;
    nn_workspace *made = nn_alloc(program->context, 1, sizeof *made);
    if (!made)
        return NN_ERROR_MEMORY;
    made->program = program;
    made->memory = store->backend->memory->allocate(&store->host, nn_program_workspace_bytes(program));
    made->addresses = nn_alloc(program->context, program->operand_count, sizeof *made->addresses);
    made->staging = nn_alloc(program->context, program->staging_size, sizeof(double));
    made->packed = nn_alloc(program->context, program->step_count, sizeof *made->packed);
    if (!made->memory || !made->addresses || !made->staging || !made->packed) {
        nn_workspace_destroy(made);
        NN_TRY(nn_device_status(store));
        return NN_ERROR_MEMORY;
    }
    for (size_t i = 0; i < program->operand_count; i++)
        made->addresses[i] = nn_address_of(made, program->operands[i]);
    const nn_status status = store->backend->device ? prepare_device(made) : NN_OK;
    if (status == NN_OK)
        *workspace = made;
    else
        nn_workspace_destroy(made);
    return status;
}

void nn_workspace_destroy(nn_workspace *workspace)
{
    if (!workspace)
        return;
    const nn_store *store = workspace->program->store;
    if (workspace->prepared)
        store->backend->device->discard(workspace->prepared);
    store->backend->memory->release(&store->host, workspace->memory);
    nn_free(store->context, workspace->addresses);
    nn_free(store->context, workspace->staging);
    nn_free(store->context, workspace->packed);
    nn_free(store->context, workspace);
}

static nn_status find_port(const nn_workspace *workspace, const char *name, bool is_input, size_t count, void **address)
{
    const nn_graph *g = workspace->program->graph;
    const char *kind = is_input ? "input" : "output";
    for (const nn_port *port = g->ports; port && port < g->ports + g->port_count; port++) {
        if (port->is_input != is_input || strcmp(port->name, name) != 0)
            continue;
        const nn_shape shape = nn_shape_of(g, port->value);
        if (count != (size_t)nn_shape_size(shape))
            return nn_fail(g->context, NN_ERROR_ARGUMENT, "the %s \"%s\" is %s, not %zu values", kind, name,
                           nn_shape_show(shape).text, count);
        *address = nn_address_of(workspace, port->value);
        return NN_OK;
    }
    return nn_fail(g->context, NN_ERROR_ARGUMENT, "there is no %s \"%s\"", kind, name);
}

static nn_status write_port(nn_workspace *workspace, const char *name, const void *values, size_t size, size_t count)
{
    void *address = nullptr;
    NN_TRY(find_port(workspace, name, true, count, &address));
    nn_upload(workspace->program->store, address, values, size, count);
    return nn_device_status(workspace->program->store);
}

static nn_status read_port(const nn_workspace *workspace, const char *name, void *values, size_t size, size_t count)
{
    void *address = nullptr;
    NN_TRY(find_port(workspace, name, false, count, &address));
    nn_download(workspace->program->store, values, size, address, count);
    return nn_device_status(workspace->program->store);
}

nn_status nn_write(nn_workspace *workspace, const char *name, const float *values, size_t count)
{
    return write_port(workspace, name, values, sizeof *values, count);
}

nn_status nn_write_f64(nn_workspace *workspace, const char *name, const double *values, size_t count)
{
    return write_port(workspace, name, values, sizeof *values, count);
}

nn_status nn_read(const nn_workspace *workspace, const char *name, float *values, size_t count)
{
    return read_port(workspace, name, values, sizeof *values, count);
}

nn_status nn_read_f64(const nn_workspace *workspace, const char *name, double *values, size_t count)
{
    return read_port(workspace, name, values, sizeof *values, count);
}

static void run_custom(nn_workspace *workspace, nn_value x, void *const addresses[])
{
    const nn_graph *g = workspace->program->graph;
    const nn_node *node = nn_node_of(g, x);
    nn_shape shapes[NN_MAX_CUSTOM_INPUTS] = {};
    const double *inputs[NN_MAX_CUSTOM_INPUTS] = {};
    double *next = workspace->staging;
    for (int i = 0; i < node->input_count; i++) {
        shapes[i] = nn_shape_of(g, nn_input_of(g, x, i));
        inputs[i] = next;
        nn_download(g->store, next, sizeof *next, addresses[i + 1], (size_t)nn_shape_size(shapes[i]));
        next += nn_shape_size(shapes[i]);
    }
    node->at.custom->forward(shapes, inputs, next);
    nn_upload(g->store, addresses[0], next, sizeof *next, (size_t)nn_shape_size(node->shape));
}

static nn_status sum_over_team(nn_workspace *workspace, nn_value x, void *const addresses[])
{
    const nn_graph *g = workspace->program->graph;
    const size_t count = (size_t)nn_shape_size(nn_shape_of(g, x));
    float *values = workspace->staging;
    nn_download(g->store, values, sizeof *values, addresses[1], count);
    NN_TRY(nn_team_sum(g->context, values, count));
    nn_upload(g->store, addresses[0], values, sizeof *values, count);
    return NN_OK;
}

static kernel_draw draw_of(nn_draw draw)
{
    return (kernel_draw){draw.seed, draw.step, draw.first_sample};
}

nn_status nn_run_step(nn_workspace *workspace, const nn_step *step, nn_draw draw)
{
    const nn_program *program = workspace->program;
    const kernel_backend *backend = program->store->backend;
    void *const *addresses = workspace->addresses + step->first_operand;
    /* Counted at a run's first step, so that a run that is cut short counts too. */
    for (size_t i = 0; step == program->steps && i < program->graph->assignment_count; i++)
        ++*program->graph->assignments[i].tensor->version;
    if (nn_node_of(program->graph, step->first)->op == &nn_team_sum_op)
        return sum_over_team(workspace, step->first, addresses);
    if (is_custom(program, step)) {
        run_custom(workspace, step->first, addresses);
        return NN_OK;
    }
    if (workspace->prepared) {
        backend->device->run(workspace->prepared, (size_t)(step - program->steps), 1, draw_of(draw));
        return NN_OK;
    }
    if (step->packs) {
        uint64_t *seen = &workspace->packed[step - program->steps];
        if (*seen == *step->packs->version)
            return NN_OK;
        *seen = *step->packs->version;
    }
    const kernel_call call = {.host = &program->store->host,
                              .library = program->library,
                              .scratch =
                                  (char *)workspace->memory + (size_t)program->workspace_size * backend->real_size,
                              .draw = draw_of(draw)};
    backend->run(&step->kernel, addresses, &call);
    return NN_OK;
}

nn_status nn_run(nn_workspace *workspace, nn_draw draw)
{
    const nn_program *program = workspace->program;
    const bool has_custom_ops = program->staging_size > 0;
    if (workspace->prepared && !has_custom_ops)
        program->store->backend->device->run(workspace->prepared, 0, program->step_count, draw_of(draw));
    else
        for (size_t i = 0; i < program->step_count; i++)
            NN_TRY(nn_run_step(workspace, &program->steps[i], draw));
    return nn_device_status(program->store);
}
