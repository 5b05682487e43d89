/* Loaded kernels, shared among plans. */
#ifndef WB_GPU_RUN_KERNELS_H
#define WB_GPU_RUN_KERNELS_H

#include "base/digest.h"
#include "gpu/run/cache.h"
#include "gpu/run/maker.h"

typedef struct wb_kernel {
    wb_cached cached;
    wb_gpu *gpu;
    wb_digest digest; /* of its source, which may take megabytes */
    wb_module module;
} wb_kernel;

/* A kernel that a launch needs. With nothing but `kernel` set, it is the interpreter. */
typedef struct wb_compilation {
    wb_source source;
    wb_kernel **kernel; /* null until it is acquired */
    wb_digest digest;   /* these two are set by wb_kernel_identify */
    int live_nodes;
} wb_compilation;

void wb_kernel_identify(wb_compilation *one);

/* Shares the kernel that its source gave before, and tells if there was one. */
bool wb_kernel_find(wb_gpu *gpu, const wb_compilation *one);

/* Compiles those that are not acquired, on up to `threads` threads, none of which outlives the
 * call. After a failure, some may have been acquired all the same. The interpreter is only tried.
 */
wingbeat_status wb_kernels_compile(wb_gpu *gpu, const wb_compilation *list, int count, int threads);

/* Shares the GPU's interpreter, which the maker must have, or else compiles it. */
wingbeat_status wb_interpreter_acquire(wb_gpu *gpu, wb_kernel **interpreter);

/* Null is allowed. */
void wb_kernel_release(wb_kernel *kernel);

#endif
