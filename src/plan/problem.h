/* The one description of a problem, which every front end lowers to and every back end plans. */
#ifndef WB_PLAN_PROBLEM_H
#define WB_PLAN_PROBLEM_H

#include "base/text.h"

/* Strides count elements of their own side. On a real axis, n is the real length. */
typedef struct wb_axis {
    int64_t n, in, out;
} wb_axis;

/* A problem for one placement, in canonical form:
 *
 * - No axis or loop has length 1, except that a real transform keeps its real axis, and a complex
 *   one keeps one axis if it has no other. Such an axis has strides of 1.
 * - The real axis is the last. The other axes, and the loops, fall in order of |output stride|.
 * - Loops that continue one another on both sides are merged.
 * - Unused entries and padding are zero, so equal problems compare equal with memcmp.
 *
 * In place, the transforms of the batch line up: no transform's output touches another's input.
 * Within one transform the two layouts may differ; wb_lines_up tells. */
typedef struct wb_problem {
    wingbeat_kind kind;
    wingbeat_precision precision;
    int rank, loop_rank;
    wb_axis axes[WINGBEAT_MAX_RANK];
    wb_axis loops[WINGBEAT_MAX_BATCH_RANK];
    bool in_place;
    bool input_is_scratch; /* the input may be overwritten, and does not overlap itself */
    bool load_callback, store_callback;
} wb_problem;

/* What a plan is made for. A placement that is not wanted, or not possible, is null. */
typedef struct wb_request {
    const wb_problem *out_of_place, *in_place;
    const wingbeat_callback *load, *store; /* null or complete; valid only while planning */
    int threads;                           /* at least 1 */
} wb_request;

/* One checked execution. It is in place when in == out, and the plan has that placement. */
typedef struct wb_call {
    void *in, *out;
    void *work; /* aligned to WB_WORK_ALIGNMENT */
    wingbeat_stream stream;
    double scale;
    bool inverse;
    unsigned callback_shared_bytes;
} wb_call;

#define WB_WORK_ALIGNMENT 256

/* Brings a problem whose lengths and strides are within the limits into canonical form. */
void wb_problem_canonicalize(wb_problem *problem);

/* The bytes of one stored real number, and of one element of each side. */
int wb_real_bytes(wingbeat_precision precision);
int wb_input_bytes(const wb_problem *problem);
int wb_output_bytes(const wb_problem *problem);

/* How many points each side has along an axis: n, or n/2 + 1. */
int64_t wb_input_length(const wb_problem *problem, int axis);
int64_t wb_output_length(const wb_problem *problem, int axis);

/* In place, whether each block spanned by the axes in the bit mask `axes` can be read and then
 * written without its output touching the input of another block. */
bool wb_lines_up(const wb_problem *problem, unsigned axes);

/* False only if no two input elements share an address. */
bool wb_input_may_overlap(const wb_problem *problem);

/* As in "r2c f32 1080x1920 32", followed by the strides unless they are packed. */
void wb_problem_print(const wb_problem *problem, wb_text *text);

#endif
