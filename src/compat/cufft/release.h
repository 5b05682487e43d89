/* What differs between the libraries that are built from this folder, libhipfft among them. */
#ifndef WB_CUFFT_RELEASE_H
#define WB_CUFFT_RELEASE_H

#include <cufft.h>
#include <stdbool.h>
#include <wingbeat.h>

/* The planner keeps a work area within this, unless one transform alone needs more. */
#define WB_CUFFT_MOST_HIDDEN_BYTES (64 << 20)

struct wb_cufft_handle;

extern const struct wb_cufft_release {
    const char *prefix, *capital_prefix; /* what the log puts before "fft" and "FFT" */
    int major, minor, patch;
    bool has_null_plan; /* CUFFT_PLAN_NULL may be destroyed */
    bool has_arithmetic_properties;
    size_t most_hidden_bytes; /* see runner.h */
    cufftResult missing_dependency;
    /* Where a new plan goes. Null means WINGBEAT_DEVICE_DEFAULT. */
    wingbeat_device (*device)(void);
    /* Brings handle->staged in line with the legacy callbacks of a GPU plan. Null if shared. */
    cufftResult (*stage)(struct wb_cufft_handle *handle);
} wb_cufft_release;

static inline wingbeat_device wb_cufft_device(void) {
    return wb_cufft_release.device ? wb_cufft_release.device() : WINGBEAT_DEVICE_DEFAULT;
}

/* The GPU that the program knows by this number. */
static inline wingbeat_device wb_cufft_gpu(int ordinal) {
    return wb_cufft_device() == WINGBEAT_DEVICE_HIP ? WINGBEAT_DEVICE_HIP_GPU(ordinal)
                                                    : WINGBEAT_DEVICE_GPU(ordinal);
}

#endif
