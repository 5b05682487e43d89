/* libhipfft, in all that it does not simply hand to the cuFFT front end. It runs with
 * WINGBEAT_DEVICE=cpu, or else on an AMD GPU whose runtime the program has not loaded. */
#include "support/testing.h"
#include "support/verify.h"

#include <hipfft/hipfftXt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define assert_success(call) assert_int_equal(call, HIPFFT_SUCCESS)
#define INTS(...) ((int[]){__VA_ARGS__})
#define LONGS(...) ((long long[]){__VA_ARGS__})

static hipfftHandle new_handle(void) {
    hipfftHandle handle;
    assert_success(hipfftCreate(&handle));
    return handle;
}

static bool on_cpu(void) { return getenv("WINGBEAT_DEVICE"); }

typedef struct subject {
    hipfftHandle handle;
    hipfftType type; /* 0 for hipfftXtExec */
} subject;

static hipfftResult call_by_type(const subject *s, void *in, void *out, int direction) {
    switch (s->type) {
    case HIPFFT_C2C: return hipfftExecC2C(s->handle, in, out, direction);
    case HIPFFT_R2C: return hipfftExecR2C(s->handle, in, out);
    case HIPFFT_C2R: return hipfftExecC2R(s->handle, in, out);
    case HIPFFT_Z2Z: return hipfftExecZ2Z(s->handle, in, out, direction);
    case HIPFFT_D2Z: return hipfftExecD2Z(s->handle, in, out);
    case HIPFFT_Z2D: return hipfftExecZ2D(s->handle, in, out);
    default: return hipfftXtExec(s->handle, in, out, HIPFFT_BACKWARD);
    }
}

static wingbeat_status execute(const void *s, const wingbeat_call *call) {
    assert_success(call_by_type(s, (void *)call->input, call->output, call->direction));
    return WINGBEAT_OK;
}

/* Runs the accuracy harness on the trial of this text, and destroys the handle. */
__attribute__((format(printf, 3, 4))) static void check(hipfftHandle handle, hipfftType type,
                                                        const char *format, ...) {
    trial t;
    va_list arguments;
    va_start(arguments, format);
    const bool parsed =
        trial_format(&t, on_cpu() ? WINGBEAT_DEVICE_CPU : WINGBEAT_DEVICE_HIP, format, arguments);
    va_end(arguments);
    assert_true(parsed);
    const verdict v = verify_with(&t, execute, &(subject){handle, type}, 0);
    assert_string_equal(v.passed ? "" : v.message, "");
    assert_success(hipfftDestroy(handle));
}

TEST(each_way_to_plan_each_type) {
    static const struct {
        hipfftType type;
        const char *words, *flags;
    } types[] = {{HIPFFT_C2C, "c2c f32", ""},        {HIPFFT_R2C, "r2c f32", ""},
                 {HIPFFT_C2R, "c2r f32", "flags=4"}, {HIPFFT_Z2Z, "c2c f64", ""},
                 {HIPFFT_D2Z, "r2c f64", ""},        {HIPFFT_Z2D, "c2r f64", "flags=4"}};
    for (size_t i = 0; i < COUNT(types); i += on_cpu() ? 1 : 5) { /* a GPU's plans are dear */
        const hipfftType type = types[i].type;
        const char *words = types[i].words, *flags = types[i].flags;
        const bool make = i % 2; /* with no workSize, which hipFFT allows */
        hipfftHandle h[3];
        for (int k = 0; make && k < 3; k++)
            h[k] = new_handle();
        assert_success(make ? hipfftMakePlan1d(h[0], 30, type, 3, NULL)
                            : hipfftPlan1d(&h[0], 30, type, 3));
        assert_success(make ? hipfftMakePlan2d(h[1], 6, 5, type, NULL)
                            : hipfftPlan2d(&h[1], 6, 5, type));
        assert_success(make ? hipfftMakePlan3d(h[2], 3, 4, 10, type, NULL)
                            : hipfftPlan3d(&h[2], 3, 4, 10, type));
        check(h[0], type, "%s 30 3 both", words);
        check(h[1], type, "%s 6x5 1 both %s", words, flags);
        check(h[2], type, "%s 3x4x10 1 both %s", words, flags);
    }
}

TEST(layouts_and_scale) {
    const char *const text = "c2c f32 3x4 5 in=70,16,2 out=1,20,5 scale=0.25";
    hipfftHandle h[3] = {NULL, new_handle(), new_handle()};
    size_t size;
    assert_success(
        hipfftPlanMany(&h[0], 2, INTS(3, 4), INTS(3, 8), 2, 70, INTS(3, 4), 5, 1, HIPFFT_C2C, 5));
    for (int i = 0; i < 3; i++)
        assert_success(hipfftExtPlanScaleFactor(h[i], 0.25));
    assert_success(hipfftMakePlanMany(h[1], 2, INTS(3, 4), INTS(3, 8), 2, 70, INTS(3, 4), 5, 1,
                                      HIPFFT_C2C, 5, &size));
    assert_success(hipfftMakePlanMany64(h[2], 2, LONGS(3, 4), LONGS(3, 8), 2, 70, LONGS(3, 4), 5, 1,
                                        HIPFFT_C2C, 5, &size));
    for (int i = 0; i < 3; i++)
        check(h[i], HIPFFT_C2C, "%s", text);
}

/* As PyTorch calls it, but for the direction. */
TEST(the_direction_of_a_real_transform_is_ignored) {
    hipfftHandle h = new_handle();
    size_t size = 1;
    assert_success(hipfftSetAutoAllocation(h, 0));
    assert_success(hipfftXtMakePlanMany(h, 1, LONGS(1031), NULL, 1, 1, HIP_R_16F, NULL, 1, 1,
                                        HIP_C_16F, 2, &size, HIP_C_16F));
    assert_int_equal(size, 0);
    assert_success(hipfftSetStream(h, NULL));
    assert_success(hipfftSetWorkArea(h, NULL));
    check(h, 0, "r2c f16 1031 2");
}

TEST(sizes_are_asked_without_a_handle) {
    enum { N = 16777259 };
    size_t sizes[10];
    const hipfftType type = HIPFFT_Z2Z;
    assert_success(hipfftEstimate1d(N, type, 1, &sizes[0]));
    assert_success(hipfftEstimate2d(1, N, type, &sizes[1]));
    assert_success(hipfftEstimate3d(1, 1, N, type, &sizes[2]));
    assert_success(hipfftEstimateMany(1, INTS(N), NULL, 1, 1, NULL, 1, 1, type, 1, &sizes[3]));
    assert_success(hipfftGetSize1d(NULL, N, type, 1, &sizes[4]));
    assert_success(hipfftGetSize2d(NULL, 1, N, type, &sizes[5]));
    assert_success(hipfftGetSize3d(NULL, 1, 1, N, type, &sizes[6]));
    assert_success(hipfftGetSizeMany(NULL, 1, INTS(N), NULL, 1, 1, NULL, 1, 1, type, 1, &sizes[7]));
    assert_success(
        hipfftGetSizeMany64(NULL, 1, LONGS(N), NULL, 1, 1, NULL, 1, 1, type, 1, &sizes[8]));
    assert_success(hipfftXtGetSizeMany(NULL, 1, LONGS(N), NULL, 1, 1, HIP_C_64F, NULL, 1, 1,
                                       HIP_C_64F, 1, &sizes[9], HIP_C_64F));
    assert_true(sizes[0] > 0);
    for (size_t i = 1; i < COUNT(sizes); i++)
        assert_int_equal(sizes[i], sizes[0]);
}

TEST(a_handle_is_a_whole_pointer) {
    hipfftHandle h;
    memset((void *)&h, 0xff, sizeof(hipfftHandle));
    assert_int_equal(hipfftPlan1d(&h, 0, HIPFFT_C2C, 1), HIPFFT_INVALID_SIZE);
    assert_null(h);
    assert_success(hipfftDestroy(h));
    assert_int_equal(hipfftCreate(NULL), HIPFFT_INVALID_VALUE);
    assert_int_equal(hipfftSetStream(NULL, NULL), HIPFFT_INVALID_PLAN);
    h = new_handle();
    assert_int_equal(hipfftSetStream((hipfftHandle)((char *)h + (INT64_C(1) << 32)), NULL),
                     HIPFFT_INVALID_PLAN);
    assert_success(hipfftDestroy(h));
    assert_int_equal(hipfftDestroy(h), HIPFFT_INVALID_PLAN);
}

TEST(the_version_is_in_hipffts_form) {
    int version, parts[3];
    assert_success(hipfftGetVersion(&version));
    for (int i = 0; i < 3; i++)
        assert_success(hipfftGetProperty(i, &parts[i]));
    assert_int_equal(version, 10031);
    assert_int_equal(version, 10000 * parts[0] + 100 * parts[1] + parts[2]);
    assert_int_equal(hipfftGetVersion(NULL), HIPFFT_INVALID_VALUE);
}

static hipfftReal load_scaled(void *in, size_t offset, void *info, void *shared) {
    (void)shared;
    return *(float *)info * ((hipfftReal *)in)[offset];
}

TEST(callbacks_run_on_the_cpu_and_are_refused_on_a_gpu) {
    void *function = (void *)load_scaled, *info = &(float){4};
    for (int cleared = 0; cleared < 2; cleared++) {
        hipfftHandle h;
        assert_success(hipfftPlan1d(&h, 20, HIPFFT_R2C, 2));
        assert_int_equal(hipfftXtSetCallback(h, &function, HIPFFT_CB_LD_REAL, &info),
                         on_cpu() ? HIPFFT_SUCCESS : HIPFFT_NOT_IMPLEMENTED);
        assert_success(hipfftXtSetCallbackSharedSize(h, HIPFFT_CB_LD_REAL, 0));
        if (cleared && on_cpu())
            assert_success(hipfftXtClearCallback(h, HIPFFT_CB_LD_REAL));
        check(h, HIPFFT_R2C, "r2c f32 20 2 scale=%d", on_cpu() && !cleared ? 4 : 1);
    }
}

/* A wave goes in and a peak comes out, in natural order, from each format that hipFFT's own samples
 * and tests start from. Its workSize is one number, and no call gives each GPU an area. */
TEST(several_gpus) {
    enum { NX = 8, NY = 12, KX = 3, KY = 7 };
    static const hipfftXtSubFormat formats[][2] = {
        {HIPFFT_XT_FORMAT_INPLACE, HIPFFT_XT_FORMAT_INPLACE},
        {HIPFFT_XT_FORMAT_INPLACE_SHUFFLED, HIPFFT_XT_FORMAT_INPLACE_SHUFFLED},
        {HIPFFT_XT_FORMAT_INPUT, HIPFFT_XT_FORMAT_OUTPUT}};
    for (size_t f = 0; f < COUNT(formats); f++) {
        hipfftDoubleComplex x[NX * NY];
        for (int i = 0; i < NX * NY; i++) {
            const int row = i / NY;
            const double angle = 2 * M_PI * ((double)(KX * row) / NX + (double)(KY * i) / NY);
            x[i] = (hipfftDoubleComplex){cos(angle), sin(angle)};
        }
        hipfftHandle h = new_handle();
        size_t sizes[2] = {77, 77};
        hipLibXtDesc *in, *out;
        assert_success(hipfftXtSetGPUs(h, 2, INTS(0, 0)));
        assert_success(hipfftSetAutoAllocation(h, 0));
        assert_success(hipfftMakePlan2d(h, NX, NY, HIPFFT_Z2Z, sizes));
        assert_success(hipfftGetSize(h, sizes));
        assert_true(sizes[0] == 0 && sizes[1] == 77);
        assert_int_equal(hipfftXtMalloc(h, &in, HIPFFT_FORMAT_UNDEFINED), HIPFFT_INVALID_VALUE);
        assert_success(hipfftXtMalloc(h, &in, formats[f][0]));
        out = in;
        if (formats[f][1] != formats[f][0])
            assert_success(hipfftXtMalloc(h, &out, formats[f][1]));
        assert_success(hipfftXtMemcpy(h, in, x, HIPFFT_COPY_HOST_TO_DEVICE));
        assert_success(hipfftXtExecDescriptorZ2Z(h, in, out, HIPFFT_FORWARD));
        assert_success(hipfftXtMemcpy(h, x, out, HIPFFT_COPY_DEVICE_TO_HOST));
        for (int i = 0; i < NX * NY; i++)
            assert_true(hypot(x[i].x - (i == KX * NY + KY ? NX * NY : 0), x[i].y) < 1e-11);
        assert_success(hipfftXtFree(in));
        assert_success(hipfftXtFree(out == in ? NULL : out));
        assert_success(hipfftDestroy(h));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_way_to_plan_each_type),
        cmocka_unit_test(layouts_and_scale),
        cmocka_unit_test(the_direction_of_a_real_transform_is_ignored),
        cmocka_unit_test(sizes_are_asked_without_a_handle),
        cmocka_unit_test(a_handle_is_a_whole_pointer),
        cmocka_unit_test(the_version_is_in_hipffts_form),
        cmocka_unit_test(callbacks_run_on_the_cpu_and_are_refused_on_a_gpu),
        cmocka_unit_test(several_gpus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
