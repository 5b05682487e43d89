/* What every call on a spread handle needs: to find it, and to agree with the other processes. */
#include "multi.h"

cufftResult wb_cufft_multi_find(cufftHandle id, wb_cufft_handle **handle, wb_cufft_multi **multi) {
    TRY(wb_cufft_find_planned(id, handle));
    *multi = (wb_cufft_multi *)(*handle)->spread;
    if (!*multi)
        return wb_cufft_fail(CUFFT_INVALID_PLAN, "plan %d was not given GPUs or a communicator",
                             id);
    return CUFFT_SUCCESS;
}

cufftResult wb_cufft_agree(const wingbeat_network *network, cufftResult result) {
    if (!network)
        return result;
    int64_t worst = (int64_t)result << 32 | network->process;
    if (network->maximum(network->self, &worst) != 0)
        return wb_cufft_fail(CUFFT_INTERNAL_ERROR, "MPI failed, or is finalised");
    const cufftResult agreed = (cufftResult)(worst >> 32);
    if (agreed == result)
        return result;
    return wb_cufft_fail(agreed, "process %d failed", (int)(worst & INT32_MAX));
}

cufftResult wb_cufft_agree_on(const wingbeat_network *network, int64_t value, const char *what) {
    int64_t largest = value, negated = -value;
    if (network &&
        (network->maximum(network->self, &largest) || network->maximum(network->self, &negated)))
        return wb_cufft_fail(CUFFT_INTERNAL_ERROR, "MPI failed, or is finalised");
    if (largest != -negated)
        return wb_cufft_fail(CUFFT_INVALID_VALUE, "the processes differ in %s", what);
    return CUFFT_SUCCESS;
}
