/* The inside of a graph: an array of nodes, each made after its inputs. Node 0 stands for "none". */
#pragma once

#include "store/names.h"
#include "store/shape.h"
#include "store/store.h"

/* How the compiler treats an op. */
typedef enum nn_kind {
    NN_KIND_INPUT,
    NN_KIND_STORED,
    NN_KIND_MAP,    /* A formula, element by element. */
    NN_KIND_REDUCE, /* Over the axes along which its shape broadcasts to its input's. */
    NN_KIND_VIEW,   /* Its input's elements, under other indices. */
    NN_KIND_CONCAT,
    NN_KIND_KERNEL, /* One step of the back end, on contiguous tensors. */
    NN_KIND_CUSTOM,
} nn_kind;

/* Where a tensor's elements lie in a buffer. */
typedef struct nn_layout {
    int64_t offset;
    int64_t stride[NN_MAX_RANK];
} nn_layout;

typedef struct nn_node nn_node;

/* An op is a descriptor. It sits with its shape rule and its gradient in one file under ops/. */
typedef struct nn_op {
    const char *name;
    nn_kind kind;
    kernel_formula formula; /* For a map. */
    kernel_action action;   /* For a reduction. */
    kernel_kind kernel;     /* For a kernel. */
    bool unique;            /* Never merged with a node that looks the same. */
    /* For a view: its layout, given that of its input. */
    nn_layout (*view)(const nn_node *node, nn_shape input_shape, nn_layout input);
    /* The gradient for input `which`, given the node's own. Null, or the zero value: there is none. It may have the
     * node's shape where that input was broadcast. */
    nn_value (*gradient)(nn_graph *g, nn_value self, nn_value upstream, int which);
} nn_op;

/* What a node has besides its inputs. Unused fields are 0. It is compared as bytes, so it has no padding. */
typedef struct nn_attributes {
    double constant;            /* A formula's k. */
    int64_t axis, start;        /* Of a slice. A concatenation has only the axis. */
    int32_t order[NN_MAX_RANK]; /* Of a permutation. */
    kernel_product product;
    kernel_rows rows;        /* Of a gather, a scatter, a range or a random node. */
    const nn_tensor *tensor; /* Of a parameter or a state, or of a write to one. */
    const nn_custom_op *custom;
} nn_attributes;

struct nn_node {
    const nn_op *op;
    nn_shape shape;
    nn_attributes at;
    int input_count;
    size_t first_input; /* In the graph's `inputs`. */
};

typedef struct nn_port {
    char *name;
    nn_value value;
    bool is_input;
} nn_port;

typedef struct nn_assignment {
    const nn_tensor *tensor;
    nn_value next;
} nn_assignment;

constexpr int nn_max_scope_depth = 16;

struct nn_graph {
    nn_context *context;
    nn_store *store;
    nn_status status;
    char error[2 * nn_name_size];

    nn_node *nodes;
    nn_value *inputs;
    nn_port *ports;
    nn_assignment *assignments;
    size_t count, input_count, port_count, assignment_count;
    size_t capacity, input_capacity, port_capacity, assignment_capacity;

    uint64_t random_count;
    char scope[nn_name_size]; /* Empty, or ends with a dot. */
    size_t scope_ends[nn_max_scope_depth];
    int scope_depth;
};

constexpr nn_value nn_none = {0};

/* Remembers the error if it is the graph's first, and returns the zero value. */
[[gnu::format(printf, 2, 3)]] nn_value nn_graph_fail(nn_graph *g, const char *format, ...);
/* The same for a status whose cause is in the context. Returns whether the graph is still sound. */
bool nn_graph_check(nn_graph *g, nn_status status);
/* Fails the graph unless `x` is one of its nodes. Returns whether the graph is still sound. */
bool nn_usable(nn_graph *g, nn_value x);
/* Zeroed items, or null and a failed graph. */
void *nn_graph_alloc(nn_graph *g, size_t count, size_t item_size);

/* `inputs` must not point into the graph. Pointers to nodes do not survive this call. */
nn_value nn_add_node(nn_graph *g, const nn_op *op, nn_shape shape, nn_attributes at, const nn_value inputs[],
                     int input_count);
void nn_add_port(nn_graph *g, const char *name, nn_value x, bool is_input);
void nn_add_assignment(nn_graph *g, const nn_tensor *tensor, nn_value next);

static inline const nn_node *nn_node_of(const nn_graph *g, nn_value x)
{
    return &g->nodes[x.id > 0 && (size_t)x.id < g->count ? x.id : 0];
}

static inline nn_value nn_input_of(const nn_graph *g, nn_value x, int which)
{
    const nn_node *node = nn_node_of(g, x);
    return which < node->input_count ? g->inputs[node->first_input + (size_t)which] : nn_none;
}

/* The axis counted from the first, or -1 and a failed graph. */
int nn_axis(nn_graph *g, const char *op_name, nn_value x, int axis);

const char *nn_op_name(const nn_node *node);
