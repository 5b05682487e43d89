/* cuFFTMp's interface as Wingbeat offers it: one transform over the processes of an MPI
 * communicator, each with a GPU or the CPU. docs/distributed.md describes it.
 *
 * All processes of the communicator make these calls together, and with them those that plan,
 * allocate and execute. If one process fails, all get an error.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef _CUFFTMP_H_
#define _CUFFTMP_H_

#include "cufftXt.h"

#ifdef __cplusplus
extern "C" {
#endif

/* With CUFFT_COMM_MPI, `comm` points at an MPI_Comm. The other kinds give CUFFT_NOT_SUPPORTED. */
typedef enum cufftMpCommType_t {
    CUFFT_COMM_MPI = 0,
    CUFFT_COMM_NONE = 1,
    CUFFT_COMM_NCCL = 2
} cufftMpCommType;

/* ---- Transforms ------------------------------------------------------------------------------ */

/* Each of these plans a handle from cufftCreate. The first two cut the array into slabs. */
cufftResult CUFFTAPI cufftMpMakePlan2d(cufftHandle plan, int nx, int ny, cufftType type, void *comm,
                                       cufftMpCommType kind, size_t *workSize);
cufftResult CUFFTAPI cufftMpMakePlan3d(cufftHandle plan, int nx, int ny, int nz, cufftType type,
                                       void *comm, cufftMpCommType kind, size_t *workSize);

/* A box holds the points from `lower` up to, but not including, `upper`. For real transforms in
 * either direction the input box is the real one. */
cufftResult CUFFTAPI cufftMpMakePlanDecomposition(
    cufftHandle plan, int rank, int *n, const long long *lowerInput, const long long *upperInput,
    const long long *stridesInput, const long long *lowerOutput, const long long *upperOutput,
    const long long *stridesOutput, cufftType type, void *comm, cufftMpCommType kind,
    size_t *workSize);

/* The same in steps, before any cufftMakePlan call. */
cufftResult CUFFTAPI cufftMpAttachComm(cufftHandle plan, cufftMpCommType kind, void *comm);
cufftResult CUFFTAPI cufftXtSetDistribution(cufftHandle plan, int rank, const long long *lowerInput,
                                            const long long *upperInput,
                                            const long long *lowerOutput,
                                            const long long *upperOutput,
                                            const long long *stridesInput,
                                            const long long *stridesOutput);

/* Lets the plain Exec calls take pointers, by naming the format of each direction's input. */
cufftResult CUFFTAPI cufftXtSetSubformatDefault(cufftHandle plan, cufftXtSubFormat forward,
                                                cufftXtSubFormat inverse);

/* ---- Reshapes: from one set of boxes to another, with no transform --------------------------- */

typedef void *cufftReshapeHandle;

cufftResult CUFFTAPI cufftMpCreateReshape(cufftReshapeHandle *handle);
cufftResult CUFFTAPI cufftMpDestroyReshape(cufftReshapeHandle handle);
cufftResult CUFFTAPI cufftMpAttachReshapeComm(cufftReshapeHandle handle, cufftMpCommType kind,
                                              void *comm);

/* Programs write cufftMpMakeReshape for both of these, and the number of arguments decides. The
 * first follows cufftMpAttachReshapeComm; the second came with cuFFTMp 11.4. */
cufftResult CUFFTAPI cufftMpMakeReshape(cufftReshapeHandle handle, size_t elementSize, int rank,
                                        const long long *lowerInput, const long long *upperInput,
                                        const long long *lowerOutput, const long long *upperOutput,
                                        const long long *stridesInput,
                                        const long long *stridesOutput);
cufftResult CUFFTAPI __cufftMpMakeReshape_11_4(
    cufftReshapeHandle handle, size_t elementSize, int rank, const long long *lowerInput,
    const long long *upperInput, const long long *stridesInput, const long long *lowerOutput,
    const long long *upperOutput, const long long *stridesOutput, void *comm, cufftMpCommType kind);

#define WINGBEAT_TWELFTH(a, b, c, d, e, f, g, h, i, j, k, twelfth, ...) twelfth
#define cufftMpMakeReshape(...)                                                                    \
    WINGBEAT_TWELFTH(__VA_ARGS__, __cufftMpMakeReshape_11_4, cufftMpMakeReshape,                   \
                     cufftMpMakeReshape, 0)                                                        \
    (__VA_ARGS__)

cufftResult CUFFTAPI cufftMpGetReshapeSize(cufftReshapeHandle handle, size_t *workSize);

/* Follows the work on the stream, and returns when the data have arrived. */
cufftResult CUFFTAPI cufftMpExecReshapeAsync(cufftReshapeHandle handle, void *output,
                                             const void *input, void *workArea,
                                             cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
