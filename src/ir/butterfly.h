/* Small transforms as straight-line code: the one source of butterflies, for every target. */
#ifndef WB_IR_BUTTERFLY_H
#define WB_IR_BUTTERFLY_H

#include "ir/ir.h"

#define WB_MAX_RADIX 160

typedef struct wb_complex {
    wb_value re, im;
} wb_complex;

static inline wb_complex wb_conjugate(wb_complex z) { return (wb_complex){z.re, -z.im}; }

wb_complex wb_complex_mul(wb_ir *ir, wb_complex a, wb_complex b);

/* These work in place on x[0..n), for any n up to WB_MAX_RADIX, with the forward sign:
 * X[k] = sum of x[j] exp(-2 pi i j k / n). Conjugating is free, and gives the inverse. Inputs that
 * are constant zeros, and outputs that nothing uses, prune the code. */
void wb_dft(wb_ir *ir, wb_complex *x, int n);

/* From the real parts of x[0..n) to X[0..n/2]. */
void wb_dft_of_real(wb_ir *ir, wb_complex *x, int n);

/* From the half x[0..n/2] of a Hermitian sequence to the real parts of X[0..n). The imaginary
 * parts of x[0], and of x[n/2] for even n, are ignored. */
void wb_dft_to_real(wb_ir *ir, wb_complex *x, int n);

/* Hartley's transform of the real parts, for an odd prime: H[k] = sum of x[j] (cos + sin)(2 pi j k
 * / p). It takes half the operations of wb_dft, and half the registers. */
void wb_dht(wb_ir *ir, wb_complex *x, int p);

/* About how many operations wb_dft takes, a multiply-add counting as one. */
int wb_dft_cost(int n);

#endif
