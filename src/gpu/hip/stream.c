/* Streams, their captures, and the events between them. */
#include "gpu/hip/backend.h"
#include "gpu/hip/device.h"
#include "gpu/hip/runtime.h"

/* Asking first is what lets the capture survive: a refused wait would end it. */
static wingbeat_status wait_unless_captured(wingbeat_stream stream) {
    int capture = WB_HIP_STREAM_CAPTURE_STATUS_NONE, result;
    WB_HIP_ASK(result, hipStreamIsCapturing, stream, &capture);
    if (result == WB_HIP_ERROR_STREAM_CAPTURE_IMPLICIT ||
        capture != WB_HIP_STREAM_CAPTURE_STATUS_NONE)
        return wb_refuse_to_wait();
    WB_TRY(wb_hip_status(result, "hipStreamIsCapturing"));
    return WB_HIP(hipStreamSynchronize, stream);
}

static wingbeat_status wait_for(wb_device *device, wingbeat_stream stream) {
    wb_hip_visit visit;
    WB_TRY(wb_hip_enter_relaxed(device, &visit));
    return wb_hip_leave(&visit, wait_unless_captured(stream));
}

wingbeat_status wb_hip_await_access(const void *pointer, wingbeat_stream stream) {
    int ordinal, reaches = 0, result;
    if (!wb_hip_is_running() || WB_HIP_ASK(result, hipGetDevice, &ordinal) != WB_HIP_SUCCESS)
        return WINGBEAT_OK;
    WB_HIP_ASK(result, hipDeviceGetAttribute, &reaches, WB_HIP_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS,
               ordinal);
    if (!reaches && wb_hip_locate(pointer) == WINGBEAT_LOCATION_HOST)
        return WINGBEAT_OK;
    wb_hip_visit visit = {0};
    WB_TRY(wb_hip_relax(&visit));
    return wb_hip_leave(&visit, wait_unless_captured(stream));
}

static bool is_default(wingbeat_stream stream) { return !stream || stream == WB_HIP_STREAM_LEGACY; }

/* The default streams belong to whichever GPU is current, and so to all. */
static bool owns(wb_device *device, wingbeat_stream stream) {
    int owner, result;
    return is_default(stream) || stream == WB_HIP_STREAM_PER_THREAD ||
           (WB_HIP_ASK(result, hipStreamGetDevice, stream, &owner) == WB_HIP_SUCCESS &&
            owner == device->ordinal);
}

static wingbeat_status with_current(wb_device *device, void (*function)(void *), void *argument) {
    wb_hip_visit visit;
    WB_TRY(wb_hip_enter(device, &visit));
    function(argument);
    return wb_hip_leave(&visit, WINGBEAT_OK);
}

/* ---- Captures -------------------------------------------------------------------------------- */

/* Destroying a stream waits for its work, so its handle will do for its number. */
static wingbeat_status identify(wb_device *device, wingbeat_stream stream, bool numbered,
                                wb_stream_identity *identity) {
    static _Thread_local char of_this_thread;
    (void)numbered;
    *identity = (wb_stream_identity){0};
    if (is_default(stream)) /* it cannot be captured */
        return WINGBEAT_OK;
    identity->stream = (uintptr_t)(stream == WB_HIP_STREAM_PER_THREAD ? &of_this_thread : stream);
    int capture;
    uint64_t id;
    void *graph;
    wb_hip_visit visit;
    WB_TRY(wb_hip_enter(device, &visit));
    WB_TRY(wb_hip_leave(
        &visit, WB_HIP(hipStreamGetCaptureInfo_v2, stream, &capture, &id, &graph, NULL, NULL)));
    if (capture == WB_HIP_STREAM_CAPTURE_STATUS_ACTIVE)
        *identity = (wb_stream_identity){identity->stream, id, graph};
    else if (capture != WB_HIP_STREAM_CAPTURE_STATUS_NONE)
        return wb_fail(WINGBEAT_ERROR_DRIVER, "stream is in a capture that has already failed");
    return WINGBEAT_OK;
}

static void note_end(void *alive) { atomic_store((atomic_bool *)alive, false); }

/* A graph that will not take the object counts as alive for good. */
static wingbeat_status watch_graph(wb_device *device, void *graph, atomic_bool *alive) {
    void *object;
    int result;
    (void)device;
    WB_TRY(WB_HIP(hipUserObjectCreate, &object, (void *)alive, note_end, 1,
                  WB_HIP_USER_OBJECT_NO_DESTRUCTOR_SYNC));
    atomic_store(alive, true);
    WB_HIP_ASK(result, hipGraphRetainUserObject, graph, object, 1, WB_HIP_GRAPH_USER_OBJECT_MOVE);
    return WINGBEAT_OK;
}

/* ---- Events ---------------------------------------------------------------------------------- */

static wingbeat_status create_event(wb_device *device, void **event) {
    wb_hip_visit visit;
    WB_TRY(wb_hip_enter_relaxed(device, &visit));
    return wb_hip_leave(&visit,
                        WB_HIP(hipEventCreateWithFlags, event, WB_HIP_EVENT_DISABLE_TIMING));
}

static void destroy_event(wb_device *device, void *event) {
    wb_hip_give_back(device, wb_hip.hipEventDestroy, event);
}

static wingbeat_status record_event(wb_device *device, void *event, wingbeat_stream stream) {
    wb_hip_visit visit;
    WB_TRY(wb_hip_enter(device, &visit));
    return wb_hip_leave(&visit, WB_HIP(hipEventRecord, event, stream));
}

static wingbeat_status await_event(wb_device *device, void *event, wingbeat_stream stream) {
    wb_hip_visit visit;
    WB_TRY(wb_hip_enter(device, &visit));
    return wb_hip_leave(&visit, WB_HIP(hipStreamWaitEvent, stream, event, 0));
}

const wb_stream_calls wb_hip_streams = {.wait = wait_for,
                                        .owns = owns,
                                        .identify = identify,
                                        .watch_graph = watch_graph,
                                        .create_event = create_event,
                                        .destroy_event = destroy_event,
                                        .record_event = record_event,
                                        .await_event = await_event,
                                        .with_current = with_current};
