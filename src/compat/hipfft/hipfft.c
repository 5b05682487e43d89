/* The calls of hipfft.h. */
#include "translate.h"

/* hipFFT has no call that gives each GPU an area, so a handle on several keeps its own. */
static bool is_spread(hipfftHandle plan) {
    const wb_cufft_handle *handle = wb_cufft_peek(wb_hipfft_number(plan));
    return handle && handle->spread;
}

hipfftResult wb_hipfft_report(hipfftHandle plan, hipfftResult result, const size_t *sizes,
                              size_t *work_size) {
    if (result == HIPFFT_SUCCESS && work_size)
        *work_size = is_spread(plan) ? 0 : sizes[0];
    return result;
}

hipfftResult wb_hipfft_answer(hipfftHandle own, hipfftResult result, const size_t *sizes,
                              size_t *work_size) {
    hipfftDestroy(own);
    return wb_hipfft_report(NULL, result, sizes, work_size);
}

static hipfftResult created(hipfftHandle *plan, cufftResult result, const cufftHandle *id) {
    if (plan)
        *plan = (hipfftHandle)(uintptr_t)*id; // NOLINT(performance-no-int-to-ptr)
    return (hipfftResult)result;
}

/* ---- Handles --------------------------------------------------------------------------------- */

hipfftResult hipfftCreate(hipfftHandle *plan) {
    cufftHandle id = 0;
    return created(plan, cufftCreate(plan ? &id : NULL), &id);
}

hipfftResult hipfftDestroy(hipfftHandle plan) {
    return plan ? (hipfftResult)cufftDestroy(wb_hipfft_number(plan)) : HIPFFT_SUCCESS;
}

hipfftResult hipfftSetStream(hipfftHandle plan, hipStream_t stream) {
    return ON_HANDLE(SetStream, plan, (cudaStream_t)stream);
}

hipfftResult hipfftSetAutoAllocation(hipfftHandle plan, int autoAllocate) {
    return ON_HANDLE(SetAutoAllocation, plan, autoAllocate || is_spread(plan));
}

hipfftResult hipfftSetWorkArea(hipfftHandle plan, void *workArea) {
    return ON_HANDLE(SetWorkArea, plan, is_spread(plan) ? NULL : workArea);
}

hipfftResult hipfftExtPlanScaleFactor(hipfftHandle plan, double factor) {
    return (hipfftResult)wingbeat_cufft_set_scale(wb_hipfft_number(plan), factor);
}

/* ---- Planning -------------------------------------------------------------------------------- */

hipfftResult hipfftPlan1d(hipfftHandle *plan, int nx, hipfftType type, int batch) {
    cufftHandle id = 0;
    return created(plan, cufftPlan1d(plan ? &id : NULL, nx, (cufftType)type, batch), &id);
}

hipfftResult hipfftPlan2d(hipfftHandle *plan, int nx, int ny, hipfftType type) {
    cufftHandle id = 0;
    return created(plan, cufftPlan2d(plan ? &id : NULL, nx, ny, (cufftType)type), &id);
}

hipfftResult hipfftPlan3d(hipfftHandle *plan, int nx, int ny, int nz, hipfftType type) {
    cufftHandle id = 0;
    return created(plan, cufftPlan3d(plan ? &id : NULL, nx, ny, nz, (cufftType)type), &id);
}

hipfftResult hipfftPlanMany(hipfftHandle *plan, int rank, int *n, int *inembed, int istride,
                            int idist, int *onembed, int ostride, int odist, hipfftType type,
                            int batch) {
    cufftHandle id = 0;
    return created(plan,
                   cufftPlanMany(plan ? &id : NULL, rank, n, inembed, istride, idist, onembed,
                                 ostride, odist, (cufftType)type, batch),
                   &id);
}

hipfftResult hipfftMakePlan1d(hipfftHandle plan, int nx, hipfftType type, int batch,
                              size_t *workSize) {
    wb_hipfft_sizes sizes;
    return wb_hipfft_report(plan, ON_HANDLE(MakePlan1d, plan, nx, (cufftType)type, batch, sizes),
                            sizes, workSize);
}

hipfftResult hipfftMakePlan2d(hipfftHandle plan, int nx, int ny, hipfftType type,
                              size_t *workSize) {
    wb_hipfft_sizes sizes;
    return wb_hipfft_report(plan, ON_HANDLE(MakePlan2d, plan, nx, ny, (cufftType)type, sizes),
                            sizes, workSize);
}

hipfftResult hipfftMakePlan3d(hipfftHandle plan, int nx, int ny, int nz, hipfftType type,
                              size_t *workSize) {
    wb_hipfft_sizes sizes;
    return wb_hipfft_report(plan, ON_HANDLE(MakePlan3d, plan, nx, ny, nz, (cufftType)type, sizes),
                            sizes, workSize);
}

hipfftResult hipfftMakePlanMany(hipfftHandle plan, int rank, int *n, int *inembed, int istride,
                                int idist, int *onembed, int ostride, int odist, hipfftType type,
                                int batch, size_t *workSize) {
    wb_hipfft_sizes sizes;
    return wb_hipfft_report(plan,
                            ON_HANDLE(MakePlanMany, plan, rank, n, inembed, istride, idist, onembed,
                                      ostride, odist, (cufftType)type, batch, sizes),
                            sizes, workSize);
}

hipfftResult hipfftMakePlanMany64(hipfftHandle plan, int rank, long long *n, long long *inembed,
                                  long long istride, long long idist, long long *onembed,
                                  long long ostride, long long odist, hipfftType type,
                                  long long batch, size_t *workSize) {
    wb_hipfft_sizes sizes;
    return wb_hipfft_report(plan,
                            ON_HANDLE(MakePlanMany64, plan, rank, n, inembed, istride, idist,
                                      onembed, ostride, odist, (cufftType)type, batch, sizes),
                            sizes, workSize);
}

/* ---- Work sizes ------------------------------------------------------------------------------ */

hipfftResult hipfftEstimate1d(int nx, hipfftType type, int batch, size_t *workSize) {
    wb_hipfft_sizes sizes;
    return wb_hipfft_report(NULL, (hipfftResult)cufftEstimate1d(nx, (cufftType)type, batch, sizes),
                            sizes, workSize);
}

hipfftResult hipfftEstimate2d(int nx, int ny, hipfftType type, size_t *workSize) {
    wb_hipfft_sizes sizes;
    return wb_hipfft_report(NULL, (hipfftResult)cufftEstimate2d(nx, ny, (cufftType)type, sizes),
                            sizes, workSize);
}

hipfftResult hipfftEstimate3d(int nx, int ny, int nz, hipfftType type, size_t *workSize) {
    wb_hipfft_sizes sizes;
    return wb_hipfft_report(NULL, (hipfftResult)cufftEstimate3d(nx, ny, nz, (cufftType)type, sizes),
                            sizes, workSize);
}

hipfftResult hipfftEstimateMany(int rank, int *n, int *inembed, int istride, int idist,
                                int *onembed, int ostride, int odist, hipfftType type, int batch,
                                size_t *workSize) {
    wb_hipfft_sizes sizes;
    return wb_hipfft_report(NULL,
                            (hipfftResult)cufftEstimateMany(rank, n, inembed, istride, idist,
                                                            onembed, ostride, odist,
                                                            (cufftType)type, batch, sizes),
                            sizes, workSize);
}

hipfftResult hipfftGetSize1d(hipfftHandle plan, int nx, hipfftType type, int batch,
                             size_t *workSize) {
    (void)plan;
    return hipfftEstimate1d(nx, type, batch, workSize);
}

hipfftResult hipfftGetSize2d(hipfftHandle plan, int nx, int ny, hipfftType type, size_t *workSize) {
    (void)plan;
    return hipfftEstimate2d(nx, ny, type, workSize);
}

hipfftResult hipfftGetSize3d(hipfftHandle plan, int nx, int ny, int nz, hipfftType type,
                             size_t *workSize) {
    (void)plan;
    return hipfftEstimate3d(nx, ny, nz, type, workSize);
}

hipfftResult hipfftGetSizeMany(hipfftHandle plan, int rank, int *n, int *inembed, int istride,
                               int idist, int *onembed, int ostride, int odist, hipfftType type,
                               int batch, size_t *workSize) {
    (void)plan;
    return hipfftEstimateMany(rank, n, inembed, istride, idist, onembed, ostride, odist, type,
                              batch, workSize);
}

hipfftResult hipfftGetSizeMany64(hipfftHandle plan, int rank, long long *n, long long *inembed,
                                 long long istride, long long idist, long long *onembed,
                                 long long ostride, long long odist, hipfftType type,
                                 long long batch, size_t *workSize) {
    wb_hipfft_sizes sizes;
    const hipfftResult result = hipfftCreate(&plan);
    if (result != HIPFFT_SUCCESS)
        return result;
    return wb_hipfft_answer(plan,
                            ON_HANDLE(GetSizeMany64, plan, rank, n, inembed, istride, idist,
                                      onembed, ostride, odist, (cufftType)type, batch, sizes),
                            sizes, workSize);
}

hipfftResult hipfftGetSize(hipfftHandle plan, size_t *workSize) {
    wb_hipfft_sizes sizes;
    return wb_hipfft_report(plan, ON_HANDLE(GetSize, plan, sizes), sizes, workSize);
}

/* ---- Execution ------------------------------------------------------------------------------- */

hipfftResult hipfftExecC2C(hipfftHandle plan, hipfftComplex *idata, hipfftComplex *odata,
                           int direction) {
    return ON_HANDLE(ExecC2C, plan, (cufftComplex *)idata, (cufftComplex *)odata, direction);
}

hipfftResult hipfftExecR2C(hipfftHandle plan, hipfftReal *idata, hipfftComplex *odata) {
    return ON_HANDLE(ExecR2C, plan, idata, (cufftComplex *)odata);
}

hipfftResult hipfftExecC2R(hipfftHandle plan, hipfftComplex *idata, hipfftReal *odata) {
    return ON_HANDLE(ExecC2R, plan, (cufftComplex *)idata, odata);
}

hipfftResult hipfftExecZ2Z(hipfftHandle plan, hipfftDoubleComplex *idata,
                           hipfftDoubleComplex *odata, int direction) {
    return ON_HANDLE(ExecZ2Z, plan, (cufftDoubleComplex *)idata, (cufftDoubleComplex *)odata,
                     direction);
}

hipfftResult hipfftExecD2Z(hipfftHandle plan, hipfftDoubleReal *idata, hipfftDoubleComplex *odata) {
    return ON_HANDLE(ExecD2Z, plan, idata, (cufftDoubleComplex *)odata);
}

hipfftResult hipfftExecZ2D(hipfftHandle plan, hipfftDoubleComplex *idata, hipfftDoubleReal *odata) {
    return ON_HANDLE(ExecZ2D, plan, (cufftDoubleComplex *)idata, odata);
}
