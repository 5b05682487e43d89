/* From a problem to a route: the axes become steps, and the cheapest way to cut the steps into
 * segments is found by dynamic programming. */
#include "base/arith.h"
#include "base/number.h"
#include "gpu/plan/search.h"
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

typedef struct route_search {
    wb_search search;
    int count;
    wb_step steps[MOST_STEPS];
    wb_state states[MOST_STEPS + 1];
    wb_array input, output;
    wb_draft trial, candidate;
    /* The cheapest way to have done i steps ends in a segment that starts at starts[i]. */
    double seconds[MOST_STEPS + 1];
    int starts[MOST_STEPS + 1];
    wb_draft drafts[MOST_STEPS + 1];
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
    r->states[0] = (wb_state){.real = !wb_input_is_complex(problem->kind)};
    for (int i = 0; i < wb_variable_count(problem); i++)
        r->states[0].extents[i] = wb_variable(problem, i)->in_count;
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

/* ---- Segments -------------------------------------------------------------------------------- */

/* Makes `route` of the segments in `r`, if they are faster than what it holds. */
static bool keep_if_faster(const route_search *r, const wb_nest *nest, int64_t between_bytes,
                           wb_route *route) {
    const double seconds = r->seconds[r->count] * (double)wb_chunk_count(nest);
    if (!(seconds < route->seconds))
        return true;
    wb_route_free(route);
    *route = (wb_route){.nest = *nest, .between_bytes = between_bytes, .seconds = seconds};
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
    }
    return true;
}

/* Without an array for the data between segments, all the steps must be one. With it, not. */
static void cut_steps(route_search *r, const wb_array *between, const wb_nest *nest) {
    wb_state states[MOST_STEPS + 1];
    wb_job job = {.most_scratch_bytes = work_bytes(r->search.machine) /
                                        (between && between->buffer == WB_BUFFER_WORK ? 2 : 1)};
    memcpy(states, r->states, sizeof states);
    for (int l = 0; l < nest->count; l++) {
        job.chunked |= 1U << nest->loops[l].variable;
        for (int s = 0; s <= r->count; s++)
            states[s].extents[nest->loops[l].variable] = nest->loops[l].chunk;
    }
    job.cached = (double)wb_state_bytes(r->search.problem, &r->states[0]) <
                 r->search.machine->model.l2_fits * (double)r->search.machine->l2_bytes;
    r->seconds[0] = 0;
    for (int end = 1; end <= r->count; end++) {
        r->seconds[end] = INFINITY;
        for (int start = (int)wb_max(0, end - MOST_STEPS_IN_SEGMENT); start < end; start++) {
            const bool all = start == 0 && end == r->count;
            if (all != !between || isinf(r->seconds[start]))
                continue;
            job.steps = r->steps + start;
            job.states = states + start;
            job.count = end - start;
            job.source = start == 0 ? r->input : *between;
            job.target = end == r->count ? r->output : *between;
            wb_choose_segment(&r->search, &job, &r->candidate, &r->trial);
            if (r->seconds[start] + r->candidate.seconds < r->seconds[end]) {
                r->seconds[end] = r->seconds[start] + r->candidate.seconds;
                r->starts[end] = start;
                r->drafts[end] = r->candidate;
            }
        }
    }
}

/* Between segments the data rests in the output, the input or, failing those, the work area.
 * False without memory. */
static bool find_route(route_search *r, wb_route *route) {
    const wb_problem *problem = r->search.problem;
    wb_nest nest = {0};
    cut_steps(r, NULL, &nest);
    if (!keep_if_faster(r, &nest, 0, route))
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

    wb_state state = wb_union_of_states(r->states + 1, r->count - 1);
    const bool in_output = wb_can_rest(problem, &state, &r->output, &r->states[r->count]);
    const bool in_input = (problem->input_is_scratch || problem->in_place) &&
                          !wb_input_may_overlap(problem) &&
                          wb_can_rest(problem, &state, &r->input, &r->states[0]);
    wb_array between = in_output ? r->output : r->input;
    between.of_caller = false;
    if (in_output || in_input) {
        cut_steps(r, &between, &nest);
        if (!isinf(r->seconds[r->count]))
            return keep_if_faster(r, &nest, 0, route);
    }
    wb_cut_into_chunks(problem, &r->input, &r->output, (1U << problem->rank) - 1,
                       work_bytes(r->search.machine) / 2, 1, &state, &nest);
    const int64_t bytes =
        wb_lay_out_scratch(problem, &r->input, &r->output, &state, WB_BUFFER_WORK, &between);
    cut_steps(r, &between, &nest);
    return keep_if_faster(r, &nest, bytes, route);
}

/* Padding may fill the tile's carve-out, and a little of it may even take the next one. */
static int room_for_tile(const wb_search *search, const wb_pass *pass, int blocks) {
    const int generous = pass->tile.shared_bytes / 8 * 9 + WB_BROADCAST_BYTES;
    const int carveout = wb_carveout(search->machine, blocks, generous);
    const int budget = wb_shared_budget(search->machine, carveout, blocks);
    return (int)wb_min(budget, wb_most_shared_bytes(search)) - WB_BROADCAST_BYTES;
}

static wingbeat_status finish(const wb_search *search, wb_route *route) {
    if (isinf(route->seconds))
        return wb_fail(WINGBEAT_ERROR_SIZE, "shape is too long for this GPU's shared memory");
    for (int s = 0; s < route->segment_count; s++) {
        const wb_segment *segment = &route->segments[s];
        route->scratch_bytes =
            wb_max(route->scratch_bytes, segment->scratch_bytes * wb_max(segment->slots, 1));
        if (segment->fused)
            route->counter_bytes =
                (int64_t)(WB_MAX_GROUPS + WB_HEADER_LINES) * WB_COUNTER_LINE_BYTES;
        for (int i = 0; i < segment->count; i++) {
            wb_pass *pass = &route->passes[segment->first + i];
            if (wb_tile_count(pass, &pass->tile) > INT32_MAX)
                return wb_fail(WINGBEAT_ERROR_SIZE, "batch_shape is too large for one GPU");
            wb_lay_out_tile(search->machine, pass,
                            room_for_tile(search, pass, segment->blocks_per_processor[i]));
        }
    }
    return WINGBEAT_OK;
}

wingbeat_status wb_route_plan(const wb_problem *problem, const wb_machine *machine,
                              const struct wb_algorithm *const *algorithms, uint64_t seed,
                              wb_route *route) {
    *route = (wb_route){.seconds = INFINITY};
    route_search *r = wb_allocate(1, sizeof *r);
    bool enough_memory = r != NULL;
    if (r) {
        r->search = (wb_search){problem, machine, algorithms, seed * 0x9e3779b97f4a7c15U};
        list_steps(r);
        describe_arrays(r);
        enough_memory = find_route(r, route);
    }
    const wingbeat_status status =
        enough_memory ? finish(&r->search, route)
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
