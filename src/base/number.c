#include "base/number.h"

#include <math.h>
#include <stdlib.h>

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

static int64_t mul_mod(int64_t a, int64_t b, int64_t modulus) {
    return (int64_t)(__extension__(__int128) a * b % modulus);
}

static int64_t pow_mod(int64_t base, int64_t exponent, int64_t modulus) {
    int64_t result = 1 % modulus;
    for (; exponent; exponent >>= 1, base = mul_mod(base, base, modulus))
        if (exponent & 1)
            result = mul_mod(result, base, modulus);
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

/* The angle is folded into the first octant in integers, where folding loses nothing. */
wb_root wb_root_of_unity(int64_t k, int64_t n) {
    static const long double quarter_pi = 0.785398163397448309615660845819875721L;
    k %= n;
    int64_t angle = 8 * (k < 0 ? k + n : k); /* in units of 2 pi / 8n */
    const bool below = angle > 4 * n;
    angle = below ? 8 * n - angle : angle;
    const bool left = angle > 2 * n;
    angle = left ? 4 * n - angle : angle;
    const bool steep = angle > n;
    angle = steep ? 2 * n - angle : angle;

    const long double radians = quarter_pi * ((long double)angle / (long double)n);
    const long double c = cosl(radians), s = angle == n ? c : sinl(radians);
    const long double x = steep ? s : c, y = steep ? c : s;
    return (wb_root){left ? -x : x, below ? y : -y};
}

bool wb_roots_init(wb_roots *roots, int64_t n) {
    int shift = 0;
    while (((int64_t)1 << 2 * shift) < n)
        shift++;
    const int64_t fine = (int64_t)1 << shift, coarse = ((n - 1) >> shift) + 1;
    *roots = (wb_roots){.shift = shift, .fine = malloc((size_t)(fine + coarse) * sizeof(wb_root))};
    if (!roots->fine)
        return false;
    roots->coarse = roots->fine + fine;
    for (int64_t k = 0; k < fine; k++)
        roots->fine[k] = wb_root_of_unity(k, n);
    for (int64_t k = 0; k < coarse; k++)
        roots->coarse[k] = wb_root_of_unity(k << shift, n);
    return true;
}

void wb_roots_free(wb_roots *roots) {
    free(roots->fine);
    *roots = (wb_roots){0};
}
