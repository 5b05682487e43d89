/* Conversions to and from 16-bit numbers, in every instruction set that this processor runs. */
#include "cpu/kernels.h"
#include "support/reals.h"
#include "support/testing.h"

#include <math.h>

enum { PATTERNS = 1 << 16 };

static const wingbeat_precision precisions[] = {WINGBEAT_F16, WINGBEAT_BF16};

static void check_widening(const wb_kernels *kernels, wingbeat_precision precision) {
    static uint16_t numbers[PATTERNS];
    static float floats[PATTERNS];
    for (int i = 0; i < PATTERNS; i++)
        numbers[i] = (uint16_t)i;
    /* In two ragged parts. */
    kernels->convert[false](floats, numbers, 1001, precision);
    kernels->convert[false](floats + 1001, numbers + 1001, PATTERNS - 1001, precision);
    for (int i = 0; i < PATTERNS; i++) {
        const double exact = real_load(precision, numbers, i);
        assert_true(isnan(exact) ? isnan(floats[i]) : floats[i] == exact);
        assert_int_equal(!!signbit(floats[i]), i >> 15);
    }
}

/* Each number, the tie between it and the next, and the floats on either side of that tie. */
static void check_narrowing(const wb_kernels *kernels, wingbeat_precision precision) {
    const bool half = precision == WINGBEAT_F16;
    const uint16_t infinite = half ? 0x7c00 : 0x7f80;
    for (uint16_t size = 0; size < infinite; size++) {
        const uint16_t near[3] = {size, size + 1, size - 1};
        const double x = real_load(precision, near, 0);
        const double gap = near[1] < infinite ? real_load(precision, near, 1) - x
                                              : x - real_load(precision, near, 2);
        const float tie = (float)(x + gap / 2);
        float floats[] = {(float)x, nextafterf(tie, 0), tie, nextafterf(tie, INFINITY), -tie};
        const uint16_t even = near[size % 2];
        const uint16_t expected[] = {size, size, even, near[1], even | 0x8000};
        uint16_t found[COUNT(floats)];
        kernels->convert[true](floats, found, COUNT(floats), precision);
        assert_memory_equal(found, expected, sizeof found);
    }
    float beyond[] = {INFINITY, 3.4e38F, NAN};
    uint16_t found[COUNT(beyond)];
    kernels->convert[true](beyond, found, COUNT(beyond), precision);
    assert_int_equal(found[0], infinite);
    assert_int_equal(found[1], infinite);
    assert_true((found[2] & 0x7fff) > infinite);
}

static void check_all(void (*check)(const wb_kernels *kernels, wingbeat_precision precision)) {
    const wb_kernels *sets[WB_CPU_MAX_SETS];
    const int count = wb_usable_kernels(false, sets);
    for (int set = 0; set < count; set++)
        for (size_t i = 0; i < COUNT(precisions); i++)
            check(sets[set], precisions[i]);
}

TEST(every_number_widens_exactly) { check_all(check_widening); }
TEST(floats_round_to_nearest_and_ties_to_even) { check_all(check_narrowing); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_number_widens_exactly),
        cmocka_unit_test(floats_round_to_nearest_and_ties_to_even),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
