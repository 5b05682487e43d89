/* Memory that both the host and a GPU reach, while a stream is still filling it. The program runs
 * with WINGBEAT_DEVICE as cpu and as cuda. */
#include "jobs.h"

#include <string.h>

enum { N = 16, ROWS = 3, REALS = ROWS * (N + 2), DELAY_BYTES = 256 << 20 };

static const uint32_t one = 0x3f800000; /* as a float */

/* Queues the filling of the array with ones, on a real GPU behind other work. */
static void *fill_late(float *array) {
    static void *stream, *ones, *delay;
    if (!stream) {
        stream = new_stream();
        CUDA(cuMemAlloc_v2, &ones, REALS * sizeof *array);
        CUDA(cuMemAlloc_v2, &delay, is_real_gpu() ? DELAY_BYTES : 4);
        CUDA(cuMemsetD32Async, ones, one, REALS, stream);
    }
    for (int i = 0; is_real_gpu() && i < 100; i++)
        CUDA(cuMemsetD32Async, delay, 0, DELAY_BYTES / 4, stream);
    CUDA(cuMemcpyAsync, array, ones, REALS * sizeof *array, stream);
    return stream;
}

static float *new_managed(void) {
    enum { ATTACH_GLOBAL = 1 };
    float *array = NULL;
    CUDA(cuMemAllocManaged, (void **)&array, REALS * sizeof *array, ATTACH_GLOBAL);
    for (int i = 0; i < REALS; i++)
        array[i] = 0;
    return array;
}

static void expect_spectrum_of_ones(const float *spectrum) {
    for (int i = 0; i < REALS; i++)
        assert_float_equal(spectrum[i], (i % (N + 2) ? 0 : N), 1e-5);
}

static cufftHandle new_plan(void *stream) {
    cufftHandle h;
    assert_success(cufftPlan1d(&h, N, CUFFT_R2C, ROWS));
    assert_success(cufftSetStream(h, stream));
    return h;
}

/* ---- On the CPU ------------------------------------------------------------------------------ */

static cufftReal load(void *in, size_t offset, void *info, void *shared) {
    (void)info, (void)shared;
    return ((cufftReal *)in)[offset];
}

TEST(the_cpu_waits_for_the_stream) {
    enum { PLAIN, UNPADDED, WITH_CALLBACK, WAYS };
    if (on_gpu())
        skip();
    for (int way = 0; way < WAYS; way++) {
        float *input = new_managed(), *output = way == UNPADDED ? input : calloc(REALS, 4);
        const cufftHandle h = new_plan(NULL);
        if (way == UNPADDED)
            assert_success(cufftSetCompatibilityMode(h, CUFFT_COMPATIBILITY_NATIVE));
        if (way == WITH_CALLBACK)
            assert_success(cufftXtSetCallback(h, &(void *){(void *)load}, CUFFT_CB_LD_REAL, NULL));
        assert_success(cufftSetStream(h, fill_late(input)));
        assert_success(cufftExecR2C(h, input, (cufftComplex *)output));
        expect_spectrum_of_ones(output);
        assert_success(cufftDestroy(h));
        free(output == input ? NULL : output);
        CUDA(cuMemFree_v2, input);
    }
}

/* ---- On a GPU that reaches malloc memory ----------------------------------------------------- */

static void need_reach(void) {
    int reaches;
    CUDA(cuDeviceGetAttribute, &reaches, WB_CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, 0);
    if (!reaches || !on_gpu())
        skip();
}

static float *new_pageable(void) {
    float *array = calloc(REALS, sizeof *array);
    if (!is_real_gpu())
        CUDA(standin_lend_pageable, array, REALS * sizeof *array);
    return array;
}

static void free_pageable(float *array) {
    if (!is_real_gpu())
        CUDA(cuMemFree_v2, array);
    free(array);
}

TEST(malloc_memory_serves_beside_device_memory) {
    need_reach();
    float *host = new_pageable(), *device = device_zeros(REALS * sizeof *device);
    void *stream = fill_late(device);
    const cufftHandle h = new_plan(stream);
    assert_success(cufftExecR2C(h, device, (cufftComplex *)host));
    CUDA(cuStreamSynchronize, stream);
    expect_spectrum_of_ones(host);

    for (int i = 0; i < REALS; i++)
        host[i] = 1;
    assert_success(cufftExecR2C(h, host, (cufftComplex *)device));
    CUDA(cuMemcpyAsync, host, device, REALS * sizeof *host, stream);
    CUDA(cuStreamSynchronize, stream);
    expect_spectrum_of_ones(host);
    assert_success(cufftDestroy(h));
    device_free(device);
    free_pageable(host);
}

TEST(on_both_sides_it_is_ready_on_return_or_is_captured) {
    need_reach();
    float *input = new_pageable(), *output = new_pageable();
    for (int i = 0; i < REALS; i++)
        input[i] = 1;
    void *stream = new_stream();
    const cufftHandle h = new_plan(stream);
    assert_success(cufftExecR2C(h, input, (cufftComplex *)output));
    expect_spectrum_of_ones(output);

    memset(output, 0, REALS * sizeof *output);
    begin_capture(stream);
    assert_success(cufftExecR2C(h, input, (cufftComplex *)output));
    void *graph = end_capture(stream);
    assert_true(output[0] == 0);
    CUDA(cuGraphLaunch, graph, stream);
    CUDA(cuStreamSynchronize, stream);
    expect_spectrum_of_ones(output);
    CUDA(cuGraphExecDestroy, graph);
    CUDA(cuStreamDestroy_v2, stream);
    assert_success(cufftDestroy(h));
    free_pageable(input);
    free_pageable(output);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cpu_waits_for_the_stream),
        cmocka_unit_test(malloc_memory_serves_beside_device_memory),
        cmocka_unit_test(on_both_sides_it_is_ready_on_return_or_is_captured),
    };
    return start_gpu() ? cmocka_run_group_tests(tests, NULL, NULL) : 77;
}
