/* The search for the best way to do some steps as one segment. */
#include "base/arith.h"
#include "base/number.h"
#include "gpu/plan/draft.h"

#include <math.h>
#include <string.h>

#define GROUP_BYTES (1 << 19) /* of a fused launch; smaller groups only add counters to clear */
#define TILES_IN_SLICE 4

/* A route this close to the memory floor ends the search for others. */
#define GOOD_ENOUGH 1.12

static void submit(wb_segment_search *s) {
    wb_draft *trial = s->trial;
    const wb_search *search = s->search;
    trial->seconds = wb_segment_seconds(search->machine, &trial->segment, trial->passes) *
                     wb_disturbance(s->search, 1.4);
    if (trial->seconds < s->best->seconds)
        memcpy(s->best, trial,
               offsetof(wb_draft, passes) + (size_t)trial->segment.count * sizeof(wb_pass));
}

bool wb_is_settled(const wb_segment_search *s) {
    const wb_search *search = s->search;
    const int64_t written = wb_state_bytes(search->problem, &s->job->states[s->job->count]);
    const double floor = (double)(s->bytes + wb_min(s->bytes, written)) /
                         (search->machine->bandwidth * search->machine->model.copy_efficiency);
    return !search->random && s->best->seconds < GOOD_ENOUGH * floor;
}

/* ---- Launches -------------------------------------------------------------------------------- */

static void try_launches(wb_segment_search *s) {
    wb_segment *segment = &s->trial->segment;
    for (int i = 0; i < segment->count; i++) {
        wb_choice choice;
        wb_choose_tile(s->search, &s->trial->passes[i], 0, &choice);
        if (isinf(choice.seconds))
            return;
        s->trial->passes[i].tile = choice.tile;
        segment->blocks_per_processor[i] = choice.resident;
    }
    submit(s);
}

/* At the largest batch that is to share the launch's kernel. */
static int64_t most_groups(const wb_segment_search *s) {
    wb_nest nest = s->trial->segment.nest;
    for (int l = 0; s->job->states->most_batch && l < nest.count; l++)
        if (nest.loops[l].variable == wb_batch_variable(s->search->problem))
            nest.loops[l].n = s->job->states->most_batch;
    return wb_chunk_count(&nest);
}

static void count_slots(wb_segment *segment) {
    const int64_t groups = segment->scratch_bytes ? wb_chunk_count(&segment->nest) : 0;
    segment->slots = (int)(segment->ring ? wb_min(segment->ring, groups) : groups);
}

/* A phase trails the one before by a group, and by the slices that are running meanwhile. A slot of
 * the ring is taken again half as long after its last reader has started: reading comes first. */
static bool schedule(wb_segment_search *s, double running_blocks) {
    wb_segment *segment = &s->trial->segment;
    int64_t tiles[WB_MAX_PHASES], fewest = INT64_MAX, blocks = 0;
    for (int i = 0; i < segment->count; i++) {
        tiles[i] = wb_tile_count(&s->trial->passes[i], &s->trial->passes[i].tile);
        fewest = wb_min(fewest, tiles[i]);
    }
    /* Blocks that a slice has no tile for are wasted. */
    int64_t slices = wb_max(1, fewest / TILES_IN_SLICE);
    for (;; slices--) {
        int64_t all = blocks = 0;
        for (int i = 0; i < segment->count; i++) {
            all += tiles[i];
            blocks += wb_ceil_div(tiles[i], slices);
        }
        if (slices == 1 || blocks * slices * 32 <= all * 33)
            break;
    }
    const double running = running_blocks / (double)blocks;
    const int64_t slack = (int64_t)ceil(running * wb_disturbance(s->search, 1.3));
    const int64_t slots = wb_ceil_div((slices + slack) * segment->count - slack / 2, slices);
    segment->slices = (int)slices;
    segment->lag = (int)(slices + slack);
    const int64_t groups = most_groups(s);
    segment->ring = segment->scratch_bytes && slots < groups ? (int)slots : 0;
    count_slots(segment);
    return wb_min(slots, groups) * segment->scratch_bytes <= s->job->most_scratch_bytes &&
           blocks * slices < INT32_MAX / 2 / WB_MAX_GROUPS;
}

static void try_fused_launch(wb_segment_search *s) {
    wb_segment *segment = &s->trial->segment;
    const int64_t chunks = wb_chunk_count(&segment->nest);
    if (chunks < 2 || s->bytes / chunks > s->search->machine->l2_bytes / 2)
        return;
    wb_choice choices[WB_MAX_PHASES][WB_CLASSES];
    for (int i = 0; i < segment->count; i++)
        wb_choose_tile(s->search, &s->trial->passes[i], chunks, choices[i]);
    for (int class = 0; class < WB_CLASSES; class ++) {
        bool possible = true;
        for (int i = 0; i < segment->count && possible; i++) {
            possible = !isinf(choices[i][class].seconds);
            s->trial->passes[i].tile = choices[i][class].tile;
            segment->blocks_per_processor[i] = choices[i][class].resident;
        }
        if (!possible)
            continue;
        const double running = wb_blocks_meanwhile(s->search->machine, segment, s->trial->passes);
        for (int fifths = 7; fifths >= 3; fifths -= 2)
            if (schedule(s, running * fifths / 5))
                submit(s);
    }
}

/* Whether the target's rows begin within sectors, as those of a real transform do. */
static bool is_ragged(const wb_segment_search *s) {
    const wb_array *target = &s->job->target;
    bool ragged = false;
    for (const wb_step *step = s->job->steps; step < s->job->steps + s->job->count; step++) {
        const int64_t stride = target->strides[step->axis];
        ragged =
            ragged || (stride > 1 &&
                       stride * wb_element_bytes(target) % s->search->machine->sector_bytes != 0);
    }
    return ragged;
}

void wb_propose(wb_segment_search *s, wb_method method) {
    const bool several_passes = method.parts > 1;
    if (!several_passes || s->job->count == 1 || method.cuts_axis) {
        method.chunk_bytes = s->job->most_scratch_bytes;
        if (wb_draft_passes(s->search, s->job, &method, s->trial))
            try_launches(s);
    }
    if (several_passes && !s->job->cached && s->search->machine->blocks_may_wait) {
        method.fused = true;
        method.chunk_bytes = wb_min(GROUP_BYTES, s->search->machine->l2_bytes / 16);
        if (wb_draft_passes(s->search, s->job, &method, s->trial))
            try_fused_launch(s);
        method.aligned = true;
        if (is_ragged(s) && !s->trial->segment.scratch_bytes &&
            wb_draft_passes(s->search, s->job, &method, s->trial))
            try_fused_launch(s);
    }
}

/* ---- Algorithms ------------------------------------------------------------------------------ */

bool wb_has_butterflies(const wb_search *search, int64_t n) {
    return wb_largest_factor(n) <=
           wb_largest_prime_radix(search->problem->precision == WINGBEAT_F64, false);
}

bool wb_may_have_butterflies(const wb_segment_search *s, int64_t n) {
    return wb_largest_factor(n) <=
           wb_largest_prime_radix(s->search->problem->precision == WINGBEAT_F64,
                                  wb_pays_for_prime(s));
}

/* A long, rough length with little data is left to an embedding, whose kernels many lengths share.
 */
bool wb_suits_butterflies(const wb_segment_search *s, const wb_embedding *embedding) {
    const int64_t n = wb_length_of(s->job->steps, embedding);
    const bool rough = wb_largest_factor(n) > WB_LARGEST_SMOOTH;
    return s->job->count == 1 && wb_may_have_butterflies(s, n) &&
           !(rough && wb_has_little_data(s) && n > 8192);
}

void wb_try_algorithms(wb_segment_search *s, const wb_embedding *embedding) {
    for (const wb_algorithm *const *each = s->search->algorithms; *each; each++)
        if ((*each)->applies(s, embedding))
            (*each)->propose(s, embedding);
}

void wb_choose_segment(wb_search *search, const wb_job *job, wb_draft *best, wb_draft *trial) {
    wb_segment_search s = {search, job, wb_state_bytes(search->problem, job->states), best, trial};
    best->seconds = INFINITY;
    wb_try_algorithms(&s, &(wb_embedding){0});
}

/* ---- Refitting ------------------------------------------------------------------------------- */

/* Whether one pass's tile can serve the other. Strides that happen to continue one another at one
 * size only would merge dims there, and so break this. */
static bool have_same_dims(const wb_pass *a, const wb_pass *b) {
    bool same = a->rank == b->rank && a->dim_count == b->dim_count;
    for (int i = 0; same && i < a->dim_count; i++)
        same = a->dims[i].variable == b->dims[i].variable && a->dims[i].done == b->dims[i].done &&
               (i >= a->rank || a->dims[i].n == b->dims[i].n);
    return same;
}

double wb_refit_segment(const wb_search *search, const wb_job *job, const wb_method *method,
                        wb_segment *segment, wb_pass *passes, wb_draft *trial) {
    if (!wb_draft_passes(search, job, method, trial) || trial->segment.count != segment->count ||
        !trial->segment.scratch_bytes != !segment->scratch_bytes)
        return INFINITY;
    for (int i = 0; i < segment->count; i++) {
        wb_pass *pass = &trial->passes[i];
        pass->tile = passes[i].tile;
        pass->tiling = passes[i].tiling;
        if (!have_same_dims(pass, &passes[i]) ||
            !wb_refit_tiling(search->problem, job->states->most_batch > 1, pass))
            return INFINITY;
        passes[i] = *pass;
    }
    segment->nest = trial->segment.nest;
    segment->scratch_bytes = trial->segment.scratch_bytes;
    if (segment->fused)
        count_slots(segment);
    return wb_segment_seconds(search->machine, segment, passes);
}
