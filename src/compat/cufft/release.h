/* What differs between the libraries that are built from this folder. */
#ifndef WB_CUFFT_RELEASE_H
#define WB_CUFFT_RELEASE_H

#include <cufft.h>
#include <stdbool.h>

struct wb_cufft_handle;

extern const struct wb_cufft_release {
    int major, minor, patch;
    bool has_null_plan; /* CUFFT_PLAN_NULL may be destroyed */
    bool has_arithmetic_properties;
    size_t most_hidden_bytes; /* see runner.h */
    cufftResult missing_dependency;
    /* Brings handle->staged in line with the legacy callbacks of a GPU plan. Null if shared. */
    cufftResult (*stage)(struct wb_cufft_handle *handle);
} wb_cufft_release;

#endif
