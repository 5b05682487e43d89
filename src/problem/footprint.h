/* The bytes that an array takes up around its pointer, and a test of whether two arrays overlap.
 *
 * overlap.c never misses an overlap, and may see one where there is none. This test errs the other
 * way, since it refuses calls: it looks for the lowest or the highest byte of either array among
 * those of the other. That finds every overlap of two arrays with no gaps. */
#ifndef WB_PROBLEM_FOOTPRINT_H
#define WB_PROBLEM_FOOTPRINT_H

#include "problem/problem.h"

/* All zeros is no array. */
typedef struct wb_footprint {
    int64_t low, high; /* from its lowest byte to just past its highest */
    int element_bytes, count;
    struct wb_repeat {
        int64_t n, bytes;
    } repeats[WINGBEAT_MAX_RANK + WINGBEAT_MAX_BATCH_RANK]; /* the farthest apart come first */
} wb_footprint;

/* A single element, to which each axis is then added. `stride` counts elements. */
void wb_footprint_start(wb_footprint *footprint, int element_bytes);
void wb_footprint_repeat(wb_footprint *footprint, int64_t n, int64_t stride);

/* The arrays of a problem. Each part of a split side has that side's footprint. */
enum { WB_INPUT_FOOTPRINT, WB_OUTPUT_FOOTPRINT, WB_OPERAND_FOOTPRINTS };

/* An array that only a callback sees, or that no program reads, has none. */
void wb_footprint_of(const wb_problem *problem, int array, wb_footprint *footprint);

/* True only if some byte belongs to both. */
bool wb_surely_overlap(const wb_footprint *a, const void *at_a, const wb_footprint *b,
                       const void *at_b);

#endif
