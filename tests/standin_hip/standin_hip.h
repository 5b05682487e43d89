/* The stand-in for HIP's runtime, hipRTC and what lies beneath them, as tests see it. docs/amd.md
 * describes it. It also has the functions of standin/standin.h whose names begin with standin_. */
#ifndef STANDIN_HIP_H
#define STANDIN_HIP_H

#include "gpu/hip/hip.h"
#include "standin/standin.h"

#pragma GCC visibility push(default)

#define STANDIN_HIP_DECLARE(name, parameters) int name parameters;
WB_HIP_FUNCTIONS(STANDIN_HIP_DECLARE)
WB_HIPRTC_FUNCTIONS(STANDIN_HIP_DECLARE)
WB_COMGR_FUNCTIONS(STANDIN_HIP_DECLARE)
const char *hipGetErrorString(int result);
int hsa_system_get_info(int attribute, void *value);

/* What only programs call. */
int hipDeviceReset(void);
int hipDeviceSynchronize(void);
int hipMallocManaged(void **pointer, size_t bytes, unsigned flags);
int hipMemcpy(void *to, const void *from, size_t bytes, int kind);
int hipMemsetAsync(void *to, int value, size_t bytes, void *stream);
int hipLaunchHostFunc(void *stream, void (*function)(void *), void *data);
int hipEventElapsedTime(float *milliseconds, void *start, void *end);
int hipStreamBeginCapture(void *stream, int mode);
int hipStreamEndCapture(void *stream, void **graph);
int hipGraphInstantiateWithFlags(void **executable, void *graph, unsigned long long flags);
int hipGraphLaunch(void *executable, void *stream);
int hipGraphDestroy(void *graph);
int hipGraphExecDestroy(void *executable);

/* How many kernels hipRTC has compiled. */
int64_t standin_hip_compiled(void);

/* From now on, this process and its children, one at a time, reuse the latest compilation. */
void standin_hip_remember(void);

#pragma GCC visibility pop

#endif
