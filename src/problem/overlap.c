/* Whether parts of a strided layout can share an address.
 *
 * The exact question is a bounded integer equation, and NP-hard. These tests are sufficient ones:
 * they never miss an overlap, and they clear every layout whose axes nest or interleave. */
#include "base/arith.h"
#include "base/number.h"
#include "problem/problem.h"

enum { IN, OUT, SIDES };

typedef struct dimension {
    int64_t length[SIDES], stride[SIDES]; /* strides in bytes */
    bool between_blocks;
} dimension;

typedef struct layout {
    int count;
    dimension dimensions[WINGBEAT_MAX_RANK + WINGBEAT_MAX_BATCH_RANK];
    int element[SIDES];
} layout;

static layout layout_of(const wb_problem *problem, unsigned block_axes) {
    layout all = {.element = {wb_input_bytes(problem), wb_output_bytes(problem)}};
    for (int i = 0; i < problem->rank + problem->loop_rank; i++) {
        const bool loop = i >= problem->rank;
        const wb_axis axis = loop ? problem->loops[i - problem->rank] : problem->axes[i];
        const int64_t in = axis.in * all.element[IN], out = axis.out * all.element[OUT];
        /* A side with one point never takes its step, so any stride describes it. */
        if (axis.in_count > 1 || axis.out_count > 1)
            all.dimensions[all.count++] = (dimension){
                .length = {axis.in_count, axis.out_count},
                .stride = {axis.in_count > 1 ? in : out, axis.out_count > 1 ? out : in},
                .between_blocks = loop || !(block_axes >> i & 1),
            };
    }
    return all;
}

/* The bytes that both sides together cover along every dimension but `skip`, leaving out strides
 * of `limit` or more. *period becomes the greatest common divisor of those left out, or 0. */
static int64_t width(const layout *all, int skip, int64_t limit, int64_t *period) {
    int64_t lowest = 0, highest = 0;
    *period = 0;
    for (int side = IN; side < SIDES; side++) {
        int64_t low = 0, high = all->element[side];
        for (int i = 0; i < all->count; i++) {
            const int64_t stride = all->dimensions[i].stride[side];
            if (i == skip || all->dimensions[i].length[side] == 1)
                continue;
            if (wb_abs(stride) >= limit)
                *period = wb_gcd(*period, wb_abs(stride));
            else
                *(stride < 0 ? &low : &high) += stride * (all->dimensions[i].length[side] - 1);
        }
        lowest = wb_min(lowest, low);
        highest = wb_max(highest, high);
    }
    return highest - lowest;
}

/* Whether an input and an output element can meet only if their indices along dimension i agree:
 * shorter steps fit within one of its steps, and longer ones are multiples of its whole extent. */
static bool separates(const layout *all, int i) {
    const dimension *along = &all->dimensions[i];
    const int64_t step = wb_abs(along->stride[IN]);
    if (along->stride[IN] != along->stride[OUT] || step == 0)
        return false;
    int64_t period;
    const int64_t within = width(all, i, step, &period);
    const int64_t length = wb_max(along->length[IN], along->length[OUT]);
    return within <= step && (period == 0 || step * (length - 1) + within <= period);
}

/* A dimension that separates drops out of the question, which may let others follow. */
static bool blocks_are_apart(layout all) {
    for (int i = 0; i < all.count; i++)
        if (separates(&all, i)) {
            all.dimensions[i] = all.dimensions[--all.count];
            i = -1;
        }
    for (int i = 0; i < all.count; i++)
        if (all.dimensions[i].between_blocks)
            return false;
    return true;
}

bool wb_lines_up(const wb_problem *problem, unsigned axes) {
    for (int i = 0; i < problem->rank; i++) {
        const bool real = wb_has_real_axis(problem->kind) && i == problem->rank - 1;
        if (!(axes >> i & 1) && (real || wb_is_windowed(problem, i)))
            return false;
    }
    return blocks_are_apart(layout_of(problem, axes));
}

bool wb_input_may_overlap(const wb_problem *problem) {
    if (problem->frames.length)
        return true;
    /* The input against itself, with each element a block. */
    layout all = layout_of(problem, 0);
    all.element[OUT] = all.element[IN];
    for (int i = 0; i < all.count; i++) {
        all.dimensions[i].between_blocks = all.dimensions[i].length[IN] > 1;
        all.dimensions[i].length[OUT] = all.dimensions[i].length[IN];
        all.dimensions[i].stride[OUT] = all.dimensions[i].stride[IN];
    }
    return !blocks_are_apart(all);
}
