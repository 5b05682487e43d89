#include "base/number.h"

#define MAX_FACTORS 64

/* Writes the prime factors of n >= 1 in rising order, with repeats, and returns their count. */
static int factor(int64_t n, int64_t factors[MAX_FACTORS]) {
    int count = 0;
    for (int64_t p = 2; p <= n / p; p += p == 2 ? 1 : 2)
        for (; n % p == 0; n /= p)
            factors[count++] = p;
    if (n > 1)
        factors[count++] = n;
    return count;
}

int64_t wb_largest_factor(int64_t n) {
    int64_t factors[MAX_FACTORS];
    const int count = factor(n, factors);
    return count ? factors[count - 1] : 1;
}

int64_t wb_gcd(int64_t a, int64_t b) {
    while (b) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

int64_t wb_mul_mod(int64_t a, int64_t b, int64_t modulus) {
    int64_t product;
    if (!__builtin_mul_overflow(a, b, &product))
        return product % modulus;
    const int64_t half = wb_mul_mod(a, b / 2, modulus);
    return (2 * half + b % 2 * (a % modulus)) % modulus;
}

/* Euclid's algorithm, in which each remainder r is x a. */
int64_t wb_modular_inverse(int64_t a, int64_t modulus) {
    int64_t r[2] = {modulus, a % modulus}, x[2] = {0, 1};
    int i = 0;
    for (; r[!i] != 0; i = !i) {
        x[i] -= r[i] / r[!i] * x[!i];
        r[i] %= r[!i];
    }
    return r[i] == 1 ? (x[i] + modulus) % modulus : 0;
}

static int64_t pow_mod(int64_t base, int64_t exponent, int64_t modulus) {
    int64_t result = 1 % modulus;
    for (; exponent; exponent >>= 1, base = wb_mul_mod(base, base, modulus))
        if (exponent & 1)
            result = wb_mul_mod(result, base, modulus);
    return result;
}

int64_t wb_primitive_root(int64_t prime) {
    int64_t factors[MAX_FACTORS];
    const int count = factor(prime - 1, factors);
    for (int64_t g = 2;; g++) {
        int i = 0;
        while (i < count && pow_mod(g, (prime - 1) / factors[i], prime) != 1)
            i++;
        if (i == count)
            return g;
    }
}
