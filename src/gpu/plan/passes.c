/* From a job and a method to passes: their dims, strides and maps. */
#include "base/arith.h"
#include "gpu/plan/search.h"

#include <string.h>

#define LEAST_RUN 32 /* neighbouring points in a group of a fused launch */

typedef struct drafting {
    const wb_problem *problem;
    const wb_job *job;
    const wb_method *method;
    wb_draft *draft;
    unsigned axes;  /* those that the job transforms */
    wb_array inner; /* where data rests between the passes */
} drafting;

static unsigned axes_of(const wb_step *steps, int count) {
    unsigned axes = 0;
    for (int i = 0; i < count; i++)
        axes |= 1U << steps[i].axis;
    return axes;
}

static bool is_aliased(const drafting *d) {
    return d->problem->in_place && d->job->source.buffer == WB_BUFFER_INPUT &&
           d->job->target.buffer == WB_BUFFER_OUTPUT;
}

/* Whether blocks over these axes may each write the target while others still read the source. */
static bool is_safe(const drafting *d, unsigned axes) {
    return !is_aliased(d) || axes == (1U << d->problem->rank) - 1 || wb_lines_up(d->problem, axes);
}

/* Cuts the job into chunks and places the data between its passes, which `state` describes. */
static void place_inner(drafting *d, wb_state state, bool in_target) {
    const wb_job *job = d->job;
    wb_segment *segment = &d->draft->segment;
    const bool unbounded = in_target && d->method->chunk_bytes >= job->most_temp_bytes;
    if (!unbounded)
        wb_cut_into_chunks(d->problem, &job->source, &job->target, d->axes, d->method->chunk_bytes,
                           segment->fused ? LEAST_RUN : 1, &state, &segment->nest);
    d->inner = job->target;
    d->inner.of_caller = false;
    if (!in_target)
        segment->temp_bytes = wb_lay_out_scratch(d->problem, &job->source, &job->target, &state,
                                                 WB_BUFFER_TEMP, &d->inner);
}

/* ---- One pass -------------------------------------------------------------------------------- */

static wb_pass *start_pass(drafting *d, wb_flow flow, bool first, bool last) {
    const wb_job *job = d->job;
    wb_pass *pass = &d->draft->passes[d->draft->segment.count++];
    memset(pass, 0, offsetof(wb_pass, dims));
    pass->flow = flow;
    pass->wide = d->problem->precision == WINGBEAT_F64;
    pass->done = 1;
    const bool stays = job->cached || d->method->chunk_bytes < job->most_temp_bytes;
    pass->ports[WB_SOURCE] = (wb_port){first ? job->source : d->inner, .cached = stays};
    pass->ports[WB_TARGET] = (wb_port){last ? job->target : d->inner, .cached = stays};
    if (first)
        pass->ports[WB_SOURCE].cached = job->cached;
    if (last)
        pass->ports[WB_TARGET].cached = job->cached;
    return pass;
}

static void add_spectrum(const drafting *d, wb_pass *pass) {
    wb_array *array = &pass->ports[WB_SPECTRUM].array;
    *array = (wb_array){.buffer = WB_BUFFER_SPECTRUM, .precision = d->problem->precision};
    for (int i = 0; i < wb_variable_count(d->problem); i++)
        array->strides[i] = wb_variable(d->problem, i)->spectrum;
}

/* A stride that is an argument lets one kernel serve many plans, and both placements of a real
 * transform. A fused kernel is tied to the shape anyway, and is short of issue slots. */
static wb_dim *add_dim(const drafting *d, wb_pass *pass, int variable, int64_t n, int64_t weight) {
    wb_dim *dim = &pass->dims[pass->dim_count++];
    *dim = (wb_dim){.n = n, .variable = -1};
    for (int port = 0; port < WB_PORTS; port++) {
        const wb_array *array = &pass->ports[port].array;
        const int64_t stride = array->strides[variable];
        const bool tied = d->method->fused && variable < d->problem->rank && !array->real;
        dim->links[port] = (wb_link){stride, weight, .fixed = wb_abs(stride) <= 1 || tied};
    }
    return dim;
}

static bool continues(const wb_dim *inner, const wb_dim *outer) {
    bool joined = inner->variable < 0 && outer->variable < 0;
    for (int port = 0; port < WB_PORTS; port++)
        joined = joined && outer->links[port].stride == inner->links[port].stride * inner->n;
    return joined;
}

/* Adds the variables that the pass only loops over, and merges those that continue one another. */
static void add_looped_dims(const drafting *d, wb_pass *pass, unsigned axes,
                            const wb_state *state) {
    const wb_nest *nest = &d->draft->segment.nest;
    const int first = pass->dim_count;
    for (int i = 0; i < wb_variable_count(d->problem); i++) {
        int64_t n = state->extents[i];
        bool chunked = d->job->chunked >> i & 1;
        for (int l = 0; l < nest->count; l++)
            if (nest->loops[l].variable == i) {
                n = nest->loops[l].chunk;
                chunked = true;
            }
        if (n > 1 && !(axes >> i & 1))
            add_dim(d, pass, i, n, 0)->variable = chunked ? i : -1;
    }
    for (int a = first; a < pass->dim_count; a++)
        for (int b = first; b < pass->dim_count; b++)
            if (a != b && continues(&pass->dims[a], &pass->dims[b])) {
                pass->dims[a].n *= pass->dims[b].n;
                pass->dims[b] = pass->dims[--pass->dim_count];
                a = first - 1;
                break;
            }
}

static bool is_half_side(const wb_step *step, int port) {
    return step->real && step->flow == (port == WB_SOURCE ? WB_BACKWARD : WB_FORWARD);
}

static wb_chirp chirp_of(const wb_step *step, int64_t padded) {
    const int64_t n = step->n;
    return (wb_chirp){n, is_half_side(step, WB_SOURCE) ? n / 2 + 1 : n,
                      is_half_side(step, WB_TARGET) ? n / 2 + 1 : n, padded};
}

/* The chirp is even, so with as many outputs as inputs its two ends may share a place. */
int64_t wb_least_padding(const wb_step *step) {
    const wb_chirp chirp = chirp_of(step, 0);
    return chirp.inputs + chirp.outputs - 1 - (chirp.inputs == chirp.outputs);
}

/* Connects a dim to the data on which a step begins or ends. */
static void map_end(const drafting *d, wb_pass *pass, int dim, int port, const wb_step *step,
                    int64_t padded) {
    const wb_axis *axis = &d->problem->axes[step->axis];
    wb_link *link = &pass->dims[dim].links[port];
    if (port == WB_SOURCE && step->first &&
        axis->in_count < wb_input_length(d->problem, step->axis))
        *link = (wb_link){link->stride, link->weight, axis->in_first, axis->in_count, link->fixed};
    if (port == WB_TARGET && step->last &&
        axis->out_count < wb_output_length(d->problem, step->axis))
        *link =
            (wb_link){link->stride, link->weight, axis->out_first, axis->out_count, link->fixed};
    if (dim > 0)
        return;
    wb_map *map = &pass->ports[port].map;
    *map = (wb_map){step->n, is_half_side(step, port), .r2r = axis->r2r, .points = axis->n};
    if (padded) {
        /* The most that any length with this padding needs, so that they all share a kernel. */
        map->reach = 1 + (!step->real ? padded / 2 : map->half ? padded / 3 : 2 * padded / 3);
        map->conjugate = step->flow == WB_BACKWARD;
    }
}

/* ---- Passes that each take whole axes -------------------------------------------------------- */

/* Steps share a tile if they go one way, or there and back again. */
static bool can_share_tile(const wb_problem *problem, const wb_step *steps, int count) {
    const bool round = count % 2 == 1 && steps[count / 2].flow == WB_ROUND;
    bool can = (round ? count / 2 + 1 : count) <= WB_MAX_TILE_RANK && !problem->axes[0].r2r;
    for (int i = 0; i < count && !round; i++)
        can = can && steps[i].flow == steps[0].flow && !steps[i].product;
    return can || count == 1;
}

static void add_whole_pass(drafting *d, int from, int count, int64_t padded) {
    const wb_step *steps = d->job->steps + from, *middle = &steps[count / 2];
    const bool round = middle->flow == WB_ROUND;
    wb_pass *pass =
        start_pass(d, padded ? WB_ROUND : middle->flow, from == 0, from + count == d->job->count);
    if (middle->product)
        add_spectrum(d, pass);
    pass->late_product = middle->product && !round;
    pass->rank = round ? count / 2 + 1 : count;
    for (int dim = 0; dim < pass->rank; dim++) {
        const wb_step *there = &steps[dim], *back = &steps[count - 1 - dim];
        const wb_step *in = pass->flow == WB_BACKWARD ? back : there, *out = round ? back : in;
        add_dim(d, pass, in->axis, padded ? padded : in->n, 1);
        map_end(d, pass, dim, WB_SOURCE, in, padded);
        map_end(d, pass, dim, WB_TARGET, out, padded);
        if (dim == 0) {
            pass->real = in->real && !padded;
            pass->ports[WB_SPECTRUM].map = (wb_map){in->n, .half = in->real};
        }
    }
    if (padded)
        pass->chirp = chirp_of(steps, padded);
    add_looped_dims(d, pass, axes_of(steps, count), &d->job->states[from]);
}

static bool draft_whole_passes(drafting *d) {
    const wb_job *job = d->job;
    const wb_method *method = d->method;
    if (method->parts > 1) {
        const wb_state state = wb_union_of_states(job->states + 1, job->count - 1);
        place_inner(d, state,
                    !method->aligned &&
                        wb_can_rest(d->problem, &state, &job->target, &job->states[job->count]) &&
                        is_safe(d, axes_of(job->steps, (int)method->sizes[0])));
    }
    for (int part = 0, from = 0; part < method->parts; part++) {
        const int count = method->parts > 1 ? (int)method->sizes[part] : job->count;
        if (!can_share_tile(d->problem, job->steps + from, count))
            return false;
        add_whole_pass(d, from, count, method->padded[part]);
        from += count;
    }
    return true;
}

/* ---- One length, cut between passes ---------------------------------------------------------- */

/* Between passes the parts lie in order of frequency, so every pass but the one that touches the
 * time side works in place, and the first part is always there to make a tile wide. */
typedef struct parts {
    bool real;
    int64_t extent[WB_MAX_PARTS], time[WB_MAX_PARTS], frequency[WB_MAX_PARTS], place[WB_MAX_PARTS];
} parts;

static void link_part(const parts *p, int part, int port, bool outer, bool own, wb_pass *pass) {
    wb_link *link = &pass->dims[pass->dim_count - 1].links[port];
    if (outer) {
        link->weight = wb_in_time(pass, port) ? p->time[part] : p->frequency[part];
    } else {
        link->stride *= p->place[part];
        link->weight = own;
    }
}

static void add_part_pass(drafting *d, const parts *p, int part, wb_flow flow, bool first,
                          bool last) {
    const wb_step *step = d->job->steps;
    const int64_t padded = d->method->padded[0];
    wb_pass *pass = start_pass(d, flow, first, last);
    const bool turns = flow == WB_ROUND && !padded;
    pass->late_product = last && step->product && step->flow != WB_ROUND;
    if (turns || pass->late_product)
        add_spectrum(d, pass);
    pass->rank = 1;
    pass->real = p->real && part == 0;
    pass->done = p->frequency[part];
    pass->half_radix = p->real && part > 0 ? d->method->sizes[0] : 0;
    if (flow == WB_ROUND && padded)
        pass->chirp = chirp_of(step, padded);
    for (int i = 0; i < d->method->parts; i++) {
        const int other = i == 0 ? part : i - (i <= part);
        wb_dim *dim =
            add_dim(d, pass, step->axis, i ? p->extent[other] : d->method->sizes[part], 0);
        dim->done = other < part ? p->frequency[other] : 0;
        link_part(p, other, WB_SOURCE, first, i == 0, pass);
        link_part(p, other, WB_TARGET, last, i == 0, pass);
        dim->links[WB_SPECTRUM].weight = p->frequency[other];
    }
    pass->ports[WB_SPECTRUM].map = (wb_map){step->n, .half = p->real};
    for (int port = WB_SOURCE; port <= WB_TARGET; port++)
        if (port == WB_SOURCE ? first : last)
            map_end(d, pass, 0, port, step, padded);
        else if (pass->real)
            pass->ports[port].map = (wb_map){pass->dims[0].n, .half = true};
    add_looped_dims(d, pass, d->axes, d->job->states);
}

static void draft_cut_length(drafting *d) {
    const wb_job *job = d->job;
    const wb_method *method = d->method;
    const wb_step *step = job->steps;
    const int count = method->parts;
    const wb_flow flow = method->padded[0] ? WB_ROUND : step->flow;
    wb_state state = job->states[0];
    state.real = false;
    state.extents[step->axis] = step->n;
    const bool in_target = flow == WB_FORWARD && !step->real && !is_aliased(d) &&
                           job->source.buffer != job->target.buffer &&
                           wb_can_rest(d->problem, &state, &job->target, &job->states[1]);

    parts p = {.real = step->real && !method->padded[0]};
    int64_t time = method->padded[0] ? method->padded[0] : step->n, frequency = 1, place = 1;
    for (int i = 0; i < count; i++) {
        p.extent[i] = p.real && i == 0 ? method->sizes[0] / 2 + 1 : method->sizes[i];
        p.time[i] = time /= method->sizes[i];
        p.frequency[i] = frequency;
        p.place[i] = place;
        frequency *= method->sizes[i];
        place *= i == 0 && !in_target ? wb_padded_row(p.extent[0]) : p.extent[i];
    }
    state.extents[step->axis] = place;
    place_inner(d, state, in_target);

    for (int i = 0; flow != WB_BACKWARD && i < count - 1; i++)
        add_part_pass(d, &p, i, WB_FORWARD, i == 0, false);
    add_part_pass(d, &p, count - 1, flow, flow == WB_BACKWARD, flow == WB_FORWARD);
    for (int i = count - 2; flow != WB_FORWARD && i >= 0; i--)
        add_part_pass(d, &p, i, WB_BACKWARD, false, i == 0);
}

bool wb_draft_passes(const wb_search *search, const wb_job *job, const wb_method *method,
                     wb_draft *draft) {
    drafting d = {search->problem, job, method, draft, axes_of(job->steps, job->count), {0}};
    draft->segment = (wb_segment){.fused = method->fused};
    if (!is_safe(&d, d.axes))
        return false;
    if (job->count > 1 || method->parts == 1)
        return draft_whole_passes(&d);
    draft_cut_length(&d);
    return true;
}
