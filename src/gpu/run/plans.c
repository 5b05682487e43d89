/* The plans of any GPU, as the table of back ends sees them. Their results never change, so equal
 * requests share one. */
#include "base/arith.h"
#include "base/environment.h"
#include "gpu/algorithms/list.h"
#include "gpu/run/parallel.h"
#include "gpu/run/plan.h"

#include <string.h>

#define MOST_IDLE_PLANS 64
#define MOST_IDLE_BYTES (16 << 20) /* of tables on devices */

typedef struct plan_key {
    const wb_gpu *gpu;
    const wb_request *request;
    wb_kernel_mode mode;
} plan_key;

static bool serves(const wb_placement *placement, const wb_problem *problem) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-*,cert-exp42-c,cert-flp37-c): padding is zero
    return problem ? memcmp(&placement->problem, problem, sizeof *problem) == 0
                   : !placement->launches;
}

static bool matches(const wb_cached *entry, const void *wanted) {
    const wb_gpu_plan *plan = (const wb_gpu_plan *)entry;
    const plan_key *key = wanted;
    return plan->gpu == key->gpu && plan->patient == key->request->patient &&
           plan->mode == key->mode && serves(&plan->placements[0], key->request->out_of_place) &&
           serves(&plan->placements[1], key->request->in_place);
}

static void free_plan(wb_cached *entry) { wb_gpu_plan_free((wb_gpu_plan *)entry); }

static wb_cache cache = {matches, free_plan, .most_idle = MOST_IDLE_PLANS,
                         .most_idle_bytes = MOST_IDLE_BYTES};

/* The symbol goes into the kernel's text. */
static wingbeat_status check_callback(const wb_backend *backend, const wingbeat_callback *callback,
                                      const char *name) {
    static const char letters[] =
        "0123456789_$abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    if (!callback)
        return WINGBEAT_OK;
    if (!wb_kernels_of(backend)->links_callbacks)
        return wb_fail(WINGBEAT_ERROR_UNSUPPORTED,
                       "%s is a callback, which an %s cannot run: use a pointwise program", name,
                       backend->name);
    if (!callback->image || callback->image_bytes == 0 || !callback->symbol)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT,
                       "a GPU plan needs %s.image, %s.image_bytes and %s.symbol", name, name, name);
    const char *symbol = callback->symbol;
    if (!*symbol || symbol[strspn(symbol, letters)] || !strchr(letters + 10, *symbol))
        return wb_fail(WINGBEAT_ERROR_ARGUMENT,
                       "%s.symbol must be one identifier, as the linker sees it", name);
    return WINGBEAT_OK;
}

static wingbeat_status check_callbacks(const wb_backend *backend, const wb_request *request) {
    WB_TRY(check_callback(backend, request->load, "load"));
    return check_callback(backend, request->store, "store");
}

typedef struct measurement {
    const wb_machine *machine;
    const wb_problem *problems[2];
    int64_t bytes[2];
} measurement;

static wingbeat_status measure_placement(void *job, int i) {
    measurement *m = job;
    wb_route route = {0};
    if (m->problems[i])
        WB_TRY(wb_route_plan(m->problems[i], m->machine, wb_algorithms, 0, &route));
    m->bytes[i] = wb_route_work_bytes(&route);
    wb_route_free(&route);
    return WINGBEAT_OK;
}

static wingbeat_status measure(wb_device *device, const wb_request *request, size_t *bytes) {
    WB_TRY(check_callbacks(device->backend, request));
    measurement m = {&((wb_gpu *)device)->machine,
                     .problems = {request->out_of_place, request->in_place}};
    WB_TRY(wb_in_parallel(measure_placement, &m, 2,
                          m.problems[0] && m.problems[1] ? request->threads : 1));
    *bytes = (size_t)wb_max(m.bytes[0], m.bytes[1]);
    return WINGBEAT_OK;
}

/* A bad value is logged and changes nothing. */
static bool is_always_patient(void) {
    int patient = false;
    wb_environment_choice("WINGBEAT_PLANNING", "model|patient", &patient);
    return patient;
}

static wb_kernel_mode mode_for(const wb_backend *backend, const wb_request *request) {
    int mode = WB_KERNELS_AUTO;
    wb_environment_choice("WINGBEAT_KERNELS", "auto|compiled|interpreted", &mode);
    const bool must_compile = request->patient || request->load || request->store ||
                              !wb_kernels_of(backend)->load_interpreter;
    return must_compile ? WB_KERNELS_COMPILED : (wb_kernel_mode)mode;
}

static wingbeat_status create(wb_device *device, const wb_request *given, wb_plan **plan) {
    wb_request own = *given;
    own.patient = own.patient || is_always_patient();
    const wb_request *request = &own;
    WB_TRY(check_callbacks(device->backend, request));
    wb_gpu *gpu = (wb_gpu *)device;
    const plan_key key = {gpu, request, mode_for(device->backend, request)};
    if (request->patient)
        wb_churn_forget();
    const bool shareable = !request->load && !request->store;
    if (shareable && (*plan = (wb_plan *)wb_cache_find(&cache, &key)))
        return WINGBEAT_OK;
    uint64_t seeds[2] = {0, 0};
    if (request->patient) {
        size_t reported;
        WB_TRY(measure(device, request, &reported));
        wb_time_routes(request, gpu, (int64_t)reported, seeds);
    }
    wb_gpu_plan *fresh;
    wingbeat_status status = wb_gpu_plan_build_as(key.mode, request, gpu, seeds, &fresh);
    if (status == WINGBEAT_ERROR_MEMORY && wb_cache_drop_idle(&cache))
        status = wb_gpu_plan_build_as(key.mode, request, gpu, seeds, &fresh);
    WB_TRY(status);
    *plan = (wb_plan *)(shareable ? wb_cache_add(&cache, &key, &fresh->cached) : &fresh->cached);
    return WINGBEAT_OK;
}

static void destroy(wb_plan *given) {
    wb_gpu_plan *plan = (wb_gpu_plan *)given;
    if (plan->use.watched)
        wb_note_release(plan);
    wb_cache_release(&cache, &plan->cached);
}

static wingbeat_status execute(const wb_plan *given, const wb_call *call) {
    wb_gpu_plan *plan = (wb_gpu_plan *)given;
    if (plan->use.watched)
        wb_note_execution(plan, call->stream);
    return wb_gpu_execute(plan, call);
}

static size_t work_size(const wb_plan *plan) {
    const wb_placement *placements = ((const wb_gpu_plan *)plan)->placements;
    return (size_t)wb_max(wb_route_work_bytes(&placements[0].route),
                          wb_route_work_bytes(&placements[1].route));
}

static void describe(const wb_plan *plan, wb_text *text) {
    const wb_placement *placements = ((const wb_gpu_plan *)plan)->placements;
    for (int i = 0; i < 2; i++)
        if (placements[i].launches)
            wb_route_print(&placements[i].problem, &placements[i].route, text);
}

static wingbeat_status explain(const wb_backend *backend, const wb_machine *machine,
                               const wb_request *request, bool kernels, wb_text *text) {
    WB_TRY(check_callbacks(backend, request));
    const wb_problem *problems[] = {request->out_of_place, request->in_place};
    for (int i = 0; i < 2; i++) {
        if (!problems[i])
            continue;
        wb_route route;
        WB_TRY(wb_route_plan(problems[i], machine, wb_algorithms, 0, &route));
        wb_route_print(problems[i], &route, text);
        const wb_kernel_spec spec = {.problem = problems[i], .machine = machine, .route = &route};
        const wingbeat_status status =
            kernels ? wb_print_kernels(backend, request, spec, text) : WINGBEAT_OK;
        wb_route_free(&route);
        WB_TRY(status);
    }
    return WINGBEAT_OK;
}

const wb_plan_calls wb_gpu_plans = {.create = create,
                                    .destroy = destroy,
                                    .execute = execute,
                                    .work_size = work_size,
                                    .describe = describe,
                                    .measure = measure,
                                    .explain = explain,
                                    .loads_pairs = true};
