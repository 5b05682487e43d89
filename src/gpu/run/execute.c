/* Runs a plan: walks its chunks, fills in each kernel's arguments, and queues it. */
#include "base/arith.h"
#include "gpu/run/plan.h"

#include <string.h>

/* The part of each variable that is being worked on. */
typedef struct chunk {
    int64_t origins[WB_MAX_VARIABLES], counts[WB_MAX_VARIABLES];
} chunk;

typedef struct run {
    const wb_gpu_plan *plan;
    const wb_placement *placement;
    const wb_call *call;
    chunk outer, inner; /* of the route's nest, and within that, of a segment's */
    int64_t first_group, groups;
    bool interprets;     /* whichever launches have bytecode */
    bool followed;       /* by another launch of this execution, for certain */
    bool follows_kernel; /* the stream's last entry is a kernel of this execution */
} run;

/* Narrows `whole` to chunk number `number` of a nest. False if nothing is left. */
static bool enter(const wb_nest *nest, int64_t number, const chunk *whole, chunk *part) {
    memset(part->origins, 0, sizeof part->origins);
    memcpy(part->counts, whole->counts, sizeof part->counts);
    for (const struct wb_chunked *loop = nest->loops; loop < nest->loops + nest->count; loop++) {
        const int64_t chunks = wb_ceil_div(loop->n, loop->chunk);
        const int64_t origin = part->origins[loop->variable] = number % chunks * loop->chunk;
        const int64_t end = wb_min(loop->n, whole->counts[loop->variable]);
        part->counts[loop->variable] = wb_min(loop->chunk, end - origin);
        if (part->counts[loop->variable] <= 0)
            return false;
        number /= chunks;
    }
    return true;
}

/* ---- Arguments ------------------------------------------------------------------------------- */

static uint64_t address_of(const run *r, wb_buffer buffer) {
    const wb_route *route = &r->placement->route;
    const uint64_t between = (uintptr_t)r->call->work + (uint64_t)route->counter_bytes;
    switch (buffer) {
    case WB_BUFFER_INPUT: return (uintptr_t)r->call->in;
    case WB_BUFFER_OUTPUT: return (uintptr_t)r->call->out;
    case WB_BUFFER_WORK: return between;
    default: return between + (uint64_t)route->between_bytes;
    }
}

/* The work area holds one chunk of the route's nest, and scratch one of a segment's. */
static int64_t offset_of(const run *r, const wb_pass *pass, int array) {
    const wb_problem *problem = &r->placement->problem;
    const bool whole = array >= WB_SAMPLES || pass->ports[array].array.buffer != WB_BUFFER_WORK;
    int64_t offset = 0;
    for (int i = 0; !wb_is_scratch(pass, array) && i < wb_variable_count(problem); i++)
        offset += wb_variable_stride(problem, pass, array, i) *
                  (r->inner.origins[i] + (whole ? r->outer.origins[i] : 0));
    return offset;
}

static uint64_t start_of(const run *r, const wb_pass *pass, int array) {
    const wb_frames *frames = &r->placement->problem.frames;
    int64_t offset = offset_of(r, pass, array);
    if (array >= WB_FIRST_OPERAND)
        return (uintptr_t)r->call->operands[array - WB_FIRST_OPERAND] +
               (uint64_t)(offset * pass->bytes[array]);
    if (array == WB_SAMPLES)
        return (uint64_t)(offset + frames->start);
    const wb_array *own = &pass->ports[array].array;
    if (array == WB_SOURCE && own->of_caller)
        offset += frames->start * frames->stride;
    return own->callback ? (uint64_t)offset
                         : address_of(r, own->buffer) + (uint64_t)(offset * wb_element_bytes(own));
}

static uint64_t real_bits(const run *r, double value) {
    uint64_t bits = 0;
    const float narrow = (float)value;
    if (r->placement->problem.precision == WINGBEAT_F64)
        memcpy(&bits, &value, sizeof value);
    else
        memcpy(&bits, &narrow, sizeof narrow);
    return bits;
}

static uint64_t value_of(const run *r, const wb_argument *argument) {
    const wb_call *call = r->call;
    const wb_pass *pass = &r->placement->route.passes[argument->pass];
    const wb_array *array = &pass->ports[argument->array == WB_TARGET].array;
    switch (argument->kind) {
    case WB_ARGUMENT_CONSTANT: break;
    case WB_ARGUMENT_TABLE: return (uintptr_t)(r->plan->tables + argument->value);
    case WB_ARGUMENT_START: return start_of(r, pass, argument->array);
    case WB_ARGUMENT_IMAGINARY:
        return (uintptr_t)(array->buffer == WB_BUFFER_INPUT ? call->in_imaginary
                                                            : call->out_imaginary) -
               address_of(r, array->buffer);
    case WB_ARGUMENT_BUFFER: return address_of(r, array->buffer);
    case WB_ARGUMENT_INFO: return (uintptr_t)r->plan->infos[argument->array];
    case WB_ARGUMENT_HAS_SHARED: return call->callback_shared_bytes;
    case WB_ARGUMENT_SIGN:
        return real_bits(r,
                         (argument->array == WB_SOURCE ? call->inverse : call->conjugate) ? -1 : 1);
    case WB_ARGUMENT_SCALE: return real_bits(r, call->scale);
    case WB_ARGUMENT_SIGNED_SCALE: return real_bits(r, call->inverse ? -call->scale : call->scale);
    case WB_ARGUMENT_SCALAR: return real_bits(r, call->scalars[argument->value]);
    case WB_ARGUMENT_FOLLOWED: return r->followed;
    case WB_ARGUMENT_LIMIT: return (uint64_t)r->inner.counts[argument->value];
    case WB_ARGUMENT_COUNTERS: return (uintptr_t)call->work;
    case WB_ARGUMENT_FIRST_GROUP: return (uint64_t)r->first_group;
    case WB_ARGUMENT_GROUPS: return (uint64_t)r->groups;
    }
    return (uint64_t)argument->value;
}

/* ---- Launches -------------------------------------------------------------------------------- */

static const wb_kernel_calls *calls_of(const run *r) {
    return wb_kernels_of(r->plan->gpu->device.backend);
}

static wingbeat_status interpret(run *r, const wb_launch *l, int64_t blocks, uint64_t *arguments) {
    memset(arguments + l->argument_count, 0,
           (size_t)(WB_BYTECODE_ARGUMENT - l->argument_count) * sizeof *arguments);
    arguments[WB_BYTECODE_ARGUMENT] = (uintptr_t)(r->plan->tables + l->bytecode);
    const wb_grid grid = {(unsigned)blocks, (unsigned)l->threads, (unsigned)l->shared_bytes,
                          .cluster = (unsigned)l->cluster};
    r->follows_kernel = false; /* that lets the next one start early */
    return calls_of(r)->launch(r->plan->gpu, r->plan->interpreter->module, grid, arguments,
                               WB_BYTECODE_ARGUMENT + 1, r->call->stream);
}

static wingbeat_status launch(run *r, int pass, int64_t blocks, bool fused) {
    const wb_launch *l = &r->placement->launches[pass];
    uint64_t arguments[WB_MAX_ARGUMENTS];
    for (int i = 0; i < l->argument_count; i++)
        arguments[i] = value_of(r, &l->arguments[i]);
    if (r->interprets && l->has_bytecode)
        return interpret(r, l, blocks, arguments);
    const int64_t shared = l->shared_bytes + (int64_t)r->call->callback_shared_bytes;
    const wb_grid grid = {
        (unsigned)blocks, (unsigned)l->threads, (unsigned)wb_max(shared, l->least_shared_bytes),
        .early = r->follows_kernel && !fused && r->plan->gpu->machine.early_launch};
    r->follows_kernel = true;
    return calls_of(r)->launch(r->plan->gpu, l->kernel->module, grid, arguments, l->argument_count,
                               r->call->stream);
}

static wingbeat_status run_fused(run *r, const wb_segment *segment) {
    const int64_t chunks = wb_chunk_count(&segment->nest);
    const int64_t most = wb_ceil_div(chunks, wb_ceil_div(chunks, WB_MAX_GROUPS));
    wb_nest whole = segment->nest; /* the kernel finds its chunks itself */
    for (int l = 0; l < whole.count; l++)
        whole.loops[l].chunk = whole.loops[l].n;
    enter(&whole, 0, &r->outer, &r->inner);
    for (r->first_group = 0; r->first_group < chunks; r->first_group += most) {
        r->groups = wb_min(most, chunks - r->first_group);
        const size_t words = (size_t)(WB_HEADER_LINES + r->groups) * WB_COUNTER_LINE_BYTES / 4;
        WB_TRY(calls_of(r)->clear(r->plan->gpu, r->call->work, words, r->call->stream));
        WB_TRY(launch(r, segment->first, wb_fused_blocks(&r->placement->route, segment, r->groups),
                      true));
    }
    return WINGBEAT_OK;
}

static wingbeat_status run_passes(run *r, const wb_segment *segment) {
    const wb_pass *passes = r->placement->route.passes;
    for (int64_t c = 0; c < wb_chunk_count(&segment->nest); c++) {
        if (!enter(&segment->nest, c, &r->outer, &r->inner))
            continue;
        for (int i = segment->first; i < segment->first + segment->count; i++) {
            r->followed = i < r->placement->route.pass_count - 1;
            WB_TRY(launch(r, i, wb_tile_count(&passes[i], &passes[i].tile), false));
        }
    }
    return WINGBEAT_OK;
}

wingbeat_status wb_gpu_execute(const wb_gpu_plan *plan, const wb_call *call) {
    run r = {plan, &plan->placements[call->in == call->out], .call = call,
             .interprets = plan->use.interprets};
    const wb_route *route = &r.placement->route;
    chunk whole;
    for (int i = 0; i < WB_MAX_VARIABLES; i++)
        whole.counts[i] = INT64_MAX;
    for (int64_t c = 0; c < wb_chunk_count(&route->nest); c++) {
        enter(&route->nest, c, &whole, &r.outer);
        for (const wb_segment *s = route->segments; s < route->segments + route->segment_count; s++)
            WB_TRY(s->fused ? run_fused(&r, s) : run_passes(&r, s));
    }
    return WINGBEAT_OK;
}
