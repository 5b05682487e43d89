/* From a problem to a route: the axes become steps, and the cheapest way to cut the steps into
 * segments is found by dynamic programming. By default that search is made for the problem's
 * anchor, and its result is then refitted. */
#include "base/arith.h"
#include "base/number.h"
#include "gpu/plan/algorithm.h"
#include "problem/r2r.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_STEPS (2 * WINGBEAT_MAX_RANK)
#define MOST_STEPS_IN_SEGMENT 7

/* With its counters and its padded rows, a work area stays under 64 MiB. */
static int64_t work_bytes(const wb_machine *machine) {
    return wb_min(54 << 20, 16 * machine->l2_bytes);
}

/* Where the data rests between segments: nowhere if the buffer is none. */
typedef struct rest {
    wb_array array;
    wb_nest nest;
    int64_t bytes, most_batch; /* of one chunk in the work area */
} rest;

typedef struct route_search {
    wb_search search;
    wb_problem anchor;
    int64_t most_batch; /* that the anchor stands for, or 0 */
    int count;
    wb_step steps[MOST_STEPS];
    wb_state states[MOST_STEPS + 1];
    wb_array input, output;
    wb_draft trial, candidate;
    /* The cheapest way to have done i steps ends in a segment that starts at starts[i]. */
    double seconds[MOST_STEPS + 1];
    int starts[MOST_STEPS + 1];
    wb_draft drafts[MOST_STEPS + 1];
    /* How the route that is kept was made: its rest, and each segment's last step and method. */
    wb_buffer between;
    int ends[WB_MAX_SEGMENTS];
    wb_method methods[WB_MAX_SEGMENTS];
} route_search;

/* ---- Steps ----------------------------------------------------------------------------------- */

/* An R2R transform is a real one, a real inverse or a complex one, between two maps. */
static wb_step r2r_step(const wb_axis *axis) {
    const wb_r2r_kind *kind = &wb_r2r_kinds[axis->r2r];
    return (wb_step){.flow = kind->backward ? WB_BACKWARD : WB_FORWARD,
                     .real = kind->family != WB_R2R_TYPE_4,
                     .n = wb_r2r_length(kind, axis->n)};
}

static void add_step(route_search *r, int axis, wb_flow flow, bool first, bool last, bool turns) {
    const wb_problem *problem = r->search.problem;
    const wb_axis *along = &problem->axes[axis];
    const bool real = wb_has_real_axis(problem->kind) && axis == problem->rank - 1;
    wb_step step =
        along->r2r ? r2r_step(along) : (wb_step){.flow = flow, .real = real, .n = along->n};
    step.axis = axis;
    step.first = first;
    step.last = last;
    step.turns = turns;

    wb_state *state = &r->states[r->count + 1];
    *state = r->states[r->count];
    state->extents[axis] = last ? along->out_count : real ? along->n / 2 + 1 : along->n;
    state->real = real ? flow != WB_FORWARD : state->real;
    r->steps[r->count++] = step;
}

/* A step transforms as many lines as the other axes have points at the time. So the axes that
 * shrink most go first, and those that grow most last: then lines of zeros, and lines that are
 * cropped, are never transformed. A filter comes back in the reverse order, and turns in its last
 * axis. */
static void order_axes(const wb_problem *problem, int *order) {
    const bool backward = problem->kind == WINGBEAT_C2R;
    double keys[WINGBEAT_MAX_RANK];
    for (int count = 0; count < problem->rank; count++) {
        const int i = backward ? count : problem->rank - 1 - count;
        const wb_axis *axis = &problem->axes[i];
        const int64_t out = wb_is_filter(problem->kind) ? -axis->out_count : axis->out_count;
        const bool real = wb_has_real_axis(problem->kind) && i == problem->rank - 1;
        const double key = !real      ? (double)(out - axis->in_count) / (double)axis->n
                           : backward ? INFINITY
                                      : -INFINITY;
        int at = count;
        for (; at > 0 && keys[at - 1] > key; at--) {
            keys[at] = keys[at - 1];
            order[at] = order[at - 1];
        }
        keys[at] = key;
        order[at] = i;
    }
}

static void list_steps(route_search *r) {
    const wb_problem *problem = r->search.problem;
    r->count = 0;
    r->states[0] = wb_first_state(problem);
    r->states[0].most_batch = r->most_batch;
    int order[WINGBEAT_MAX_RANK] = {0};
    order_axes(problem, order);
    const int last = problem->rank - 1;
    if (!wb_is_filter(problem->kind)) {
        for (int i = 0; i <= last; i++)
            add_step(r, order[i], problem->kind == WINGBEAT_C2R ? WB_BACKWARD : WB_FORWARD, true,
                     true, false);
        return;
    }
    /* An embedding takes the turn for itself, and then a filter goes there and back in two steps.
     */
    const bool round = wb_largest_factor(problem->axes[order[last]].n) <= WB_LARGEST_SMOOTH;
    for (int i = 0; i <= last - round; i++)
        add_step(r, order[i], WB_FORWARD, true, false, i == last);
    if (round)
        add_step(r, order[last], WB_ROUND, true, true, true);
    for (int i = last - round; i >= 0; i--)
        add_step(r, order[i], WB_BACKWARD, false, true, false);
}

static void describe_arrays(route_search *r) {
    const wb_problem *p = r->search.problem;
    r->input = (wb_array){WB_BUFFER_INPUT, p->input.precision, p->input.real,
                          p->split_input,  p->load_callback,   .of_caller = true};
    r->output = (wb_array){WB_BUFFER_OUTPUT, p->output.precision, p->output.real,
                           p->split_output,  p->store_callback,   .of_caller = true};
    for (int i = 0; i < wb_variable_count(p); i++) {
        r->input.strides[i] = wb_variable(p, i)->in;
        r->output.strides[i] = wb_variable(p, i)->out;
    }
}

static void take_up(route_search *r, const wb_problem *problem) {
    r->search.problem = problem;
    list_steps(r);
    describe_arrays(r);
}

/* ---- Segments -------------------------------------------------------------------------------- */

/* False if the data cannot rest in this buffer. */
static bool rest_in(const route_search *r, wb_buffer buffer, rest *between) {
    const wb_problem *problem = r->search.problem;
    *between = (rest){.most_batch = r->most_batch};
    if (buffer == WB_BUFFER_NONE)
        return true;
    wb_state state = wb_union_of_states(r->states + 1, r->count - 1);
    if (buffer == WB_BUFFER_WORK) {
        wb_cut_into_chunks(problem, &r->input, &r->output, (1U << problem->rank) - 1,
                           work_bytes(r->search.machine) / 2, 1, &state, &between->nest);
        between->most_batch = state.most_batch;
        between->bytes =
            wb_lay_out_scratch(problem, &r->input, &r->output, &state, buffer, &between->array);
        return true;
    }
    between->array = buffer == WB_BUFFER_OUTPUT ? r->output : r->input;
    between->array.of_caller = false;
    if (buffer == WB_BUFFER_OUTPUT)
        return wb_can_rest(problem, &state, &r->output, &r->states[r->count]);
    return (problem->input_is_scratch || problem->in_place) && !wb_input_may_overlap(problem) &&
           wb_can_rest(problem, &state, &r->input, &r->states[0]);
}

/* The steps from `start` to `end`, for one chunk of the rest. The job points into `states`. */
static wb_job job_of(const route_search *r, const rest *between, int start, int end,
                     wb_state *states) {
    const wb_machine *machine = r->search.machine;
    const wb_nest *nest = &between->nest;
    wb_job job = {r->steps + start,
                  states + start,
                  end - start,
                  start == 0 ? r->input : between->array,
                  end == r->count ? r->output : between->array,
                  .most_scratch_bytes =
                      work_bytes(machine) / (between->array.buffer == WB_BUFFER_WORK ? 2 : 1)};
    for (int s = 0; s <= r->count; s++) {
        states[s] = r->states[s];
        states[s].most_batch = between->most_batch;
        for (int l = 0; l < nest->count; l++) {
            job.chunked |= 1U << nest->loops[l].variable;
            states[s].extents[nest->loops[l].variable] = nest->loops[l].chunk;
        }
    }
    job.cached =
        (double)wb_state_bytes(r->search.problem, &r->states[0]) < wb_cached_bytes(machine);
    return job;
}

/* Without a rest for the data between segments, all the steps must be one. With it, not. */
static void cut_steps(route_search *r, const rest *between) {
    wb_state states[MOST_STEPS + 1];
    r->seconds[0] = 0;
    for (int end = 1; end <= r->count; end++) {
        r->seconds[end] = INFINITY;
        for (int start = (int)wb_max(0, end - MOST_STEPS_IN_SEGMENT); start < end; start++) {
            const bool all = start == 0 && end == r->count;
            if (all != !between->array.buffer || isinf(r->seconds[start]))
                continue;
            const wb_job job = job_of(r, between, start, end, states);
            wb_choose_segment(&r->search, &job, &r->candidate, &r->trial);
            if (r->seconds[start] + r->candidate.seconds < r->seconds[end]) {
                r->seconds[end] = r->seconds[start] + r->candidate.seconds;
                r->starts[end] = start;
                r->drafts[end] = r->candidate;
            }
        }
    }
}

/* Makes `route` of the segments in `r`, if they are faster than what it holds. */
static bool keep_if_faster(route_search *r, const rest *between, wb_route *route) {
    const double seconds = r->seconds[r->count] * (double)wb_chunk_count(&between->nest);
    if (!(seconds < route->seconds))
        return true;
    wb_route_free(route);
    *route = (wb_route){.nest = between->nest, .between_bytes = between->bytes, .seconds = seconds};
    r->between = between->array.buffer;
    for (int end = r->count; end > 0; end = r->starts[end]) {
        route->segment_count++;
        route->pass_count += r->drafts[end].segment.count;
    }
    if (!(route->passes = wb_allocate(route->pass_count, sizeof(wb_pass))))
        return false;
    int first = route->pass_count, at = route->segment_count;
    for (int end = r->count; end > 0; end = r->starts[end]) {
        wb_segment *segment = &route->segments[--at];
        *segment = r->drafts[end].segment;
        segment->first = first -= segment->count;
        memcpy(route->passes + first, r->drafts[end].passes,
               (size_t)segment->count * sizeof(wb_pass));
        r->ends[at] = end;
        r->methods[at] = r->drafts[end].method;
    }
    return true;
}

/* Between segments the data rests in the output, the input or, failing those, the work area.
 * False without memory. */
static bool find_route(route_search *r, wb_route *route) {
    const wb_problem *problem = r->search.problem;
    rest between;
    rest_in(r, WB_BUFFER_NONE, &between);
    cut_steps(r, &between);
    if (!keep_if_faster(r, &between, route))
        return false;
    /* One pass that fills the GPU is as good as any, unless more would leave out lines. */
    bool windowed = false;
    for (int i = 0; i < problem->rank; i++)
        windowed |= problem->axes[i].in_count < wb_input_length(problem, i) ||
                    problem->axes[i].out_count < wb_output_length(problem, i);
    const bool one_pass =
        route->pass_count == 1 && !r->search.random && !windowed &&
        wb_tile_count(route->passes, &route->passes->tile) >= r->search.machine->processors &&
        route->segments->blocks_per_processor[0] > 1;
    if (r->count == 1 || one_pass)
        return true;

    if (rest_in(r, WB_BUFFER_OUTPUT, &between) || rest_in(r, WB_BUFFER_INPUT, &between)) {
        cut_steps(r, &between);
        if (!isinf(r->seconds[r->count]))
            return keep_if_faster(r, &between, route);
    }
    rest_in(r, WB_BUFFER_WORK, &between);
    cut_steps(r, &between);
    return keep_if_faster(r, &between, route);
}

/* ---- Routes ---------------------------------------------------------------------------------- */

/* Padding may fill the tile's carve-out, and a little of it may even take the next one. */
static int room_for_tile(const wb_search *search, const wb_pass *pass, int blocks) {
    const int generous = pass->tile.shared_bytes / 8 * 9 + WB_BROADCAST_BYTES;
    const int carveout = wb_carveout(search->machine, blocks, generous);
    const int budget = wb_shared_budget(search->machine, carveout, blocks);
    return (int)wb_min(budget, wb_most_shared_bytes(search)) - WB_BROADCAST_BYTES;
}

/* False without memory. If there is no route, its seconds are infinite. */
static bool search_route(route_search *r, const wb_problem *problem, wb_route *route) {
    route->seconds = INFINITY;
    take_up(r, problem);
    if (!find_route(r, route))
        return false;
    for (const wb_segment *s = route->segments; s < route->segments + route->segment_count; s++)
        for (int i = 0; i < s->count; i++) {
            wb_pass *pass = &route->passes[s->first + i];
            wb_lay_out_tile(r->search.machine, pass,
                            room_for_tile(&r->search, pass, s->blocks_per_processor[i]));
            wb_choose_tiling(&r->search, s, i, r->most_batch > 0, pass);
        }
    return true;
}

/* Turns the anchor's route into one for `problem`. False, and the route is spoilt, if it cannot. */
static bool refit(route_search *r, const wb_problem *problem, wb_route *route) {
    wb_state states[MOST_STEPS + 1];
    rest between;
    take_up(r, problem);
    if (isinf(route->seconds) || !rest_in(r, r->between, &between))
        return false;
    double seconds = 0;
    for (int i = 0; i < route->segment_count; i++) {
        wb_segment *segment = &route->segments[i];
        const wb_job job = job_of(r, &between, i ? r->ends[i - 1] : 0, r->ends[i], states);
        seconds += wb_refit_segment(&r->search, &job, &r->methods[i], segment,
                                    route->passes + segment->first, &r->trial);
    }
    route->nest = between.nest;
    route->between_bytes = between.bytes;
    route->seconds = seconds * (double)wb_chunk_count(&route->nest);
    return !isinf(seconds);
}

/* False without memory. */
static bool plan(route_search *r, const wb_problem *problem, bool anchored, wb_route *route) {
    if (anchored && wb_find_anchor(problem, r->search.machine, &r->anchor, &r->most_batch)) {
        if (!search_route(r, &r->anchor, route))
            return false;
        if (refit(r, problem, route))
            return true;
        wb_route_free(route);
        route->pass_count = route->segment_count = 0;
        r->most_batch = 0;
    }
    return search_route(r, problem, route);
}

static wingbeat_status size_up(wb_route *route) {
    if (isinf(route->seconds))
        return wb_fail(WINGBEAT_ERROR_SIZE, "shape is too long for this GPU's shared memory");
    for (const wb_segment *s = route->segments; s < route->segments + route->segment_count; s++) {
        route->scratch_bytes = wb_max(route->scratch_bytes, s->scratch_bytes * wb_max(s->slots, 1));
        if (s->fused)
            route->counter_bytes =
                (int64_t)(WB_MAX_GROUPS + WB_HEADER_LINES) * WB_COUNTER_LINE_BYTES;
    }
    for (const wb_pass *pass = route->passes; pass < route->passes + route->pass_count; pass++)
        if (wb_tile_count(pass, &pass->tile) > INT32_MAX)
            return wb_fail(WINGBEAT_ERROR_SIZE, "batch_shape is too large for one GPU");
    return WINGBEAT_OK;
}

wingbeat_status wb_route_plan(const wb_problem *problem, const wb_machine *machine,
                              const struct wb_algorithm *const *algorithms, uint64_t seed,
                              wb_route *route) {
    *route = (wb_route){0};
    route_search *r = wb_allocate(1, sizeof *r);
    if (r)
        r->search =
            (wb_search){problem, machine, algorithms, seed % WB_UNDISTURBED * 0x9e3779b97f4a7c15U};
    const wingbeat_status status =
        r && plan(r, problem, seed == 0 || seed >= WB_ANCHORED, route)
            ? size_up(route)
            : wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room to plan");
    free(r);
    if (status != WINGBEAT_OK)
        wb_route_free(route);
    return status;
}

void wb_route_free(wb_route *route) {
    free(route->passes);
    route->passes = NULL;
}
