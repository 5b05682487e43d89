/* Arithmetic and logic, simplified as they are built.
 *
 * A constant factor is put off for as long as it can be: c x + d y becomes c (x + (d/c) y), and the
 * sum that uses it next absorbs c into a fused multiply-add. Applied to a plain Cooley-Tukey
 * butterfly, this rule finds the multiply-add FFTs of Linzer and Feig by itself. */
#include "ir/ir.h"

#include <math.h>
#include <stdlib.h>

static bool is_real(wb_type type) { return type >= WB_F32; }

static wb_value operation(wb_ir *ir, wb_op op, wb_type type, wb_value a, wb_value b, wb_value c) {
    return wb_emit(ir, (wb_node){.op = op, .type = type, .arguments = {a, b, c}});
}

/* One order for the operands of a symmetric operation, so that its twin is found. */
static wb_value symmetric(wb_ir *ir, wb_op op, wb_type type, wb_value a, wb_value b) {
    return a < b ? operation(ir, op, type, a, b, 0) : operation(ir, op, type, b, a, 0);
}

static bool is_constant(const wb_ir *ir, wb_value a) {
    return wb_node_of(ir, a)->op == WB_OP_CONSTANT;
}

static uint64_t bits_of(const wb_ir *ir, wb_value a) {
    return (uint64_t)wb_node_of(ir, a)->integer;
}

static bool is_integer(const wb_ir *ir, wb_value a, uint64_t value) {
    return is_constant(ir, a) && bits_of(ir, a) == value;
}

wb_value wb_precise_real(wb_ir *ir, wb_type type, wb_dd value) {
    const wb_node node = {.op = WB_OP_CONSTANT,
                          .type = type,
                          .real = fabs(value.high),
                          .real_rest = wb_dd_abs(value).low};
    return value.high < 0 ? -wb_emit(ir, node) : wb_emit(ir, node);
}

wb_value wb_real(wb_ir *ir, wb_type type, double value) {
    return wb_precise_real(ir, type, wb_dd_of(value));
}

wb_value wb_integer(wb_ir *ir, wb_type type, int64_t value) {
    const int64_t wrapped = type == WB_I32 ? (int64_t)(uint32_t)value : value;
    return wb_emit(ir, (wb_node){.op = WB_OP_CONSTANT, .type = type, .integer = wrapped});
}

wb_value wb_input(wb_ir *ir, wb_type type, int64_t number) {
    return wb_emit(ir, (wb_node){.op = WB_OP_INPUT, .type = type, .integer = number});
}

void wb_output(wb_ir *ir, int64_t number, wb_value value) {
    const wb_type type = wb_type_of(ir, value);
    wb_emit(ir,
            (wb_node){.op = WB_OP_OUTPUT, .type = type, .integer = number, .arguments = {value}});
}

/* ---- Reals ----------------------------------------------------------------------------------- */

/* A real as `factor` times `rest`. A constant has no rest. */
typedef struct term {
    wb_dd factor;
    wb_value rest;
} term;

static term term_of(const wb_ir *ir, wb_value a) {
    const wb_node *node = wb_node_of(ir, a);
    const int sign = a < 0 ? -1 : 1;
    wb_value rest = 0;
    if (node->op == WB_OP_MUL && is_constant(ir, node->arguments[1])) {
        rest = node->arguments[0];
        node = wb_node_of(ir, node->arguments[1]);
    }
    if (node->op != WB_OP_CONSTANT)
        return (term){wb_dd_of(sign), abs(a)};
    return (term){{sign * node->real, sign * node->real_rest}, rest};
}

static wb_value scale(wb_ir *ir, wb_value a, wb_dd factor) {
    const wb_type type = wb_type_of(ir, a);
    const term t = term_of(ir, a);
    factor = wb_dd_mul(factor, t.factor);
    if (!t.rest || factor.high == 0)
        return wb_precise_real(ir, type, factor);
    const wb_dd size = wb_dd_abs(factor);
    wb_value v = t.rest;
    if (size.high != 1)
        v = operation(ir, WB_OP_MUL, type, v, wb_precise_real(ir, type, size), 0);
    return factor.high < 0 ? -v : v;
}

wb_value wb_scale(wb_ir *ir, wb_value a, double factor) { return scale(ir, a, wb_dd_of(factor)); }

static wb_value mul_reals(wb_ir *ir, wb_value a, wb_value b) {
    if (is_constant(ir, a))
        return scale(ir, b, term_of(ir, a).factor);
    if (is_constant(ir, b))
        return scale(ir, a, term_of(ir, b).factor);
    const wb_value v = symmetric(ir, WB_OP_MUL, wb_type_of(ir, a), abs(a), abs(b));
    return (a < 0) != (b < 0) ? -v : v;
}

/* A sum as one node. Only its second term carries a sign, so that a sum and its negation meet. */
static wb_value add_as_is(wb_ir *ir, wb_value a, wb_value b) {
    const bool a_fuses = wb_node_of(ir, a)->op == WB_OP_MUL;
    const bool b_fuses = wb_node_of(ir, b)->op == WB_OP_MUL;
    if (a_fuses == b_fuses ? abs(b) < abs(a) : b_fuses)
        return add_as_is(ir, b, a);
    if (a < 0)
        return -add_as_is(ir, -a, -b);
    const wb_node *first = wb_node_of(ir, a);
    if (a_fuses)
        return operation(ir, WB_OP_FMA, first->type, first->arguments[0], first->arguments[1], b);
    return operation(ir, WB_OP_ADD, first->type, a, b, 0);
}

static wb_value add_reals(wb_ir *ir, wb_value a, wb_value b) {
    const term s = term_of(ir, a), t = term_of(ir, b);
    if (s.factor.high == 0 || t.factor.high == 0)
        return s.factor.high == 0 ? b : a;
    if (s.rest == t.rest)
        return s.rest ? scale(ir, s.rest, wb_dd_add(s.factor, t.factor))
                      : wb_precise_real(ir, wb_type_of(ir, a), wb_dd_add(s.factor, t.factor));
    if (!s.rest || !t.rest || s.rest == abs(a) || t.rest == abs(b))
        return add_as_is(ir, a, b);
    /* The larger factor stays outside, so nothing inside grows. */
    const bool first = fabs(s.factor.high) >= fabs(t.factor.high);
    const term big = first ? s : t, small = first ? t : s;
    const wb_value inner = scale(ir, small.rest, wb_dd_divide(small.factor, big.factor));
    return scale(ir, add_as_is(ir, big.rest, inner), big.factor);
}

/* A constant as its type holds it. */
static double rounded(const wb_ir *ir, wb_value a) {
    const double exact = term_of(ir, a).factor.high;
    return wb_type_of(ir, a) == WB_F64 ? exact : (float)exact;
}

wb_value wb_divide(wb_ir *ir, wb_value a, wb_value b) {
    const wb_value v = operation(ir, WB_OP_DIVIDE, wb_type_of(ir, a), abs(a), abs(b), 0);
    return (a < 0) != (b < 0) ? -v : v;
}

wb_value wb_square_root(wb_ir *ir, wb_value a) {
    return operation(ir, WB_OP_SQUARE_ROOT, wb_type_of(ir, a), a, 0, 0);
}

wb_value wb_absolute(wb_ir *ir, wb_value a) {
    return is_constant(ir, a) ? abs(a)
                              : operation(ir, WB_OP_ABSOLUTE, wb_type_of(ir, a), abs(a), 0, 0);
}

/* ---- Reals and integers ---------------------------------------------------------------------- */

wb_value wb_add(wb_ir *ir, wb_value a, wb_value b) {
    const wb_type type = wb_type_of(ir, a);
    if (is_real(type))
        return add_reals(ir, a, b);
    if (is_constant(ir, a) && is_constant(ir, b))
        return wb_integer(ir, type, (int64_t)(bits_of(ir, a) + bits_of(ir, b)));
    if (is_integer(ir, a, 0) || is_integer(ir, b, 0))
        return is_integer(ir, a, 0) ? b : a;
    return symmetric(ir, WB_OP_ADD, type, a, b);
}

wb_value wb_sub(wb_ir *ir, wb_value a, wb_value b) {
    const wb_type type = wb_type_of(ir, a);
    if (is_real(type))
        return add_reals(ir, a, -b);
    if (is_constant(ir, b))
        return wb_add(ir, a, wb_integer(ir, type, (int64_t)-bits_of(ir, b)));
    return operation(ir, WB_OP_SUB, type, a, b, 0);
}

wb_value wb_mul(wb_ir *ir, wb_value a, wb_value b) {
    const wb_type type = wb_type_of(ir, a);
    if (is_real(type))
        return mul_reals(ir, a, b);
    if (is_constant(ir, a) && is_constant(ir, b))
        return wb_integer(ir, type, (int64_t)(bits_of(ir, a) * bits_of(ir, b)));
    if (is_integer(ir, a, 0) || is_integer(ir, b, 1))
        return a;
    if (is_integer(ir, b, 0) || is_integer(ir, a, 1))
        return b;
    return symmetric(ir, WB_OP_MUL, type, a, b);
}

wb_value wb_convert(wb_ir *ir, wb_type type, wb_value a) {
    if (wb_type_of(ir, a) == type)
        return a;
    if (is_constant(ir, a) && !is_real(type))
        return wb_integer(ir, type, (int64_t)bits_of(ir, a));
    if (is_constant(ir, a) && type <= WB_F64)
        return wb_real(ir, type, rounded(ir, a));
    if (type != WB_F32 && (type >= WB_F16 || wb_type_of(ir, a) >= WB_F16))
        a = wb_convert(ir, WB_F32, a); /* the 16-bit types meet no other */
    return operation(ir, WB_OP_CONVERT, type, a, 0, 0);
}

/* ---- Conditions: true is no value, and false is the one constant ----------------------------- */

static wb_value truth(wb_ir *ir, bool holds) { return holds ? 0 : wb_integer(ir, WB_BOOL, 0); }

bool wb_is_false(const wb_ir *ir, wb_value condition) { return is_constant(ir, condition); }

wb_value wb_less(wb_ir *ir, wb_value a, wb_value b) {
    if (is_constant(ir, a) && is_constant(ir, b))
        return truth(ir, is_real(wb_type_of(ir, a)) ? rounded(ir, a) < rounded(ir, b)
                                                    : bits_of(ir, a) < bits_of(ir, b));
    return operation(ir, WB_OP_LESS, WB_BOOL, a, b, 0);
}

wb_value wb_equal(wb_ir *ir, wb_value a, wb_value b) {
    if (is_constant(ir, a) && is_constant(ir, b))
        return truth(ir, a == b);
    return symmetric(ir, WB_OP_EQUAL, WB_BOOL, a, b);
}

wb_value wb_not(wb_ir *ir, wb_value a) {
    if (!a || wb_is_false(ir, a))
        return truth(ir, a != 0);
    const wb_node *node = wb_node_of(ir, a);
    return node->op == WB_OP_NOT ? node->arguments[0] : operation(ir, WB_OP_NOT, WB_BOOL, a, 0, 0);
}

wb_value wb_both(wb_ir *ir, wb_value a, wb_value b) {
    if (!a || a == b || wb_is_false(ir, b))
        return b;
    return !b || wb_is_false(ir, a) ? a : symmetric(ir, WB_OP_AND, WB_BOOL, a, b);
}

wb_value wb_either(wb_ir *ir, wb_value a, wb_value b) {
    if (!a || a == b || wb_is_false(ir, b))
        return a;
    return !b || wb_is_false(ir, a) ? b : symmetric(ir, WB_OP_OR, WB_BOOL, a, b);
}

wb_value wb_select(wb_ir *ir, wb_value condition, wb_value a, wb_value b) {
    if (!condition || a == b)
        return a;
    if (wb_is_false(ir, condition))
        return b;
    return operation(ir, WB_OP_SELECT, wb_type_of(ir, a), condition, a, b);
}
