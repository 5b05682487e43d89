/* AMD's GPUs in the table of back ends. */
#ifndef WB_GPU_HIP_BACKEND_H
#define WB_GPU_HIP_BACKEND_H

#include "gpu/run/maker.h"

extern const wb_maker wb_hip_maker;

/* Its parts, from memory.c, stream.c and module.c. */
extern const wb_memory_calls wb_hip_memory;
extern const wb_stream_calls wb_hip_streams;
extern const wb_kernel_calls wb_hip_kernels;

wingbeat_location wb_hip_locate(const void *pointer);
wingbeat_status wb_hip_await_access(const void *pointer, wingbeat_stream stream);

#endif
