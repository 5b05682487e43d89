/* Magnitudes and complex quotients neither overflow nor underflow where the result can be held. */
#include "support/reals.h"
#include "support/rig.h"
#include "support/testing.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>

enum { SIZES = 23 };

/* From the least normal numbers to the greatest, in every direction. */
static long double complex number(wingbeat_precision precision, int size, int direction) {
    static const double parts[][2] = {
        {1.25, 1.5}, {-1.75, 0}, {0, 1.125}, {1.5, -0x1p-20}, {-1, -1.375}};
    const int most = precision == WINGBEAT_F64 ? 1022 : 126;
    const double *z = parts[direction % (int)COUNT(parts)];
    return ldexpl(1, -most + size * 2 * most / (SIZES - 1)) * (z[0] + z[1] * I);
}

/* A transform of one point gives its program's result. The element is the divisor, and the
 * scalars hold the dividend. */
static void check(wingbeat_precision precision, const char *program, long double complex dividend) {
    char text[256];
    (void)snprintf(text, sizeof text, "c2c %s 1 %d store=%s scalars=%a,%a",
                   precision == WINGBEAT_F64 ? "f64" : "f32", 5 * SIZES, program,
                   (double)creall(dividend), (double)cimagl(dividend));
    rig r;
    assert_ok(rig_open(&r, text, NULL));
    for (int64_t i = 0; i < (int64_t)5 * SIZES; i++) {
        const long double complex z = number(precision, (int)i / 5, (int)i);
        real_store(precision, r.input, 2 * i, (double)creall(z));
        real_store(precision, r.input, 2 * i + 1, (double)cimagl(z));
    }
    assert_ok(rig_run(&r));
    const int most = precision == WINGBEAT_F64 ? 1022 : 126;
    for (int64_t i = 0; i < (int64_t)5 * SIZES; i++) {
        const long double complex z =
            real_load(precision, r.input, 2 * i) + real_load(precision, r.input, 2 * i + 1) * I;
        const long double complex exact = dividend == 0 ? cabsl(z) : dividend / z;
        const long double complex found =
            real_load(precision, r.output, 2 * i) + real_load(precision, r.output, 2 * i + 1) * I;
        const long double size = cabsl(exact);
        if (size >= ldexpl(1, -most) && size < ldexpl(1.99L, most + 1) &&
            !(cabsl(found - exact) <= 4 * real_epsilon(precision) * size))
            fail_msg("%s of %Lg%+Lgi is %Lg%+Lgi", text, creall(z), cimagl(z), creall(found),
                     cimagl(found));
    }
    rig_close(&r);
}

TEST(magnitudes_keep_the_whole_range) {
    check(WINGBEAT_F32, "x,abs:0", 0);
    check(WINGBEAT_F64, "x,abs:0", 0);
}

TEST(quotients_keep_the_whole_range) {
    for (wingbeat_precision precision = WINGBEAT_F32; precision <= WINGBEAT_F64; precision++)
        for (int size = 0; size < SIZES; size += 2)
            check(precision, "x,s0,s1,complex:1:2,div:3:0", number(precision, size, size / 2));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(magnitudes_keep_the_whole_range),
        cmocka_unit_test(quotients_keep_the_whole_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
