/* The roots of unity, against quadruple precision. */
#include "base/roots.h"
#include "support/rng.h"
#include "support/testing.h"

#include <math.h>

#ifdef __x86_64__
__extension__ typedef __float128 quad;
#else
typedef long double quad;
#endif

static const int64_t lengths[] = {
    1,    2,    3,     7,      12,      100,        127,
    1024, 4095, 10007, 100000, 1 << 24, 2000000011, (INT64_C(1) << 41) - 21};

static quad sum(wb_dd a) { return (quad)a.high + a.low; }

/* By the series of the exponential, which loses 10 of 113 bits on the whole circle. */
static void exact_root(int64_t k, int64_t n, quad parts[2]) {
    const quad pi = (quad)0x1.921fb54442d18p+1 + 0x1.1a62633145c07p-53, x = -2 * pi * k / n;
    quad term = 1;
    parts[0] = parts[1] = 0;
    for (int i = 0; i < 60; i++) {
        parts[i % 2] += i % 4 < 2 ? term : -term;
        term *= x / (i + 1);
    }
}

TEST(a_root_has_13_bits_to_spare) {
    rng r = {1};
    for (size_t i = 0; i < COUNT(lengths); i++)
        for (int trial = 0; trial < 500; trial++) {
            const int64_t n = lengths[i], k = rng_range(&r, 0, n - 1);
            quad exact[2];
            exact_root(k, n, exact);
            const wb_dd_complex w = wb_root_of_unity(k - n * (trial % 3), n);
            const double error =
                hypot((double)(sum(w.re) - exact[0]), (double)(sum(w.im) - exact[1]));
            if (!(error < 0x1p-66))
                fail_msg("root %lld of %lld is off by %a", (long long)k, (long long)n, error);
        }
}

TEST(symmetric_roots_agree_and_rational_ones_are_exact) {
    for (int64_t n = 24; n < 2400; n += 24) {
        assert_true(sum(wb_root_of_unity(n / 4, n).re) == 0);
        assert_true(sum(wb_root_of_unity(n / 2, n).re) == -1);
        assert_true(wb_root_of_unity(n / 3, n).re.high == -0.5);
        for (int64_t k = 0; k < n; k++)
            assert_true(sum(wb_root_of_unity(k, n).re) == -sum(wb_root_of_unity(n / 4 - k, n).im));
    }
}

/* Rounding alone costs up to 2^-54 in each part. */
TEST(a_circle_is_all_but_correctly_rounded) {
    rng r = {2};
    for (size_t i = 0; i + 1 < COUNT(lengths); i++) {
        wb_circle circle;
        assert_true(wb_circle_init(&circle, lengths[i]));
        for (int trial = 0; trial < 500; trial++) {
            const int64_t k = rng_range(&r, 0, lengths[i] - 1);
            quad exact[2];
            exact_root(k, lengths[i], exact);
            const wb_point w = wb_circle_at(&circle, k);
            assert_true(fabs((double)(w.re - exact[0])) < 1.4 * 0x1p-54);
            assert_true(fabs((double)(w.im - exact[1])) < 1.4 * 0x1p-54);
        }
        wb_circle_free(&circle);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_root_has_13_bits_to_spare),
        cmocka_unit_test(symmetric_roots_agree_and_rational_ones_are_exact),
        cmocka_unit_test(a_circle_is_all_but_correctly_rounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
