/* What is libcufftw's alone: its arrays may lie in a GPU's memory, and a call runs where they are.
 *
 * Arrays that the GPU reaches are transformed there. Host arrays are transformed on the CPU's
 * cores, which spares them two crossings of the bus. What neither can do alone, such as one array
 * of each kind, goes through copies on the host. */
#include "os/os.h"
#include "plan.h"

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

static void transfer(void *to, const void *from, const mirror *m) {
    if (wingbeat_copy(WINGBEAT_DEVICE_CUDA, to, from, (size_t)(m->high - m->low), NULL) !=
            WINGBEAT_OK ||
        wingbeat_synchronize(WINGBEAT_DEVICE_CUDA, NULL) != WINGBEAT_OK)
        wb_fftw_abort(wingbeat_last_error());
}

/* Returns a copy of an array, unless it is the host's already. The output is fetched too, for the
 * sake of its gaps. */
static void *fetch(char *array, mirror *m) {
    if (wingbeat_locate(array) == WINGBEAT_LOCATION_HOST)
        return array;
    m->copy = wb_fftw_needed(wb_allocate_aligned(m->high - m->low, 1, 64));
    transfer(m->copy, array + m->low, m);
    return m->copy - m->low;
}

static void run_on_host(wb_fftw_plan *plan, const wb_fftw_arrays *arrays) {
    const bool in_place = arrays->data[IN] == arrays->data[OUT];
    mirror in = {0}, out = {0};
    cover(&plan->problem, IN, in_place ? &out : &in);
    cover(&plan->problem, OUT, &out);
    wb_fftw_arrays host = {0};
    host.data[OUT] = fetch(arrays->data[OUT], &out);
    host.data[IN] = in_place ? host.data[OUT] : fetch(arrays->data[IN], &in);
    wb_fftw_run_on_cpu(plan, &host);
    if (out.copy)
        transfer((char *)arrays->data[OUT] + out.low, out.copy, &out);
    wb_free_aligned(in.copy);
    wb_free_aligned(out.copy);
}

/* Null if the GPU does not reach both arrays, or has no plan for them. */
static wb_fftw_method *gpu_method(wb_fftw_plan *plan, const wb_fftw_arrays *arrays) {
    for (int side = IN; side < SIDES; side++)
        if (wingbeat_locate(arrays->data[side]) == WINGBEAT_LOCATION_HOST)
            return NULL;
    wb_fftw_method *method;
    wb_fftw_plan_method(plan, wb_fftw_placement_of(arrays), true, &method);
    return method;
}

static void execute(wb_fftw_plan *plan, const wb_fftw_arrays *arrays) {
    if (wb_fftw_is_empty(&plan->problem))
        return;
    wb_fftw_method *method = gpu_method(plan, arrays);
    const wingbeat_status status = method ? wb_fftw_method_run(method, arrays) : WINGBEAT_OK;
    /* These three refuse the arrays before any is written. */
    if (!method || status == WINGBEAT_ERROR_ALIGNMENT || status == WINGBEAT_ERROR_LOCATION ||
        status == WINGBEAT_ERROR_PLACEMENT)
        run_on_host(plan, arrays);
    else if (status != WINGBEAT_OK)
        wb_fftw_abort(wingbeat_last_error());
}

/* NVIDIA's flags are not single bits, so no combination of them can be told from another. */
bool wb_fftw_prepare(wb_fftw_plan *plan, unsigned flags) {
    static const wb_fftw_plan_type type = {execute, wb_fftw_plan_describe, wb_fftw_plan_destroy};
    (void)flags;
    plan->type = &type;
    return gpu_method(plan, &plan->arrays) || wb_fftw_cpu_method(plan, plan->placement);
}
