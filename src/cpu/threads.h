/* One pool of threads for the process. */
#ifndef WB_CPU_THREADS_H
#define WB_CPU_THREADS_H

#include "base/arith.h"

#include <stdbool.h>

/* Does items begin to end - 1 of some job. What it computes must not depend on how they are cut. */
typedef void wb_task(const void *job, int64_t begin, int64_t end, char *scratch);

/* How a job is shared, and the scratch that each thread needs: a multiple of a cache line. */
typedef struct wb_sharing {
    int threads;
    int64_t scratch;
} wb_sharing;

/* A core fetches ahead to the end of a page, and would take away another's scratch again and again.
 * So a page on either side keeps each thread's apart from the others', and from the plan's tables.
 */
static inline int64_t wb_scratch_start(wb_sharing sharing, int thread) {
    const int64_t gap = sharing.threads > 1 && sharing.scratch > 0 ? 4096 : 0;
    return gap + thread * (sharing.scratch + gap);
}

static inline int64_t wb_total_scratch(wb_sharing sharing) {
    return wb_scratch_start(sharing, sharing.threads);
}

/* How many of the offered threads can be kept busy by so many points, in so many items. */
int wb_threads_for(int offered, int64_t points, int64_t items);

/* The threads of one plan, and whether they keep to the cores that share the caller's cache. */
typedef struct wb_team {
    int threads;
    bool near;
} wb_team;

wb_team wb_team_for(int offered, int64_t points);

/* Starts a team's threads and moves them into place. Fewer do no harm: a job is done by whoever
 * comes. */
void wb_prepare_threads(wb_team team);

void wb_share_among_threads(wb_sharing sharing, wb_task *task, const void *job, int64_t items,
                            char *scratch);

static inline void wb_share(wb_sharing sharing, wb_task *task, const void *job, int64_t items,
                            char *scratch) {
    if (sharing.threads > 1)
        wb_share_among_threads(sharing, task, job, items, scratch);
    else
        task(job, 0, items, scratch);
}

/* Spoils rows that this thread has read for the last time, by a write to each cache line. Between
 * the dies of an AMD processor, a line that was only read takes 12 times as long to write again. */
void wb_claim(char *data, int64_t stride, int64_t rows, int64_t width);

/* Cuts `total` things into pieces of `size`. The last piece takes from the one before it, if it
 * must, to hold at least `least`. */
typedef struct wb_pieces {
    int64_t total, size, least, count;
} wb_pieces;

static inline wb_pieces wb_cut(int64_t total, int64_t size, int64_t least) {
    return (wb_pieces){total, size, wb_min(least, total), wb_ceil_div(total, size)};
}

static inline int64_t wb_piece_start(const wb_pieces *pieces, int64_t i) {
    return i == pieces->count ? pieces->total
                              : wb_min(i * pieces->size, pieces->total - pieces->least);
}

#endif
