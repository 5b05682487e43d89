#include "gpu/kernel/index.h"

#include "base/arith.h"

wb_index wb_index_constant(int64_t constant) {
    return (wb_index){.constant = constant, .least = constant, .most = constant};
}

wb_index wb_index_of(wb_value value, int64_t least, int64_t most) {
    if (least == most)
        return wb_index_constant(least);
    return (wb_index){.least = least, .most = most, .count = 1, .values = {value}, .factors = {1}};
}

wb_index wb_index_affine(wb_index a, int64_t factor, int64_t constant) {
    if (factor == 0)
        return wb_index_constant(constant);
    const int64_t one_end = a.least * factor + constant, other_end = a.most * factor + constant;
    a.least = wb_min(one_end, other_end);
    a.most = wb_max(one_end, other_end);
    a.constant = a.constant * factor + constant;
    for (int i = 0; i < a.count; i++)
        a.factors[i] *= factor;
    return a;
}

/* ---- Values ---------------------------------------------------------------------------------- */

static wb_type type_for(int64_t most) { return most <= UINT32_MAX ? WB_I32 : WB_I64; }

/* a - origin. Partial sums may wrap, but the whole is right if it fits the type. */
static wb_value value_from(wb_ir *ir, const wb_index *a, int64_t origin, wb_type type) {
    wb_value sum = wb_integer(ir, type, 0);
    for (int i = 0; i < a->count; i++) {
        const wb_value term = wb_convert(ir, type, a->values[i]);
        sum = wb_add(ir, sum, wb_mul(ir, term, wb_integer(ir, type, a->factors[i])));
    }
    return wb_add(ir, sum, wb_integer(ir, type, a->constant - origin));
}

wb_value wb_index_excess(wb_ir *ir, wb_index a) {
    return value_from(ir, &a, a.least, type_for(a.most - a.least));
}

static wb_index as_one_term(wb_value excess, int64_t least, int64_t most) {
    return wb_index_affine(wb_index_of(excess, 0, most - least), 1, least);
}

wb_index wb_index_add(wb_ir *ir, wb_index a, int64_t factor, wb_index b) {
    b = wb_index_affine(b, factor, 0);
    while (a.count + b.count > WB_MAX_TERMS) {
        wb_index *longer = a.count > b.count ? &a : &b;
        *longer = as_one_term(wb_index_excess(ir, *longer), longer->least, longer->most);
    }
    wb_index sum = {a.constant + b.constant, a.least + b.least, a.most + b.most, .count = 0};
    for (int i = 0, j = 0; i < a.count || j < b.count;) {
        const bool from_a = j == b.count || (i < a.count && a.values[i] <= b.values[j]);
        const bool from_b = i == a.count || (j < b.count && b.values[j] <= a.values[i]);
        sum.values[sum.count] = from_a ? a.values[i] : b.values[j];
        sum.factors[sum.count] = (from_a ? a.factors[i] : 0) + (from_b ? b.factors[j] : 0);
        sum.count += sum.factors[sum.count] != 0;
        i += from_a;
        j += from_b;
    }
    return sum.count ? sum : wb_index_constant(sum.constant);
}

/* ---- Division -------------------------------------------------------------------------------- */

static wb_value binary(wb_ir *ir, wb_op op, wb_value a, wb_value b) {
    return wb_emit(ir, (wb_node){.op = op, .type = wb_type_of(ir, a), .arguments = {a, b}});
}

static int ceil_log2(int64_t n) {
    int bits = 0;
    while ((int64_t)1 << bits < n)
        bits++;
    return bits;
}

wb_reciprocal wb_reciprocal_of(int64_t divisor) {
    const int bits = ceil_log2(divisor);
    return (wb_reciprocal){(uint32_t)wb_ceil_div((int64_t)1 << (31 + bits), divisor),
                           (uint32_t)bits - 1};
}

wb_value wb_quotient(wb_ir *ir, wb_value x, wb_value multiplier, wb_value shift) {
    return binary(ir, WB_OP_SHIFT, binary(ir, WB_OP_MUL_HIGH, x, multiplier), shift);
}

/* Below 2^16, one product is exact enough to need no shift. */
static wb_value divide(wb_ir *ir, wb_value x, int64_t most, int64_t divisor) {
    if ((divisor & (divisor - 1)) == 0)
        return binary(ir, WB_OP_SHIFT, x, wb_integer(ir, WB_I32, ceil_log2(divisor)));
    if (most < 1 << 16)
        return binary(ir, WB_OP_MUL_HIGH, x, wb_integer(ir, WB_I32, UINT32_MAX / divisor + 1));
    const wb_reciprocal r = wb_reciprocal_of(divisor);
    return wb_quotient(ir, x, wb_integer(ir, WB_I32, r.multiplier),
                       wb_integer(ir, WB_I32, r.shift));
}

/* The remainder stays a - divisor quotient, so digits that are put together again cancel. */
wb_index wb_index_divide(wb_ir *ir, wb_index *a, int64_t divisor) {
    if (divisor == 1) {
        const wb_index whole = *a;
        *a = wb_index_constant(0);
        return whole;
    }
    const int64_t least = a->least / divisor, most = a->most / divisor;
    *a = wb_index_affine(*a, 1, -least * divisor);
    if (least == most)
        return wb_index_constant(least);
    const wb_value x = value_from(ir, a, 0, type_for(a->most));
    const wb_index rest = wb_index_of(divide(ir, x, a->most, divisor), 0, most - least);
    *a = wb_index_add(ir, *a, -divisor, rest);
    a->least = 0;
    a->most = divisor - 1;
    return wb_index_affine(rest, 1, least);
}

/* ---- Choices --------------------------------------------------------------------------------- */

wb_index wb_index_select(wb_ir *ir, wb_value condition, wb_index a, wb_index b) {
    if (!condition || wb_is_false(ir, condition))
        return condition ? b : a;
    const int64_t least = wb_min(a.least, b.least), most = wb_max(a.most, b.most);
    const wb_type type = type_for(most - least);
    const wb_value first = value_from(ir, &a, least, type);
    return as_one_term(wb_select(ir, condition, first, value_from(ir, &b, least, type)), least,
                       most);
}

wb_index wb_index_at_most(wb_ir *ir, wb_index a, int64_t most) {
    if (a.most <= most || a.least >= most)
        return a.most <= most ? a : wb_index_constant(most);
    const wb_value excess = wb_index_excess(ir, a);
    const wb_value limit = wb_integer(ir, wb_type_of(ir, excess), most - a.least);
    return as_one_term(binary(ir, WB_OP_MIN, excess, limit), a.least, most);
}

static wb_value never(wb_ir *ir) { return wb_not(ir, 0); }

wb_value wb_index_below(wb_ir *ir, wb_index a, int64_t bound) {
    if (a.most < bound || a.least >= bound)
        return a.most < bound ? 0 : never(ir);
    const wb_value excess = wb_index_excess(ir, a);
    return wb_less(ir, excess, wb_integer(ir, wb_type_of(ir, excess), bound - a.least));
}

wb_value wb_index_is(wb_ir *ir, wb_index a, int64_t value) {
    if (value < a.least || value > a.most)
        return never(ir);
    const wb_value excess = wb_index_excess(ir, a);
    return wb_equal(ir, excess, wb_integer(ir, wb_type_of(ir, excess), value - a.least));
}
