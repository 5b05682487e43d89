#include "cpu/side.h"

#include "base/arith.h"
#include "cpu/copy.h"

#include <math.h>
#include <string.h>

wb_access wb_choose_access(const wb_side *side, bool single, bool may_be_direct) {
    if (side->sweep)
        return WB_ACCESS_SWEEP;
    const bool whole = side->first == 0 && side->count == side->length, split = side->format.split;
    const wb_access plain = may_be_direct && whole ? WB_ACCESS_DIRECT : WB_ACCESS_COPY;
    if (single)
        return side->stride != 1 ? WB_ACCESS_SCALAR : split ? WB_ACCESS_ZIP : plain;
    if (side->real && side->first % 2)
        return WB_ACCESS_SCALAR;
    if (side->line_stride == 1)
        return side->real || split ? WB_ACCESS_ZIP : plain;
    return side->stride == 1 && !split ? WB_ACCESS_TRANSPOSE : WB_ACCESS_SCALAR;
}

double wb_access_cost(const wb_kernels *kernels, const wb_side *side, bool single) {
    const double elements = (double)side->count * (single ? 1 : kernels->lanes);
    const double vectors = elements / kernels->lanes / (side->real ? 2 : 1);
    /* A line that is alone in each cache line that it touches pays for all of them. */
    const bool sparse = wb_abs(side->stride) > 4 && (single || wb_abs(side->line_stride) > 4);
    const double dense = !single ? 4 : side->format.bytes > 8 ? 3 : 2;
    switch (side->access) {
    case WB_ACCESS_DIRECT: return 0;
    case WB_ACCESS_COPY: return WB_ACCESS_COST + 3 * vectors;
    case WB_ACCESS_ZIP: return WB_ACCESS_COST + 4 * vectors;
    case WB_ACCESS_TRANSPOSE: return WB_ACCESS_COST + (2 + 2 * log2(kernels->lanes)) * vectors;
    default: /* which takes the same time with every instruction set */
        return WB_ACCESS_COST +
               (sparse ? 12 : dense) * elements * (side->format.split ? 2 : 1) / kernels->slowness;
    }
}

const char *wb_access_name(wb_access access) {
    static const char *const names[] = {"direct",     "copied",   "interleaved",
                                        "transposed", "gathered", "swept"};
    return names[access];
}

static void exchange(const wb_side *side, const wb_transfer *t, wb_cpu_grid ours,
                     wb_cpu_grid theirs, int64_t count) {
    wb_copy_grid(t->storing ? theirs : ours, t->storing ? ours : theirs, t->lines, count,
                 side->format.bytes);
}

/* Each line is one strided sequence, or two: its even and odd points, or its two parts. */
static void move_scalars(const wb_side *side, const wb_transfer *t, int64_t first, int64_t count,
                         char *data, char *imaginary) {
    const int64_t bytes = side->format.bytes;
    wb_cpu_grid ours = {wb_buffer_at(t, side->real, 0, first), t->dist, t->pitch};
    wb_cpu_grid theirs = {data, side->line_stride * bytes, side->stride * bytes};
    if (side->real && !t->single) {
        theirs.stride *= 2;
        exchange(side, t, ours, theirs, (count + 1) / 2);
        ours.data = wb_buffer_at(t, true, 0, first + 1);
        theirs.data += theirs.stride / 2;
        exchange(side, t, ours, theirs, count / 2);
        return;
    }
    ours.stride = side->real ? bytes : t->pitch;
    exchange(side, t, ours, theirs, count);
    ours.data += bytes;
    theirs.data = imaginary;
    if (side->format.split)
        exchange(side, t, ours, theirs, count);
}

/* The kernel fills whole vectors, so the rest goes one by one. */
static void zip_single(const wb_side *side, const wb_transfer *t, int64_t first, int64_t count,
                       char *data, char *imaginary) {
    const int64_t whole = count & -t->kernels->lanes, bytes = side->format.bytes;
    for (int64_t line = 0; line < t->lines; line++) {
        const int64_t at = line * side->line_stride * bytes;
        const wb_move move = {
            wb_buffer_at(t, false, line, first), 0, whole, 2, data + at, imaginary + at, 0};
        t->kernels->zip[t->storing](&move);
    }
    if (whole < count)
        move_scalars(side, t, first + whole, count - whole, data + whole * bytes,
                     imaginary + whole * bytes);
}

static void move_vectors(const wb_side *side, const wb_transfer *t, int64_t first, int64_t count,
                         char *data, char *imaginary) {
    const wb_kernels *kernels = t->kernels;
    wb_move move = {
        .buffer = wb_buffer_at(t, side->real, 0, first),
        .pitch = t->pitch,
        .lines = t->lines,
        .count = side->real ? count : 2 * count,
        .data = data,
        .stride = (side->access == WB_ACCESS_TRANSPOSE ? side->line_stride : side->stride) *
                  side->format.bytes,
    };
    if (side->access == WB_ACCESS_ZIP) {
        move.second = side->format.split ? imaginary : data + move.stride;
        move.stride *= side->format.split ? 1 : 2;
    }
    (side->access == WB_ACCESS_COPY  ? kernels->copy
     : side->access == WB_ACCESS_ZIP ? kernels->zip
                                     : kernels->transpose)[t->storing](&move);
}

void wb_move_points(const wb_side *side, const wb_transfer *transfer, int64_t first, int64_t count,
                    char *data, char *imaginary) {
    if (side->access == WB_ACCESS_SCALAR || (transfer->single && side->access == WB_ACCESS_COPY))
        move_scalars(side, transfer, first, count, data, imaginary);
    else if (transfer->single)
        zip_single(side, transfer, first, count, data, imaginary);
    else
        move_vectors(side, transfer, first, count, data, imaginary);
}

/* Clears every row that holds one of these points. */
static void clear(const wb_side *side, const wb_transfer *t, int64_t begin, int64_t end) {
    const int64_t first = begin >> side->real, rows = ((end + side->real) >> side->real) - first;
    for (int64_t line = 0; begin < end && line < (t->single ? t->lines : 1); line++)
        memset(t->buffer + line * t->dist + first * t->pitch, 0, (size_t)(rows * t->pitch));
}

void wb_clear_padding(const wb_side *side, const wb_transfer *transfer) {
    const int64_t end = side->first + side->count;
    const bool spare = side->real && side->length % 2 && !transfer->single;
    clear(side, transfer, wb_max(end - side->length, 0), side->first);
    clear(side, transfer, wb_min(end, side->length), side->length + spare);
}

/* A window that wraps is two windows that do not. */
void wb_move_lines(const wb_side *side, const wb_transfer *transfer) {
    const wb_position *position = transfer->position;
    const int64_t before = wb_min(side->count, side->length - side->first);
    int64_t offset = position->offsets[side->array] + transfer->line * side->line_stride;
    for (int wrapped = 0; wrapped <= (before < side->count); wrapped++) {
        const int64_t at = offset * side->format.bytes;
        wb_move_points(side, transfer, wrapped ? 0 : side->first,
                       wrapped ? side->count - before : before,
                       wb_array_start(position, side->array) + at,
                       side->format.split ? wb_imaginary_start(position, side->array) + at : NULL);
        offset += before * side->stride;
    }
}
