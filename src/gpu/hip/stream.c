/* Streams, their captures, and the events between them. */
#include "base/arith.h"
#include "gpu/hip/backend.h"
#include "gpu/hip/device.h"
#include "gpu/hip/runtime.h"

#include <stdlib.h>
#include <string.h>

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

/* A graph that will not take the object counts as alive for good. So does any before ROCm 6.3,
 * where a graph lets go of its objects when it is destroyed, though it may still be running. */
static wingbeat_status watch_graph(wb_device *device, void *graph, atomic_bool *alive) {
    void *object;
    int result;
    (void)device;
    if (wb_hip_version() < 60300000) {
        atomic_store(alive, true);
        return WINGBEAT_OK;
    }
    WB_TRY(WB_HIP(hipUserObjectCreate, &object, (void *)alive, note_end, 1,
                  WB_HIP_USER_OBJECT_NO_DESTRUCTOR_SYNC));
    atomic_store(alive, true);
    WB_HIP_ASK(result, hipGraphRetainUserObject, graph, object, 1, WB_HIP_GRAPH_USER_OBJECT_MOVE);
    return WINGBEAT_OK;
}

/* ---- Events ---------------------------------------------------------------------------------- */

/* In a capture, HIP makes a forked stream the child of each stream whose event it waits for, and
 * hipStreamEndCapture recurses over the children. Streams that wait for each other, or one that
 * waits for itself, would overflow the stack there. So an event also remembers the nodes that it
 * follows, and a stream that is in the same capture already is made to depend on those. */
typedef struct last_nodes {
    bool captured;
    uint64_t capture;
    void *const *nodes; /* the runtime's, until the next call on the stream */
    size_t count;
} last_nodes;

typedef struct hip_event {
    void *handle;
    last_nodes follows; /* with nodes of its own */
} hip_event;

static wingbeat_status find_last_nodes(wingbeat_stream stream, last_nodes *last) {
    int status = WB_HIP_STREAM_CAPTURE_STATUS_NONE;
    *last = (last_nodes){0};
    if (!is_default(stream))
        WB_TRY(WB_HIP(hipStreamGetCaptureInfo_v2, stream, &status, &last->capture, NULL,
                      &last->nodes, &last->count));
    last->captured = status == WB_HIP_STREAM_CAPTURE_STATUS_ACTIVE;
    return WINGBEAT_OK;
}

static wingbeat_status record(hip_event *event, wingbeat_stream stream) {
    last_nodes last;
    WB_TRY(WB_HIP(hipEventRecord, event->handle, stream));
    WB_TRY(find_last_nodes(stream, &last));
    void **copy = NULL;
    if (last.count > 0) {
        if (!(copy = wb_allocate(last.count, sizeof *copy)))
            return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room to record an event");
        memcpy(copy, last.nodes, last.count * sizeof *copy);
    }
    free((void *)event->follows.nodes);
    event->follows = last;
    event->follows.nodes = copy;
    return WINGBEAT_OK;
}

/* Some versions would add a node twice, and then refuse the edge. */
static wingbeat_status depend_on(void *node, wingbeat_stream stream) {
    last_nodes last;
    WB_TRY(find_last_nodes(stream, &last));
    for (size_t i = 0; i < last.count; i++)
        if (last.nodes[i] == node)
            return WINGBEAT_OK;
    return WB_HIP(hipStreamUpdateCaptureDependencies, stream, &node, 1,
                  WB_HIP_STREAM_ADD_CAPTURE_DEPENDENCIES);
}

static wingbeat_status await(const hip_event *event, wingbeat_stream stream) {
    last_nodes last = {0};
    if (event->follows.captured)
        WB_TRY(find_last_nodes(stream, &last));
    if (!last.captured || last.capture != event->follows.capture)
        return WB_HIP(hipStreamWaitEvent, stream, event->handle, 0);
    for (size_t i = 0; i < event->follows.count; i++)
        WB_TRY(depend_on(event->follows.nodes[i], stream));
    return WINGBEAT_OK;
}

static wingbeat_status create_event(wb_device *device, void **created) {
    hip_event *event = wb_allocate(1, sizeof *event);
    if (!event)
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for an event");
    wb_hip_visit visit;
    wingbeat_status status = wb_hip_enter_relaxed(device, &visit);
    if (status == WINGBEAT_OK)
        status = wb_hip_leave(
            &visit, WB_HIP(hipEventCreateWithFlags, &event->handle, WB_HIP_EVENT_DISABLE_TIMING));
    if (status == WINGBEAT_OK)
        *created = event;
    else
        free(event);
    return status;
}

static void destroy_event(wb_device *device, void *created) {
    hip_event *event = created;
    if (!event)
        return;
    wb_hip_give_back(device, wb_hip.hipEventDestroy, event->handle);
    free((void *)event->follows.nodes);
    free(event);
}

static wingbeat_status record_event(wb_device *device, void *event, wingbeat_stream stream) {
    wb_hip_visit visit;
    WB_TRY(wb_hip_enter(device, &visit));
    return wb_hip_leave(&visit, record(event, stream));
}

static wingbeat_status await_event(wb_device *device, void *event, wingbeat_stream stream) {
    wb_hip_visit visit;
    WB_TRY(wb_hip_enter(device, &visit));
    return wb_hip_leave(&visit, await(event, stream));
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
