/* NVIDIA's GPUs in the table of back ends. */
#ifndef WB_GPU_CUDA_BACKEND_H
#define WB_GPU_CUDA_BACKEND_H

#include "gpu/run/maker.h"

extern const wb_maker wb_cuda_maker;

/* Its parts, from memory.c, stream.c and module.c. */
extern const wb_memory_calls wb_cuda_memory;
extern const wb_stream_calls wb_cuda_streams;
extern const wb_kernel_calls wb_cuda_kernels;

/* The second half of wb_cuda_kernels.load: takes PTX or a cubin. */
wingbeat_status wb_cuda_load_image(wb_gpu *gpu, int carveout, const void *image, wb_module *module);

wingbeat_location wb_cuda_locate(const void *pointer);
wingbeat_status wb_cuda_await_access(const void *pointer, wingbeat_stream stream);

#endif
