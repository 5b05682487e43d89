/* The inside of a GPU plan. Nothing in it changes once it is built, but for the cache's fields. */
#ifndef WB_GPU_RUN_PLAN_H
#define WB_GPU_RUN_PLAN_H

#include "gpu/kernel/kernel.h"
#include "gpu/run/kernels.h"

typedef struct wb_launch {
    wb_kernel *kernel;
    int threads, shared_bytes;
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

typedef struct wb_gpu_plan {
    wb_cached cached; /* its bytes are those of the tables */
    wb_gpu *gpu;
    wb_placement placements[2]; /* out of place, and in place */
    void *infos[2];             /* the callbacks', by port */
    bool patient;
    char *tables; /* on the device */
} wb_gpu_plan;

/* ---- plan.c ---------------------------------------------------------------------------------- */

/* Makes a plan that the cache does not know. The seeds are those of wb_route_plan, by placement. */
wingbeat_status wb_gpu_plan_build(const wb_request *request, wb_gpu *gpu, const uint64_t seeds[2],
                                  wb_gpu_plan **plan);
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
} wb_tables;

/* Lists a table unless it is there, and gives its offset. */
wingbeat_status wb_tables_add(wb_tables *tables, const wb_table *table, int64_t *offset);

/* Computes the tables and puts them in a new allocation on the device. */
wingbeat_status wb_tables_upload(const wb_tables *tables, wb_device *device, void **memory);

#endif
