/* What an algorithm uses to turn its method into passes: their dims, strides and maps. */
#ifndef WB_GPU_PLAN_DRAFT_H
#define WB_GPU_PLAN_DRAFT_H

#include "gpu/plan/algorithm.h"

typedef struct wb_drafting {
    const wb_problem *problem;
    const wb_machine *machine;
    const wb_job *job;
    const wb_method *method;
    wb_draft *draft;
    unsigned axes;  /* those that the job transforms, as bits */
    wb_array inner; /* where data rests between the passes */
} wb_drafting;

/* Everything but the tiles. False if the method cannot do the job. */
bool wb_draft_passes(const wb_search *search, const wb_job *job, const wb_method *method,
                     wb_draft *draft);

unsigned wb_axes_of(const wb_step *steps, int count);

/* Whether the job's source and target are the two sides of a transform in place. */
bool wb_is_aliased(const wb_drafting *d);

/* Whether blocks over these axes may each write the target while others still read the source. */
bool wb_is_safe(const wb_drafting *d, unsigned axes);

/* Cuts the job into chunks and places the data between its passes, which `state` describes. */
void wb_place_inner(wb_drafting *d, wb_state state, bool in_target);

/* Appends a pass with no dims. The first reads the job's source, and the last writes its target. */
wb_pass *wb_start_pass(wb_drafting *d, wb_flow flow, bool first, bool last);

/* Has the pass apply the filter's program, at its turn or else to what it stores. */
void wb_add_turn(const wb_drafting *d, wb_pass *pass);

wb_dim *wb_add_dim(const wb_drafting *d, wb_pass *pass, int variable, int64_t n, int64_t weight);

/* Adds the variables outside `axes`, which the pass only loops over. */
void wb_add_looped_dims(const wb_drafting *d, wb_pass *pass, unsigned axes, const wb_state *state);

/* Gives a link a window on `length` points, unless it has them all. */
void wb_set_window(wb_link *link, int64_t first, int64_t count, int64_t length);

/* Connects a dim to the data on which a step begins or ends. */
void wb_map_end(const wb_drafting *d, wb_pass *pass, int dim, int port, const wb_step *step);

/* Appends one pass that takes the whole axes of `count` steps. False if they cannot share it. */
bool wb_add_whole_pass(wb_drafting *d, int from, int count, const wb_embedding *embedding);

#endif
