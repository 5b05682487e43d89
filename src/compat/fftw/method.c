/* Nearly always a problem is one native plan. FFTW also allows more axes than a native plan has,
 * and any two layouts in place. Those are buffered: the input is copied to a packed array,
 * transformed there a group of axes at a time, and copied to the output. */
#include "method.h"

#include "base/arith.h"
#include "os/os.h"
#include "scratch.h"

#include <stdlib.h>

/* A work area this small lies on the stack, which spares a short transform an atomic operation. */
#define STACK_WORK_BYTES 2048

/* Two copies, and the groups of axes between them. */
#define MAX_LEGS (2 + WB_FFTW_MAX_RANK / WINGBEAT_MAX_RANK)

/* Each side of a leg is the caller's array, or the buffer at this offset in the work area. */
#define CALLERS (-1)

typedef struct leg {
    wb_fftw_native native;
    int64_t offset[SIDES];
} leg;

struct wb_fftw_method {
    wingbeat_device device;
    int leg_count;
    size_t buffer_bytes, bytes; /* of the work area: its buffers, and the whole */
    void *gpu_area;             /* one will do, since all calls go to the default stream */
    wb_mutex gpu_lock;
    leg legs[];
};

typedef struct draft {
    const wb_fftw_problem *problem;
    wingbeat_device device;
    int leg_count;
    leg legs[MAX_LEGS];
    int64_t buffer[SIDES], buffer_bytes; /* the two offsets are equal if the sides are alike */
} draft;

static wingbeat_status add_leg(draft *d, const wb_fftw_problem *part, bool in_place, int64_t from,
                               int64_t to) {
    leg *next = &d->legs[d->leg_count];
    *next = (leg){.offset = {from, to}};
    const wingbeat_status status = wb_fftw_native_create(part, in_place, d->device, &next->native);
    d->leg_count += status == WINGBEAT_OK;
    return status;
}

/* ---- Buffered -------------------------------------------------------------------------------- */

/* The numbers that a side has in dims[first] and all later axes: the packed stride of the axis
 * before those. */
static int64_t points_from(const wb_fftw_problem *problem, int side, int first) {
    int64_t product = 1;
    for (int i = first; i < wb_fftw_dim_count(problem); i++)
        product *= wb_fftw_length(problem, side, i);
    return product;
}

/* Packs the input, or unpacks the output. */
static wingbeat_status add_copy(draft *d, int side) {
    const wb_fftw_problem *problem = d->problem;
    wb_fftw_dim dims[WB_FFTW_MAX_DIMS];
    wb_fftw_problem copy = {
        .kind = wb_fftw_parts(problem, side) == 2 ? WINGBEAT_C2C : WINGBEAT_R2R,
        .precision = problem->precision,
        .threads = problem->threads,
        .batch_rank = wb_fftw_dim_count(problem),
        .dims = dims,
    };
    copy.split[side] = problem->split[side];
    for (int i = 0; i < copy.batch_rank; i++) {
        dims[i] = problem->dims[i];
        dims[i].n = wb_fftw_length(problem, side, i);
        dims[i].stride[side == IN ? OUT : IN] = points_from(problem, side, i + 1);
    }
    return side == IN ? add_leg(d, &copy, false, CALLERS, d->buffer[IN])
                      : add_leg(d, &copy, false, d->buffer[OUT], CALLERS);
}

/* Transforms dims[first] to dims[end - 1], between the buffers of two sides or within one. */
static wingbeat_status add_group(draft *d, wingbeat_kind kind, int first, int end, int from,
                                 int to) {
    const wb_fftw_problem *problem = d->problem;
    const int64_t before = points_from(problem, from, first);
    wb_fftw_dim dims[2 + WINGBEAT_MAX_RANK] = {
        {points_from(problem, from, 0) / before,
         .stride = {before, points_from(problem, to, first)}},
        {points_from(problem, from, end), .stride = {1, 1}},
    };
    for (int i = first; i < end; i++)
        dims[2 + i - first] = (wb_fftw_dim){
            problem->dims[i].n,
            {points_from(problem, from, i + 1), points_from(problem, to, i + 1)},
            problem->dims[i].r2r,
        };
    const wb_fftw_problem group = {
        .kind = kind,
        .precision = problem->precision,
        .inverse = problem->inverse,
        .may_destroy_input = true,
        .threads = problem->threads,
        .batch_rank = 2,
        .rank = end - first,
        .dims = dims,
    };
    return add_leg(d, &group, from == to, d->buffer[from], d->buffer[to]);
}

static wingbeat_status add_groups(draft *d, wingbeat_kind kind, int end, int side) {
    for (int first = d->problem->batch_rank; first < end; first += WINGBEAT_MAX_RANK)
        WB_TRY(add_group(d, kind, first, (int)wb_min(first + WINGBEAT_MAX_RANK, end), side, side));
    return WINGBEAT_OK;
}

static int64_t add_buffer(draft *d, int side) {
    const int64_t offset = d->buffer_bytes,
                  reals = points_from(d->problem, side, 0) * wb_fftw_parts(d->problem, side);
    d->buffer_bytes += wb_round_up(reals * wb_fftw_real_bytes(d->problem), 64);
    return offset;
}

static wingbeat_status draft_buffered(draft *d) {
    const wb_fftw_problem *problem = d->problem;
    const wingbeat_kind kind = problem->kind;
    const int count = wb_fftw_dim_count(problem);
    const int real = count - (int)wb_min(problem->rank, WINGBEAT_MAX_RANK);
    const bool halves = kind == WINGBEAT_R2C || kind == WINGBEAT_C2R;
    d->buffer[IN] = add_buffer(d, IN);
    d->buffer[OUT] = halves ? add_buffer(d, OUT) : d->buffer[IN];

    WB_TRY(add_copy(d, IN));
    if (kind == WINGBEAT_C2R)
        WB_TRY(add_groups(d, WINGBEAT_C2C, real, IN));
    WB_TRY(halves ? add_group(d, kind, real, count, IN, OUT) : add_groups(d, kind, count, IN));
    if (kind == WINGBEAT_R2C)
        WB_TRY(add_groups(d, WINGBEAT_C2C, real, OUT));
    return add_copy(d, OUT);
}

/* ---- Planning -------------------------------------------------------------------------------- */

/* Split arrays may be woven into each other in ways that the strides do not show. */
static bool may_be_direct(const wb_fftw_problem *problem, wb_fftw_placement placement) {
    const bool split = problem->split[IN] || problem->split[OUT];
    return problem->rank <= WINGBEAT_MAX_RANK && placement != WB_FFTW_OVERLAPPING &&
           (placement == WB_FFTW_APART || !split || wb_fftw_sides_are_alike(problem));
}

static wingbeat_status draft_legs(draft *d, wb_fftw_placement placement) {
    const wb_fftw_problem *problem = d->problem;
    const bool in_place = placement == WB_FFTW_IN_PLACE;
    if (wb_fftw_is_empty(problem) ||
        (problem->rank == 0 && in_place && wb_fftw_sides_are_alike(problem)))
        return WINGBEAT_OK;
    if (may_be_direct(problem, placement)) {
        const wingbeat_status status = add_leg(d, problem, in_place, CALLERS, CALLERS);
        if (status != WINGBEAT_ERROR_PLACEMENT && status != WINGBEAT_ERROR_ARGUMENT)
            return status;
    }
    return draft_buffered(d);
}

static bool uses_scratch(const wb_fftw_method *method) {
    return method->device == WINGBEAT_DEVICE_CPU && method->bytes > STACK_WORK_BYTES;
}

static wingbeat_status reserve_area(wb_fftw_method *method, int64_t buffer_bytes) {
    int64_t work = 0;
    for (int i = 0; i < method->leg_count; i++)
        work = wb_max(work, (int64_t)wingbeat_plan_work_size(method->legs[i].native.plan));
    if ((uint64_t)(buffer_bytes + work) > PTRDIFF_MAX)
        wb_fftw_abort("out of memory");
    method->buffer_bytes = (size_t)buffer_bytes;
    method->bytes = (size_t)(buffer_bytes + work);
    if (method->device != WINGBEAT_DEVICE_CPU)
        return wingbeat_malloc(method->device, method->bytes, &method->gpu_area);
    if (uses_scratch(method))
        wb_fftw_scratch_reserve(method->bytes);
    return WINGBEAT_OK;
}

wingbeat_status wb_fftw_method_create(const wb_fftw_problem *problem, wb_fftw_placement placement,
                                      wingbeat_device device, wb_fftw_method **method) {
    draft d = {.problem = problem, .device = device};
    wingbeat_status status = draft_legs(&d, placement);
    wb_fftw_method *made =
        wb_fftw_needed(wb_allocate(1, sizeof *made + (size_t)d.leg_count * sizeof(leg)));
    made->device = device;
    made->leg_count = d.leg_count;
    for (int i = 0; i < d.leg_count; i++)
        made->legs[i] = d.legs[i];
    if (status == WINGBEAT_OK)
        status = reserve_area(made, d.buffer_bytes);
    if (status != WINGBEAT_OK)
        wb_fftw_method_destroy(made);
    *method = status == WINGBEAT_OK ? made : NULL;
    return status;
}

void wb_fftw_method_destroy(wb_fftw_method *method) {
    if (!method)
        return;
    if (uses_scratch(method))
        wb_fftw_scratch_release(method->bytes);
    if (method->gpu_area)
        wingbeat_free(method->device, method->gpu_area);
    for (int i = 0; i < method->leg_count; i++)
        wb_fftw_native_destroy(&method->legs[i].native);
    free(method);
}

/* ---- Execution ------------------------------------------------------------------------------- */

static wingbeat_status run_legs(const wb_fftw_method *method, const wb_fftw_arrays *arrays,
                                char *area) {
    for (const leg *l = method->legs; l < method->legs + method->leg_count; l++) {
        wb_fftw_arrays sides = *arrays;
        for (int side = IN; side < SIDES; side++)
            if (l->offset[side] != CALLERS) {
                sides.data[side] = area + l->offset[side];
                sides.imaginary[side] = NULL;
            }
        WB_TRY(wb_fftw_native_run(&l->native, &sides, area ? area + method->buffer_bytes : NULL));
    }
    return WINGBEAT_OK;
}

static wingbeat_status run_on_gpu(wb_fftw_method *method, const wb_fftw_arrays *arrays) {
    wb_lock(&method->gpu_lock);
    wingbeat_status status = run_legs(method, arrays, method->gpu_area);
    if (status == WINGBEAT_OK)
        status = wingbeat_synchronize(method->device, NULL);
    wb_unlock(&method->gpu_lock);
    return status;
}

wingbeat_status wb_fftw_method_run(wb_fftw_method *method, const wb_fftw_arrays *arrays) {
    if (method->device != WINGBEAT_DEVICE_CPU)
        return run_on_gpu(method, arrays);
    if (!uses_scratch(method)) {
        _Alignas(64) char area[STACK_WORK_BYTES];
        return run_legs(method, arrays, area);
    }
    wb_fftw_scratch *area = wb_fftw_scratch_take(method->bytes);
    const wingbeat_status status = run_legs(method, arrays, area->data);
    wb_fftw_scratch_give(area);
    return status;
}

const wb_fftw_native *wb_fftw_method_sole_call(const wb_fftw_method *method) {
    const bool sole = method->device == WINGBEAT_DEVICE_CPU && method->leg_count == 1 &&
                      method->bytes == 0 && method->legs[0].native.loop_count == 0;
    return sole ? &method->legs[0].native : NULL;
}

void wb_fftw_method_describe(const wb_fftw_method *method, wb_text *text) {
    wb_print(text, "Wingbeat %s: %s\n", wingbeat_version(),
             method->leg_count == 0   ? "nothing to do"
             : method->leg_count == 1 ? "one native plan"
                                      : "through a packed copy");
    for (int i = 0; i < method->leg_count; i++) {
        const size_t capacity = wingbeat_plan_describe(method->legs[i].native.plan, NULL, 0) + 1;
        char *passes = wb_fftw_needed(wb_allocate(1, capacity));
        wingbeat_plan_describe(method->legs[i].native.plan, passes, capacity);
        wb_print(text, "%s", passes);
        free(passes);
    }
}
