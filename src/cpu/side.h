/* One side of a pass: how its lines are fetched into a buffer, or put back from one. Strides and
 * windows end here, and whatever does more than move numbers goes on to sweep.h. */
#ifndef WB_CPU_SIDE_H
#define WB_CPU_SIDE_H

#include "base/loops.h"
#include "cpu/builder.h"
#include "cpu/format.h"

_Static_assert(WB_ARRAYS <= WB_LOOP_ARRAYS, "a loop has a stride for each array");

/* From the fastest. */
typedef enum wb_access {
    WB_ACCESS_DIRECT, /* the actions use the array itself */
    WB_ACCESS_COPY,
    WB_ACCESS_ZIP,
    WB_ACCESS_TRANSPOSE,
    WB_ACCESS_SCALAR,
    WB_ACCESS_SWEEP
} wb_access;

typedef struct wb_sweep wb_sweep;

/* A filter's turn is a side with no array. Strides count the array's elements. */
typedef struct wb_side {
    wb_cpu_array array;
    wb_format format;
    bool real;                    /* the points in the buffer are */
    int64_t length, first, count; /* a line's points, and the window of them that is stored */
    int64_t stride, line_stride;
    wb_locality locality;
    wb_access access;
    wb_sweep *sweep; /* null if its elements are the points themselves */
} wb_side;

/* Where an execution has got to. */
typedef struct wb_position {
    const wb_call *call;
    char *middle;
    int64_t slab;
    int64_t offsets[WB_ARRAYS];
} wb_position;

static inline char *wb_array_start(const wb_position *position, wb_cpu_array array) {
    const wb_call *call = position->call;
    return array == WB_ARRAY_INPUT    ? call->in
           : array == WB_ARRAY_OUTPUT ? call->out
           : array == WB_ARRAY_MIDDLE ? position->middle
                                      : (char *)call->operands[array - WB_ARRAY_OPERANDS];
}

static inline char *wb_imaginary_start(const wb_position *position, wb_cpu_array array) {
    return array == WB_ARRAY_INPUT ? position->call->in_imaginary : position->call->out_imaginary;
}

/* Lines `line` and on from a position, and their buffer. */
typedef struct wb_transfer {
    const wb_kernels *kernels;
    const wb_position *position;
    int64_t line, lines;
    char *buffer, *scratch;
    int64_t pitch, dist; /* the buffer's bytes between points, and between lines */
    bool single, storing;
} wb_transfer;

/* Where a buffer holds point j of a line. */
static inline char *wb_buffer_at(const wb_transfer *t, bool real, int64_t line, int64_t j) {
    char *start = t->buffer + line * t->dist;
    return real ? start + (j >> 1) * t->pitch + (j & 1) * (t->kernels->point_bytes >> 1)
                : start + j * t->pitch;
}

wb_access wb_choose_access(const wb_side *side, bool single, bool may_be_direct);
const char *wb_access_name(wb_access access);

#define WB_ACCESS_COST 40 /* to start on a line */

/* To move one line, or one vector of them, by any access but a sweep. */
double wb_access_cost(const wb_kernels *kernels, const wb_side *side, bool single);

/* Moves `count` points from point `first` on, whose elements begin at `data` and, on a split side,
 * at `imaginary`. */
void wb_move_points(const wb_side *side, const wb_transfer *transfer, int64_t first, int64_t count,
                    char *data, char *imaginary);

/* Writes zeros to the points outside the window, and to the spare half of an odd real line. */
void wb_clear_padding(const wb_side *side, const wb_transfer *transfer);

/* Moves the whole window. */
void wb_move_lines(const wb_side *side, const wb_transfer *transfer);

#endif
