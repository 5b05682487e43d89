#include "harness.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>

bool device_is_there(void) {
    wingbeat_device_info info = {.size = sizeof info};
    return wingbeat_device_query(WINGBEAT_DEVICE_DEFAULT, &info) == WINGBEAT_OK;
}

bool on_gpu(void) {
    wingbeat_device_info info = {.size = sizeof info};
    assert_int_equal(wingbeat_device_query(WINGBEAT_DEVICE_DEFAULT, &info), WINGBEAT_OK);
    return info.device != WINGBEAT_DEVICE_CPU;
}

void *driver_symbol(const char *name) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    return driver ? dlsym(driver, name) : NULL;
}

cufftHandle new_handle(void) {
    cufftHandle handle;
    assert_success(cufftCreate(&handle));
    return handle;
}

void *open_release(const char *soname) {
    Dl_info linked;
    char path[PATH_MAX];
    assert_true(dladdr(wingbeat_cufft_result_name(CUFFT_SUCCESS), &linked));
    snprintf(path, sizeof path, "%s/%s", dirname(strdupa(linked.dli_fname)), soname);
    void *library = dlopen(path, RTLD_NOW);
    assert_non_null(library);
    return library;
}

void *device_zeros(size_t bytes) {
    void *pointer, *zeros = calloc(bytes, 1);
    assert_int_equal(wingbeat_malloc(WINGBEAT_DEVICE_DEFAULT, bytes, &pointer), WINGBEAT_OK);
    assert_int_equal(wingbeat_copy(WINGBEAT_DEVICE_DEFAULT, pointer, zeros, bytes, NULL),
                     WINGBEAT_OK);
    assert_int_equal(wingbeat_synchronize(WINGBEAT_DEVICE_DEFAULT, NULL), WINGBEAT_OK);
    free(zeros);
    return pointer;
}

void device_free(void *pointer) {
    assert_int_equal(wingbeat_free(WINGBEAT_DEVICE_DEFAULT, pointer), WINGBEAT_OK);
}

trial trial_of(const char *format, ...) {
    trial t;
    va_list arguments;
    va_start(arguments, format);
    const bool parsed = trial_format(&t, WINGBEAT_DEVICE_DEFAULT, format, arguments);
    va_end(arguments);
    assert_true(parsed);
    return t;
}

long elements_of(const trial *t, int side) {
    long count = 1;
    for (int i = 0; i < trial_axes(t); i++)
        count *= trial_count(t, side, i);
    return count;
}

const cudaDataType xt_types[][2] = {
    [WINGBEAT_F32] = {CUDA_C_32F, CUDA_R_32F},
    [WINGBEAT_F64] = {CUDA_C_64F, CUDA_R_64F},
    [WINGBEAT_F16] = {CUDA_C_16F, CUDA_R_16F},
    [WINGBEAT_BF16] = {CUDA_C_16BF, CUDA_R_16BF},
};

cufftResult plan_packed(cufftHandle handle, const trial *t, size_t *work_size) {
    const cudaDataType *type = xt_types[t->precision];
    long long n[WINGBEAT_MAX_RANK];
    for (int i = 0; i < t->rank; i++)
        n[i] = t->length[1 + i];
    size_t unwanted;
    return cufftXtMakePlanMany(handle, t->rank, n, NULL, 1, 1, type[t->kind == WINGBEAT_R2C], NULL,
                               1, 1, type[t->kind == WINGBEAT_C2R], t->length[0],
                               work_size ? work_size : &unwanted, type[0]);
}

static wingbeat_status execute(const void *subject, const wingbeat_call *call) {
    const cufftHandle handle = *(const cufftHandle *)subject;
    if (call->work)
        assert_success(cufftSetWorkArea(handle, call->work));
    assert_success(cufftXtExec(handle, (void *)call->input, call->output, call->direction));
    return WINGBEAT_OK;
}

bool handle_passes(cufftHandle handle, trial t, size_t work_size) {
    const verdict v = verify_with(&t, execute, &handle, work_size);
    if (!v.passed) {
        char text[TRIAL_TEXT_BYTES];
        trial_print(&t, text);
        print_error("%s: %s\n", text, v.message);
    }
    return v.passed;
}
