/* Roots of unity in double precision, fast enough to fill long tables while planning.
 *
 * A root is c (1 + d), with c from a coarse table and a small d from a fine one. Both come from
 * base/number.h, and c keeps the part of itself that a double loses. So all roundings but the last
 * are of small terms, and no long double arithmetic is left, which Arm does in software. */
#ifndef WB_CPU_ROOTS_H
#define WB_CPU_ROOTS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct wb_point {
    double re, im;
} wb_point;

typedef struct wb_circle {
    int shift;
    wb_point *fine, *coarse; /* the second holds each c, then what it has lost */
} wb_circle;

/* Of n roots, each times `size`. False without memory. */
bool wb_circle_init(wb_circle *circle, int64_t n, long double size);
void wb_circle_free(wb_circle *circle);

/* size exp(-2 pi i k / n), for 0 <= k < n. */
static inline wb_point wb_circle_at(const wb_circle *circle, int64_t k) {
    const wb_point d = circle->fine[k & (((int64_t)1 << circle->shift) - 1)];
    const wb_point *c = circle->coarse + 2 * (k >> circle->shift);
    return (wb_point){c->re + (c[1].re + (c->re * d.re - c->im * d.im)),
                      c->im + (c[1].im + (c->re * d.im + c->im * d.re))};
}

#endif
