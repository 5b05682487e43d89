/* A prime butterfly that is too large for one thread's registers, in two threads: one finds the
 * real part of each output, and one the imaginary part. With t = 2 pi j k / p,
 *
 *     Re X[k] = sum over j of (Re x[j] cos t + Im x[j] sin t)
 *
 * in which only the even part of Re x counts, and the odd part of Im x. Their sum is one sequence
 * of p reals, and Re X is its transform by Hartley (1942). Im X is the same for -i x.
 *
 * Giving one thread the real parts of the inputs, and one the imaginary parts, would be as cheap.
 * But the two would have to exchange their results, which not every target can do in registers. */
#include "gpu/kernel/builder.h"

/* The inputs must be reduced as they come. Guarded loads would all take their registers at once. */
wb_complex wb_load_for_pair(wb_builder *b, const wb_site *site) {
    wb_ir *ir = b->ir;
    const wb_tile *tile = &b->pass->tile;
    wb_site inside = *site;
    inside.present = 0;
    for (int i = 0; i < tile->digit_count; i++) {
        const wb_value remaining = b->block.remaining[tile->digits[i].dim];
        if (!remaining)
            continue;
        const wb_value last = wb_sub(ir, remaining, wb_integer(ir, WB_I32, 1));
        inside.digits[i] = wb_index_of(wb_smallest(ir, wb_index_value(ir, site->digits[i]), last),
                                       0, tile->digits[i].extent - 1);
    }
    return wb_load(b, &inside);
}

void wb_begin_part(wb_ir *ir, wb_complex *x, int p, wb_index part) {
    const wb_type type = wb_type_of(ir, x[0].re);
    const wb_value first = wb_index_is(ir, part, 0), one = wb_real(ir, type, 1);
    const wb_complex turn = {one, wb_select(ir, first, one, -one)};
    x[0].re = wb_select(ir, first, x[0].re, x[0].im);
    for (int j = 1; 2 * j < p; j++) {
        const wb_complex a = wb_complex_mul(ir, x[j], turn), b = wb_complex_mul(ir, x[p - j], turn);
        x[j].re = wb_scale(ir, wb_add(ir, a.im, b.re), 0.5);
        x[p - j].re = wb_scale(ir, wb_add(ir, b.im, a.re), 0.5);
    }
}

/* The inverse transform is the forward one, reversed. */
void wb_finish_part(wb_ir *ir, wb_complex *x, int p, wb_flow flow) {
    wb_dht(ir, x, p);
    for (int k = 1; flow == WB_BACKWARD && 2 * k < p; k++) {
        const wb_complex kept = x[k];
        x[k] = x[p - k];
        x[p - k] = kept;
    }
}
