/* The part of HIP's and hipRTC's interfaces that Wingbeat uses, so that it builds without ROCm. It
 * is the same in ROCm 6 and 7. tests/hip/check_declarations.c compares it with AMD's headers. */
#ifndef WB_GPU_HIP_HIP_H
#define WB_GPU_HIP_HIP_H

#include <stddef.h>
#include <stdint.h>

enum {
    WB_HIP_SUCCESS = 0,
    WB_HIP_ERROR_OUT_OF_MEMORY = 2,
    WB_HIP_ERROR_PEER_ACCESS_ALREADY_ENABLED = 704,
    WB_HIP_ERROR_STREAM_CAPTURE_IMPLICIT = 906,

    WB_HIP_ATTRIBUTE_CLOCK_RATE = 5,
    WB_HIP_ATTRIBUTE_L2_CACHE_SIZE = 19,
    WB_HIP_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = 57,
    WB_HIP_ATTRIBUTE_MEMORY_BUS_WIDTH = 59,
    WB_HIP_ATTRIBUTE_MEMORY_CLOCK_RATE = 60,
    WB_HIP_ATTRIBUTE_MULTIPROCESSOR_COUNT = 63,
    WB_HIP_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS = 65,
    WB_HIP_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = 74,
    WB_HIP_ATTRIBUTE_WARP_SIZE = 87,

    WB_HIP_MEMORY_TYPE_UNREGISTERED = 0, /* ROCm 5 lacks this one, and counts the next two from 0 */
    WB_HIP_MEMORY_TYPE_HOST = 1,
    WB_HIP_MEMORY_TYPE_DEVICE = 2,
    WB_HIP_POINTER_ATTRIBUTE_BUFFER_ID = 7,
    WB_HIP_MEMCPY_DEFAULT = 4,

    WB_HIP_EVENT_DISABLE_TIMING = 2,
    WB_HIP_STREAM_NON_BLOCKING = 1,
    WB_HIP_STREAM_CAPTURE_MODE_RELAXED = 2,
    WB_HIP_STREAM_CAPTURE_STATUS_NONE = 0,
    WB_HIP_STREAM_CAPTURE_STATUS_ACTIVE = 1,
    WB_HIP_STREAM_ADD_CAPTURE_DEPENDENCIES = 0,
    WB_HIP_USER_OBJECT_NO_DESTRUCTOR_SYNC = 1,
    WB_HIP_GRAPH_USER_OBJECT_MOVE = 1,

    WB_HIPRTC_ERROR_OUT_OF_MEMORY = 1,
    WB_HSA_ERROR_NOT_INITIALIZED = 0x100b,
    WB_HSA_SYSTEM_INFO_VERSION_MAJOR = 0
};

#define WB_HIP_STREAM_LEGACY ((void *)1)
#define WB_HIP_STREAM_PER_THREAD ((void *)2)

typedef struct wb_hip_pointer {
    int type, device;
    void *device_pointer, *host_pointer;
    int is_managed;
    unsigned flags;
} wb_hip_pointer;

typedef struct wb_hip_properties {
    char name[256], unused[32];
    size_t memory_bytes;
    char also_unused[864];
    char target[256]; /* as in "gfx90a:sramecc+:xnack-" */
    char rest[56];
} wb_hip_properties;

/* X(name, parameters). Each returns a result code. Handles are plain pointers here. */
#define WB_HIP_FUNCTIONS(X) WB_HIP_OLD_FUNCTIONS(X) WB_HIP_6_FUNCTIONS(X)

/* Enough to count GPUs and to keep the CPU from their memory, in ROCm 5 too. */
#define WB_HIP_OLD_FUNCTIONS(X)                                                                    \
    X(hipRuntimeGetVersion, (int *version))                                                        \
    X(hipGetLastError, (void))                                                                     \
    X(hipPeekAtLastError, (void))                                                                  \
    X(hipGetDeviceCount, (int *count))                                                             \
    X(hipGetDevice, (int *device))                                                                 \
    X(hipSetDevice, (int device))                                                                  \
    X(hipDeviceGetAttribute, (int *value, int attribute, int device))                              \
    X(hipPointerGetAttributes, (wb_hip_pointer * attributes, const void *pointer))                 \
    X(hipThreadExchangeStreamCaptureMode, (int *mode))                                             \
    X(hipStreamIsCapturing, (void *stream, int *status))                                           \
    X(hipStreamSynchronize, (void *stream))

#define WB_HIP_6_FUNCTIONS(X)                                                                      \
    X(hipGetDevicePropertiesR0600, (wb_hip_properties * properties, int device))                   \
    X(hipDeviceCanAccessPeer, (int *can, int device, int peer))                                    \
    X(hipDeviceEnablePeerAccess, (int peer, unsigned flags))                                       \
    X(hipMalloc, (void **pointer, size_t bytes))                                                   \
    X(hipFree, (void *pointer))                                                                    \
    X(hipHostMalloc, (void **pointer, size_t bytes, unsigned flags))                               \
    X(hipHostFree, (void *pointer))                                                                \
    X(hipPointerGetAttribute, (void *value, int attribute, void *pointer))                         \
    X(hipMemcpyAsync, (void *to, const void *from, size_t bytes, int kind, void *stream))          \
    X(hipMemcpy2DAsync, (void *to, size_t to_pitch, const void *from, size_t from_pitch,           \
                         size_t width, size_t height, int kind, void *stream))                     \
    X(hipStreamCreateWithFlags, (void **stream, unsigned flags))                                   \
    X(hipStreamDestroy, (void *stream))                                                            \
    X(hipStreamGetDevice, (void *stream, int *device))                                             \
    X(hipStreamGetCaptureInfo_v2,                                                                  \
      (void *stream, int *status, uint64_t *id, void **graph, void *const **nodes, size_t *count)) \
    X(hipStreamUpdateCaptureDependencies,                                                          \
      (void *stream, void **nodes, size_t count, unsigned flags))                                  \
    X(hipStreamWaitEvent, (void *stream, void *event, unsigned flags))                             \
    X(hipEventCreateWithFlags, (void **event, unsigned flags))                                     \
    X(hipEventRecord, (void *event, void *stream))                                                 \
    X(hipEventDestroy, (void *event))                                                              \
    X(hipUserObjectCreate,                                                                         \
      (void **object, void *data, void (*destroy)(void *), unsigned references, unsigned flags))   \
    X(hipGraphRetainUserObject, (void *graph, void *object, unsigned count, unsigned flags))       \
    X(hipModuleLoadData, (void **module, const void *image))                                       \
    X(hipModuleGetFunction, (void **function, void *module, const char *name))                     \
    X(hipModuleUnload, (void *module))                                                             \
    X(hipModuleLaunchKernel,                                                                       \
      (void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,        \
       unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream, void **parameters, \
       void **extra))

#define WB_HIPRTC_FUNCTIONS(X)                                                                     \
    X(hiprtcCreateProgram,                                                                         \
      (void **program, const char *source, const char *name, int header_count,                     \
       const char *const *headers, const char *const *header_names))                               \
    X(hiprtcDestroyProgram, (void **program))                                                      \
    X(hiprtcCompileProgram, (void *program, int count, const char *const *options))                \
    X(hiprtcGetProgramLogSize, (void *program, size_t *bytes))                                     \
    X(hiprtcGetProgramLog, (void *program, char *log))                                             \
    X(hiprtcGetCodeSize, (void *program, size_t *bytes))                                           \
    X(hiprtcGetCode, (void *program, char *code))

/* Of the library that holds hipRTC's compiler. */
#define WB_COMGR_FUNCTIONS(X)                                                                      \
    X(amd_comgr_get_isa_count, (size_t * count))                                                   \
    X(amd_comgr_get_isa_name, (size_t index, const char **name))

#endif
