/* The transform that a planning call describes. */
#ifndef WB_CUFFT_TRANSFORM_H
#define WB_CUFFT_TRANSFORM_H

#include "result.h"

#include <cufftXt.h>
#include <stdbool.h>

/* One side of a planning call, as it was given. */
typedef struct wb_cufft_given_side {
    const void *embed;
    long long stride, distance;
} wb_cufft_given_side;

/* The arguments of any planning call, as they were given. */
typedef struct wb_cufft_arguments {
    int rank;
    const void *n;
    wb_cufft_given_side in, out;
    long long batch;
    bool wide; /* n and the embeds are arrays of long long, not of int */
    bool xt;   /* the three data types stand in for `type` */
    cufftType type;
    cudaDataType input_type, output_type, execution_type;
} wb_cufft_arguments;

typedef struct wb_cufft_side {
    int64_t strides[WINGBEAT_MAX_RANK], distance;
} wb_cufft_side;

/* Checked as cuFFT checks it. The native API checks the limits. */
typedef struct wb_cufft_transform {
    wingbeat_kind kind;
    wingbeat_precision precision;
    int rank;
    int64_t shape[WINGBEAT_MAX_RANK], batch;
    bool packed; /* there were no embeds, and the sides are not filled in */
    wb_cufft_side in, out;
} wb_cufft_transform;

cufftResult wb_cufft_read_transform(const wb_cufft_arguments *arguments,
                                    wb_cufft_transform *transform);

/* For the trace. The arguments need not be valid. */
void wb_cufft_print_arguments(const wb_cufft_arguments *arguments, char *text, size_t capacity);

/* The native problem, on the default device. It points into `transform`. */
wingbeat_problem wb_cufft_problem(const wb_cufft_transform *transform);

/* Of the input or the output: whether it is real, the bytes of one element, the points along an
 * axis, and the points and the bytes of one transform. */
bool wb_cufft_is_real(const wb_cufft_transform *transform, bool output);
size_t wb_cufft_element_bytes(const wb_cufft_transform *transform, bool output);
int64_t wb_cufft_length(const wb_cufft_transform *transform, bool output, int axis);
int64_t wb_cufft_points(const wb_cufft_transform *transform, bool output);
size_t wb_cufft_packed_bytes(const wb_cufft_transform *transform, bool output);

/* The bits of a cufftXtCallbackType. */
enum { WB_CUFFT_DOUBLE = 1, WB_CUFFT_REAL = 2, WB_CUFFT_STORE = 4 };

/* Fails unless callbacks of this valid type handle the elements that the transform has. */
cufftResult wb_cufft_check_callback_type(const wb_cufft_transform *transform,
                                         cufftXtCallbackType type);

#endif
