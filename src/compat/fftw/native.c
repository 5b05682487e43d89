#include "native.h"

#include "base/arith.h"
#include "base/loops.h"
#include "os/os.h"

#include <stdlib.h>

/* No more axes than this are longer than 1, since they hold WINGBEAT_MAX_POINTS at most. */
#define MAX_LOOPS 40

static int merge_batch(const wb_fftw_problem *problem, wb_loop *loops) {
    int count = 0;
    for (const wb_fftw_dim *dim = problem->dims; dim < problem->dims + problem->batch_rank; dim++)
        if (dim->n > 1)
            loops[count++] = (wb_loop){.n = dim->n, .strides = {dim->stride[IN], dim->stride[OUT]}};
    return count > 1 ? wb_merge_loops(loops, count, OUT) : count;
}

static unsigned flags_of(const wb_fftw_problem *problem, bool in_place) {
    return (in_place ? WINGBEAT_ONLY_IN_PLACE : WINGBEAT_ONLY_OUT_OF_PLACE) |
           (problem->may_destroy_input ? WINGBEAT_MAY_DESTROY_INPUT : 0) |
           (problem->split[IN] ? WINGBEAT_SPLIT_INPUT : 0) |
           (problem->split[OUT] ? WINGBEAT_SPLIT_OUTPUT : 0);
}

static wingbeat_status plan_batch(const wb_fftw_problem *problem, const wb_loop *batch,
                                  int batch_rank, bool in_place, wingbeat_device device,
                                  wingbeat_plan **plan) {
    /* The Fourier transform and the DCT-III of one point are that point. */
    static const wb_fftw_dim point = {.n = 1, .stride = {1, 1}, .r2r = WINGBEAT_DCT3};
    const wb_fftw_dim *dims = problem->rank ? problem->dims + problem->batch_rank : &point;
    const int rank = problem->rank ? problem->rank : 1;

    enum { MOST = WINGBEAT_MAX_RANK + WINGBEAT_MAX_BATCH_RANK };
    int64_t n[MOST], strides[SIDES][MOST];
    wingbeat_r2r r2r[WINGBEAT_MAX_RANK];
    for (int i = 0; i < rank; i++) {
        n[i] = dims[i].n;
        strides[IN][i] = dims[i].stride[IN];
        strides[OUT][i] = dims[i].stride[OUT];
        r2r[i] = dims[i].r2r;
    }
    for (int i = 0; i < batch_rank; i++) {
        n[rank + i] = batch[i].n;
        strides[IN][rank + i] = batch[i].strides[IN];
        strides[OUT][rank + i] = batch[i].strides[OUT];
    }
    const wingbeat_problem native = {
        .size = sizeof native,
        .kind = problem->kind,
        .precision = problem->precision,
        .device = device,
        .flags = flags_of(problem, in_place),
        .rank = rank,
        .batch_rank = batch_rank,
        .shape = n,
        .input_strides = strides[IN],
        .output_strides = strides[OUT],
        .batch_shape = n + rank,
        .batch_input_strides = strides[IN] + rank,
        .batch_output_strides = strides[OUT] + rank,
        .threads = problem->threads,
        .r2r = problem->kind == WINGBEAT_R2R ? r2r : NULL,
    };
    return wingbeat_plan_create(&native, plan);
}

wingbeat_status wb_fftw_native_create(const wb_fftw_problem *problem, bool in_place,
                                      wingbeat_device device, wb_fftw_native *native) {
    *native = (wb_fftw_native){.direction = problem->inverse ? WINGBEAT_INVERSE : WINGBEAT_NATURAL};
    wb_loop loops[MAX_LOOPS];
    const int count = merge_batch(problem, loops);
    int outer = (int)wb_max(count - WINGBEAT_MAX_BATCH_RANK, 0);
    if (outer > 0 && in_place && !wb_fftw_sides_are_alike(problem))
        return WINGBEAT_ERROR_PLACEMENT;

    /* FFTW lets the outputs of a batch overlap, which a native plan refuses. */
    wingbeat_status status;
    do
        status = plan_batch(problem, loops + outer, count - outer, in_place, device, &native->plan);
    while (status == WINGBEAT_ERROR_ARGUMENT && !in_place && outer++ < count);
    if (status != WINGBEAT_OK || outer == 0)
        return status;

    native->loops = wb_fftw_needed(wb_allocate(outer, sizeof *native->loops));
    native->loop_count = outer;
    for (int i = 0; i < outer; i++) {
        native->loops[i].n = loops[i].n;
        for (int side = IN; side < SIDES; side++)
            native->loops[i].stride[side] =
                loops[i].strides[side] * wb_fftw_element_bytes(problem, side);
    }
    return WINGBEAT_OK;
}

void wb_fftw_native_destroy(wb_fftw_native *native) {
    wingbeat_plan_destroy(native->plan);
    free(native->loops);
}

static void *moved(void *array, int64_t bytes) { return array ? (char *)array + bytes : NULL; }

/* The arrays at turn number `turn` of the loops. False past the last. */
static bool locate(const wb_fftw_native *native, int64_t turn, wb_fftw_arrays *arrays) {
    for (int i = native->loop_count - 1; i >= 0; turn /= native->loops[i--].n)
        for (int side = IN; side < SIDES; side++) {
            const int64_t bytes = turn % native->loops[i].n * native->loops[i].stride[side];
            arrays->data[side] = moved(arrays->data[side], bytes);
            arrays->imaginary[side] = moved(arrays->imaginary[side], bytes);
        }
    return turn == 0;
}

wingbeat_status wb_fftw_native_run(const wb_fftw_native *native, const wb_fftw_arrays *arrays,
                                   void *work) {
    for (int64_t turn = 0;; turn++) {
        wb_fftw_arrays here = *arrays;
        if (!locate(native, turn, &here))
            return WINGBEAT_OK;
        const wingbeat_call call = wb_fftw_native_call(native, &here, work);
        const wingbeat_status status = wingbeat_execute(native->plan, &call);
        if (status != WINGBEAT_OK)
            return status;
    }
}
