#include "strips.h"

#include <string.h>

size_t strip_bytes(const Py_buffer *array, Py_ssize_t width) {
    const Py_ssize_t column = array->len / array->shape[0] / array->shape[array->ndim - 1];
    return (size_t)(column * width + STRIP_ALIGNMENT - 1) / STRIP_ALIGNMENT * STRIP_ALIGNMENT;
}

/* A size that is a constant makes each copy one move. */
static void copy_row(char *to, Py_ssize_t to_stride, const char *from, Py_ssize_t from_stride,
                     Py_ssize_t count, Py_ssize_t size) {
    if (to_stride == size && from_stride == size) {
        memcpy(to, from, (size_t)(count * size));
        return;
    }
    for (Py_ssize_t i = 0; i < count; i++)
        switch (size) {
        case 4: memcpy(to + i * to_stride, from + i * from_stride, 4); break;
        case 8: memcpy(to + i * to_stride, from + i * from_stride, 8); break;
        case 16: memcpy(to + i * to_stride, from + i * from_stride, 16); break;
        default: memcpy(to + i * to_stride, from + i * from_stride, (size_t)size);
        }
}

/* Moves the rows that lie within `axis` at `data`, and returns the end of the packed ones. */
static char *move(const Py_buffer *array, int axis, char *data, strip s, char *packed, bool packs) {
    const int last = array->ndim - 1;
    const Py_ssize_t size = array->itemsize, stride = array->strides[last],
                     count = Py_MIN(s.width, array->shape[last] - s.first);
    for (Py_ssize_t i = 0; i < array->shape[axis]; i++) {
        char *at = data + i * array->strides[axis];
        if (axis + 1 < last) {
            packed = move(array, axis + 1, at, s, packed, packs);
            continue;
        }
        at += s.first * stride;
        if (packs)
            copy_row(packed, size, at, stride, count, size);
        else
            copy_row(at, stride, packed, size, count, size);
        packed += s.width * size;
    }
    return packed;
}

static char *item_of(const Py_buffer *array, strip s) {
    return (char *)array->buf + s.item * array->strides[0];
}

void strip_pack(const Py_buffer *array, strip s, char *packed) {
    if (s.first + s.width > array->shape[array->ndim - 1])
        memset(packed, 0, strip_bytes(array, s.width));
    move(array, 1, item_of(array, s), s, packed, true);
}

void strip_unpack(const Py_buffer *array, strip s, char *packed) {
    move(array, 1, item_of(array, s), s, packed, false);
}
