/* The calls on a handle's stream, work area, layout and properties, and on the library's. */
#include "native.h"
#include "release.h"

#include <math.h>

static cufftResult get_version_part(libraryPropertyType type, int *value) {
    if (!value)
        return wb_cufft_null("value");
    switch (type) {
    case MAJOR_VERSION: *value = wb_cufft_release.major; return CUFFT_SUCCESS;
    case MINOR_VERSION: *value = wb_cufft_release.minor; return CUFFT_SUCCESS;
    case PATCH_LEVEL: *value = wb_cufft_release.patch; return CUFFT_SUCCESS;
    }
    return wb_cufft_fail(CUFFT_INVALID_TYPE, "type is %d, but must be from 0 to 2", (int)type);
}

cufftResult CUFFTAPI cufftGetProperty(libraryPropertyType type, int *value) {
    const cufftResult result = get_version_part(type, value);
    return TRACED(result, "type %d, value %d", (int)type, result == CUFFT_SUCCESS ? *value : 0);
}

static cufftResult set_stream(cufftHandle id, cudaStream_t stream) {
    wb_cufft_handle *handle;
    TRY(wb_cufft_find(id, &handle));
    handle->stream = stream;
    return CUFFT_SUCCESS;
}

cufftResult CUFFTAPI cufftSetStream(cufftHandle plan, cudaStream_t stream) {
    return TRACED(set_stream(plan, stream), "plan %d, stream %p", plan, (void *)stream);
}

static cufftResult set_scale(cufftHandle id, double scale) {
    wb_cufft_handle *handle;
    TRY(wb_cufft_find(id, &handle));
    if (!isfinite(scale) || scale == 0)
        return wb_cufft_fail(CUFFT_INVALID_VALUE, "scale is %g, but must be finite and not 0",
                             scale);
    handle->scale = scale;
    return CUFFT_SUCCESS;
}

cufftResult CUFFTAPI wingbeat_cufft_set_scale(cufftHandle plan, double scale) {
    return TRACED(set_scale(plan, scale), "plan %d, scale %g", plan, scale);
}

/* ---- The work area --------------------------------------------------------------------------- */

static cufftResult get_size(cufftHandle id, size_t *work_size) {
    wb_cufft_handle *handle;
    TRY(wb_cufft_find_planned(id, &handle));
    if (!work_size)
        return wb_cufft_null("workSize");
    if (handle->spread)
        return handle->spread->measure(handle, &handle->transform, CUFFT_SUCCESS, work_size);
    *work_size = handle->work_size;
    return CUFFT_SUCCESS;
}

cufftResult CUFFTAPI cufftGetSize(cufftHandle plan, size_t *workSize) {
    const cufftResult result = get_size(plan, workSize);
    return TRACED(result, "plan %d, workSize %zu", plan, result == CUFFT_SUCCESS ? *workSize : 0);
}

static cufftResult set_auto_allocation(cufftHandle id, int on) {
    wb_cufft_handle *handle;
    TRY(wb_cufft_find(id, &handle));
    handle->auto_allocate = on;
    return CUFFT_SUCCESS;
}

cufftResult CUFFTAPI cufftSetAutoAllocation(cufftHandle plan, int autoAllocate) {
    return TRACED(set_auto_allocation(plan, autoAllocate), "plan %d, autoAllocate %d", plan,
                  autoAllocate);
}

static cufftResult set_work_area(cufftHandle id, void *area) {
    wb_cufft_handle *handle;
    TRY(wb_cufft_find(id, &handle));
    if (handle->main.supply == WB_CUFFT_AUTOMATIC)
        TRY(wb_cufft_runner_supply(&handle->main, WB_CUFFT_GIVEN));
    handle->work = area;
    return CUFFT_SUCCESS;
}

cufftResult CUFFTAPI cufftSetWorkArea(cufftHandle plan, void *workArea) {
    return TRACED(set_work_area(plan, workArea), "plan %d, workArea %p", plan, workArea);
}

/* MINIMAL promises that the program need bring no area, so the handle keeps what its plan needs.
 * cuFFT refuses the other cases below with CUFFT_INVALID_PLAN. */
static cufftResult set_policy(cufftHandle id, cufftXtWorkAreaPolicy policy) {
    wb_cufft_handle *handle;
    TRY(wb_cufft_find_planned(id, &handle));
    if (handle->spread)
        return wb_cufft_fail(CUFFT_INVALID_PLAN, "a plan on several devices takes no policy");
    if (policy == CUFFT_WORKAREA_PERFORMANCE)
        return CUFFT_SUCCESS;
    if (policy != CUFFT_WORKAREA_MINIMAL)
        return wb_cufft_fail(policy == CUFFT_WORKAREA_USER ? CUFFT_INVALID_PLAN
                                                           : CUFFT_INVALID_VALUE,
                             "policy is %d, but must be MINIMAL or PERFORMANCE", (int)policy);
    if (handle->main.supply != WB_CUFFT_HIDDEN)
        TRY(wb_cufft_runner_supply(&handle->main, WB_CUFFT_HIDDEN));
    handle->work_size = 0;
    return CUFFT_SUCCESS;
}

cufftResult CUFFTAPI cufftXtSetWorkAreaPolicy(cufftHandle plan, cufftXtWorkAreaPolicy policy,
                                              size_t *workSize) {
    cufftResult result = set_policy(plan, policy);
    if (result == CUFFT_SUCCESS && workSize)
        result = get_size(plan, workSize);
    return TRACED(result, "plan %d, policy %d", plan, (int)policy);
}

/* ---- Compatibility modes --------------------------------------------------------------------- */

/* FFTW_ASYMMETRIC asked for a defined C2R of input that is not Hermitian, which ours always is. */
static cufftResult set_mode(cufftHandle id, cufftCompatibility mode) {
    wb_cufft_handle *handle;
    TRY(wb_cufft_find(id, &handle));
    if ((unsigned)mode > CUFFT_COMPATIBILITY_FFTW_ALL)
        return wb_cufft_fail(CUFFT_INVALID_VALUE, "mode is %d, but must be from 0 to 3", (int)mode);
    const bool unpadded = !(mode & CUFFT_COMPATIBILITY_FFTW_PADDING), before = handle->unpadded;
    if (unpadded && (handle->spread || handle->staged))
        return wb_cufft_fail(CUFFT_NOT_SUPPORTED,
                             "with several devices or a legacy callback, mode needs FFTW_PADDING");
    handle->unpadded = unpadded;
    if (!handle->planned || wb_cufft_rows_collide(handle) == (handle->main.buffer_bytes > 0))
        return CUFFT_SUCCESS;
    const cufftResult result = wb_cufft_replan(handle);
    if (result != CUFFT_SUCCESS)
        handle->unpadded = before;
    return result;
}

cufftResult CUFFTAPI cufftSetCompatibilityMode(cufftHandle plan, cufftCompatibility mode) {
    return TRACED(set_mode(plan, mode), "plan %d, mode %d", plan, (int)mode);
}

/* ---- Properties ------------------------------------------------------------------------------ */

/* The name of a property that asks for arithmetic we do not have, and so stays 0; or null. */
static const char *unserved(cufftProperty property) {
    if (!wb_cufft_release.has_arithmetic_properties)
        return NULL;
    return property == NVFFT_PLAN_PROPERTY_INT64_BLUESTEIN_ONLY ? "BLUESTEIN_ONLY"
           : property == NVFFT_PLAN_PROPERTY_INT64_DISABLE_FMA  ? "DISABLE_FMA"
                                                                : NULL;
}

static long long *field_of(wb_cufft_handle *handle, cufftProperty property) {
    if (property == NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT)
        return &handle->patient_jit;
    if (property == NVFFT_PLAN_PROPERTY_INT64_MAX_NUM_HOST_THREADS)
        return &handle->host_threads;
    if (unserved(property))
        return &handle->unserved;
    wb_cufft_fail(CUFFT_INVALID_VALUE, "property is %d, which is no cufftProperty", (int)property);
    return NULL;
}

static cufftResult set_property(cufftHandle id, cufftProperty property, long long value) {
    wb_cufft_handle *handle;
    TRY(wb_cufft_find(id, &handle));
    if (handle->planned)
        return wb_cufft_fail(CUFFT_NOT_SUPPORTED, "properties are set before planning");
    long long *field = field_of(handle, property);
    if (!field)
        return CUFFT_INVALID_VALUE;
    if (value < 0)
        return wb_cufft_fail(CUFFT_INVALID_VALUE, "value is %lld, but must not be negative", value);
    if (value && unserved(property))
        return wb_cufft_fail(CUFFT_NOT_SUPPORTED, "%s is not offered, and must stay 0",
                             unserved(property));
    *field = value;
    return CUFFT_SUCCESS;
}

cufftResult CUFFTAPI cufftSetPlanPropertyInt64(cufftHandle plan, cufftProperty property,
                                               long long value) {
    return TRACED(set_property(plan, property, value), "plan %d, property %d, value %lld", plan,
                  (int)property, value);
}

cufftResult CUFFTAPI cufftResetPlanProperty(cufftHandle plan, cufftProperty property) {
    return TRACED(set_property(plan, property, 0), "plan %d, property %d", plan, (int)property);
}

static cufftResult get_property(cufftHandle id, cufftProperty property, long long *value) {
    wb_cufft_handle *handle;
    TRY(wb_cufft_find(id, &handle));
    const long long *field = field_of(handle, property);
    if (!field)
        return CUFFT_INVALID_VALUE;
    if (!value)
        return wb_cufft_null("value");
    *value = *field;
    return CUFFT_SUCCESS;
}

cufftResult CUFFTAPI cufftGetPlanPropertyInt64(cufftHandle plan, cufftProperty property,
                                               long long *value) {
    const cufftResult result = get_property(plan, property, value);
    return TRACED(result, "plan %d, property %d, value %lld", plan, (int)property,
                  result == CUFFT_SUCCESS ? *value : 0);
}
