/* Streams, their captures, and the events between them. */
#include "gpu/cuda/backend.h"
#include "gpu/cuda/context.h"
#include "gpu/cuda/driver.h"

/* Asking first is what lets the capture survive: a refused wait would end it. */
static wingbeat_status wait_unless_captured(wingbeat_stream stream) {
    int capture = WB_CU_STREAM_CAPTURE_STATUS_NONE;
    const int result = wb_cuda.cuStreamIsCapturing(stream, &capture);
    if (result == WB_CU_ERROR_STREAM_CAPTURE_IMPLICIT ||
        capture != WB_CU_STREAM_CAPTURE_STATUS_NONE)
        return wb_refuse_to_wait();
    WB_TRY(wb_cuda_status(result, "cuStreamIsCapturing"));
    return WB_CUDA(cuStreamSynchronize, stream);
}

static wingbeat_status wait_for(wb_device *device, wingbeat_stream stream) {
    wb_visit visit;
    WB_TRY(wb_enter_relaxed(device, &visit));
    return wb_leave(&visit, wait_unless_captured(stream));
}

static bool current_reaches_pageable(void) {
    int ordinal, reaches;
    return wb_cuda.cuCtxGetDevice(&ordinal) == WB_CU_SUCCESS &&
           wb_cuda.cuDeviceGetAttribute(&reaches, WB_CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS,
                                        ordinal) == WB_CU_SUCCESS &&
           reaches;
}

/* A thread with no context has no default stream, and takes that of the memory's context. */
wingbeat_status wb_cuda_await_access(const void *pointer, wingbeat_stream stream) {
    void *current = NULL, *owner = NULL;
    if (!wb_cuda_is_open() || wb_cuda.cuCtxGetCurrent(&current) != WB_CU_SUCCESS)
        return WINGBEAT_OK;
    if (wb_cuda_locate(pointer) == WINGBEAT_LOCATION_HOST &&
        !(current && current_reaches_pageable()))
        return WINGBEAT_OK;
    if (!current)
        WB_TRY(WB_CUDA(cuPointerGetAttributes, 1, (int[]){WB_CU_POINTER_ATTRIBUTE_CONTEXT},
                       (void *[]){&owner}, pointer));
    wb_visit visit;
    WB_TRY(wb_enter_handle(owner, &visit));
    return wb_leave(&visit, wait_unless_captured(stream));
}

/* The default streams belong to whichever context is current, and so to all. */
static bool owns(wb_device *device, wingbeat_stream stream) {
    wb_visit visit;
    if (wb_enter(device, &visit) != WINGBEAT_OK)
        return false;
    void *owner, *current;
    const bool belongs = wb_cuda.cuStreamGetCtx(stream, &owner) == WB_CU_SUCCESS &&
                         wb_cuda.cuCtxGetCurrent(&current) == WB_CU_SUCCESS && owner == current;
    wb_leave(&visit, WINGBEAT_OK);
    return belongs;
}

static wingbeat_status with_current(wb_device *device, void (*function)(void *), void *argument) {
    wb_visit visit;
    WB_TRY(wb_enter(device, &visit));
    function(argument);
    return wb_leave(&visit, WINGBEAT_OK);
}

/* ---- Captures -------------------------------------------------------------------------------- */

/* Asking for the number of a stream that is being captured would end the capture. */
static wingbeat_status ask_identity(wingbeat_stream stream, bool numbered,
                                    wb_stream_identity *identity) {
    int capture;
    WB_TRY(WB_CUDA(cuStreamGetCaptureInfo, stream, &capture, &identity->capture, &identity->graph,
                   NULL, NULL));
    if (capture == WB_CU_STREAM_CAPTURE_STATUS_ACTIVE)
        return WINGBEAT_OK;
    if (capture != WB_CU_STREAM_CAPTURE_STATUS_NONE)
        return wb_fail(WINGBEAT_ERROR_DRIVER, "stream is in a capture that has already failed");
    unsigned long long id = 0;
    if (numbered)
        WB_TRY(WB_CUDA(cuStreamGetId, stream, &id));
    *identity = (wb_stream_identity){.stream = id};
    return WINGBEAT_OK;
}

static wingbeat_status identify(wb_device *device, wingbeat_stream stream, bool numbered,
                                wb_stream_identity *identity) {
    *identity = (wb_stream_identity){.stream = (uintptr_t)stream};
    if (!stream && !numbered) /* the default stream cannot be captured */
        return WINGBEAT_OK;
    wb_visit visit;
    WB_TRY(numbered ? wb_enter_relaxed(device, &visit) : wb_enter(device, &visit));
    return wb_leave(&visit, ask_identity(stream, numbered, identity));
}

static void note_end(void *alive) { atomic_store((atomic_bool *)alive, false); }

/* A graph that will not take the object, as one inside another may not, counts as alive for good.
 */
static wingbeat_status watch(void *graph, atomic_bool *alive) {
    void *object;
    WB_TRY(WB_CUDA(cuUserObjectCreate, &object, (void *)alive, note_end, 1,
                   WB_CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
    atomic_store(alive, true);
    wb_cuda.cuGraphRetainUserObject(graph, object, 1, WB_CU_GRAPH_USER_OBJECT_MOVE);
    return WINGBEAT_OK;
}

static wingbeat_status watch_graph(wb_device *device, void *graph, atomic_bool *alive) {
    wb_visit visit;
    WB_TRY(wb_enter_to_make(device, &visit));
    return wb_leave(&visit, watch(graph, alive));
}

static wingbeat_status create(wb_device *device, wingbeat_stream *stream) {
    wb_visit visit;
    WB_TRY(wb_enter_relaxed(device, &visit));
    return wb_leave(&visit, WB_CUDA(cuStreamCreate, stream, WB_CU_STREAM_NON_BLOCKING));
}

static void destroy(wb_device *device, wingbeat_stream stream) {
    wb_visit visit;
    if (wb_enter_if_alive(device, &visit)) {
        wb_cuda.cuStreamDestroy(stream);
        wb_leave(&visit, WINGBEAT_OK);
    }
}

/* ---- Events ---------------------------------------------------------------------------------- */

static wingbeat_status create_event(wb_device *device, void **event) {
    wb_visit visit;
    WB_TRY(wb_enter_to_make(device, &visit));
    return wb_leave(&visit, WB_CUDA(cuEventCreate, event, WB_CU_EVENT_DISABLE_TIMING));
}

static void destroy_event(wb_device *device, void *event) {
    wb_visit visit;
    if (event && wb_enter_if_alive(device, &visit)) {
        wb_cuda.cuEventDestroy(event);
        wb_leave(&visit, WINGBEAT_OK);
    }
}

static wingbeat_status record_event(wb_device *device, void *event, wingbeat_stream stream) {
    wb_visit visit;
    WB_TRY(wb_enter(device, &visit));
    return wb_leave(&visit, WB_CUDA(cuEventRecord, event, stream));
}

static wingbeat_status await_event(wb_device *device, void *event, wingbeat_stream stream) {
    wb_visit visit;
    WB_TRY(wb_enter(device, &visit));
    return wb_leave(&visit, WB_CUDA(cuStreamWaitEvent, stream, event, 0));
}

const wb_stream_calls wb_cuda_streams = {.wait = wait_for,
                                         .owns = owns,
                                         .identify = identify,
                                         .watch_graph = watch_graph,
                                         .create = create,
                                         .destroy = destroy,
                                         .create_event = create_event,
                                         .destroy_event = destroy_event,
                                         .record_event = record_event,
                                         .await_event = await_event,
                                         .with_current = with_current};
