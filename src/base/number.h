/* Number theory. */
#ifndef WB_BASE_NUMBER_H
#define WB_BASE_NUMBER_H

#include <stdint.h>

int64_t wb_largest_factor(int64_t n);
int64_t wb_gcd(int64_t a, int64_t b);

/* a b % modulus, even where a b overflows, for a modulus under 2^61. */
int64_t wb_mul_mod(int64_t a, int64_t b, int64_t modulus);

/* The x below a modulus of at least 2 for which a x leaves 1, or 0 if there is none. */
int64_t wb_modular_inverse(int64_t a, int64_t modulus);

/* The smallest generator of the multiplicative group modulo an odd prime. */
int64_t wb_primitive_root(int64_t prime);

#endif
