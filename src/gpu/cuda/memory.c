/* Device memory, and the work on streams that is not a kernel. */
#include "gpu/cuda/driver.h"
#include "gpu/cuda/visit.h"

wingbeat_status wb_device_alloc(wb_context *context, size_t bytes, void **pointer) {
    *pointer = NULL;
    wb_visit visit;
    WB_TRY(wb_enter_relaxed(context, &visit));
    const int result = bytes ? wb_cuda.cuMemAlloc(pointer, bytes) : WB_CU_SUCCESS;
    wb_leave(&visit, WINGBEAT_OK);
    if (result == WB_CU_ERROR_OUT_OF_MEMORY)
        return wb_fail(WINGBEAT_ERROR_MEMORY, "GPU %d has no room for %zu bytes",
                       wb_context_ordinal(context), bytes);
    return wb_driver_status(result, "cuMemAlloc");
}

void wb_device_free(wb_context *context, void *pointer) {
    wb_visit visit;
    if (pointer && wb_enter_if_alive(context, &visit)) {
        wb_cuda.cuMemFree(pointer);
        wb_leave(&visit, WINGBEAT_OK);
    }
}

/* A plain cuMemcpy would join the default stream, and so wait for the caller's work. */
static wingbeat_status copy_aside(void *to, const void *from, size_t bytes) {
    void *stream;
    WB_TRY(WB_CUDA(cuStreamCreate, &stream, WB_CU_STREAM_NON_BLOCKING));
    wingbeat_status status = WB_CUDA(cuMemcpyAsync, to, from, bytes, stream);
    if (status == WINGBEAT_OK)
        status = WB_CUDA(cuStreamSynchronize, stream);
    wb_cuda.cuStreamDestroy(stream);
    return status;
}

wingbeat_status wb_device_upload(wb_context *context, void *to, const void *from, size_t bytes) {
    wb_visit visit;
    WB_TRY(wb_enter_relaxed(context, &visit));
    return wb_leave(&visit, copy_aside(to, from, bytes));
}

wingbeat_status wb_stream_copy(wb_context *context, void *to, const void *from, size_t bytes,
                               wingbeat_stream stream) {
    wb_visit visit;
    WB_TRY(wb_enter_relaxed(context, &visit));
    return wb_leave(&visit, WB_CUDA(cuMemcpyAsync, to, from, bytes, stream));
}

wingbeat_status wb_stream_clear(wb_context *context, void *words, size_t count,
                                wingbeat_stream stream) {
    wb_visit visit;
    WB_TRY(wb_enter(context, &visit));
    return wb_leave(&visit, WB_CUDA(cuMemsetD32Async, words, 0, count, stream));
}

/* Asking first is what lets the capture survive: a refused wait would end it. */
static wingbeat_status wait_unless_captured(wingbeat_stream stream) {
    int capture = WB_CU_STREAM_CAPTURE_STATUS_NONE;
    const int result = wb_cuda.cuStreamIsCapturing(stream, &capture);
    if (result == WB_CU_ERROR_STREAM_CAPTURE_IMPLICIT ||
        capture != WB_CU_STREAM_CAPTURE_STATUS_NONE)
        return wb_fail(WINGBEAT_ERROR_UNSUPPORTED,
                       "stream cannot be waited for while a graph is being captured from it");
    WB_TRY(wb_driver_status(result, "cuStreamIsCapturing"));
    return WB_CUDA(cuStreamSynchronize, stream);
}

wingbeat_status wb_stream_wait(wb_context *context, wingbeat_stream stream) {
    wb_visit visit;
    WB_TRY(wb_enter_relaxed(context, &visit));
    return wb_leave(&visit, wait_unless_captured(stream));
}
