/* Compiles the kernels of a plan side by side. */
#ifndef WB_GPU_RUN_COMPILE_H
#define WB_GPU_RUN_COMPILE_H

#include "gpu/cuda/context.h"

typedef struct wb_compilation {
    wb_text ptx;
    const wingbeat_callback *load, *store;
    wb_kernel **kernel;
} wb_compilation;

/* As wb_kernel_acquire for each, on up to `threads` threads, none of which outlives the call. After
 * a failure, some kernels may have been acquired all the same. */
wingbeat_status wb_acquire_all(wb_context *context, const wb_compilation *list, int count,
                               int threads);

#endif
