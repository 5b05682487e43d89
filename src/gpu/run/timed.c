/* Patient planning. The cost model is fitted to one GPU, so on another it ranks the best few routes
 * less well than a stopwatch does.
 *
 * Disturbed searches find many routes, the model keeps the cheapest of them, and those run on
 * arrays of our own, on a stream of our own. Timing only ever improves a plan, so whatever stops it
 * leaves the model's route. */
#include "base/arith.h"
#include "base/log.h"
#include "gpu/algorithms/list.h"
#include "gpu/plan/cost.h"
#include "gpu/run/plan.h"
#include "problem/footprint.h"

#define SEARCHES 40
#define RIVALS 6
#define ROUNDS 3
#define SECONDS_A_ROUND 2e-3
#define LEAST_GAIN 1.015 /* about what two timings of one route differ by */

/* ---- Candidates ------------------------------------------------------------------------------ */

typedef struct candidate {
    uint64_t seed;
    double seconds; /* by the model */
} candidate;

/* The model's own route, and then its cheapest rivals. Routes of one price are taken to be one. */
static int list_candidates(const wb_problem *problem, const wb_machine *machine, int64_t work_bytes,
                           candidate list[RIVALS + 2]) {
    int count = 0;
    for (uint64_t search = 0; search <= SEARCHES; search++) {
        const uint64_t seed = search < SEARCHES ? search : WB_UNDISTURBED;
        wb_route route;
        if (wb_route_plan(problem, machine, wb_algorithms, seed, &route) != WINGBEAT_OK)
            break;
        const candidate next = {seed, wb_route_seconds(machine, &route)};
        bool wanted = wb_route_work_bytes(&route) <= work_bytes;
        wb_route_free(&route);
        for (int i = 0; i < count; i++)
            wanted = wanted && list[i].seconds != next.seconds;
        if (!wanted)
            continue;
        int at = count;
        for (; at > 1 && list[at - 1].seconds > next.seconds; at--)
            list[at] = list[at - 1];
        list[at] = next;
        count = (int)wb_min(count + 1, RIVALS + 1);
    }
    return count;
}

/* ---- Arrays ---------------------------------------------------------------------------------- */

enum { INPUT_IMAGINARY = WB_OPERAND_FOOTPRINTS + WINGBEAT_MAX_OPERANDS, OUTPUT_IMAGINARY, ARRAYS };

/* All of a call's arrays in one allocation: where each has its element 0, and the bytes in all. */
static int64_t lay_out(const wb_problem *problem, int64_t work_bytes, int64_t origins[ARRAYS]) {
    int64_t end = work_bytes;
    for (int array = 0; array < ARRAYS; array++) {
        const int which = array < INPUT_IMAGINARY ? array : array - INPUT_IMAGINARY;
        const bool split =
            which == WB_INPUT_FOOTPRINT ? problem->split_input : problem->split_output;
        const bool present = array < INPUT_IMAGINARY
                                 ? which < WB_OPERAND_FOOTPRINTS + problem->operand_count
                                 : split;
        wb_footprint own = {0}, other = {0};
        if (present)
            wb_footprint_of(problem, which, &own);
        if (present && problem->in_place && which == WB_INPUT_FOOTPRINT)
            wb_footprint_of(problem, WB_OUTPUT_FOOTPRINT, &other);
        if (problem->in_place && which == WB_OUTPUT_FOOTPRINT) {
            origins[array] = origins[array - 1];
            continue;
        }
        origins[array] = wb_round_up(end - wb_min(own.low, other.low), WB_WORK_ALIGNMENT);
        end = origins[array] + wb_max(own.high, other.high);
    }
    return wb_round_up(end, WB_WORK_ALIGNMENT);
}

/* ---- Timing ---------------------------------------------------------------------------------- */

/* The first round warms up, and tells how many calls fill the others. */
static wingbeat_status time_plan(const wb_gpu_plan *plan, const wb_call *call, double *seconds) {
    *seconds = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        const int calls = round == 0 ? 1 : 1 + (int)(SECONDS_A_ROUND / *seconds);
        const double start = wb_seconds();
        for (int i = 0; i < calls; i++)
            WB_TRY(wb_gpu_execute(plan, call));
        WB_TRY(wb_wait(&plan->gpu->device, call->stream));
        *seconds = wb_smaller(*seconds, (wb_seconds() - start) / calls);
    }
    return WINGBEAT_OK;
}

static wingbeat_status race(wb_gpu *gpu, const wb_request *request, const wb_call *call,
                            const candidate *list, int count, uint64_t *winner) {
    double best = INFINITY;
    for (const candidate *c = list; c < list + count; c++) {
        wb_gpu_plan *plan;
        double seconds;
        WB_TRY(wb_gpu_plan_build(request, gpu, (uint64_t[]){c->seed, c->seed}, &plan));
        const wingbeat_status status = time_plan(plan, call, &seconds);
        wb_gpu_plan_free(plan);
        WB_TRY(status);
        wingbeat_log(WINGBEAT_LOG_PLAN, "a route priced at %.1f us took %.1f us", 1e6 * c->seconds,
                     1e6 * seconds);
        if (seconds < best) {
            best = c == list ? seconds / LEAST_GAIN : seconds;
            *winner = c->seed;
        }
    }
    return WINGBEAT_OK;
}

static wingbeat_status time_placement(wb_gpu *gpu, const wb_problem *problem, int threads,
                                      int64_t work_bytes, wingbeat_stream stream, uint64_t *seed) {
    candidate list[RIVALS + 2];
    const int count = list_candidates(problem, &gpu->machine, work_bytes, list);
    if (count < 2)
        return WINGBEAT_OK;
    const wb_backend *backend = gpu->device.backend;
    int64_t origins[ARRAYS];
    const size_t bytes = (size_t)lay_out(problem, work_bytes, origins);
    char *memory;
    WB_TRY(backend->memory->allocate(&gpu->device, bytes, (void **)&memory));
    const void *operands[WINGBEAT_MAX_OPERANDS];
    for (int i = 0; i < WINGBEAT_MAX_OPERANDS; i++)
        operands[i] = memory + origins[WB_OPERAND_FOOTPRINTS + i];
    const wb_call call = {.in = memory + origins[WB_INPUT_FOOTPRINT],
                          .out = memory + origins[WB_OUTPUT_FOOTPRINT],
                          .work = memory,
                          .stream = stream,
                          .scale = 1,
                          .inverse = problem->kind == WINGBEAT_C2R,
                          .in_imaginary = memory + origins[INPUT_IMAGINARY],
                          .out_imaginary = memory + origins[OUTPUT_IMAGINARY],
                          .operands = operands,
                          .scalars = (const double[WINGBEAT_MAX_SCALARS]){0}};
    wb_request request = {.threads = threads};
    *(problem->in_place ? &request.in_place : &request.out_of_place) = problem;
    wingbeat_status status = wb_kernels_of(backend)->clear(gpu, memory, bytes / 4, stream);
    if (status == WINGBEAT_OK)
        status = race(gpu, &request, &call, list, count, seed);
    backend->memory->release(&gpu->device, memory);
    return status;
}

void wb_time_routes(const wb_request *request, wb_gpu *gpu, int64_t work_bytes, uint64_t seeds[2]) {
    const wb_stream_calls *streams = gpu->device.backend->streams;
    const wb_problem *problems[] = {request->out_of_place, request->in_place};
    wingbeat_stream stream;
    if (request->load || request->store || !streams->create ||
        streams->create(&gpu->device, &stream) != WINGBEAT_OK)
        return;
    for (int i = 0; i < 2; i++)
        if (problems[i] && time_placement(gpu, problems[i], request->threads, work_bytes, stream,
                                          &seeds[i]) != WINGBEAT_OK)
            seeds[i] = 0;
    streams->destroy(&gpu->device, stream);
}
