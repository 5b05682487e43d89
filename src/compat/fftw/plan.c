/* An FFTW plan of either precision. */
#include "plan.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static wb_fftw_placement placement_of(const wb_fftw_arrays *arrays) {
    void *const *data = arrays->data, *const *imaginary = arrays->imaginary;
    if (data[IN] == data[OUT])
        return imaginary[IN] == imaginary[OUT] ? WB_FFTW_IN_PLACE : WB_FFTW_TANGLED;
    const bool shared =
        (imaginary[IN] && (imaginary[IN] == data[OUT] || imaginary[IN] == imaginary[OUT])) ||
        (imaginary[OUT] && imaginary[OUT] == data[IN]);
    return shared ? WB_FFTW_TANGLED : WB_FFTW_APART;
}

wb_fftw_route *wb_fftw_plan_route(wb_fftw_plan *plan, const wb_fftw_arrays *arrays, bool gpu) {
    const wb_fftw_placement placement = placement_of(arrays);
    wb_fftw_route *_Atomic *slot = &plan->routes[gpu][placement];
    wb_fftw_route *route = atomic_load_explicit(slot, memory_order_acquire);
    if (route)
        return route;
    wb_fftw_route *made = wb_fftw_route_create(&plan->problem, placement,
                                               gpu ? WINGBEAT_DEVICE_CUDA : WINGBEAT_DEVICE_CPU);
    if (atomic_compare_exchange_strong(slot, &route, made))
        return made;
    wb_fftw_route_destroy(made);
    return route;
}

wb_fftw_plan *wb_fftw_plan_create(wb_fftw_problem *problem, const wb_fftw_arrays *arrays,
                                  unsigned flags) {
    if (!wb_fftw_normalize(problem))
        return NULL;
    wb_fftw_apply_options(problem, flags);
    const size_t dim_bytes = (size_t)wb_fftw_dim_count(problem) * sizeof(wb_fftw_dim);
    wb_fftw_plan *plan = calloc(1, sizeof *plan + dim_bytes);
    if (!plan)
        return NULL;
    plan->problem = *problem;
    plan->problem.dims = memcpy(plan->dims, problem->dims, dim_bytes);
    plan->arrays = *arrays;
    plan->planned = wb_fftw_first_route(plan);
    if (plan->planned)
        return plan;
    free(plan);
    return NULL;
}

void wb_fftw_plan_destroy(wb_fftw_plan *plan) {
    if (!plan)
        return;
    for (int gpu = 0; gpu < 2; gpu++)
        for (int placement = 0; placement < WB_FFTW_PLACEMENTS; placement++)
            wb_fftw_route_destroy(plan->routes[gpu][placement]);
    free(plan);
}

double wb_fftw_plan_flops(const wb_fftw_plan *plan) {
    if (!plan)
        return 0;
    double batch = 1, length = 1;
    for (int i = 0; i < wb_fftw_dim_count(&plan->problem); i++)
        *(i < plan->problem.batch_rank ? &batch : &length) *= (double)plan->dims[i].n;
    return (plan->problem.kind == WINGBEAT_C2C ? 5 : 2.5) * batch * length * log2(length);
}

int wb_fftw_offered_threads(void) {
    wingbeat_device_info cpu = {.size = sizeof cpu};
    return wingbeat_device_query(WINGBEAT_DEVICE_CPU, &cpu) == WINGBEAT_OK ? cpu.processors : 1;
}
