/* What differs between the libraries that are built from this folder. */
#ifndef WB_CUFFT_RELEASE_H
#define WB_CUFFT_RELEASE_H

#include "handle.h"

extern const struct wb_cufft_release {
    int major, minor, patch;
    bool has_null_plan; /* CUFFT_PLAN_NULL may be destroyed */
    cufftResult missing_dependency;
    /* Brings handle->staged in line with the legacy callbacks of a GPU plan. Null if shared. */
    cufftResult (*stage)(wb_cufft_handle *handle);
} wb_cufft_release;

#endif
