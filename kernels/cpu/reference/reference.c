/* The reference back end: each step as its definition, in plain loops. It is compiled for f32 and for f64. */
#include "cpu/cpu.h"
#include "random.h"

#include <math.h>
#include <string.h>

typedef KERNEL_REAL real;
#define MATH(name) (real) name

static real formula(kernel_formula which, real a, real b, real k)
{
    KERNEL_RETURN_FORMULA;
}

static void map_at(const kernel_map *map, void *const operands[], const int64_t index[], real values[])
{
    for (int n = 0; n < map->instruction_count; n++) {
        const kernel_instruction *op = &map->instructions[n];
        if (op->action == KERNEL_COMPUTE)
            values[n] = formula(op->formula, values[op->a], values[op->b], (real)op->constant);
        if (op->operand < 0)
            continue;
        real *element = operands[op->operand];
        for (int axis = 0; axis < map->rank; axis++)
            element += index[axis] * op->stride[axis];
        switch (op->action) {
        case KERNEL_LOAD: values[n] = *element; break;
        case KERNEL_COMPUTE: *element = values[n]; break;
        case KERNEL_SUM: *element += values[op->a]; break;
        case KERNEL_MAX: *element = formula(KERNEL_MAXIMUM, *element, values[op->a], 0); break;
        }
    }
}

/* Counts like an odometer, with the last axis fastest. False after the last index. */
static bool next_index(const kernel_map *map, int64_t index[])
{
    for (int axis = map->rank - 1; axis >= 0; axis--) {
        if (++index[axis] < map->size[axis])
            return true;
        index[axis] = 0;
    }
    return false;
}

static void run_map(const kernel_map *map, void *const operands[])
{
    for (int n = 0; n < map->instruction_count; n++) {
        const kernel_instruction *op = &map->instructions[n];
        for (int64_t i = 0; i < op->reduced_size; i++)
            ((real *)operands[op->operand])[i] = op->action == KERNEL_SUM ? 0 : -INFINITY;
    }
    ASSUME(map->rank >= 2 && map->rank <= KERNEL_MAX_RANK);
    real values[KERNEL_MAX_INSTRUCTIONS] = {};
    int64_t index[KERNEL_MAX_RANK] = {};
    do
        map_at(map, operands, index, values);
    while (next_index(map, index));
}

/* One pixel of x, one tap of w and one pixel of y. x: (IC), w: (IC, OC), y: (OC). */
static void multiply_tap(const kernel_product *p, real *x, real *w, real *y)
{
    for (int64_t c = 0; c < p->in_c; c++)
        for (int64_t o = 0; o < p->out_c; o++)
            switch (p->role) {
            case KERNEL_MAKE_Y: y[o] += x[c] * w[c * p->out_c + o]; break;
            case KERNEL_MAKE_X: x[c] += y[o] * w[c * p->out_c + o]; break;
            case KERNEL_MAKE_W: w[c * p->out_c + o] += x[c] * y[o]; break;
            }
}

/* One sample. x: (IH, IW, IC), w: (KH, KW, IC, OC), y: (OH, OW, OC). */
static void multiply_sample(const kernel_product *p, real *x, real *w, real *y)
{
    for (int64_t pixel = 0; pixel < p->out_h * p->out_w; pixel++)
        for (int64_t tap = 0; tap < p->kernel_h * p->kernel_w; tap++) {
            const int64_t row = pixel / p->out_w * p->stride + tap / p->kernel_w - p->padding;
            const int64_t column = pixel % p->out_w * p->stride + tap % p->kernel_w - p->padding;
            if (row >= 0 && row < p->in_h && column >= 0 && column < p->in_w)
                multiply_tap(p, x + (row * p->in_w + column) * p->in_c, w + tap * p->in_c * p->out_c,
                             y + pixel * p->out_c);
        }
}

static void run_product(const kernel_product *p, void *const operands[])
{
    real *result = operands[0];
    real *x = p->role == KERNEL_MAKE_X ? result : operands[1];
    real *w = p->role == KERNEL_MAKE_W ? result : operands[2];
    real *y = p->role == KERNEL_MAKE_Y ? result : operands[p->role == KERNEL_MAKE_X ? 1 : 2];

    const int64_t size = p->groups * (result == x ? x_size(p) : result == y ? y_size(p) : w_size(p));
    const int64_t addend_size = p->addend == KERNEL_ADD_TENSOR ? size : result == x ? p->in_c : p->out_c;
    for (int64_t i = 0; i < size; i++)
        result[i] = p->addend == KERNEL_ADD_NOTHING ? 0 : ((const real *)operands[3])[i % addend_size];

    for (int64_t sample = 0; sample < p->groups * p->batch; sample++)
        multiply_sample(p, x + sample * (x_size(p) / p->batch), w + sample / p->batch * w_size(p),
                        y + sample * (y_size(p) / p->batch));
}

static void run_lookup(kernel_kind kind, const kernel_rows *shape, real *result, const real *source, const real *rows)
{
    const int64_t width = shape->width;
    const size_t row_bytes = (size_t)width * sizeof(real);
    if (kind == KERNEL_SCATTER)
        memset(result, 0, (size_t)shape->table_rows * row_bytes);
    for (int64_t i = 0; i < shape->rows; i++) {
        const bool inside = rows[i] >= 0 && rows[i] < (real)shape->table_rows;
        const int64_t row = inside ? (int64_t)rows[i] : 0;
        if (kind == KERNEL_GATHER && inside)
            memcpy(result + i * width, source + row * width, row_bytes);
        else if (kind == KERNEL_GATHER)
            memset(result + i * width, 0, row_bytes);
        else if (inside)
            for (int64_t j = 0; j < width; j++)
                result[row * width + j] += source[i * width + j];
    }
}

static void run_random(kernel_kind kind, const kernel_rows *shape, real *result, const kernel_call *call)
{
    for (int64_t sample = 0; sample < shape->rows; sample++) {
        const uint64_t key = kernel_sample_key(call->draw.seed, call->draw.step, shape->stream,
                                               call->draw.first_sample + (uint64_t)sample);
        for (int64_t i = 0; i < shape->width; i++) {
            const uint64_t bits = kernel_random_bits(key, (uint64_t)i);
            const real u = kernel_uniform_of(bits, 0);
            const real v = kernel_uniform_of(bits, 1);
            *result++ = kind == KERNEL_UNIFORM ? u : KERNEL_NORMAL_OF(u, v);
        }
    }
}

static void run(const kernel_step *step, void *const operands[], const kernel_call *call)
{
    switch (step->kind) {
    case KERNEL_MAP: run_map(&step->map, operands); break;
    case KERNEL_PRODUCT: run_product(&step->product, operands); break;
    case KERNEL_PACK: break; /* This back end asks for none. */
    case KERNEL_GATHER:
    case KERNEL_SCATTER: run_lookup(step->kind, &step->rows, operands[0], operands[1], operands[2]); break;
    case KERNEL_UNIFORM:
    case KERNEL_NORMAL: run_random(step->kind, &step->rows, operands[0], call); break;
    case KERNEL_RANGE:
        for (int64_t i = 0; i < step->rows.rows; i++)
            ((real *)operands[0])[i] = (real)i;
        break;
    }
}

static int64_t packed_size(const kernel_product *, const void *)
{
    return 0;
}

static size_t scratch_bytes(const kernel_step *, int)
{
    return 0;
}

const kernel_backend VARIANT(kernel_backend) = {.name = "reference " KERNEL_TEXT(KERNEL_VARIANT),
                                                .real_size = sizeof(real),
                                                .memory = &nn_kernel_host_memory,
                                                .packed_size = packed_size,
                                                .scratch_bytes = scratch_bytes,
                                                .run = run};
