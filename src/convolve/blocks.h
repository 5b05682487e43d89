/* Linear convolution along one axis, as circular convolutions of blocks with windows. */
#ifndef WB_CONVOLVE_BLOCKS_H
#define WB_CONVOLVE_BLOCKS_H

#include "wingbeat.h"

#include <stdbool.h>

/* Blocks with the same windows, each out_count points after the one before. */
typedef struct wb_like_blocks {
    int64_t blocks;
    int64_t in_offset, out_offset; /* where the first block's windows begin, in the arrays */
    int64_t in_first, in_count, out_first, out_count;
} wb_like_blocks;

/* A block at the start of the signal, those within it, and two at its end. */
#define WB_MAX_BLOCK_RUNS 4

/* The filter lies at the start of a block; to correlate, its spectrum is conjugated. */
typedef struct wb_blocks {
    int64_t length;  /* of each block's transform */
    int64_t outputs; /* along the whole axis */
    int run_count;
    wb_like_blocks runs[WB_MAX_BLOCK_RUNS];
} wb_blocks;

/* For a signal of n points and a filter of `taps`, which is at most n if the mode is VALID or
 * CIRCULAR. Unless `may_cut`, there is one block. */
wb_blocks wb_choose_blocks(int64_t n, int64_t taps, wingbeat_mode mode, bool correlate,
                           bool may_cut);

#endif
