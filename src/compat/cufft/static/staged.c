/* Runs a transform with legacy callbacks: one sweep loads a part of the batch into staging, a
 * native plan transforms it, and another sweep stores it.
 *
 * Both sides are staged even if only one has a callback, so that one plan serves every layout and
 * placement. A part is small enough to stay in the L2 cache of a large GPU between the three. */
#include "staged.h"

#include "base/arith.h"
#include "base/loops.h"
#include "native.h"
#include "sweep.h"

#define ALIGNMENT 256
#ifndef STAGING_BYTES
#define STAGING_BYTES (16 << 20) /* for each side, unless one transform is larger */
#endif

typedef struct staged {
    wb_cufft_engine engine;
    int64_t part; /* transforms at a time */
    bool runs_in_place;
    wb_cufft_runner runner; /* its buffer holds the staged input, and then the output */
    size_t input_bytes;
} staged;

/* With no embeds the data is packed, but for the padding of real rows in place. */
static wb_cufft_side layout_of(const wb_cufft_transform *transform, bool output, bool in_place) {
    if (!transform->packed)
        return output ? transform->out : transform->in;
    wb_cufft_side side = {.distance = 1};
    for (int i = transform->rank - 1; i >= 0; i--) {
        const bool padded =
            in_place && i == transform->rank - 1 && wb_cufft_is_real(transform, output);
        side.strides[i] = side.distance;
        side.distance *= padded ? 2 * wb_cufft_length(transform, !output, i)
                                : wb_cufft_length(transform, output, i);
    }
    return side;
}

static cufftResult sweep_part(const wb_cufft_handle *handle, const wingbeat_call *call, bool output,
                              void *staging, int64_t first, int64_t count) {
    const wb_cufft_transform *transform = &handle->transform;
    const wingbeat_callback *callback = output ? &handle->store.native : &handle->load.native;
    const wb_cufft_side side = layout_of(transform, output, call->input == call->output);
    wb_cufft_sweep sweep = {
        .data = output ? call->output : (void *)call->input,
        .staging = staging,
        .function = callback->function,
        .info = callback->info,
        .store = output,
        .real = wb_cufft_is_real(transform, output),
        .doubles = transform->precision == WINGBEAT_F64,
        .first = first * side.distance,
        .count = count * wb_cufft_points(transform, output),
    };
    /* Each loop that merges with another saves the kernel a division. */
    wb_loop loops[WINGBEAT_MAX_RANK + 1];
    int64_t packed = 1;
    for (int i = transform->rank; i > 0; packed *= loops[i--].n)
        loops[i] = (wb_loop){.n = wb_cufft_length(transform, output, i - 1),
                             .strides = {packed, side.strides[i - 1]}};
    loops[0] = (wb_loop){.n = count, .strides = {packed, side.distance}};
    sweep.rank = wb_merge_loops(loops, transform->rank + 1, 0);
    for (int i = 0; i < sweep.rank; i++) {
        sweep.lengths[i] = loops[i].n;
        sweep.strides[i] = loops[i].strides[1];
    }
    const char *error = wb_cufft_launch_sweep(&sweep, call->callback_shared_bytes, call->stream);
    return error ? wb_cufft_fail(CUFFT_EXEC_FAILED, "the callback's kernel failed: %s", error)
                 : CUFFT_SUCCESS;
}

/* A short last part is transformed together with what the one before left in the staging. */
static cufftResult run_parts(const wb_cufft_handle *handle, const wingbeat_call *call,
                             const wingbeat_call *between) {
    const staged *self = (const staged *)handle->staged;
    for (int64_t first = 0; first < handle->transform.batch; first += self->part) {
        const int64_t count = wb_min(handle->transform.batch - first, self->part);
        TRY(sweep_part(handle, call, false, (void *)between->input, first, count));
        TRY(wb_cufft_result(wingbeat_execute(self->runner.plan, between)));
        TRY(sweep_part(handle, call, true, between->output, first, count));
    }
    return CUFFT_SUCCESS;
}

static bool reaches(const wb_cufft_handle *handle, const void *pointer) {
    wingbeat_device_info info = {.size = sizeof info};
    return wingbeat_locate(pointer) != WINGBEAT_LOCATION_HOST ||
           (wingbeat_device_query(handle->main.device, &info) == WINGBEAT_OK &&
            info.reaches_pageable);
}

static cufftResult execute(wb_cufft_handle *handle, const wingbeat_call *call) {
    const staged *self = (const staged *)handle->staged;
    if (call->input == call->output && !self->runs_in_place)
        return wb_cufft_fail(CUFFT_NOT_SUPPORTED,
                             "in place, one transform's output could overwrite another's input");
    if ((!handle->load.native.function && !reaches(handle, call->input)) ||
        (!handle->store.native.function && !reaches(handle, call->output)))
        return wb_cufft_fail(CUFFT_EXEC_FAILED, "this GPU cannot reach pageable memory");
    wingbeat_call between = *call;
    char *buffer;
    TRY(wb_cufft_result(wb_cufft_runner_acquire(&self->runner, &between, &buffer)));
    between.input = buffer;
    between.output = buffer + self->input_bytes;
    const cufftResult result = run_parts(handle, call, &between);
    const wingbeat_status released = wb_cufft_runner_release(&self->runner, WINGBEAT_OK);
    return result == CUFFT_SUCCESS ? wb_cufft_result(released) : result;
}

static void destroy(wb_cufft_engine *engine) {
    staged *self = (staged *)engine;
    wb_cufft_runner_free(&self->runner);
    free(self);
}

static cufftResult prepare(staged *self, const wb_cufft_transform *whole) {
    const size_t complex_bytes = wb_cufft_packed_bytes(whole, whole->kind == WINGBEAT_R2C);
    const int64_t most =
        complex_bytes < STAGING_BYTES ? (int64_t)(STAGING_BYTES / complex_bytes) : 1;
    self->part = wb_ceil_div(whole->batch, wb_ceil_div(whole->batch, most));

    wingbeat_problem problem = wb_cufft_problem(whole);
    problem.device = self->runner.device;
    problem.flags = WINGBEAT_ONLY_IN_PLACE;
    size_t unused;
    self->runs_in_place = self->part == whole->batch ||
                          wingbeat_problem_work_size(&problem, &unused) != WINGBEAT_ERROR_PLACEMENT;

    wb_cufft_transform part = *whole;
    part.batch = self->part;
    part.packed = true;
    problem = wb_cufft_problem(&part);
    problem.device = self->runner.device;
    problem.flags = WINGBEAT_ONLY_OUT_OF_PLACE | WINGBEAT_MAY_DESTROY_INPUT;
    TRY(wb_cufft_runner_create(problem, &self->runner));
    const size_t count = (size_t)self->part;
    self->input_bytes =
        (count * wb_cufft_packed_bytes(whole, false) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    self->runner.buffer_bytes = self->input_bytes + count * wb_cufft_packed_bytes(whole, true);
    return wb_cufft_runner_supply(&self->runner, WB_CUFFT_HIDDEN);
}

cufftResult wb_cufft_stage(wb_cufft_handle *handle) {
    const bool wanted = wb_cufft_is_set(&handle->load) || wb_cufft_is_set(&handle->store);
    if (handle->staged && !wanted) {
        destroy(handle->staged);
        handle->staged = NULL;
    }
    if (handle->staged || !wanted)
        return CUFFT_SUCCESS;
    if (wb_cufft_rows_collide(handle))
        return wb_cufft_fail(CUFFT_NOT_SUPPORTED,
                             "a legacy callback needs a mode with FFTW_PADDING");
    staged *self = wb_allocate(1, sizeof *self);
    if (!self)
        return wb_cufft_fail(CUFFT_ALLOC_FAILED, "the host has no room for a plan");
    *self = (staged){.engine = {.execute = execute, .destroy = destroy},
                     .runner.device = handle->main.device};
    const cufftResult result = prepare(self, &handle->transform);
    if (result == CUFFT_SUCCESS)
        handle->staged = &self->engine;
    else
        destroy(&self->engine);
    return result;
}
