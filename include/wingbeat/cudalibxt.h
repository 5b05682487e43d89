/* The descriptors through which cufftXt.h names an array that is spread over several GPUs.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef _CUDA_LIB_XT_H_
#define _CUDA_LIB_XT_H_

#include "cufft.h"

/* Programs rely on NVIDIA's header of this name to bring in the runtime. */
#ifdef WINGBEAT_CUDA_HEADERS
#include <cuda_runtime.h>
#endif

#define CUDA_XT_DESCRIPTOR_VERSION 0x01000000
#define MAX_CUDA_DESCRIPTOR_GPUS 64

typedef enum cudaXtCopyType_t {
    LIB_XT_COPY_HOST_TO_DEVICE = 0,
    LIB_XT_COPY_DEVICE_TO_HOST = 1,
    LIB_XT_COPY_DEVICE_TO_DEVICE = 2
} cudaLibXtCopyType;

typedef enum libFormat_t { LIB_FORMAT_CUFFT = 0, LIB_FORMAT_UNDEFINED = 1 } libFormat;

/* Share i is size[i] bytes at data[i], on device GPUs[i]. */
typedef struct cudaXtDesc_t {
    int version;
    int nGPUs;
    int GPUs[MAX_CUDA_DESCRIPTOR_GPUS];
    void *data[MAX_CUDA_DESCRIPTOR_GPUS];
    size_t size[MAX_CUDA_DESCRIPTOR_GPUS];
    void *cudaXtState;
} cudaXtDesc;

typedef struct cudaLibXtDesc_t {
    int version;
    cudaXtDesc *descriptor;
    libFormat library;
    int subFormat; /* a cufftXtSubFormat */
    void *libDescriptor;
} cudaLibXtDesc;

#endif
