#include "distributed/box.h"

#include "base/arith.h"

#include <string.h>

wb_box wb_box_make(int axes, const int64_t *lower, const int64_t *upper) {
    wb_box box;
    for (int a = 0; a < WB_AXES; a++) {
        box.lower[a] = a < axes && lower ? lower[a] : 0;
        box.upper[a] = a < axes ? upper[a] : 1;
    }
    return box;
}

int64_t wb_box_volume(const wb_box *box) {
    int64_t volume = 1;
    for (int a = 0; a < WB_AXES; a++)
        volume *= wb_box_length(box, a);
    return volume;
}

bool wb_box_equal(const wb_box *a, const wb_box *b) {
    return memcmp(a, b, sizeof *a) == 0 || (wb_box_volume(a) == 0 && wb_box_volume(b) == 0);
}

wb_box wb_box_common(const wb_box *a, const wb_box *b) {
    wb_box common;
    for (int i = 0; i < WB_AXES; i++) {
        common.lower[i] = wb_max(a->lower[i], b->lower[i]);
        common.upper[i] = wb_max(common.lower[i], wb_min(a->upper[i], b->upper[i]));
    }
    return common;
}

wb_strides wb_box_packed(const wb_box *box) {
    wb_strides strides;
    int64_t stride = 1;
    for (int a = WB_AXES - 1; a >= 0; a--) {
        strides.of[a] = stride;
        stride *= wb_max(wb_box_length(box, a), 1);
    }
    return strides;
}

int64_t wb_box_room(const wb_box *box, const wb_strides *strides) {
    int64_t room = 0;
    for (int a = 0; a < WB_AXES; a++)
        room = wb_max(room, wb_box_length(box, a) * strides->of[a]);
    return wb_box_volume(box) ? room : 0;
}

wb_box wb_box_slice(wb_box box, int axis, int64_t index, int64_t count) {
    const int64_t each = wb_box_length(&box, axis) / count;
    const int64_t longer = wb_box_length(&box, axis) % count;
    box.lower[axis] += index * each + wb_min(index, longer);
    box.upper[axis] = box.lower[axis] + each + (index < longer);
    return box;
}

/* The index is a number whose digits count slices of each axis, the last axis lowest. */
wb_box wb_box_part(wb_box box, int64_t limit, int64_t index) {
    if (wb_box_volume(&box) == 0)
        return box;
    for (int a = WB_AXES - 1; a >= 0; a--) {
        const int64_t length = wb_box_length(&box, a), slices = wb_ceil_div(length, limit);
        box = wb_box_slice(box, a, index % slices, slices);
        index /= slices;
        limit = wb_max(limit / length, 1);
    }
    if (index > 0)
        box.upper[0] = box.lower[0];
    return box;
}
