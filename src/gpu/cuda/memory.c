/* Memory, and copies. */
#include "gpu/cuda/backend.h"
#include "gpu/cuda/context.h"
#include "gpu/cuda/driver.h"

wingbeat_location wb_cuda_locate(const void *pointer) {
    unsigned type = 0, managed = 0;
    int attributes[] = {WB_CU_POINTER_ATTRIBUTE_MEMORY_TYPE, WB_CU_POINTER_ATTRIBUTE_IS_MANAGED};
    void *values[] = {&type, &managed};
    if (!wb_cuda_is_open() ||
        wb_cuda.cuPointerGetAttributes(2, attributes, values, pointer) != WB_CU_SUCCESS || !type)
        return WINGBEAT_LOCATION_HOST;
    return type == WB_CU_MEMORYTYPE_DEVICE && !managed ? WINGBEAT_LOCATION_DEVICE
                                                       : WINGBEAT_LOCATION_SHARED;
}

static wingbeat_status allocate(wb_device *device, size_t bytes, void **pointer) {
    wb_visit visit;
    WB_TRY(wb_enter_to_make(device, &visit));
    const int result = wb_cuda.cuMemAlloc(pointer, bytes);
    wb_leave(&visit, WINGBEAT_OK);
    if (result == WB_CU_ERROR_OUT_OF_MEMORY)
        return wb_fail(WINGBEAT_ERROR_MEMORY, "GPU %d has no room for %zu bytes", device->ordinal,
                       bytes);
    return wb_cuda_status(result, "cuMemAlloc");
}

static void release(wb_device *device, void *pointer) {
    wb_visit visit;
    if (wb_enter_if_alive(device, &visit)) {
        wb_cuda.cuMemFree(pointer);
        wb_leave(&visit, WINGBEAT_OK);
    }
}

static wingbeat_status allocate_pinned(wb_device *device, size_t bytes, void **pointer) {
    wb_visit visit;
    WB_TRY(wb_enter_to_make(device, &visit));
    return wb_leave(&visit, WB_CUDA(cuMemHostAlloc, pointer, bytes, 0));
}

static void release_pinned(wb_device *device, void *pointer) {
    wb_visit visit;
    if (wb_enter_if_alive(device, &visit)) {
        wb_cuda.cuMemFreeHost(pointer);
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

static wingbeat_status upload(wb_device *device, void *to, const void *from, size_t bytes) {
    wb_visit visit;
    WB_TRY(wb_enter_to_make(device, &visit));
    return wb_leave(&visit, copy_aside(to, from, bytes));
}

static wingbeat_status copy(wb_device *device, void *to, const void *from, size_t bytes,
                            wingbeat_stream stream) {
    wb_visit visit;
    WB_TRY(wb_enter_relaxed(device, &visit));
    return wb_leave(&visit, WB_CUDA(cuMemcpyAsync, to, from, bytes, stream));
}

static wb_cu_copy_side side_of(wb_pitched memory) {
    return (wb_cu_copy_side){.memory_type = WB_CU_MEMORYTYPE_UNIFIED,
                             .device = memory.data,
                             .pitch = memory.pitch,
                             .height = memory.rows};
}

static wingbeat_status copy_rows(wb_device *device, wb_pitched to, wb_pitched from,
                                 wb_extent extent, wingbeat_stream stream) {
    const wb_cu_copy rows = {side_of(from), side_of(to), extent.row_bytes, extent.rows,
                             extent.planes};
    wb_visit visit;
    WB_TRY(wb_enter_relaxed(device, &visit));
    return wb_leave(&visit, WB_CUDA(cuMemcpy3DAsync, &rows, stream));
}

static bool connect(wb_device *device, wb_device *peer) {
    wb_visit visit;
    if (!wb_context_is_alive(peer) || wb_enter_to_make(device, &visit) != WINGBEAT_OK)
        return false;
    const int result = wb_cuda.cuCtxEnablePeerAccess(wb_context_handle(peer), 0);
    wb_leave(&visit, WINGBEAT_OK);
    return result == WB_CU_SUCCESS || result == WB_CU_ERROR_PEER_ACCESS_ALREADY_ENABLED;
}

const wb_memory_calls wb_cuda_memory = {.location = WINGBEAT_LOCATION_DEVICE,
                                        .allocate = allocate,
                                        .release = release,
                                        .allocate_pinned = allocate_pinned,
                                        .release_pinned = release_pinned,
                                        .upload = upload,
                                        .copy = copy,
                                        .copy_rows = copy_rows,
                                        .connect = connect};
