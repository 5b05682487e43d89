/* The CUDA driver, opened when first needed. */
#ifndef WB_GPU_CUDA_DRIVER_H
#define WB_GPU_CUDA_DRIVER_H

#include "base/status.h"
#include "gpu/cuda/cuda.h"

#include <stdatomic.h>

typedef struct wb_cuda_driver {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration */
#define WB_MEMBER(name, suffix, parameters) int(*name) parameters;
    WB_CUDA_FUNCTIONS(WB_MEMBER)
#undef WB_MEMBER
    int version; /* 1000 major + 10 minor */
    atomic_bool open;
} wb_cuda_driver;

/* Filled in once, before `open` is set. Only the old functions are sure to be there until
 * wb_cuda_choose has succeeded. */
extern wb_cuda_driver wb_cuda;

static inline bool wb_cuda_is_open(void) {
    return atomic_load_explicit(&wb_cuda.open, memory_order_acquire);
}

/* Turns the failure of the driver's function `name` into a status and a message. */
wingbeat_status wb_cuda_fail(int result, const char *name);

static inline wingbeat_status wb_cuda_status(int result, const char *name) {
    return result == WB_CU_SUCCESS ? WINGBEAT_OK : wb_cuda_fail(result, name);
}

/* Calls a function of the open driver, and gives a status. */
#define WB_CUDA(name, ...) wb_cuda_status(wb_cuda.name(__VA_ARGS__), #name)

/* As in wb_backend. */
int wb_cuda_count(void);
bool wb_cuda_is_loaded(void);

/* Starts the driver, and checks an ordinal or replaces WB_CURRENT_DEVICE. *current is the calling
 * thread's context if that is on the GPU, else null. */
wingbeat_status wb_cuda_choose(int *ordinal, void **current);

#endif
