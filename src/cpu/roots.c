#include "cpu/roots.h"

#include "base/number.h"

#include <stdlib.h>

/* With at least so many coarse roots, d is under 1/10. */
#define FEWEST_COARSE 64
#define STRETCH 12

/* Walks through the roots of 0, step, 2 step, ... with one sine and cosine for each stretch. */
typedef struct walk {
    int64_t n, step;
    wb_root start, offsets[STRETCH];
} walk;

static wb_root root_at(walk *w, int64_t k) {
    if (k < STRETCH)
        return w->offsets[k] = wb_root_of_unity(k * w->step, w->n);
    if (k % STRETCH == 0)
        w->start = wb_root_of_unity(k * w->step, w->n);
    const wb_root a = w->start, b = w->offsets[k % STRETCH];
    return (wb_root){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

bool wb_circle_init(wb_circle *circle, int64_t n, long double size) {
    int shift = 0;
    while ((int64_t)1 << 2 * shift < n && n >> (shift + 1) >= FEWEST_COARSE)
        shift++;
    const int64_t fine = (int64_t)1 << shift, coarse = ((n - 1) >> shift) + 1;
    *circle = (wb_circle){shift, .fine = malloc((size_t)(fine + 2 * coarse) * sizeof(wb_point))};
    if (!circle->fine)
        return false;
    circle->coarse = circle->fine + fine;
    walk w = {.n = n, .step = 1};
    for (int64_t k = 0; k < fine; k++) {
        const wb_root root = root_at(&w, k);
        circle->fine[k] = (wb_point){(double)(root.re - 1), (double)root.im};
    }
    w.step = fine;
    for (int64_t k = 0; k < coarse; k++) {
        const wb_root root = root_at(&w, k);
        const long double re = size * root.re, im = size * root.im;
        circle->coarse[2 * k] = (wb_point){(double)re, (double)im};
        circle->coarse[2 * k + 1] =
            (wb_point){(double)(re - (double)re), (double)(im - (double)im)};
    }
    return true;
}

void wb_circle_free(wb_circle *circle) { free(circle->fine); }
