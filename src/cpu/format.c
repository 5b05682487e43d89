/* Elements that need conversion are first gathered as they are stored, and then converted in
 * vectors. A callback stands in for the gathering. */
#include "cpu/format.h"

#include "cpu/copy.h"

#include <string.h>

typedef struct {
    uint16_t re, im;
} short_pair;
typedef struct {
    float re, im;
} float_pair;
typedef struct {
    double re, im;
} double_pair;

#define DEFINE_CALLER(T)                                                                           \
    static void call_with_##T(const wb_patch *p, int64_t offset, void *row, bool storing) {        \
        typedef T element;                                                                         \
        typedef element loader(void *, size_t, void *, void *);                                    \
        typedef void storer(void *, size_t, element, void *, void *);                              \
        const wb_format *f = p->format;                                                            \
        element *x = row;                                                                          \
        for (int64_t j = 0; j < p->count; j++, offset += p->stride)                                \
            if (storing)                                                                           \
                ((storer *)f->callback)(p->data, (size_t)offset, x[j], f->info, p->shared);        \
            else                                                                                   \
                x[j] = ((loader *)f->callback)(p->data, (size_t)offset, f->info, p->shared);       \
    }

DEFINE_CALLER(float)
DEFINE_CALLER(double)
DEFINE_CALLER(uint16_t)
DEFINE_CALLER(float_pair)
DEFINE_CALLER(double_pair)
DEFINE_CALLER(short_pair)

static void call_back(const wb_patch *patch, wb_rows ours, bool storing) {
    static void (*const callers[][2])(const wb_patch *, int64_t, void *, bool) = {
        [WINGBEAT_F32] = {call_with_float_pair, call_with_float},
        [WINGBEAT_F64] = {call_with_double_pair, call_with_double},
        [WINGBEAT_F16] = {call_with_short_pair, call_with_uint16_t},
        [WINGBEAT_BF16] = {call_with_short_pair, call_with_uint16_t},
    };
    for (int64_t i = 0; i < patch->height; i++)
        callers[patch->format->precision][patch->format->real](
            patch, patch->offset + i * patch->row_stride, ours.data + i * ours.stride, storing);
}

/* Between the array and contiguous rows of the same numbers. */
static void exchange(const wb_patch *patch, wb_rows rows, bool storing) {
    const wb_format *format = patch->format;
    const int64_t bytes = format->bytes;
    if (format->callback) {
        call_back(patch, rows, storing);
        return;
    }
    for (int64_t part = 0; part <= format->split; part++) {
        const wb_cpu_grid ours = {rows.data + part * bytes, rows.stride, bytes << format->split};
        const wb_cpu_grid theirs = {(part ? patch->imaginary : patch->data) + patch->offset * bytes,
                                    patch->row_stride * bytes, patch->stride * bytes};
        wb_copy_grid(storing ? theirs : ours, storing ? ours : theirs, patch->height, patch->count,
                     format->bytes);
    }
}

static bool is_contiguous(const wb_patch *patch) {
    return !patch->format->callback && !patch->format->split &&
           (patch->stride == 1 || patch->count == 1);
}

static wb_rows rows_of(const wb_patch *patch) {
    const int64_t bytes = patch->format->bytes;
    return (wb_rows){patch->data + patch->offset * bytes, patch->row_stride * bytes};
}

wb_rows wb_patch_rows(const wb_kernels *kernels, const wb_patch *patch, wb_rows room) {
    return is_contiguous(patch) && !wb_needs_conversion(kernels, patch->format) ? rows_of(patch)
                                                                                : room;
}

static void move(const wb_kernels *kernels, const wb_patch *patch, wb_rows ours, bool storing) {
    const wb_format *format = patch->format;
    const int real_bytes = wb_real_bytes(format->precision);
    if (2 * real_bytes == kernels->point_bytes) {
        exchange(patch, ours, storing);
        return;
    }
    int64_t reals = patch->count * (format->real ? 1 : 2), height = patch->height;
    const bool gathers = !is_contiguous(patch);
    const wb_rows raw = gathers ? (wb_rows){patch->raw, reals * real_bytes} : rows_of(patch);
    if (gathers && !storing)
        exchange(patch, raw, false);
    if (raw.stride == reals * real_bytes && 2 * ours.stride == reals * kernels->point_bytes) {
        reals *= height;
        height = 1;
    }
    for (int64_t i = 0; i < height; i++)
        kernels->convert[storing](ours.data + i * ours.stride, raw.data + i * raw.stride, reals,
                                  format->precision);
    if (gathers && storing)
        exchange(patch, raw, true);
}

void wb_patch_load(const wb_kernels *kernels, const wb_patch *patch, wb_rows to) {
    move(kernels, patch, to, false);
}

void wb_patch_store(const wb_kernels *kernels, const wb_patch *patch, wb_rows from) {
    move(kernels, patch, from, true);
}
