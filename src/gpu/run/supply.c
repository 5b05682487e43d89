/* Where a launch gets its code: from the cache of kernels, from the compiler or, while the process
 * churns, as bytecode. A plan with bytecode compiles once it is reused, on the thread that executes
 * it. */
#include "base/arith.h"
#include "base/log.h"
#include "base/number.h"
#include "gpu/plan/search.h"
#include "gpu/run/plan.h"

#define INTERPRETED_RUNS 2
/* On an H200, the interpreter takes 55 times the floor over bench/apps.tsv, as a geometric mean. */
#define SLOWDOWN 50

/* NVIDIA's driver 580, beside an H100, compiles for about this long, and finds a kernel on disk in
 * a fiftieth of that. */
#define SECONDS_A_NODE 50e-6
#define LEAST_COMPILE_SECONDS 10e-3

static wb_size size_of(const wb_gpu_plan *plan) {
    const wb_problem *problem = &plan->placements[!plan->placements[0].launches].problem;
    wb_digest digest = {0};
    bool rough = false;
    for (int i = 0; i < problem->rank; i++) {
        wb_digest_word(&digest, (uint64_t)problem->axes[i].n);
        rough = rough || wb_largest_factor(problem->axes[i].n) > WB_LARGEST_SMOOTH;
    }
    return (wb_size){digest.words[0], rough};
}

/* ---- Planning -------------------------------------------------------------------------------- */

static void drop_met(wb_needs *needs, bool by_bytecode) {
    int kept = 0;
    for (wb_compilation *need = needs->list; need < needs->list + needs->count; need++)
        if (*need->kernel || (by_bytecode && wb_launch_of(need)->has_bytecode))
            wb_ir_free(&need->source.ir);
        else
            needs->list[kept++] = *need;
    needs->count = kept;
}

/* The first that asks for the same kernel. */
static const wb_compilation *first_like(const wb_needs *needs, const wb_compilation *need) {
    const wb_compilation *first = needs->list;
    while (!wb_same_digest(first->digest, need->digest))
        first++;
    return first;
}

static int distinct_count(const wb_needs *needs) {
    int count = 0;
    for (const wb_compilation *need = needs->list; need < needs->list + needs->count; need++)
        count += first_like(needs, need) == need;
    return count;
}

/* At the least, since kernels compile side by side. */
static double compile_seconds(const wb_needs *needs) {
    int64_t most = 0;
    for (int i = 0; i < needs->count; i++)
        most = wb_max(most, needs->list[i].live_nodes);
    return SECONDS_A_NODE * (double)most;
}

static bool pays_to_interpret(const wb_gpu_plan *plan, const wb_needs *needs) {
    const double seconds =
        wb_larger(plan->placements[0].route.seconds, plan->placements[1].route.seconds);
    uint64_t kernels = 0;
    for (int i = 0; i < needs->count; i++)
        kernels += needs->list[i].digest.words[0];
    return wb_churn_includes(size_of(plan)) &&
           wb_churn_spend(kernels, INTERPRETED_RUNS * SLOWDOWN * seconds,
                          (LEAST_COMPILE_SECONDS + compile_seconds(needs)) / 2);
}

static void encode(const wb_gpu_plan *plan, const wb_needs *needs, wb_tables *tables) {
    const wb_gpu *gpu = plan->gpu;
    const uint64_t opcodes = wb_kernels_of(gpu->device.backend)->opcodes(&gpu->machine);
    for (const wb_compilation *need = needs->list; need < needs->list + needs->count; need++) {
        wb_launch *launch = wb_launch_of(need);
        const wb_launch *like = wb_launch_of(first_like(needs, need));
        if (like != launch) {
            launch->has_bytecode = like->has_bytecode;
            launch->bytecode = like->bytecode;
            continue;
        }
        launch->bytecode = (int64_t)wb_tables_size(tables);
        const char *refusal =
            wb_encode(&need->source.ir, &need->source.signature, opcodes, &tables->bytecode);
        launch->has_bytecode = !refusal;
        if (refusal)
            wingbeat_log(WINGBEAT_LOG_PLAN, "a kernel cannot be interpreted: %s", refusal);
    }
}

/* Leaves the needs that bytecode cannot meet. */
static wingbeat_status interpret(wb_gpu_plan *plan, wb_needs *needs, wb_tables *tables) {
    WB_TRY(wb_interpreter_acquire(plan->gpu, &plan->interpreter));
    const int before = distinct_count(needs);
    encode(plan, needs, tables);
    drop_met(needs, true);
    if (!tables->bytecode.count)
        return tables->bytecode.failed
                   ? wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for a kernel's bytecode")
                   : WINGBEAT_OK;
    plan->use.interprets = true;
    plan->use.watched = plan->mode == WB_KERNELS_AUTO;
    wingbeat_log(
        WINGBEAT_LOG_PLAN, "kernels interpreted: %d, since %s", before - distinct_count(needs),
        plan->use.watched ? "the last plans were hardly used" : "WINGBEAT_KERNELS says so");
    return WINGBEAT_OK;
}

wingbeat_status wb_supply_kernels(wb_gpu_plan *plan, wb_kernel_mode mode, wb_needs *needs,
                                  wb_tables *tables) {
    if (mode == WB_KERNELS_INTERPRETED)
        WB_TRY(interpret(plan, needs, tables));
    for (int i = 0; i < needs->count; i++)
        wb_kernel_find(plan->gpu, &needs->list[i]);
    drop_met(needs, false);
    if (mode == WB_KERNELS_AUTO && needs->count && pays_to_interpret(plan, needs))
        interpret(plan, needs, tables); /* without an interpreter, all is compiled */
    if (!needs->count)
        return WINGBEAT_OK;

    /* A spare thread readies the interpreter, which the next plan would have to wait for. */
    const int count = distinct_count(needs);
    if (mode == WB_KERNELS_AUTO && !plan->interpreter && plan->threads > count &&
        wb_churn_is_near(size_of(plan))) {
        wb_compilation *interpreter = &needs->list[needs->count++];
        *interpreter = (wb_compilation){.kernel = &plan->interpreter};
        wb_kernel_find(plan->gpu, interpreter);
    }

    const double start = wb_seconds();
    WB_TRY(wb_kernels_compile(plan->gpu, needs->list, needs->count, plan->threads));
    const double seconds = wb_seconds() - start;
    if (mode == WB_KERNELS_AUTO && seconds > LEAST_COMPILE_SECONDS + compile_seconds(needs) / 8)
        plan->use.watched = true;
    wingbeat_log(WINGBEAT_LOG_PLAN, "kernels compiled: %d, in %.1f ms", count, 1e3 * seconds);
    return WINGBEAT_OK;
}

/* ---- Use ------------------------------------------------------------------------------------- */

/* A failure is left for the launch to report. */
static bool is_captured(wb_device *device, wingbeat_stream stream) {
    wb_stream_identity identity;
    return device->backend->streams->identify(device, stream, false, &identity) == WINGBEAT_OK &&
           identity.graph;
}

static void report_little_use(wb_gpu_plan *plan) {
    if (!plan->use.reported && !plan->use.interprets)
        wb_churn_note(size_of(plan));
    plan->use.reported = true;
}

/* It is tried once. Launches in flight go on with the bytecode, which stays until the plan goes. */
static void compile_late(wb_gpu_plan *plan, const char *reason) {
    wingbeat_log(WINGBEAT_LOG_PLAN, "an interpreted plan is compiled, since %s", reason);
    if (wb_gpu_plan_compile(plan) == WINGBEAT_OK)
        plan->use.interprets = false;
    else
        wingbeat_log(WINGBEAT_LOG_PLAN, "it stays interpreted: %s", wingbeat_last_error());
}

void wb_note_execution(wb_gpu_plan *plan, wingbeat_stream stream) {
    wb_plan_use *use = &plan->use;
    const bool captured = is_captured(&plan->gpu->device, stream);
    wb_lock(&use->lock);
    if (use->watched && (captured || ++use->runs > INTERPRETED_RUNS)) {
        wb_churn_forget();
        if (use->interprets)
            compile_late(plan, captured ? "it is captured into a graph" : "it is run a third time");
        use->watched = false;
    } else if (use->watched) {
        report_little_use(plan);
    }
    wb_unlock(&use->lock);
}

void wb_note_release(wb_gpu_plan *plan) {
    wb_lock(&plan->use.lock);
    if (plan->use.watched)
        report_little_use(plan);
    wb_unlock(&plan->use.lock);
}
