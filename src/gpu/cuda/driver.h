/* The CUDA driver, opened when first needed, and what it can tell without a context. */
#ifndef WB_GPU_CUDA_DRIVER_H
#define WB_GPU_CUDA_DRIVER_H

#include "base/status.h"
#include "gpu/cuda/cuda.h"
#include "gpu/plan/machine.h"

#include <stdatomic.h>

typedef struct wb_driver {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration */
#define WB_MEMBER(name, suffix, parameters) int(*name) parameters;
    WB_CUDA_FUNCTIONS(WB_MEMBER)
#undef WB_MEMBER
    int version; /* 1000 major + 10 minor */
    atomic_bool open;
} wb_driver;

/* Filled in once, before `open` is set. */
extern wb_driver wb_cuda;

static inline bool wb_driver_is_open(void) {
    return atomic_load_explicit(&wb_cuda.open, memory_order_acquire);
}

/* Turns the failure of the driver's function `name` into a status and a message. */
wingbeat_status wb_driver_fail(int result, const char *name);

static inline wingbeat_status wb_driver_status(int result, const char *name) {
    return result == WB_CU_SUCCESS ? WINGBEAT_OK : wb_driver_fail(result, name);
}

/* Calls a function of the open driver, and gives a status. */
#define WB_CUDA(name, ...) wb_driver_status(wb_cuda.name(__VA_ARGS__), #name)

/* Starts the driver. 0 if there is none, or it does not work in this process. */
int wb_gpu_count(void);

/* Never loads or starts the driver: if the program has not, there is no GPU memory, and a program
 * that stays on the CPU may still fork children that use a GPU. */
wingbeat_location wb_locate(const void *pointer);

/* Starts the driver and finds the GPU that WINGBEAT_DEVICE_CUDA or WINGBEAT_DEVICE_GPU(i) means.
 * *current is the calling thread's context if that is on the GPU, else null. */
wingbeat_status wb_gpu_find(wingbeat_device device, int *ordinal, void **current);

wingbeat_status wb_gpu_machine(int ordinal, wb_machine *machine);

/* Fills in all but `size`. It makes no context. */
wingbeat_status wb_gpu_query(wingbeat_device device, wingbeat_device_info *info);

#endif
