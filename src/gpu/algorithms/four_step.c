/* A length cut between passes. With n = n1 n2, j = j1 n2 + j2 and k = k1 + n1 k2,
 *
 *     X[k] = sum over j2 of w(n2)^(j2 k2) w(n)^(j2 k1) (sum over j1 of x[j] w(n1)^(j1 k1))
 *
 * where w(n) = exp(-2 pi i / n). This is the four-step algorithm of Gentleman and Sande (1966) and
 * Bailey (1990), here with up to four parts. Its transposition and its twiddles take no passes of
 * their own: the first is in the strides, and the second in the twiddles of the stages. */
#include "base/arith.h"
#include "gpu/algorithms/list.h"
#include "gpu/plan/draft.h"

#include <math.h>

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

static void add_part_pass(wb_drafting *d, const parts *p, int part, wb_flow flow, bool first,
                          bool last) {
    const wb_step *step = d->job->steps;
    wb_pass *pass = wb_start_pass(d, flow, first, last);
    pass->embedding = d->method->embeddings[0];
    const bool turns = flow == WB_ROUND && !pass->embedding.algorithm;
    pass->late_turn = last && step->turns && step->flow != WB_ROUND;
    if (turns || pass->late_turn)
        wb_add_turn(d, pass);
    pass->rank = 1;
    pass->real = p->real && part == 0;
    pass->done = p->frequency[part];
    pass->half_radix = p->real && part > 0 ? d->method->sizes[0] : 0;
    for (int i = 0; i < d->method->parts; i++) {
        const int other = i == 0 ? part : i - (i <= part);
        wb_dim *dim =
            wb_add_dim(d, pass, step->axis, i ? p->extent[other] : d->method->sizes[part], 0);
        dim->done = other < part ? p->frequency[other] : 0;
        link_part(p, other, WB_SOURCE, first, i == 0, pass);
        link_part(p, other, WB_TARGET, last, i == 0, pass);
        dim->links[WB_TURN].weight = p->frequency[other];
    }
    pass->ports[WB_TURN].map = (wb_map){step->n, .half = p->real};
    for (int port = WB_SOURCE; port <= WB_TARGET; port++)
        if (port == WB_SOURCE ? first : last)
            wb_map_end(d, pass, 0, port, step);
        else if (pass->real)
            pass->ports[port].map = (wb_map){pass->dims[0].n, .half = true};
    wb_add_looped_dims(d, pass, d->axes, d->job->states);
}

static bool draft(wb_drafting *d) {
    const wb_job *job = d->job;
    const wb_method *method = d->method;
    const wb_step *step = job->steps;
    const int count = method->parts;
    const wb_flow flow = method->embeddings->algorithm ? WB_ROUND : step->flow;
    wb_state state = job->states[0];
    state.real = false;
    state.extents[step->axis] = step->n;
    /* In the target the last pass must write where it reads, and so cannot shift. */
    const bool shifts = step->last && d->problem->axes[step->axis].out_first != 0;
    const bool in_target = flow == WB_FORWARD && !step->real && !shifts && !wb_is_aliased(d) &&
                           job->source.buffer != job->target.buffer &&
                           wb_can_rest(d->problem, &state, &job->target, &job->states[1]);

    parts p = {.real = step->real && !method->embeddings->algorithm};
    int64_t time = wb_length_of(step, method->embeddings), frequency = 1, place = 1;
    for (int i = 0; i < count; i++) {
        p.extent[i] = p.real && i == 0 ? method->sizes[0] / 2 + 1 : method->sizes[i];
        p.time[i] = time /= method->sizes[i];
        p.frequency[i] = frequency;
        p.place[i] = place;
        frequency *= method->sizes[i];
        place *= i == 0 && !in_target ? wb_padded_row(p.extent[0]) : p.extent[i];
    }
    state.extents[step->axis] = place;
    wb_place_inner(d, state, in_target);

    for (int i = 0; flow != WB_BACKWARD && i < count - 1; i++)
        add_part_pass(d, &p, i, WB_FORWARD, i == 0, false);
    add_part_pass(d, &p, count - 1, flow, flow == WB_BACKWARD, flow == WB_FORWARD);
    for (int i = count - 2; flow != WB_FORWARD && i >= 0; i--)
        add_part_pass(d, &p, i, WB_BACKWARD, false, i == 0);
    return true;
}

/* ---- Factors --------------------------------------------------------------------------------- */

/* Tries the `choices` divisors of n that are nearest to an even share, for each part in turn. */
static void try_factors(wb_segment_search *s, wb_method *method, int part, int64_t n, int choices) {
    if (part == method->parts - 1) {
        method->sizes[part] = n;
        wb_propose(s, *method);
        return;
    }
    /* A real first part holds half as many points. */
    const double head = part == 0 && s->job->steps->real && !method->embeddings->algorithm ? 2 : 1;
    const double share = head * pow((double)n / head, 1.0 / (method->parts - part));
    int64_t below = (int64_t)(share + 1e-6), above = below + 1;
    for (int left = choices; left > 0 && (below > 1 || above < n);) {
        const bool down = below > 1 && (above >= n || (double)(below * above) > share * share);
        const int64_t factor = down ? below-- : above++;
        if ((double)factor > 100 * share)
            return;
        if (n % factor == 0 && factor < n) {
            method->sizes[part] = factor;
            try_factors(s, method, part + 1, n / factor, choices);
            left--;
        }
    }
}

static void propose(wb_segment_search *s, const wb_embedding *embedding) {
    const int64_t n = wb_length_of(s->job->steps, embedding);
    const int complex_bytes = 2 * wb_real_bytes(s->search->problem->precision);
    const double room = (double)s->search->machine->shared_per_block / complex_bytes;
    wb_method method = {draft, .embeddings = {*embedding}};
    /* Another pass can pay only while 16 neighbouring lines would crowd a multiprocessor. */
    for (method.parts = 2; method.parts <= WB_MAX_PARTS && !wb_is_settled(s); method.parts++) {
        const double longest = pow((double)n, 1.0 / (method.parts - 1));
        if (16 * longest < room && !isinf(s->best->seconds))
            return;
        try_factors(s, &method, 0, n, method.parts > 2 ? 2 : embedding->algorithm ? 3 : 4);
    }
}

const wb_algorithm wb_four_step = {"four-step", wb_suits_butterflies, .propose = propose};
