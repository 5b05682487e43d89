/* Linear convolution along one axis, as circular convolutions of blocks with windows.
 *
 * Number the outputs as in the full result, so that output j needs inputs j - taps + 1 to j.
 * Outputs [s, e) then need inputs [a, b), the part of [s - taps + 1, e) that exists, and nothing
 * wraps onto them in a block of at least max(e - a, b + taps - 1 - s) points. That is overlap-save
 * when there are several blocks. With one, it pads SAME and VALID results less than FULL ones. */
#include "convolve/blocks.h"

#include "base/arith.h"
#include "base/ladder.h"

/* Below this, a block's fixed costs outweigh its shorter transform. */
#define SHORTEST_BLOCK 1024
/* Up to this, a block stays in a GPU's shared memory or a CPU's second cache. */
#define LONGEST_LOCAL_BLOCK 8192

static int64_t doubled_to(int64_t length, int64_t least) {
    while (length < least)
        length *= 2;
    return length;
}

/* Even, for a real transform's sake. With so many rungs, none is more than a fifth above the last.
 */
static int64_t fast_length(int64_t least) {
    enum { RUNGS = 7 };
    return least == 1 ? 1 : 2 * wb_padded_length(RUNGS, wb_ceil_div(least, 2));
}

/* The overlap wastes an eighth of a block at most, or a quarter if that keeps the block local. */
static int64_t block_length(int64_t taps) {
    const int64_t roomy = wb_min(doubled_to(SHORTEST_BLOCK, 8 * taps), LONGEST_LOCAL_BLOCK);
    return doubled_to(roomy, 4 * taps);
}

static wb_like_blocks block_for(int64_t s, int64_t e, int64_t n, int64_t taps, bool correlate) {
    const int64_t a = wb_max(s - taps + 1, 0), b = wb_min(e, n);
    return (wb_like_blocks){
        .blocks = 1,
        .in_offset = a,
        .in_first = correlate ? a - (s - taps + 1) : 0,
        .in_count = b - a,
        .out_first = correlate ? 0 : s - a,
        .out_count = e - s,
    };
}

wb_blocks wb_choose_blocks(int64_t n, int64_t taps, wingbeat_mode mode, bool correlate,
                           bool may_cut) {
    if (mode == WINGBEAT_CIRCULAR)
        return (wb_blocks){.length = n,
                           .outputs = n,
                           .run_count = 1,
                           .runs = {{.blocks = 1, .in_count = n, .out_count = n}}};

    const int64_t first = mode == WINGBEAT_FULL   ? 0
                          : mode == WINGBEAT_SAME ? (taps - 1) / 2
                                                  : taps - 1;
    const int64_t end = mode == WINGBEAT_FULL   ? n + taps - 1
                        : mode == WINGBEAT_SAME ? first + n
                                                : n;
    const int64_t whole = wb_max(wb_max(end, n + taps - 1 - first), taps);
    const bool cut = may_cut && whole > wb_max(2 * block_length(taps), LONGEST_LOCAL_BLOCK);

    wb_blocks all = {.length = cut ? block_length(taps) : fast_length(whole),
                     .outputs = end - first};
    const int64_t hop = cut ? all.length - taps + 1 : all.outputs;
    for (int64_t s = first; s < end;) {
        wb_like_blocks run = block_for(s, wb_min(s + hop, end), n, taps, correlate);
        run.out_offset = s - first;
        if (cut && run.in_count == all.length)
            run.blocks = (n - s) / hop;
        all.runs[all.run_count++] = run;
        s += run.blocks * run.out_count;
    }
    return all;
}
