/* Every element-wise formula, once for all back ends.
 *
 * Each is an expression in the elements `a` and `b` and the op's constant `k`. The file that expands the table says
 * what `real` is, and defines MATH(name) to pick its square root, exponential and so on. */
#pragma once

// clang-format off
#define KERNEL_FORMULAS(X)                                                                                             \
    X(CONSTANT,      k)                                                                                                \
    X(COPY,          a)                                                                                                \
    X(ADD,           a + b)                                                                                            \
    X(SUB,           a - b)                                                                                            \
    X(MUL,           a * b)                                                                                            \
    X(DIV,           a / b)                                                                                            \
    X(MAXIMUM,       KERNEL_LARGER(a, b))                                                                              \
    X(GREATER,       a > b ? (real)1 : (real)0)                                                                        \
    X(SCALE,         a * k)                                                                                            \
    X(SHIFT,         a + k)                                                                                            \
    X(SQUARE,        a * a)                                                                                            \
    X(ABS,           MATH(fabs)(a))                                                                                    \
    X(FLOOR,         MATH(floor)(a))                                                                                   \
    X(SQRT,          MATH(sqrt)(a))                                                                                    \
    X(EXP,           MATH(exp)(a))                                                                                     \
    X(LOG,           MATH(log)(a))                                                                                     \
    X(SIN,           MATH(sin)(a))                                                                                     \
    X(COS,           MATH(cos)(a))                                                                                     \
    X(TANH,          MATH(tanh)(a))                                                                                    \
    X(SIGMOID,       1 / (1 + MATH(exp)(-a)))                                                                          \
    X(SOFTPLUS,      (a > 0 ? a : 0) + MATH(log1p)(MATH(exp)(-MATH(fabs)(a))))                                         \
    X(RECTIFY,       a < 0 && k == 0 ? 0 : a * (a > 0 ? 1 : k))                                                         \
    /* A gradient `a` times the slope of a function, given that function's result (or, for ABS, its input) `b`. */     \
    X(ABS_SLOPE,     b > 0 ? a : b < 0 ? -a : 0)                                                                       \
    X(RECTIFY_SLOPE, a * (b > 0 ? 1 : k))                                                                              \
    X(TANH_SLOPE,    a * (1 - b * b))                                                                                  \
    X(SIGMOID_SLOPE, a * b * (1 - b))
// clang-format on

/* Unlike fmax(), this passes a NaN on. */
#define KERNEL_LARGER(a, b) ((a) > (b) || (a) != (a) ? (a) : (b))

/* Box and Muller: a standard normal value from two uniform ones in [0, 1). */
#define KERNEL_NORMAL_OF(u, v) (MATH(sqrt)(-2 * MATH(log)(1 - (u))) * MATH(cos)((real)6.283185307179586 * (v)))

/* The body of a function of `which`, `a`, `b` and `k` that works out one formula. */
#define KERNEL_FORMULA_CASE(name, expression)                                                                          \
    case KERNEL_##name: return expression;
#define KERNEL_RETURN_FORMULA                                                                                          \
    switch (which) {                                                                                                   \
        KERNEL_FORMULAS(KERNEL_FORMULA_CASE)                                                                           \
    }                                                                                                                  \
    return 0

typedef enum kernel_formula {
#define X(name, expression) KERNEL_##name,
    KERNEL_FORMULAS(X)
#undef X
} kernel_formula;
