/* Butterflies, derived from the mathematics.
 *
 * A composite length splits in two: by the prime-factor map where it has coprime parts, which needs
 * no twiddles, and by Cooley-Tukey otherwise. A small prime is summed directly, pairing x[j] with
 * x[n - j]; that is all multiply-adds and the most accurate. A larger one goes through Rader's
 * cyclic convolution where that is shorter. */
#include "ir/butterfly.h"

#include "base/number.h"
#include "base/roots.h"

#include <stdatomic.h>

static wb_complex plus(wb_ir *ir, wb_complex a, wb_complex b) {
    const wb_value re = wb_add(ir, a.re, b.re);
    return (wb_complex){re, wb_add(ir, a.im, b.im)};
}

static wb_complex minus(wb_ir *ir, wb_complex a, wb_complex b) {
    return plus(ir, a, (wb_complex){-b.re, -b.im});
}

static wb_complex times_real(wb_ir *ir, wb_complex a, wb_value b) {
    const wb_value re = wb_mul(ir, a.re, b);
    return (wb_complex){re, wb_mul(ir, a.im, b)};
}

static wb_complex times_i(wb_complex a) { return (wb_complex){-a.im, a.re}; }

wb_complex wb_complex_mul(wb_ir *ir, wb_complex a, wb_complex b) {
    const wb_complex along = times_real(ir, a, b.re);
    return plus(ir, along, times_real(ir, times_i(a), b.im));
}

static wb_value zero_like(wb_ir *ir, wb_complex z) {
    // NOLINTNEXTLINE(clang-analyzer-core.*): both factors of a split are positive
    return wb_real(ir, wb_type_of(ir, z.re), 0);
}

static wb_complex times_constant(wb_ir *ir, wb_complex z, wb_dd_complex w) {
    // NOLINTNEXTLINE(clang-analyzer-core.*): likewise
    const wb_type type = wb_type_of(ir, z.re);
    const wb_value re = wb_precise_real(ir, type, w.re);
    return wb_complex_mul(ir, z, (wb_complex){re, wb_precise_real(ir, type, w.im)});
}

/* z exp(-2 pi i k / n) */
static wb_complex rotate(wb_ir *ir, wb_complex z, int64_t k, int64_t n) {
    // NOLINTNEXTLINE(clang-analyzer-core.*): n is positive
    return k % n ? times_constant(ir, z, wb_root_of_unity(k, n)) : z;
}

/* ---- Splitting ------------------------------------------------------------------------------- */

/* n = outer * inner: `outer` transforms of length `inner`, then `inner` of length `outer`. */
typedef struct split {
    int n, outer, inner;
    bool coprime;
} split;

/* A prime, or 1, gives inner == 1. */
static split split_of(int n) {
    int p = n > 1 ? 2 : 1;
    while (n % p)
        p++;
    int power = p;
    while (power < n && n % (power * p) == 0)
        power *= p;
    if (power < n)
        return (split){n, power, n / power, true};
    const int outer = p == 2 && n > 4 ? 4 : p;
    return (split){n, outer, n / outer, false};
}

/* Where point j of inner transform i comes from. */
static int source_of(split s, int i, int j) {
    return s.coprime ? (i * s.inner + j * s.outer) % s.n : i + j * s.outer;
}

/* Where bin i of outer transform k goes. */
static int target_of(split s, int i, int k) {
    if (!s.coprime)
        return k + i * s.inner;
    while (k % s.outer != i)
        k += s.inner;
    return k;
}

static wb_complex twiddle(wb_ir *ir, split s, wb_complex z, int i, int k) {
    return s.coprime ? z : rotate(ir, z, (int64_t)i * k, s.n);
}

/* ---- Primes ---------------------------------------------------------------------------------- */

static int direct_cost(int p) { return p == 2 ? 4 : (p - 1) * (p + 3); }
static int rader_cost(int p) { return 2 * wb_dft_cost(p - 1) + 3 * p; }

/* Below 29, Rader saves too little to pay for its larger error. */
static bool takes_rader(int p) { return p >= 29 && rader_cost(p) < direct_cost(p); }

static int count_operations(int n) {
    const split s = split_of(n);
    if (s.inner == 1)
        return takes_rader(n) ? rader_cost(n) : direct_cost(n);
    const int twiddles = s.coprime || n == 4 ? 0 : 2 * (s.outer - 1) * (s.inner - 1);
    return s.outer * wb_dft_cost(s.inner) + s.inner * wb_dft_cost(s.outer) + twiddles;
}

/* A search asks for each radix thousands of times. */
int wb_dft_cost(int n) {
    static atomic_int known[WB_MAX_RADIX + 1];
    if (n > WB_MAX_RADIX)
        return count_operations(n);
    int cost = atomic_load_explicit(&known[n], memory_order_relaxed);
    if (!cost)
        atomic_store_explicit(&known[n], cost = count_operations(n), memory_order_relaxed);
    return cost;
}

static void direct(wb_ir *ir, wb_complex *x, int p) {
    wb_complex sum[WB_MAX_RADIX / 2], difference[WB_MAX_RADIX / 2];
    wb_dd_complex roots[WB_MAX_RADIX];
    const wb_complex first = x[0];
    for (int j = 0; j < p; j++)
        roots[j] = wb_root_of_unity(j, p);
    for (int j = 1; 2 * j < p; j++) {
        sum[j] = plus(ir, x[j], x[p - j]);
        difference[j] = minus(ir, x[j], x[p - j]);
        x[0] = plus(ir, x[0], sum[j]);
    }
    const wb_value zero = zero_like(ir, first);
    for (int k = 1; 2 * k < p; k++) {
        wb_complex even = first, odd = {zero, zero};
        for (int j = 1; 2 * j < p; j++) {
            const wb_dd_complex w = roots[j * k % p];
            even = plus(ir, even, times_constant(ir, sum[j], (wb_dd_complex){.re = w.re}));
            odd = plus(ir, odd, times_constant(ir, difference[j], (wb_dd_complex){.im = w.im}));
        }
        x[k] = plus(ir, even, odd);
        x[p - k] = minus(ir, even, odd);
    }
}

/* With g a generator, X[g^k] = x[0] + sum of x[g^-j] w^(g^(k - j)). Two forward transforms do the
 * convolution, and leave it reversed. With Hartley's kernel for w, both transforms are real. */
static void rader(wb_ir *ir, wb_complex *x, int p, bool hartley) {
    const int n = p - 1, g = (int)wb_primitive_root(p);
    int power[WB_MAX_RADIX];
    wb_dd_complex kernel[WB_MAX_RADIX], roots[WB_MAX_RADIX];
    wb_complex y[WB_MAX_RADIX];
    for (int j = 0; j < n; j++) {
        power[j] = j ? power[j - 1] * g % p : 1;
        kernel[j] = wb_root_of_unity(power[j], p);
        if (hartley)
            kernel[j] = (wb_dd_complex){.re = wb_dd_add(kernel[j].re, wb_dd_negate(kernel[j].im))};
        roots[j] = wb_root_of_unity(j, n);
    }
    for (int j = 0; j < n; j++)
        y[j] = x[power[(n - j) % n]];
    (hartley ? wb_dft_of_real : wb_dft)(ir, y, n);

    const wb_complex first = x[0];
    x[0] = plus(ir, first, y[0]);
    const wb_dd share = wb_dd_divide(wb_dd_of(1), wb_dd_of(n));
    y[0] = plus(ir, first, times_constant(ir, y[0], (wb_dd_complex){.re = wb_dd_negate(share)}));
    for (int k = 1; k < (hartley ? n / 2 + 1 : n); k++) {
        wb_dd_complex bin = {0};
        for (int j = 0; j < n; j++) {
            const wb_dd_complex term = wb_dd_complex_mul(kernel[j], roots[j * k % n]);
            bin = (wb_dd_complex){wb_dd_add(bin.re, term.re), wb_dd_add(bin.im, term.im)};
        }
        bin = (wb_dd_complex){wb_dd_mul(bin.re, share), wb_dd_mul(bin.im, share)};
        y[k] = times_constant(ir, y[k], bin);
    }
    (hartley ? wb_dft_to_real : wb_dft)(ir, y, n);
    for (int k = 0; k < n; k++)
        x[power[(n - k) % n]] = y[k];
}

static void prime(wb_ir *ir, wb_complex *x, int p) {
    if (p == 2) {
        const wb_complex first = x[0];
        x[0] = plus(ir, first, x[1]);
        x[1] = minus(ir, first, x[1]);
    } else if (takes_rader(p)) {
        rader(ir, x, p, false);
    } else {
        direct(ir, x, p);
    }
}

void wb_dht(wb_ir *ir, wb_complex *x, int p) {
    for (int j = 0; j < p; j++)
        x[j].im = zero_like(ir, x[j]);
    if (takes_rader(p)) {
        rader(ir, x, p, true);
        return;
    }
    direct(ir, x, p);
    for (int k = 1; k < p; k++)
        x[k].re = wb_sub(ir, x[k].re, x[k].im);
}

/* The builder finds the symmetry of real data by itself, except across the twiddles of an odd
 * radix. Then the way through Hartley's transform is shorter. */
static bool takes_hartley(int p) {
    for (int odd = 3; takes_rader(p) && odd * odd < p; odd += 2)
        if ((p - 1) % (odd * odd) == 0)
            return true;
    return false;
}

static void prime_of_real(wb_ir *ir, wb_complex *x, int p) {
    for (int j = 0; j < p; j++)
        x[j].im = zero_like(ir, x[j]);
    if (!takes_hartley(p)) {
        prime(ir, x, p);
        return;
    }
    wb_dht(ir, x, p);
    for (int k = 1; 2 * k < p; k++) {
        const wb_value h = wb_scale(ir, x[k].re, 0.5), image = wb_scale(ir, x[p - k].re, 0.5);
        x[k].re = wb_add(ir, image, h);
        x[k].im = wb_sub(ir, image, h);
    }
}

/* From a whole Hermitian sequence. */
static void prime_to_real(wb_ir *ir, wb_complex *x, int p) {
    if (!takes_hartley(p)) {
        prime(ir, x, p);
        return;
    }
    for (int j = 1; j < p; j++)
        x[j].re = wb_add(ir, x[j].re, x[j].im);
    wb_dht(ir, x, p);
}

/* ---- Any length ------------------------------------------------------------------------------ */

void wb_dft(wb_ir *ir, wb_complex *x, int n) {
    const split s = split_of(n);
    if (s.inner == 1) {
        prime(ir, x, n);
        return;
    }
    wb_complex rows[WB_MAX_RADIX], column[WB_MAX_RADIX];
    for (int i = 0, row = 0; i < s.outer; i++, row += s.inner) {
        for (int j = 0; j < s.inner; j++)
            rows[row + j] = x[source_of(s, i, j)];
        wb_dft(ir, rows + row, s.inner);
    }
    for (int k = 0; k < s.inner; k++) {
        for (int i = 0; i < s.outer; i++)
            column[i] = twiddle(ir, s, rows[i * s.inner + k], i, k);
        wb_dft(ir, column, s.outer);
        for (int i = 0; i < s.outer; i++)
            x[target_of(s, i, k)] = column[i];
    }
}

/* The inner transforms are real, so half of the outer ones mirror the rest and are left out. */
void wb_dft_of_real(wb_ir *ir, wb_complex *x, int n) {
    const split s = split_of(n);
    if (s.inner == 1) {
        prime_of_real(ir, x, n);
        return;
    }
    wb_complex rows[WB_MAX_RADIX], column[WB_MAX_RADIX];
    for (int i = 0, row = 0; i < s.outer; i++, row += s.inner) {
        for (int j = 0; j < s.inner; j++)
            rows[row + j] = x[source_of(s, i, j)];
        wb_dft_of_real(ir, rows + row, s.inner);
    }
    for (int k = 0; 2 * k <= s.inner; k++) {
        for (int i = 0; i < s.outer; i++)
            column[i] = twiddle(ir, s, rows[i * s.inner + k], i, k);
        (k ? wb_dft : wb_dft_of_real)(ir, column, s.outer);
        for (int i = 0; i < (k ? s.outer : s.outer / 2 + 1); i++) {
            const int target = target_of(s, i, k);
            if (2 * target <= n)
                x[target] = column[i];
            else if (2 * k < s.inner)
                x[n - target] = wb_conjugate(column[i]);
        }
    }
    if (n % 2 == 0)
        // NOLINTNEXTLINE(clang-analyzer-core.*): both factors of a split are positive
        x[n / 2].im = x[0].im;
}

/* The flow of wb_dft_of_real, backwards. */
void wb_dft_to_real(wb_ir *ir, wb_complex *x, int n) {
    const wb_value zero = zero_like(ir, x[0]);
    x[0].im = zero;
    for (int k = n / 2 + 1; k < n; k++)
        x[k] = wb_conjugate(x[n - k]);
    if (n % 2 == 0)
        x[n / 2].im = zero;

    const split s = split_of(n);
    if (s.inner == 1) {
        prime_to_real(ir, x, n);
        return;
    }
    wb_complex rows[WB_MAX_RADIX], column[WB_MAX_RADIX];
    for (int k = 0; 2 * k <= s.inner; k++) {
        for (int i = 0; i < s.outer; i++)
            column[i] = x[target_of(s, i, k)];
        (k ? wb_dft : wb_dft_to_real)(ir, column, s.outer);
        for (int i = 0; i < s.outer; i++)
            rows[i * s.inner + k] = twiddle(ir, s, column[i], i, k);
    }
    for (int i = 0, row = 0; i < s.outer; i++, row += s.inner) {
        wb_dft_to_real(ir, rows + row, s.inner);
        for (int j = 0; j < s.inner; j++)
            x[source_of(s, i, j)] = (wb_complex){rows[row + j].re, zero};
    }
}
