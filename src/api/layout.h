/* Checks the shape and the strides of a caller's array, and fills in those that were left out. */
#ifndef WB_API_LAYOUT_H
#define WB_API_LAYOUT_H

#include "base/status.h"

#include <stdbool.h>

/* Checks that each length is positive, and multiplies *points by them within the limit. */
wingbeat_status wb_check_lengths(const int64_t *lengths, int count, const char *name,
                                 int64_t *points);

typedef struct wb_given_array {
    const char *name; /* "input" for the fields input_strides and batch_input_strides */
    bool written;     /* and so must not have a stride of 0 */
    int rank, batch_rank;
    const int64_t *shape, *batch_shape;
    const int64_t *strides, *batch_strides; /* null means packed */
    int64_t padded_row;                     /* the least length of a packed row */
} wb_given_array;

typedef struct wb_layout {
    int64_t strides[WINGBEAT_MAX_RANK], batch_strides[WINGBEAT_MAX_BATCH_RANK];
} wb_layout;

/* The stride of an axis of length 1 means nothing, and is replaced by the packed one. */
wingbeat_status wb_lay_out(const wb_given_array *array, wb_layout *layout);

#endif
