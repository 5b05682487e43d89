/* The lengths to which a transform may be padded: a short ladder, so that few kernels serve all
 * sizes. Each rung is a small odd number times a power of two. */
#ifndef WB_BASE_LADDER_H
#define WB_BASE_LADDER_H

#include <stdint.h>

/* The odd numbers are 1, 3, 5, 9, 25, 7, 15 and so on, about in order of their cost in butterflies.
 * A caller takes as many of them as it can afford to try. */
#define WB_RUNGS 15

/* The least length from `least` up that has odd number `rung`. */
int64_t wb_rung_length(int rung, int64_t least);

/* The shortest of those among the first `rungs`. */
int64_t wb_padded_length(int rungs, int64_t least);

#endif
