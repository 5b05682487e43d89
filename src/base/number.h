/* Number theory, and the one source of roots of unity. */
#ifndef WB_BASE_NUMBER_H
#define WB_BASE_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

int64_t wb_largest_factor(int64_t n);
int64_t wb_gcd(int64_t a, int64_t b);

/* The smallest generator of the multiplicative group modulo an odd prime. */
int64_t wb_primitive_root(int64_t prime);

typedef struct wb_root {
    long double re, im;
} wb_root;

/* exp(-2 pi i k / n) for any k. Symmetric roots agree exactly, and those on an axis are exact. */
wb_root wb_root_of_unity(int64_t k, int64_t n);

/* All n roots from about 2 sqrt(n) stored ones, at the price of one long double product each. */
typedef struct wb_roots {
    int shift;
    wb_root *fine, *coarse;
} wb_roots;

/* False without memory. */
bool wb_roots_init(wb_roots *roots, int64_t n);
void wb_roots_free(wb_roots *roots);

/* exp(-2 pi i k / n) for 0 <= k < n. */
static inline wb_root wb_roots_at(const wb_roots *roots, int64_t k) {
    const wb_root a = roots->fine[k & (((int64_t)1 << roots->shift) - 1)];
    const wb_root b = roots->coarse[k >> roots->shift];
    return (wb_root){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

#endif
