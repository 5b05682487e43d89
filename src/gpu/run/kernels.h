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

typedef struct wb_compilation {
    wb_source source;
    wb_kernel **kernel; /* null until it is acquired */
    wb_digest digest;   /* not the caller's to set */
} wb_compilation;

/* Shares the kernel that each source gave before, or else compiles it, on up to `threads` threads,
 * none of which outlives the call. After a failure, some may have been acquired all the same. */
wingbeat_status wb_kernels_acquire(wb_gpu *gpu, wb_compilation *list, int count, int threads);

/* Null is allowed. */
void wb_kernel_release(wb_kernel *kernel);

#endif
