/* src/gpu/hip/hip.h beside AMD's headers. It only has to compile. */
#include "gpu/hip/hip.h"

#define __HIP_PLATFORM_AMD__ // NOLINT(bugprone-reserved-identifier,cert-dcl*)
#include <hip/hip_runtime_api.h>
#include <hsa/hsa.h>

#define SAME(ours, theirs) _Static_assert((int)WB_##ours == (int)(theirs), #theirs)

SAME(HIP_SUCCESS, hipSuccess);
SAME(HIP_ERROR_OUT_OF_MEMORY, hipErrorOutOfMemory);
SAME(HIP_ERROR_PEER_ACCESS_ALREADY_ENABLED, hipErrorPeerAccessAlreadyEnabled);
SAME(HIP_ERROR_STREAM_CAPTURE_IMPLICIT, hipErrorStreamCaptureImplicit);
SAME(HIP_ATTRIBUTE_CLOCK_RATE, hipDeviceAttributeClockRate);
SAME(HIP_ATTRIBUTE_L2_CACHE_SIZE, hipDeviceAttributeL2CacheSize);
SAME(HIP_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, hipDeviceAttributeMaxThreadsPerMultiProcessor);
SAME(HIP_ATTRIBUTE_MEMORY_BUS_WIDTH, hipDeviceAttributeMemoryBusWidth);
SAME(HIP_ATTRIBUTE_MEMORY_CLOCK_RATE, hipDeviceAttributeMemoryClockRate);
SAME(HIP_ATTRIBUTE_MULTIPROCESSOR_COUNT, hipDeviceAttributeMultiprocessorCount);
SAME(HIP_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, hipDeviceAttributePageableMemoryAccess);
SAME(HIP_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, hipDeviceAttributeMaxSharedMemoryPerBlock);
SAME(HIP_ATTRIBUTE_WARP_SIZE, hipDeviceAttributeWarpSize);
SAME(HIP_MEMORY_TYPE_UNREGISTERED, hipMemoryTypeUnregistered);
SAME(HIP_MEMORY_TYPE_HOST, hipMemoryTypeHost);
SAME(HIP_MEMORY_TYPE_DEVICE, hipMemoryTypeDevice);
SAME(HIP_POINTER_ATTRIBUTE_BUFFER_ID, HIP_POINTER_ATTRIBUTE_BUFFER_ID);
SAME(HIP_MEMCPY_DEFAULT, hipMemcpyDefault);
SAME(HIP_EVENT_DISABLE_TIMING, hipEventDisableTiming);
SAME(HIP_STREAM_NON_BLOCKING, hipStreamNonBlocking);
SAME(HIP_STREAM_CAPTURE_MODE_RELAXED, hipStreamCaptureModeRelaxed);
SAME(HIP_STREAM_CAPTURE_STATUS_NONE, hipStreamCaptureStatusNone);
SAME(HIP_STREAM_CAPTURE_STATUS_ACTIVE, hipStreamCaptureStatusActive);
SAME(HIP_STREAM_ADD_CAPTURE_DEPENDENCIES, hipStreamAddCaptureDependencies);
SAME(HIP_USER_OBJECT_NO_DESTRUCTOR_SYNC, hipUserObjectNoDestructorSync);
SAME(HIP_GRAPH_USER_OBJECT_MOVE, hipGraphUserObjectMove);
SAME(HSA_ERROR_NOT_INITIALIZED, HSA_STATUS_ERROR_NOT_INITIALIZED);
SAME(HSA_SYSTEM_INFO_VERSION_MAJOR, HSA_SYSTEM_INFO_VERSION_MAJOR);

#define SAME_SIZE(ours, theirs) _Static_assert(sizeof(ours) == sizeof(theirs), #theirs)
#define SAME_PLACE(ours, our_field, theirs, their_field)                                           \
    _Static_assert(offsetof(ours, our_field) == offsetof(theirs, their_field), #their_field)

SAME_SIZE(wb_hip_pointer, hipPointerAttribute_t);
SAME_PLACE(wb_hip_pointer, type, hipPointerAttribute_t, type);
SAME_PLACE(wb_hip_pointer, is_managed, hipPointerAttribute_t, isManaged);
SAME_SIZE(wb_hip_properties, hipDeviceProp_t);
SAME_PLACE(wb_hip_properties, name, hipDeviceProp_t, name);
SAME_PLACE(wb_hip_properties, memory_bytes, hipDeviceProp_t, totalGlobalMem);
SAME_PLACE(wb_hip_properties, target, hipDeviceProp_t, gcnArchName);

/* GCC lets a function be cast to another type only if the two have as many parameters, and each is
 * a pointer in both, or an integer of one width in both. */
#ifndef __clang__
#pragma GCC diagnostic error "-Wcast-function-type"
// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration
#define SAME_PARAMETERS(name, parameters)                                                          \
    int(*const checked_##name) parameters = (int(*) parameters)name;
WB_HIP_FUNCTIONS(SAME_PARAMETERS)

#if __has_include(<hip/hiprtc.h>)
#include <hip/hiprtc.h>
SAME(HIPRTC_ERROR_OUT_OF_MEMORY, HIPRTC_ERROR_OUT_OF_MEMORY);
WB_HIPRTC_FUNCTIONS(SAME_PARAMETERS)
#endif
#endif
