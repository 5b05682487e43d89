/* The calls for one transform over several GPUs. */
#include "handle.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static cufftResult not_offered(const char *function) {
    return wb_cufft_trace(
        function, wb_cufft_fail(CUFFT_NOT_IMPLEMENTED, "%s is not offered", function), "...");
}

cufftResult cufftXtSetGPUs(cufftHandle plan, int nGPUs, int *whichGPUs) {
    return not_offered(__func__);
}

cufftResult cufftXtSetWorkArea(cufftHandle plan, void **workArea) { return not_offered(__func__); }

cufftResult cufftXtQueryPlan(cufftHandle plan, void *answer, cufftXtQueryType type) {
    return not_offered(__func__);
}

cufftResult cufftXtMalloc(cufftHandle plan, cudaLibXtDesc **descriptor, cufftXtSubFormat format) {
    return not_offered(__func__);
}

cufftResult cufftXtFree(cudaLibXtDesc *descriptor) {
    return descriptor ? not_offered(__func__) : CUFFT_SUCCESS;
}

cufftResult cufftXtMemcpy(cufftHandle plan, void *to, void *from, cufftXtCopyType type) {
    return not_offered(__func__);
}

cufftResult cufftXtExecDescriptor(cufftHandle plan, cudaLibXtDesc *input, cudaLibXtDesc *output,
                                  int direction) {
    return not_offered(__func__);
}

cufftResult cufftXtExecDescriptorC2C(cufftHandle plan, cudaLibXtDesc *input, cudaLibXtDesc *output,
                                     int direction) {
    return not_offered(__func__);
}

cufftResult cufftXtExecDescriptorR2C(cufftHandle plan, cudaLibXtDesc *input,
                                     cudaLibXtDesc *output) {
    return not_offered(__func__);
}

cufftResult cufftXtExecDescriptorC2R(cufftHandle plan, cudaLibXtDesc *input,
                                     cudaLibXtDesc *output) {
    return not_offered(__func__);
}

cufftResult cufftXtExecDescriptorZ2Z(cufftHandle plan, cudaLibXtDesc *input, cudaLibXtDesc *output,
                                     int direction) {
    return not_offered(__func__);
}

cufftResult cufftXtExecDescriptorD2Z(cufftHandle plan, cudaLibXtDesc *input,
                                     cudaLibXtDesc *output) {
    return not_offered(__func__);
}

cufftResult cufftXtExecDescriptorZ2D(cufftHandle plan, cudaLibXtDesc *input,
                                     cudaLibXtDesc *output) {
    return not_offered(__func__);
}
