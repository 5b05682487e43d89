/* Checks one call and hands it to the plan's back end.
 *
 * A short transform on the CPU takes a few nanoseconds. So a call that is plainly in order meets
 * only some predictable branches here, and then jumps to the plan's quick call. */
#include "api/argument.h"
#include "api/backends.h"
#include "api/device.h"
#include "api/plan.h"
#include "base/log.h"

#include <string.h>

static inline wingbeat_status check_pointer(const void *pointer, int alignment, const char *name) {
    if (alignment == 0)
        return WINGBEAT_OK;
    if (!pointer)
        return wb_check_not_null(pointer, name);
    if ((uintptr_t)pointer & (uintptr_t)(alignment - 1))
        return wb_fail(WINGBEAT_ERROR_ALIGNMENT, "%s is %p, but must be aligned to %d bytes", name,
                       pointer, alignment);
    return WINGBEAT_OK;
}

static bool some_driver_is_open(void) {
    return atomic_load_explicit(&wb_some_driver_is_open, memory_order_acquire);
}

/* A pointer that only a callback sees is never refused, but the CPU still waits for its data. */
static wingbeat_status reach_side(const wingbeat_plan *plan, const void *pointer, int alignment,
                                  wingbeat_stream stream, const char *name) {
    if (alignment)
        return wb_reach(plan->device, pointer, stream, name);
    return plan->device->backend->streams ? WINGBEAT_OK : wb_await_access(pointer, stream);
}

static wingbeat_status reach_arrays(const wingbeat_plan *plan, const wingbeat_call *call) {
    WB_TRY(reach_side(plan, call->input, plan->input_alignment, call->stream, "input"));
    if (call->output != call->input || !plan->input_alignment)
        WB_TRY(reach_side(plan, call->output, plan->output_alignment, call->stream, "output"));
    return plan->work_size ? wb_reach(plan->device, call->work, call->stream, "work") : WINGBEAT_OK;
}

/* ---- Overlap --------------------------------------------------------------------------------- */

static const wb_footprint *footprint_of(const wingbeat_plan *plan, const wingbeat_call *call,
                                        int array) {
    return &plan->footprints[array][call->input == call->output];
}

/* Refuses an array that overlaps either part of one side. */
static wingbeat_status check_apart(const wingbeat_plan *plan, const wingbeat_call *call, int array,
                                   const void *pointer, const char *name, int side) {
    const bool output = side == WB_OUTPUT_FOOTPRINT;
    const bool split = plan->flags & (output ? WINGBEAT_SPLIT_OUTPUT : WINGBEAT_SPLIT_INPUT);
    const void *const parts[] = {output ? call->output : call->input,
                                 output ? call->output_imaginary : call->input_imaginary};
    for (int i = 0; i <= split; i++)
        if (wb_surely_overlap(footprint_of(plan, call, array), pointer,
                              footprint_of(plan, call, side), parts[i]))
            return wb_fail(WINGBEAT_ERROR_PLACEMENT, "%s overlaps %s%s, which is written", name,
                           output ? "output" : "input", i ? "_imaginary" : "");
    return WINGBEAT_OK;
}

/* ---- Split sides, operands and scalars ------------------------------------------------------- */

static wingbeat_status check_extra(const wingbeat_plan *plan, const wingbeat_call *call,
                                   const void *pointer, int alignment, const char *name) {
    WB_TRY(check_pointer(pointer, alignment, name));
    return some_driver_is_open() ? wb_reach(plan->device, pointer, call->stream, name)
                                 : WINGBEAT_OK;
}

static wingbeat_status check_split(const wingbeat_plan *plan, const wingbeat_call *call) {
    const bool in = plan->flags & WINGBEAT_SPLIT_INPUT, out = plan->flags & WINGBEAT_SPLIT_OUTPUT;
    const bool in_place = call->input == call->output;
    if (in)
        WB_TRY(check_extra(plan, call, call->input_imaginary, plan->input_alignment,
                           "input_imaginary"));
    if (out)
        WB_TRY(check_extra(plan, call, call->output_imaginary, plan->output_alignment,
                           "output_imaginary"));
    if (in && out && in_place != (call->input_imaginary == call->output_imaginary))
        return wb_fail(WINGBEAT_ERROR_PLACEMENT,
                       "the real and the imaginary parts must both be in place, or neither");
    const wb_footprint *written = footprint_of(plan, call, WB_OUTPUT_FOOTPRINT);
    if (out && wb_surely_overlap(written, call->output, written, call->output_imaginary))
        return wb_fail(WINGBEAT_ERROR_PLACEMENT, "output_imaginary overlaps output");
    if (in_place)
        return WINGBEAT_OK;
    WB_TRY(check_apart(plan, call, WB_INPUT_FOOTPRINT, call->input, "input", WB_OUTPUT_FOOTPRINT));
    return in ? check_apart(plan, call, WB_INPUT_FOOTPRINT, call->input_imaginary,
                            "input_imaginary", WB_OUTPUT_FOOTPRINT)
              : WINGBEAT_OK;
}

static wingbeat_status list_operands(const wingbeat_plan *plan, const wingbeat_call *call,
                                     const void **operands) {
    static const char *const names[WINGBEAT_MAX_OPERANDS] = {
        "operands[0]", "operands[1]", "operands[2]", "operands[3]",
        "operands[4]", "operands[5]", "operands[6]", "operands[7]"};
    const int given = plan->operand_count - plan->has_spectrum;
    if (given > 0)
        WB_TRY(wb_check_not_null(call->operands, "operands"));
    for (int i = 0; i < plan->operand_count; i++) {
        const char *name = i < given ? names[i] : "spectrum";
        const int array = WB_OPERAND_FOOTPRINTS + i;
        operands[i] = i < given ? call->operands[i] : call->spectrum;
        WB_TRY(check_extra(plan, call, operands[i], plan->operand_alignments[i], name));
        WB_TRY(check_apart(plan, call, array, operands[i], name, WB_OUTPUT_FOOTPRINT));
        if (call->input == call->output || plan->destroys_input)
            WB_TRY(check_apart(plan, call, array, operands[i], name, WB_INPUT_FOOTPRINT));
    }
    return WINGBEAT_OK;
}

static wingbeat_status check_extras(const wingbeat_plan *plan, const wingbeat_call *call,
                                    const void **operands) {
    if (plan->flags & (WINGBEAT_SPLIT_INPUT | WINGBEAT_SPLIT_OUTPUT))
        WB_TRY(check_split(plan, call));
    if (plan->has_scalars)
        WB_TRY(wb_check_not_null(call->scalars, "scalars"));
    return list_operands(plan, call, operands);
}

/* ---- Every call ------------------------------------------------------------------------------ */

static wingbeat_status check_placement(const wingbeat_plan *plan, const wingbeat_call *call) {
    if (call->input == call->output)
        return plan->runs_in_place ? WINGBEAT_OK : wb_refuse_in_place(plan->flags);
    if (!plan->runs_out_of_place)
        return wb_fail(WINGBEAT_ERROR_PLACEMENT,
                       "input differs from output, but flags has WINGBEAT_ONLY_IN_PLACE");
    const uint64_t apart = (uint64_t)(uintptr_t)call->output - (uint64_t)(uintptr_t)call->input;
    if (apart - plan->nearest >= plan->near_span)
        return WINGBEAT_OK;
    return check_apart(plan, call, WB_INPUT_FOOTPRINT, call->input, "input", WB_OUTPUT_FOOTPRINT);
}

static wingbeat_status check_memory(const wingbeat_plan *plan, const wingbeat_call *call) {
    WB_TRY(check_pointer(call->input, plan->input_alignment, "input"));
    WB_TRY(check_pointer(call->output, plan->output_alignment, "output"));
    WB_TRY(check_placement(plan, call));
    if (plan->work_size && !call->work)
        return wb_fail(WINGBEAT_ERROR_WORK_AREA, "work is null, but the plan needs %zu bytes",
                       plan->work_size);
    /* The CUDA runtime loads the driver at its first call, which may follow the planning. */
    if (!some_driver_is_open() && (call->stream || plan->replaces_gpu))
        wb_notice_drivers();
    return some_driver_is_open() ? reach_arrays(plan, call) : WINGBEAT_OK;
}

static wingbeat_status check_options(const wingbeat_plan *plan, const wingbeat_call *call) {
    if (call->direction < WINGBEAT_FORWARD || call->direction > WINGBEAT_INVERSE)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "direction is %d, but must be -1, 0 or 1",
                       (int)call->direction);
    if (call->direction == WINGBEAT_INVERSE && plan->kind != WINGBEAT_C2C &&
        plan->kind != WINGBEAT_C2R)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT,
                       "direction is inverse, but only C2C and C2R have one");
    if (call->flags & ~(uint64_t)WINGBEAT_CONJUGATE_SPECTRUM)
        return wb_check_flags(call->flags, WINGBEAT_CONJUGATE_SPECTRUM);
    if (plan->kind == WINGBEAT_C2R && call->direction == WINGBEAT_FORWARD)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "direction is forward, but C2R is inverse only");
    if (call->callback_shared_bytes > WINGBEAT_MAX_CALLBACK_SHARED_BYTES)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "callback_shared_bytes is %u, but the most is %d",
                       call->callback_shared_bytes, WINGBEAT_MAX_CALLBACK_SHARED_BYTES);
    return WINGBEAT_OK;
}

static wingbeat_status execute(const wingbeat_plan *plan, const wingbeat_call *call) {
    if (!plan)
        return wb_check_not_null(plan, "plan");
    WB_TRY(check_options(plan, call));
    WB_TRY(check_memory(plan, call));
    const void *operands[WINGBEAT_MAX_OPERANDS];
    if (plan->has_extras)
        WB_TRY(check_extras(plan, call, operands));
    const size_t to_align = -(uintptr_t)call->work % WB_WORK_ALIGNMENT;
    const wb_call checked = {
        .in = (void *)call->input,
        .out = call->output,
        .work = plan->work_size ? (char *)call->work + to_align : NULL,
        .stream = call->stream,
        .scale = plan->gain * (call->scale == 0 ? 1 : call->scale),
        .inverse = call->direction == WINGBEAT_INVERSE || plan->kind == WINGBEAT_C2R,
        .callback_shared_bytes = call->callback_shared_bytes,
        .in_imaginary = (void *)call->input_imaginary,
        .out_imaginary = call->output_imaginary,
        .conjugate = call->flags & WINGBEAT_CONJUGATE_SPECTRUM,
        .operands = operands,
        .scalars = call->scalars,
    };
    return plan->execute(plan->own, &checked);
}

__attribute__((noinline)) static wingbeat_status execute_and_trace(const wingbeat_plan *plan,
                                                                   const wingbeat_call *call) {
    wingbeat_call resized;
    if (!call || call->size != sizeof *call) {
        WB_TRY(wb_read_struct(&resized, sizeof resized, call, "call"));
        call = &resized;
    }
    const wingbeat_status status = execute(plan, call);
    WB_TRACE("wingbeat_execute(plan %p, input %p, output %p, work %p, stream %p, scale %g, "
             "direction %d) = %s",
             (const void *)plan, call->input, call->output, call->work, call->stream, call->scale,
             (int)call->direction, wingbeat_status_name(status));
    return status;
}

/* Null unless all the checks above would pass, and leave nothing to pass on. */
static inline wb_quick_call *quick_call_for(const wingbeat_plan *plan, const wingbeat_call *call) {
    const uint64_t one = 0x3ff0000000000000;
    uint64_t scale;
    memcpy(&scale, &call->scale, sizeof scale);
    const uintptr_t in = (uintptr_t)call->input, out = (uintptr_t)call->output;
    const unsigned direction = (unsigned)call->direction + 1;
    if ((call->flags | call->callback_shared_bytes | ((in | out) & plan->misalignment) |
         (uintptr_t)call->stream | some_driver_is_open()) ||
        !in || !out || direction > 2 || (scale && scale != one) ||
        atomic_load_explicit(&wb_log_threshold, memory_order_relaxed) >= WINGBEAT_LOG_TRACE)
        return NULL;
    if (in == out)
        return plan->quick_calls[true][direction];
    return (uint64_t)out - in - plan->nearest >= plan->near_span
               ? plan->quick_calls[false][direction]
               : NULL;
}

wingbeat_status wingbeat_execute(const wingbeat_plan *plan, const wingbeat_call *call) {
    wb_quick_call *quick =
        plan && call && call->size == sizeof *call ? quick_call_for(plan, call) : NULL;
    if (__builtin_expect(!quick, 0))
        return execute_and_trace(plan, call);
    return quick(plan->own, call->input, call->output, plan->inverse[call->direction + 1]);
}
