/* The calls of hipfftXt.h. */
#include "translate.h"

_Static_assert(sizeof(hipXtDesc) == sizeof(cudaXtDesc), "descriptors are laid out alike");
_Static_assert(sizeof(hipLibXtDesc) == sizeof(cudaLibXtDesc), "descriptors are laid out alike");

/* hipFFT ignores the direction of a real transform. */
static int direction_of(hipfftHandle plan, int given) {
    const wb_cufft_handle *handle = wb_cufft_peek(wb_hipfft_number(plan));
    return handle && handle->transform.kind == WINGBEAT_R2C ? CUFFT_FORWARD : given;
}

/* ---- Plans of any precision ------------------------------------------------------------------ */

hipfftResult hipfftXtMakePlanMany(hipfftHandle plan, int rank, long long *n, long long *inembed,
                                  long long istride, long long idist, hipDataType inputType,
                                  long long *onembed, long long ostride, long long odist,
                                  hipDataType outputType, long long batch, size_t *workSize,
                                  hipDataType executionType) {
    wb_hipfft_sizes sizes;
    return wb_hipfft_report(plan,
                            ON_HANDLE(XtMakePlanMany, plan, rank, n, inembed, istride, idist,
                                      (cudaDataType)inputType, onembed, ostride, odist,
                                      (cudaDataType)outputType, batch, sizes,
                                      (cudaDataType)executionType),
                            sizes, workSize);
}

hipfftResult hipfftXtGetSizeMany(hipfftHandle plan, int rank, long long *n, long long *inembed,
                                 long long istride, long long idist, hipDataType inputType,
                                 long long *onembed, long long ostride, long long odist,
                                 hipDataType outputType, long long batch, size_t *workSize,
                                 hipDataType executionType) {
    wb_hipfft_sizes sizes;
    const hipfftResult result = hipfftCreate(&plan);
    if (result != HIPFFT_SUCCESS)
        return result;
    return wb_hipfft_answer(plan,
                            ON_HANDLE(XtGetSizeMany, plan, rank, n, inembed, istride, idist,
                                      (cudaDataType)inputType, onembed, ostride, odist,
                                      (cudaDataType)outputType, batch, sizes,
                                      (cudaDataType)executionType),
                            sizes, workSize);
}

hipfftResult hipfftXtExec(hipfftHandle plan, void *input, void *output, int direction) {
    return ON_HANDLE(XtExec, plan, input, output, direction_of(plan, direction));
}

/* ---- Callbacks ------------------------------------------------------------------------------- */

hipfftResult hipfftXtSetCallback(hipfftHandle plan, void **function, hipfftXtCallbackType type,
                                 void **info) {
    return ON_HANDLE(XtSetCallback, plan, function, (cufftXtCallbackType)type, info);
}

hipfftResult hipfftXtClearCallback(hipfftHandle plan, hipfftXtCallbackType type) {
    return ON_HANDLE(XtClearCallback, plan, (cufftXtCallbackType)type);
}

hipfftResult hipfftXtSetCallbackSharedSize(hipfftHandle plan, hipfftXtCallbackType type,
                                           size_t sharedSize) {
    return ON_HANDLE(XtSetCallbackSharedSize, plan, (cufftXtCallbackType)type, sharedSize);
}

/* ---- Several GPUs ---------------------------------------------------------------------------- */

hipfftResult hipfftXtSetGPUs(hipfftHandle plan, int count, int *gpus) {
    const hipfftResult result = ON_HANDLE(XtSetGPUs, plan, count, gpus);
    return result == HIPFFT_SUCCESS ? hipfftSetAutoAllocation(plan, 1) : result;
}

hipfftResult hipfftXtMalloc(hipfftHandle plan, hipLibXtDesc **descriptor,
                            hipfftXtSubFormat format) {
    if ((unsigned)format >= HIPFFT_FORMAT_UNDEFINED)
        return (hipfftResult)wb_cufft_fail(
            CUFFT_INVALID_VALUE, "format is %d, which is no hipfftXtSubFormat", (int)format);
    return ON_HANDLE(XtMalloc, plan, (cudaLibXtDesc **)descriptor, (cufftXtSubFormat)format);
}

hipfftResult hipfftXtFree(hipLibXtDesc *descriptor) {
    return (hipfftResult)cufftXtFree((cudaLibXtDesc *)descriptor);
}

hipfftResult hipfftXtMemcpy(hipfftHandle plan, void *to, void *from, hipfftXtCopyType type) {
    return ON_HANDLE(XtMemcpy, plan, to, from, (cufftXtCopyType)type);
}

hipfftResult hipfftXtExecDescriptor(hipfftHandle plan, hipLibXtDesc *input, hipLibXtDesc *output,
                                    int direction) {
    return ON_HANDLE(XtExecDescriptor, plan, (cudaLibXtDesc *)input, (cudaLibXtDesc *)output,
                     direction_of(plan, direction));
}

hipfftResult hipfftXtExecDescriptorC2C(hipfftHandle plan, hipLibXtDesc *input, hipLibXtDesc *output,
                                       int direction) {
    return hipfftXtExecDescriptor(plan, input, output, direction);
}

hipfftResult hipfftXtExecDescriptorR2C(hipfftHandle plan, hipLibXtDesc *input,
                                       hipLibXtDesc *output) {
    return hipfftXtExecDescriptor(plan, input, output, HIPFFT_FORWARD);
}

hipfftResult hipfftXtExecDescriptorC2R(hipfftHandle plan, hipLibXtDesc *input,
                                       hipLibXtDesc *output) {
    return hipfftXtExecDescriptor(plan, input, output, HIPFFT_BACKWARD);
}

hipfftResult hipfftXtExecDescriptorZ2Z(hipfftHandle plan, hipLibXtDesc *input, hipLibXtDesc *output,
                                       int direction) {
    return hipfftXtExecDescriptor(plan, input, output, direction);
}

hipfftResult hipfftXtExecDescriptorD2Z(hipfftHandle plan, hipLibXtDesc *input,
                                       hipLibXtDesc *output) {
    return hipfftXtExecDescriptor(plan, input, output, HIPFFT_FORWARD);
}

hipfftResult hipfftXtExecDescriptorZ2D(hipfftHandle plan, hipLibXtDesc *input,
                                       hipLibXtDesc *output) {
    return hipfftXtExecDescriptor(plan, input, output, HIPFFT_BACKWARD);
}
