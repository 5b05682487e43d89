/* The life of a public plan. */
#include "api/plan.h"

#include "api/argument.h"
#include "api/backends.h"
#include "api/device.h"
#include "base/log.h"
#include "gpu/plan/machine.h"

#include <stdio.h>
#include <stdlib.h>

static size_t with_room_to_align(size_t bytes) { return bytes ? bytes + WB_WORK_ALIGNMENT : 0; }

static const wb_problem *either_placement(const wb_request *request) {
    return request->out_of_place ? request->out_of_place : request->in_place;
}

static int alignment_of(const wb_plan_calls *calls, wb_element element, bool split) {
    return wb_real_bytes(element.precision) *
           (calls->loads_pairs && !element.real && !split ? 2 : 1);
}

static void note_arrays(const wb_problem *problem, wingbeat_plan *plan) {
    const wb_plan_calls *calls = plan->device->backend->plans;
    if (!problem->load_callback)
        plan->input_alignment = alignment_of(calls, problem->input, problem->split_input);
    if (!problem->store_callback)
        plan->output_alignment = alignment_of(calls, problem->output, problem->split_output);
    plan->operand_count = problem->operand_count;
    plan->has_spectrum = problem->has_spectrum;
    for (int i = 0; i < problem->operand_count; i++)
        plan->operand_alignments[i] = alignment_of(calls, problem->operands[i], false);
    for (int i = 0; i < WB_PROGRAMS; i++)
        plan->has_scalars |= wb_program_reads(&problem->programs[i], WINGBEAT_OP_SCALAR) != 0;
    plan->has_extras =
        problem->split_input || problem->split_output || plan->operand_count || plan->has_scalars;
}

static void note_footprints(const wb_request *request, wingbeat_plan *plan) {
    const wb_problem *placements[] = {request->out_of_place, request->in_place};
    for (int array = 0; array < WB_OPERAND_FOOTPRINTS + plan->operand_count; array++)
        for (int i = 0; i < 2; i++)
            if (placements[i])
                wb_footprint_of(placements[i], array, &plan->footprints[array][i]);
    const wb_footprint *in = plan->footprints[WB_INPUT_FOOTPRINT];
    const wb_footprint *out = plan->footprints[WB_OUTPUT_FOOTPRINT];
    plan->nearest = (uint64_t)(in->low - out->high + 1);
    plan->near_span = (uint64_t)(in->high - out->low) - plan->nearest;
    plan->destroys_input = request->out_of_place && request->out_of_place->input_is_scratch;
}

static void note_quick_calls(const wb_plan_calls *calls, wingbeat_plan *plan) {
    if (!calls->quick_call || plan->has_extras || plan->work_size || plan->gain != 1 ||
        plan->replaces_gpu)
        return;
    plan->misalignment =
        (uintptr_t)(plan->input_alignment - 1) | (uintptr_t)(plan->output_alignment - 1);
    const int natural = plan->kind == WINGBEAT_C2R ? WINGBEAT_INVERSE : WINGBEAT_FORWARD;
    for (int direction = WINGBEAT_FORWARD; direction <= WINGBEAT_INVERSE; direction++) {
        plan->inverse[direction + 1] = (direction ? direction : natural) == WINGBEAT_INVERSE;
        for (int in_place = 0;
             in_place < 2 && (direction != -natural || plan->kind == WINGBEAT_C2C); in_place++)
            plan->quick_calls[in_place][direction + 1] = calls->quick_call(plan->own, in_place);
    }
}

wingbeat_status wb_plan_adopt(const wb_lowered *lowered, wb_device *device, wb_plan *own,
                              wingbeat_plan **plan) {
    const wb_plan_calls *calls = device->backend->plans;
    const wb_problem *problem = either_placement(&lowered->request);
    const size_t arrays = WB_OPERAND_FOOTPRINTS + (size_t)problem->operand_count;
    if (!(*plan = wb_allocate(1, sizeof **plan + arrays * sizeof *(*plan)->footprints))) {
        calls->destroy(own);
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for a plan");
    }
    **plan = (wingbeat_plan){
        .own = own,
        .execute = calls->execute,
        .device = device,
        .device_name = wb_device_name(device->backend, device->ordinal),
        .replaces_gpu = lowered->device == WINGBEAT_DEVICE_DEFAULT && wb_cpu_is_imposed(),
        .kind = problem->kind,
        .flags = lowered->flags,
        .runs_in_place = lowered->request.in_place != NULL,
        .runs_out_of_place = lowered->request.out_of_place != NULL,
        .gain = lowered->gain,
        .work_size = with_room_to_align(calls->work_size(own)),
    };
    note_arrays(problem, *plan);
    note_footprints(&lowered->request, *plan);
    note_quick_calls(calls, *plan);
    return WINGBEAT_OK;
}

static wingbeat_status check_backend(const wb_lowered *lowered, const wb_backend *backend) {
    return lowered->transposes && !backend->plans->transposes ? wb_refuse_in_place(lowered->flags)
                                                              : WINGBEAT_OK;
}

static wingbeat_status create(const wb_lowered *lowered, wingbeat_plan **plan) {
    wb_device *device;
    wb_plan *own;
    WB_TRY(wb_find_device(lowered->device, &device));
    WB_TRY(check_backend(lowered, device->backend));
    WB_TRY(device->backend->plans->create(device, &lowered->request, &own));
    wb_notice_drivers(); /* so that executions need not look for them each time */
    return wb_plan_adopt(lowered, device, own, plan);
}

static const char *contents(const wb_text *text) { return text->data ? text->data : ""; }

static wb_text description_of(const wingbeat_plan *plan) {
    wb_text text = {0};
    if (plan)
        plan->device->backend->plans->describe(plan->own, &text);
    return text;
}

static void log_plan(const wingbeat_plan *plan) {
    if (!wb_logs(WINGBEAT_LOG_PLAN))
        return;
    wb_text text = description_of(plan);
    const int length = (int)text.length - (text.length && text.data[text.length - 1] == '\n');
    wingbeat_log(WINGBEAT_LOG_PLAN, "plan %p on the %s\n%.*s", (const void *)plan,
                 plan->device->backend->name, length, contents(&text));
    wb_text_free(&text);
}

/* `lowered` is null if the problem was refused before it had a name. */
static void trace_problem(const char *function, const wb_lowered *lowered, wingbeat_status status,
                          const char *result) {
    wb_text text = {0};
    if (lowered) {
        wb_problem_print(either_placement(&lowered->request), &text);
        wb_print(&text, ", device %d, flags %#x", lowered->device, lowered->flags);
    }
    wingbeat_log(WINGBEAT_LOG_TRACE, "%s(%s) = %s, %s", function, contents(&text),
                 wingbeat_status_name(status), result);
    wb_text_free(&text);
}

wingbeat_status wingbeat_plan_create(const wingbeat_problem *problem, wingbeat_plan **plan) {
    WB_TRY(wb_check_not_null(plan, "plan"));
    *plan = NULL;
    wb_lowered lowered;
    const wingbeat_status checked = wb_lower(problem, &lowered);
    const wingbeat_status status = checked == WINGBEAT_OK ? create(&lowered, plan) : checked;
    if (*plan)
        log_plan(*plan);
    if (wb_logs(WINGBEAT_LOG_TRACE)) {
        char result[32];
        snprintf(result, sizeof result, "plan %p", (void *)*plan);
        trace_problem(__func__, checked == WINGBEAT_OK ? &lowered : NULL, status, result);
    }
    return status;
}

static wingbeat_status measure(const wb_lowered *lowered, size_t *bytes) {
    wb_device *device;
    size_t needed;
    WB_TRY(wb_find_device(lowered->device, &device));
    WB_TRY(check_backend(lowered, device->backend));
    WB_TRY(device->backend->plans->measure(device, &lowered->request, &needed));
    *bytes = with_room_to_align(needed);
    return WINGBEAT_OK;
}

wingbeat_status wingbeat_problem_work_size(const wingbeat_problem *problem, size_t *bytes) {
    WB_TRY(wb_check_not_null(bytes, "bytes"));
    *bytes = 0;
    wb_lowered lowered;
    const wingbeat_status checked = wb_lower(problem, &lowered);
    const wingbeat_status status = checked == WINGBEAT_OK ? measure(&lowered, bytes) : checked;
    if (wb_logs(WINGBEAT_LOG_TRACE)) {
        char result[32];
        snprintf(result, sizeof result, "%zu bytes", *bytes);
        trace_problem(__func__, checked == WINGBEAT_OK ? &lowered : NULL, status, result);
    }
    return status;
}

void wingbeat_plan_destroy(wingbeat_plan *plan) {
    WB_TRACE("wingbeat_plan_destroy(plan %p)", (void *)plan);
    if (!plan || plan->sharers-- > 0)
        return;
    plan->device->backend->plans->destroy(plan->own);
    free(plan);
}

wingbeat_device wingbeat_plan_device(const wingbeat_plan *plan) {
    return plan ? plan->device_name : WINGBEAT_DEVICE_DEFAULT;
}

size_t wingbeat_plan_work_size(const wingbeat_plan *plan) { return plan ? plan->work_size : 0; }

size_t wingbeat_plan_describe(const wingbeat_plan *plan, char *text, size_t capacity) {
    wb_text description = description_of(plan);
    const int length = snprintf(text, text ? capacity : 0, "%s", contents(&description));
    wb_text_free(&description);
    return (size_t)length;
}

static wingbeat_status explain(const wingbeat_problem *problem, const char *name, unsigned flags,
                               wb_text *text) {
    wb_lowered lowered;
    wb_machine machine;
    const wb_backend *backend;
    WB_TRY(wb_check_not_null(name, "machine"));
    WB_TRY(wb_check_flags(flags, WINGBEAT_EXPLAIN_KERNELS));
    WB_TRY(wb_named_machine(name, &machine, &backend));
    WB_TRY(wb_lower(problem, &lowered));
    WB_TRY(check_backend(&lowered, backend));
    WB_TRY(backend->plans->explain(backend, &machine, &lowered.request,
                                   flags & WINGBEAT_EXPLAIN_KERNELS, text));
    return text->failed ? wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for the text")
                        : WINGBEAT_OK;
}

wingbeat_status wingbeat_problem_explain(const wingbeat_problem *problem, const char *machine,
                                         unsigned flags, char *text, size_t capacity,
                                         size_t *length) {
    wb_text whole = {0};
    const wingbeat_status status = explain(problem, machine, flags, &whole);
    if (status != WINGBEAT_OK)
        wb_text_free(&whole);
    snprintf(text, text ? capacity : 0, "%s", contents(&whole));
    if (length)
        *length = whole.length;
    wb_text_free(&whole);
    WB_TRACE("wingbeat_problem_explain(flags %#x) = %s", flags, wingbeat_status_name(status));
    return status;
}
