/* A route: the passes that solve a problem on a GPU, and how they are launched.
 *
 * Planning is a pure function of the problem and the machine. */
#ifndef WB_GPU_PLAN_ROUTE_H
#define WB_GPU_PLAN_ROUTE_H

#include "gpu/plan/machine.h"
#include "gpu/plan/pass.h"

#define WB_MAX_PHASES (2 * WB_MAX_PARTS - 1)
#define WB_MAX_SEGMENTS (2 * WINGBEAT_MAX_RANK)

/* A fused launch takes this many chunks at most, and has a line of counters for each. */
#define WB_MAX_GROUPS 8192
/* These come before those lines. The first counts the blocks that have started. */
#define WB_HEADER_LINES 8
#define WB_COUNTER_LINE_BYTES 32
#define WB_BROADCAST_BYTES 16 /* of shared memory, after the tile, for a block's number */

/* Variables that are taken a chunk at a time, innermost first, so that scratch stays small. */
typedef struct wb_nest {
    int count;
    struct wb_chunked {
        int variable;
        int64_t n, chunk;
    } loops[WB_MAX_VARIABLES];
} wb_nest;

/* Passes that hand each chunk on to one another, as launches of their own or fused into one.
 *
 * In a fused launch the passes are phases and the chunks are groups. The tiles of a group are dealt
 * into `slices`. A block takes its number from an atomic counter when it starts, as the virtual
 * blocks of Merrill and Garland's scan (2016) do, and successive numbers go to slice s of the first
 * phase, then slice s - lag of the second, and so on. A block thus waits only for blocks that have
 * started, and finds its input in L2. The scratch of such a launch has `slots`, each of which holds
 * a group. Unless `ring` is 0, a group takes the slot of the one that came so many before it. */
typedef struct wb_segment {
    int first, count; /* its passes */
    wb_nest nest;
    int64_t scratch_bytes; /* for one chunk */
    bool fused;
    int slices, lag, slots, ring;
    int blocks_per_processor[WB_MAX_PHASES]; /* what each pass's registers must leave room for */
} wb_segment;

/* Between segments, data rests in the caller's arrays or in `between_bytes` of the work area. */
typedef struct wb_route {
    int pass_count, segment_count;
    wb_pass *passes;
    wb_segment segments[WB_MAX_SEGMENTS];
    wb_nest nest;
    int64_t counter_bytes, between_bytes, scratch_bytes; /* the work area, in this order */
    double seconds;                                      /* by the cost model */
} wb_route;

/* Seed 0 names the default route: the best for the problem's anchor, whose kernels it then shares
 * with others (see anchor.c). Any other seed searches for the problem itself and disturbs the
 * costs, and so names one of the many routes that are right but probably slower: for calibrating
 * the model, for patient plans, and for tests. */
#define WB_UNDISTURBED (UINT64_C(1) << 62) /* the seed of the best route for the problem itself */
#define WB_ANCHORED (UINT64_C(1) << 63)    /* added to a seed, has it search at the anchor */

/* `algorithms` ends with a null. */
wingbeat_status wb_route_plan(const wb_problem *problem, const wb_machine *machine,
                              const struct wb_algorithm *const *algorithms, uint64_t seed,
                              wb_route *route);
void wb_route_free(wb_route *route);

static inline int64_t wb_route_work_bytes(const wb_route *route) {
    return route->counter_bytes + route->between_bytes + route->scratch_bytes;
}

static inline int64_t wb_chunk_count(const wb_nest *nest) {
    int64_t count = 1;
    for (int i = 0; i < nest->count; i++)
        count *= (nest->loops[i].n + nest->loops[i].chunk - 1) / nest->loops[i].chunk;
    return count;
}

/* Whether all the blocks of a pass's launch run at once, if `resident` share a processor. */
static inline bool wb_is_one_wave(const wb_machine *machine, const wb_segment *segment,
                                  const wb_pass *pass, int resident) {
    return !segment->fused &&
           wb_tile_count(pass, &pass->tile) <= (int64_t)resident * machine->processors;
}

void wb_route_print(const wb_problem *problem, const wb_route *route, wb_text *text);

#endif
