/* src/gpu/cuda/cuda.h beside NVIDIA's header. It only has to compile. */
#include "gpu/cuda/cuda.h"

#include <cuda.h>
#include <cudaTypedefs.h>

#define SAME_RESULT(name) _Static_assert((int)WB_CU_##name == (int)CUDA_##name, #name)
#define SAME(name) _Static_assert((int)WB_CU_##name == (int)CU_##name, #name)

SAME_RESULT(SUCCESS);
SAME_RESULT(ERROR_OUT_OF_MEMORY);
SAME_RESULT(ERROR_PEER_ACCESS_ALREADY_ENABLED);
SAME_RESULT(ERROR_STREAM_CAPTURE_IMPLICIT);
SAME_RESULT(ERROR_INVALID_CLUSTER_SIZE);
SAME(DEVICE_ATTRIBUTE_CLOCK_RATE);
SAME(DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
SAME(DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
SAME(DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
SAME(DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
SAME(DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
SAME(DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
SAME(DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
SAME(DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
SAME(DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
SAME(DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO);
SAME(DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
SAME(DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR);
SAME(DEVICE_ATTRIBUTE_WARP_SIZE);
SAME(DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
SAME(DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH);
SAME(POINTER_ATTRIBUTE_CONTEXT);
SAME(POINTER_ATTRIBUTE_MEMORY_TYPE);
SAME(POINTER_ATTRIBUTE_IS_MANAGED);
SAME(MEMORYTYPE_DEVICE);
SAME(MEMORYTYPE_UNIFIED);
SAME(FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
SAME(FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
SAME(FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
SAME(JIT_INPUT_PTX);
SAME(JIT_ERROR_LOG_BUFFER);
SAME(JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
SAME(LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
SAME(LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
SAME(EVENT_DISABLE_TIMING);
SAME(STREAM_NON_BLOCKING);
SAME(STREAM_CAPTURE_MODE_RELAXED);
SAME(STREAM_CAPTURE_STATUS_NONE);
SAME(STREAM_CAPTURE_STATUS_ACTIVE);
SAME(USER_OBJECT_NO_DESTRUCTOR_SYNC);
SAME(GRAPH_USER_OBJECT_MOVE);

#define SAME_SIZE(ours, theirs) _Static_assert(sizeof(ours) == sizeof(theirs), #theirs)
#define SAME_PLACE(ours, our_field, theirs, their_field)                                           \
    _Static_assert(offsetof(ours, our_field) == offsetof(theirs, their_field), #their_field)

SAME_SIZE(void *, CUdeviceptr);
SAME_SIZE(wb_cu_launch_attribute, CUlaunchAttribute);
SAME_PLACE(wb_cu_launch_attribute, value.flag, CUlaunchAttribute,
           value.programmaticStreamSerializationAllowed);
SAME_PLACE(wb_cu_launch_attribute, value.cluster[2], CUlaunchAttribute, value.clusterDim.z);

SAME_SIZE(wb_cu_launch, CUlaunchConfig);
SAME_PLACE(wb_cu_launch, block, CUlaunchConfig, blockDimX);
SAME_PLACE(wb_cu_launch, shared_bytes, CUlaunchConfig, sharedMemBytes);
SAME_PLACE(wb_cu_launch, stream, CUlaunchConfig, hStream);
SAME_PLACE(wb_cu_launch, attributes, CUlaunchConfig, attrs);
SAME_PLACE(wb_cu_launch, attribute_count, CUlaunchConfig, numAttrs);

SAME_SIZE(wb_cu_copy, CUDA_MEMCPY3D);
SAME_PLACE(wb_cu_copy, from.memory_type, CUDA_MEMCPY3D, srcMemoryType);
SAME_PLACE(wb_cu_copy, from.device, CUDA_MEMCPY3D, srcDevice);
SAME_PLACE(wb_cu_copy, from.pitch, CUDA_MEMCPY3D, srcPitch);
SAME_PLACE(wb_cu_copy, from.height, CUDA_MEMCPY3D, srcHeight);
SAME_PLACE(wb_cu_copy, to.memory_type, CUDA_MEMCPY3D, dstMemoryType);
SAME_PLACE(wb_cu_copy, to.device, CUDA_MEMCPY3D, dstDevice);
SAME_PLACE(wb_cu_copy, to.pitch, CUDA_MEMCPY3D, dstPitch);
SAME_PLACE(wb_cu_copy, to.height, CUDA_MEMCPY3D, dstHeight);
SAME_PLACE(wb_cu_copy, width, CUDA_MEMCPY3D, WidthInBytes);
SAME_PLACE(wb_cu_copy, height, CUDA_MEMCPY3D, Height);
SAME_PLACE(wb_cu_copy, depth, CUDA_MEMCPY3D, Depth);

/* Drivers before 12.3 lack the current version of this one, and all have the one before. */
extern __typeof__(*(PFN_cuStreamGetCaptureInfo_v11030)0) cuStreamGetCaptureInfo_v2;

/* The header renames a function to the symbol of its current version, which must be the one that we
 * look up. */
#define SPELL(name) #name
#define EXPANDED(name) SPELL(name)
#define SAME_SYMBOL(name, suffix, parameters)                                                      \
    _Static_assert(sizeof EXPANDED(name) == sizeof #name #suffix && sizeof &name##suffix, #name);
WB_CUDA_OLD_FUNCTIONS(SAME_SYMBOL)
WB_CUDA_12_FUNCTIONS(SAME_SYMBOL)
#if CUDA_VERSION >= 12040
WB_CUDA_OPTIONAL_FUNCTIONS(SAME_SYMBOL)
#endif
