/* Loaded kernels, shared among plans. */
#include "gpu/cuda/driver.h"
#include "gpu/cuda/link.h"
#include "gpu/cuda/visit.h"
#include "gpu/print/ptx.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* How many kernels stay loaded with no plan to use them. */
#define MAX_IDLE 128

/* Sources are known by a 128-bit digest, as each is a hundred kilobytes and thousands may live. */
__extension__ typedef unsigned __int128 digest;

struct wb_kernel {
    wb_kernel *next;
    const wb_context *context;
    digest source;
    void *module, *function;
    size_t users;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wb_kernel *kernels; /* among the idle ones, the longest idle comes last */

static digest absorb(digest state, const void *data, size_t bytes) {
    const digest odd = (digest)0x9e3779b97f4a7c15 << 64 | 0xf39cc0605cedc835; /* 2^128 / phi */
    state = (state + bytes + 1) * odd;
    for (size_t at = 0; at < bytes; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)data + at, bytes - at < sizeof word ? bytes - at : sizeof word);
        state = (state ^ state >> 64 ^ word) * odd;
    }
    return state;
}

static digest absorb_image(digest state, const wingbeat_callback *callback) {
    return callback ? absorb(state, callback->image, callback->image_bytes) : absorb(state, "", 0);
}

static wingbeat_status load_module(wb_kernel *kernel, const void *image) {
    char log[512] = "";
    int options[] = {WB_CU_JIT_ERROR_LOG_BUFFER, WB_CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log};
    void *module;
    const int result = wb_cuda.cuModuleLoadDataEx(&module, image, 2, options, values);
    if (result != WB_CU_SUCCESS && result != WB_CU_ERROR_OUT_OF_MEMORY && log[0])
        return wb_fail(WINGBEAT_ERROR_INTERNAL, "the driver refused a kernel: %s", log);
    WB_TRY(wb_driver_status(result, "cuModuleLoadDataEx"));
    kernel->module = module;
    WB_TRY(WB_CUDA(cuModuleGetFunction, &kernel->function, module, WB_KERNEL_NAME));

    int fixed; /* a callback may declare shared memory of its own */
    WB_TRY(WB_CUDA(cuFuncGetAttribute, &fixed, WB_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                   kernel->function));
    return WB_CUDA(cuFuncSetAttribute, kernel->function,
                   WB_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                   wb_context_machine(kernel->context)->shared_per_block - fixed);
}

static wingbeat_status compile(wb_kernel *kernel, const char *ptx, const wingbeat_callback *load,
                               const wingbeat_callback *store) {
    void *linked = NULL;
    if (load || store)
        WB_TRY(wb_link_callbacks(wb_context_machine(kernel->context)->architecture, wb_cuda.version,
                                 ptx, load, store, &linked));
    wb_visit visit;
    wingbeat_status status = wb_enter_relaxed(kernel->context, &visit);
    if (status == WINGBEAT_OK)
        status = wb_leave(&visit, load_module(kernel, linked ? linked : ptx));
    free(linked);
    return status;
}

static void destroy(wb_kernel *kernel) {
    wb_visit visit;
    if (kernel->module && wb_enter_if_alive(kernel->context, &visit)) {
        wb_cuda.cuModuleUnload(kernel->module);
        wb_leave(&visit, WINGBEAT_OK);
    }
    free(kernel);
}

/* Takes a share of the listed kernel that is like `wanted`. Failing that, lists `fresh`, if any. */
static wb_kernel *share(const wb_kernel *wanted, wb_kernel *fresh) {
    pthread_mutex_lock(&lock);
    wb_kernel *kernel = kernels;
    while (kernel && (kernel->source != wanted->source || kernel->context != wanted->context))
        kernel = kernel->next;
    if (!kernel && fresh) {
        fresh->next = kernels;
        kernel = kernels = fresh;
    }
    if (kernel)
        kernel->users++;
    pthread_mutex_unlock(&lock);
    return kernel;
}

/* No lock is held while compiling, so threads compile side by side; of two that race for one
 * kernel, the loser drops its copy. */
wingbeat_status wb_kernel_acquire(wb_context *context, const char *ptx,
                                  const wingbeat_callback *load, const wingbeat_callback *store,
                                  wb_kernel **kernel) {
    const wb_kernel wanted = {
        .context = context,
        .source = absorb_image(absorb_image(absorb(0, ptx, strlen(ptx)), load), store)};
    *kernel = share(&wanted, NULL);
    if (*kernel)
        return WINGBEAT_OK;
    wb_kernel *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for a kernel");
    *fresh = wanted;
    const wingbeat_status status = compile(fresh, ptx, load, store);
    if (status == WINGBEAT_OK)
        *kernel = share(&wanted, fresh);
    if (*kernel != fresh)
        destroy(fresh);
    return status;
}

/* Moves a kernel that has fallen idle to the front, and unlists the one that this makes too many.
 */
static wb_kernel *retire(wb_kernel *kernel) {
    wb_kernel **link = &kernels;
    while (*link != kernel)
        link = &(*link)->next;
    *link = kernel->next;
    kernel->next = kernels;
    kernels = kernel;

    int idle = 0;
    for (link = &kernels; *link; link = &(*link)->next) {
        wb_kernel *surplus = *link;
        if (surplus->users == 0 && ++idle > MAX_IDLE) {
            *link = surplus->next;
            return surplus;
        }
    }
    return NULL;
}

void wb_kernel_release(wb_kernel *kernel) {
    if (!kernel)
        return;
    pthread_mutex_lock(&lock);
    wb_kernel *surplus = --kernel->users == 0 ? retire(kernel) : NULL;
    pthread_mutex_unlock(&lock);
    if (surplus)
        destroy(surplus);
}

/* The driver rounds the percentage up to a size that the GPU has. */
wingbeat_status wb_kernel_prefer_shared(const wb_kernel *kernel, int bytes) {
    const int percent = 100 * bytes / wb_context_machine(kernel->context)->shared_per_processor;
    wb_visit visit;
    WB_TRY(wb_enter_relaxed(kernel->context, &visit));
    return wb_leave(&visit,
                    WB_CUDA(cuFuncSetAttribute, kernel->function,
                            WB_CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, percent));
}

wingbeat_status wb_kernel_launch(const wb_kernel *kernel, wb_grid grid, void *arguments,
                                 wingbeat_stream stream) {
    wb_cu_launch_attribute early = {.id = WB_CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                    .value.flag = 1};
    const wb_cu_launch launch = {.grid = {grid.blocks, 1, 1},
                                 .block = {grid.threads, 1, 1},
                                 .shared_bytes = grid.shared_bytes,
                                 .stream = stream,
                                 .attributes = &early,
                                 .attribute_count = grid.early};
    wb_visit visit;
    WB_TRY(wb_enter(kernel->context, &visit));
    return wb_leave(&visit, WB_CUDA(cuLaunchKernelEx, &launch, kernel->function, &arguments, NULL));
}
