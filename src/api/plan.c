/* The life of a public plan. */
#include "api/plan.h"

#include "api/argument.h"
#include "api/lower.h"
#include "base/log.h"
#include "gpu/cuda/driver.h"

#include <stdio.h>
#include <stdlib.h>

static size_t with_room_to_align(size_t bytes) { return bytes ? bytes + WB_WORK_ALIGNMENT : 0; }

static const wb_problem *either_placement(const wb_request *request) {
    return request->out_of_place ? request->out_of_place : request->in_place;
}

static wingbeat_status plan_on_device(const wb_lowered *lowered, wingbeat_plan *plan) {
    const wb_problem *problem = either_placement(&lowered->request);
    if (lowered->device == WINGBEAT_DEVICE_CPU) {
        WB_TRY(wb_cpu_plan_create(&lowered->request, &plan->cpu));
        plan->device = WINGBEAT_DEVICE_CPU;
        plan->work_size = with_room_to_align(wb_cpu_plan_work_size(plan->cpu));
        plan->input_alignment = wb_real_bytes(problem->input.precision);
        plan->output_alignment = wb_real_bytes(problem->output.precision);
        /* This finds the driver if the program has loaded it, so that executions can tell GPU
         * memory without looking for the driver each time. */
        wb_locate(plan);
    } else {
        WB_TRY(wb_gpu_plan_create(&lowered->request, lowered->device, &plan->gpu));
        plan->device = WINGBEAT_DEVICE_GPU(wb_gpu_plan_ordinal(plan->gpu));
        plan->work_size = with_room_to_align(wb_gpu_plan_work_size(plan->gpu));
        plan->input_alignment = wb_input_bytes(problem);
        plan->output_alignment = wb_output_bytes(problem);
    }
    plan->operand_count = problem->operand_count;
    plan->has_spectrum = problem->has_spectrum;
    for (int i = 0; i < problem->operand_count; i++)
        plan->operand_alignments[i] = wb_real_bytes(problem->operands[i].precision) *
                                      (plan->gpu && !problem->operands[i].real ? 2 : 1);
    for (int i = 0; i < WB_PROGRAMS; i++)
        plan->has_scalars |= wb_program_reads(&problem->programs[i], WINGBEAT_OP_SCALAR) != 0;
    if (problem->load_callback)
        plan->input_alignment = 0;
    if (problem->store_callback)
        plan->output_alignment = 0;
    return WINGBEAT_OK;
}

static wingbeat_status create(const wb_lowered *lowered, wingbeat_plan **result) {
    wingbeat_plan *plan = malloc(sizeof *plan);
    if (!plan)
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for a plan");
    *plan = (wingbeat_plan){
        .kind = either_placement(&lowered->request)->kind,
        .flags = lowered->flags,
        .gain = lowered->gain,
        .runs_in_place = lowered->request.in_place != NULL,
        .runs_out_of_place = lowered->request.out_of_place != NULL,
    };
    const wingbeat_status status = plan_on_device(lowered, plan);
    if (status == WINGBEAT_OK)
        *result = plan;
    else
        free(plan);
    return status;
}

static const char *contents(const wb_text *text) { return text->data ? text->data : ""; }

static wb_text description_of(const wingbeat_plan *plan) {
    wb_text text = {0};
    if (plan && plan->cpu)
        wb_cpu_plan_describe(plan->cpu, &text);
    else if (plan)
        wb_gpu_plan_describe(plan->gpu, &text);
    return text;
}

static void log_plan(const wingbeat_plan *plan) {
    if (!wb_logs(WINGBEAT_LOG_PLAN))
        return;
    wb_text text = description_of(plan);
    const int length = (int)text.length - (text.length && text.data[text.length - 1] == '\n');
    wingbeat_log(WINGBEAT_LOG_PLAN, "plan %p on the %s\n%.*s", (const void *)plan,
                 plan->cpu ? "CPU" : "GPU", length, contents(&text));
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
    size_t needed;
    WB_TRY(lowered->device == WINGBEAT_DEVICE_CPU
               ? wb_cpu_request_work_size(&lowered->request, &needed)
               : wb_gpu_request_work_size(&lowered->request, lowered->device, &needed));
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
    if (plan->cpu)
        wb_cpu_plan_destroy(plan->cpu);
    else
        wb_gpu_plan_destroy(plan->gpu);
    free(plan);
}

wingbeat_device wingbeat_plan_device(const wingbeat_plan *plan) {
    return plan ? plan->device : WINGBEAT_DEVICE_DEFAULT;
}

size_t wingbeat_plan_work_size(const wingbeat_plan *plan) { return plan ? plan->work_size : 0; }

size_t wingbeat_plan_describe(const wingbeat_plan *plan, char *text, size_t capacity) {
    wb_text description = description_of(plan);
    const int length = snprintf(text, text ? capacity : 0, "%s", contents(&description));
    wb_text_free(&description);
    return (size_t)length;
}
