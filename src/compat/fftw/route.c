/* One way to carry out a problem.
 *
 * Nearly always that is one native plan. FFTW also allows more axes than a native plan has, no axis
 * at all, and any two layouts in place. Those are staged: the input is copied to a packed array,
 * transformed there a group of axes at a time, and copied to the output. */
#include "route.h"

#include "copy.h"
#include "pool.h"

#include <stdlib.h>

#define MAX_STEPS (WB_FFTW_MAX_RANK / WINGBEAT_MAX_RANK)

/* A work area this small lies on the stack, which spares short transforms two atomic operations. */
#define STACK_WORK_BYTES 16384

typedef struct step {
    wingbeat_plan *plan;
    int from, to; /* which packed arrays, if staged */
} step;

struct wb_fftw_route {
    const wb_fftw_problem *problem;
    wingbeat_device device;
    enum { NOTHING, DIRECT, COPY, STAGED } method;
    int step_count;
    step steps[MAX_STEPS];
    size_t packed_offset[SIDES], work_offset; /* within an area; the first two may be equal */
    wb_fftw_pool pool;
};

static wingbeat_problem native_problem(const wb_fftw_route *route, wingbeat_kind kind,
                                       bool in_place) {
    return (wingbeat_problem){
        .size = sizeof(wingbeat_problem),
        .kind = kind,
        .precision = route->problem->precision,
        .device = route->device,
        .flags = in_place ? WINGBEAT_ONLY_IN_PLACE : WINGBEAT_ONLY_OUT_OF_PLACE,
        .threads = route->problem->threads,
    };
}

/* ---- One native plan ------------------------------------------------------------------------- */

static bool sides_are_alike(const wb_fftw_problem *problem) {
    bool alike = wb_fftw_parts(problem, IN) == wb_fftw_parts(problem, OUT);
    for (int i = 0; i < wb_fftw_dim_count(problem); i++)
        alike &= problem->dims[i].stride[IN] == problem->dims[i].stride[OUT];
    return alike;
}

/* Split arrays may be woven into each other in ways that the strides do not show. */
static bool may_be_direct(const wb_fftw_problem *problem, wb_fftw_placement placement) {
    return problem->rank >= 1 && problem->rank <= WINGBEAT_MAX_RANK &&
           problem->batch_rank <= WINGBEAT_MAX_BATCH_RANK && placement != WB_FFTW_TANGLED &&
           (placement == WB_FFTW_APART || !problem->split || sides_are_alike(problem));
}

static wingbeat_status plan_directly(wb_fftw_route *route, bool in_place) {
    const wb_fftw_problem *problem = route->problem;
    enum { MOST = WINGBEAT_MAX_BATCH_RANK + WINGBEAT_MAX_RANK };
    int64_t n[MOST], in[MOST], out[MOST];
    wingbeat_r2r r2r[MOST];
    for (int i = 0; i < wb_fftw_dim_count(problem); i++) {
        n[i] = problem->dims[i].n;
        in[i] = problem->dims[i].stride[IN];
        out[i] = problem->dims[i].stride[OUT];
        r2r[i] = problem->dims[i].r2r;
    }
    wingbeat_problem native = native_problem(route, problem->kind, in_place);
    if (problem->may_destroy_input)
        native.flags |= WINGBEAT_MAY_DESTROY_INPUT;
    if (problem->split && wb_fftw_parts(problem, IN) == 2)
        native.flags |= WINGBEAT_SPLIT_INPUT;
    if (problem->split && wb_fftw_parts(problem, OUT) == 2)
        native.flags |= WINGBEAT_SPLIT_OUTPUT;
    native.batch_rank = problem->batch_rank;
    native.batch_shape = n;
    native.batch_input_strides = in;
    native.batch_output_strides = out;
    native.rank = problem->rank;
    native.shape = n + problem->batch_rank;
    native.input_strides = in + problem->batch_rank;
    native.output_strides = out + problem->batch_rank;
    native.r2r = problem->kind == WINGBEAT_R2R ? r2r + problem->batch_rank : NULL;
    const wingbeat_status status = wingbeat_plan_create(&native, &route->steps[0].plan);
    route->step_count = status == WINGBEAT_OK;
    return status;
}

static bool run_step(const wb_fftw_route *route, int i, const wb_fftw_arrays *arrays, void *work) {
    const wingbeat_call call = {
        .size = sizeof call,
        .input = arrays->data[IN],
        .output = arrays->data[OUT],
        .input_imaginary = arrays->imaginary[IN],
        .output_imaginary = arrays->imaginary[OUT],
        .work = work,
        .direction = route->problem->inverse ? WINGBEAT_INVERSE : WINGBEAT_NATURAL,
    };
    return wingbeat_execute(route->steps[i].plan, &call) == WINGBEAT_OK;
}

/* ---- Through packed arrays ------------------------------------------------------------------- */

static int64_t points(const wb_fftw_problem *problem, int side, int first, int end) {
    int64_t product = 1;
    for (int i = first; i < end; i++)
        product *= wb_fftw_length(problem, side, i);
    return product;
}

/* Plans dims[first] to dims[end - 1], between the packed arrays `from` and `to`. */
static bool plan_step(wb_fftw_route *route, wingbeat_kind kind, int first, int end, int from,
                      int to) {
    const wb_fftw_problem *problem = route->problem;
    const int count = wb_fftw_dim_count(problem);
    int64_t shape[WINGBEAT_MAX_RANK], strides[WINGBEAT_MAX_RANK];
    wingbeat_r2r r2r[WINGBEAT_MAX_RANK];
    for (int i = first; i < end; i++) {
        shape[i - first] = problem->dims[i].n;
        strides[i - first] = points(problem, from, i + 1, count);
        r2r[i - first] = problem->dims[i].r2r;
    }
    const int64_t batch[] = {points(problem, from, 0, first), points(problem, from, end, count)};
    const int64_t distances[] = {points(problem, from, first, count), 1};

    wingbeat_problem native = native_problem(route, kind, from == to);
    native.flags |= WINGBEAT_MAY_DESTROY_INPUT;
    native.rank = end - first;
    native.shape = shape;
    native.r2r = kind == WINGBEAT_R2R ? r2r : NULL;
    native.batch_rank = 2;
    native.batch_shape = batch;
    if (from == to) {
        native.input_strides = native.output_strides = strides;
        native.batch_input_strides = native.batch_output_strides = distances;
    }
    step *next = &route->steps[route->step_count++];
    *next = (step){.from = from, .to = to};
    return wingbeat_plan_create(&native, &next->plan) == WINGBEAT_OK;
}

static bool plan_groups(wb_fftw_route *route, wingbeat_kind kind, int end, int side) {
    for (int first = route->problem->batch_rank; first < end; first += WINGBEAT_MAX_RANK) {
        const int stop = end - first > WINGBEAT_MAX_RANK ? first + WINGBEAT_MAX_RANK : end;
        if (!plan_step(route, kind, first, stop, side, side))
            return false;
    }
    return true;
}

static size_t packed_bytes(const wb_fftw_problem *problem, int side) {
    const int64_t reals =
        points(problem, side, 0, wb_fftw_dim_count(problem)) * wb_fftw_parts(problem, side);
    return (size_t)(reals * wb_fftw_real_bytes(problem) + 63) / 64 * 64;
}

static bool plan_stages(wb_fftw_route *route) {
    const wb_fftw_problem *problem = route->problem;
    const int count = wb_fftw_dim_count(problem);
    route->work_offset = packed_bytes(problem, IN);
    if (problem->kind == WINGBEAT_C2C || problem->kind == WINGBEAT_R2R)
        return plan_groups(route, problem->kind, count, IN);

    route->packed_offset[OUT] = route->work_offset;
    route->work_offset += packed_bytes(problem, OUT);
    const int real =
        problem->rank > WINGBEAT_MAX_RANK ? count - WINGBEAT_MAX_RANK : problem->batch_rank;
    if (problem->kind == WINGBEAT_R2C)
        return plan_step(route, WINGBEAT_R2C, real, count, IN, OUT) &&
               plan_groups(route, WINGBEAT_C2C, real, OUT);
    return plan_groups(route, WINGBEAT_C2C, real, IN) &&
           plan_step(route, WINGBEAT_C2R, real, count, IN, OUT);
}

/* One side's numbers, with the caller's strides on both sides of the box. */
static void fill_box(const wb_fftw_problem *problem, int side, wb_fftw_box *box) {
    box->element_bytes = wb_fftw_element_bytes(problem, side);
    box->count = wb_fftw_dim_count(problem);
    for (int i = 0; i < box->count; i++) {
        box->dims[i].n = wb_fftw_length(problem, side, i);
        box->dims[i].stride[IN] = problem->dims[i].stride[IN] * box->element_bytes;
        box->dims[i].stride[OUT] = problem->dims[i].stride[OUT] * box->element_bytes;
    }
}

static void copy_across(const wb_fftw_problem *problem, const wb_fftw_arrays *arrays) {
    wb_fftw_box box;
    fill_box(problem, IN, &box);
    wb_fftw_copy(&box, arrays->data[OUT], arrays->data[IN]);
    if (problem->split)
        wb_fftw_copy(&box, arrays->imaginary[OUT], arrays->imaginary[IN]);
}

/* Packs the input, or unpacks the output. */
static void copy_packed(const wb_fftw_problem *problem, int side, const wb_fftw_arrays *arrays,
                        char *packed) {
    wb_fftw_box box;
    fill_box(problem, side, &box);
    int64_t stride = (int64_t)wb_fftw_real_bytes(problem) * wb_fftw_parts(problem, side);
    for (int i = box.count - 1; i >= 0; i--) {
        box.dims[i].stride[side == IN ? OUT : IN] = stride;
        stride *= box.dims[i].n;
    }
    char *const parts[] = {arrays->data[side], arrays->imaginary[side]};
    for (int64_t i = 0; i < 2 && parts[i]; i++) {
        char *part = packed + i * box.element_bytes;
        wb_fftw_copy(&box, side == IN ? part : parts[i], side == IN ? parts[i] : part);
    }
}

static bool run_stages(const wb_fftw_route *route, const wb_fftw_arrays *arrays, char *area) {
    copy_packed(route->problem, IN, arrays, area + route->packed_offset[IN]);
    for (int i = 0; i < route->step_count; i++) {
        const wb_fftw_arrays packed = {.data = {area + route->packed_offset[route->steps[i].from],
                                                area + route->packed_offset[route->steps[i].to]}};
        if (!run_step(route, i, &packed, area + route->work_offset))
            return false;
    }
    copy_packed(route->problem, OUT, arrays, area + route->packed_offset[OUT]);
    return true;
}

/* ---- Routes ---------------------------------------------------------------------------------- */

static bool choose_method(wb_fftw_route *route, wb_fftw_placement placement) {
    const wb_fftw_problem *problem = route->problem;
    const bool unmoved =
        problem->rank == 0 && placement == WB_FFTW_IN_PLACE && sides_are_alike(problem);
    if (unmoved || wb_fftw_is_empty(problem))
        return true;
    if (may_be_direct(problem, placement)) {
        route->method = DIRECT;
        const wingbeat_status status = plan_directly(route, placement == WB_FFTW_IN_PLACE);
        if (status != WINGBEAT_ERROR_PLACEMENT && status != WINGBEAT_ERROR_ARGUMENT)
            return status == WINGBEAT_OK;
    }
    route->method = problem->rank == 0 && placement == WB_FFTW_APART ? COPY : STAGED;
    return route->device == WINGBEAT_DEVICE_CPU && (route->method == COPY || plan_stages(route));
}

static bool open_pool(wb_fftw_route *route) {
    size_t work = 0;
    for (int i = 0; i < route->step_count; i++)
        if (wingbeat_plan_work_size(route->steps[i].plan) > work)
            work = wingbeat_plan_work_size(route->steps[i].plan);
    if (route->method == DIRECT && route->device == WINGBEAT_DEVICE_CPU && work <= STACK_WORK_BYTES)
        work = 0;
    return wb_fftw_pool_open(&route->pool, route->device, route->work_offset + work);
}

wb_fftw_route *wb_fftw_route_create(const wb_fftw_problem *problem, wb_fftw_placement placement,
                                    wingbeat_device device) {
    wb_fftw_route *route = calloc(1, sizeof *route);
    if (!route)
        return NULL;
    route->problem = problem;
    route->device = device;
    if (choose_method(route, placement) && open_pool(route))
        return route;
    wb_fftw_route_destroy(route);
    return NULL;
}

void wb_fftw_route_destroy(wb_fftw_route *route) {
    if (!route)
        return;
    wb_fftw_pool_close(&route->pool);
    for (int i = 0; i < route->step_count; i++)
        wingbeat_plan_destroy(route->steps[i].plan);
    free(route);
}

static bool run_in_area(wb_fftw_route *route, const wb_fftw_arrays *arrays, void *area) {
    const wb_fftw_problem *problem = route->problem;
    if (route->method == NOTHING)
        return true;
    if (route->method == DIRECT)
        return run_step(route, 0, arrays, area) &&
               (route->device == WINGBEAT_DEVICE_CPU ||
                wingbeat_synchronize(route->device, NULL) == WINGBEAT_OK);
    for (int side = IN; side < SIDES; side++)
        if (!arrays->data[side] ||
            (problem->split && wb_fftw_parts(problem, side) == 2 && !arrays->imaginary[side]))
            return wb_fftw_refuse("an array is null");
    if (route->method == STAGED)
        return run_stages(route, arrays, area);
    copy_across(problem, arrays);
    return true;
}

bool wb_fftw_route_run(wb_fftw_route *route, const wb_fftw_arrays *arrays) {
    if (route->method == DIRECT && route->device == WINGBEAT_DEVICE_CPU && route->pool.bytes == 0) {
        char work[STACK_WORK_BYTES];
        return run_step(route, 0, arrays, work);
    }
    void *area = wb_fftw_pool_take(&route->pool);
    const bool done = run_in_area(route, arrays, area);
    wb_fftw_pool_give(&route->pool, area);
    return done;
}

void wb_fftw_route_print(const wb_fftw_route *route, FILE *file) {
    static const char *const methods[] = {"nothing to do", "one native plan", "a copy",
                                          "through a packed copy"};
    fprintf(file, "Wingbeat %s: %s\n", wingbeat_version(), methods[route->method]);
    for (int i = 0; i < route->step_count; i++) {
        const size_t capacity = wingbeat_plan_describe(route->steps[i].plan, NULL, 0) + 1;
        char *text = malloc(capacity);
        if (text) {
            wingbeat_plan_describe(route->steps[i].plan, text, capacity);
            fputs(text, file);
        }
        free(text);
    }
}
