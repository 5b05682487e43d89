/* Builds a plan: a route for each placement, a kernel for each launch, and the tables. */
#include "gpu/run/plan.h"
#include "base/log.h"
#include "gpu/algorithms/list.h"
#include "gpu/run/parallel.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static wingbeat_status no_room(void) {
    return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for a plan");
}

/* ---- The kernels of a route ------------------------------------------------------------------ */

/* Moves `spec` to its route's next launch, or from a null segment to the first. */
static bool next_launch(wb_kernel_spec *spec) {
    const wb_segment *segment = spec->segment;
    if (segment && !segment->fused && ++spec->pass < segment->first + segment->count)
        return true;
    spec->segment = segment ? segment + 1 : spec->route->segments;
    if (spec->segment == spec->route->segments + spec->route->segment_count)
        return false;
    spec->pass = spec->segment->first;
    return true;
}

/* The IR moves from `code` to `source`, for the caller to free whatever the result. */
static wingbeat_status generate(const wb_request *request, const wb_kernel_spec *spec,
                                wb_kernel_code *code, wb_source *source) {
    const wb_pass *first = &spec->route->passes[spec->pass];
    const wb_pass *last = spec->segment->fused ? first + spec->segment->count - 1 : first;
    const wingbeat_status status = wb_generate(spec, code);
    *source = (wb_source){code->ir, code->signature,
                          first->ports[WB_SOURCE].array.callback ? request->load : NULL,
                          last->ports[WB_TARGET].array.callback ? request->store : NULL};
    return status;
}

wingbeat_status wb_print_kernels(const wb_backend *backend, const wb_request *request,
                                 wb_kernel_spec spec, wb_text *text) {
    wb_kernel_code *code = wb_allocate(1, sizeof *code);
    if (!code)
        return no_room();
    wingbeat_status status = WINGBEAT_OK;
    while (status == WINGBEAT_OK && next_launch(&spec)) {
        wb_source source;
        status = generate(request, &spec, code, &source);
        wb_print(text, "\n// The kernel that begins with pass %d\n", spec.pass + 1);
        if (status == WINGBEAT_OK)
            wb_kernels_of(backend)->print(spec.machine, &source, text);
        wb_ir_free(&source.ir);
    }
    free(code);
    return status;
}

/* ---- Plans ----------------------------------------------------------------------------------- */

/* The placements are searched side by side, and then their kernels are generated so. */
typedef struct plan_builder {
    const wb_request *request;
    const uint64_t *seeds;
    wb_gpu_plan *plan;
    wb_tables tables;
    wb_needs needs;
    wb_kernel_spec specs[WB_MOST_LAUNCHES]; /* these two are by need, as first listed */
    wb_kernel_code *codes;
} plan_builder;

static void free_builder(plan_builder *w) {
    for (int i = 0; i < w->needs.count; i++)
        wb_ir_free(&w->needs.list[i].source.ir);
    free(w->codes);
    free(w->tables.list);
    free(w->tables.bytecode.list);
    free(w);
}

static wingbeat_status check_size(const wb_backend *backend, const wb_pass *pass) {
    const int64_t most = wb_kernels_of(backend)->most_threads;
    if (most && wb_tile_count(pass, &pass->tile) > most / pass->tile.threads)
        return wb_fail(WINGBEAT_ERROR_SIZE,
                       "a pass needs more than the %" PRId64
                       " threads of a launch on an %s: divide the batch",
                       most, backend->name);
    return WINGBEAT_OK;
}

static wingbeat_status find_route(void *builder, int number) {
    const plan_builder *w = builder;
    const wb_problem *problem = number ? w->request->in_place : w->request->out_of_place;
    wb_placement *placement = &w->plan->placements[number];
    wb_route *route = &placement->route;
    if (!problem)
        return WINGBEAT_OK;
    memcpy(&placement->problem, problem, sizeof *problem);
    WB_TRY(wb_route_plan(problem, &w->plan->gpu->machine, wb_algorithms, w->seeds[number], route));
    placement->launches = wb_allocate(route->pass_count, sizeof(wb_launch));
    return placement->launches ? WINGBEAT_OK : no_room();
}

static wingbeat_status generate_need(void *builder, int number) {
    plan_builder *w = builder;
    wb_compilation *need = &w->needs.list[number];
    WB_TRY(generate(w->request, &w->specs[number], &w->codes[number], &need->source));
    wb_kernel_identify(need);
    return WINGBEAT_OK;
}

/* For every launch, or only for those that have bytecode. */
static wingbeat_status generate_needs(plan_builder *w, bool all) {
    wb_gpu_plan *plan = w->plan;
    for (wb_placement *p = plan->placements; p < plan->placements + 2; p++) {
        wb_kernel_spec spec = {&p->problem, &plan->gpu->machine, .route = &p->route};
        while (p->launches && next_launch(&spec)) {
            WB_TRY(check_size(plan->gpu->device.backend, &p->route.passes[spec.pass]));
            if (all || p->launches[spec.pass].has_bytecode) {
                w->specs[w->needs.count] = spec;
                w->needs.list[w->needs.count++].kernel = &p->launches[spec.pass].kernel;
            }
        }
    }
    if (!(w->codes = wb_reallocate(NULL, w->needs.count, sizeof *w->codes)))
        return no_room();
    return wb_in_parallel(generate_need, w, w->needs.count, plan->threads);
}

static wingbeat_status build_launch(wb_tables *tables, const wb_kernel_code *code,
                                    wb_launch *launch) {
    launch->threads = code->signature.threads;
    launch->cluster = code->signature.cluster;
    launch->shared_bytes = code->signature.shared_bytes;
    launch->least_shared_bytes = code->least_shared_bytes;
    launch->argument_count = code->signature.argument_count;
    if (!(launch->arguments = wb_allocate(launch->argument_count, sizeof(wb_argument))))
        return no_room();
    for (int i = 0; i < launch->argument_count; i++) {
        wb_argument *argument = &launch->arguments[i];
        *argument = code->arguments[i];
        if (argument->kind == WB_ARGUMENT_TABLE)
            WB_TRY(wb_tables_add(tables, &code->tables[argument->value], &argument->value));
    }
    return WINGBEAT_OK;
}

static wingbeat_status build(plan_builder *w) {
    const wb_request *request = w->request;
    wb_gpu_plan *plan = w->plan;
    plan->infos[WB_SOURCE] = request->load ? request->load->info : NULL;
    plan->infos[WB_TARGET] = request->store ? request->store->info : NULL;
    const double start = wb_seconds();
    WB_TRY(wb_in_parallel(find_route, w, 2,
                          request->out_of_place && request->in_place ? plan->threads : 1));
    const double found = wb_seconds();
    WB_TRY(generate_needs(w, true));
    for (int i = 0; i < w->needs.count; i++)
        WB_TRY(build_launch(&w->tables, &w->codes[i], wb_launch_of(&w->needs.list[i])));
    const double generated = wb_seconds();
    WB_TRY(wb_supply_kernels(plan, plan->mode, &w->needs, &w->tables));
    const double supplied = wb_seconds();
    plan->cached.bytes = wb_tables_size(&w->tables);
    if (plan->cached.bytes)
        WB_TRY(wb_tables_upload(&w->tables, &plan->gpu->device, plan->threads,
                                (void **)&plan->tables));
    wingbeat_log(WINGBEAT_LOG_PLAN,
                 "ms spent: %.1f searching, %.1f generating, %.1f on kernels, %.1f on tables",
                 1e3 * (found - start), 1e3 * (generated - found), 1e3 * (supplied - generated),
                 1e3 * (wb_seconds() - supplied));
    return WINGBEAT_OK;
}

wingbeat_status wb_gpu_plan_build_as(wb_kernel_mode mode, const wb_request *request, wb_gpu *gpu,
                                     const uint64_t seeds[2], wb_gpu_plan **plan) {
    plan_builder *w = wb_allocate(1, sizeof *w);
    *plan = w ? wb_allocate(1, sizeof **plan) : NULL;
    wingbeat_status status = *plan ? WINGBEAT_OK : no_room();
    if (*plan) {
        (*plan)->gpu = gpu;
        (*plan)->patient = request->patient;
        (*plan)->mode = mode;
        (*plan)->threads = request->threads;
        w->request = request;
        w->plan = *plan;
        w->seeds = seeds;
        status = build(w);
    }
    if (w)
        free_builder(w);
    if (*plan && status != WINGBEAT_OK) {
        wb_gpu_plan_free(*plan);
        *plan = NULL;
    }
    return status;
}

/* Generating is a pure function, so no IR has been kept. A plan with bytecode has no callbacks. */
wingbeat_status wb_gpu_plan_compile(wb_gpu_plan *plan) {
    plan_builder *w = wb_allocate(1, sizeof *w);
    if (!w)
        return no_room();
    w->request = &(const wb_request){0};
    w->plan = plan;
    wingbeat_status status = generate_needs(w, false);
    if (status == WINGBEAT_OK)
        status = wb_supply_kernels(plan, WB_KERNELS_COMPILED, &w->needs, NULL);
    free_builder(w);
    return status;
}

/* Freeing the tables waits for launches in flight, and so must come first. */
void wb_gpu_plan_free(wb_gpu_plan *plan) {
    wb_device *device = &plan->gpu->device;
    if (plan->tables)
        device->backend->memory->release(device, plan->tables);
    for (wb_placement *placement = plan->placements; placement < plan->placements + 2;
         placement++) {
        for (int i = 0; placement->launches && i < placement->route.pass_count; i++) {
            wb_kernel_release(placement->launches[i].kernel);
            free(placement->launches[i].arguments);
        }
        free(placement->launches);
        wb_route_free(&placement->route);
    }
    wb_kernel_release(plan->interpreter);
    free(plan);
}
