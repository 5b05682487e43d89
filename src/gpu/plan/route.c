/* From a problem to a route: the axes become steps, and the cheapest way to cut the steps into
 * segments is found by dynamic programming. */
#include "base/arith.h"
#include "base/number.h"
#include "gpu/plan/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_STEPS (2 * WINGBEAT_MAX_RANK)
#define MOST_STEPS_IN_SEGMENT 7

/* With its counters and its padded rows, a work area stays under 64 MiB. */
static int64_t work_bytes(const wb_machine *machine) {
    return wb_min(54 << 20, 16 * machine->l2_bytes);
}

typedef struct journey {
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
} journey;

/* ---- Steps ----------------------------------------------------------------------------------- */

/* An R2R transform is a real one, a real inverse or a complex one, between two maps. */
static wb_step r2r_step(const wb_axis *axis) {
    wb_step step = {.flow = WB_FORWARD, .real = true, .n = axis->n};
    switch (axis->r2r) {
    case WINGBEAT_DCT1: step.n = 2 * axis->n - 2; break;
    case WINGBEAT_DST1: step.n = 2 * axis->n + 2; break;
    case WINGBEAT_DCT3:
    case WINGBEAT_DST3:
    case WINGBEAT_HC2R: step.flow = WB_BACKWARD; break;
    case WINGBEAT_DCT4:
    case WINGBEAT_DST4: step.real = false; break;
    default: break;
    }
    return step;
}

static void add_step(journey *j, int axis, wb_flow flow, bool first, bool last) {
    const wb_problem *problem = j->search.problem;
    const wb_axis *along = &problem->axes[axis];
    const bool real = wb_has_real_axis(problem->kind) && axis == problem->rank - 1;
    wb_step step =
        along->r2r ? r2r_step(along) : (wb_step){.flow = flow, .real = real, .n = along->n};
    step.axis = axis;
    step.first = first;
    step.last = last;
    step.product = wb_is_filter(problem->kind) && axis == 0 && flow != WB_BACKWARD;

    wb_state *state = &j->states[j->count + 1];
    *state = j->states[j->count];
    state->extents[axis] = last ? along->out_count : real ? along->n / 2 + 1 : along->n;
    state->real = real ? flow != WB_FORWARD : state->real;
    j->steps[j->count++] = step;
}

static void list_steps(journey *j) {
    const wb_problem *problem = j->search.problem;
    j->count = 0;
    j->states[0] = (wb_state){.real = !wb_input_is_complex(problem->kind)};
    for (int i = 0; i < wb_variable_count(problem); i++)
        j->states[0].extents[i] = wb_variable(problem, i)->in_count;
    const bool filter = wb_is_filter(problem->kind);
    /* A chirp takes the turn for itself, and then a filter goes there and back in two steps. */
    const bool turns = filter && wb_largest_factor(problem->axes[0].n) <= WB_LARGEST_SMOOTH;
    for (int i = problem->rank - 1; problem->kind != WINGBEAT_C2R && i >= turns; i--)
        add_step(j, i, WB_FORWARD, true, !filter);
    if (turns)
        add_step(j, 0, WB_ROUND, true, true);
    for (int i = turns; (filter || problem->kind == WINGBEAT_C2R) && i < problem->rank; i++)
        add_step(j, i, WB_BACKWARD, !filter, true);
}

static void describe_arrays(journey *j) {
    const wb_problem *p = j->search.problem;
    j->input = (wb_array){WB_BUFFER_INPUT, p->input.precision, p->input.real,
                          p->split_input,  p->load_callback,   .of_caller = true};
    j->output = (wb_array){WB_BUFFER_OUTPUT, p->output.precision, p->output.real,
                           p->split_output,  p->store_callback,   .of_caller = true};
    for (int i = 0; i < wb_variable_count(p); i++) {
        j->input.strides[i] = wb_variable(p, i)->in;
        j->output.strides[i] = wb_variable(p, i)->out;
    }
}

/* ---- Segments -------------------------------------------------------------------------------- */

/* Makes `route` of the segments in `j`, if they are faster than what it holds. */
static bool keep_if_faster(const journey *j, const wb_nest *nest, int64_t home_bytes,
                           wb_route *route) {
    const double seconds = j->seconds[j->count] * (double)wb_chunk_count(nest);
    if (!(seconds < route->seconds))
        return true;
    wb_route_free(route);
    *route = (wb_route){.nest = *nest, .home_bytes = home_bytes, .seconds = seconds};
    for (int end = j->count; end > 0; end = j->starts[end]) {
        route->segment_count++;
        route->pass_count += j->drafts[end].segment.count;
    }
    if (!(route->passes = calloc((size_t)wb_max(route->pass_count, 1), sizeof(wb_pass))))
        return false;
    int first = route->pass_count, at = route->segment_count;
    for (int end = j->count; end > 0; end = j->starts[end]) {
        wb_segment *segment = &route->segments[--at];
        *segment = j->drafts[end].segment;
        segment->first = first -= segment->count;
        memcpy(route->passes + first, j->drafts[end].passes,
               (size_t)segment->count * sizeof(wb_pass));
    }
    return true;
}

/* Without a home, all the steps must be one segment. With one, they must not. */
static void cut_steps(journey *j, const wb_array *home, const wb_nest *nest) {
    wb_state states[MOST_STEPS + 1];
    wb_job job = {.most_temp_bytes = work_bytes(j->search.machine) /
                                     (home && home->buffer == WB_BUFFER_HOME ? 2 : 1)};
    memcpy(states, j->states, sizeof states);
    for (int l = 0; l < nest->count; l++) {
        job.chunked |= 1U << nest->loops[l].variable;
        for (int s = 0; s <= j->count; s++)
            states[s].extents[nest->loops[l].variable] = nest->loops[l].chunk;
    }
    job.cached = (double)wb_state_bytes(j->search.problem, &j->states[0]) <
                 j->search.model->l2_fits * (double)j->search.machine->l2_bytes;
    j->seconds[0] = 0;
    for (int end = 1; end <= j->count; end++) {
        j->seconds[end] = INFINITY;
        for (int start = (int)wb_max(0, end - MOST_STEPS_IN_SEGMENT); start < end; start++) {
            const bool all = start == 0 && end == j->count;
            if (all != !home || isinf(j->seconds[start]))
                continue;
            job.steps = j->steps + start;
            job.states = states + start;
            job.count = end - start;
            job.source = start == 0 ? j->input : *home;
            job.target = end == j->count ? j->output : *home;
            wb_choose_segment(&j->search, &job, &j->candidate, &j->trial);
            if (j->seconds[start] + j->candidate.seconds < j->seconds[end]) {
                j->seconds[end] = j->seconds[start] + j->candidate.seconds;
                j->starts[end] = start;
                j->drafts[end] = j->candidate;
            }
        }
    }
}

/* Between segments the data is at home: in the output, the input or, failing those, the work area.
 * False without memory. */
static bool find_route(journey *j, wb_route *route) {
    const wb_problem *problem = j->search.problem;
    wb_nest nest = {0};
    cut_steps(j, NULL, &nest);
    if (!keep_if_faster(j, &nest, 0, route))
        return false;
    const bool one_pass =
        route->pass_count == 1 && !j->search.random &&
        wb_tile_count(route->passes, &route->passes->tile) >= j->search.machine->processors &&
        route->segments->blocks_per_processor[0] > 1;
    if (j->count == 1 || one_pass)
        return true;

    wb_state state = wb_union_of_states(j->states + 1, j->count - 1);
    const bool in_output = wb_can_rest(problem, &state, &j->output, &j->states[j->count]);
    const bool in_input = (problem->input_is_scratch || problem->in_place) &&
                          !wb_input_may_overlap(problem) &&
                          wb_can_rest(problem, &state, &j->input, &j->states[0]);
    wb_array home = in_output ? j->output : j->input;
    home.of_caller = false;
    if (in_output || in_input) {
        cut_steps(j, &home, &nest);
        if (!isinf(j->seconds[j->count]))
            return keep_if_faster(j, &nest, 0, route);
    }
    wb_cut_into_chunks(problem, &j->input, &j->output, (1U << problem->rank) - 1,
                       work_bytes(j->search.machine) / 2, 1, &state, &nest);
    const int64_t bytes =
        wb_lay_out_scratch(problem, &j->input, &j->output, &state, WB_BUFFER_HOME, &home);
    cut_steps(j, &home, &nest);
    return keep_if_faster(j, &nest, bytes, route);
}

/* Padding may fill the tile's carve-out, and a little of it may even take the next one. */
static int room_for_tile(const wb_search *search, const wb_pass *pass, int blocks) {
    const int generous = pass->tile.shared_bytes / 8 * 9 + WB_TICKET_BYTES;
    const int carveout = wb_carveout(search->machine, blocks, generous);
    const int budget = wb_shared_budget(search->machine, carveout, blocks);
    return (int)wb_min(budget, wb_most_shared_bytes(search)) - WB_TICKET_BYTES;
}

static wingbeat_status finish(const wb_search *search, wb_route *route) {
    if (isinf(route->seconds))
        return wb_fail(WINGBEAT_ERROR_SIZE, "shape is too long for this GPU's shared memory");
    for (int s = 0; s < route->segment_count; s++) {
        const wb_segment *segment = &route->segments[s];
        route->temp_bytes =
            wb_max(route->temp_bytes, segment->temp_bytes * wb_max(segment->slots, 1));
        if (segment->fused)
            route->counter_bytes =
                (int64_t)(WB_MAX_GROUPS + WB_HEADER_LINES) * WB_COUNTER_LINE_BYTES;
        for (int i = 0; i < segment->count; i++) {
            wb_pass *pass = &route->passes[segment->first + i];
            if (wb_tile_count(pass, &pass->tile) > INT32_MAX)
                return wb_fail(WINGBEAT_ERROR_SIZE, "batch_shape is too large for one GPU");
            wb_lay_out_tile(pass, room_for_tile(search, pass, segment->blocks_per_processor[i]));
        }
    }
    return WINGBEAT_OK;
}

wingbeat_status wb_route_plan(const wb_problem *problem, const wb_machine *machine, uint64_t seed,
                              wb_route *route) {
    *route = (wb_route){.seconds = INFINITY};
    if (wb_is_fused(problem))
        return wb_fail(WINGBEAT_ERROR_UNSUPPORTED, "a GPU has no programs, frames or types yet");
    journey *j = malloc(sizeof *j);
    bool enough_memory = j != NULL;
    if (j) {
        j->search = (wb_search){problem, machine, &wb_default_model, seed * 0x9e3779b97f4a7c15U};
        list_steps(j);
        describe_arrays(j);
        enough_memory = find_route(j, route);
    }
    const wingbeat_status status =
        enough_memory ? finish(&j->search, route)
                      : wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room to plan");
    free(j);
    if (status != WINGBEAT_OK)
        wb_route_free(route);
    return status;
}

void wb_route_free(wb_route *route) {
    free(route->passes);
    route->passes = NULL;
}
