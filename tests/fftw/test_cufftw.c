/* libcufftw, with each array on the host or, where there is one, on the GPU. */
#include "support/testing.h"

#include <cufftw.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>
#include <wingbeat.h>

enum { ROWS = 6, COLUMNS = 10, BINS = COLUMNS / 2 + 1, REALS = 4 * ROWS * COLUMNS };

static float *place(bool on_gpu, const float *contents) {
    const wingbeat_device device = on_gpu ? WINGBEAT_DEVICE_CUDA : WINGBEAT_DEVICE_CPU;
    void *array;
    assert_ok(wingbeat_malloc(device, REALS * sizeof(float), &array));
    assert_ok(wingbeat_copy(device, array, contents, REALS * sizeof(float), NULL));
    assert_ok(wingbeat_synchronize(device, NULL));
    return array;
}

static void retrieve(bool on_gpu, float *array, float *contents) {
    const wingbeat_device device = on_gpu ? WINGBEAT_DEVICE_CUDA : WINGBEAT_DEVICE_CPU;
    assert_ok(wingbeat_copy(device, contents, array, REALS * sizeof(float), NULL));
    assert_ok(wingbeat_synchronize(device, NULL));
    assert_ok(wingbeat_free(device, array));
}

static int places(void) { return wingbeat_gpu_count() > 0 ? 2 : 1; }

static void assert_phase(const float *number, double turns) {
    assert_true(hypot(number[0] - cos(2 * M_PI * turns), number[1] - sin(2 * M_PI * turns)) < 1e-6);
}

/* The plan is made before the arrays are known. The output has a gap after each number. */
TEST(arrays_may_lie_anywhere) {
    fftwf_plan plan =
        fftwf_plan_many_dft_r2c(2, (int[]){ROWS, COLUMNS}, 1, NULL, (int[]){ROWS, COLUMNS}, 1, 0,
                                NULL, NULL, 2, 0, FFTW_ESTIMATE);
    assert_non_null(plan);
    for (int from = 0; from < places(); from++)
        for (int to = 0; to < places(); to++) {
            float x[REALS] = {[COLUMNS + 2] = 1}, y[REALS];
            for (int i = 0; i < REALS; i++)
                y[i] = 7;
            float *in = place(from, x), *out = place(to, y);
            fftwf_execute_dft_r2c(plan, in, (fftwf_complex *)out);
            retrieve(from, in, x);
            retrieve(to, out, y);
            for (int row = 0; row < ROWS; row++)
                for (int bin = 0; bin < BINS; bin++) {
                    const float *number = y + 4 * (row * BINS + bin);
                    assert_phase(number, -1.0 * row / ROWS - 2.0 * bin / COLUMNS);
                    assert_true(number[2] == 7 && number[3] == 7);
                }
        }
    fftwf_destroy_plan(plan);
}

/* No native plan can do this: each transform's output covers the input of others. */
TEST(a_batch_is_transposed_in_place) {
    for (int at = 0; at < places(); at++) {
        float x[REALS] = {0};
        for (int row = 0; row < ROWS; row++)
            x[2 * (row * COLUMNS + row)] = 1;
        fftwf_complex *data = (fftwf_complex *)place(at, x);
        fftwf_plan plan = fftwf_plan_guru_dft(1, &(fftwf_iodim){COLUMNS, 1, ROWS}, 1,
                                              &(fftwf_iodim){ROWS, COLUMNS, 1}, data, data,
                                              FFTW_INVERSE, FFTW_MEASURE);
        fftwf_execute(plan);
        fftwf_destroy_plan(plan);
        retrieve(at, (float *)data, x);
        for (int row = 0; row < ROWS; row++)
            for (int k = 0; k < COLUMNS; k++)
                assert_phase(x + 2 * (k * ROWS + row), 1.0 * row * k / COLUMNS);
    }
}

/* NVIDIA's FFTW_ESTIMATE has the value of FFTW's FFTW_DESTROY_INPUT. */
TEST(no_flag_gives_up_the_input) {
    fftw_complex in[ROWS * BINS] = {{1, 0}, {2, 0}}, copy[ROWS * BINS];
    double out[ROWS * COLUMNS];
    memcpy(copy, in, sizeof in);
    fftw_plan plan = fftw_plan_dft_c2r_2d(ROWS, COLUMNS, in, out, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    assert_memory_equal(in, copy, sizeof in);
    for (int i = 0; i < ROWS * COLUMNS; i++)
        assert_true(fabs(out[i] - 1 - 4 * cos(2 * M_PI * i / COLUMNS)) < 1e-13);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_may_lie_anywhere),
        cmocka_unit_test(a_batch_is_transposed_in_place),
        cmocka_unit_test(no_flag_gives_up_the_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
