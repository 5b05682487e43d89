/* LTO callbacks on the stand-in, whose linker finds a host function by its mangled name. The names
 * below are those that nvcc gives. bench/callbacks runs real images on a real GPU. */
#include "harness.h"
#include "standin/standin.h"

#include <dlfcn.h>
#include <string.h>

typedef cufftResult named_form(cufftHandle, const char *, const void *, size_t, cufftXtCallbackType,
                               void **);
typedef cufftResult preview_form(cufftHandle, const void *, size_t, cufftXtCallbackType, void **);

enum { SHARED_BYTES = 64 };

/* What the callbacks are to expect. Each doubles its elements. */
static struct {
    size_t real_bytes, parts[SIDES];
    void *info;
    long calls;
} now;

static void double_into(void *to, const void *from, int side, void *info, void *shared) {
    for (size_t i = 0; i < now.parts[side]; i++)
        if (now.real_bytes == sizeof(double))
            ((double *)to)[i] = 2 * ((const double *)from)[i];
        else
            ((float *)to)[i] = 2 * ((const float *)from)[i];
    memset(shared, 0, SHARED_BYTES);
    now.calls += info == now.info;
}

static void load(void *data, size_t offset, void *value, void *info, void *shared) {
    double_into(value, (char *)data + offset * now.parts[INPUT] * now.real_bytes, INPUT, info,
                shared);
}

static void store(void *data, size_t offset, void *value, void *info, void *shared) {
    double_into((char *)data + offset * now.parts[OUTPUT] * now.real_bytes, value, OUTPUT, info,
                shared);
}

static const struct row {
    const char *soname, *function, *name, *symbol, *trial;
    cufftXtCallbackType type;
} rows[] = {
    {"libcufft.so.12", "cufftXtSetJITCallback", "window", "_Z6windowPvyS_S_", "c2c f32 64 3",
     CUFFT_CB_LD_COMPLEX},
    {"libcufft.so.12", "cufftXtSetJITCallback", "keep", "_Z4keepPvy6float2S_S_", "r2c f32 30 3",
     CUFFT_CB_ST_COMPLEX},
    {"libcufft.so.12", "cufftXtSetJITCallback", NULL, "_Z30cufftJITCallbackLoadDoubleRealPvyS_S_",
     "r2c f64 67 2", CUFFT_CB_LD_REAL_DOUBLE},
    {"libcufft.so.12", "cufftXtSetJITCallback", "", "_Z25cufftJITCallbackStoreRealPvyfS_S_",
     "c2r f32 4096 1", CUFFT_CB_ST_REAL},
    {"libcufft.so.11", "__cufftXtSetJITCallback_12_7", "keep", "_Z4keepPvydS_S_", "c2r f64 16 2",
     CUFFT_CB_ST_REAL_DOUBLE},
    {"libcufft.so.11", "cufftXtSetJITCallback", NULL,
     "_Z34cufftJITCallbackStoreDoubleComplexPvm7double2S_S_", "c2c f64 6x10 2",
     CUFFT_CB_ST_COMPLEX_DOUBLE},
};

/* The call must copy the image, the name and the info pointer, so they are spoilt after it. */
static void set_callback(const struct row *r, cufftHandle handle) {
    char image[] = STANDIN_IMAGE, *name = r->name ? strdup(r->name) : NULL;
    void *info = now.info, *function = dlsym(open_release(r->soname), r->function);
    const bool preview = strstr(r->symbol, "Pvm");
    assert_success(
        preview ? ((preview_form *)function)(handle, image, sizeof image, r->type, &info)
                : ((named_form *)function)(handle, name, image, sizeof image, r->type, &info));
    explicit_bzero(image, sizeof image);
    explicit_bzero(&info, sizeof info);
    free(name);
}

TEST(each_form_of_the_call_finds_its_function) {
    for (const struct row *r = rows; r < rows + COUNT(rows); r++) {
        const trial t = trial_of("%s both scale=2", r->trial);
        const int side = r->type >= CUFFT_CB_ST_COMPLEX;
        now.real_bytes = t.precision == WINGBEAT_F64 ? sizeof(double) : sizeof(float);
        now.parts[side] = (size_t)trial_parts(&t, side);
        now.info = &now;
        now.calls = 0;
        standin_define(r->symbol, side == OUTPUT ? store : load);
        const cufftHandle handle = new_handle();
        set_callback(r, handle);
        assert_success(plan_packed(handle, &t, NULL));
        assert_success(cufftXtSetCallbackSharedSize(handle, r->type, SHARED_BYTES));
        assert_true(handle_passes(handle, t, 0));
        assert_int_equal(now.calls, 4 * elements_of(&t, side));
        assert_success(cufftDestroy(handle));
    }
}

static cufftResult plan_with(cufftHandle handle, const char *name, const char *image,
                             cufftType type) {
    size_t size;
    const cufftResult result =
        cufftXtSetJITCallback(handle, name, image, sizeof STANDIN_IMAGE, CUFFT_CB_LD_COMPLEX, NULL);
    return result == CUFFT_SUCCESS ? cufftMakePlan1d(handle, 64, type, 1, &size) : result;
}

TEST(failures_are_explained_and_leave_the_handle_usable) {
    const char zeros[sizeof STANDIN_IMAGE] = {0};
    const cufftHandle handle = new_handle();
    standin_define("_Z6windowPvyS_S_", load);
    assert_result(plan_with(handle, "window", NULL, CUFFT_C2C), CUFFT_INVALID_VALUE);
    assert_result(plan_with(handle, "f(); exit", STANDIN_IMAGE, CUFFT_C2C), CUFFT_INVALID_VALUE);
    assert_result(plan_with(handle, "window", STANDIN_IMAGE, CUFFT_R2C), CUFFT_INVALID_TYPE);
    assert_result(plan_with(handle, "window", zeros, CUFFT_C2C), CUFFT_INTERNAL_ERROR);
    assert_non_null(strstr(wingbeat_cufft_last_error(), "image"));
    assert_result(plan_with(handle, "absent", STANDIN_IMAGE, CUFFT_C2C), CUFFT_INTERNAL_ERROR);
    assert_non_null(strstr(wingbeat_cufft_last_error(), "absent"));

    setenv("WINGBEAT_DEVICE", "cpu", 1);
    assert_result(plan_with(handle, "window", STANDIN_IMAGE, CUFFT_C2C), CUFFT_NOT_SUPPORTED);
    unsetenv("WINGBEAT_DEVICE");

    assert_success(plan_with(handle, "window", STANDIN_IMAGE, CUFFT_C2C));
    assert_result(plan_with(handle, "window", STANDIN_IMAGE, CUFFT_C2C), CUFFT_INVALID_PLAN);
    assert_result(cufftXtSetCallback(handle, &now.info, CUFFT_CB_LD_COMPLEX, NULL),
                  CUFFT_NOT_IMPLEMENTED);
    assert_success(cufftDestroy(handle));
}

/* With a driver of CUDA 12, the stand-in's nvJitLink 13 does not count. */
TEST(a_missing_linker_is_named) {
    const cufftHandle handle = new_handle();
    assert_result(plan_with(handle, "window", STANDIN_IMAGE, CUFFT_C2C), CUFFT_MISSING_DEPENDENCY);
    assert_non_null(strstr(wingbeat_cufft_last_error(), "libnvJitLink"));
    assert_success(cufftDestroy(handle));
}

int main(void) {
    const struct CMUnitTest with[] = {
        cmocka_unit_test(each_form_of_the_call_finds_its_function),
        cmocka_unit_test(failures_are_explained_and_leave_the_handle_usable)};
    const struct CMUnitTest without[] = {cmocka_unit_test(a_missing_linker_is_named)};
    if (!on_standin())
        return 77;
    if (!getenv("STANDIN_VERSION"))
        return cmocka_run_group_tests(with, NULL, NULL);
    return dlopen("libnvJitLink.so.12", RTLD_LAZY) ? 77
                                                   : cmocka_run_group_tests(without, NULL, NULL);
}
