#include "gpu/cuda/peer.h"

#include "gpu/cuda/driver.h"
#include "gpu/cuda/visit.h"

/* Null if the context is gone. */
static void *handle_of(wb_context *context) {
    wb_visit visit;
    void *handle = NULL;
    if (wb_enter(context, &visit) == WINGBEAT_OK)
        wb_leave(&visit, WB_CUDA(cuCtxGetCurrent, &handle));
    return handle;
}

bool wb_peer_connect(wb_context *context, wb_context *peer) {
    if (context == peer)
        return true;
    void *handle = handle_of(peer);
    wb_visit visit;
    if (!handle || wb_enter_relaxed(context, &visit) != WINGBEAT_OK)
        return false;
    const int result = wb_cuda.cuCtxEnablePeerAccess(handle, 0);
    wb_leave(&visit, WINGBEAT_OK);
    return result == WB_CU_SUCCESS || result == WB_CU_ERROR_PEER_ACCESS_ALREADY_ENABLED;
}

/* The default streams belong to whichever context is current, and so to all. */
bool wb_stream_belongs(wb_context *context, wingbeat_stream stream) {
    wb_visit visit;
    if (wb_enter(context, &visit) != WINGBEAT_OK)
        return false;
    void *owner;
    const bool belongs =
        wb_cuda.cuStreamGetCtx(stream, &owner) == WB_CU_SUCCESS && owner == handle_of(context);
    wb_leave(&visit, WINGBEAT_OK);
    return belongs;
}

wingbeat_status wb_event_create(wb_context *context, void **event) {
    wb_visit visit;
    WB_TRY(wb_enter_relaxed(context, &visit));
    return wb_leave(&visit, WB_CUDA(cuEventCreate, event, WB_CU_EVENT_DISABLE_TIMING));
}

void wb_event_destroy(wb_context *context, void *event) {
    wb_visit visit;
    if (event && wb_enter_if_alive(context, &visit)) {
        wb_cuda.cuEventDestroy(event);
        wb_leave(&visit, WINGBEAT_OK);
    }
}

wingbeat_status wb_event_record(wb_context *context, void *event, wingbeat_stream stream) {
    wb_visit visit;
    WB_TRY(wb_enter(context, &visit));
    return wb_leave(&visit, WB_CUDA(cuEventRecord, event, stream));
}

wingbeat_status wb_event_await(wb_context *context, void *event, wingbeat_stream stream) {
    wb_visit visit;
    WB_TRY(wb_enter(context, &visit));
    return wb_leave(&visit, WB_CUDA(cuStreamWaitEvent, stream, event, 0));
}

wingbeat_status wb_pinned_alloc(wb_context *context, size_t bytes, void **pointer) {
    wb_visit visit;
    WB_TRY(wb_enter_relaxed(context, &visit));
    return wb_leave(&visit, WB_CUDA(cuMemHostAlloc, pointer, bytes, 0));
}

void wb_pinned_free(wb_context *context, void *pointer) {
    wb_visit visit;
    if (pointer && wb_enter_if_alive(context, &visit)) {
        wb_cuda.cuMemFreeHost(pointer);
        wb_leave(&visit, WINGBEAT_OK);
    }
}

static wb_cu_copy_side side_of(wb_pitched memory) {
    return (wb_cu_copy_side){.memory_type = WB_CU_MEMORYTYPE_UNIFIED,
                             .device = memory.data,
                             .pitch = memory.pitch,
                             .height = memory.rows};
}

wingbeat_status wb_stream_copy_rows(wb_context *context, wb_pitched to, wb_pitched from,
                                    size_t width, size_t height, size_t depth,
                                    wingbeat_stream stream) {
    const wb_cu_copy copy = {side_of(from), side_of(to), width, height, depth};
    wb_visit visit;
    WB_TRY(wb_enter_relaxed(context, &visit));
    return wb_leave(&visit, WB_CUDA(cuMemcpy3DAsync, &copy, stream));
}
