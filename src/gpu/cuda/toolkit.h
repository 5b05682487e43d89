/* The two libraries of the CUDA toolkit that callbacks need, opened when first needed. */
#ifndef WB_GPU_CUDA_TOOLKIT_H
#define WB_GPU_CUDA_TOOLKIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each returns 0 for success. */
#define WB_NVJITLINK_FUNCTIONS(X)                                                                  \
    X(Create, (void **job, uint32_t count, const char *const *options))                            \
    X(Destroy, (void **job))                                                                       \
    X(AddData, (void *job, int type, const void *data, size_t bytes, const char *name))            \
    X(Complete, (void *job))                                                                       \
    X(GetLinkedCubinSize, (void *job, size_t *bytes))                                              \
    X(GetLinkedCubin, (void *job, char *cubin))                                                    \
    X(GetLinkedPtxSize, (void *job, size_t *bytes))                                                \
    X(GetLinkedPtx, (void *job, char *ptx))                                                        \
    X(GetErrorLogSize, (void *job, size_t *bytes))                                                 \
    X(GetErrorLog, (void *job, char *log))

#define WB_NVRTC_FUNCTIONS(X)                                                                      \
    X(CreateProgram, (void **program, const char *source, const char *name, int header_count,      \
                      const char *const *headers, const char *const *header_names))                \
    X(DestroyProgram, (void **program))                                                            \
    X(CompileProgram, (void *program, int count, const char *const *options))                      \
    X(GetLTOIRSize, (void *program, size_t *bytes))                                                \
    X(GetLTOIR, (void *program, char *image))

// NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declaration
#define WB_TOOLKIT_MEMBER(name, parameters) int(*name) parameters;

typedef struct wb_nvjitlink {
    WB_NVJITLINK_FUNCTIONS(WB_TOOLKIT_MEMBER)
    int major;
} wb_nvjitlink;

typedef struct wb_nvrtc {
    WB_NVRTC_FUNCTIONS(WB_TOOLKIT_MEMBER)
} wb_nvrtc;

/* A driver cannot load what a later major version than its own has linked. */
bool wb_open_nvjitlink(wb_nvjitlink *linker, int driver_major);

/* LTO-IR is good within one major version, so `major` is the linker's. */
bool wb_open_nvrtc(wb_nvrtc *compiler, int major);

#endif
