/* A plan for the CPU may be older than the driver, which the CUDA runtime loads at its first call.
 * It must wait for a stream all the same. A driver is loaded only once, so each case has a process
 * of its own. They run on the stand-in, whose streams do nothing until they are waited for. */
#include "standin/standin.h"
#include "support/testing.h"
#include "wingbeat.h"
#include "wingbeat/cufft.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { N = 8, BITS_OF_ONE = 0x3f800000, ATTACH_GLOBAL = 1 };

static void *driver;

#define CUDA(name, ...)                                                                            \
    assert_int_equal(((__typeof__(&(name)))dlsym(driver, #name))(__VA_ARGS__), 0)

/* Loads the driver, and queues the filling of a managed array with ones. */
static float *fill_late(void **stream) {
    void *context;
    float *array;
    assert_null(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD));
    driver = dlopen("libcuda.so.1", RTLD_LAZY);
    assert_non_null(driver);
    CUDA(cuInit, 0);
    CUDA(cuDevicePrimaryCtxRetain, &context, 0);
    CUDA(cuCtxSetCurrent, context);
    CUDA(cuMemAllocManaged, (void **)&array, sizeof(float[2 * N]), ATTACH_GLOBAL);
    memset(array, 0, sizeof(float[2 * N]));
    if (stream)
        CUDA(cuStreamCreate, stream, WB_CU_STREAM_NON_BLOCKING);
    CUDA(cuMemsetD32Async, array, BITS_OF_ONE, (size_t)2 * N, stream ? *stream : NULL);
    return array;
}

static void expect_native_to_wait(wingbeat_device device, bool names_stream) {
    const wingbeat_problem problem = {
        .size = sizeof problem, .device = device, .rank = 1, .shape = (int64_t[]){N}};
    wingbeat_plan *plan;
    assert_int_equal(wingbeat_plan_create(&problem, &plan), WINGBEAT_OK);
    float output[2 * N];
    wingbeat_call call = {sizeof call, .output = output};
    call.input = fill_late(names_stream ? &call.stream : NULL);
    assert_int_equal(wingbeat_execute(plan, &call), WINGBEAT_OK);
    assert_true(output[0] == N && output[1] == N);
    wingbeat_plan_destroy(plan);
}

TEST(named_stream) { expect_native_to_wait(WINGBEAT_DEVICE_CPU, true); }

TEST(default_stream) { expect_native_to_wait(WINGBEAT_DEVICE_DEFAULT, false); }

TEST(convolution) {
    const wingbeat_convolution_problem problem = {
        .size = sizeof problem, .rank = 1, .shape = (int64_t[]){N}, .filter_shape = (int64_t[]){1}};
    wingbeat_convolution *c;
    assert_int_equal(wingbeat_convolution_create(&problem, &c), WINGBEAT_OK);
    float output[2 * N], *spectrum = malloc(wingbeat_convolution_spectrum_size(c));
    wingbeat_call call = {sizeof call, (float[]){3, 0}, spectrum,
                          .work = malloc(wingbeat_convolution_work_size(c) + 1)};
    assert_int_equal(wingbeat_convolution_prepare(c, &call), WINGBEAT_OK);
    call.input = fill_late(NULL);
    call.output = output;
    call.spectrum = spectrum;
    assert_int_equal(wingbeat_convolve(c, &call), WINGBEAT_OK);
    assert_float_equal(output[0], 3, 1e-5);
    wingbeat_convolution_destroy(c);
    free(call.work);
    free(spectrum);
}

TEST(cufft) {
    cufftHandle plan;
    cufftComplex output[N];
    assert_int_equal(cufftPlan1d(&plan, N, CUFFT_C2C, 1), CUFFT_SUCCESS);
    assert_int_equal(cufftExecC2C(plan, (cufftComplex *)fill_late(NULL), output, CUFFT_FORWARD),
                     CUFFT_SUCCESS);
    assert_true(output[0].x == N && output[0].y == N);
    assert_int_equal(cufftDestroy(plan), CUFFT_SUCCESS);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(named_stream),
        cmocka_unit_test(default_stream),
        cmocka_unit_test(convolution),
        cmocka_unit_test(cufft),
    };
    if (argc != 2)
        return EXIT_FAILURE;
    cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
