/* Elements that are 16-bit numbers, or that pass through a callback. */
#include "cpu/side.h"

#include <string.h>

static float float_of(uint32_t bits) {
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static uint32_t bits_of(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

#define INFINITE 0x7f800000U
#define HALF_INFINITE 0x7c00U
#define REBIAS ((127U - 15) << 23)

static float from_half(uint16_t half) {
    const uint32_t sign = (half & 0x8000U) << 16, size = half & 0x7fffU;
    if (size < 0x400)
        return float_of(sign | bits_of((float)size * 0x1p-24F));
    return float_of(sign | (size >= HALF_INFINITE ? size << 13 | INFINITE : (size << 13) + REBIAS));
}

/* To nearest, and ties to even. */
static uint32_t shift_rounding(uint32_t bits, int shift) {
    return (bits + (1U << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift;
}

static uint16_t to_half(float x) {
    const uint32_t sign = bits_of(x) >> 16 & 0x8000U, size = bits_of(x) & 0x7fffffffU;
    if (size >= bits_of(0x1p16F))
        return (uint16_t)(sign | HALF_INFINITE | (size > INFINITE ? 0x200U : 0));
    /* The last bit of a float near 1/2 is worth as much as that of a subnormal half. */
    if (size < bits_of(0x1p-14F))
        return (uint16_t)(sign | (bits_of(float_of(size) + 0.5F) - bits_of(0.5F)));
    return (uint16_t)(sign | shift_rounding(size - REBIAS, 13));
}

static uint16_t to_bfloat(float x) {
    const uint32_t bits = bits_of(x);
    return (uint16_t)((bits & 0x7fffffffU) > INFINITE ? bits >> 16 | 0x40
                                                      : shift_rounding(bits, 16));
}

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

static inline void convert_short(const wb_side *side, const wb_transfer *t, int64_t offset,
                                 float *ours, void *shared) {
    const bool half = side->precision == WINGBEAT_F16;
    element e = {.shorts = {0}};
    uint16_t *re = e.shorts, *im = re + 1;
    if (!side->callback) {
        re = (uint16_t *)(t->data + offset * side->element_bytes);
        im = side->split ? (uint16_t *)t->imaginary + offset : re + 1;
    }
    if (t->storing) {
        *re = half ? to_half(ours[0]) : to_bfloat(ours[0]);
        if (!side->real)
            *im = half ? to_half(ours[1]) : to_bfloat(ours[1]);
    }
    if (side->callback)
        call_back(side, t, offset, &e, shared);
    if (!t->storing) {
        ours[0] = half ? from_half(*re) : float_of((uint32_t)*re << 16);
        if (!side->real)
            ours[1] = half ? from_half(*im) : float_of((uint32_t)*im << 16);
    }
}

static void convert_plain(const wb_side *side, const wb_transfer *t, int64_t offset, char *ours,
                          void *shared) {
    element e;
    if (t->storing)
        memcpy(&e, ours, (size_t)side->element_bytes);
    call_back(side, t, offset, &e, shared);
    if (!t->storing)
        memcpy(ours, &e, (size_t)side->element_bytes);
}

void wb_convert_lines(const wb_kernels *kernels, const wb_side *side, const wb_transfer *transfer) {
    _Alignas(16) char room[WINGBEAT_MAX_CALLBACK_SHARED_BYTES];
    void *shared = transfer->shares ? room : NULL;
    const bool is_short = side->precision == WINGBEAT_F16 || side->precision == WINGBEAT_BF16;
    for (int64_t lane = 0; lane < transfer->lines; lane++)
        for (int64_t j = 0; j < side->count; j++) {
            char *ours = wb_buffer_at(side, transfer, kernels->point_bytes, lane, side->first + j);
            const int64_t offset = transfer->offset + lane * side->line_stride + j * side->stride;
            if (is_short)
                convert_short(side, transfer, offset, (float *)ours, shared);
            else
                convert_plain(side, transfer, offset, ours, shared);
        }
}
