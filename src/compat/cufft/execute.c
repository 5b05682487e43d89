/* The Exec calls. As in cuFFT, the plan's type decides what runs, whichever call is made.
 *
 * With pageable memory on both sides the result is ready on return, since such a program may know
 * nothing of streams. A GPU plan then runs on the CPU. If it has a callback, or is being captured,
 * it cannot, and needs one of the few GPUs that reach such memory. */
#include "native.h"

cufftResult wb_cufft_read_direction(const wb_cufft_handle *handle, int given,
                                    wingbeat_direction *direction) {
    const wingbeat_kind kind = handle->transform.kind;
    if (kind == WINGBEAT_C2C && given != CUFFT_FORWARD && given != CUFFT_INVERSE)
        return wb_cufft_fail(CUFFT_INVALID_VALUE, "direction is %d, but must be -1 or 1", given);
    if (kind == WINGBEAT_R2C && given == CUFFT_INVERSE)
        return wb_cufft_fail(CUFFT_INVALID_VALUE, "direction is inverse, but the plan is R2C");
    *direction = kind == WINGBEAT_C2C ? (wingbeat_direction)given : WINGBEAT_NATURAL;
    return CUFFT_SUCCESS;
}

/* The CPU could take less alignment, but a program should not fail only once it meets a GPU.
 * With 32 bits it never will, and there malloc aligns to only 8 bytes. */
static cufftResult check_pointer(const wb_cufft_handle *handle, const void *pointer, bool output) {
    if (wb_cufft_is_set(output ? &handle->store : &handle->load))
        return CUFFT_SUCCESS;
    const char *name = output ? "odata" : "idata";
    const size_t element = wb_cufft_element_bytes(&handle->transform, output);
    const size_t bytes = element > 2 * sizeof pointer ? 2 * sizeof pointer : element;
    if (!pointer)
        return wb_cufft_null(name);
    if ((uintptr_t)pointer & (bytes - 1))
        return wb_cufft_fail(CUFFT_INVALID_VALUE, "%s is %p, but must be aligned to %zu bytes",
                             name, pointer, bytes);
    return CUFFT_SUCCESS;
}

static wingbeat_status run(const wb_cufft_runner *runner, wingbeat_call call) {
    char *buffer;
    wingbeat_status status = wb_cufft_runner_acquire(runner, &call, &buffer);
    if (status != WINGBEAT_OK)
        return status;
    if (runner->buffer_bytes && call.input == call.output) {
        status =
            wingbeat_copy(runner->device, buffer, call.input, runner->buffer_bytes, call.stream);
        call.input = buffer;
    }
    if (status == WINGBEAT_OK)
        status = wingbeat_execute(runner->plan, &call);
    return wb_cufft_runner_release(runner, status);
}

/* Where callbacks stand in for both sides, the pointers may be anything. A CPU plan asks too:
 * that finds a driver which was loaded after the planning, whose default stream it must follow. */
static bool is_pageable(const wb_cufft_handle *handle, const wingbeat_call *call) {
    return wingbeat_locate(call->input) == WINGBEAT_LOCATION_HOST &&
           handle->main.device != WINGBEAT_DEVICE_CPU &&
           !(wb_cufft_is_set(&handle->load) && wb_cufft_is_set(&handle->store)) &&
           wingbeat_locate(call->output) == WINGBEAT_LOCATION_HOST;
}

static cufftResult exec_result(wingbeat_status status) {
    const cufftResult result = wb_cufft_result(status);
    return status == WINGBEAT_ERROR_DRIVER ? CUFFT_EXEC_FAILED : result;
}

static cufftResult run_main(wb_cufft_handle *handle, const wingbeat_call *call) {
    if (handle->staged)
        return handle->staged->execute(handle, call);
    if (handle->main.buffer_bytes && call->input == call->output && wb_cufft_is_set(&handle->load))
        return wb_cufft_fail(CUFFT_NOT_SUPPORTED,
                             "in place, a load callback needs a mode with FFTW_PADDING");
    return exec_result(run(&handle->main, *call));
}

static cufftResult run_pageable(wb_cufft_handle *handle, const wingbeat_call *call) {
    const wingbeat_status waited = wingbeat_synchronize(handle->main.device, call->stream);
    if (waited == WINGBEAT_ERROR_UNSUPPORTED) /* it is being captured */
        return run_main(handle, call);
    TRY(exec_result(waited));
    if (wb_cufft_is_set(&handle->load) || wb_cufft_is_set(&handle->store)) {
        TRY(run_main(handle, call));
        return exec_result(wingbeat_synchronize(handle->main.device, call->stream));
    }
    TRY(wb_cufft_plan_host(handle));
    return wb_cufft_result(run(&handle->host, *call));
}

static cufftResult execute(cufftHandle id, void *input, void *output, int direction) {
    wb_cufft_handle *handle;
    TRY(wb_cufft_find_planned(id, &handle));
    const unsigned load_bytes = handle->load.shared_bytes, store_bytes = handle->store.shared_bytes;
    wingbeat_call call = {
        .size = sizeof call,
        .input = input,
        .output = output,
        .work = handle->work,
        .stream = handle->stream,
        .scale = handle->scale,
        .callback_shared_bytes = load_bytes > store_bytes ? load_bytes : store_bytes,
    };
    if (handle->spread) { /* it checks the direction itself, since other processes must hear */
        call.direction = (wingbeat_direction)direction;
        return handle->spread->execute(handle, &call);
    }
    TRY(wb_cufft_read_direction(handle, direction, &call.direction));
    TRY(check_pointer(handle, input, false));
    TRY(check_pointer(handle, output, true));
    wb_lock(&handle->running);
    const cufftResult result =
        is_pageable(handle, &call) ? run_pageable(handle, &call) : run_main(handle, &call);
    wb_unlock(&handle->running);
    return result;
}

static cufftResult exec_verb(const char *function, cufftHandle id, void *input, void *output,
                             int direction) {
    return wb_cufft_trace(function, execute(id, input, output, direction),
                          "plan %d, idata %p, odata %p, direction %d", id, input, output,
                          direction);
}

cufftResult CUFFTAPI cufftXtExec(cufftHandle plan, void *input, void *output, int direction) {
    return exec_verb(__func__, plan, input, output, direction);
}

cufftResult CUFFTAPI cufftExecC2C(cufftHandle plan, cufftComplex *idata, cufftComplex *odata,
                                  int direction) {
    return exec_verb(__func__, plan, idata, odata, direction);
}

cufftResult CUFFTAPI cufftExecR2C(cufftHandle plan, cufftReal *idata, cufftComplex *odata) {
    return exec_verb(__func__, plan, idata, odata, CUFFT_FORWARD);
}

cufftResult CUFFTAPI cufftExecC2R(cufftHandle plan, cufftComplex *idata, cufftReal *odata) {
    return exec_verb(__func__, plan, idata, odata, CUFFT_INVERSE);
}

cufftResult CUFFTAPI cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex *idata,
                                  cufftDoubleComplex *odata, int direction) {
    return exec_verb(__func__, plan, idata, odata, direction);
}

cufftResult CUFFTAPI cufftExecD2Z(cufftHandle plan, cufftDoubleReal *idata,
                                  cufftDoubleComplex *odata) {
    return exec_verb(__func__, plan, idata, odata, CUFFT_FORWARD);
}

cufftResult CUFFTAPI cufftExecZ2D(cufftHandle plan, cufftDoubleComplex *idata,
                                  cufftDoubleReal *odata) {
    return exec_verb(__func__, plan, idata, odata, CUFFT_INVERSE);
}
