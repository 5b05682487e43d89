/* The roots that fill the CPU's tables, in every instruction set that this processor runs. */
#include "base/roots.h"
#include "cpu/kernels.h"
#include "support/testing.h"

#include <math.h>

enum { ROOTS = 2048 };

/* Spread over the circle, from the first root to the last. */
static void choose_exponents(int64_t n, double exponents[ROOTS]) {
    for (int64_t i = 0; i < ROOTS; i++)
        exponents[i] = (double)(n <= ROOTS ? i % n : i * (n - 1) / (ROOTS - 1));
}

static void check(int64_t n, wb_dd size) {
    static double exponents[ROOTS], found[2 * ROOTS], again[2 * ROOTS];
    static float floats[2 * ROOTS];
    const wb_dial dial = wb_dial_of(n, size);
    const wb_kernels *sets[WB_CPU_MAX_SETS];
    choose_exponents(n, exponents);
    for (int set = wb_usable_kernels(true, sets) - 1; set >= 0; set--) {
        sets[0]->roots(&dial, exponents, ROOTS, (char *)found);
        sets[set]->roots(&dial, exponents, ROOTS, (char *)again);
        assert_memory_equal(found, again, sizeof found);
    }
    for (int set = wb_usable_kernels(false, sets) - 1; set >= 0; set--) {
        sets[set]->roots(&dial, exponents, ROOTS, (char *)floats);
        for (int i = 0; i < 2 * ROOTS; i++)
            assert_true(floats[i] == (float)found[i]);
    }
    for (int i = 0; i < 2 * ROOTS; i++) {
        const wb_dd_complex w = wb_root_of_unity((int64_t)exponents[i / 2], n);
        const wb_dd exact = wb_dd_mul(size, i % 2 ? w.im : w.re);
        /* Beyond the last rounding, an eighth of what that may cost the largest. */
        const double error = fabs(found[i] - exact.high - exact.low);
        assert_true(error <= fabs(exact.low) + size.high * 0x1p-57);
        assert_true(exact.high != 0 || found[i] == 0);
    }
}

TEST(roots_are_all_but_correctly_rounded_and_alike_in_every_set) {
    static const int64_t lengths[] = {1,    2,    3,    12,      127,     360,
                                      1024, 1999, 2048, 1000003, 1 << 20, ((int64_t)1 << 44) - 1};
    for (size_t i = 0; i < COUNT(lengths); i++) {
        check(lengths[i], wb_dd_of(1));
        check(lengths[i], wb_dd_divide(wb_dd_of(10), wb_dd_of(11)));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(roots_are_all_but_correctly_rounded_and_alike_in_every_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
