/* Ways in which other FFT libraries have failed their users, tried on the default device. */
#include "support/reals.h"
#include "support/rig.h"
#include "support/testing.h"
#include "support/verify.h"

#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <string.h>

#define expect_right(...) assert_true(case_passes(WINGBEAT_DEVICE_DEFAULT, __VA_ARGS__))

/* The harness runs each plan twice, on new input and a poisoned output. */
TEST(a_plan_with_a_large_prime_factor_works_more_than_once) {
    expect_right("c2c f32 262 2 both");
    expect_right("r2c f64 1009 1 both");
}

TEST(lengths_that_mix_11_and_13_have_constants_long_enough_for_double) {
    expect_right("c2c f64 143 2");
    expect_right("c2c f64 1573 1");
    expect_right("r2c f64 3718 1");
}

TEST(in_place_real_transforms_are_right_in_a_batch) {
    for (int batch = 3; batch <= 5; batch++) {
        expect_right("r2c f32 50 %d inplace", batch);
        expect_right("c2r f32 6x15 %d inplace", batch);
    }
}

static void expect_nan_to_stay_in_its_row(const char *text) {
    rig r;
    assert_ok(rig_open(&r, text, NULL));
    const view *in = &r.views[INPUT], *out = &r.views[OUTPUT];
    for (cursor c = view_start(in); !c.done; view_next(in, &c))
        if (c.index[0] == 2)
            real_store(r.trial.precision, in->arena->expected + c.byte, 0, NAN);
    assert_ok(rig_run(&r));
    for (cursor c = view_start(out); !c.done; view_next(out, &c))
        if (c.index[0] != 2 &&
            !isfinite(real_load(r.trial.precision, out->arena->found + c.byte, 0)))
            fail_msg("%s: row %d is spoiled", text, (int)c.index[0]);
    rig_close(&r);
}

/* Two real rows that travel as one complex row would fail this. */
TEST(a_row_of_nan_spoils_no_other) {
    static const char *const cases[] = {
        "c2c f32 60 19",        "r2c f32 45 19",  "c2r f32 45 19", "r2c f64 64 6 inplace",
        "c2r f64 64 6 inplace", "r2c f32 131 5",  "c2r f32 131 5", "r2c f32 15 37 columns",
        "c2r f32 9x7 6",        "r2c f32 2187 4", "dct2 f32 15 6", "dst1 f32 16 6",
        "dht f64 21 6",
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_nan_to_stay_in_its_row(cases[i]);
}

TEST(axes_of_length_1_change_nothing) {
    static const char *const shapes[] = {"1",        "1x1x1", "1x24", "24x1",
                                         "1x1x4096", "5x1x6", "7x1x1"};
    static const char *const kinds[] = {"c2c", "r2c", "c2r"};
    for (size_t k = 0; k < COUNT(kinds); k++)
        for (size_t i = 0; i < COUNT(shapes); i++)
            expect_right("%s f32 %s 2 both", kinds[k], shapes[i]);
}

TEST(strides_survive_several_passes_and_gaps_stay_untouched) {
    expect_right("c2c f64 4096 2 both in=1,2 out=1,2");
    expect_right("c2c f64 32768 2 both in=1,3 out=1,3");
    expect_right("r2c f32 40x64 2 in=6000,140,2 out=1,120,3");
}

TEST(a_layout_that_is_valid_only_out_of_place_is_refused_only_in_place) {
    expect_right("r2c f32 30 7 columns");
    rig apart, together;
    assert_ok(rig_open(&apart, "r2c f32 30 7 columns", NULL));
    assert_ok(rig_open(&together, "r2c f32 30 7 columns inplace", apart.plan));
    assert_int_equal(rig_run(&together), WINGBEAT_ERROR_PLACEMENT);
    rig_close(&together);
    rig_close(&apart);
}

TEST(a_side_of_one_point_lines_up_in_place_whatever_its_stride) {
    expect_right("c2c f32 2x2 2 inplace in=1,2,5 out=1,2,5 out_count=1,1");
}

TEST(real_rows_may_start_at_any_real) {
    expect_right("r2c f32 5 9");
    expect_right("r2c f32 4 9 in=5,1");
    expect_right("c2r f32 4 9 out=5,1");
    expect_right("r2c f32 1024 3 offset=1,0");
    expect_right("c2r f64 1024 3 offset=0,1");
    expect_right("r2c f16 64 3 in=65,1 offset=1,1");
}

/* The harness compares the whole input, bit for bit, after each run. */
TEST(the_input_stays_intact) {
    expect_right("r2c f32 20x12x18 1");
    expect_right("c2r f32 20x12x18 1");
    expect_right("c2r f32 65536 1");
}

/* The harness gives C2R random input. */
TEST(c2r_of_a_spectrum_that_is_not_hermitian_is_numpys) {
    static const char *const shapes[] = {"2", "7", "16", "254", "257", "6x8", "5x9", "4x3x2"};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        expect_right("c2r f64 %s 1 both", shapes[i]);
        expect_right("c2r f64 %s 18 both", shapes[i]);
    }
}

/* 65543 - 1 has a large factor, so it goes by a chirp. large.c has the large arrays. */
TEST(a_chirp_does_not_overflow_32_bits) { expect_right("c2c f32 65543 1"); }

TEST(a_batch_may_pass_the_limit_of_a_grid) {
    expect_right("c2c f32 2 65537");
    expect_right("r2c f32 2 65537x2 in=7,3,1");
}

TEST(the_work_area_stops_growing_with_the_batch) {
    static const char *const cases[] = {"c2c f32 1009 1",    "c2c f32 65543 1",
                                        "c2c f32 1000003 1", "c2r f32 512x512 1",
                                        "c2c f16 1048576 1", "r2c f64 100003 1"};
    for (size_t i = 0; i < COUNT(cases); i++) {
        trial t;
        assert_true(trial_parse(cases[i], &t));
        t.threads = 2;
        const wingbeat_problem problem = trial_problem(&t);
        size_t usual, tenfold;
        t.length[0] = (1 << 26) / trial_points(&t, 1);
        assert_ok(wingbeat_problem_work_size(&problem, &usual));
        t.length[0] *= 10;
        assert_ok(wingbeat_problem_work_size(&problem, &tenfold));
        if (usual > 512 << 20 || tenfold > usual)
            fail_msg("%s: %zu bytes, and %zu for ten times the batch", cases[i], usual, tenfold);
    }
}

TEST(a_decimal_comma_changes_nothing) {
    assert_non_null(setlocale(LC_NUMERIC, "de_DE"));
    expect_right("c2c f64 105 3");
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
}

TEST(planning_raises_no_floating_point_exception) {
    rng r = {1};
    for (int i = 0; i < 24; i++) {
        const trial t =
            random_trial(&r, i % (WINGBEAT_FILTER_REAL + 1), i / 12, 1 << 16, i % 5 == 0);
        const wingbeat_problem problem = trial_problem(&t);
        wingbeat_plan *plan;
        feclearexcept(FE_ALL_EXCEPT);
        assert_ok(wingbeat_plan_create(&problem, &plan));
        assert_int_equal(fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW), 0);
        wingbeat_plan_destroy(plan);
    }
}

TEST(only_the_half_that_overflows_is_infinite) {
    rig r;
    assert_ok(rig_open(&r, "r2c f16 64x64x64 1", NULL));
    for (int i = 0; i < 64 * 64 * 64; i++)
        real_store(WINGBEAT_F16, r.input, i, fabs(real_load(WINGBEAT_F16, r.input, i)));
    assert_ok(rig_run(&r));
    assert_true(real_load(WINGBEAT_F16, r.output, 0) == INFINITY);
    for (int i = 1; i < 64 * 64 * 33 * 2; i++)
        assert_true(isfinite(real_load(WINGBEAT_F16, r.output, i)));
    rig_close(&r);
}

TEST(an_empty_problem_is_refused) {
    static const char *const cases[] = {"c2r f64 8 1", "c2c f32 8 1", "r2c f32 4x8 1"};
    for (size_t i = 0; i < COUNT(cases); i++) {
        trial t;
        assert_true(trial_parse(cases[i], &t));
        t.length[i] = 0;
        const wingbeat_problem problem = trial_problem(&t);
        wingbeat_plan *plan;
        assert_int_equal(wingbeat_plan_create(&problem, &plan), WINGBEAT_ERROR_SIZE);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plan_with_a_large_prime_factor_works_more_than_once),
        cmocka_unit_test(lengths_that_mix_11_and_13_have_constants_long_enough_for_double),
        cmocka_unit_test(in_place_real_transforms_are_right_in_a_batch),
        cmocka_unit_test(a_row_of_nan_spoils_no_other),
        cmocka_unit_test(axes_of_length_1_change_nothing),
        cmocka_unit_test(strides_survive_several_passes_and_gaps_stay_untouched),
        cmocka_unit_test(a_layout_that_is_valid_only_out_of_place_is_refused_only_in_place),
        cmocka_unit_test(a_side_of_one_point_lines_up_in_place_whatever_its_stride),
        cmocka_unit_test(real_rows_may_start_at_any_real),
        cmocka_unit_test(the_input_stays_intact),
        cmocka_unit_test(c2r_of_a_spectrum_that_is_not_hermitian_is_numpys),
        cmocka_unit_test(a_chirp_does_not_overflow_32_bits),
        cmocka_unit_test(a_batch_may_pass_the_limit_of_a_grid),
        cmocka_unit_test(the_work_area_stops_growing_with_the_batch),
        cmocka_unit_test(a_decimal_comma_changes_nothing),
        cmocka_unit_test(planning_raises_no_floating_point_exception),
        cmocka_unit_test(only_the_half_that_overflows_is_infinite),
        cmocka_unit_test(an_empty_problem_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
