#include "distributed/view.h"

#include "base/loops.h"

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

enum { TO, FROM };

/* Strides are in bytes. The last loop runs over adjacent bytes. */
typedef struct copy {
    wb_device *device;
    wingbeat_stream stream;
    int depth;
    wb_loop loops[WB_AXES + 1];
} copy;

static void find_loops(const wb_view *to, const wb_view *from, copy *c) {
    for (int a = 0; a < WB_AXES; a++)
        c->loops[a] = (wb_loop){
            .n = wb_box_length(&to->box, a),
            .strides = {to->strides.of[a] * to->element, from->strides.of[a] * to->element}};
    c->loops[WB_AXES] = (wb_loop){.n = to->element, .strides = {1, 1}};
    c->depth = wb_merge_loops(c->loops, WB_AXES + 1, TO);
    const wb_loop *last = c->depth ? &c->loops[c->depth - 1] : NULL;
    if (!last || last->strides[TO] != 1 || last->strides[FROM] != 1)
        c->loops[c->depth++] = (wb_loop){.n = 1, .strides = {1, 1}};
}

/* Describes one side of a copy of rows, if it can be. `planes` may be null. */
static bool as_pitched(const void *data, const wb_loop *planes, const wb_loop *rows, int side,
                       wb_pitched *pitched) {
    const int64_t pitch = rows->strides[side];
    const int64_t plane = planes ? planes->strides[side] : pitch * rows->n;
    *pitched = (wb_pitched){data, (size_t)pitch, (size_t)(plane / pitch)};
    return pitch <= WB_MAX_PITCH && plane % pitch == 0 && plane / pitch >= rows->n;
}

static wingbeat_status copy_from(const copy *c, const wb_loop *loop, char *to, const char *from) {
    const wb_memory_calls *memory = c->device->backend->memory;
    const wb_loop *bytes = &c->loops[c->depth - 1];
    if (loop == bytes)
        return memory->copy(c->device, to, from, (size_t)bytes->n, c->stream);
    const wb_loop *rows = bytes - 1, *planes = loop < rows ? loop : NULL;
    wb_pitched target, source;
    if (rows - loop <= 1 && as_pitched(to, planes, rows, TO, &target) &&
        as_pitched(from, planes, rows, FROM, &source)) {
        const wb_extent extent = {(size_t)bytes->n, (size_t)rows->n,
                                  planes ? (size_t)planes->n : 1};
        return memory->copy_rows(c->device, target, source, extent, c->stream);
    }
    for (int64_t i = 0; i < loop->n; i++)
        WB_TRY(copy_from(c, loop + 1, to + i * loop->strides[TO], from + i * loop->strides[FROM]));
    return WINGBEAT_OK;
}

wingbeat_status wb_view_copy(wb_device *device, const wb_view *to, const wb_view *from,
                             wingbeat_stream stream) {
    copy c = {.device = device, .stream = stream};
    find_loops(to, from, &c);
    return copy_from(&c, c.loops, to->data, from->data);
}
