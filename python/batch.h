/* Runs a plain transform on the CPU with plans that do not depend on the size of its batch. */
#ifndef WINGBEAT_PYTHON_BATCH_H
#define WINGBEAT_PYTHON_BATCH_H

#include "box.h"
#include "job.h"

/* Up to here, a plan costs more than a copy of the array. */
#define SMALL_POINTS (1 << 16)

/* Of each part of a work area. */
#define WORK_ALIGNMENT 64

enum { MAX_PIECES = 5 };

typedef struct batch {
    /* What is asked. The input has just the points that the transform takes, and is not empty.
     * Strides are multiples of the elements. */
    wingbeat_kind kind;
    wingbeat_r2r r2r;
    wingbeat_type input_type; /* 0 unless the library must convert the input */
    int sizes[SIDES];         /* of the elements */
    bool is_double, in_place;
    bool backward; /* each exponent has the other sign than is natural for `kind` */
    int threads, rank, loop_count;
    double scale;
    dim axes[WINGBEAT_MAX_RANK], loops[MAX_DIMS];
    bool leads, trails; /* the first loop lies outside all axes; the last within them */

    /* What batch_plan adds. */
    enum { WHOLE, IN_PIECES, IN_STRIPS } way;
    int job_count;
    PyObject *capsules[MAX_PIECES]; /* null for a piece that is not needed */
    const job *jobs[MAX_PIECES];
    dim strip[WINGBEAT_MAX_RANK + 1]; /* the axes of a packed strip, and its width */
    size_t strip_bytes[SIDES], work_bytes;
} batch;

/* The elements that a side has along an axis of n points. */
static inline int64_t side_length(wingbeat_kind kind, int64_t n, bool is_last, int side) {
    return is_last && kind == (side == INPUT ? WINGBEAT_C2R : WINGBEAT_R2C) ? n / 2 + 1 : n;
}

static inline size_t aligned_bytes(int64_t bytes) {
    return (size_t)(bytes + WORK_ALIGNMENT - 1) / WORK_ALIGNMENT * WORK_ALIGNMENT;
}

/* False with an exception set. Either way the caller must call batch_release. */
bool batch_plan(batch *b);
void batch_release(batch *b);

/* Needs no lock on the interpreter. */
wingbeat_status batch_run(const batch *b, const char *input, char *output, char *work);

#endif
