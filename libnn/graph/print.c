/* A graph as a listing, and as Graphviz text. */
#include "graph/print.h"

/* Quotes and backslashes are escaped, so that a name stays text inside a Graphviz label. */
static void print_name(const char *before, const char *name, FILE *to)
{
    fputs(before, to);
    for (; *name; name++) {
        if (*name == '"' || *name == '\\')
            fputc('\\', to);
        fputc(*name == '\n' ? ' ' : *name, to);
    }
}

static bool is_constant(const nn_node *node)
{
    return node->op->kind == NN_KIND_MAP && node->input_count == 0;
}

void nn_print_node(const nn_graph *g, nn_value x, FILE *to)
{
    const nn_node *node = nn_node_of(g, x);
    fprintf(to, "%%%d", x.id);
    print_name(" = ", nn_op_name(node), to);
    for (int i = 0; i < node->input_count; i++)
        fprintf(to, "%s%%%d%s", i == 0 ? "(" : ", ", nn_input_of(g, x, i).id, i == node->input_count - 1 ? ")" : "");
    if (node->at.tensor)
        print_name(" ", node->at.tensor->name, to);
    if (node->at.constant != 0 || is_constant(node))
        fprintf(to, " %g", node->at.constant);
    fprintf(to, " : %s", nn_shape_show(node->shape).text);
    for (size_t i = 0; i < g->port_count; i++)
        if (g->ports[i].value.id == x.id)
            print_name(g->ports[i].is_input ? " <- " : " -> ", g->ports[i].name, to);
    for (size_t i = 0; i < g->assignment_count; i++)
        if (g->assignments[i].next.id == x.id)
            print_name(" -> next ", g->assignments[i].tensor->name, to);
}

nn_status nn_finish_printing(nn_context *context, FILE *to)
{
    return fflush(to) == 0 && !ferror(to) ? NN_OK : nn_fail(context, NN_ERROR_SYSTEM, "cannot write the listing");
}

nn_status nn_graph_print(const nn_graph *g, FILE *to)
{
    for (nn_value x = {1}; (size_t)x.id < g->count; x.id++) {
        nn_print_node(g, x, to);
        fputc('\n', to);
    }
    return nn_finish_printing(g->context, to);
}

void nn_draw_node(const nn_graph *g, nn_value x, const char *attributes, FILE *to)
{
    fprintf(to, "    n%d [label=\"", x.id);
    nn_print_node(g, x, to);
    fprintf(to, "\"%s];\n", attributes);
}

void nn_draw_edges(const nn_graph *g, nn_value x, FILE *to)
{
    for (int i = 0; i < nn_node_of(g, x)->input_count; i++)
        fprintf(to, "    n%d -> n%d;\n", nn_input_of(g, x, i).id, x.id);
}

static bool is_used(const nn_graph *g, nn_value x)
{
    for (nn_value later = {x.id + 1}; (size_t)later.id < g->count; later.id++)
        for (int i = 0; i < nn_node_of(g, later)->input_count; i++)
            if (nn_input_of(g, later, i).id == x.id)
                return true;
    for (size_t i = 0; i < g->port_count; i++)
        if (g->ports[i].value.id == x.id)
            return true;
    for (size_t i = 0; i < g->assignment_count; i++)
        if (g->assignments[i].next.id == x.id)
            return true;
    return false;
}

/* Folding leaves constants behind that nothing uses. They would only clutter the picture. */
nn_status nn_graph_draw(const nn_graph *g, FILE *to)
{
    fputs(nn_drawing_head, to);
    for (nn_value x = {1}; (size_t)x.id < g->count; x.id++) {
        if (is_constant(nn_node_of(g, x)) && !is_used(g, x))
            continue;
        nn_draw_node(g, x, "", to);
        nn_draw_edges(g, x, to);
    }
    fputs("}\n", to);
    return nn_finish_printing(g->context, to);
}
