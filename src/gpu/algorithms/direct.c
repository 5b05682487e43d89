/* A length in one pass: a block, or a cluster of them, holds whole lines and does all the stages of
 *
 *     X[k] = sum over j of x[j] exp(-2 pi i j k / n)
 *
 * by the mixed-radix algorithm of Cooley and Tukey (1965). gpu/plan/pass.h has its digits. */
#include "gpu/algorithms/list.h"
#include "gpu/plan/draft.h"

static bool draft(wb_drafting *d) { return wb_add_whole_pass(d, 0, 1, d->method->embeddings); }

/* Whether the line fits in shared memory is for the search of tiles to say. */
static void propose(wb_segment_search *s, const wb_embedding *embedding) {
    wb_propose(s, (wb_method){draft, .parts = 1, .embeddings = {*embedding}});
}

const wb_algorithm wb_direct = {"direct", wb_suits_butterflies, .propose = propose};
