/* The inside of a GPU plan. Nothing in it changes once it is built, but for the cache's fields, the
 * record of its use, and the kernels of launches that began as bytecode. */
#ifndef WB_GPU_RUN_PLAN_H
#define WB_GPU_RUN_PLAN_H

#include "gpu/interpreter/bytecode.h"
#include "gpu/kernel/kernel.h"
#include "gpu/run/churn.h"
#include "gpu/run/kernels.h"

typedef struct wb_launch {
    wb_kernel *kernel; /* if it has bytecode, not to be read while the plan interprets */
    bool has_bytecode;
    int64_t bytecode; /* its offset in the plan's tables */
    int threads, cluster, shared_bytes;
    int least_shared_bytes;
    int argument_count;
    wb_argument *arguments; /* a table's has its offset in the plan's tables */
} wb_launch;

/* What runs for one placement. */
typedef struct wb_placement {
    wb_problem problem; /* all zeros if the plan lacks this placement */
    wb_route route;
    wb_launch *launches; /* by pass; a fused segment uses that of its first */
} wb_placement;

/* The values of WINGBEAT_KERNELS. */
typedef enum wb_kernel_mode {
    WB_KERNELS_AUTO,
    WB_KERNELS_COMPILED,
    WB_KERNELS_INTERPRETED
} wb_kernel_mode;

/* A plan that took long to compile, or put that off, is watched until it proves worth compiling. */
typedef struct wb_plan_use {
    atomic_bool watched, interprets;
    wb_mutex lock; /* of the rest, and held while the plan compiles */
    int runs;
    bool reported; /* as one that was hardly used */
} wb_plan_use;

typedef struct wb_gpu_plan {
    wb_cached cached; /* its bytes are those of the tables */
    wb_gpu *gpu;
    wb_placement placements[2]; /* out of place, and in place */
    void *infos[2];             /* the callbacks', by port */
    bool patient;
    wb_kernel_mode mode;
    int threads;            /* for planning and compiling */
    char *tables;           /* on the device */
    wb_kernel *interpreter; /* it may be null unless there is bytecode */
    wb_plan_use use;
} wb_gpu_plan;

/* ---- plan.c ---------------------------------------------------------------------------------- */

/* Makes a plan that the cache does not know. The seeds are those of wb_route_plan, by placement. */
wingbeat_status wb_gpu_plan_build_as(wb_kernel_mode mode, const wb_request *request, wb_gpu *gpu,
                                     const uint64_t seeds[2], wb_gpu_plan **plan);

static inline wingbeat_status wb_gpu_plan_build(const wb_request *request, wb_gpu *gpu,
                                                const uint64_t seeds[2], wb_gpu_plan **plan) {
    return wb_gpu_plan_build_as(WB_KERNELS_COMPILED, request, gpu, seeds, plan);
}

/* Gives a kernel to each launch that has bytecode, or after a failure to some. */
wingbeat_status wb_gpu_plan_compile(wb_gpu_plan *plan);

void wb_gpu_plan_free(wb_gpu_plan *plan);

/* Prints the kernel of each launch of a route. `spec` names no segment. */
wingbeat_status wb_print_kernels(const wb_backend *backend, const wb_request *request,
                                 wb_kernel_spec spec, wb_text *text);

/* ---- timed.c --------------------------------------------------------------------------------- */

/* Replaces each seed by that of the fastest route that needs at most so much work area. */
void wb_time_routes(const wb_request *request, wb_gpu *gpu, int64_t work_bytes, uint64_t seeds[2]);

/* ---- execute.c ------------------------------------------------------------------------------- */

wingbeat_status wb_gpu_execute(const wb_gpu_plan *plan, const wb_call *call);

/* ---- tables.c -------------------------------------------------------------------------------- */

/* The distinct tables of a plan, one after another. Starts as {0}. */
typedef struct wb_tables {
    int count;
    wb_table *list;
    size_t bytes;
    wb_bytecode bytecode; /* it follows them, and is no part of `bytes` */
} wb_tables;

static inline size_t wb_tables_size(const wb_tables *tables) {
    return tables->bytes + (size_t)tables->bytecode.count * sizeof(wb_code);
}

/* Lists a table unless it is there, and gives its offset. */
wingbeat_status wb_tables_add(wb_tables *tables, const wb_table *table, int64_t *offset);

/* Computes the tables and puts them in a new allocation on the device. */
wingbeat_status wb_tables_upload(const wb_tables *tables, wb_device *device, int threads,
                                 void **memory);

/* ---- supply.c -------------------------------------------------------------------------------- */

#define WB_MOST_LAUNCHES (2 * WB_MAX_SEGMENTS * WB_MAX_PHASES)

/* The kernels that a plan's launches need, generated and identified. */
typedef struct wb_needs {
    int count;
    wb_compilation list[WB_MOST_LAUNCHES + 1]; /* and the interpreter */
} wb_needs;

static inline wb_launch *wb_launch_of(const wb_compilation *need) {
    return (wb_launch *)((char *)need->kernel - offsetof(wb_launch, kernel));
}

/* Gives each launch a kernel or, as `mode` and the process's churn allow, bytecode in `tables`,
 * which are otherwise complete. It leaves some of the needs, for the caller to free. */
wingbeat_status wb_supply_kernels(wb_gpu_plan *plan, wb_kernel_mode mode, wb_needs *needs,
                                  wb_tables *tables);

/* For a watched plan: before each execution, which may compile it, and when a user gives it up. */
void wb_note_execution(wb_gpu_plan *plan, wingbeat_stream stream);
void wb_note_release(wb_gpu_plan *plan);

#endif
