/* A plan for the CPU: a schedule for each placement, and the memory that they hold. */
#include "cpu/cpu.h"
#include "cpu/identity.h"
#include "cpu/shortcut.h"
#include "cpu/tables.h"

/* Scratch lies on the caller's stack, and needs no work area, if it takes no more than this
 * together with the generic butterfly's sums. */
#define STACK_BYTES 16384

typedef struct placement {
    const wb_schedule *schedule;
    wb_shortcut shortcut;
    const wb_identity *identity; /* of a copy, whose schedule then only scales the output */
    wb_problem *problem;
} placement;

struct wb_cpu_plan {
    placement placements[2]; /* out of place, and in place */
    int64_t scratch;
    bool on_stack;
    wb_team team;
    wb_memory *memory;
    const wb_table_use *tables;
};

static void plan_identity(wb_cpu_builder *builder, placement *p, const wb_request *request) {
    wb_problem scaling = *p->problem;
    scaling.in_place = true;
    scaling.split_input = scaling.split_output;
    for (int i = 0; i < scaling.loop_rank; i++)
        scaling.loops[i].in = scaling.loops[i].out;
    p->identity = wb_identity_plan(builder, p->problem, request->threads);
    p->schedule = wb_schedule_plan(builder, request, &scaling);
}

static void plan_transform(wb_cpu_builder *builder, placement *p, const wb_request *request) {
    p->schedule = wb_schedule_plan(builder, request, p->problem);
    if (!builder->failed)
        p->shortcut = wb_shortcut_of(p->schedule);
}

static void plan_placement(wb_cpu_builder *builder, wb_cpu_plan *plan, const wb_request *request,
                           const wb_problem *problem) {
    placement *p = problem ? &plan->placements[problem->in_place] : NULL;
    if (!p || !(p->problem = wb_plan_bytes(builder, sizeof *problem)))
        return;
    *p->problem = *problem;
    (wb_is_copy(problem) ? plan_identity : plan_transform)(builder, p, request);
    if (!builder->failed)
        plan->scratch = wb_max(wb_max(plan->scratch, wb_total_scratch(p->schedule->sharing)),
                               p->identity ? p->identity->scratch : 0);
}

static int64_t points_of(const wb_problem *problem) {
    int64_t points = 1;
    for (int i = 0; i < problem->rank + problem->loop_rank; i++)
        points *= i < problem->rank ? problem->axes[i].n : problem->loops[i - problem->rank].n;
    return points;
}

/* Without `result`, it only finds the work size. */
static wingbeat_status build(const wb_request *request, wb_cpu_plan **result, size_t *work_size) {
    const wb_problem *either = request->out_of_place ? request->out_of_place : request->in_place;
    wb_cpu_builder builder;
    wb_builder_start(&builder, either->precision == WINGBEAT_F64, !result);
    wb_cpu_plan *plan = wb_plan_bytes(&builder, sizeof *plan);
    if (plan) {
        plan->team = wb_team_for(request->threads, points_of(either));
        wb_request for_team = *request;
        for_team.threads = plan->team.threads;
        plan_placement(&builder, plan, &for_team, request->out_of_place);
        plan_placement(&builder, plan, &for_team, request->in_place);
    }
    wb_builder_finish(&builder);
    /* With 32 bits, a size_t may not hold the size of the work area. */
    if (!plan || builder.failed || plan->scratch > PTRDIFF_MAX) {
        wb_tables_release(builder.tables);
        wb_memory_free(builder.memory);
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for the plan's tables");
    }
    plan->on_stack = plan->scratch + builder.sums_bytes <= STACK_BYTES;
    plan->memory = builder.memory;
    plan->tables = builder.tables;
    *work_size = wb_cpu_plan_work_size(plan);
    if (result)
        *result = plan;
    else
        wb_cpu_plan_destroy(plan);
    return WINGBEAT_OK;
}

wingbeat_status wb_cpu_plan_create(const wb_request *request, wb_cpu_plan **plan) {
    size_t work_size;
    WB_TRY(build(request, plan, &work_size));
    wb_prepare_threads((*plan)->team);
    return WINGBEAT_OK;
}

void wb_cpu_plan_destroy(wb_cpu_plan *plan) {
    if (!plan)
        return;
    wb_tables_release(plan->tables);
    wb_memory_free(plan->memory);
}

size_t wb_cpu_plan_work_size(const wb_cpu_plan *plan) {
    return plan->on_stack ? 0 : (size_t)plan->scratch;
}

wingbeat_status wb_cpu_request_work_size(const wb_request *request, size_t *bytes) {
    return build(request, NULL, bytes);
}

void wb_cpu_plan_describe(const wb_cpu_plan *plan, wb_text *text) {
    for (int i = 0; i < 2; i++)
        if (plan->placements[i].schedule) {
            wb_problem_print(plan->placements[i].problem, text);
            wb_print(text, "\n");
            if (plan->placements[i].identity)
                wb_identity_describe(plan->placements[i].identity, text);
            else
                wb_schedule_describe(plan->placements[i].schedule, 1, text);
        }
}

void wb_cpu_execute(const wb_cpu_plan *plan, const wb_call *call) {
    const placement *p =
        &plan->placements[plan->placements[true].schedule && call->in == call->out];
    _Alignas(WB_CACHE_LINE) char stack[plan->on_stack ? plan->scratch + 1 : 1];
    char *scratch = plan->on_stack ? stack : call->work;
    if (plan->team.threads > 1)
        wb_prepare_threads(plan->team);
    if (p->identity) {
        wb_call scaling = *call;
        scaling.in = call->out;
        scaling.in_imaginary = call->out_imaginary;
        wb_identity_run(p->identity, call, scratch);
        if (call->scale != 1)
            wb_schedule_run(p->schedule, &(wb_position){.call = &scaling}, scratch);
    } else if (p->shortcut.schedule && call->scale == 1) {
        wb_shortcut_run(&p->shortcut, call->in, call->out, scratch, call->inverse);
    } else {
        wb_schedule_run(p->schedule, &(wb_position){.call = call}, scratch);
    }
}

static const wb_shortcut *shortcut_for(const wb_plan *plan, const void *in, const void *out) {
    return &((const wb_cpu_plan *)plan)->placements[in == out].shortcut;
}

static wingbeat_status run_one_kernel(const wb_plan *plan, const void *in, void *out,
                                      bool inverse) {
    const struct wb_kernel_call *only = shortcut_for(plan, in, out)->calls;
    only->stage->run(only->stage, in, out, only->width, inverse);
    return WINGBEAT_OK;
}

static wingbeat_status run_kernels(const wb_plan *plan, const void *in, void *out, bool inverse) {
    const wb_shortcut *shortcut = shortcut_for(plan, in, out);
    for (const struct wb_kernel_call *c = shortcut->calls; c < shortcut->calls + shortcut->count;
         c++, in = out)
        c->stage->run(c->stage, in, out, c->width, inverse);
    return WINGBEAT_OK;
}

static wingbeat_status run_shortcut(const wb_plan *plan, const void *in, void *out, bool inverse) {
    _Alignas(WB_CACHE_LINE) char stack[((const wb_cpu_plan *)plan)->scratch + 1];
    wb_shortcut_run(shortcut_for(plan, in, out), (char *)in, out, stack, inverse);
    return WINGBEAT_OK;
}

wb_quick_call *wb_cpu_quick_call(const wb_cpu_plan *plan, bool in_place) {
    const wb_shortcut *shortcut = &plan->placements[in_place].shortcut;
    if (shortcut->count)
        return shortcut->count == 1 ? run_one_kernel : run_kernels;
    return shortcut->schedule && plan->on_stack && plan->team.threads == 1 ? run_shortcut : NULL;
}
