/* The stand-in for the CUDA driver, as tests see it. docs/testing.md describes it. */
#ifndef STANDIN_H
#define STANDIN_H

#include "gpu/cuda/cuda.h"

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(default)

/* ---- The driver's own functions, which a test may call on a real GPU too --------------------- */

#define STANDIN_DECLARE(name, suffix, parameters) int name##suffix parameters;
WB_CUDA_FUNCTIONS(STANDIN_DECLARE)

enum { CAPTURE_GLOBAL, CAPTURE_THREAD_LOCAL, CAPTURE_RELAXED };

enum { RESOURCE_TYPE_SM = 1, IGNORE_SM_COSCHEDULING = 1, GREEN_CTX_DEFAULT_STREAM = 1 };

/* A CUdevResource, with room to spare. */
typedef struct standin_resource {
    int type;
    uint64_t rest[31];
} standin_resource;

int cuDeviceGetDevResource(int device, standin_resource *resource, int type);
int cuDevSmResourceSplitByCount(standin_resource *parts, unsigned *count,
                                const standin_resource *whole, standin_resource *rest,
                                unsigned flags, unsigned least);
int cuDevResourceGenerateDesc(void **description, standin_resource *resources, unsigned count);
int cuGreenCtxCreate(void **green, void *description, int device, unsigned flags);
int cuCtxFromGreenCtx(void **context, void *green);
int cuGreenCtxDestroy(void *green);

int cuGetErrorName(int result, const char **name);
int cuDeviceGet(int *device, int ordinal);
int cuDeviceCanAccessPeer(int *can, int device, int peer);
int cuDevicePrimaryCtxReset_v2(int device);
int cuCtxCreate_v2(void **context, unsigned flags, int device);
int cuCtxDestroy_v2(void *context);
int cuCtxSetCurrent(void *context);
int cuCtxSynchronize(void);
int cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes);
int cuMemAllocManaged(void **pointer, size_t bytes, unsigned flags);
int cuMemAllocAsync(void **pointer, size_t bytes, void *stream);
int cuMemAllocHost_v2(void **pointer, size_t bytes);
int cuMemcpy(void *to, const void *from, size_t bytes);
int cuMemsetD8_v2(void *to, unsigned char value, size_t bytes);
int cuStreamBeginCapture_v2(void *stream, int mode);
int cuStreamEndCapture(void *stream, void **graph);
int cuGraphInstantiateWithFlags(void **executable, void *graph, unsigned long long flags);
int cuGraphLaunch(void *executable, void *stream);
int cuGraphGetEdges(void *graph, void **from, void **to, size_t *count);
int cuGraphDestroy(void *graph);
int cuGraphExecDestroy(void *executable);
int cuEventSynchronize(void *event);
int cuEventElapsedTime(float *milliseconds, void *start, void *end);
int cuModuleLoadData(void **module, const void *image);
int cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                   void *stream, void **parameters, void **extra);

/* ---- What only the stand-in has. These are null on a real driver. ---------------------------- */

#define STANDIN_ONLY __attribute__((weak))

/* 32-byte sectors, counted once for each instruction of each warp that touches them. */
typedef struct standin_traffic {
    int64_t read, written;
} standin_traffic;

typedef struct standin_counts {
    int64_t calls, compilations, launches, instructions;
    int64_t blocking_calls; /* those that allocate, free, load, unload or wait for a stream */
    standin_traffic sectors;
    int64_t prefetched_bytes;
    int64_t shared_accesses, bank_conflicts; /* instructions, and the passes they add */
} standin_counts;

/* Each finishes all queued work, and gives what has been counted since it was last called. */
STANDIN_ONLY standin_counts standin_take_counts(void);
STANDIN_ONLY standin_traffic standin_take_traffic(const void *array);

/* What is alive, in all contexts. */
typedef struct standin_resources {
    int64_t allocations, bytes, modules, streams, events, context_references;
} standin_resources;

STANDIN_ONLY standin_resources standin_live(void);

/* The message of the latest fault, which is forgotten once taken; "" if there has been none. */
STANDIN_ONLY const char *standin_take_fault(void);

/* Makes the n-th call from now, counting from 1, fail with `result`; 0 calls it off. Calls that
 * give something back never fail. Returns whether the failure set before this one has happened. */
STANDIN_ONLY bool standin_fail_call(int64_t n, int result);

/* Makes allocations fail once each device holds this much. 0 lifts the limit. */
STANDIN_ONLY void standin_limit_memory(size_t bytes);

/* Defines a callback for kernels to call by `symbol`. It runs on the host, and is given pointers
 * that it can follow. A load fills in *value, and a store reads it. */
typedef void standin_callback(void *data, size_t offset, void *value, void *info, void *shared);
STANDIN_ONLY void standin_define(const char *symbol, standin_callback *function);

/* An image that the stand-in's nvJitLink accepts: the first bytes of LTO-IR, and no code. */
#define STANDIN_IMAGE "\xed\x43\x4e\x7f stand-in image"

/* Shows the interpreter some pageable memory, until cuMemFree. Only the GPU `pageable` reaches it.
 */
STANDIN_ONLY int standin_lend_pageable(void *pointer, size_t bytes);

/* Where the host can reach device memory, all of whose allocation then counts as set. Any other
 * pointer comes back as it is. */
STANDIN_ONLY void *standin_expose(const void *pointer);

#pragma GCC visibility pop

static inline bool on_standin(void) { return standin_live != NULL; }

#endif
