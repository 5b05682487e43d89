/* The rows about work areas, properties, the states of a handle, and the arguments of Exec. */
#include "answers.h"

#include <string.h>

enum { N = 8, BYTES = 4 * N * sizeof(cufftDoubleComplex) };

#define IS(text) (strcmp(call, text) == 0)
#define STARTS(text) (strncmp(call, text, sizeof(text) - 1) == 0)

static cufftHandle planned(cufftType type) {
    cufftHandle handle;
    assert_success(cufftPlan1d(&handle, N, type, 1));
    return handle;
}

static bool no_automatic_area(const char *call) {
    int n;
    if (sscanf(call, "auto-allocation off, n=%d", &n) != 1)
        return false;
    const bool off_by_4 = strstr(call, "off by 4"), set = !strstr(call, "no SetWorkArea");
    n = affordable(n);
    const cufftHandle handle = new_handle();
    size_t size;
    assert_success(cufftSetAutoAllocation(handle, 0));
    assert_success(cufftMakePlan1d(handle, n, CUFFT_C2C, 1, &size));
    char *area = off_by_4 ? device_zeros(size + 4) : NULL;
    say("needs area %s, set ", truth(size > 0));
    if (set)
        say("%d, exec ", cufftSetWorkArea(handle, area ? area + 4 : NULL));
    else
        say("-, exec ");
    cufftComplex *data = device_zeros((size_t)n * sizeof *data);
    say_planned(cufftExecC2C(handle, data, data, CUFFT_FORWARD), handle,
                trial_of("c2c f32 %d 1 inplace", n));
    device_free(data);
    device_free(area);
    return true;
}

static bool properties(const char *call) {
    int property;
    if (sscanf(call, "property %d", &property) != 1)
        return false;
    const cufftHandle handle = strstr(call, "after") ? planned(CUFFT_C2C) : new_handle();
    long long value = -7;
    say("(%d", cufftGetPlanPropertyInt64(handle, property, &value));
    say(", %lld, %d", value, cufftSetPlanPropertyInt64(handle, property, 1));
    say(", %d)", cufftResetPlanProperty(handle, property));
    cufftDestroy(handle);
    return true;
}

static int call_by_name(const char *call, cufftHandle handle, void *data) {
    size_t size;
    return STARTS("ExecC2C ")             ? (int)cufftExecC2C(handle, data, data, CUFFT_FORWARD)
           : STARTS("GetSize ")           ? (int)cufftGetSize(handle, &size)
           : STARTS("GetSize1d ")         ? (int)cufftGetSize1d(handle, N, CUFFT_C2C, 1, &size)
           : STARTS("SetStream ")         ? (int)cufftSetStream(handle, NULL)
           : STARTS("SetWorkArea ")       ? (int)cufftSetWorkArea(handle, data)
           : STARTS("SetAutoAllocation ") ? (int)cufftSetAutoAllocation(handle, 0)
           : STARTS("MakePlan1d ")        ? (int)cufftMakePlan1d(handle, N, CUFFT_C2C, 1, &size)
           : STARTS("Destroy ")           ? (int)cufftDestroy(handle)
           : STARTS("XtSetGPUs ")         ? (int)cufftXtSetGPUs(handle, 2, (int[]){0, 0})
           : STARTS("XtSetWorkAreaPolicy")
               ? (int)cufftXtSetWorkAreaPolicy(handle, CUFFT_WORKAREA_MINIMAL, &size)
           : STARTS("XtClearCallback ") ? (int)cufftXtClearCallback(handle, CUFFT_CB_LD_COMPLEX)
                                        : -1;
}

static bool states(const char *call) {
    if (!strstr(call, " on a handle that is "))
        return false;
    const cufftHandle handle = strstr(call, "unplanned") ? new_handle() : planned(CUFFT_C2C);
    if (strstr(call, "destroyed"))
        assert_success(cufftDestroy(handle));
    void *data = device_zeros(BYTES);
    say("%d", call_by_name(call, handle, data));
    cufftDestroy(handle);
    device_free(data);
    return true;
}

static bool bad_arguments_with(const char *call, cufftHandle fresh, cufftHandle ready) {
    size_t size;
    if (IS("Create(NULL)"))
        return say("%d", cufftCreate(NULL));
    if (IS("Plan1d(NULL, ...)"))
        return say("%d", cufftPlan1d(NULL, N, CUFFT_C2C, 1));
    if (IS("Destroy(0), Destroy(-1), Destroy(12345)"))
        return say("[%d, %d, %d]", cufftDestroy(0), cufftDestroy(-1), cufftDestroy(12345));
    if (IS("MakePlan1d with NULL workSize"))
        return say("%d", cufftMakePlan1d(fresh, N, CUFFT_C2C, 1, NULL));
    if (IS("Estimate1d with NULL workSize"))
        return say("%d", cufftEstimate1d(N, CUFFT_C2C, 1, NULL));
    if (IS("GetSize with NULL workSize"))
        return say("%d", cufftGetSize(ready, NULL));
    if (IS("MakePlan1d n=0, then n=8 on the same handle"))
        return say("(%d", cufftMakePlan1d(fresh, 0, CUFFT_C2C, 1, &size)) &&
               say(", %d)", cufftMakePlan1d(fresh, N, CUFFT_C2C, 1, &size));
    if (IS("XtSetGPUs with device 9"))
        return say("%d", cufftXtSetGPUs(fresh, 2, (int[]){0, 9}));
    return IS("XtFree(NULL)") && say("%d", cufftXtFree(NULL));
}

static bool bad_arguments(const char *call) {
    const cufftHandle fresh = new_handle(), ready = planned(CUFFT_C2C);
    const bool mine = bad_arguments_with(call, fresh, ready);
    cufftDestroy(fresh);
    cufftDestroy(ready);
    return mine;
}

static bool odd_execution_with(const char *call, cufftHandle handle, void *in, void *out) {
    int bytes;
    if (IS("ExecC2C NULL input, NULL output"))
        return say("(%d, %d)", cufftExecC2C(handle, NULL, out, -1),
                   cufftExecC2C(handle, in, NULL, -1));
    if (IS("ExecC2C direction 0, direction 2"))
        return say("[%d, %d]", cufftExecC2C(handle, in, out, 0), cufftExecC2C(handle, in, out, 2));
    if (IS("ExecZ2Z on a C2C plan"))
        return say("%d", cufftExecZ2Z(handle, in, out, -1));
    if (IS("ExecR2C on a C2C plan"))
        return say("%d", cufftExecR2C(handle, in, out));
    if (IS("ExecC2R on an R2C plan"))
        return say("%d", cufftExecC2R(handle, in, out));
    if (IS("XtExec R2C with direction +1"))
        return say("%d", cufftXtExec(handle, in, out, 1));
    if (sscanf(call, "ExecC2C input off by %d", &bytes) == 1)
        return say("%d", cufftExecC2C(handle, (void *)((char *)in + bytes), out, -1));
    if (sscanf(call, "ExecZ2Z input off by %d", &bytes) == 1)
        return say("%d", cufftExecZ2Z(handle, (void *)((char *)in + bytes), out, -1));
    if (IS("ExecR2C input off by 4 bytes"))
        return say_planned(CUFFT_SUCCESS, handle, trial_of("r2c f32 %d 1 offset=1,0", N));
    trial on_host = trial_of("c2c f32 %d 1 both", N);
    on_host.device = WINGBEAT_DEVICE_CPU;
    return IS("ExecC2C on malloc memory") && say_planned(CUFFT_SUCCESS, handle, on_host);
}

static bool odd_execution(const char *call) {
    const bool real = strstr(call, " R2C ") || STARTS("ExecR2C input");
    const cufftHandle handle = planned(real                      ? CUFFT_R2C
                                       : STARTS("ExecZ2Z input") ? CUFFT_Z2Z
                                                                 : CUFFT_C2C);
    void *in = device_zeros(BYTES), *out = device_zeros(BYTES);
    const bool mine = odd_execution_with(call, handle, in, out);
    cufftDestroy(handle);
    device_free(in);
    device_free(out);
    return mine;
}

question *const state_questions[] = {no_automatic_area, properties,    states,
                                     bad_arguments,     odd_execution, NULL};
