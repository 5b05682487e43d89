/* Memory, and copies. */
#include "gpu/hip/backend.h"
#include "gpu/hip/device.h"
#include "gpu/hip/runtime.h"

/* Some versions fail for an address that they do not know, and others call it unregistered. */
wingbeat_location wb_hip_locate(const void *pointer) {
    wb_hip_pointer found = {0};
    int result;
    if (!pointer || !wb_hip_is_running() ||
        WB_HIP_ASK(result, hipPointerGetAttributes, &found, pointer) != WB_HIP_SUCCESS)
        return WINGBEAT_LOCATION_HOST;
    const int type = found.type + (wb_hip_major() < 6);
    if (type == WB_HIP_MEMORY_TYPE_UNREGISTERED)
        return WINGBEAT_LOCATION_HOST;
    return type == WB_HIP_MEMORY_TYPE_DEVICE && !found.is_managed ? WINGBEAT_LOCATION_DEVICE
                                                                  : WINGBEAT_LOCATION_SHARED;
}

static wingbeat_status allocate(wb_device *device, size_t bytes, void **pointer) {
    wb_hip_visit visit;
    WB_TRY(wb_hip_enter_relaxed(device, &visit));
    const wingbeat_status status = wb_hip_leave(&visit, WB_HIP(hipMalloc, pointer, bytes));
    if (status == WINGBEAT_ERROR_MEMORY)
        return wb_fail(status, "AMD GPU %d has no room for %zu bytes", device->ordinal, bytes);
    return status;
}

static void release(wb_device *device, void *pointer) {
    wb_hip_give_back(device, wb_hip.hipFree, pointer);
}

static wingbeat_status allocate_pinned(wb_device *device, size_t bytes, void **pointer) {
    wb_hip_visit visit;
    WB_TRY(wb_hip_enter_relaxed(device, &visit));
    return wb_hip_leave(&visit, WB_HIP(hipHostMalloc, pointer, bytes, 0));
}

static void release_pinned(wb_device *device, void *pointer) {
    wb_hip_give_back(device, wb_hip.hipHostFree, pointer);
}

static wingbeat_status queue_copy(void *to, const void *from, size_t bytes, void *stream) {
    return WB_HIP(hipMemcpyAsync, to, from, bytes, WB_HIP_MEMCPY_DEFAULT, stream);
}

static wingbeat_status copy(wb_device *device, void *to, const void *from, size_t bytes,
                            wingbeat_stream stream) {
    wb_hip_visit visit;
    WB_TRY(wb_hip_enter_relaxed(device, &visit));
    return wb_hip_leave(&visit, queue_copy(to, from, bytes, stream));
}

/* On a stream of its own, since the default one would wait for the caller's work. */
static wingbeat_status upload(wb_device *device, void *to, const void *from, size_t bytes) {
    wb_hip_visit visit;
    void *aside;
    WB_TRY(wb_hip_enter_relaxed(device, &visit));
    wingbeat_status status = WB_HIP(hipStreamCreateWithFlags, &aside, WB_HIP_STREAM_NON_BLOCKING);
    if (status != WINGBEAT_OK)
        return wb_hip_leave(&visit, status);
    status = queue_copy(to, from, bytes, aside);
    if (status == WINGBEAT_OK)
        status = WB_HIP(hipStreamSynchronize, aside);
    wb_hip.hipStreamDestroy(aside);
    return wb_hip_leave(&visit, status);
}

static wingbeat_status copy_rows(wb_device *device, wb_pitched to, wb_pitched from,
                                 wb_extent extent, wingbeat_stream stream) {
    wb_hip_visit visit;
    WB_TRY(wb_hip_enter_relaxed(device, &visit));
    wingbeat_status status = WINGBEAT_OK;
    for (size_t plane = 0; plane < extent.planes && status == WINGBEAT_OK; plane++)
        status = WB_HIP(hipMemcpy2DAsync, (char *)to.data + plane * to.rows * to.pitch, to.pitch,
                        (const char *)from.data + plane * from.rows * from.pitch, from.pitch,
                        extent.row_bytes, extent.rows, WB_HIP_MEMCPY_DEFAULT, stream);
    return wb_hip_leave(&visit, status);
}

static bool connect(wb_device *device, wb_device *peer) {
    wb_hip_visit visit;
    int can = 0, result;
    WB_HIP_ASK(result, hipDeviceCanAccessPeer, &can, device->ordinal, peer->ordinal);
    if (!can || wb_hip_enter_relaxed(device, &visit) != WINGBEAT_OK)
        return false;
    WB_HIP_ASK(result, hipDeviceEnablePeerAccess, peer->ordinal, 0);
    wb_hip_leave(&visit, WINGBEAT_OK);
    return result == WB_HIP_SUCCESS || result == WB_HIP_ERROR_PEER_ACCESS_ALREADY_ENABLED;
}

const wb_memory_calls wb_hip_memory = {.location = WINGBEAT_LOCATION_DEVICE,
                                       .allocate = allocate,
                                       .release = release,
                                       .allocate_pinned = allocate_pinned,
                                       .release_pinned = release_pinned,
                                       .upload = upload,
                                       .copy = copy,
                                       .copy_rows = copy_rows,
                                       .connect = connect};
