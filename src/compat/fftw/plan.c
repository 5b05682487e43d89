/* An FFTW plan of either precision. */
#include "plan.h"

#include "os/os.h"

#include <stdlib.h>
#include <string.h>

wingbeat_status wb_fftw_plan_method(wb_fftw_plan *plan, wb_fftw_placement placement, bool gpu,
                                    wb_fftw_method **method) {
    wb_fftw_method *_Atomic *kept = &plan->methods[gpu][placement];
    *method = atomic_load_explicit(kept, memory_order_acquire);
    if (*method)
        return WINGBEAT_OK;
    wb_fftw_method *made;
    WB_TRY(wb_fftw_method_create(&plan->problem, placement,
                                 gpu ? WINGBEAT_DEVICE_CUDA : WINGBEAT_DEVICE_CPU, &made));
    if (atomic_compare_exchange_strong(kept, method, made))
        *method = made;
    else
        wb_fftw_method_destroy(made);
    return WINGBEAT_OK;
}

wb_fftw_method *wb_fftw_cpu_method(wb_fftw_plan *plan, wb_fftw_placement placement) {
    wb_fftw_method *method;
    const wingbeat_status status = wb_fftw_plan_method(plan, placement, false, &method);
    if (status != WINGBEAT_OK && status != WINGBEAT_ERROR_ARGUMENT)
        wb_fftw_abort(wingbeat_last_error());
    return method;
}

static wingbeat_status run_as(wb_fftw_plan *plan, wb_fftw_placement placement,
                              const wb_fftw_arrays *arrays) {
    wb_fftw_method *method;
    WB_TRY(wb_fftw_plan_method(plan, placement, false, &method));
    return wb_fftw_method_run(method, arrays);
}

void wb_fftw_run_on_cpu(wb_fftw_plan *plan, const wb_fftw_arrays *arrays) {
    wingbeat_status status = run_as(plan, wb_fftw_placement_of(arrays), arrays);
    if (status == WINGBEAT_ERROR_PLACEMENT)
        status = run_as(plan, WB_FFTW_OVERLAPPING, arrays);
    if (status != WINGBEAT_OK)
        wb_fftw_abort(wingbeat_last_error());
}

wb_fftw_plan *wb_fftw_plan_create(wb_fftw_problem *problem, const wb_fftw_arrays *arrays,
                                  unsigned flags) {
    if (!wb_fftw_normalize(problem))
        return NULL;
    const size_t dim_bytes = (size_t)wb_fftw_dim_count(problem) * sizeof(wb_fftw_dim);
    wb_fftw_plan *plan = wb_fftw_needed(wb_allocate(1, sizeof *plan + dim_bytes));
    plan->problem = *problem;
    plan->problem.dims = memcpy(plan + 1, problem->dims, dim_bytes);
    plan->arrays = *arrays;
    plan->placement = wb_fftw_placement_of(arrays);
    if (wb_fftw_prepare(plan, flags))
        return plan;
    free(plan);
    return NULL;
}

void wb_fftw_plan_describe(const wb_fftw_plan *plan, wb_text *text) {
    const bool gpu = plan->methods[true][plan->placement];
    wb_fftw_method_describe(plan->methods[gpu][plan->placement], text);
}

void wb_fftw_plan_destroy(wb_fftw_plan *plan) {
    for (int gpu = 0; gpu < 2; gpu++)
        for (int placement = 0; placement < WB_FFTW_PLACEMENTS; placement++)
            wb_fftw_method_destroy(plan->methods[gpu][placement]);
    free(plan);
}
