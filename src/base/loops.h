/* Nested loops over several strided arrays at once. */
#ifndef WB_BASE_LOOPS_H
#define WB_BASE_LOOPS_H

#include <stdbool.h>
#include <stdint.h>

#define WB_LOOP_ARRAYS 12

typedef struct wb_loop {
    int64_t n;
    int64_t strides[WB_LOOP_ARRAYS]; /* 0 for an array that the caller does not have */
    int mark;                        /* the caller's; a loop with a mark is never merged */
    int name;                        /* the caller's; merged loops take that of the innermost */
} wb_loop;

/* Drops the loops of length 1, and puts the others outermost first: by the size of their strides in
 * array `leading`, and then in each array in turn. Merges those that continue one another in every
 * array. Returns how many are left. */
int wb_merge_loops(wb_loop *loops, int count, int leading);

#endif
