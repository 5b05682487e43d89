/* cuFFT's interface as Wingbeat offers it, in the form of CUDA 13 (libcufft.so.12).
 *
 * It compiles as C and C++. Where CUDA's headers are on the include path their types are used;
 * elsewhere this file declares the few that it needs. docs/compatibility.md describes each call.
 *
 * SPDX-License-Identifier: MIT
 */

/* The guard is the one that NVIDIA's header has, so that the two never meet in one file. */
#ifndef _CUFFT_H_
#define _CUFFT_H_

#include <stddef.h>

#if defined(__has_include) && !defined(WINGBEAT_NO_CUDA_HEADERS)
#if __has_include(<cuComplex.h>) && __has_include(<crt/host_defines.h>)
#define WINGBEAT_CUDA_HEADERS 1
#endif
#endif

#ifdef WINGBEAT_CUDA_HEADERS
#include <cuComplex.h>
#include <driver_types.h>
#include <library_types.h>
#else
#ifdef _MSC_VER
#define WINGBEAT_ALIGNED(bytes) __declspec(align(bytes))
#else
#define WINGBEAT_ALIGNED(bytes) __attribute__((aligned(bytes)))
#endif
typedef struct WINGBEAT_ALIGNED(8) float2 {
    float x, y;
} float2;
typedef struct WINGBEAT_ALIGNED(16) double2 {
    double x, y;
} double2;
typedef float2 cuComplex, cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef struct CUstream_st *cudaStream_t;

typedef enum cudaDataType_t {
    CUDA_R_32F = 0,
    CUDA_R_64F = 1,
    CUDA_R_16F = 2,
    CUDA_C_32F = 4,
    CUDA_C_64F = 5,
    CUDA_C_16F = 6,
    CUDA_R_16BF = 14,
    CUDA_C_16BF = 15
} cudaDataType,
    cudaDataType_t;

typedef enum libraryPropertyType_t {
    MAJOR_VERSION,
    MINOR_VERSION,
    PATCH_LEVEL
} libraryPropertyType;
#endif

#ifndef CUFFTAPI
#ifdef _WIN32
#define CUFFTAPI __stdcall
#else
#define CUFFTAPI __attribute__((visibility("default")))
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define CUFFT_VER_MAJOR 12
#define CUFFT_VER_MINOR 5
#define CUFFT_VER_PATCH 0
#define CUFFT_VER_BUILD 0
#define CUFFT_VERSION 12500

/* cufft_result.h turns these into words. CUDA 13 dropped 10, 12 and 15; programs still name them.
 */
typedef enum cufftResult_t {
    CUFFT_SUCCESS = 0,
    CUFFT_INVALID_PLAN = 1,
    CUFFT_ALLOC_FAILED = 2,
    CUFFT_INVALID_TYPE = 3,
    CUFFT_INVALID_VALUE = 4,
    CUFFT_INTERNAL_ERROR = 5,
    CUFFT_EXEC_FAILED = 6,
    CUFFT_SETUP_FAILED = 7,
    CUFFT_INVALID_SIZE = 8,
    CUFFT_UNALIGNED_DATA = 9,
    CUFFT_INCOMPLETE_PARAMETER_LIST = 10,
    CUFFT_INVALID_DEVICE = 11,
    CUFFT_PARSE_ERROR = 12,
    CUFFT_NO_WORKSPACE = 13,
    CUFFT_NOT_IMPLEMENTED = 14,
    CUFFT_LICENSE_ERROR = 15,
    CUFFT_NOT_SUPPORTED = 16,
    CUFFT_MISSING_DEPENDENCY = 17,
    CUFFT_NVRTC_FAILURE = 18,
    CUFFT_NVJITLINK_FAILURE = 19,
    CUFFT_NVSHMEM_FAILURE = 20
} cufftResult;
#define MAX_CUFFT_ERROR 21

typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;

/* R and C are real and complex floats; D and Z are real and complex doubles. */
typedef enum cufftType_t {
    CUFFT_C2C = 0x29,
    CUFFT_R2C = 0x2a,
    CUFFT_C2R = 0x2c,
    CUFFT_Z2Z = 0x69,
    CUFFT_D2Z = 0x6a,
    CUFFT_Z2D = 0x6c
} cufftType;

/* The sign of the exponent. Neither direction divides by the size. */
#define CUFFT_FORWARD (-1)
#define CUFFT_INVERSE 1

/* ---- Versions and handles -------------------------------------------------------------------- */

cufftResult CUFFTAPI cufftGetVersion(int *version);
cufftResult CUFFTAPI cufftGetProperty(libraryPropertyType type, int *value);

typedef int cufftHandle;
#define CUFFT_PLAN_NULL (-1)

cufftResult CUFFTAPI cufftCreate(cufftHandle *plan);
cufftResult CUFFTAPI cufftDestroy(cufftHandle plan);

/* ---- Planning --------------------------------------------------------------------------------
 *
 * Element (x, y, z) of transform b lies at b dist + ((x embed[1] + y) embed[2] + z) stride,
 * counted in that side's own elements. If both embeds are null, the data is packed. */

/* Create a handle and plan it. */
cufftResult CUFFTAPI cufftPlan1d(cufftHandle *plan, int nx, cufftType type, int batch);
cufftResult CUFFTAPI cufftPlan2d(cufftHandle *plan, int nx, int ny, cufftType type);
cufftResult CUFFTAPI cufftPlan3d(cufftHandle *plan, int nx, int ny, int nz, cufftType type);
cufftResult CUFFTAPI cufftPlanMany(cufftHandle *plan, int rank, int *n, int *inembed, int istride,
                                   int idist, int *onembed, int ostride, int odist, cufftType type,
                                   int batch);

/* Plan a handle from cufftCreate, and report the bytes of work area that it needs. */
cufftResult CUFFTAPI cufftMakePlan1d(cufftHandle plan, int nx, cufftType type, int batch,
                                     size_t *workSize);
cufftResult CUFFTAPI cufftMakePlan2d(cufftHandle plan, int nx, int ny, cufftType type,
                                     size_t *workSize);
cufftResult CUFFTAPI cufftMakePlan3d(cufftHandle plan, int nx, int ny, int nz, cufftType type,
                                     size_t *workSize);
cufftResult CUFFTAPI cufftMakePlanMany(cufftHandle plan, int rank, int *n, int *inembed,
                                       int istride, int idist, int *onembed, int ostride, int odist,
                                       cufftType type, int batch, size_t *workSize);
cufftResult CUFFTAPI cufftMakePlanMany64(cufftHandle plan, int rank, long long *n,
                                         long long *inembed, long long istride, long long idist,
                                         long long *onembed, long long ostride, long long odist,
                                         cufftType type, long long batch, size_t *workSize);

/* ---- The work area --------------------------------------------------------------------------- */

/* The size that planning would report for a new handle. */
cufftResult CUFFTAPI cufftEstimate1d(int nx, cufftType type, int batch, size_t *workSize);
cufftResult CUFFTAPI cufftEstimate2d(int nx, int ny, cufftType type, size_t *workSize);
cufftResult CUFFTAPI cufftEstimate3d(int nx, int ny, int nz, cufftType type, size_t *workSize);
cufftResult CUFFTAPI cufftEstimateMany(int rank, int *n, int *inembed, int istride, int idist,
                                       int *onembed, int ostride, int odist, cufftType type,
                                       int batch, size_t *workSize);

/* The size that planning would report for this handle, with its callbacks. */
cufftResult CUFFTAPI cufftGetSize1d(cufftHandle plan, int nx, cufftType type, int batch,
                                    size_t *workSize);
cufftResult CUFFTAPI cufftGetSize2d(cufftHandle plan, int nx, int ny, cufftType type,
                                    size_t *workSize);
cufftResult CUFFTAPI cufftGetSize3d(cufftHandle plan, int nx, int ny, int nz, cufftType type,
                                    size_t *workSize);
cufftResult CUFFTAPI cufftGetSizeMany(cufftHandle plan, int rank, int *n, int *inembed, int istride,
                                      int idist, int *onembed, int ostride, int odist,
                                      cufftType type, int batch, size_t *workSize);
cufftResult CUFFTAPI cufftGetSizeMany64(cufftHandle plan, int rank, long long *n,
                                        long long *inembed, long long istride, long long idist,
                                        long long *onembed, long long ostride, long long odist,
                                        cufftType type, long long batch, size_t *workSize);

/* The size that planning did report. */
cufftResult CUFFTAPI cufftGetSize(cufftHandle plan, size_t *workSize);

/* Planning allocates the area unless told not to. An area of your own replaces that one. */
cufftResult CUFFTAPI cufftSetAutoAllocation(cufftHandle plan, int autoAllocate);
cufftResult CUFFTAPI cufftSetWorkArea(cufftHandle plan, void *workArea);

/* ---- Other settings -------------------------------------------------------------------------- */

cufftResult CUFFTAPI cufftSetStream(cufftHandle plan, cudaStream_t stream);

/* Without FFTW_PADDING, packed real rows have no padding even in place. */
typedef enum cufftCompatibility_t {
    CUFFT_COMPATIBILITY_NATIVE = 0,
    CUFFT_COMPATIBILITY_FFTW_PADDING = 1,
    CUFFT_COMPATIBILITY_FFTW_ASYMMETRIC = 2,
    CUFFT_COMPATIBILITY_FFTW_ALL = 3
} cufftCompatibility;
#define CUFFT_COMPATIBILITY_DEFAULT CUFFT_COMPATIBILITY_FFTW_PADDING

cufftResult CUFFTAPI cufftSetCompatibilityMode(cufftHandle plan, cufftCompatibility mode);

/* Properties are set before planning. Each defaults to 0. */
typedef enum cufftProperty_t {
    NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT = 1,
    NVFFT_PLAN_PROPERTY_INT64_MAX_NUM_HOST_THREADS = 2,
    NVFFT_PLAN_PROPERTY_INT64_BLUESTEIN_ONLY = 3, /* these two can only be 0 */
    NVFFT_PLAN_PROPERTY_INT64_DISABLE_FMA = 4
} cufftProperty;

cufftResult CUFFTAPI cufftSetPlanPropertyInt64(cufftHandle plan, cufftProperty property,
                                               long long value);
cufftResult CUFFTAPI cufftGetPlanPropertyInt64(cufftHandle plan, cufftProperty property,
                                               long long *value);
cufftResult CUFFTAPI cufftResetPlanProperty(cufftHandle plan, cufftProperty property);

/* Wingbeat's own: multiplies every result by a finite factor other than 0, at no cost. */
cufftResult CUFFTAPI wingbeat_cufft_set_scale(cufftHandle plan, double scale);

/* ---- Execution: in place when idata == odata ------------------------------------------------- */

cufftResult CUFFTAPI cufftExecC2C(cufftHandle plan, cufftComplex *idata, cufftComplex *odata,
                                  int direction);
cufftResult CUFFTAPI cufftExecR2C(cufftHandle plan, cufftReal *idata, cufftComplex *odata);
cufftResult CUFFTAPI cufftExecC2R(cufftHandle plan, cufftComplex *idata, cufftReal *odata);
cufftResult CUFFTAPI cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex *idata,
                                  cufftDoubleComplex *odata, int direction);
cufftResult CUFFTAPI cufftExecD2Z(cufftHandle plan, cufftDoubleReal *idata,
                                  cufftDoubleComplex *odata);
cufftResult CUFFTAPI cufftExecZ2D(cufftHandle plan, cufftDoubleComplex *idata,
                                  cufftDoubleReal *odata);

#ifdef __cplusplus
}
#endif

#endif
