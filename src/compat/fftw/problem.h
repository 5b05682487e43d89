/* A transform as FFTW's most general calls describe it. Every other call is a case of those. */
#ifndef WB_COMPAT_FFTW_PROBLEM_H
#define WB_COMPAT_FFTW_PROBLEM_H

#include "failure.h"
#include "wingbeat.h"

#include <stdbool.h>

/* Of the transform, and of the batch. It is also NumPy's limit. */
#define WB_FFTW_MAX_RANK 64
#define WB_FFTW_MAX_DIMS (2 * WB_FFTW_MAX_RANK + 1)

enum { IN, OUT, SIDES };

typedef struct wb_fftw_dim {
    int64_t n, stride[SIDES]; /* strides count elements, which on a split side are reals */
    wingbeat_r2r r2r;
} wb_fftw_dim;

typedef struct wb_fftw_problem {
    wingbeat_kind kind;
    wingbeat_precision precision;
    bool split[SIDES]; /* only a complex side can be */
    bool inverse;
    bool may_destroy_input;
    int threads;
    int batch_rank, rank;
    wb_fftw_dim *dims; /* the batch's, then the transform's */
} wb_fftw_problem;

typedef struct wb_fftw_arrays {
    void *data[SIDES];
    void *imaginary[SIDES]; /* null unless that side is split */
} wb_fftw_arrays;

/* Checks the lengths and the strides, and drops the axes that do nothing. A transform of rank 0
 * between real and complex numbers gains an axis of length 1, for which `dims` must have room. */
bool wb_fftw_normalize(wb_fftw_problem *problem);

/* Whether each output lies where its input does, if the two arrays start together. */
bool wb_fftw_sides_are_alike(const wb_fftw_problem *problem);

/* Whether some batch axis has length 0. */
bool wb_fftw_is_empty(const wb_fftw_problem *problem);

static inline int wb_fftw_dim_count(const wb_fftw_problem *problem) {
    return problem->batch_rank + problem->rank;
}

static inline int wb_fftw_real_bytes(const wb_fftw_problem *problem) {
    return problem->precision == WINGBEAT_F64 ? 8 : 4;
}

/* The reals in one of a side's numbers: 1 or 2. */
int wb_fftw_parts(const wb_fftw_problem *problem, int side);

/* The bytes of what a side's strides count. */
int wb_fftw_element_bytes(const wb_fftw_problem *problem, int side);

/* How many numbers a side has along dims[i]: n, or n/2 + 1. */
int64_t wb_fftw_length(const wb_fftw_problem *problem, int side, int i);

#endif
