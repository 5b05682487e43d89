/* The one description of a problem, which every front end lowers to and every back end plans. */
#ifndef WB_PROBLEM_PROBLEM_H
#define WB_PROBLEM_PROBLEM_H

#include "base/text.h"
#include "problem/program.h"

/* A transformed axis or a loop. Strides count elements of their own side, which on a split side are
 * reals. On a real axis, n is the real length.
 *
 * The input holds in_count points, its element j being point in_first + j modulo the length, and
 * the other points are zeros. The output keeps out_count points from out_first likewise.
 * The complex side of a real axis has n/2 + 1 points. A loop's windows are whole. */
typedef struct wb_axis {
    int64_t n, in, out;
    int64_t in_first, in_count, out_first, out_count;
    int64_t operands[WINGBEAT_MAX_OPERANDS]; /* their strides */
    int64_t sample;   /* how far one step moves within a framed signal: see wb_frames */
    wingbeat_r2r r2r; /* 0 except on an axis of an R2R */
    int padding;
} wb_axis;

/* Unless `length` is 0, the input is cut from a signal of so many samples, `stride` apart. An
 * element's sample s is `start` plus the sum of each index times its axis's `sample`. The input's
 * strides lead to the place of sample s - start, and so the element lies (t - s + start) strides
 * further on, where t is s or, beyond the ends, its reflection. */
typedef struct wb_frames {
    int64_t length, start, stride;
    int64_t reflects; /* else the signal is 0 beyond its ends, as padding is */
} wb_frames;

/* A problem for one placement, in canonical form:
 *
 * - No axis or loop has length 1, except that a real axis is kept, and so is one axis if there is
 *   no other. Such an axis has strides of 1, and in an R2R it is a Hartley transform: a copy.
 * - R2C, C2R and FILTER_REAL have a real axis, the last. The other axes, and the loops, fall in
 *   order of |output stride|, except that a filter's axes keep the order of its packed spectrum.
 * - Loops that continue one another in every array are merged.
 * - Every window is filled in, starts within its side, and holds at least one point.
 * - Unused entries and padding are zero, so equal problems compare equal with memcmp.
 *
 * In place, the transforms of the batch line up: no transform's output touches another's input.
 * Within one transform the two layouts may differ; wb_lines_up tells. */
typedef struct wb_problem {
    wingbeat_kind kind;
    wingbeat_precision precision; /* in which it is computed: F32 or F64 */
    int rank, loop_rank;
    wb_axis axes[WINGBEAT_MAX_RANK];
    wb_axis loops[WINGBEAT_MAX_BATCH_RANK];
    wb_frames frames;
    wb_element input, output, operands[WINGBEAT_MAX_OPERANDS];
    int operand_count;
    wb_program programs[WB_PROGRAMS]; /* a filter always has one at the turn */
    bool has_spectrum; /* the last operand is the call's spectrum, which the call may conjugate */
    bool in_place;
    bool input_is_scratch; /* the input may be overwritten, and does not overlap itself */
    bool load_callback, store_callback;
    bool split_input, split_output; /* never with a callback; in place, both or neither */
} wb_problem;

/* What a plan is made for. A placement that is not wanted, or not possible, is null. */
typedef struct wb_request {
    const wb_problem *out_of_place, *in_place;
    const wingbeat_callback *load, *store; /* null or complete; valid only while planning */
    int threads;                           /* at least 1 */
    bool patient;                          /* the best few routes may be timed */
} wb_request;

/* One checked execution. It is in place when in == out, and the plan has that placement. */
typedef struct wb_call {
    void *in, *out;
    void *work; /* aligned to WB_WORK_ALIGNMENT */
    wingbeat_stream stream;
    double scale;
    bool inverse; /* always for C2R; never for R2C, R2R and filters */
    unsigned callback_shared_bytes;
    void *in_imaginary, *out_imaginary; /* of a split side; equal in place */
    bool conjugate;                     /* multiply by the spectrum's conjugate */
    const void *const *operands;        /* the spectrum among them */
    const double *scalars;
} wb_call;

#define WB_WORK_ALIGNMENT 256

/* Brings the axes and loops of a problem that is within the limits into canonical form. A count of
 * 0 stands for all points from the first. Returns the factor by which the R2R axes of length 1 that
 * it dropped would have multiplied the result. */
double wb_problem_canonicalize(wb_problem *problem);

static inline bool wb_is_filter(wingbeat_kind kind) {
    return kind == WINGBEAT_FILTER || kind == WINGBEAT_FILTER_REAL;
}

static inline bool wb_has_real_axis(wingbeat_kind kind) {
    return kind == WINGBEAT_R2C || kind == WINGBEAT_C2R || kind == WINGBEAT_FILTER_REAL;
}

/* Of the transform itself. What the arrays hold is the problem's `input` and `output`. */
static inline bool wb_input_is_complex(wingbeat_kind kind) {
    return kind == WINGBEAT_C2C || kind == WINGBEAT_C2R || kind == WINGBEAT_FILTER;
}

static inline bool wb_output_is_complex(wingbeat_kind kind) {
    return kind == WINGBEAT_C2C || kind == WINGBEAT_R2C || kind == WINGBEAT_FILTER;
}

/* The bytes of one stored real number, and of what each side's strides count. */
int wb_real_bytes(wingbeat_precision precision);
int wb_input_bytes(const wb_problem *problem);
int wb_output_bytes(const wb_problem *problem);

/* How many points each side has along an axis, whatever its window: n, or n/2 + 1. */
int64_t wb_input_length(const wb_problem *problem, int axis);
int64_t wb_output_length(const wb_problem *problem, int axis);

/* Whether either window of an axis leaves out a point, or moves one. */
bool wb_is_windowed(const wb_problem *problem, int axis);

/* In place, whether each block spanned by the axes in the bit mask `axes` can be read and then
 * written without its output touching the input of another block. False if the mask leaves out a
 * real or a windowed axis. */
bool wb_lines_up(const wb_problem *problem, unsigned axes);

/* False only if no two input elements share an address. */
bool wb_input_may_overlap(const wb_problem *problem);

/* As in "r2c f32 1080x1920 32", followed by whatever differs from plain, packed data. */
void wb_problem_print(const wb_problem *problem, wb_text *text);

#endif
