/* The one source of roots of unity. It calls no sine of the C library and uses no long double, so
 * its accuracy is the same on every system. */
#ifndef WB_BASE_ROOTS_H
#define WB_BASE_ROOTS_H

#include "base/double_double.h"

#include <stdbool.h>

/* exp(-2 pi i k / n) to 2^-66, for any k and n up to 2^50. Symmetric roots agree exactly, and those
 * on an axis are exact. */
wb_dd_complex wb_root_of_unity(int64_t k, int64_t n);

typedef struct wb_point {
    double re, im;
} wb_point;

/* All n roots from about 2 sqrt(n) stored ones, fast enough to fill long tables while planning.
 *
 * A root is c (1 + d), with c from a coarse table and a small d from a fine one. c keeps the part
 * of itself that a double loses, so all roundings but the last are of small terms. */
typedef struct wb_circle {
    int shift;
    wb_point *fine, *coarse; /* the second holds each c, then what it has lost */
} wb_circle;

/* Of n roots. False without memory. */
bool wb_circle_init(wb_circle *circle, int64_t n);
void wb_circle_free(wb_circle *circle);

/* exp(-2 pi i k / n), for 0 <= k < n. */
static inline wb_point wb_circle_at(const wb_circle *circle, int64_t k) {
    const wb_point d = circle->fine[k & (((int64_t)1 << circle->shift) - 1)];
    const wb_point *c = circle->coarse + 2 * (k >> circle->shift);
    return (wb_point){c->re + (c[1].re + (c->re * d.re - c->im * d.im)),
                      c->im + (c[1].im + (c->re * d.im + c->im * d.re))};
}

#endif
