#include "gpu/cuda/stream.h"

#include "gpu/cuda/driver.h"
#include "gpu/cuda/visit.h"

/* Asking for the number of a stream that is being captured would end the capture. */
static wingbeat_status identify(wingbeat_stream stream, bool numbered,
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

wingbeat_status wb_stream_identify(wb_context *context, wingbeat_stream stream, bool numbered,
                                   wb_stream_identity *identity) {
    *identity = (wb_stream_identity){.stream = (uintptr_t)stream};
    if (!stream && !numbered) /* the default stream cannot be captured */
        return WINGBEAT_OK;
    wb_visit visit;
    WB_TRY(numbered ? wb_enter_relaxed(context, &visit) : wb_enter(context, &visit));
    return wb_leave(&visit, identify(stream, numbered, identity));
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

wingbeat_status wb_graph_watch(wb_context *context, void *graph, atomic_bool *alive) {
    wb_visit visit;
    WB_TRY(wb_enter_relaxed(context, &visit));
    return wb_leave(&visit, watch(graph, alive));
}
