#pragma once

#include "graph/graph.h"

/* As "%7 = add(%3, %5) : (64, 10)", with no new line. */
void nn_print_node(const nn_graph *g, nn_value x, FILE *to);

/* Fails if anything written to the stream was lost. */
[[nodiscard]] nn_status nn_finish_printing(nn_context *context, FILE *to);

/* The parts of Graphviz text. `attributes` is empty, or starts with a comma. */
constexpr char nn_drawing_head[] = "digraph {\n    node [shape=box, fontname=monospace];\n";
void nn_draw_node(const nn_graph *g, nn_value x, const char *attributes, FILE *to);
void nn_draw_edges(const nn_graph *g, nn_value x, FILE *to);
