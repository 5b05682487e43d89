/* What Wingbeat keeps for each CUDA context, and all that it asks of the driver.
 *
 * Each function makes the context current for as long as it needs to and leaves the caller's as it
 * found it. None but wb_stream_wait disturbs or refuses a stream capture, on any thread. */
#ifndef WB_GPU_CUDA_CONTEXT_H
#define WB_GPU_CUDA_CONTEXT_H

#include "gpu/plan/machine.h"
#include "problem/problem.h"

/* The record of a context outlives it, and is never mistaken for a later one at its address. */
typedef struct wb_context wb_context;
typedef struct wb_kernel wb_kernel;

/* From here up, a device is the number of one context's record. */
#define WB_FIRST_BOUND_DEVICE (1 << 30)

/* `device` is WINGBEAT_DEVICE_CUDA, WINGBEAT_DEVICE_GPU(i), or from wb_context_device. */
wingbeat_status wb_context_find(wingbeat_device device, wb_context **context);
wingbeat_device wb_context_device(const wb_context *context);
const wb_machine *wb_context_machine(const wb_context *context);
int wb_context_ordinal(const wb_context *context);
bool wb_context_is_alive(const wb_context *context);

/* Freeing waits for work in flight. It does nothing once the context or the driver is gone. */
wingbeat_status wb_device_alloc(wb_context *context, size_t bytes, void **pointer);
void wb_device_free(wb_context *context, void *pointer);

/* On return the bytes are there for every stream. It waits for none of the caller's streams. */
wingbeat_status wb_device_upload(wb_context *context, void *to, const void *from, size_t bytes);

wingbeat_status wb_stream_copy(wb_context *context, void *to, const void *from, size_t bytes,
                               wingbeat_stream stream);
wingbeat_status wb_stream_clear(wb_context *context, void *words, size_t count,
                                wingbeat_stream stream);
wingbeat_status wb_stream_wait(wb_context *context, wingbeat_stream stream);

/* Compiles `ptx`, linked with the callbacks if there are any, or shares the kernel that the same
 * text gave before. A bounded number of kernels stay loaded after their last release. The kernel
 * may be launched with as much dynamic shared memory as the device allows. */
wingbeat_status wb_kernel_acquire(wb_context *context, const char *ptx,
                                  const wingbeat_callback *load, const wingbeat_callback *store,
                                  wb_kernel **kernel);
void wb_kernel_release(wb_kernel *kernel);

/* Asks that a multiprocessor keep this much as shared memory for the kernel, and the rest as L1. */
wingbeat_status wb_kernel_prefer_shared(const wb_kernel *kernel, int bytes);

typedef struct wb_grid {
    unsigned blocks, threads, shared_bytes;
    bool early; /* may start while the stream's previous kernel runs; needs early_launch */
} wb_grid;

/* Queues the kernel, whose one parameter is the byte array at `arguments`. */
wingbeat_status wb_kernel_launch(const wb_kernel *kernel, wb_grid grid, void *arguments,
                                 wingbeat_stream stream);

#endif
