/* What docs/fftw.md promises beyond right results. */
#include "support/testing.h"

#include <complex.h>
#include <fftw3.h>
#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static _Alignas(16) fftw_complex x[64], y[64];

/* The transform of an impulse at point 1. */
static bool is_one_turn(const fftw_complex *bins, int n) {
    bool right = true;
    for (int k = 0; k < n; k++)
        right &= cabs(bins[k] - cexp(-2 * I * M_PI * k / n)) < 1e-12;
    return right;
}

static void set_impulse(fftw_complex *points, int n) {
    for (int i = 0; i < n; i++)
        points[i] = i == 1;
}

TEST(planning_leaves_the_arrays_alone_whatever_the_flags) {
    const unsigned flags[] = {FFTW_MEASURE, FFTW_EXHAUSTIVE, FFTW_WISDOM_ONLY, FFTW_UNALIGNED};
    for (size_t i = 0; i < COUNT(flags); i++) {
        set_impulse(x, 60);
        fftw_plan plan = fftw_plan_dft_1d(60, x, x, FFTW_FORWARD, flags[i]);
        fftw_execute(plan);
        assert_true(is_one_turn(x, 60));
        fftw_destroy_plan(plan);
    }
}

TEST(a_plan_for_null_arrays_serves_either_placement_and_any_alignment) {
    fftw_plan plan = fftw_plan_dft_1d(32, NULL, NULL, FFTW_FORWARD, FFTW_ESTIMATE);
    fftw_complex *odd = (fftw_complex *)((double *)y + 1);
    set_impulse(x, 32);
    fftw_execute_dft(plan, x, odd);
    fftw_execute_dft(plan, x, x);
    assert_true(is_one_turn(odd, 32) && is_one_turn(x, 32));
    fftw_destroy_plan(plan);
}

TEST(a_malformed_setting_costs_no_result) {
    setenv("WINGBEAT_THREADS", "many", 1);
    setenv("WINGBEAT_CPU_ISA", "avx", 1);
    fftw_plan plan = fftw_plan_dft_1d(8, x, y, FFTW_FORWARD, 0);
    unsetenv("WINGBEAT_CPU_ISA");
    unsetenv("WINGBEAT_THREADS");
    set_impulse(x, 8);
    fftw_execute(plan);
    assert_true(is_one_turn(y, 8));
    fftw_destroy_plan(plan);
}

TEST(c2r_keeps_its_input_on_request_at_any_rank) {
    double out[48];
    for (int i = 0; i < 64; i++)
        x[i] = y[i] = i;
    fftw_plan plans[] = {fftw_plan_dft_c2r_2d(6, 8, x, out, FFTW_PRESERVE_INPUT),
                         fftw_plan_dft_c2r_1d(48, x, out, FFTW_MEASURE)};
    for (int i = 0; i < 2; i++) {
        assert_non_null(plans[i]);
        fftw_execute(plans[i]);
        assert_memory_equal(x, y, sizeof x);
        fftw_destroy_plan(plans[i]);
    }
}

TEST(bad_problems_give_null) {
    double *r = (double *)x;
    const int huge[] = {1 << 30, 1 << 30, 1 << 30};
    const fftw_iodim64 far = {4, PTRDIFF_MAX, 1}, least = {4, 1, PTRDIFF_MIN};
    assert_null(fftw_plan_dft_1d(0, x, y, FFTW_FORWARD, 0));
    assert_null(fftw_plan_dft_2d(4, -4, x, y, FFTW_FORWARD, 0));
    assert_null(fftw_plan_dft(-1, huge, x, y, FFTW_FORWARD, 0));
    assert_null(fftw_plan_dft(65, huge, x, y, FFTW_FORWARD, 0));
    assert_null(fftw_plan_dft(2, NULL, x, y, FFTW_FORWARD, 0));
    assert_null(fftw_plan_dft_r2c(3, huge, r, y, 0));
    assert_null(fftw_plan_many_dft(1, (int[]){4}, -1, x, NULL, 1, 4, y, NULL, 1, 4, 1, 0));
    assert_null(fftw_plan_guru64_dft(1, &far, 0, NULL, x, y, FFTW_FORWARD, 0));
    assert_null(fftw_plan_guru64_dft(0, NULL, 1, &least, x, y, FFTW_FORWARD, 0));
    assert_null(fftw_plan_r2r_1d(1, r, r, FFTW_REDFT00, 0));
    assert_null(fftw_plan_r2r_1d(4, r, r, FFTW_RODFT11 + 1, 0));
    assert_null(fftw_plan_r2r(1, (int[]){4}, r, r, NULL, 0));
    assert_null(fftw_alloc_complex(SIZE_MAX / 8));
    fftw_destroy_plan(NULL);
}

TEST(memory_is_aligned_and_costs_are_counted) {
    double *reals = fftw_alloc_real(0);
    assert_non_null(reals);
    assert_int_equal((uintptr_t)reals % 64, 0);
    assert_int_equal(fftw_alignment_of((double *)x + 1) - fftw_alignment_of((double *)x), 8);
    fftw_free(reals);

    fftw_plan plan = fftw_plan_dft_1d(64, x, y, FFTW_FORWARD, 0);
    double adds, multiplies, fused;
    fftw_flops(plan, &adds, &multiplies, &fused);
    assert_float_equal(adds + multiplies + 2 * fused, 5 * 64 * 6, 1e-3);
    fftw_destroy_plan(plan);
}

/* Long enough to need a work area that is shared. */
enum { LONG = 4099, THREADS = 4 };

static void *plan_and_share(void *shared) {
    fftw_complex *in = fftw_alloc_complex(LONG), *out = fftw_alloc_complex(LONG);
    fftw_plan own = fftw_plan_dft_1d(LONG, in, out, FFTW_FORWARD, 0);
    bool right = true;
    for (int i = 0; i < 6; i++) {
        set_impulse(in, LONG);
        fftw_execute_dft(i % 3 ? shared : own, in, i % 2 ? in : out);
        right &= is_one_turn(i % 2 ? in : out, LONG);
    }
    fftw_destroy_plan(own);
    fftw_free(in);
    fftw_free(out);
    return right ? shared : NULL;
}

TEST(threads_plan_and_execute_at_once) {
    assert_true(fftw_init_threads());
    fftw_plan_with_nthreads(2);
    assert_int_equal(fftw_planner_nthreads(), 2);
    fftw_plan shared = fftw_plan_dft_1d(LONG, NULL, NULL, FFTW_FORWARD, 0);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, plan_and_share, shared), 0);
    for (int i = 0; i < THREADS; i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
    fftw_destroy_plan(shared);
    fftw_cleanup_threads();
    assert_int_equal(fftw_planner_nthreads(), 1);
}

TEST(arrays_that_overlap_in_part_go_through_a_copy) {
    fftw_plan plan = fftw_plan_dft_1d(32, x, x + 3, FFTW_FORWARD, 0);
    set_impulse(x, 32);
    fftw_execute(plan);
    assert_true(is_one_turn(x + 3, 32));
    fftw_destroy_plan(plan);
}

TEST(a_copy_outlives_its_plan) {
    fftw_plan plan = fftw_plan_dft_1d(48, x, y, FFTW_FORWARD, 0), copy = fftw_copy_plan(plan);
    fftw_destroy_plan(plan);
    set_impulse(x, 48);
    fftw_execute(copy);
    assert_true(is_one_turn(y, 48));
    fftw_destroy_plan(copy);
    assert_null(fftw_copy_plan(NULL));
}

/* Programs transpose integers this way too. */
TEST(rank_0_keeps_every_bit) {
    enum { ROWS = 5, COLUMNS = 12 };
    const fftw_iodim batch[] = {{ROWS, COLUMNS, 1}, {COLUMNS, 1, ROWS}};
    const uint64_t patterns[] = {1, UINT64_C(1) << 63, UINT64_C(0x7ff0000000000001), UINT64_MAX};
    for (int in_place = 0; in_place < 2; in_place++) {
        double *in = (double *)x, *out = in_place ? in : (double *)y;
        for (int i = 0; i < ROWS * COLUMNS; i++)
            memcpy(in + i, &patterns[i % 4], sizeof *in);
        fftw_plan plan = fftw_plan_guru_r2r(0, NULL, 2, batch, in, out, NULL, 0);
        fftw_execute(plan);
        fftw_destroy_plan(plan);
        for (int i = 0; i < ROWS * COLUMNS; i++)
            assert_memory_equal(out + i, &patterns[i / ROWS % 4], sizeof *out);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planning_leaves_the_arrays_alone_whatever_the_flags),
        cmocka_unit_test(a_plan_for_null_arrays_serves_either_placement_and_any_alignment),
        cmocka_unit_test(a_malformed_setting_costs_no_result),
        cmocka_unit_test(c2r_keeps_its_input_on_request_at_any_rank),
        cmocka_unit_test(bad_problems_give_null),
        cmocka_unit_test(memory_is_aligned_and_costs_are_counted),
        cmocka_unit_test(threads_plan_and_execute_at_once),
        cmocka_unit_test(arrays_that_overlap_in_part_go_through_a_copy),
        cmocka_unit_test(a_copy_outlives_its_plan),
        cmocka_unit_test(rank_0_keeps_every_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
