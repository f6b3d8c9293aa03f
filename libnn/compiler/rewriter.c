#include "compiler/rewriter.h"

#include <string.h>

static void count_uses(const nn_graph *g, int *uses)
{
    for (size_t i = 0; i < g->port_count; i++)
        uses[g->ports[i].value.id]++;
    for (size_t i = 0; i < g->assignment_count; i++)
        uses[g->assignments[i].next.id]++;
    for (nn_value x = {(int32_t)g->count - 1}; x.id > 0; x.id--)
        for (int i = 0; uses[x.id] > 0 && i < g->nodes[x.id].input_count; i++)
            uses[nn_input_of(g, x, i).id]++;
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return size == 0 || memcmp(a, b, size) == 0;
}

nn_value nn_rewriter_add(nn_rewriter *r, const nn_op *op, nn_shape shape, nn_attributes at, const nn_value inputs[],
                         int input_count)
{
    if (!r->known || op->unique)
        return nn_add_node(r->to, op, shape, at, inputs, input_count);
    const size_t input_bytes = (size_t)input_count * sizeof *inputs;
    const uint64_t hash = nn_hash(nn_hash(nn_hash_start, &at, sizeof at), inputs, input_bytes);
    size_t slot = nn_random_bits(hash, (uint64_t)nn_shape_size(shape)) % r->known_size;
    for (; r->known[slot].id; slot = (slot + 1) % r->known_size) {
        const nn_node *node = nn_node_of(r->to, r->known[slot]);
        if (node->op == op && node->input_count == input_count && nn_shape_equal(node->shape, shape) &&
            same_bytes(&node->at, &at, sizeof at) &&
            (input_count == 0 || same_bytes(r->to->inputs + node->first_input, inputs, input_bytes)))
            return r->known[slot];
    }
    return r->known[slot] = nn_add_node(r->to, op, shape, at, inputs, input_count);
}

void nn_rewrite(const nn_graph *from, nn_graph *to, bool merging,
                nn_value (*rewrite)(nn_rewriter *r, nn_value old, void *data), void *data)
{
    /* A pass adds a node for each old one, and at most two for each input. The table stays under half full. */
    const size_t known_size = 2 * (from->count + 2 * from->input_count) + 1;
    nn_rewriter r = {.from = from,
                     .to = to,
                     .uses = nn_graph_alloc(to, from->count, sizeof *r.uses),
                     .copies = nn_graph_alloc(to, from->count, sizeof *r.copies),
                     .inputs = nn_graph_alloc(to, from->input_count + 1, sizeof *r.inputs),
                     .known = merging ? nn_graph_alloc(to, known_size, sizeof *r.known) : nullptr,
                     .known_size = known_size};
    if (r.uses && r.copies && r.inputs) {
        count_uses(from, r.uses);
        for (nn_value x = {1}; (size_t)x.id < from->count && to->status == NN_OK; x.id++) {
            for (int i = 0; i < from->nodes[x.id].input_count; i++)
                r.inputs[i] = r.copies[nn_input_of(from, x, i).id];
            if (r.uses[x.id] > 0)
                r.copies[x.id] = rewrite(&r, x, data);
        }
        for (size_t i = 0; i < from->port_count; i++)
            nn_add_port(to, from->ports[i].name, r.copies[from->ports[i].value.id], from->ports[i].is_input);
        for (size_t i = 0; i < from->assignment_count; i++)
            nn_add_assignment(to, from->assignments[i].tensor, r.copies[from->assignments[i].next.id]);
    }
    nn_free(to->context, r.uses);
    nn_free(to->context, r.copies);
    nn_free(to->context, r.inputs);
    nn_free(to->context, r.known);
}
