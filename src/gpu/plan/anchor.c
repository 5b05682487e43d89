/* Problems that differ only in size should share their kernels, since compiling one costs as much
 * as thousands of executions. A search for each would defeat that: many tiles are within a percent
 * of the best, and every batch tips the balance another way.
 *
 * So the batches of a shape are divided into ranges, and the search is made for one batch in each,
 * its anchor. The others take the anchor's methods, tiles and launches, with extents, chunks and
 * work sizes of their own. The ranges depend on the shape and the machine alone, so the result does
 * not depend on what was planned before, and both placements change kernels at the same batches.
 *
 * The length of a padded or cropped signal has an anchor likewise, in the middle of its octave. */
#include "base/arith.h"
#include "base/ladder.h"
#include "gpu/plan/draft.h"

/* With this many times the data that L2 keeps, a launch's start and end no longer matter. */
#define SATURATION 16
#define RANGE_RATIO 5 /* of the largest batches of the first two ranges */
#define MANY 160      /* if L2 keeps so many transforms, its end would leave the third range few */

/* ---- Batches --------------------------------------------------------------------------------- */

typedef struct range {
    int64_t anchor, most;
} range;

/* Anchors are powers of two, as the commonest batches are. */
static int64_t power_above(int64_t n) { return wb_rung_length(0, n + 1); }

/* The largest batch whose data L2 keeps. Routes change most where that ends. */
static int64_t most_cached(const wb_problem *problem, const wb_machine *machine) {
    wb_state one = wb_first_state(problem);
    one.extents[wb_batch_variable(problem)] = 1;
    return (int64_t)(wb_cached_bytes(machine) / (double)wb_state_bytes(problem, &one));
}

/* Batches from 2 to 256 have three ranges. Where L2 keeps several transforms, they are for data
 * that leaves the GPU partly idle, for data that L2 keeps, and for the rest. Otherwise the second
 * is for fused launches that are too short to hide their start. The bounds were chosen by the cost
 * model, on random shapes for an H100. Larger batches have a range to an
 * octave. */
static range range_of(int64_t batch, int64_t cached) {
    const int64_t unit = wb_max(cached, 2), saturated = SATURATION * unit;
    const range last = {power_above(saturated), WINGBEAT_MAX_POINTS};
    if (batch > WB_MOST_SHARING_BATCH) {
        int64_t most = saturated;
        while (most / 2 >= batch)
            most /= 2;
        return batch > saturated ? last : (range){power_above(most / 2), most};
    }
    const bool few = cached < RANGE_RATIO;
    const int64_t second = few ? RANGE_RATIO * unit : cached < MANY ? cached : MANY / 2;
    const int64_t first = few ? unit : wb_max(second / RANGE_RATIO, 2);
    if (batch <= first)
        return (range){wb_max(power_above(first / 3), 2), first};
    if (batch <= second)
        return (range){power_above(wb_max(second / 3, first)), second};
    return last.anchor <= WB_MOST_SHARING_BATCH
               ? last
               : (range){WB_MOST_SHARING_BATCH, WB_MOST_SHARING_BATCH};
}

/* A batch that lies inside another variable, as that of columns does, sets the length and the
 * alignment of the runs in memory. Another batch's tiles lost 10% there on average, and up to 90%.
 */
static bool is_outermost(const wb_problem *problem) {
    const wb_axis *batch = problem->loops;
    bool outermost = true;
    for (int i = 0; i < wb_variable_count(problem); i++) {
        const wb_axis *other = wb_variable(problem, i);
        outermost = outermost &&
                    (other == batch || (wb_stride_rank(other->in) < wb_stride_rank(batch->in) &&
                                        wb_stride_rank(other->out) < wb_stride_rank(batch->out)));
    }
    return outermost;
}

/* Returns the largest batch of the range. */
static int64_t move_batch(wb_problem *problem, const wb_machine *machine) {
    wb_axis *batch = problem->loops;
    const range r = range_of(batch->n, most_cached(problem, machine));
    batch->n = batch->in_count = batch->out_count = r.anchor;
    return r.most;
}

/* ---- Windows --------------------------------------------------------------------------------- */

/* False if the kernel is compiled for the window's count. The anchor's is odd, since a length that
 * comes with the data seldom leaves rows aligned. Loops that stepped over whole rows still do. */
static bool move_window(wb_problem *problem, int port) {
    wb_axis *axis = problem->axes;
    const bool in = port == WB_SOURCE;
    int64_t *count = in ? &axis->in_count : &axis->out_count;
    wb_link link = {0};
    wb_set_window(&link, in ? axis->in_first : axis->out_first, *count,
                  (in ? wb_input_length : wb_output_length)(problem, 0));
    if (link.least == link.most)
        return false;
    *count = (link.least + link.most) / 2 | 1;
    const int64_t step = wb_abs(in ? axis->in : axis->out);
    for (wb_axis *loop = problem->loops; step && loop < problem->loops + problem->loop_rank;
         loop++) {
        int64_t *stride = in ? &loop->in : &loop->out;
        if (*stride % (step * link.count) == 0)
            *stride = *stride / link.count * *count;
    }
    return true;
}

/* ---- Anchors --------------------------------------------------------------------------------- */

/* With several axes, windows stay: they decide the order of the steps, and how many lines each has.
 */
bool wb_find_anchor(const wb_problem *problem, const wb_machine *machine, wb_problem *anchor,
                    int64_t *most_batch) {
    *anchor = *problem;
    bool moved = false;
    for (int port = WB_SOURCE; port <= WB_TARGET; port++)
        moved |= problem->rank == 1 && !problem->frames.length && move_window(anchor, port);
    *most_batch = problem->loop_rank && is_outermost(problem) ? move_batch(anchor, machine) : 0;
    return moved || *most_batch > 0;
}
