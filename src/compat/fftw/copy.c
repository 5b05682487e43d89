/* Copies between any two strided layouts.
 *
 * A transposition by plain loops uses one element of each cache line that it touches on one side.
 * Halving the box until it fits the first cache avoids that, whichever axes are exchanged (Frigo,
 * Leiserson, Prokop and Ramachandran, "Cache-oblivious algorithms"). */
#include "copy.h"

#include <stdlib.h>
#include <string.h>

#define TILE_BYTES 8192

static inline void copy_elements(const wb_fftw_dim *line, char *to, const char *from,
                                 size_t bytes) {
    const wb_fftw_dim along = *line;
    for (int64_t i = 0; i < along.n; i++)
        memcpy(to + i * along.stride[OUT], from + i * along.stride[IN], bytes);
}

/* Each constant size makes memcpy one move. */
static void copy_line(const wb_fftw_dim *line, char *to, const char *from, int bytes) {
    if (line->stride[IN] == bytes && line->stride[OUT] == bytes)
        memcpy(to, from, (size_t)(line->n * bytes));
    else if (bytes == 4)
        copy_elements(line, to, from, 4);
    else if (bytes == 8)
        copy_elements(line, to, from, 8);
    else
        copy_elements(line, to, from, 16);
}

static void copy_tile(const wb_fftw_box *box, int axis, char *to, const char *from) {
    const wb_fftw_dim *dim = &box->dims[axis];
    if (axis == box->count - 1)
        copy_line(dim, to, from, box->element_bytes);
    else
        for (int64_t i = 0; i < dim->n; i++)
            copy_tile(box, axis + 1, to + i * dim->stride[OUT], from + i * dim->stride[IN]);
}

/* The bytes that an axis covers on the side where it is denser. */
static int64_t extent(const wb_fftw_dim *dim) {
    const int64_t in = llabs(dim->stride[IN]), out = llabs(dim->stride[OUT]);
    return (dim->n - 1) * (1 + (in < out ? in : out));
}

static void copy_halves(wb_fftw_box *box, char *to, const char *from) {
    wb_fftw_dim *widest = box->dims;
    int64_t bytes = box->element_bytes;
    for (int i = 0; i < box->count; i++) {
        bytes *= box->dims[i].n;
        if (extent(&box->dims[i]) > extent(widest))
            widest = &box->dims[i];
    }
    if (bytes <= TILE_BYTES) {
        copy_tile(box, 0, to, from);
        return;
    }
    const int64_t n = widest->n, half = n / 2;
    widest->n = half;
    copy_halves(box, to, from);
    widest->n = n - half;
    copy_halves(box, to + half * widest->stride[OUT], from + half * widest->stride[IN]);
    widest->n = n;
}

static int outermost_first(const void *left, const void *right) {
    const wb_fftw_dim *a = left, *b = right;
    const int64_t rise = llabs(b->stride[OUT]) - llabs(a->stride[OUT]);
    return (rise > 0) - (rise < 0);
}

void wb_fftw_copy(wb_fftw_box *box, char *to, const char *from) {
    if (box->count == 0)
        box->dims[box->count++] = (wb_fftw_dim){.n = 1};
    qsort(box->dims, (size_t)box->count, sizeof *box->dims, outermost_first);
    copy_halves(box, to, from);
}
