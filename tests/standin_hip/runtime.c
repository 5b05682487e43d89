/* HIP's calls, as those of the CUDA stand-in on each GPU's primary context. The two number their
 * errors alike. Where versions of HIP differ, this does what is harder on its caller. */
#include "gpu/hip/machine.h"
#include "inside.h"
#include "standin/queue.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_VERSION = 70100000, MEMORY_TYPE_MANAGED = 3 };

const char models_variable[] = "STANDIN_HIP_GPUS", default_model[] = "gfx942";

#define MODEL(name, memory, architecture, wave, units, most_threads, shared, l2, clock,            \
              memory_clock, bus)                                                                   \
    {#name,                                                                                        \
     memory,                                                                                       \
     {.warp = (wave),                                                                              \
      .processors = (units),                                                                       \
      .threads = (most_threads),                                                                   \
      .block_shared_bytes = (shared),                                                              \
      .l2_bytes = (l2),                                                                            \
      .kilohertz = (clock),                                                                        \
      .memory_kilohertz = (memory_clock),                                                          \
      .bus_bits = (bus)},                                                                          \
     0},

/* gfx906 and gfx1030 are shrunk, so that small transforms take the routes of large ones. The
 * compiler does not know gfx1250. */
const model models[] = {
    /* clang-format off */
    WB_HIP_MACHINES(MODEL)
    MODEL(gfx906, 4, 0x906, 64, 2, 2048, 8 << 10, 128 << 10, 1700000, 1000000, 32)
    MODEL(gfx1030, 4, 0x1030, 32, 1, 2048, 8 << 10, 128 << 10, 1700000, 1000000, 4)
    MODEL(gfx1250, 4, 0x1250, 32, 48, 2048, 64 << 10, 6 << 20, 2300000, 1250000, 384)
    {0},
    /* clang-format on */
};

_Thread_local int begun;
static _Thread_local int current_device, last_error;
static bool has_started;

int runtime_version(void) {
    const char *text = getenv("STANDIN_HIP_VERSION");
    return text ? (int)strtol(text, NULL, 10) : DEFAULT_VERSION;
}

int begin_call(void) {
    LOCK();
    void *primary;
    has_started = true;
    if (device_count == 0)
        TRY(cuInit(0));
    if (!devices[current_device].primary.id)
        TRY(cuDevicePrimaryCtxRetain(&primary, current_device));
    return cuCtxSetCurrent(&devices[current_device].primary);
}

/* From ROCm 7, an error stays until the program takes it. */
int end_call(int result) {
    if (result != SUCCESS || runtime_version() < 70000000)
        last_error = result;
    return result;
}

int hsa_system_get_info(int attribute, void *value) {
    LOCK();
    (void)attribute;
    *(uint16_t *)value = 1;
    return has_started ? SUCCESS : WB_HSA_ERROR_NOT_INITIALIZED;
}

int hipPeekAtLastError(void) {
    begin_call();
    return last_error;
}

int hipGetLastError(void) {
    const int result = hipPeekAtLastError();
    last_error = SUCCESS;
    return result;
}

const char *hipGetErrorString(int result) {
    const char *name;
    return cuGetErrorName(result, &name) == SUCCESS ? name + strlen("CUDA_") : "unknown error";
}

int hipRuntimeGetVersion(int *found) {
    begin_call();
    *found = runtime_version();
    return end_call(SUCCESS);
}

/* ---- Devices --------------------------------------------------------------------------------- */

int hipGetDeviceCount(int *count) {
    *count = 0;
    return API(cuDeviceGetCount(count));
}

int hipGetDevice(int *ordinal) { return API(cuCtxGetDevice(ordinal)); }

int hipSetDevice(int ordinal) {
    const int result = API(ordinal >= 0 && ordinal < device_count ? SUCCESS : INVALID_DEVICE);
    current_device = result == SUCCESS ? ordinal : current_device;
    return result;
}

static int get_attribute(int *value, int attribute, int ordinal) {
    static const int pairs[][2] = {
        {WB_HIP_ATTRIBUTE_CLOCK_RATE, WB_CU_DEVICE_ATTRIBUTE_CLOCK_RATE},
        {WB_HIP_ATTRIBUTE_L2_CACHE_SIZE, WB_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE},
        {WB_HIP_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
         WB_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR},
        {WB_HIP_ATTRIBUTE_MEMORY_BUS_WIDTH, WB_CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH},
        {WB_HIP_ATTRIBUTE_MEMORY_CLOCK_RATE, WB_CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE},
        {WB_HIP_ATTRIBUTE_MULTIPROCESSOR_COUNT, WB_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
        {WB_HIP_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, WB_CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS},
        {WB_HIP_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK,
         WB_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN},
        {WB_HIP_ATTRIBUTE_WARP_SIZE, WB_CU_DEVICE_ATTRIBUTE_WARP_SIZE}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (pairs[i][0] == attribute)
            return cuDeviceGetAttribute(value, pairs[i][1], ordinal);
    return complain(INVALID_VALUE, "device attribute %d", attribute);
}

int hipDeviceGetAttribute(int *value, int attribute, int ordinal) {
    return API(get_attribute(value, attribute, ordinal));
}

static int get_properties(wb_hip_properties *properties, int ordinal) {
    memset(properties, 0xff, sizeof *properties);
    TRY(cuDeviceGetName(properties->name, sizeof properties->name, ordinal));
    snprintf(properties->target, sizeof properties->target, "%s%s", devices[ordinal].model->key,
             devices[ordinal].model->sheet.warp == 64 ? ":sramecc+:xnack-" : "");
    return cuDeviceTotalMem_v2(&properties->memory_bytes, ordinal);
}

int hipGetDevicePropertiesR0600(wb_hip_properties *properties, int ordinal) {
    return API(get_properties(properties, ordinal));
}

int hipDeviceCanAccessPeer(int *can, int ordinal, int peer) {
    return API(cuDeviceCanAccessPeer(can, ordinal, peer));
}

int hipDeviceEnablePeerAccess(int peer, unsigned flags) {
    return API(cuCtxEnablePeerAccess(&devices[peer].primary, flags));
}

int hipDeviceReset(void) { return API(cuDevicePrimaryCtxReset_v2(current_device)); }
int hipDeviceSynchronize(void) { return API(cuCtxSynchronize()); }

/* ---- Memory ---------------------------------------------------------------------------------- */

/* Kernels do not say which accesses write, so all memory counts as set, and starts as NaNs. */
static int allocate(void **pointer, size_t bytes) {
    TRY(cuMemAlloc_v2(pointer, bytes));
    memset(standin_expose(*pointer), 0xff, bytes);
    return SUCCESS;
}

int hipMalloc(void **pointer, size_t bytes) { return API(allocate(pointer, bytes)); }
int hipFree(void *pointer) { return API(cuMemFree_v2(pointer)); }
int hipHostFree(void *pointer) { return API(cuMemFreeHost(pointer)); }

int hipHostMalloc(void **pointer, size_t bytes, unsigned flags) {
    return API(cuMemHostAlloc(pointer, bytes, flags));
}

int hipMallocManaged(void **pointer, size_t bytes, unsigned flags) {
    return API(cuMemAllocManaged(pointer, bytes, flags));
}

static int describe_pointer(wb_hip_pointer *found, const void *pointer) {
    LOCK();
    const allocation *a = find_allocation((uintptr_t)pointer);
    if (!a)
        return INVALID_VALUE;
    const int type = a->managed  ? MEMORY_TYPE_MANAGED
                     : a->mapped ? WB_HIP_MEMORY_TYPE_HOST
                                 : WB_HIP_MEMORY_TYPE_DEVICE;
    *found = (wb_hip_pointer){type - (runtime_version() < 60000000), a->context->device,
                              .is_managed = a->managed};
    return SUCCESS;
}

int hipPointerGetAttributes(wb_hip_pointer *found, const void *pointer) {
    return API(describe_pointer(found, pointer));
}

/* Addresses come again only after a reset, and then the context has a new id. */
static int number_buffer(uint32_t *id, const void *pointer) {
    LOCK();
    const allocation *a = find_allocation((uintptr_t)pointer);
    if (a)
        *id = (uint32_t)(a->context->id << 24 ^ a->address >> 20);
    return a ? SUCCESS : INVALID_VALUE;
}

int hipPointerGetAttribute(void *value, int attribute, void *pointer) {
    return API(attribute == WB_HIP_POINTER_ATTRIBUTE_BUFFER_ID ? number_buffer(value, pointer)
                                                               : INVALID_VALUE);
}

int hipMemcpyAsync(void *to, const void *from, size_t bytes, int kind, void *on) {
    (void)kind;
    return API(cuMemcpyAsync(to, from, bytes, on));
}

int hipMemcpy(void *to, const void *from, size_t bytes, int kind) {
    (void)kind;
    return API(cuMemcpy(to, from, bytes));
}

int hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                     size_t height, int kind, void *on) {
    (void)kind;
    const wb_cu_copy copy = {
        {.memory_type = WB_CU_MEMORYTYPE_UNIFIED, .device = from, .pitch = from_pitch},
        {.memory_type = WB_CU_MEMORYTYPE_UNIFIED, .device = to, .pitch = to_pitch},
        width,
        height,
        1};
    return API(cuMemcpy3DAsync_v2(&copy, on));
}

int hipMemsetAsync(void *to, int value, size_t bytes, void *on) {
    const task t = {.kind = TASK_FILL,
                    .to = (uintptr_t)to,
                    .from = (uint8_t)value * 0x01010101U,
                    .bytes = bytes};
    LOCK();
    return API(submit(on, t));
}

/* ---- Streams, events and graphs -------------------------------------------------------------- */

static int destroy_stream(void *handle) {
    LOCK();
    stream *s;
    TRY(find_stream(handle, &s));
    drain(s);
    return cuStreamDestroy_v2(handle);
}

static int find_owner(void *handle, int *ordinal) {
    context *owner;
    TRY(cuStreamGetCtx(handle, (void **)&owner));
    *ordinal = owner->device;
    return SUCCESS;
}

/* It runs when it is queued, which the order of a stream allows once that has been drained. */
static int call_on_host(void *on, void (*function)(void *), void *data) {
    TRY(cuStreamSynchronize(on));
    function(data);
    return SUCCESS;
}

/* HIP makes a forked stream the child of each stream that it waits for, and ends a capture by
 * recursion over the children. A second wait may close a circle, and overflow the stack. */
static int wait_for_event(void *on, void *e, unsigned flags) {
    LOCK();
    stream *s;
    TRY(find_stream(on, &s));
    if (s->capture && s->branch != 0)
        return complain(INVALID_VALUE, "a stream that is already forked waits for an event");
    return cuStreamWaitEvent(on, e, flags);
}

/* Graphs have no nodes here, so an event stands for those that a stream has captured last. */
static int find_last_nodes(void *on, void *const **nodes, size_t *count) {
    enum { KEPT = 1024 };
    static event events[KEPT];
    static void *handles[KEPT];
    static size_t next;
    LOCK();
    const size_t i = next++ % KEPT;
    handles[i] = &events[i];
    *nodes = &handles[i];
    *count = 1;
    return cuEventRecord(handles[i], on);
}

static int describe_capture(void *on, int *status, uint64_t *id, void **graph, void *const **nodes,
                            size_t *count) {
    TRY(cuStreamGetCaptureInfo_v2(on, status, id, graph, NULL, NULL));
    return nodes && *status == WB_HIP_STREAM_CAPTURE_STATUS_ACTIVE
               ? find_last_nodes(on, nodes, count)
               : SUCCESS;
}

static int add_dependencies(void *on, void **nodes, size_t count, unsigned flags) {
    int status;
    TRY(cuStreamIsCapturing(on, &status));
    if (status != WB_HIP_STREAM_CAPTURE_STATUS_ACTIVE ||
        flags != WB_HIP_STREAM_ADD_CAPTURE_DEPENDENCIES)
        return complain(INVALID_VALUE, "dependencies can only be added, and only in a capture");
    for (size_t i = 0; i < count; i++)
        TRY(cuStreamWaitEvent(on, nodes[i], 0));
    return SUCCESS;
}

int hipStreamCreateWithFlags(void **s, unsigned flags) { return API(cuStreamCreate(s, flags)); }
int hipStreamDestroy(void *s) { return API(destroy_stream(s)); }
int hipStreamGetDevice(void *s, int *ordinal) { return API(find_owner(s, ordinal)); }
int hipStreamSynchronize(void *s) { return API(cuStreamSynchronize(s)); }
int hipStreamIsCapturing(void *s, int *status) { return API(cuStreamIsCapturing(s, status)); }
int hipStreamBeginCapture(void *s, int mode) { return API(cuStreamBeginCapture_v2(s, mode)); }
int hipStreamEndCapture(void *s, void **graph) { return API(cuStreamEndCapture(s, graph)); }
int hipEventCreateWithFlags(void **e, unsigned flags) { return API(cuEventCreate(e, flags)); }
int hipEventRecord(void *e, void *s) { return API(cuEventRecord(e, s)); }
int hipEventDestroy(void *e) { return API(cuEventDestroy_v2(e)); }
int hipGraphLaunch(void *executable, void *s) { return API(cuGraphLaunch(executable, s)); }
int hipGraphDestroy(void *graph) { return API(cuGraphDestroy(graph)); }
int hipGraphExecDestroy(void *executable) { return API(cuGraphExecDestroy(executable)); }

int hipLaunchHostFunc(void *s, void (*function)(void *), void *data) {
    return API(call_on_host(s, function, data));
}

int hipStreamWaitEvent(void *s, void *e, unsigned flags) {
    return API(wait_for_event(s, e, flags));
}

int hipEventElapsedTime(float *milliseconds, void *start, void *end) {
    return API(cuEventElapsedTime(milliseconds, start, end));
}

int hipThreadExchangeStreamCaptureMode(int *mode) {
    return API(cuThreadExchangeStreamCaptureMode(mode));
}

int hipStreamGetCaptureInfo_v2(void *s, int *status, uint64_t *id, void **graph,
                               void *const **nodes, size_t *count) {
    return API(describe_capture(s, status, id, graph, nodes, count));
}

int hipStreamUpdateCaptureDependencies(void *s, void **nodes, size_t count, unsigned flags) {
    return API(add_dependencies(s, nodes, count, flags));
}

int hipGraphInstantiateWithFlags(void **executable, void *graph, unsigned long long flags) {
    return API(cuGraphInstantiateWithFlags(executable, graph, flags));
}

int hipUserObjectCreate(void **object, void *data, void (*destroy)(void *), unsigned references,
                        unsigned flags) {
    return API(cuUserObjectCreate(object, data, destroy, references, flags));
}

int hipGraphRetainUserObject(void *graph, void *object, unsigned count, unsigned flags) {
    return API(cuGraphRetainUserObject(graph, object, count, flags));
}
