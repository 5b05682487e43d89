#include "distributed/view.h"

#include "base/status.h"
#include "gpu/cuda/peer.h"

#include <stdlib.h>
#include <string.h>

wb_view wb_view_within(wb_view view, const wb_box *box) {
    for (int a = 0; a < WB_AXES; a++)
        view.data += (box->lower[a] - view.box.lower[a]) * view.strides.of[a] * view.element;
    view.box = *box;
    return view;
}

bool wb_view_is_packed(const wb_view *view) {
    const wb_strides packed = wb_box_packed(&view->box);
    for (int a = 0; a < WB_AXES; a++)
        if (wb_box_length(&view->box, a) > 1 && view->strides.of[a] != packed.of[a])
            return false;
    return true;
}

typedef struct loop {
    int64_t count, to, from; /* strides in bytes */
} loop;

/* Loop 0 is the innermost, and runs over adjacent bytes. */
typedef struct copy {
    wb_context *context;
    wingbeat_stream stream;
    int depth;
    loop loops[WB_AXES + 1];
} copy;

static int by_stride(const void *a, const void *b) {
    const loop *first = a, *second = b;
    return (first->to > second->to) - (first->to < second->to);
}

/* Axes that continue one another on both sides become one loop, for the longest rows. */
static void find_loops(const wb_view *to, const wb_view *from, copy *c) {
    loop axes[WB_AXES];
    int count = 0;
    for (int a = 0; a < WB_AXES; a++)
        if (wb_box_length(&to->box, a) > 1)
            axes[count++] = (loop){wb_box_length(&to->box, a), to->strides.of[a] * to->element,
                                   from->strides.of[a] * to->element};
    qsort(axes, (size_t)count, sizeof *axes, by_stride);
    c->loops[c->depth++] = (loop){to->element, 1, 1};
    for (const loop *next = axes; next < axes + count; next++) {
        loop *inner = &c->loops[c->depth - 1];
        if (next->to == inner->count * inner->to && next->from == inner->count * inner->from)
            inner->count *= next->count;
        else
            c->loops[c->depth++] = *next;
    }
}

static bool makes_planes(int64_t stride, int64_t pitch, int64_t rows) {
    return stride % pitch == 0 && stride / pitch >= rows;
}

/* Whether the driver can do loops 0 to `level` in one call. */
static bool is_pitched(const loop *loops, int level) {
    const loop *rows = &loops[1], *planes = &loops[2];
    if (level > 2 || rows->to > WB_MAX_PITCH || rows->from > WB_MAX_PITCH)
        return false;
    return level == 1 || (makes_planes(planes->to, rows->to, rows->count) &&
                          makes_planes(planes->from, rows->from, rows->count));
}

static wingbeat_status copy_pitched(const copy *c, int level, char *to, const char *from) {
    const loop rows = c->loops[1];
    const loop planes =
        level == 2 ? c->loops[2] : (loop){1, rows.to * rows.count, rows.from * rows.count};
    return wb_stream_copy_rows(c->context, (wb_pitched){to, rows.to, planes.to / rows.to},
                               (wb_pitched){from, rows.from, planes.from / rows.from},
                               c->loops[0].count, rows.count, planes.count, c->stream);
}

static wingbeat_status copy_loops(const copy *c, int level, char *to, const char *from) {
    const loop *along = &c->loops[level];
    if (level == 0 && c->context)
        return wb_stream_copy(c->context, to, from, along->count, c->stream);
    if (level == 0) {
        memcpy(to, from, along->count);
        return WINGBEAT_OK;
    }
    if (c->context && is_pitched(c->loops, level))
        return copy_pitched(c, level, to, from);
    for (int64_t i = 0; i < along->count; i++)
        WB_TRY(copy_loops(c, level - 1, to + i * along->to, from + i * along->from));
    return WINGBEAT_OK;
}

wingbeat_status wb_view_copy(wb_context *context, const wb_view *to, const wb_view *from,
                             wingbeat_stream stream) {
    copy c = {.context = context, .stream = stream};
    find_loops(to, from, &c);
    return copy_loops(&c, c.depth - 1, to->data, from->data);
}
