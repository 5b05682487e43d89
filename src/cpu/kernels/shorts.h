/* Between floats and the two kinds of 16-bit number. Rounding is to nearest, with ties to even. */
#ifndef WB_CPU_KERNELS_SHORTS_H
#define WB_CPU_KERNELS_SHORTS_H

#include "cpu/kernels/vector.h"

typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t shorts __attribute__((vector_size(VECTOR_BYTES / 2), aligned(2), may_alias));

#define INFINITE 0x7f800000
#define HALF_INFINITE 0x7c00
#define REBIAS ((127 - 15) << 23)

INLINE words choose(vec_bits condition, words yes, words no) {
    return ((words)condition & yes) | (~(words)condition & no);
}

/* The last bit of a float near 1/2 is worth as much as that of a subnormal half. */
INLINE words from_half(words half) {
    const words size = half & 0x7fff, sign = (half ^ size) << 16;
    const words small = (words)((vec)(size | (words)splat(0.5F)) - 0.5F) & 0x7fffffff;
    const words large =
        choose((vec_bits)size >= HALF_INFINITE, size << 13 | INFINITE, (size << 13) + REBIAS);
    return sign | choose((vec_bits)size < 0x400, small, large);
}

INLINE words shift_rounding(words bits, int shift) {
    return (bits + ((1U << (shift - 1)) - 1) + (bits >> shift & 1)) >> shift;
}

INLINE words to_half(words bits) {
    const words size = bits & 0x7fffffff, sign = (bits ^ size) >> 16;
    const words small = (words)((vec)size + 0.5F) - (words)splat(0.5F);
    const words beyond = HALF_INFINITE | ((words)((vec_bits)size > INFINITE) & 0x200);
    const words finite = choose((vec_bits)size < (vec_bits)splat(0x1p-14F), small,
                                shift_rounding(size - REBIAS, 13));
    return sign | choose((vec_bits)size < (vec_bits)splat(0x1p16F), finite, beyond);
}

INLINE words to_bfloat(words bits) {
    const vec_bits is_nan = (vec_bits)(bits & 0x7fffffff) > INFINITE;
    return choose(is_nan, bits >> 16 | 0x40, shift_rounding(bits, 16));
}

INLINE vec widened(shorts numbers, bool half) {
    const words bits = __builtin_convertvector(numbers, words);
    return (vec)(half ? from_half(bits) : bits << 16);
}

INLINE shorts narrowed(vec x, bool half) {
    return __builtin_convertvector(half ? to_half((words)x) : to_bfloat((words)x), shorts);
}

static void widen(float *floats, uint16_t *numbers, int64_t count, bool half) {
    for (; count >= REALS; count -= REALS, floats += REALS, numbers += REALS)
        store(floats, widened(*(const shorts *)numbers, half));
    if (count > 0) {
        shorts rest = {0};
        memcpy(&rest, numbers, (size_t)count * sizeof *numbers);
        store_part(floats, widened(rest, half), count);
    }
}

static void narrow(float *floats, uint16_t *numbers, int64_t count, bool half) {
    for (; count >= REALS; count -= REALS, floats += REALS, numbers += REALS)
        *(shorts *)numbers = narrowed(load(floats), half);
    if (count > 0) {
        const shorts rest = narrowed(load_part(floats, count), half);
        memcpy(numbers, &rest, (size_t)count * sizeof *numbers);
    }
}

#endif
