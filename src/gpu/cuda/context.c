/* Contexts are told apart by the driver's id, since a handle is reused: a device reset keeps the
 * primary context's handle and destroys all that was in it. */
#include "gpu/cuda/context.h"

#include "gpu/cuda/driver.h"
#include "gpu/cuda/visit.h"

#include <pthread.h>
#include <stdlib.h>

struct wb_context {
    wb_context *next;
    void *handle;
    unsigned long long id;
    int ordinal;
    wingbeat_device device;
    bool retained; /* we hold one reference to this primary context, for good */
    wb_machine machine;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wb_context *contexts;

static wingbeat_status find_record(void *handle, int ordinal, wb_context **context) {
    wb_context found = {.next = contexts, .handle = handle, .ordinal = ordinal};
    WB_TRY(WB_CUDA(cuCtxGetId, handle, &found.id));
    for (*context = contexts; *context; *context = (*context)->next)
        if ((*context)->id == found.id)
            return WINGBEAT_OK;
    WB_TRY(wb_gpu_machine(ordinal, &found.machine));
    *context = malloc(sizeof found);
    if (!*context)
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room to record a context");
    found.device = contexts ? contexts->device + 1 : WB_FIRST_BOUND_DEVICE;
    **context = found;
    contexts = *context;
    return WINGBEAT_OK;
}

static wingbeat_status find_primary(int ordinal, wb_context **context) {
    void *handle;
    *context = NULL;
    WB_TRY(WB_CUDA(cuDevicePrimaryCtxRetain, &handle, ordinal));
    const wingbeat_status status = find_record(handle, ordinal, context);
    if (!*context || (*context)->retained)
        wb_cuda.cuDevicePrimaryCtxRelease(ordinal);
    else
        (*context)->retained = true;
    return status;
}

static wingbeat_status find_bound(wingbeat_device device, wb_context **context) {
    pthread_mutex_lock(&lock);
    for (*context = contexts; *context && (*context)->device != device;)
        *context = (*context)->next;
    pthread_mutex_unlock(&lock);
    return *context ? WINGBEAT_OK
                    : wb_fail(WINGBEAT_ERROR_DEVICE, "device is %d, which was never bound", device);
}

wingbeat_status wb_context_find(wingbeat_device device, wb_context **context) {
    if (device >= WB_FIRST_BOUND_DEVICE)
        return find_bound(device, context);
    int ordinal;
    void *current;
    WB_TRY(wb_gpu_find(device, &ordinal, &current));
    pthread_mutex_lock(&lock);
    const wingbeat_status status =
        current ? find_record(current, ordinal, context) : find_primary(ordinal, context);
    pthread_mutex_unlock(&lock);
    return status;
}

wingbeat_device wb_context_device(const wb_context *context) { return context->device; }

const wb_machine *wb_context_machine(const wb_context *context) { return &context->machine; }

int wb_context_ordinal(const wb_context *context) { return context->ordinal; }

/* ---- Visits ---------------------------------------------------------------------------------- */

static bool is_context(void *handle, const wb_context *context) {
    unsigned long long id;
    return wb_cuda.cuCtxGetId(handle, &id) == WB_CU_SUCCESS && id == context->id;
}

/* Asking for the id of no context would do, but debuggers report every driver call that fails. */
static bool is_current(const wb_context *context) {
    void *current = NULL;
    wb_cuda.cuCtxGetCurrent(&current);
    return current && is_context(current, context);
}

bool wb_context_is_alive(const wb_context *context) {
    return is_current(context) || is_context(context->handle, context);
}

wingbeat_status wb_enter(const wb_context *context, wb_visit *visit) {
    *visit = (wb_visit){0};
    if (is_current(context))
        return WINGBEAT_OK;
    if (!is_context(context->handle, context))
        return wb_fail(WINGBEAT_ERROR_DRIVER,
                       "the CUDA context is gone: it was destroyed or reset, or the process has "
                       "forked or is exiting");
    WB_TRY(WB_CUDA(cuCtxPushCurrent, context->handle));
    visit->pushed = true;
    return WINGBEAT_OK;
}

wingbeat_status wb_enter_relaxed(const wb_context *context, wb_visit *visit) {
    WB_TRY(wb_enter(context, visit));
    visit->capture_mode = WB_CU_STREAM_CAPTURE_MODE_RELAXED;
    const wingbeat_status status = WB_CUDA(cuThreadExchangeStreamCaptureMode, &visit->capture_mode);
    visit->relaxed = status == WINGBEAT_OK;
    return visit->relaxed ? WINGBEAT_OK : wb_leave(visit, status);
}

bool wb_enter_if_alive(const wb_context *context, wb_visit *visit) {
    if (!wb_context_is_alive(context))
        return false;
    *visit = (wb_visit){.capture_mode = WB_CU_STREAM_CAPTURE_MODE_RELAXED};
    visit->pushed =
        !is_current(context) && wb_cuda.cuCtxPushCurrent(context->handle) == WB_CU_SUCCESS;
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
