/* The search for the best way to do some steps as one segment. */
#include "base/arith.h"
#include "base/number.h"
#include "gpu/plan/search.h"

#include <math.h>
#include <string.h>

#define GROUP_BYTES (1 << 19) /* of a fused launch; smaller groups only add counters to clear */
#define TILES_IN_SLICE 4

/* A route this close to the memory floor ends the search for others. */
#define GOOD_ENOUGH 1.12

/* Below this, compiling a kernel costs as much as thousands of executions. */
#define LITTLE_DATA (8 << 20)

typedef struct contest {
    wb_search *search;
    const wb_job *job;
    wb_draft *best, *trial;
    int64_t bytes; /* of the job's data */
} contest;

static void submit(contest *c) {
    wb_draft *trial = c->trial;
    const wb_search *search = c->search;
    trial->seconds =
        wb_segment_seconds(search->model, search->machine, &trial->segment, trial->passes) *
        wb_disturbance(c->search, 1.4);
    if (trial->seconds < c->best->seconds)
        memcpy(c->best, trial,
               offsetof(wb_draft, passes) + (size_t)trial->segment.count * sizeof(wb_pass));
}

static bool is_settled(const contest *c) {
    const wb_search *search = c->search;
    const double floor =
        2.0 * (double)c->bytes / (search->machine->bandwidth * search->model->copy_efficiency);
    return !search->random && c->best->seconds < GOOD_ENOUGH * floor;
}

/* ---- Launches -------------------------------------------------------------------------------- */

static void try_launches(contest *c) {
    wb_segment *segment = &c->trial->segment;
    for (int i = 0; i < segment->count; i++) {
        wb_choice choice;
        wb_choose_tile(c->search, &c->trial->passes[i], 0, &choice);
        if (isinf(choice.seconds))
            return;
        c->trial->passes[i].tile = choice.tile;
        segment->blocks_per_processor[i] = choice.resident;
    }
    submit(c);
}

/* A phase trails the one before by a group, and by the slices that are running meanwhile. A slot of
 * the ring is taken again half as long after its last reader has started: reading comes first. */
static bool schedule(contest *c, double running_blocks) {
    wb_segment *segment = &c->trial->segment;
    int64_t tiles[WB_MAX_PHASES], fewest = INT64_MAX, tickets = 0;
    for (int i = 0; i < segment->count; i++) {
        tiles[i] = wb_tile_count(&c->trial->passes[i], &c->trial->passes[i].tile);
        fewest = wb_min(fewest, tiles[i]);
    }
    /* Tickets that a slice has no tile for are wasted. */
    int64_t slices = wb_max(1, fewest / TILES_IN_SLICE);
    for (;; slices--) {
        int64_t all = tickets = 0;
        for (int i = 0; i < segment->count; i++) {
            all += tiles[i];
            tickets += wb_ceil_div(tiles[i], slices);
        }
        if (slices == 1 || tickets * slices * 32 <= all * 33)
            break;
    }
    const double running = running_blocks / (double)tickets;
    const int64_t slack = (int64_t)ceil(running * wb_disturbance(c->search, 1.3));
    const int64_t slots = wb_ceil_div((slices + slack) * segment->count - slack / 2, slices);
    segment->slices = (int)slices;
    segment->lag = (int)(slices + slack);
    segment->slots = segment->temp_bytes ? (int)wb_min(slots, wb_chunk_count(&segment->nest)) : 0;
    return segment->slots * segment->temp_bytes <= c->job->most_temp_bytes &&
           tickets * slices < INT32_MAX / 2 / WB_MAX_GROUPS;
}

static void try_fused_launch(contest *c) {
    wb_segment *segment = &c->trial->segment;
    const int64_t chunks = wb_chunk_count(&segment->nest);
    if (chunks < 2 || c->bytes / chunks > c->search->machine->l2_bytes / 2)
        return;
    wb_choice choices[WB_MAX_PHASES][WB_CLASSES];
    for (int i = 0; i < segment->count; i++)
        wb_choose_tile(c->search, &c->trial->passes[i], chunks, choices[i]);
    for (int class = 0; class < WB_CLASSES; class ++) {
        bool possible = true;
        for (int i = 0; i < segment->count && possible; i++) {
            possible = !isinf(choices[i][class].seconds);
            c->trial->passes[i].tile = choices[i][class].tile;
            segment->blocks_per_processor[i] = choices[i][class].resident;
        }
        if (!possible)
            continue;
        const double running = c->search->machine->processors * segment->blocks_per_processor[0];
        for (int quarters = 4; quarters >= 2; quarters--)
            if (schedule(c, running * quarters / 4))
                submit(c);
    }
}

/* Whether the target's rows begin within sectors, as those of a real transform do. */
static bool is_ragged(const contest *c) {
    const wb_array *target = &c->job->target;
    bool ragged = false;
    for (const wb_step *step = c->job->steps; step < c->job->steps + c->job->count; step++) {
        const int64_t stride = target->strides[step->axis];
        ragged = ragged || (stride > 1 && stride * wb_element_bytes(target) % 32 != 0);
    }
    return ragged;
}

static void try_method(contest *c, wb_method method) {
    const bool several_passes = method.parts > 1;
    if (!several_passes || c->job->count == 1) {
        method.chunk_bytes = c->job->most_temp_bytes;
        if (wb_draft_passes(c->search, c->job, &method, c->trial))
            try_launches(c);
    }
    if (several_passes && !c->job->cached) {
        method.fused = true;
        method.chunk_bytes = wb_min(GROUP_BYTES, c->search->machine->l2_bytes / 16);
        if (wb_draft_passes(c->search, c->job, &method, c->trial))
            try_fused_launch(c);
        method.aligned = true;
        if (is_ragged(c) && !c->trial->segment.temp_bytes &&
            wb_draft_passes(c->search, c->job, &method, c->trial))
            try_fused_launch(c);
    }
}

/* ---- One step -------------------------------------------------------------------------------- */

/* Tries the `choices` divisors of n that are nearest to an even share, for each part in turn. */
static void try_factors(contest *c, wb_method *method, int part, int64_t n, int choices) {
    if (part == method->parts - 1) {
        method->sizes[part] = n;
        try_method(c, *method);
        return;
    }
    /* A real first part holds half as many points. */
    const double head = part == 0 && c->job->steps->real && !method->padded[0] ? 2 : 1;
    const double share = head * pow((double)n / head, 1.0 / (method->parts - part));
    int64_t below = (int64_t)(share + 1e-6), above = below + 1;
    for (int left = choices; left > 0 && (below > 1 || above < n);) {
        const bool down = below > 1 && (above >= n || (double)(below * above) > share * share);
        const int64_t factor = down ? below-- : above++;
        if ((double)factor > 100 * share)
            return;
        if (n % factor == 0 && factor < n) {
            method->sizes[part] = factor;
            try_factors(c, method, part + 1, n / factor, choices);
            left--;
        }
    }
}

static void try_length(contest *c, int64_t n, int64_t padded) {
    const int complex_bytes = c->search->problem->precision == WINGBEAT_F64 ? 16 : 8;
    const double room = (double)c->search->machine->shared_per_block / complex_bytes;
    wb_method method = {.parts = 1, .padded = {padded}};
    try_method(c, method);
    /* Another pass can pay only while 16 neighbouring lines would crowd a multiprocessor. */
    for (method.parts = 2; method.parts <= WB_MAX_PARTS && !is_settled(c); method.parts++) {
        const double longest = pow((double)n, 1.0 / (method.parts - 1));
        if (16 * longest < room && !isinf(c->best->seconds))
            return;
        try_factors(c, &method, 0, n, method.parts > 2 ? 2 : padded ? 3 : 4);
    }
}

static int64_t padding_with_odd_part(const wb_step *step, int64_t odd) {
    int64_t padded = odd;
    while (padded < wb_least_padding(step))
        padded *= 2;
    return padded;
}

/* Little data takes its padding from a short ladder, so that many lengths share their kernels. */
static void try_chirps(contest *c) {
    static const int odd_parts[] = {1, 3, 5, 9, 25, 7, 15, 27, 45, 21, 35};
    const int64_t power = padding_with_odd_part(c->job->steps, 1);
    const int count = c->bytes < LITTLE_DATA ? 2 : power > 32768 ? 5 : WB_COUNT(odd_parts);
    int64_t shortest = power;
    for (int i = 0; i < count; i++)
        shortest = wb_min(shortest, padding_with_odd_part(c->job->steps, odd_parts[i]));
    for (int i = 0; i < count; i++) {
        const int64_t padded = padding_with_odd_part(c->job->steps, odd_parts[i]);
        if (padded <= power && (i == 0 || 4 * padded <= 5 * shortest))
            try_length(c, padded, padded);
    }
}

static bool has_butterflies(const wb_search *search, const wb_step *step) {
    return wb_largest_factor(step->n) <=
           wb_largest_prime_radix(search->problem->precision == WINGBEAT_F64);
}

static void try_one_step(contest *c) {
    const wb_step *step = c->job->steps;
    const bool rough = wb_largest_factor(step->n) > WB_LARGEST_SMOOTH && step->flow != WB_ROUND;
    const bool shares_kernels = rough && c->bytes < LITTLE_DATA && step->n > 8192;
    if (has_butterflies(c->search, step) && !shares_kernels)
        try_length(c, step->n, 0);
    if (rough && !is_settled(c))
        try_chirps(c);
}

/* ---- Several steps --------------------------------------------------------------------------- */

/* Deals the steps from `from` on to the remaining passes, in every way. */
static void try_groupings(contest *c, wb_method *method, int part, int from) {
    const int left = c->job->count - from, later = method->parts - 1 - part;
    if (later < 0) {
        try_method(c, *method);
        return;
    }
    for (int count = later ? 1 : left; count <= left - later; count++) {
        const wb_step *steps = c->job->steps + from;
        bool direct = true;
        for (int i = 0; i < count; i++)
            direct = direct && has_butterflies(c->search, &steps[i]);
        if (!direct && count > 1)
            return;
        method->sizes[part] = count;
        method->padded[part] = direct ? 0 : INT64_MAX;
        for (int odd = 1; !direct && odd <= 5; odd += 2)
            method->padded[part] = wb_min(method->padded[part], padding_with_odd_part(steps, odd));
        try_groupings(c, method, part + 1, from + count);
    }
}

void wb_choose_segment(wb_search *search, const wb_job *job, wb_draft *best, wb_draft *trial) {
    contest c = {search, job, best, trial, wb_state_bytes(search->problem, job->states)};
    best->seconds = INFINITY;
    if (job->count == 1)
        try_one_step(&c);
    const int most_parts = job->count > 1 ? (int)wb_min(job->count, 3) : 0;
    for (wb_method method = {.parts = 1}; method.parts <= most_parts && !is_settled(&c);
         method.parts++)
        try_groupings(&c, &method, 0, 0);
}
