/* Indices that the generator can reason about: a constant plus multiples of some integers of the
 * kernel, and the range in which the sum lies.
 *
 * The elements of a butterfly differ only in their constants. They therefore share one address
 * register, and most tests on them are decided here and never reach the kernel. */
#ifndef WB_GPU_KERNEL_INDEX_H
#define WB_GPU_KERNEL_INDEX_H

#include "ir/ir.h"

#define WB_MAX_TERMS 24

typedef struct wb_index {
    int64_t constant, least, most;
    int count;
    wb_value values[WB_MAX_TERMS]; /* unsigned, in rising order of their nodes */
    int64_t factors[WB_MAX_TERMS];
} wb_index;

wb_index wb_index_constant(int64_t constant);
wb_index wb_index_of(wb_value value, int64_t least, int64_t most);

/* a + factor b */
wb_index wb_index_add(wb_ir *ir, wb_index a, int64_t factor, wb_index b);

/* factor a + constant */
wb_index wb_index_affine(wb_index a, int64_t factor, int64_t constant);

/* The quotient by a positive constant, of an index from 0 to 2^31 - 1, or of any that is not
 * negative if the divisor is a power of two. Leaves the remainder in *a. */
wb_index wb_index_divide(wb_ir *ir, wb_index *a, int64_t divisor);

wb_index wb_index_select(wb_ir *ir, wb_value condition, wb_index a, wb_index b);
wb_index wb_index_at_most(wb_ir *ir, wb_index a, int64_t most);

/* Conditions, as in ir.h: whether a < bound, and whether a == value. */
wb_value wb_index_below(wb_ir *ir, wb_index a, int64_t bound);
wb_value wb_index_is(wb_ir *ir, wb_index a, int64_t value);

/* a - a.least, in 32 bits if they are enough. Indices that differ by a constant share it. */
wb_value wb_index_excess(wb_ir *ir, wb_index a);

/* All of a, for an index that fits in 32 bits. */
static inline wb_value wb_index_value(wb_ir *ir, wb_index a) {
    return wb_add(ir, wb_index_excess(ir, a), wb_integer(ir, WB_I32, a.least));
}

/* For 2 <= divisor and 0 <= x < 2^31, x / divisor is the upper half of x multiplier, >> shift. */
typedef struct wb_reciprocal {
    uint32_t multiplier, shift;
} wb_reciprocal;

wb_reciprocal wb_reciprocal_of(int64_t divisor);
wb_value wb_quotient(wb_ir *ir, wb_value x, wb_value multiplier, wb_value shift);

#endif
