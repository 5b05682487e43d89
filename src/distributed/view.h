/* A box as it lies in memory, and copies between two of them. */
#ifndef WB_DISTRIBUTED_VIEW_H
#define WB_DISTRIBUTED_VIEW_H

#include "backend/backend.h"
#include "distributed/box.h"

typedef struct wb_view {
    char *data; /* the point box.lower */
    wb_box box;
    wb_strides strides;
    int64_t element; /* bytes */
} wb_view;

/* The same memory, seen through a box inside the view's. */
wb_view wb_view_within(wb_view view, const wb_box *box);

bool wb_view_is_packed(const wb_view *view);

/* The two views have one box, which is not empty. A transform of length 1 would not do: the bits
 * of any element must arrive unchanged, and from a device that the other's kernels cannot reach. */
wingbeat_status wb_view_copy(wb_device *device, const wb_view *to, const wb_view *from,
                             wingbeat_stream stream);

#endif
