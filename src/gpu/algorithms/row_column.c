/* Several axes in one segment, by the row-column algorithm: a transform of rank r is one of rank 1
 * along each axis in turn. The steps are dealt to up to three passes. Axes in one pass share a
 * tile, and the passes of one segment meet in L2. */
#include "base/arith.h"
#include "gpu/algorithms/list.h"
#include "gpu/plan/draft.h"

#define MOST_PASSES 3

static bool draft(wb_drafting *d) {
    const wb_job *job = d->job;
    const wb_method *method = d->method;
    if (method->parts > 1) {
        const wb_state state = wb_union_of_states(job->states + 1, job->count - 1);
        wb_place_inner(
            d, state,
            !method->aligned &&
                wb_can_rest(d->problem, &state, &job->target, &job->states[job->count]) &&
                wb_is_safe(d, wb_axes_of(job->steps, (int)method->sizes[0])));
    }
    for (int part = 0, from = 0; part < method->parts; part++) {
        const int count = method->parts > 1 ? (int)method->sizes[part] : job->count;
        if (!wb_add_whole_pass(d, from, count, &method->embeddings[part]))
            return false;
        from += count;
    }
    return true;
}

/* Deals the steps from `from` on to the remaining passes, in every way. A step with no butterflies
 * is embedded, in a pass of its own. */
static void try_groupings(wb_segment_search *s, wb_method *method, int part, int from) {
    const int left = s->job->count - from, later = method->parts - 1 - part;
    if (later < 0) {
        wb_propose(s, *method);
        return;
    }
    for (int count = later ? 1 : left; count <= left - later; count++) {
        const wb_step *steps = s->job->steps + from;
        bool direct = true;
        for (int i = 0; i < count; i++)
            direct = direct && wb_may_have_butterflies(s, steps[i].n);
        method->sizes[part] = count;
        method->embeddings[part] = (wb_embedding){0};
        if (direct)
            try_groupings(s, method, part + 1, from + count);
        const bool embeds = count == 1 && !wb_has_butterflies(s->search, steps->n);
        for (const wb_algorithm *const *each = s->search->algorithms; embeds && *each; each++)
            if ((*each)->embed && (*each)->embed(steps, &method->embeddings[part]))
                try_groupings(s, method, part + 1, from + count);
    }
}

static bool applies(const wb_segment_search *s, const wb_embedding *embedding) {
    return s->job->count > 1 && !embedding->algorithm;
}

static void propose(wb_segment_search *s, const wb_embedding *embedding) {
    (void)embedding;
    const int most = (int)wb_min(s->job->count, MOST_PASSES);
    for (wb_method method = {draft, .parts = 1}; method.parts <= most && !wb_is_settled(s);
         method.parts++)
        try_groupings(s, &method, 0, 0);
}

const wb_algorithm wb_row_column = {"row-column", applies, .propose = propose};
