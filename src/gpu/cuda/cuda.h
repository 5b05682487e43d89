/* The part of the CUDA driver's interface that Wingbeat uses, so that it builds without a toolkit.
 * tests/gpu/check_declarations.c compares it with NVIDIA's header. */
#ifndef WB_GPU_CUDA_CUDA_H
#define WB_GPU_CUDA_CUDA_H

#include <stddef.h>
#include <stdint.h>

enum {
    WB_CU_SUCCESS = 0,
    WB_CU_ERROR_OUT_OF_MEMORY = 2,
    WB_CU_ERROR_PEER_ACCESS_ALREADY_ENABLED = 704,
    WB_CU_ERROR_STREAM_CAPTURE_IMPLICIT = 906,
    WB_CU_ERROR_INVALID_CLUSTER_SIZE = 912,

    WB_CU_DEVICE_ATTRIBUTE_WARP_SIZE = 10,
    WB_CU_DEVICE_ATTRIBUTE_CLOCK_RATE = 13,
    WB_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    WB_CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE = 36,
    WB_CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH = 37,
    WB_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE = 38,
    WB_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = 39,
    WB_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
    WB_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
    WB_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR = 81,
    WB_CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR = 82,
    WB_CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO = 87,
    WB_CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS = 88,
    WB_CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH = 95,
    WB_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
    WB_CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR = 106,

    WB_CU_POINTER_ATTRIBUTE_CONTEXT = 1,
    WB_CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2,
    WB_CU_POINTER_ATTRIBUTE_IS_MANAGED = 8,
    WB_CU_MEMORYTYPE_DEVICE = 2,
    WB_CU_MEMORYTYPE_UNIFIED = 4,

    WB_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
    WB_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
    WB_CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT = 9,
    WB_CU_JIT_INPUT_PTX = 1,
    WB_CU_JIT_ERROR_LOG_BUFFER = 5,
    WB_CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6,
    WB_CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION = 4,
    WB_CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION = 6,

    WB_CU_EVENT_DISABLE_TIMING = 2,
    WB_CU_STREAM_NON_BLOCKING = 1,
    WB_CU_STREAM_CAPTURE_MODE_RELAXED = 2,
    WB_CU_STREAM_CAPTURE_STATUS_NONE = 0,
    WB_CU_STREAM_CAPTURE_STATUS_ACTIVE = 1,
    WB_CU_USER_OBJECT_NO_DESTRUCTOR_SYNC = 1,
    WB_CU_GRAPH_USER_OBJECT_MOVE = 1
};

#define WB_CU_STREAM_PER_THREAD ((void *)2)

typedef struct wb_cu_launch_attribute {
    int id;
    union {
        int flag;
        unsigned cluster[3];
        _Alignas(8) char bytes[64];
    } value;
} wb_cu_launch_attribute;

typedef struct wb_cu_launch {
    unsigned grid[3], block[3], shared_bytes;
    void *stream;
    wb_cu_launch_attribute *attributes;
    unsigned attribute_count;
} wb_cu_launch;

typedef struct wb_cu_copy_side {
    size_t x, y, z, level;
    int memory_type;
    const void *host, *device;
    void *array, *reserved;
    size_t pitch, height;
} wb_cu_copy_side;

typedef struct wb_cu_copy {
    wb_cu_copy_side from, to;
    size_t width, height, depth;
} wb_cu_copy;

/* X(name, suffix of the exported symbol, parameters). Each returns a result code. Handles are
 * plain pointers here, and so are device addresses, which are passed alike on 64-bit hosts. */
#define WB_CUDA_FUNCTIONS(X)                                                                       \
    WB_CUDA_OLD_FUNCTIONS(X) WB_CUDA_12_FUNCTIONS(X) WB_CUDA_OPTIONAL_FUNCTIONS(X)

/* Enough to count GPUs and to keep the CPU from their memory, on drivers from 10.1. */
#define WB_CUDA_OLD_FUNCTIONS(X)                                                                   \
    X(cuInit, , (unsigned flags))                                                                  \
    X(cuDriverGetVersion, , (int *version))                                                        \
    X(cuGetErrorString, , (int result, const char **text))                                         \
    X(cuDeviceGetCount, , (int *count))                                                            \
    X(cuDeviceGetAttribute, , (int *value, int attribute, int device))                             \
    X(cuCtxGetCurrent, , (void **context))                                                         \
    X(cuCtxGetDevice, , (int *device))                                                             \
    X(cuCtxPushCurrent, _v2, (void *context))                                                      \
    X(cuCtxPopCurrent, _v2, (void **context))                                                      \
    X(cuThreadExchangeStreamCaptureMode, , (int *mode))                                            \
    X(cuPointerGetAttributes, , (unsigned count, int *attributes, void **values, const void *at))  \
    X(cuStreamIsCapturing, , (void *stream, int *status))                                          \
    X(cuStreamSynchronize, , (void *stream))

/* The rest of what plans need, from driver 12.0. */
#define WB_CUDA_12_FUNCTIONS(X)                                                                    \
    X(cuDeviceGetName, , (char *name, int size, int device))                                       \
    X(cuDeviceTotalMem, _v2, (size_t * bytes, int device))                                         \
    X(cuDevicePrimaryCtxRetain, , (void **context, int device))                                    \
    X(cuDevicePrimaryCtxRelease, _v2, (int device))                                                \
    X(cuCtxGetId, , (void *context, unsigned long long *id))                                       \
    X(cuMemAlloc, _v2, (void **pointer, size_t bytes))                                             \
    X(cuMemFree, _v2, (void *pointer))                                                             \
    X(cuMemcpyAsync, , (void *to, const void *from, size_t bytes, void *stream))                   \
    X(cuMemsetD32Async, , (void *words, unsigned value, size_t count, void *stream))               \
    X(cuStreamCreate, , (void **stream, unsigned flags))                                           \
    X(cuStreamDestroy, _v2, (void *stream))                                                        \
    X(cuStreamGetCtx, , (void *stream, void **context))                                            \
    X(cuStreamGetId, , (void *stream, unsigned long long *id))                                     \
    X(cuStreamGetCaptureInfo, _v2,                                                                 \
      (void *stream, int *status, uint64_t *id, void **graph, const void *nodes, size_t *count))   \
    X(cuUserObjectCreate, ,                                                                        \
      (void **object, void *data, void (*destroy)(void *), unsigned references, unsigned flags))   \
    X(cuGraphRetainUserObject, , (void *graph, void *object, unsigned count, unsigned flags))      \
    X(cuStreamWaitEvent, , (void *stream, void *event, unsigned flags))                            \
    X(cuEventCreate, , (void **event, unsigned flags))                                             \
    X(cuEventRecord, , (void *event, void *stream))                                                \
    X(cuEventDestroy, _v2, (void *event))                                                          \
    X(cuCtxEnablePeerAccess, , (void *peer, unsigned flags))                                       \
    X(cuMemHostAlloc, , (void **pointer, size_t bytes, unsigned flags))                            \
    X(cuMemFreeHost, , (void *pointer))                                                            \
    X(cuMemcpy3DAsync, _v2, (const wb_cu_copy *copy, void *stream))                                \
    X(cuLinkCreate, _v2, (unsigned count, int *options, void **values, void **link))               \
    X(cuLinkAddData, _v2,                                                                          \
      (void *link, int type, void *data, size_t bytes, const char *name, unsigned count,           \
       int *options, void **values))                                                               \
    X(cuLinkComplete, , (void *link, void **image, size_t *bytes))                                 \
    X(cuLinkDestroy, , (void *link))                                                               \
    X(cuModuleLoadDataEx, ,                                                                        \
      (void **module, const void *image, unsigned count, int *options, void **values))             \
    X(cuModuleUnload, , (void *module))                                                            \
    X(cuModuleGetFunction, , (void **function, void *module, const char *name))                    \
    X(cuFuncGetAttribute, , (int *value, int attribute, void *function))                           \
    X(cuFuncSetAttribute, , (void *function, int attribute, int value))                            \
    X(cuLaunchKernelEx, ,                                                                          \
      (const wb_cu_launch *launch, void *function, void **parameters, void **extra))

/* A driver that lacks this has no green contexts. */
#define WB_CUDA_OPTIONAL_FUNCTIONS(X) X(cuStreamGetGreenCtx, , (void *stream, void **green))

#endif
