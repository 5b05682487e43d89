/* What a maker of GPUs supplies, beyond a back end's devices, memory and streams.
 *
 * This folder does the rest for any GPU: it plans, generates kernels and tables, keeps them, and
 * works out each launch. A maker's back end takes wb_gpu_plans as its plans. */
#ifndef WB_GPU_RUN_MAKER_H
#define WB_GPU_RUN_MAKER_H

#include "backend/backend.h"
#include "gpu/plan/machine.h"
#include "ir/signature.h"

/* A maker's device begins with this. */
typedef struct wb_gpu {
    wb_device device;
    wb_machine machine;
} wb_gpu;

/* A kernel as the generator leaves it, with the callbacks that it calls, or nulls. */
typedef struct wb_source {
    wb_ir ir; /* swept */
    wb_signature signature;
    const wingbeat_callback *load, *store;
} wb_source;

/* A kernel as the driver holds it. */
typedef struct wb_module {
    void *handle, *function;
    void *code; /* null, or what the driver may still read; the cache frees it after unloading */
} wb_module;

typedef struct wb_grid {
    unsigned blocks, threads, shared_bytes;
    bool early;       /* may start while the stream's previous kernel runs; needs early_launch */
    unsigned cluster; /* for the interpreter: any other kernel has its own size of cluster */
} wb_grid;

typedef struct wb_kernel_calls {
    /* In the maker's language. */
    void (*print)(const wb_machine *machine, const wb_source *source, wb_text *text);

    /* Prints, compiles and loads, on several threads at once. The kernel may then be launched with
     * as much shared memory as the machine allows a block. After a failure, too, a module that has
     * a handle must be unloaded. Unloading does nothing on a dead device. */
    wingbeat_status (*load)(wb_gpu *gpu, const wb_source *source, wb_module *module);
    void (*unload)(wb_gpu *gpu, wb_module module);

    /* Queues a kernel, whose one parameter is this array. */
    wingbeat_status (*launch)(wb_gpu *gpu, wb_module module, wb_grid grid, uint64_t *arguments,
                              int argument_count, wingbeat_stream stream);

    /* Queues the clearing of 32-bit words. Only machines whose blocks may wait need it. */
    wingbeat_status (*clear)(wb_gpu *gpu, void *words, size_t count, wingbeat_stream stream);

    /* Both null where there is no interpreter of bytecode. The first gives a bit for each opcode
     * that it has, and the second is like `load`. */
    uint64_t (*opcodes)(const wb_machine *machine);
    wingbeat_status (*load_interpreter)(wb_gpu *gpu, wb_module *module);

    int64_t most_threads; /* in one launch; 0 if only its blocks are limited */
    bool links_callbacks;
} wb_kernel_calls;

typedef struct wb_maker {
    wb_backend backend;
    const wb_kernel_calls *kernels;
} wb_maker;

extern const wb_plan_calls wb_gpu_plans;

static inline const wb_kernel_calls *wb_kernels_of(const wb_backend *backend) {
    return ((const wb_maker *)backend)->kernels;
}

#endif
