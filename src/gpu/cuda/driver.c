/* A driver older than CUDA 12 cannot run our kernels, but it is opened all the same. Its GPUs must
 * not be taken for none, nor their memory for the host's. */
#include "gpu/cuda/driver.h"

#include "backend/backend.h"

#include <stdio.h>

#ifdef _WIN32
#define LIBRARY "nvcuda.dll"
#else
#define LIBRARY "libcuda.so.1"
#endif
#define OLDEST_DRIVER 12000

wb_cuda_driver wb_cuda;

static char why_not_open[256];
static bool is_recent;

static void load(void) {
    if (sizeof(void *) < 8) {
        snprintf(why_not_open, sizeof why_not_open, "our kernels need a program of 64 bits");
        return;
    }
    wb_library *library = wb_library_open(LIBRARY);
    if (!library) {
        snprintf(why_not_open, sizeof why_not_open, "%s", wb_library_error());
        return;
    }
    bool whole = true;
#define BIND(name, suffix, parameters) whole &= WB_BIND(wb_cuda.name, library, #name #suffix);
    WB_CUDA_OLD_FUNCTIONS(BIND)
    if (!whole || wb_cuda.cuDriverGetVersion(&wb_cuda.version) != WB_CU_SUCCESS) {
        snprintf(why_not_open, sizeof why_not_open, LIBRARY " is not a working driver");
        return;
    }
    WB_CUDA_12_FUNCTIONS(BIND)
    is_recent = whole && wb_cuda.version >= OLDEST_DRIVER;
    WB_CUDA_OPTIONAL_FUNCTIONS(BIND)
    atomic_store_explicit(&wb_cuda.open, true, memory_order_release);
    wb_some_driver_is_open = true;
}

static bool open_driver(void) {
    static wb_once once;
    wb_call_once(&once, load);
    return wb_cuda_is_open();
}

bool wb_cuda_is_loaded(void) {
    return wb_cuda_is_open() || (wb_library_if_loaded(LIBRARY) && open_driver());
}

wingbeat_status wb_cuda_fail(int result, const char *name) {
    const char *text = NULL;
    wb_cuda.cuGetErrorString(result, &text);
    return wb_fail(result == WB_CU_ERROR_OUT_OF_MEMORY ? WINGBEAT_ERROR_MEMORY
                                                       : WINGBEAT_ERROR_DRIVER,
                   "%s failed with CUDA error %d: %s", name, result, text ? text : "unknown");
}

/* The answer is not kept, since the driver stops working in a forked child and at exit. */
int wb_cuda_count(void) {
    int count = 0;
    const bool works = open_driver() && wb_cuda.cuInit(0) == WB_CU_SUCCESS &&
                       wb_cuda.cuDeviceGetCount(&count) == WB_CU_SUCCESS;
    return works ? count : 0;
}

/* cudaDeviceReset leaves a primary context current but stopped. The runtime starts it again at its
 * next call, and so do we. Only its handle still tells whose it is. */
static void restart_if_reset(void *current, int count) {
    unsigned long long id;
    if (wb_cuda.cuCtxGetId(current, &id) == WB_CU_SUCCESS)
        return;
    for (int ordinal = 0; ordinal < count; ordinal++) {
        void *primary;
        if (wb_cuda.cuDevicePrimaryCtxRetain(&primary, ordinal) != WB_CU_SUCCESS)
            continue;
        if (primary == current)
            return;
        wb_cuda.cuDevicePrimaryCtxRelease(ordinal);
    }
}

static wingbeat_status start(void) {
    if (!open_driver())
        return wb_fail(WINGBEAT_ERROR_DEVICE, "there is no GPU: %s", why_not_open);
    if (WB_CUDA(cuInit, 0) != WINGBEAT_OK)
        return WINGBEAT_ERROR_DEVICE;
    if (!is_recent)
        return wb_fail(WINGBEAT_ERROR_DEVICE,
                       "the NVIDIA driver is for CUDA %d.%d, but Wingbeat needs one for CUDA 12.0 "
                       "or later: update it, or set WINGBEAT_DEVICE=cpu",
                       wb_cuda.version / 1000, wb_cuda.version % 1000 / 10);
    return WINGBEAT_OK;
}

/* A device's handle is its ordinal, as the CUDA runtime also takes it to be. */
wingbeat_status wb_cuda_choose(int *ordinal, void **current) {
    int count = 0, current_ordinal = 0;
    WB_TRY(start());
    WB_TRY(WB_CUDA(cuDeviceGetCount, &count));
    WB_TRY(WB_CUDA(cuCtxGetCurrent, current));
    if (*current) {
        restart_if_reset(*current, count);
        WB_TRY(WB_CUDA(cuCtxGetDevice, &current_ordinal));
    }
    if (*ordinal == WB_CURRENT_DEVICE)
        *ordinal = current_ordinal;
    if (*ordinal >= count)
        return wb_fail(WINGBEAT_ERROR_DEVICE, "device is GPU %d, but the driver shows %d", *ordinal,
                       count);
    if (*ordinal != current_ordinal)
        *current = NULL;
    return WINGBEAT_OK;
}
