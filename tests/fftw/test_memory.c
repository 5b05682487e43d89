/* What plans keep, and what an execution needs. */
#include "support/testing.h"

#include <complex.h>
#include <fftw3.h>
#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

enum { N = 64, BATCH = 4096, MIB = 1 << 20 };

static size_t allocated(void) {
    const struct mallinfo2 now = mallinfo2();
    return now.uordblks + now.hblkhd;
}

/* In place its rows move apart, and so go through a copy of 4 MiB. */
static fftw_plan spreading_plan(fftw_complex *x) {
    return fftw_plan_many_dft(1, (int[]){N}, BATCH, x, NULL, 1, N, x, NULL, 2, 2 * N, FFTW_FORWARD,
                              FFTW_ESTIMATE);
}

TEST(plans_share_one_work_area_from_planning_until_the_last_is_destroyed) {
    fftw_complex *x = calloc((size_t)2 * N * BATCH, sizeof *x);
    fftw_plan plans[10];
    const size_t at_first = allocated();
    for (size_t i = 0; i < COUNT(plans); i++)
        plans[i] = spreading_plan(x);
    const size_t planned = allocated();
    assert_in_range(planned - at_first, 4 * MIB, 6 * MIB);
    for (size_t i = 0; i < COUNT(plans); i++)
        fftw_execute(plans[i]);
    assert_int_equal(allocated(), planned);
    for (size_t i = 0; i < COUNT(plans); i++) {
        assert_true(allocated() > at_first + (size_t)4 * MIB);
        fftw_destroy_plan(plans[i]);
    }
    assert_true(allocated() < at_first + (size_t)2 * MIB);
    free(x);
}

static void *execute(void *plan) {
    fftw_execute(plan);
    return NULL;
}

/* Each plan gets zeros but for x[0] = 1, and its first result is not 0. */
TEST(execution_fits_a_stack_of_32_kib) {
    fftw_complex *x = fftw_alloc_complex((size_t)2 * N * BATCH);
    double *r = (double *)x;
    const fftw_iodim matrix[] = {{300, 200, 1}, {200, 1, 300}};
    const fftw_plan plans[] = {
        fftw_plan_dft_1d(100, x, x, FFTW_FORWARD, 0),
        fftw_plan_dft_1d(1024, x, x, FFTW_FORWARD, 0),
        fftw_plan_dft_2d(127, 4, x, x, FFTW_FORWARD, 0),
        fftw_plan_dft_r2c_1d(4 * 127, r, x, 0),
        fftw_plan_dft_1d(4099, x, x, FFTW_FORWARD, 0),
        fftw_plan_dft_1d(1 << 18, x, x, FFTW_BACKWARD, 0),
        fftw_plan_dft_r2c_3d(30, 31, 33, r, x, 0),
        fftw_plan_dft_c2r_2d(64, 250, x, r, 0),
        fftw_plan_r2r_2d(50, 37, r, r, FFTW_REDFT11, FFTW_RODFT00, 0),
        fftw_plan_guru_dft(0, NULL, 2, matrix, x, x, FFTW_FORWARD, 0),
        spreading_plan(x),
    };
    pthread_attr_t small;
    pthread_attr_init(&small);
    if (pthread_attr_setstacksize(&small, 32 << 10) != 0)
        skip(); /* the system's least is more */
    for (size_t i = 0; i < COUNT(plans); i++) {
        for (int k = 0; k < 2 * N * BATCH; k++)
            x[k] = k == 0;
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, &small, execute, plans[i]), 0);
        pthread_join(thread, NULL);
        assert_true(fabs(r[0]) > 0.1);
        fftw_destroy_plan(plans[i]);
    }
    fftw_free(x);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plans_share_one_work_area_from_planning_until_the_last_is_destroyed),
        cmocka_unit_test(execution_fits_a_stack_of_32_kib),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
