/* Contexts are told apart by the driver's id, since a handle is reused: a device reset keeps the
 * primary context's handle and destroys all that was in it.
 *
 * A green context is the primary context with a part of its processors. So what is made for one is
 * made in the primary context, and outlives it. Work is queued in whichever of them is current,
 * since each has a default stream of its own. */
#include "gpu/cuda/context.h"

#include "gpu/cuda/backend.h"
#include "gpu/cuda/driver.h"
#include "gpu/cuda/machine.h"

typedef struct context {
    wb_gpu gpu;
    struct context *next;
    void *handle;
    unsigned long long id;
    bool retained; /* we hold one reference to this primary context, for good */
    bool green;    /* the record serves all green contexts of the primary one that it names */
} context;

static wb_mutex lock;
static context *contexts;

static bool is_context(void *handle, const context *c) {
    unsigned long long id;
    return handle == c->handle && wb_cuda.cuCtxGetId(handle, &id) == WB_CU_SUCCESS && id == c->id;
}

/* The default stream knows. It must not be touched while a blocking stream is being captured, and
 * the one question that is safe then tells if that is so. */
static bool current_is_green(void) {
    void *green = NULL;
    int capture;
    if (!wb_cuda.cuStreamGetGreenCtx)
        return false;
    const bool usable = wb_cuda.cuStreamIsCapturing(NULL, &capture) == WB_CU_SUCCESS;
    wb_cuda.cuStreamGetGreenCtx(usable ? NULL : WB_CU_STREAM_PER_THREAD, &green);
    return green != NULL;
}

/* ---- Records --------------------------------------------------------------------------------- */

static wingbeat_status describe(context *c) {
    int pageable;
    WB_TRY(wb_cuda_read_machine(c->gpu.device.ordinal, &c->gpu.machine));
    WB_TRY(WB_CUDA(cuDeviceGetAttribute, &pageable, WB_CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS,
                   c->gpu.device.ordinal));
    c->gpu.device.reaches_pageable = pageable;
    /* Its processors may have been chosen with no regard to which can hold a cluster together. */
    if (c->green)
        c->gpu.machine.largest_cluster = 1;
    return WINGBEAT_OK;
}

static wingbeat_status find_record(void *handle, int ordinal, bool green, context **found) {
    context fresh = {.gpu.device = {&wb_cuda_maker.backend, .ordinal = ordinal},
                     .next = contexts,
                     .handle = handle,
                     .green = green};
    WB_TRY(WB_CUDA(cuCtxGetId, handle, &fresh.id));
    for (*found = contexts; *found; *found = (*found)->next)
        if ((*found)->id == fresh.id && (*found)->green == green)
            return WINGBEAT_OK;
    WB_TRY(describe(&fresh));
    if (!(*found = wb_allocate(1, sizeof fresh)))
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room to record a context");
    **found = fresh;
    contexts = *found;
    return WINGBEAT_OK;
}

static wingbeat_status find_primary(int ordinal, bool green, context **found) {
    void *handle;
    WB_TRY(WB_CUDA(cuDevicePrimaryCtxRetain, &handle, ordinal));
    const wingbeat_status status = find_record(handle, ordinal, green, found);
    if (!*found || (*found)->retained)
        wb_cuda.cuDevicePrimaryCtxRelease(ordinal);
    else
        (*found)->retained = true;
    return status;
}

wingbeat_status wb_context_find(int ordinal, wb_device **device) {
    void *current;
    WB_TRY(wb_cuda_choose(&ordinal, &current));
    const bool green = current && current_is_green();
    context *found = NULL;
    wb_lock(&lock);
    const wingbeat_status status = current && !green ? find_record(current, ordinal, false, &found)
                                                     : find_primary(ordinal, green, &found);
    wb_unlock(&lock);
    *device = (wb_device *)found;
    return status;
}

void *wb_context_handle(const wb_device *device) { return ((const context *)device)->handle; }

bool wb_context_is_alive(const wb_device *device) {
    return is_context(wb_context_handle(device), (const context *)device);
}

/* ---- Visits ---------------------------------------------------------------------------------- */

static void *current_handle(void) {
    void *current = NULL;
    wb_cuda.cuCtxGetCurrent(&current);
    return current;
}

/* A green context keeps its primary context running, so retaining that starts nothing. */
static bool current_is_part_of(const wb_device *device) {
    int ordinal;
    void *primary;
    if (wb_cuda.cuCtxGetDevice(&ordinal) != WB_CU_SUCCESS || ordinal != device->ordinal ||
        !current_is_green() || wb_cuda.cuDevicePrimaryCtxRetain(&primary, ordinal) != WB_CU_SUCCESS)
        return false;
    wb_cuda.cuDevicePrimaryCtxRelease(ordinal);
    return primary == wb_context_handle(device);
}

static wingbeat_status push(void *handle, wb_visit *visit) {
    WB_TRY(WB_CUDA(cuCtxPushCurrent, handle));
    visit->pushed = true;
    return WINGBEAT_OK;
}

static wingbeat_status enter(const wb_device *device, bool part_will_do, wb_visit *visit) {
    *visit = (wb_visit){0};
    if (!wb_context_is_alive(device))
        return wb_fail(WINGBEAT_ERROR_DRIVER,
                       "the CUDA context is gone: it was destroyed or reset, or the process has "
                       "forked or is exiting");
    void *const current = current_handle(), *const handle = wb_context_handle(device);
    if (current == handle || (current && part_will_do && current_is_part_of(device)))
        return WINGBEAT_OK;
    return push(handle, visit);
}

static wingbeat_status relax(wb_visit *visit) {
    visit->capture_mode = WB_CU_STREAM_CAPTURE_MODE_RELAXED;
    const wingbeat_status status = WB_CUDA(cuThreadExchangeStreamCaptureMode, &visit->capture_mode);
    visit->relaxed = status == WINGBEAT_OK;
    return visit->relaxed ? WINGBEAT_OK : wb_leave(visit, status);
}

wingbeat_status wb_enter(const wb_device *device, wb_visit *visit) {
    return enter(device, true, visit);
}

wingbeat_status wb_enter_relaxed(const wb_device *device, wb_visit *visit) {
    WB_TRY(enter(device, true, visit));
    return relax(visit);
}

wingbeat_status wb_enter_to_make(const wb_device *device, wb_visit *visit) {
    WB_TRY(enter(device, false, visit));
    return relax(visit);
}

wingbeat_status wb_enter_handle(void *handle, wb_visit *visit) {
    *visit = (wb_visit){0};
    if (handle)
        WB_TRY(push(handle, visit));
    return relax(visit);
}

bool wb_enter_if_alive(const wb_device *device, wb_visit *visit) {
    if (!wb_context_is_alive(device))
        return false;
    void *const handle = wb_context_handle(device);
    *visit = (wb_visit){.capture_mode = WB_CU_STREAM_CAPTURE_MODE_RELAXED};
    visit->pushed = current_handle() != handle && wb_cuda.cuCtxPushCurrent(handle) == WB_CU_SUCCESS;
    visit->relaxed =
        wb_cuda.cuThreadExchangeStreamCaptureMode(&visit->capture_mode) == WB_CU_SUCCESS;
    return true;
}

wingbeat_status wb_leave(wb_visit *visit, wingbeat_status status) {
    void *popped;
    if (visit->relaxed)
        wb_cuda.cuThreadExchangeStreamCaptureMode(&visit->capture_mode);
    if (visit->pushed)
        wb_cuda.cuCtxPopCurrent(&popped);
    return status;
}
