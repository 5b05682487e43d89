/* Boxes of an array's points, and the arithmetic on them. */
#ifndef WB_DISTRIBUTED_BOX_H
#define WB_DISTRIBUTED_BOX_H

#include "wingbeat.h"

#include <stdbool.h>

#define WB_AXES WINGBEAT_MAX_RANK

/* Points from `lower` up to `upper`. Axes past the array's own run from 0 to 1. */
typedef struct wb_box {
    int64_t lower[WB_AXES], upper[WB_AXES];
} wb_box;

typedef struct wb_strides {
    int64_t of[WB_AXES];
} wb_strides;

static inline int64_t wb_box_length(const wb_box *box, int axis) {
    return box->upper[axis] - box->lower[axis];
}

/* A null `lower` means the origin. */
wb_box wb_box_make(int axes, const int64_t *lower, const int64_t *upper);

int64_t wb_box_volume(const wb_box *box);
bool wb_box_equal(const wb_box *a, const wb_box *b);
wb_box wb_box_common(const wb_box *a, const wb_box *b);

/* Row-major strides without gaps. */
wb_strides wb_box_packed(const wb_box *box);

/* The elements that an array with these strides takes up, counting the padding of its last row. */
int64_t wb_box_room(const wb_box *box, const wb_strides *strides);

/* One of `count` slices along an axis. The first (length mod count) are one longer. */
wb_box wb_box_slice(wb_box box, int axis, int64_t index, int64_t count);

/* A box cut into parts of at most `limit` points, each a run in row-major order. A part past the
 * last is empty. */
wb_box wb_box_part(wb_box box, int64_t limit, int64_t index);

#endif
