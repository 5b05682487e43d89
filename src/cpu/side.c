#include "cpu/side.h"

#include "base/arith.h"

#include <math.h>
#include <string.h>

wb_cpu_route wb_choose_route(const wb_side *side, bool single, bool may_be_direct) {
    if (wb_needs_conversion(side))
        return WB_ROUTE_CONVERT;
    const wb_cpu_route plain =
        may_be_direct && side->count == side->length ? WB_ROUTE_DIRECT : WB_ROUTE_COPY;
    if (single)
        return side->stride != 1 ? WB_ROUTE_SCALAR : side->split ? WB_ROUTE_ZIP : plain;
    if (side->real && side->first % 2)
        return WB_ROUTE_SCALAR;
    if (side->line_stride == 1)
        return side->real || side->split ? WB_ROUTE_ZIP : plain;
    return side->stride == 1 && !side->split ? WB_ROUTE_TRANSPOSE : WB_ROUTE_SCALAR;
}

double wb_route_cost(const wb_kernels *kernels, const wb_side *side, bool single) {
    const double elements = (double)side->count * (single ? 1 : kernels->lanes);
    const double vectors = elements / kernels->lanes / (side->real ? 2 : 1);
    /* A line that is alone in each cache line that it touches pays for all of them. */
    const bool sparse = wb_abs(side->stride) > 4 && (single || wb_abs(side->line_stride) > 4);
    const double dense = !single ? 4 : side->element_bytes > 8 ? 3 : 2;
    switch (side->route) {
    case WB_ROUTE_DIRECT: return 0;
    case WB_ROUTE_COPY: return 40 + 3 * vectors;
    case WB_ROUTE_ZIP: return 40 + 4 * vectors;
    case WB_ROUTE_TRANSPOSE: return 40 + (2 + 2 * log2(kernels->lanes)) * vectors;
    case WB_ROUTE_SCALAR: /* which takes the same time with every instruction set */
        return 40 + (sparse ? 12 : dense) * elements * (side->split ? 2 : 1) / kernels->slowness;
    default:
        return 40 + (wb_runs_parallel(side, single) ? 12 * vectors : (sparse ? 30 : 20) * elements);
    }
}

const char *wb_route_name(wb_cpu_route route) {
    static const char *const names[] = {"direct",     "copied",   "interleaved",
                                        "transposed", "gathered", "converted"};
    return names[route];
}

static inline void copy_strided(char *to, int64_t to_step, const char *from, int64_t from_step,
                                int64_t count, size_t bytes) {
#pragma GCC unroll 4
    for (; count > 0; count--, to += to_step, from += from_step)
        memcpy(to, from, bytes);
}

void wb_copy_elements(char *to, int64_t to_step, const char *from, int64_t from_step, int64_t count,
                      int bytes) {
    if (bytes == 4)
        copy_strided(to, to_step, from, from_step, count, 4);
    else if (bytes == 8)
        copy_strided(to, to_step, from, from_step, count, 8);
    else
        copy_strided(to, to_step, from, from_step, count, 16);
}

static void exchange(char *ours, int64_t our_step, char *theirs, int64_t their_step, int64_t count,
                     int bytes, bool storing) {
    if (storing)
        wb_copy_elements(theirs, their_step, ours, our_step, count, bytes);
    else
        wb_copy_elements(ours, our_step, theirs, their_step, count, bytes);
}

/* Each line is one strided sequence, or two: its even and odd points, or its two parts. */
static void move_scalars(const wb_kernels *kernels, const wb_side *side, const wb_transfer *t) {
    const int bytes = side->element_bytes, point = kernels->point_bytes;
    const int64_t stride = side->stride * bytes;
    for (int64_t lane = 0; lane < t->lines; lane++) {
        const int64_t at = (t->offset + lane * side->line_stride) * bytes;
        char *ours = wb_buffer_at(side, t, point, lane, side->first);
        if (!side->real || t->single) {
            exchange(ours, side->real ? bytes : t->pitch, t->data + at, stride, side->count, bytes,
                     t->storing);
            if (side->split)
                exchange(ours + bytes, t->pitch, t->imaginary + at, stride, side->count, bytes,
                         t->storing);
            continue;
        }
        exchange(ours, t->pitch, t->data + at, 2 * stride, (side->count + 1) / 2, bytes,
                 t->storing);
        exchange(wb_buffer_at(side, t, point, lane, side->first + 1), t->pitch,
                 t->data + at + stride, 2 * stride, side->count / 2, bytes, t->storing);
    }
}

static void move_single(const wb_kernels *kernels, const wb_side *side, const wb_transfer *t) {
    const int64_t at = t->offset * side->element_bytes;
    char *ours = wb_buffer_at(side, t, kernels->point_bytes, 0, side->first),
         *theirs = t->data + at;
    if (!side->split) {
        memcpy(t->storing ? theirs : ours, t->storing ? ours : theirs,
               (size_t)(side->count * side->element_bytes));
        return;
    }
    const wb_move move = {ours, 0, side->count, 2, theirs, t->imaginary + at, 0};
    kernels->zip[t->storing](&move);
}

static void move_vectors(const wb_kernels *kernels, const wb_side *side, const wb_transfer *t) {
    const int64_t bytes = side->element_bytes, at = t->offset * bytes;
    wb_move move = {
        .buffer = wb_buffer_at(side, t, kernels->point_bytes, 0, side->first),
        .pitch = t->pitch,
        .lines = t->lines,
        .count = side->real ? side->count : 2 * side->count,
        .data = t->data + at,
        .stride = (side->route == WB_ROUTE_TRANSPOSE ? side->line_stride : side->stride) * bytes,
    };
    if (side->route == WB_ROUTE_ZIP) {
        move.second = side->split ? t->imaginary + at : move.data + move.stride;
        move.stride *= side->split ? 1 : 2;
    }
    (side->route == WB_ROUTE_COPY  ? kernels->copy
     : side->route == WB_ROUTE_ZIP ? kernels->zip
                                   : kernels->transpose)[t->storing](&move);
}

/* Clears every row that the window does not fill. */
static void clear_margins(const wb_side *side, const wb_transfer *t) {
    const int64_t per_row = side->real ? 2 : 1, rows = wb_ceil_div(side->length, per_row);
    const int64_t before = wb_ceil_div(side->first, per_row);
    const int64_t after = (side->first + side->count) / per_row;
    memset(t->buffer, 0, (size_t)(before * t->pitch));
    memset(t->buffer + after * t->pitch, 0, (size_t)((rows - after) * t->pitch));
}

void wb_transfer_lines(const wb_kernels *kernels, const wb_side *side,
                       const wb_transfer *transfer) {
    if (!transfer->storing && side->count < side->length)
        clear_margins(side, transfer);
    if (side->route == WB_ROUTE_CONVERT)
        wb_convert_lines(kernels, side, transfer);
    else if (side->route == WB_ROUTE_SCALAR)
        move_scalars(kernels, side, transfer);
    else if (transfer->single)
        move_single(kernels, side, transfer);
    else
        move_vectors(kernels, side, transfer);
}
