/* Numbers as the sum of two doubles (Dekker 1971), for constants that are to be rounded only once.
 * long double would do on x86, but it is a plain double with MSVC and on Apple's and Windows' Arm,
 * and slow software on Linux's.
 *
 * Products and quotients are good to about 2^-77, and sums to that part of the larger term. Factors
 * are split by masking bits, so a compiler that fuses multiplies and adds does no harm. */
#ifndef WB_BASE_DOUBLE_DOUBLE_H
#define WB_BASE_DOUBLE_DOUBLE_H

#include <stdint.h>
#include <string.h>

/* `high` is the number rounded to a double. */
typedef struct wb_dd {
    double high, low;
} wb_dd;

static inline wb_dd wb_dd_of(double a) { return (wb_dd){a, 0}; }
static inline wb_dd wb_dd_negate(wb_dd a) { return (wb_dd){-a.high, -a.low}; }
static inline wb_dd wb_dd_abs(wb_dd a) { return a.high < 0 ? wb_dd_negate(a) : a; }

/* An infinite sum has no rest. */
static inline wb_dd wb_dd_join(double large, double small) {
    const double high = large + small;
    return high - high == 0 ? (wb_dd){high, small - (high - large)} : wb_dd_of(large);
}

static inline wb_dd wb_dd_add(wb_dd a, wb_dd b) {
    const double sum = a.high + b.high, from_b = sum - a.high;
    return wb_dd_join(sum, (a.high - (sum - from_b)) + (b.high - from_b) + (a.low + b.low));
}

/* Two numbers of 26 bits have an exact product. */
static inline double wb_first_26_bits(double a) {
    uint64_t bits;
    memcpy(&bits, &a, sizeof a);
    bits &= UINT64_MAX << 27;
    memcpy(&a, &bits, sizeof a);
    return a;
}

static inline wb_dd wb_dd_mul(wb_dd a, wb_dd b) {
    const double x = wb_first_26_bits(a.high), y = wb_first_26_bits(b.high);
    return wb_dd_join(x * y, x * (b.high - y + b.low) + (a.high - x + a.low) * b.high);
}

static inline wb_dd wb_dd_divide(wb_dd a, wb_dd b) {
    const double first = a.high / b.high;
    const wb_dd back = wb_dd_mul(wb_dd_of(first), b);
    return wb_dd_join(first, (a.high - back.high + (a.low - back.low)) / b.high);
}

typedef struct wb_dd_complex {
    wb_dd re, im;
} wb_dd_complex;

static inline wb_dd_complex wb_dd_complex_mul(wb_dd_complex a, wb_dd_complex b) {
    return (wb_dd_complex){wb_dd_add(wb_dd_mul(a.re, b.re), wb_dd_negate(wb_dd_mul(a.im, b.im))),
                           wb_dd_add(wb_dd_mul(a.re, b.im), wb_dd_mul(a.im, b.re))};
}

#endif
