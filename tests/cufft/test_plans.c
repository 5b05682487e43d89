/* Plans as programs make them: each form of the call, each client's layouts, and each setting. */
#include "harness.h"
#include "standin/standin.h"

#include <math.h>
#include <string.h>

#define check(handle, ...)                                                                         \
    do {                                                                                           \
        assert_true(handle_passes(handle, trial_of(__VA_ARGS__), 0));                              \
        assert_success(cufftDestroy(handle));                                                      \
    } while (0)

TEST(each_type_and_rank) {
    static const struct {
        cufftType type;
        const char *words, *flags;
    } types[] = {
        {CUFFT_C2C, "c2c f32", ""}, {CUFFT_R2C, "r2c f32", ""}, {CUFFT_C2R, "c2r f32", "flags=4"},
        {CUFFT_Z2Z, "c2c f64", ""}, {CUFFT_D2Z, "r2c f64", ""}, {CUFFT_Z2D, "c2r f64", "flags=4"},
    };
    for (size_t i = 0; i < COUNT(types); i++) {
        cufftHandle handle;
        assert_success(cufftPlan1d(&handle, 30, types[i].type, 3));
        check(handle, "%s 30 3 both", types[i].words);
        assert_success(cufftPlan2d(&handle, 6, 5, types[i].type));
        check(handle, "%s 6x5 1 both %s", types[i].words, types[i].flags);
        assert_success(cufftPlan3d(&handle, 3, 4, 10, types[i].type));
        check(handle, "%s 3x4x10 1 both %s", types[i].words, types[i].flags);
    }
}

TEST(sixteen_bits_at_any_length_and_rank) {
    const char *const cases[] = {"c2c f16 100 3 both", "r2c f16 6x15 2 both",
                                 "c2r f16 17 2 both",  "c2c bf16 2x3x4x5 1 both",
                                 "r2c bf16 67 2",      "c2r bf16 12 1"};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const trial t = trial_of("%s", cases[i]);
        const cufftHandle handle = new_handle();
        assert_success(plan_packed(handle, &t, NULL));
        check(handle, "%s", cases[i]);
    }
}

#define INTS(...) ((int[]){__VA_ARGS__})

TEST(layouts_of_clients) {
    cufftHandle h;
    /* PyTorch: an embed of 1 beside an axis of length 1, frames that overlap, a two-sided R2C. */
    assert_success(
        cufftPlanMany(&h, 2, INTS(1, 12), INTS(1, 1), 2, 30, INTS(1, 1), 1, 12, CUFFT_C2C, 3));
    check(h, "c2c f32 12 3 in=30,2");
    assert_success(cufftPlanMany(&h, 1, INTS(16), INTS(16), 1, 3, INTS(9), 1, 9, CUFFT_R2C, 5));
    check(h, "r2c f32 16 5 in=3,1");
    assert_success(
        cufftPlanMany(&h, 2, INTS(4, 6), INTS(4, 6), 1, 24, INTS(4, 6), 1, 24, CUFFT_R2C, 2));
    check(h, "r2c f32 4x6 2 out=24,6,1");
    /* CuPy: a leading axis, of real data too. */
    assert_success(cufftPlanMany(&h, 1, INTS(10), INTS(10), 7, 1, INTS(6), 7, 1, CUFFT_D2Z, 7));
    check(h, "r2c f64 10 7 columns");
    /* GROMACS: a padded grid. */
    assert_success(cufftPlanMany(&h, 3, INTS(4, 5, 6), INTS(4, 7, 8), 1, 224, INTS(4, 7, 4), 1, 112,
                                 CUFFT_R2C, 1));
    check(h, "r2c f32 4x5x6 1 both in=224,56,8,1 out=112,28,4,1");
    /* CUDA.jl: other batches lie in the gaps. */
    assert_success(
        cufftPlanMany(&h, 2, INTS(3, 4), INTS(3, 8), 5, 1, INTS(3, 8), 5, 1, CUFFT_C2C, 5));
    check(h, "c2c f32 3x4 5 both in=1,40,5 out=1,40,5");
}

/* The pairs of calls agree, and an area of exactly that size serves. */
TEST(reported_sizes_suffice) {
    enum { N = 2 * 1031 };
    size_t sizes[6];
    long long n = N;
    cufftHandle h = new_handle();
    assert_success(cufftEstimate1d(N, CUFFT_C2R, 2, &sizes[0]));
    assert_success(cufftEstimateMany(1, INTS(N), NULL, 0, 0, NULL, 0, 0, CUFFT_C2R, 2, &sizes[1]));
    assert_success(
        cufftGetSizeMany(h, 1, INTS(N), NULL, 0, 0, NULL, 0, 0, CUFFT_C2R, 2, &sizes[2]));
    assert_success(cufftGetSizeMany64(h, 1, &n, NULL, 0, 0, NULL, 0, 0, CUFFT_C2R, 2, &sizes[3]));
    assert_success(cufftXtGetSizeMany(h, 1, &n, NULL, 0, 0, CUDA_C_32F, NULL, 0, 0, CUDA_R_32F, 2,
                                      &sizes[4], CUDA_C_32F));
    assert_success(cufftSetAutoAllocation(h, 0));
    assert_success(cufftMakePlanMany64(h, 1, &n, NULL, 0, 0, NULL, 0, 0, CUFFT_C2R, 2, &sizes[5]));
    for (int i = 0; i < 5; i++)
        assert_int_equal(sizes[i], sizes[5]);
    assert_true(handle_passes(h, trial_of("c2r f32 %d 2 both", N), sizes[5]));
    assert_success(cufftDestroy(h));

    h = new_handle();
    assert_success(cufftEstimate2d(37, 41, CUFFT_D2Z, &sizes[0]));
    assert_success(cufftGetSize2d(h, 37, 41, CUFFT_D2Z, &sizes[1]));
    assert_success(cufftEstimate3d(5, 37, 6, CUFFT_Z2Z, &sizes[3]));
    assert_success(cufftGetSize3d(h, 5, 37, 6, CUFFT_Z2Z, &sizes[4]));
    assert_success(cufftMakePlan2d(h, 37, 41, CUFFT_D2Z, &sizes[2]));
    assert_success(cufftGetSize(h, &sizes[5]));
    assert_true(sizes[0] == sizes[2] && sizes[1] == sizes[2] && sizes[5] == sizes[2]);
    assert_true(handle_passes(h, trial_of("r2c f64 37x41 1 both"), sizes[2]));
    assert_success(cufftDestroy(h));

    h = new_handle();
    assert_success(cufftMakePlan3d(h, 5, 37, 6, CUFFT_Z2Z, &sizes[5]));
    assert_true(sizes[3] == sizes[5] && sizes[4] == sizes[5]);
    check(h, "c2c f64 5x37x6 1");
}

TEST(minimal_policy_needs_no_area) {
    const cufftHandle h = new_handle();
    size_t size;
    assert_success(cufftSetAutoAllocation(h, 0));
    assert_success(cufftMakePlan1d(h, 8209, CUFFT_Z2Z, 1, &size));
    assert_int_equal(size > 0, REPORTED);
    assert_result(cufftXtSetWorkAreaPolicy(h, CUFFT_WORKAREA_USER, &size), CUFFT_INVALID_PLAN);
    assert_success(cufftXtSetWorkAreaPolicy(h, CUFFT_WORKAREA_MINIMAL, &size));
    assert_int_equal(size, 0);
    assert_success(cufftSetWorkArea(h, NULL));
    check(h, "c2c f64 8209 1");
}

TEST(modes_decide_the_padding) {
    for (int mode = 0; mode < 4; mode++) {
        const bool padded = mode & CUFFT_COMPATIBILITY_FFTW_PADDING;
        cufftHandle h;
        assert_success(cufftPlan1d(&h, 16, CUFFT_R2C, 3));
        assert_success(cufftSetCompatibilityMode(h, mode));
        assert_true(handle_passes(h, trial_of("r2c f32 16 3 both %s", padded ? "" : "in=16,1"), 0));
        assert_success(cufftSetCompatibilityMode(h, CUFFT_COMPATIBILITY_DEFAULT));
        assert_result(cufftSetCompatibilityMode(h, 4), CUFFT_INVALID_VALUE);
        check(h, "r2c f32 16 3 both");

        size_t size;
        h = new_handle();
        assert_success(cufftSetCompatibilityMode(h, mode));
        assert_success(cufftMakePlan2d(h, 6, 9, CUFFT_Z2D, &size));
        check(h, "c2r f64 6x9 1 both flags=4 %s", padded ? "" : "out=54,9,1");
    }
}

TEST(scale_multiplies_the_result) {
    cufftHandle h;
    assert_success(cufftPlan1d(&h, 20, CUFFT_C2C, 2));
    assert_success(wingbeat_cufft_set_scale(h, 0.25));
    assert_result(wingbeat_cufft_set_scale(h, NAN), CUFFT_INVALID_VALUE);
    check(h, "c2c f32 20 2 scale=0.25");
}

TEST(in_place_layouts_that_collide_are_refused) {
    cufftHandle h;
    assert_success(cufftPlanMany(&h, 1, INTS(8), INTS(0), 4, 1, INTS(0), 1, 8, CUFFT_C2C, 4));
    cufftComplex *data = device_zeros(32 * sizeof *data);
    assert_result(cufftExecC2C(h, data, data, CUFFT_FORWARD), CUFFT_NOT_SUPPORTED);
    device_free(data);
    check(h, "c2c f32 8 4 transposed");
}

TEST(a_gpu_plan_takes_turns_with_the_cpu) {
    if (!on_gpu())
        skip();
    const cufftHandle h = new_handle();
    size_t size;
    assert_success(cufftMakePlan1d(h, 202, CUFFT_R2C, 3, &size));
    trial on_device = trial_of("r2c f32 202 3 both"), on_host = on_device;
    on_host.device = WINGBEAT_DEVICE_CPU;
    for (int round = 0; round < 2; round++)
        assert_true(handle_passes(h, on_host, 0) && handle_passes(h, on_device, 0));

    static cufftComplex host[3 * 102];
    void *device = device_zeros(sizeof host);
    assert_result(cufftExecR2C(h, device, host), CUFFT_EXEC_FAILED);
    assert_non_null(strstr(wingbeat_cufft_last_error(), "output is pageable"));
    assert_result(cufftExecR2C(h, &host->x, device), CUFFT_EXEC_FAILED);
    device_free(device);
    assert_success(cufftDestroy(h));
}

TEST(refusals_name_the_argument) {
    const cufftHandle h = new_handle();
    size_t size;
    long long n[] = {2, 2, 2}, embed[] = {0, INT64_MAX, INT64_MAX};
    assert_result(cufftMakePlanMany64(h, 3, n, n, 1, 8, embed, 1, 8, CUFFT_C2C, 1, &size),
                  CUFFT_INVALID_SIZE);
    assert_non_null(strstr(wingbeat_cufft_last_error(), "onembed[1]"));
    assert_result(cufftMakePlanMany64(h, 9, n, NULL, 1, 8, NULL, 1, 8, CUFFT_C2C, 1, &size),
                  CUFFT_INVALID_VALUE);
    assert_non_null(strstr(wingbeat_cufft_last_error(), "rank is 9"));
    assert_result(cufftMakePlanMany64(h, 1, n, n, 1, INT64_MAX, n, 1, 8, CUFFT_C2C, 2, &size),
                  CUFFT_INVALID_SIZE);
    assert_result(cufftMakePlanMany64(h, 1, n, NULL, 1, 1, NULL, 1, 1, CUFFT_C2C, INT64_MAX, &size),
                  CUFFT_INVALID_SIZE);
    assert_success(cufftMakePlan1d(h, 2, CUFFT_C2C, 1, &size));
    check(h, "c2c f32 2 1");
}

/* After a reset, the addresses that the handle held may belong to the program. */
TEST(destroying_after_a_reset_frees_nothing) {
    if (!on_gpu())
        skip();
    size_t size;
    void *later[8];
    const cufftHandle h = new_handle();
    assert_int_equal(DRIVER(cuDevicePrimaryCtxReset_v2)(0), 0);
    assert_success(cufftMakePlan1d(h, 8209, CUFFT_Z2Z, 1, &size));
    assert_int_equal(size > 0, REPORTED);
    assert_int_equal(DRIVER(cuDevicePrimaryCtxReset_v2)(0), 0);
    for (size_t i = 0; i < COUNT(later); i++)
        later[i] = device_zeros(8209 * sizeof(cufftDoubleComplex));
    assert_result(cufftExecZ2Z(h, later[0], later[1], CUFFT_FORWARD), CUFFT_EXEC_FAILED);
    assert_success(cufftDestroy(h));
    for (size_t i = 0; i < COUNT(later); i++)
        device_free(later[i]);
}

/* As cudaDeviceReset leaves it, the context is current but holds nothing. */
TEST(planning_may_be_the_first_call_after_a_reset) {
    if (!on_gpu())
        skip();
    cufftHandle h;
    void *primary;
    assert_int_equal(DRIVER(cuDevicePrimaryCtxRetain)(&primary, 0), 0);
    assert_int_equal(DRIVER(cuCtxSetCurrent)(primary), 0);
    assert_int_equal(DRIVER(cuDevicePrimaryCtxReset_v2)(0), 0);
    assert_success(cufftPlan1d(&h, 30, CUFFT_C2C, 3));
    check(h, "c2c f32 30 3");
}

TEST(a_handle_stays_in_the_context_of_its_planning) {
    if (!on_gpu())
        skip();
    cufftHandle h;
    void *other;
    assert_success(cufftPlan1d(&h, 16, CUFFT_R2C, 3));
    assert_int_equal(DRIVER(cuCtxCreate_v2)(&other, 0, 0), 0);
    assert_success(cufftSetCompatibilityMode(h, CUFFT_COMPATIBILITY_NATIVE)); /* plans again */
    assert_int_equal(DRIVER(cuCtxDestroy_v2)(other), 0);
    check(h, "r2c f32 16 3 both in=16,1");

    wingbeat_device bound;
    wingbeat_device_info info = {.size = sizeof info};
    assert_ok(wingbeat_device_bind(WINGBEAT_DEVICE_CUDA, &bound));
    assert_ok(wingbeat_device_query(bound, &info));
    assert_int_equal(info.device, WINGBEAT_DEVICE_GPU(0));
    assert_int_equal(wingbeat_device_query(bound + 1000, &info), WINGBEAT_ERROR_DEVICE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_type_and_rank),
        cmocka_unit_test(sixteen_bits_at_any_length_and_rank),
        cmocka_unit_test(layouts_of_clients),
        cmocka_unit_test(reported_sizes_suffice),
        cmocka_unit_test(minimal_policy_needs_no_area),
        cmocka_unit_test(modes_decide_the_padding),
        cmocka_unit_test(scale_multiplies_the_result),
        cmocka_unit_test(in_place_layouts_that_collide_are_refused),
        cmocka_unit_test(a_gpu_plan_takes_turns_with_the_cpu),
        cmocka_unit_test(refusals_name_the_argument),
        cmocka_unit_test(destroying_after_a_reset_frees_nothing),
        cmocka_unit_test(planning_may_be_the_first_call_after_a_reset),
        cmocka_unit_test(a_handle_stays_in_the_context_of_its_planning),
    };
    return device_is_there() ? cmocka_run_group_tests(tests, NULL, NULL) : 77;
}
