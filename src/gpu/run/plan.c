/* Builds a plan: a route for each placement, a kernel for each launch, and the tables. */
#include "gpu/run/plan.h"
#include "base/arith.h"
#include "gpu/algorithms/list.h"
#include "gpu/print/ptx.h"
#include "gpu/run/compile.h"

#include <stdlib.h>
#include <string.h>

typedef struct plan_builder {
    const wb_request *request;
    wb_gpu_plan *plan;
    wb_tables tables;
    wb_kernel_code code;
    int compilation_count;
    wb_compilation compilations[2 * WB_MAX_SEGMENTS * WB_MAX_PHASES];
} plan_builder;

static wingbeat_status no_room(void) {
    return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for a plan");
}

/* The symbol goes into the kernel's text. */
static wingbeat_status check_symbol(const wingbeat_callback *callback, const char *name) {
    static const char letters[] =
        "0123456789_$abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    if (!callback || (callback->symbol[strspn(callback->symbol, letters)] == '\0' &&
                      callback->symbol[0] && strchr(letters + 10, callback->symbol[0])))
        return WINGBEAT_OK;
    return wb_fail(WINGBEAT_ERROR_ARGUMENT,
                   "%s.symbol must be one identifier, as the linker sees it", name);
}

static const wingbeat_callback *callback_of(const wingbeat_callback *callback, const wb_pass *pass,
                                            int port) {
    return pass->ports[port].array.callback ? callback : NULL;
}

static wingbeat_status build_launch(plan_builder *w, wb_placement *placement,
                                    const wb_segment *segment, int pass) {
    const wb_pass *first = &placement->route.passes[pass];
    const wb_pass *last = segment->fused ? first + segment->count - 1 : first;
    const wingbeat_callback *load = callback_of(w->request->load, first, WB_SOURCE);
    const wingbeat_callback *store = callback_of(w->request->store, last, WB_TARGET);
    const wb_machine *machine = wb_context_machine(w->plan->context);
    const wb_kernel_spec spec = {&placement->problem, machine, &placement->route, segment, pass};
    wb_kernel_code *code = &w->code;
    wb_launch *launch = &placement->launches[pass];
    wb_compilation *compilation = &w->compilations[w->compilation_count++];
    *compilation = (wb_compilation){{0}, load, store, &launch->kernel};
    const wingbeat_status status = wb_generate(&spec, code);
    const char *const symbols[] = {load ? load->symbol : NULL, store ? store->symbol : NULL};
    if (status == WINGBEAT_OK)
        wb_print_ptx(&code->ir, &code->signature, machine->architecture, symbols,
                     &compilation->ptx);
    wb_ir_free(&code->ir);
    WB_TRY(status);
    if (compilation->ptx.failed)
        return no_room();

    launch->threads = code->signature.threads;
    launch->shared_bytes = code->signature.shared_bytes;
    launch->carveout = code->signature.carveout;
    launch->least_shared_bytes = code->least_shared_bytes;
    launch->argument_count = code->signature.argument_count;
    if (!(launch->arguments = malloc((size_t)launch->argument_count * sizeof(wb_argument))))
        return no_room();
    for (int i = 0; i < launch->argument_count; i++) {
        wb_argument *argument = &launch->arguments[i];
        *argument = code->arguments[i];
        if (argument->kind == WB_ARGUMENT_TABLE)
            WB_TRY(wb_tables_add(&w->tables, &code->tables[argument->value], &argument->value));
    }
    return WINGBEAT_OK;
}

static wingbeat_status build_placement(plan_builder *w, const wb_problem *problem, uint64_t seed,
                                       wb_placement *placement) {
    if (!problem)
        return WINGBEAT_OK;
    memcpy(&placement->problem, problem, sizeof *problem);
    wb_route *route = &placement->route;
    WB_TRY(
        wb_route_plan(problem, wb_context_machine(w->plan->context), wb_algorithms, seed, route));
    if (!(placement->launches = calloc((size_t)route->pass_count, sizeof(wb_launch))))
        return no_room();
    for (const wb_segment *s = route->segments; s < route->segments + route->segment_count; s++)
        for (int i = 0; i < (s->fused ? 1 : s->count); i++)
            WB_TRY(build_launch(w, placement, s, s->first + i));
    return WINGBEAT_OK;
}

static wingbeat_status build(plan_builder *w, uint64_t seed) {
    const wb_request *request = w->request;
    wb_gpu_plan *plan = w->plan;
    WB_TRY(check_symbol(request->load, "load"));
    WB_TRY(check_symbol(request->store, "store"));
    plan->infos[WB_SOURCE] = request->load ? request->load->info : NULL;
    plan->infos[WB_TARGET] = request->store ? request->store->info : NULL;
    WB_TRY(build_placement(w, request->out_of_place, seed, &plan->placements[0]));
    WB_TRY(build_placement(w, request->in_place, seed, &plan->placements[1]));
    WB_TRY(wb_acquire_all(plan->context, w->compilations, w->compilation_count, request->threads));
    for (const wb_placement *p = plan->placements; p < plan->placements + 2; p++)
        for (int i = 0; i < p->route.pass_count; i++)
            if (p->launches[i].kernel)
                WB_TRY(wb_kernel_prefer_shared(p->launches[i].kernel, p->launches[i].carveout));
    plan->table_bytes = w->tables.bytes;
    return plan->table_bytes ? wb_tables_upload(&w->tables, plan->context, (void **)&plan->tables)
                             : WINGBEAT_OK;
}

wingbeat_status wb_gpu_plan_build(const wb_request *request, wb_context *context, uint64_t seed,
                                  wb_gpu_plan **plan) {
    plan_builder *w = malloc(sizeof *w);
    *plan = w ? calloc(1, sizeof **plan) : NULL;
    wingbeat_status status = *plan ? WINGBEAT_OK : no_room();
    if (*plan) {
        (*plan)->context = context;
        w->request = request;
        w->plan = *plan;
        w->tables = (wb_tables){0};
        w->compilation_count = 0;
        status = build(w, seed);
        for (int i = 0; i < w->compilation_count; i++)
            wb_text_free(&w->compilations[i].ptx);
        free(w->tables.list);
    }
    free(w);
    if (*plan && status != WINGBEAT_OK) {
        wb_gpu_plan_free(*plan);
        *plan = NULL;
    }
    return status;
}

/* Freeing the tables waits for launches in flight, and so must come first. */
void wb_gpu_plan_free(wb_gpu_plan *plan) {
    if (plan->tables)
        wb_device_free(plan->context, plan->tables);
    for (wb_placement *placement = plan->placements; placement < plan->placements + 2;
         placement++) {
        for (int i = 0; placement->launches && i < placement->route.pass_count; i++) {
            wb_kernel_release(placement->launches[i].kernel);
            free(placement->launches[i].arguments);
        }
        free(placement->launches);
        wb_route_free(&placement->route);
    }
    free(plan);
}

/* ---- Questions ------------------------------------------------------------------------------- */

int wb_gpu_plan_ordinal(const wb_gpu_plan *plan) { return wb_context_ordinal(plan->context); }

size_t wb_gpu_plan_work_size(const wb_gpu_plan *plan) {
    return (size_t)wb_max(wb_route_work_bytes(&plan->placements[0].route),
                          wb_route_work_bytes(&plan->placements[1].route));
}

wingbeat_status wb_gpu_request_work_size(const wb_request *request, wingbeat_device device,
                                         size_t *bytes) {
    wb_context *context;
    WB_TRY(wb_context_find(device, &context));
    const wb_problem *problems[] = {request->out_of_place, request->in_place};
    *bytes = 0;
    for (int i = 0; i < 2; i++) {
        wb_route route = {0};
        if (problems[i])
            WB_TRY(
                wb_route_plan(problems[i], wb_context_machine(context), wb_algorithms, 0, &route));
        *bytes = (size_t)wb_max((int64_t)*bytes, wb_route_work_bytes(&route));
        wb_route_free(&route);
    }
    return WINGBEAT_OK;
}

void wb_gpu_plan_describe(const wb_gpu_plan *plan, wb_text *text) {
    for (const wb_placement *placement = plan->placements; placement < plan->placements + 2;
         placement++)
        if (placement->launches)
            wb_route_print(&placement->problem, &placement->route, text);
}
