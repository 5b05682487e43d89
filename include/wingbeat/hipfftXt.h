/* hipFFT's extended interface: any precision, callbacks, and several GPUs. See hipfft.h.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef WINGBEAT_HIPFFTXT_H
#define WINGBEAT_HIPFFTXT_H

#include "hipfft.h"

#ifdef __HIP_PLATFORM_AMD__
#include "hipfft/amd_xt.h"
#else
#include "cufftXt.h"

/* HIP's headers for NVIDIA have these macros too. */
#ifndef hipDataType
#define hipDataType cudaDataType
#define HIP_R_16F CUDA_R_16F
#define HIP_R_32F CUDA_R_32F
#define HIP_R_64F CUDA_R_64F
#define HIP_C_16F CUDA_C_16F
#define HIP_C_32F CUDA_C_32F
#define HIP_C_64F CUDA_C_64F
#endif

typedef cufftXtCallbackType hipfftXtCallbackType;
typedef cufftXtSubFormat hipfftXtSubFormat;
typedef cufftXtCopyType hipfftXtCopyType;
typedef cufftCallbackLoadC hipfftCallbackLoadC;
typedef cufftCallbackLoadZ hipfftCallbackLoadZ;
typedef cufftCallbackLoadR hipfftCallbackLoadR;
typedef cufftCallbackLoadD hipfftCallbackLoadD;
typedef cufftCallbackStoreC hipfftCallbackStoreC;
typedef cufftCallbackStoreZ hipfftCallbackStoreZ;
typedef cufftCallbackStoreR hipfftCallbackStoreR;
typedef cufftCallbackStoreD hipfftCallbackStoreD;
typedef cudaXtDesc hipXtDesc;
typedef cudaLibXtDesc hipLibXtDesc;

#define HIPFFT_CB_LD_COMPLEX CUFFT_CB_LD_COMPLEX
#define HIPFFT_CB_LD_COMPLEX_DOUBLE CUFFT_CB_LD_COMPLEX_DOUBLE
#define HIPFFT_CB_LD_REAL CUFFT_CB_LD_REAL
#define HIPFFT_CB_LD_REAL_DOUBLE CUFFT_CB_LD_REAL_DOUBLE
#define HIPFFT_CB_ST_COMPLEX CUFFT_CB_ST_COMPLEX
#define HIPFFT_CB_ST_COMPLEX_DOUBLE CUFFT_CB_ST_COMPLEX_DOUBLE
#define HIPFFT_CB_ST_REAL CUFFT_CB_ST_REAL
#define HIPFFT_CB_ST_REAL_DOUBLE CUFFT_CB_ST_REAL_DOUBLE
#define HIPFFT_CB_UNDEFINED CUFFT_CB_UNDEFINED

#define HIPFFT_XT_FORMAT_INPUT CUFFT_XT_FORMAT_INPUT
#define HIPFFT_XT_FORMAT_OUTPUT CUFFT_XT_FORMAT_OUTPUT
#define HIPFFT_XT_FORMAT_INPLACE CUFFT_XT_FORMAT_INPLACE
#define HIPFFT_XT_FORMAT_INPLACE_SHUFFLED CUFFT_XT_FORMAT_INPLACE_SHUFFLED
#define HIPFFT_XT_FORMAT_1D_INPUT_SHUFFLED CUFFT_XT_FORMAT_1D_INPUT_SHUFFLED
#define HIPFFT_FORMAT_UNDEFINED CUFFT_FORMAT_UNDEFINED

#define HIPFFT_COPY_HOST_TO_DEVICE CUFFT_COPY_HOST_TO_DEVICE
#define HIPFFT_COPY_DEVICE_TO_HOST CUFFT_COPY_DEVICE_TO_HOST
#define HIPFFT_COPY_DEVICE_TO_DEVICE CUFFT_COPY_DEVICE_TO_DEVICE
#define HIPFFT_COPY_UNDEFINED CUFFT_COPY_UNDEFINED

#define hipfftXtMakePlanMany cufftXtMakePlanMany
#define hipfftXtGetSizeMany cufftXtGetSizeMany
#define hipfftXtExec cufftXtExec
#define hipfftXtSetCallback cufftXtSetCallback
#define hipfftXtClearCallback cufftXtClearCallback
#define hipfftXtSetCallbackSharedSize cufftXtSetCallbackSharedSize
#define hipfftXtSetGPUs cufftXtSetGPUs
#define hipfftXtMalloc cufftXtMalloc
#define hipfftXtFree cufftXtFree
#define hipfftXtMemcpy cufftXtMemcpy
#define hipfftXtExecDescriptor cufftXtExecDescriptor
#define hipfftXtExecDescriptorC2C cufftXtExecDescriptorC2C
#define hipfftXtExecDescriptorR2C cufftXtExecDescriptorR2C
#define hipfftXtExecDescriptorC2R cufftXtExecDescriptorC2R
#define hipfftXtExecDescriptorZ2Z cufftXtExecDescriptorZ2Z
#define hipfftXtExecDescriptorD2Z cufftXtExecDescriptorD2Z
#define hipfftXtExecDescriptorZ2D cufftXtExecDescriptorZ2D
#endif

#endif
