/* What the parts of the GPU planner share while they look for a route. */
#ifndef WB_GPU_PLAN_SEARCH_H
#define WB_GPU_PLAN_SEARCH_H

#include "gpu/plan/cost.h"

typedef struct wb_search {
    const wb_problem *problem;
    const wb_machine *machine;
    const struct wb_algorithm *const *algorithms;
    uint64_t random; /* 0 unless costs are to be disturbed */
} wb_search;

/* 1, or in a disturbed search a random factor between 1/range and range. */
double wb_disturbance(wb_search *search, double range);

/* ---- Radices (radix.c) ----------------------------------------------------------------------- */

typedef struct wb_radices {
    int count;
    int radix[WB_MAX_DIGITS];
} wb_radices;

/* A length with no larger prime factor is never embedded, and so is free to turn. */
#define WB_LARGEST_SMOOTH 13

/* The fewest radices that multiply to n, as even as they can be, in falling order. Only a prime may
 * exceed `most`. False if there are more than a tile can hold. */
bool wb_choose_radices(int64_t n, int most, wb_radices *radices);

/* ---- Tiles (tile.c, banks.c) ----------------------------------------------------------------- */

/* The phases of a fused launch must agree on their blocks: each class is one way to. */
#define WB_CLASSES 9

typedef struct wb_choice {
    double seconds; /* infinite if nothing fits */
    int resident;
    wb_tile tile;
} wb_choice;

/* The best tile for a launch of its own, if `fused_chunks` is 0. Otherwise the best in each class,
 * for a phase that runs that many times. */
void wb_choose_tile(wb_search *search, const wb_pass *pass, int64_t fused_chunks, wb_choice *best);

/* Gives the digits their strides in shared memory, within `most_bytes`, and picks the order of the
 * inner stages' threads, so that few accesses meet in a bank. */
void wb_lay_out_tile(const wb_machine *machine, wb_pass *pass, int most_bytes);

/* The shared memory that a block may use, and still leave its callbacks all they may ask for. */
int wb_most_shared_bytes(const wb_search *search);

/* ---- Segments (segment.c) -------------------------------------------------------------------- */

/* One axis, taken one way. */
typedef struct wb_step {
    int axis;
    wb_flow flow;
    bool real;        /* its time side is real */
    bool first, last; /* the axis's input, or output, window applies */
    bool turns;       /* it has the filter's program, at its turn or else on the way out */
    int64_t n;        /* the length of the complex or real transform that does the work */
} wb_step;

/* What the data looks like between two steps. */
typedef struct wb_state {
    bool real;
    int64_t extents[WB_MAX_VARIABLES];
    int64_t most_batch; /* if not 0, the kernels must serve any extent of the batch up to this */
} wb_state;

/* Steps that are to become one segment. `states` has one entry more than `steps`. */
typedef struct wb_job {
    const wb_step *steps;
    const wb_state *states;
    int count;
    wb_array source, target;
    unsigned chunked; /* the variables, as bits, of which the states hold just one chunk */
    bool cached;      /* all the data fits in L2 */
    int64_t most_scratch_bytes;
} wb_job;

typedef struct wb_draft wb_draft; /* see algorithm.h */
struct wb_method;

/* `trial` is scratch. The result's seconds are infinite if the job cannot be one segment. */
void wb_choose_segment(wb_search *search, const wb_job *job, wb_draft *best, wb_draft *trial);

/* Redoes a segment that `method` made at an anchor, and its passes, for the same job at another
 * size. Tiles and launches stay. Returns its seconds, which are infinite if it does not fit. */
double wb_refit_segment(const wb_search *search, const wb_job *job, const struct wb_method *method,
                        wb_segment *segment, wb_pass *passes, wb_draft *trial);

/* ---- Anchors (anchor.c, tiling.c) ------------------------------------------------------------ */

/* Up to this batch, kernels are shared even where that takes a test of bounds. */
#define WB_MOST_SHARING_BATCH 256

/* The batch is the outermost loop. */
static inline int wb_batch_variable(const wb_problem *problem) { return problem->rank; }

/* The problem whose route is searched in place of `problem`, and the largest batch that it stands
 * for: 0 if only its own. False if the problem has no anchor. */
bool wb_find_anchor(const wb_problem *problem, const wb_machine *machine, wb_problem *anchor,
                    int64_t *most_batch);

/* Gives a pass that has its tile a tiling. If `shared`, other batches will take the same. */
void wb_choose_tiling(const wb_search *search, const wb_segment *segment, int phase, bool shared,
                      wb_pass *pass);

/* Fits the anchor's tiling, which the pass has, to the pass's own extents. False if it cannot. */
bool wb_refit_tiling(const wb_problem *problem, bool shared, wb_pass *pass);

/* ---- Scratch arrays (scratch.c) -------------------------------------------------------------- */

/* The data that L2 keeps from one launch to the next. */
static inline double wb_cached_bytes(const wb_machine *machine) {
    return machine->model.l2_fits * (double)machine->l2_bytes;
}

/* That of the input. */
wb_state wb_first_state(const wb_problem *problem);

/* The bytes of a state in the precision in which it is computed. */
int64_t wb_state_bytes(const wb_problem *problem, const wb_state *state);

/* The smallest state that holds each of `count`. */
wb_state wb_union_of_states(const wb_state *states, int count);

/* Whether data in `state` can rest, without loss, in an array that holds `held`. */
bool wb_can_rest(const wb_problem *problem, const wb_state *state, const wb_array *array,
                 const wb_state *held);

/* Cuts the variables outside the bit mask `whole` into chunks, until `state` takes about `bytes`.
 * A variable along which the arrays are contiguous keeps `least_run` points together. That is more
 * than 1 only for the groups of a fused launch. */
void wb_cut_into_chunks(const wb_problem *problem, const wb_array *source, const wb_array *target,
                        unsigned whole, int64_t bytes, int64_t least_run, wb_state *state,
                        wb_nest *nest);

/* Lays out `state` in the work area, its variables in the order that they have in the two arrays,
 * and returns its bytes. */
int64_t wb_lay_out_scratch(const wb_problem *problem, const wb_array *source,
                           const wb_array *target, const wb_state *state, wb_buffer buffer,
                           wb_array *scratch);

/* A row's length in scratch: whole lines of cache, where that wastes little. */
int64_t wb_padded_row(int64_t n);

#endif
