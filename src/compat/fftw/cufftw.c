/* What is libcufftw's alone: its arrays may lie in a GPU's memory, and a call runs where they are.
 *
 * Arrays that the GPU reaches are transformed there. Host arrays are transformed on the CPU's
 * cores, which spares them two crossings of the bus. What neither can do alone, such as one array
 * of each kind, goes through copies on the host. */
#include "plan.h"

#include <stdlib.h>

/* NVIDIA's flags are not single bits, so no combination of them can be told from another. */
void wb_fftw_apply_options(wb_fftw_problem *problem, unsigned flags) {
    (void)flags;
    problem->threads = wb_fftw_offered_threads();
    problem->may_destroy_input = false;
}

static wb_fftw_route *gpu_route(wb_fftw_plan *plan, const wb_fftw_arrays *arrays) {
    for (int side = IN; side < SIDES; side++)
        if (wingbeat_locate(arrays->data[side]) == WINGBEAT_LOCATION_HOST)
            return NULL;
    return wb_fftw_plan_route(plan, arrays, true);
}

wb_fftw_route *wb_fftw_first_route(wb_fftw_plan *plan) {
    wb_fftw_route *route = gpu_route(plan, &plan->arrays);
    return route ? route : wb_fftw_plan_route(plan, &plan->arrays, false);
}

/* The bytes [low, high) around element 0 of an array, and their copy on the host. */
typedef struct mirror {
    int64_t low, high;
    char *copy;
} mirror;

static void cover(const wb_fftw_problem *problem, int side, mirror *m) {
    const int element = wb_fftw_element_bytes(problem, side);
    int64_t low = 0, high = element;
    for (int i = 0; i < wb_fftw_dim_count(problem); i++) {
        const int64_t reach =
            problem->dims[i].stride[side] * element * (wb_fftw_length(problem, side, i) - 1);
        *(reach < 0 ? &low : &high) += reach;
    }
    m->low = low < m->low ? low : m->low;
    m->high = high > m->high ? high : m->high;
}

static bool transfer(void *to, const void *from, const mirror *m) {
    return wingbeat_copy(WINGBEAT_DEVICE_CUDA, to, from, (size_t)(m->high - m->low), NULL) ==
               WINGBEAT_OK &&
           wingbeat_synchronize(WINGBEAT_DEVICE_CUDA, NULL) == WINGBEAT_OK;
}

/* Points *array at a copy, unless it is the host's already. The output is fetched too, for the sake
 * of its gaps. */
static bool fetch(void **array, mirror *m) {
    if (wingbeat_locate(*array) == WINGBEAT_LOCATION_HOST)
        return true;
    /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): it covers an element at least */
    m->copy = malloc((size_t)(m->high - m->low));
    if (!m->copy)
        return wb_fftw_refuse("the host has no room for a copy of a GPU's array");
    const char *original = *array;
    *array = m->copy - m->low;
    return transfer(m->copy, original + m->low, m);
}

static void run_on_host(wb_fftw_plan *plan, const wb_fftw_arrays *arrays) {
    const bool in_place = arrays->data[IN] == arrays->data[OUT];
    mirror in = {0}, out = {0};
    cover(&plan->problem, IN, in_place ? &out : &in);
    cover(&plan->problem, OUT, &out);
    wb_fftw_arrays host = *arrays;
    wb_fftw_route *route = wb_fftw_plan_route(plan, arrays, false);
    if (route && fetch(&host.data[OUT], &out) && (in_place || fetch(&host.data[IN], &in))) {
        if (in_place)
            host.data[IN] = host.data[OUT];
        if (wb_fftw_route_run(route, &host) && out.copy)
            transfer((char *)arrays->data[OUT] + out.low, out.copy, &out);
    }
    free(in.copy);
    free(out.copy);
}

void wb_fftw_execute(wb_fftw_plan *plan, const wb_fftw_arrays *arrays) {
    if (wb_fftw_is_empty(&plan->problem))
        return;
    wb_fftw_route *route = gpu_route(plan, arrays);
    if (route)
        wb_fftw_route_run(route, arrays);
    else
        run_on_host(plan, arrays);
}
