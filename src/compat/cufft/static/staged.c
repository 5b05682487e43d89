/* Runs a transform with legacy callbacks: one sweep loads a part of the batch into staging, a
 * native plan transforms it, and another sweep stores it.
 *
 * Both sides are staged even if only one has a callback, so that one plan serves every layout and
 * placement. A part is small enough to stay in the L2 cache of a large GPU between the three. */
#include "staged.h"

#include "runner.h"
#include "sweep.h"

#ifndef STAGING_BYTES
#define STAGING_BYTES (16 << 20) /* for each side, unless one transform is larger */
#endif

typedef struct staged {
    wb_cufft_engine engine;
    int64_t part; /* transforms at a time */
    bool runs_in_place;
    wb_cufft_runner runner;
    void *input, *output;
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
                              int64_t first, int64_t count) {
    const staged *self = (const staged *)handle->staged;
    const wb_cufft_transform *transform = &handle->transform;
    const wingbeat_callback *callback = output ? &handle->store.native : &handle->load.native;
    const wb_cufft_side side = layout_of(transform, output, call->input == call->output);
    wb_cufft_sweep sweep = {
        .data = output ? call->output : (void *)call->input,
        .staging = output ? self->output : self->input,
        .function = callback->function,
        .info = callback->info,
        .store = output,
        .real = wb_cufft_is_real(transform, output),
        .doubles = transform->precision == WINGBEAT_F64,
        .rank = 1,
        .lengths = {count},
        .strides = {side.distance},
        .first = first * side.distance,
        .count = count * wb_cufft_points(transform, output),
    };
    /* An axis that continues the one outside it joins it, which saves the kernel a division. */
    for (int i = 0; i < transform->rank; i++) {
        const int64_t length = wb_cufft_length(transform, output, i);
        if (sweep.strides[sweep.rank - 1] != length * side.strides[i])
            sweep.lengths[sweep.rank++] = 1;
        sweep.lengths[sweep.rank - 1] *= length;
        sweep.strides[sweep.rank - 1] = side.strides[i];
    }
    const char *error = wb_cufft_launch_sweep(&sweep, call->callback_shared_bytes, call->stream);
    return error ? wb_cufft_fail(CUFFT_EXEC_FAILED, "the callback's kernel failed: %s", error)
                 : CUFFT_SUCCESS;
}

static cufftResult execute(wb_cufft_handle *handle, const wingbeat_call *call) {
    const staged *self = (const staged *)handle->staged;
    if (call->input == call->output && !self->runs_in_place)
        return wb_cufft_fail(CUFFT_NOT_SUPPORTED,
                             "in place, one transform's output could overwrite another's input");
    if ((!handle->load.native.function && wingbeat_locate(call->input) == WINGBEAT_LOCATION_HOST) ||
        (!handle->store.native.function && wingbeat_locate(call->output) == WINGBEAT_LOCATION_HOST))
        return wb_cufft_fail(CUFFT_EXEC_FAILED,
                             "a plan with a callback cannot reach pageable memory");
    wingbeat_call between = *call;
    between.input = self->input;
    between.output = self->output;
    between.work = self->runner.work;
    /* A short last part is transformed together with what the one before left in the staging. */
    for (int64_t first = 0; first < handle->transform.batch; first += self->part) {
        const int64_t left = handle->transform.batch - first;
        const int64_t count = left < self->part ? left : self->part;
        TRY(sweep_part(handle, call, false, first, count));
        TRY(wb_cufft_result(wingbeat_execute(self->runner.plan, &between)));
        TRY(sweep_part(handle, call, true, first, count));
    }
    return CUFFT_SUCCESS;
}

static void destroy(wb_cufft_engine *engine) {
    staged *self = (staged *)engine;
    wingbeat_free(self->runner.device, self->input);
    wingbeat_free(self->runner.device, self->output);
    wb_cufft_runner_free(&self->runner);
    free(self);
}

static size_t bytes_of_one(const wb_cufft_transform *transform, bool output) {
    return (size_t)wb_cufft_points(transform, output) * wb_cufft_element_bytes(transform, output);
}

static int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

static cufftResult prepare(staged *self, const wb_cufft_transform *whole) {
    const size_t complex_bytes = bytes_of_one(whole, whole->kind == WINGBEAT_R2C);
    const int64_t most =
        complex_bytes < STAGING_BYTES ? (int64_t)(STAGING_BYTES / complex_bytes) : 1;
    self->part = divide_up(whole->batch, divide_up(whole->batch, most));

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
    TRY(wb_cufft_result(wingbeat_plan_create(&problem, &self->runner.plan)));
    TRY(wb_cufft_runner_reserve(&self->runner, 0));
    const size_t count = (size_t)self->part;
    TRY(wb_cufft_result(
        wingbeat_malloc(self->runner.device, count * bytes_of_one(whole, false), &self->input)));
    return wb_cufft_result(
        wingbeat_malloc(self->runner.device, count * bytes_of_one(whole, true), &self->output));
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
    staged *self = malloc(sizeof *self);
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
