/* Several axes in two passes, where no grouping of whole axes gives two good tiles: a plane of 256
 * by 256 is too large for a block, and 4096 points leave a column too narrow. So one axis is cut as
 * in four_step.c, with n = n1 n2, j = j1 n2 + j2 and k = k1 + n1 k2, and each part shares a tile
 * with whole axes. The outer pass has the axes before the cut one, and turns j1 into k1. The inner
 * pass turns j2 into k2, with the twiddles, and has the axes after it. A backward transform runs
 * the two the other way round, and a filter turns in the inner one.
 *
 * The outer pass keeps j2 = j mod n2 fixed, and the inner pass k1 = k mod n1. So between them a
 * point (k1, j2) may rest
 *
 *   - at k1 + n1 j2, and the inner pass works in place;
 *   - at k1 n2 + j2, and the outer pass does;
 *   - if n1 and n2 are coprime, at the one index that is k1 modulo n1 and j2 modulo n2. This is the
 *     map of Good (1958) and Thomas (1963), and with it both passes work in place. */
#include "base/arith.h"
#include "base/number.h"
#include "gpu/algorithms/list.h"
#include "gpu/plan/draft.h"

#define MOST_CUTS 4
#define LONGEST_PART 32767 /* so that a skewed index has 31 bits */
#define RUN_BYTES 96       /* what a column is likely to be wide */

enum { OUTER, INNER, BOTH };

static wb_flow flow_of(const wb_job *job) { return job->steps[job->count / 2].flow; }

/* The axes count from the side of time. */
static const wb_step *step_of(const wb_job *job, wb_flow flow, int axis) {
    return &job->steps[flow == WB_BACKWARD ? job->count - 1 - axis : axis];
}

/* ---- Passes ---------------------------------------------------------------------------------- */

/* What one part adds to the index, in the order that lets `pass` work in place. */
static int64_t weight_of(const wb_method *method, int part, int pass) {
    return part == pass ? method->sizes[!part] : 1;
}

static void add_part(const wb_drafting *d, wb_pass *pass, int own, int part, int in_place) {
    const wb_method *method = d->method;
    const int axis = step_of(d->job, pass->flow, method->cut)->axis;
    wb_dim *dim = wb_add_dim(d, pass, axis, method->sizes[part], part == own);
    dim->done = part < own;
    for (int array = WB_SAMPLES; array < WB_PASS_ARRAYS; array++)
        dim->strides[array] *= weight_of(method, part, own);
    for (int port = 0; port < WB_PORTS; port++) {
        const bool rests = port != WB_TURN && !pass->ports[port].array.of_caller;
        dim->links[port].stride *=
            weight_of(method, part, rests && in_place != BOTH ? in_place : own);
        if (rests && in_place == BOTH && part == own)
            dim->links[port].skew = wb_modular_inverse(method->sizes[!own], dim->n);
    }
}

/* Rows of n/2 + 1 bins start anywhere in a sector, but n1 of them together make aligned runs. */
static void merge_looped_part(wb_pass *pass) {
    wb_dim *part = &pass->dims[pass->rank];
    for (wb_dim *loop = part + 1; loop < pass->dims + pass->dim_count; loop++) {
        bool continues = loop->variable < 0 && loop->n <= INT32_MAX / part->n;
        for (int array = 0; array < WB_PASS_ARRAYS; array++)
            continues =
                continues && wb_dim_stride(loop, array) * loop->n == wb_dim_stride(part, array);
        if (!continues)
            continue;
        loop->repeat = loop->n;
        loop->n *= part->n;
        loop->done = part->done;
        *part = *loop;
        *loop = pass->dims[--pass->dim_count];
        return;
    }
}

static void add_pass(wb_drafting *d, int own, wb_flow flow, int in_place) {
    const wb_job *job = d->job;
    const int cut = d->method->cut, number = d->draft->segment.count;
    const bool last = number == (flow_of(job) == WB_ROUND ? 2 : 1);
    wb_pass *pass = wb_start_pass(d, flow, number == 0, last);
    if (flow == WB_ROUND)
        wb_add_turn(d, pass);
    pass->done = own == INNER ? d->method->sizes[OUTER] : 1;
    pass->real = own == OUTER && step_of(job, flow, 0)->real;
    unsigned axes = 0;
    for (int i = own == OUTER ? 0 : cut; i < (own == OUTER ? cut + 1 : d->problem->rank); i++) {
        const wb_step *in = step_of(job, flow, i);
        axes |= 1U << in->axis;
        if (i == cut) {
            add_part(d, pass, own, own, in_place);
        } else {
            wb_add_dim(d, pass, in->axis, in->n, 1);
            wb_map_end(d, pass, pass->rank, WB_SOURCE, in);
            wb_map_end(d, pass, pass->rank, WB_TARGET,
                       flow == WB_ROUND ? step_of(job, WB_BACKWARD, i) : in);
        }
        pass->rank++;
    }
    add_part(d, pass, own, !own, in_place);
    const int before = number == 0 ? 0 : (int)(step_of(job, flow, cut) - job->steps);
    wb_add_looped_dims(d, pass, axes, &job->states[before]);
    merge_looped_part(pass);
}

/* Places the data between the passes, and says which of them work in place. False if that would
 * take a work area that whole axes can do without. */
static bool place(wb_drafting *d, int *in_place) {
    const wb_job *job = d->job;
    const wb_method *method = d->method;
    const wb_flow flow = flow_of(job);
    const wb_state ends[2] = {job->states[method->cut], job->states[job->count - method->cut]};
    const wb_state state = flow == WB_ROUND ? wb_union_of_states(ends, 2) : ends[flow];
    const bool in_target = wb_can_rest(d->problem, &state, &job->target, &job->states[job->count]);
    const bool in_source = (d->problem->input_is_scratch || d->problem->in_place) &&
                           !wb_input_may_overlap(d->problem) &&
                           wb_can_rest(d->problem, &state, &job->source, job->states);
    const wb_step *outer = flow == WB_BACKWARD ? job->steps + job->count - method->cut : job->steps;
    /* What a fused launch left in its source would be written to DRAM for nothing. */
    const bool in_array =
        !method->aligned && wb_is_safe(d, wb_axes_of(outer, method->cut)) &&
        (flow == WB_BACKWARD ? in_source && (!method->fused || wb_is_aliased(d)) : in_target);
    wb_place_inner(d, state, in_array);
    if (in_array && flow == WB_BACKWARD) {
        d->inner = job->source;
        d->inner.of_caller = false;
    }
    *in_place = !in_array ? INNER : flow == WB_ROUND ? OUTER : wb_is_aliased(d) ? BOTH : INNER;
    return in_array || method->fused || !(in_target || in_source);
}

static bool draft(wb_drafting *d) {
    const wb_flow flow = flow_of(d->job);
    int in_place;
    if (!place(d, &in_place))
        return false;
    if (flow != WB_BACKWARD)
        add_pass(d, OUTER, WB_FORWARD, in_place);
    add_pass(d, INNER, flow, in_place);
    if (flow != WB_FORWARD)
        add_pass(d, OUTER, WB_BACKWARD, in_place);
    return true;
}

/* ---- Cuts ------------------------------------------------------------------------------------ */

/* About the bytes of the larger tile, if the outer pass ends with n1 points of axis `cut`. */
static double larger_tile(const wb_segment_search *s, int cut, int64_t n1) {
    const wb_problem *problem = s->search->problem;
    double bytes[2] = {2.0 * wb_real_bytes(problem->precision), RUN_BYTES};
    for (int i = 0; i < problem->rank; i++) {
        const wb_step *step = step_of(s->job, flow_of(s->job), i);
        bytes[i >= cut] *= (double)step->n / (step->real ? 2 : 1);
    }
    return wb_larger(bytes[OUTER] * (double)n1, bytes[INNER] / (double)n1);
}

/* The parts have strides of their own, which no window could follow. A skew along the innermost
 * axis would scatter a warp. */
static bool can_cut(const wb_segment_search *s, int cut, int64_t n1) {
    const wb_problem *problem = s->search->problem;
    const wb_step *step = step_of(s->job, flow_of(s->job), cut);
    const int64_t n2 = step->n / n1;
    const bool skews = problem->in_place && flow_of(s->job) != WB_ROUND;
    return !step->real && !wb_is_windowed(problem, step->axis) && n2 <= LONGEST_PART &&
           cut < WB_MAX_TILE_RANK && problem->rank - cut <= WB_MAX_TILE_RANK &&
           (!skews || (wb_modular_inverse(n2, n1) && step->axis < problem->rank - 1));
}

static bool applies(const wb_segment_search *s, const wb_embedding *embedding) {
    const wb_job *job = s->job;
    bool can = !embedding->algorithm && job->source.of_caller && job->target.of_caller &&
               s->search->problem->rank > 1 && !s->search->problem->axes[0].r2r;
    for (const wb_step *step = job->steps; can && step < job->steps + job->count; step++)
        can = wb_may_have_butterflies(s, step->n) && (!step->turns || step->flow == WB_ROUND);
    return can && !wb_is_settled(s);
}

/* Tries the few cuts whose larger tile is smallest, if whole axes would leave a large one. */
static void propose(wb_segment_search *s, const wb_embedding *none) {
    (void)none;
    const int rank = s->search->problem->rank;
    /* A transform that stays in L2 has less to gain, and more launches to search for each cut. */
    const bool large = 2 * larger_tile(s, rank, 1) > (double)s->search->machine->l2_bytes;
    const int most = large ? MOST_CUTS : MOST_CUTS / 2;
    double whole = INFINITY;
    for (int cut = 1; cut < rank; cut++)
        whole = wb_smaller(whole, larger_tile(s, cut, 1));
    if (16 * whole < s->search->machine->shared_per_block)
        return;
    struct candidate {
        double bytes;
        int cut;
        int64_t n1, n2;
    } best[MOST_CUTS + 1];
    int count = 0;
    for (int cut = 0; cut < rank; cut++) {
        const int64_t n = step_of(s->job, flow_of(s->job), cut)->n;
        for (int64_t n1 = 2; n1 <= wb_min(n / 2, LONGEST_PART); n1++) {
            if (n % n1 != 0 || !can_cut(s, cut, n1))
                continue;
            const double bytes = larger_tile(s, cut, n1);
            int at = count;
            for (; at > 0 && best[at - 1].bytes > bytes; at--)
                best[at] = best[at - 1];
            best[at] = (struct candidate){bytes, cut, n1, n / n1};
            count += count < most;
        }
    }
    for (const struct candidate *c = best; c < best + count && c->bytes < whole; c++)
        wb_propose(s, (wb_method){draft, .parts = 2, .sizes = {c->n1, c->n2}, .cuts_axis = true,
                                  .cut = c->cut});
}

const wb_algorithm wb_cut_axis = {"cut axis", applies, .propose = propose};
