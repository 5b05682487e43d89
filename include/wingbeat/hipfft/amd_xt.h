/* What hipfftXt.h declares for libhipfft.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef WINGBEAT_HIPFFT_AMD_XT_H
#define WINGBEAT_HIPFFT_AMD_XT_H

#include "amd.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hipfftXtCallbackType_t {
    HIPFFT_CB_LD_COMPLEX = 0,
    HIPFFT_CB_LD_COMPLEX_DOUBLE = 1,
    HIPFFT_CB_LD_REAL = 2,
    HIPFFT_CB_LD_REAL_DOUBLE = 3,
    HIPFFT_CB_ST_COMPLEX = 4,
    HIPFFT_CB_ST_COMPLEX_DOUBLE = 5,
    HIPFFT_CB_ST_REAL = 6,
    HIPFFT_CB_ST_REAL_DOUBLE = 7,
    HIPFFT_CB_UNDEFINED = 8
} hipfftXtCallbackType;

typedef hipfftComplex (*hipfftCallbackLoadC)(void *, size_t, void *, void *);
typedef hipfftDoubleComplex (*hipfftCallbackLoadZ)(void *, size_t, void *, void *);
typedef hipfftReal (*hipfftCallbackLoadR)(void *, size_t, void *, void *);
typedef hipfftDoubleReal (*hipfftCallbackLoadD)(void *, size_t, void *, void *);
typedef void (*hipfftCallbackStoreC)(void *, size_t, hipfftComplex, void *, void *);
typedef void (*hipfftCallbackStoreZ)(void *, size_t, hipfftDoubleComplex, void *, void *);
typedef void (*hipfftCallbackStoreR)(void *, size_t, hipfftReal, void *, void *);
typedef void (*hipfftCallbackStoreD)(void *, size_t, hipfftDoubleReal, void *, void *);

typedef enum hipfftXtSubFormat_t {
    HIPFFT_XT_FORMAT_INPUT = 0,
    HIPFFT_XT_FORMAT_OUTPUT = 1,
    HIPFFT_XT_FORMAT_INPLACE = 2,
    HIPFFT_XT_FORMAT_INPLACE_SHUFFLED = 3,
    HIPFFT_XT_FORMAT_1D_INPUT_SHUFFLED = 4,
    HIPFFT_FORMAT_UNDEFINED = 5
} hipfftXtSubFormat;

typedef enum hipfftXtCopyType_t {
    HIPFFT_COPY_HOST_TO_DEVICE = 0,
    HIPFFT_COPY_DEVICE_TO_HOST = 1,
    HIPFFT_COPY_DEVICE_TO_DEVICE = 2,
    HIPFFT_COPY_UNDEFINED = 3
} hipfftXtCopyType;

typedef enum hiplibFormat_t { HIPLIB_FORMAT_HIPFFT = 0, HIPLIB_FORMAT_UNDEFINED = 1 } hiplibFormat;

#define MAX_HIP_DESCRIPTOR_GPUS 64

/* Share i is size[i] bytes at data[i], on device GPUs[i]. */
typedef struct hipXtDesc_t {
    int version;
    int nGPUs;
    int GPUs[MAX_HIP_DESCRIPTOR_GPUS];
    void *data[MAX_HIP_DESCRIPTOR_GPUS];
    size_t size[MAX_HIP_DESCRIPTOR_GPUS];
    void *hipXtState;
} hipXtDesc;

typedef struct hipLibXtDesc_t {
    int version;
    hipXtDesc *descriptor;
    hiplibFormat library;
    int subFormat; /* a hipfftXtSubFormat */
    void *libDescriptor;
} hipLibXtDesc;

HIPFFT_EXPORT hipfftResult hipfftXtMakePlanMany(
    hipfftHandle plan, int rank, long long *n, long long *inembed, long long istride,
    long long idist, hipDataType inputType, long long *onembed, long long ostride, long long odist,
    hipDataType outputType, long long batch, size_t *workSize, hipDataType executionType);
HIPFFT_EXPORT hipfftResult hipfftXtGetSizeMany(
    hipfftHandle plan, int rank, long long *n, long long *inembed, long long istride,
    long long idist, hipDataType inputType, long long *onembed, long long ostride, long long odist,
    hipDataType outputType, long long batch, size_t *workSize, hipDataType executionType);
HIPFFT_EXPORT hipfftResult hipfftXtExec(hipfftHandle plan, void *input, void *output,
                                        int direction);

/* Callbacks are host functions, and so need a plan on the CPU. */
HIPFFT_EXPORT hipfftResult hipfftXtSetCallback(hipfftHandle plan, void **function,
                                               hipfftXtCallbackType type, void **info);
HIPFFT_EXPORT hipfftResult hipfftXtClearCallback(hipfftHandle plan, hipfftXtCallbackType type);
HIPFFT_EXPORT hipfftResult hipfftXtSetCallbackSharedSize(hipfftHandle plan,
                                                         hipfftXtCallbackType type,
                                                         size_t sharedSize);

HIPFFT_EXPORT hipfftResult hipfftXtSetGPUs(hipfftHandle plan, int count, int *gpus);
HIPFFT_EXPORT hipfftResult hipfftXtMalloc(hipfftHandle plan, hipLibXtDesc **descriptor,
                                          hipfftXtSubFormat format);
HIPFFT_EXPORT hipfftResult hipfftXtFree(hipLibXtDesc *descriptor);
HIPFFT_EXPORT hipfftResult hipfftXtMemcpy(hipfftHandle plan, void *to, void *from,
                                          hipfftXtCopyType type);

HIPFFT_EXPORT hipfftResult hipfftXtExecDescriptor(hipfftHandle plan, hipLibXtDesc *input,
                                                  hipLibXtDesc *output, int direction);
HIPFFT_EXPORT hipfftResult hipfftXtExecDescriptorC2C(hipfftHandle plan, hipLibXtDesc *input,
                                                     hipLibXtDesc *output, int direction);
HIPFFT_EXPORT hipfftResult hipfftXtExecDescriptorR2C(hipfftHandle plan, hipLibXtDesc *input,
                                                     hipLibXtDesc *output);
HIPFFT_EXPORT hipfftResult hipfftXtExecDescriptorC2R(hipfftHandle plan, hipLibXtDesc *input,
                                                     hipLibXtDesc *output);
HIPFFT_EXPORT hipfftResult hipfftXtExecDescriptorZ2Z(hipfftHandle plan, hipLibXtDesc *input,
                                                     hipLibXtDesc *output, int direction);
HIPFFT_EXPORT hipfftResult hipfftXtExecDescriptorD2Z(hipfftHandle plan, hipLibXtDesc *input,
                                                     hipLibXtDesc *output);
HIPFFT_EXPORT hipfftResult hipfftXtExecDescriptorZ2D(hipfftHandle plan, hipLibXtDesc *input,
                                                     hipLibXtDesc *output);

#ifdef __cplusplus
}
#endif

#endif
