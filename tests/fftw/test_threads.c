/* Whose threads do the work, and how many. Built with libfftw3_threads, and with libfftw3_omp. */
#include "support/testing.h"

#include <complex.h>
#include <dirent.h>
#include <fftw3.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

enum { N = 256, BATCH = 512 };

static int count_threads(void) {
    DIR *folder = opendir("/proc/self/task");
    int count = 0;
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    if (folder)
        closedir(folder);
    return count;
}

/* Of the impulse at point 1 in each row. */
static bool transform_is_right(void) {
    fftw_complex *x = calloc((size_t)N * BATCH, sizeof *x);
    for (int row = 0; row < BATCH; row++)
        x[row * N + 1] = 1;
    fftw_plan plan =
        fftw_plan_many_dft(1, (int[]){N}, BATCH, x, NULL, 1, N, x, NULL, 1, N, FFTW_FORWARD, 0);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    bool right = true;
    for (int i = 0; i < N * BATCH; i += 7)
        right &= cabs(x[i] - cexp(-2 * I * M_PI * (i % N) / N)) < 1e-12;
    free(x);
    return right;
}

#ifdef _OPENMP

/* OMP_NUM_THREADS is 2. */
TEST(openmp_has_the_last_word) {
    fftw_init_threads();
    fftw_plan_with_nthreads(6);
    assert_true(transform_is_right());
    assert_int_equal(count_threads(), 2);
    bool right = true;
#pragma omp parallel reduction(&& : right)
    right = transform_is_right();
    assert_true(right);
    assert_int_equal(count_threads(), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(openmp_has_the_last_word)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

/* A thread that has been joined may still be listed for a moment. */
static void clean_up(void) {
    fftw_cleanup_threads();
    for (int tries = 0; count_threads() > 1 && tries < 5000; tries++)
        usleep(1000);
    assert_int_equal(count_threads(), 1);
}

TEST(cleanup_ends_the_threads_and_new_plans_start_them_again) {
    for (int round = 0; round < 2; round++) {
        fftw_init_threads();
        fftw_plan_with_nthreads(3);
        assert_true(transform_is_right());
        assert_int_equal(count_threads(), 3);
        clean_up();
    }
}

TEST(the_user_has_the_last_word) {
    setenv("WINGBEAT_THREADS", "2", 1);
    fftw_plan_with_nthreads(6);
    assert_true(transform_is_right());
    assert_int_equal(count_threads(), 2);
    unsetenv("WINGBEAT_THREADS");
    clean_up();
}

static void backwards(void *(*work)(char *), char *jobs, size_t job_bytes, int count, void *most) {
    if (count > *(int *)most)
        *(int *)most = count;
    while (count-- > 0)
        work(jobs + count * job_bytes);
}

TEST(a_program_may_bring_its_own_loop) {
    int most = 0;
    fftw_threads_set_callback(backwards, &most);
    fftw_plan_with_nthreads(4);
    assert_true(transform_is_right());
    assert_int_equal(most, 4);
    assert_int_equal(count_threads(), 1);
    fftw_threads_set_callback(NULL, NULL);
}

int main(void) {
    unsetenv("WINGBEAT_THREADS");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cleanup_ends_the_threads_and_new_plans_start_them_again),
        cmocka_unit_test(the_user_has_the_last_word),
        cmocka_unit_test(a_program_may_bring_its_own_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif
