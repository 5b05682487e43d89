/* Elements that are 16-bit numbers, or that pass through a callback. */
#include "cpu/side.h"

#include "base/arith.h"

#include <string.h>

/* How many elements are converted at once, when they must first be gathered. */
#define CHUNK 128

typedef struct {
    uint16_t re, im;
} short_pair;
typedef struct {
    float re, im;
} float_pair;
typedef struct {
    double re, im;
} double_pair;

typedef union element {
    uint16_t short_one, shorts[2];
    float float_one, floats[2];
    double double_one;
    short_pair short_two;
    float_pair float_two;
    double_pair double_two;
} element;

#define CALL(T, member)                                                                            \
    (t->storing ? ((void (*)(void *, size_t, T, void *, void *))side->callback)(                   \
                      t->data, (size_t)offset, e->member, side->info, shared)                      \
                : (void)(e->member = ((T(*)(void *, size_t, void *, void *))side->callback)(       \
                             t->data, (size_t)offset, side->info, shared)))

static void call_back(const wb_side *side, const wb_transfer *t, int64_t offset, element *e,
                      void *shared) {
    if (side->precision == WINGBEAT_F64)
        side->real ? CALL(double, double_one) : CALL(double_pair, double_two);
    else if (side->precision == WINGBEAT_F32)
        side->real ? CALL(float, float_one) : CALL(float_pair, float_two);
    else
        side->real ? CALL(uint16_t, short_one) : CALL(short_pair, short_two);
}

/* Moves element j of a lane to or from `ours`, as the array stores it. */
static inline void move_element(const wb_side *side, const wb_transfer *t, int64_t lane, int64_t j,
                                void *ours, size_t bytes, void *shared) {
    const int64_t offset = t->offset + lane * side->line_stride + j * side->stride;
    if (side->callback) {
        element e;
        if (t->storing)
            memcpy(&e, ours, bytes);
        call_back(side, t, offset, &e, shared);
        if (!t->storing)
            memcpy(ours, &e, bytes);
        return;
    }
    uint16_t *parts = ours, *re = (uint16_t *)(t->data + offset * side->element_bytes);
    uint16_t *im = side->split ? (uint16_t *)t->imaginary + offset : re + 1;
    *(t->storing ? re : parts) = *(t->storing ? parts : re);
    if (!side->real)
        *(t->storing ? im : parts + 1) = *(t->storing ? parts + 1 : im);
}

static void convert_parallel(const wb_kernels *kernels, const wb_side *side, const wb_transfer *t) {
    const int64_t reals = (t->single ? side->count : t->lines) * (side->real ? 1 : 2);
    for (int64_t j = 0; j < (t->single ? 1 : side->count); j++)
        kernels->convert[t->storing](
            (float *)wb_buffer_at(side, t, kernels->point_bytes, 0, side->first + j),
            (uint16_t *)(t->data + (t->offset + j * side->stride) * side->element_bytes), reals,
            side->precision == WINGBEAT_F16);
}

static inline void convert_chunk(const wb_kernels *kernels, const wb_side *side,
                                 const wb_transfer *t, int64_t lane, int64_t first, void *shared,
                                 size_t parts) {
    const int64_t count = wb_min(side->count - first, CHUNK);
    float floats[2 * CHUNK];
    uint16_t numbers[2 * CHUNK];
    for (int64_t j = 0; j < count; j++)
        if (t->storing)
            memcpy(floats + parts * j,
                   wb_buffer_at(side, t, kernels->point_bytes, lane, side->first + first + j),
                   parts * sizeof *floats);
        else
            move_element(side, t, lane, first + j, numbers + parts * j, parts * sizeof *numbers,
                         shared);
    kernels->convert[t->storing](floats, numbers, (int64_t)parts * count,
                                 side->precision == WINGBEAT_F16);
    for (int64_t j = 0; j < count; j++)
        if (t->storing)
            move_element(side, t, lane, first + j, numbers + parts * j, parts * sizeof *numbers,
                         shared);
        else
            memcpy(wb_buffer_at(side, t, kernels->point_bytes, lane, side->first + first + j),
                   floats + parts * j, parts * sizeof *floats);
}

static inline void call_back_line(const wb_kernels *kernels, const wb_side *side,
                                  const wb_transfer *t, int64_t lane, void *shared, size_t bytes) {
    for (int64_t j = 0; j < side->count; j++)
        move_element(side, t, lane, j,
                     wb_buffer_at(side, t, kernels->point_bytes, lane, side->first + j), bytes,
                     shared);
}

/* The sizes are spelled out so that each copy is one instruction. */
static void convert_line(const wb_kernels *kernels, const wb_side *side, const wb_transfer *t,
                         int64_t lane, void *shared) {
    if (wb_is_short(side))
        for (int64_t j = 0; j < side->count; j += CHUNK)
            side->real ? convert_chunk(kernels, side, t, lane, j, shared, 1)
                       : convert_chunk(kernels, side, t, lane, j, shared, 2);
    else if (side->element_bytes == 4)
        call_back_line(kernels, side, t, lane, shared, 4);
    else if (side->element_bytes == 8)
        call_back_line(kernels, side, t, lane, shared, 8);
    else
        call_back_line(kernels, side, t, lane, shared, 16);
}

void wb_convert_lines(const wb_kernels *kernels, const wb_side *side, const wb_transfer *transfer) {
    if (wb_runs_parallel(side, transfer->single)) {
        convert_parallel(kernels, side, transfer);
        return;
    }
    _Alignas(16) char room[WINGBEAT_MAX_CALLBACK_SHARED_BYTES];
    for (int64_t lane = 0; lane < transfer->lines; lane++)
        convert_line(kernels, side, transfer, lane, transfer->shares ? room : NULL);
}
