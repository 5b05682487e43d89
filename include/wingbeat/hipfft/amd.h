/* What hipfft.h declares for libhipfft: hipFFT's interface as it is on AMD's GPUs. Where HIP's
 * headers are on the include path their types are used; elsewhere this file declares the few that
 * it needs.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef WINGBEAT_HIPFFT_AMD_H
#define WINGBEAT_HIPFFT_AMD_H

#include <stddef.h>

#if defined(__has_include) && !defined(WINGBEAT_NO_HIP_HEADERS)
#if __has_include(<hip/hip_runtime_api.h>)
#define WINGBEAT_HIP_HEADERS 1
#endif
#endif

#ifdef WINGBEAT_HIP_HEADERS
#include <hip/hip_complex.h>
#include <hip/hip_runtime_api.h>
#include <hip/library_types.h>
typedef hipComplex hipfftComplex;
typedef hipDoubleComplex hipfftDoubleComplex;
#else
typedef struct __attribute__((aligned(8))) hipfftComplex {
    float x, y;
} hipfftComplex;
typedef struct __attribute__((aligned(16))) hipfftDoubleComplex {
    double x, y;
} hipfftDoubleComplex;
typedef struct ihipStream_t *hipStream_t;

typedef enum hipDataType {
    HIP_R_32F = 0,
    HIP_R_64F = 1,
    HIP_R_16F = 2,
    HIP_C_32F = 4,
    HIP_C_64F = 5,
    HIP_C_16F = 6,
    HIP_R_16BF = 14,
    HIP_C_16BF = 15
} hipDataType;
#endif

#define HIPFFT_EXPORT __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hipfftHandle_t *hipfftHandle;
typedef float hipfftReal;
typedef double hipfftDoubleReal;

typedef enum hipfftResult_t {
    HIPFFT_SUCCESS = 0,
    HIPFFT_INVALID_PLAN = 1,
    HIPFFT_ALLOC_FAILED = 2,
    HIPFFT_INVALID_TYPE = 3,
    HIPFFT_INVALID_VALUE = 4,
    HIPFFT_INTERNAL_ERROR = 5,
    HIPFFT_EXEC_FAILED = 6,
    HIPFFT_SETUP_FAILED = 7,
    HIPFFT_INVALID_SIZE = 8,
    HIPFFT_UNALIGNED_DATA = 9,
    HIPFFT_INCOMPLETE_PARAMETER_LIST = 10,
    HIPFFT_INVALID_DEVICE = 11,
    HIPFFT_PARSE_ERROR = 12,
    HIPFFT_NO_WORKSPACE = 13,
    HIPFFT_NOT_IMPLEMENTED = 14,
    HIPFFT_NOT_SUPPORTED = 16
} hipfftResult;

typedef enum hipfftType_t {
    HIPFFT_C2C = 0x29,
    HIPFFT_R2C = 0x2a,
    HIPFFT_C2R = 0x2c,
    HIPFFT_Z2Z = 0x69,
    HIPFFT_D2Z = 0x6a,
    HIPFFT_Z2D = 0x6c
} hipfftType;

#define HIPFFT_FORWARD (-1)
#define HIPFFT_BACKWARD 1

typedef enum hipfftLibraryPropertyType_t {
    HIPFFT_MAJOR_VERSION = 0,
    HIPFFT_MINOR_VERSION = 1,
    HIPFFT_PATCH_LEVEL = 2
} hipfftLibraryPropertyType;

HIPFFT_EXPORT hipfftResult hipfftGetVersion(int *version);
HIPFFT_EXPORT hipfftResult hipfftGetProperty(hipfftLibraryPropertyType type, int *value);

HIPFFT_EXPORT hipfftResult hipfftCreate(hipfftHandle *plan);
HIPFFT_EXPORT hipfftResult hipfftDestroy(hipfftHandle plan);
HIPFFT_EXPORT hipfftResult hipfftSetStream(hipfftHandle plan, hipStream_t stream);
HIPFFT_EXPORT hipfftResult hipfftSetAutoAllocation(hipfftHandle plan, int autoAllocate);
HIPFFT_EXPORT hipfftResult hipfftSetWorkArea(hipfftHandle plan, void *workArea);
HIPFFT_EXPORT hipfftResult hipfftExtPlanScaleFactor(hipfftHandle plan, double factor);

HIPFFT_EXPORT hipfftResult hipfftPlan1d(hipfftHandle *plan, int nx, hipfftType type, int batch);
HIPFFT_EXPORT hipfftResult hipfftPlan2d(hipfftHandle *plan, int nx, int ny, hipfftType type);
HIPFFT_EXPORT hipfftResult hipfftPlan3d(hipfftHandle *plan, int nx, int ny, int nz,
                                        hipfftType type);
HIPFFT_EXPORT hipfftResult hipfftPlanMany(hipfftHandle *plan, int rank, int *n, int *inembed,
                                          int istride, int idist, int *onembed, int ostride,
                                          int odist, hipfftType type, int batch);

/* Wherever a workSize is asked for, it may be null. */
HIPFFT_EXPORT hipfftResult hipfftMakePlan1d(hipfftHandle plan, int nx, hipfftType type, int batch,
                                            size_t *workSize);
HIPFFT_EXPORT hipfftResult hipfftMakePlan2d(hipfftHandle plan, int nx, int ny, hipfftType type,
                                            size_t *workSize);
HIPFFT_EXPORT hipfftResult hipfftMakePlan3d(hipfftHandle plan, int nx, int ny, int nz,
                                            hipfftType type, size_t *workSize);
HIPFFT_EXPORT hipfftResult hipfftMakePlanMany(hipfftHandle plan, int rank, int *n, int *inembed,
                                              int istride, int idist, int *onembed, int ostride,
                                              int odist, hipfftType type, int batch,
                                              size_t *workSize);
HIPFFT_EXPORT hipfftResult hipfftMakePlanMany64(hipfftHandle plan, int rank, long long *n,
                                                long long *inembed, long long istride,
                                                long long idist, long long *onembed,
                                                long long ostride, long long odist, hipfftType type,
                                                long long batch, size_t *workSize);

HIPFFT_EXPORT hipfftResult hipfftEstimate1d(int nx, hipfftType type, int batch, size_t *workSize);
HIPFFT_EXPORT hipfftResult hipfftEstimate2d(int nx, int ny, hipfftType type, size_t *workSize);
HIPFFT_EXPORT hipfftResult hipfftEstimate3d(int nx, int ny, int nz, hipfftType type,
                                            size_t *workSize);
HIPFFT_EXPORT hipfftResult hipfftEstimateMany(int rank, int *n, int *inembed, int istride,
                                              int idist, int *onembed, int ostride, int odist,
                                              hipfftType type, int batch, size_t *workSize);

HIPFFT_EXPORT hipfftResult hipfftGetSize1d(hipfftHandle plan, int nx, hipfftType type, int batch,
                                           size_t *workSize);
HIPFFT_EXPORT hipfftResult hipfftGetSize2d(hipfftHandle plan, int nx, int ny, hipfftType type,
                                           size_t *workSize);
HIPFFT_EXPORT hipfftResult hipfftGetSize3d(hipfftHandle plan, int nx, int ny, int nz,
                                           hipfftType type, size_t *workSize);
HIPFFT_EXPORT hipfftResult hipfftGetSizeMany(hipfftHandle plan, int rank, int *n, int *inembed,
                                             int istride, int idist, int *onembed, int ostride,
                                             int odist, hipfftType type, int batch,
                                             size_t *workSize);
HIPFFT_EXPORT hipfftResult hipfftGetSizeMany64(hipfftHandle plan, int rank, long long *n,
                                               long long *inembed, long long istride,
                                               long long idist, long long *onembed,
                                               long long ostride, long long odist, hipfftType type,
                                               long long batch, size_t *workSize);
HIPFFT_EXPORT hipfftResult hipfftGetSize(hipfftHandle plan, size_t *workSize);

HIPFFT_EXPORT hipfftResult hipfftExecC2C(hipfftHandle plan, hipfftComplex *idata,
                                         hipfftComplex *odata, int direction);
HIPFFT_EXPORT hipfftResult hipfftExecR2C(hipfftHandle plan, hipfftReal *idata,
                                         hipfftComplex *odata);
HIPFFT_EXPORT hipfftResult hipfftExecC2R(hipfftHandle plan, hipfftComplex *idata,
                                         hipfftReal *odata);
HIPFFT_EXPORT hipfftResult hipfftExecZ2Z(hipfftHandle plan, hipfftDoubleComplex *idata,
                                         hipfftDoubleComplex *odata, int direction);
HIPFFT_EXPORT hipfftResult hipfftExecD2Z(hipfftHandle plan, hipfftDoubleReal *idata,
                                         hipfftDoubleComplex *odata);
HIPFFT_EXPORT hipfftResult hipfftExecZ2D(hipfftHandle plan, hipfftDoubleComplex *idata,
                                         hipfftDoubleReal *odata);

#ifdef __cplusplus
}
#endif

#endif
