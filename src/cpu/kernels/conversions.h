/* Between the kernels' numbers and the other precisions. Rounding is to nearest, with ties to even.
 */
#ifndef WB_CPU_KERNELS_CONVERSIONS_H
#define WB_CPU_KERNELS_CONVERSIONS_H

#include "cpu/kernels/vector.h"

#include <math.h>

#if REAL_BYTES == 8
typedef float other_real;
#else
typedef double other_real;
#endif

typedef other_real others __attribute__((vector_size(REALS * sizeof(other_real)),
                                         aligned(sizeof(other_real)), may_alias));

#if REAL_BYTES == 4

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

static void widen(float *floats, uint16_t *numbers, int64_t count, wingbeat_precision stored) {
    const bool half = stored == WINGBEAT_F16;
    for (; count >= REALS; count -= REALS, floats += REALS, numbers += REALS)
        store(floats, widened(*(const shorts *)numbers, half));
    if (count > 0) {
        shorts rest = {0};
        memcpy(&rest, numbers, (size_t)count * sizeof *numbers);
        store_part(floats, widened(rest, half), count);
    }
}

static void narrow(float *floats, uint16_t *numbers, int64_t count, wingbeat_precision stored) {
    const bool half = stored == WINGBEAT_F16;
    for (; count >= REALS; count -= REALS, floats += REALS, numbers += REALS)
        *(shorts *)numbers = narrowed(load(floats), half);
    if (count > 0) {
        const shorts rest = narrowed(load_part(floats, count), half);
        memcpy(numbers, &rest, (size_t)count * sizeof *numbers);
    }
}

#else /* Doubles go by way of floats. */

#define CHUNK 64

extern const wb_kernels FLOAT_TABLE;

static void widen(double *doubles, uint16_t *numbers, int64_t count, wingbeat_precision stored) {
    for (; count > 0; count -= CHUNK, numbers += CHUNK) {
        float floats[CHUNK];
        FLOAT_TABLE.convert[false](floats, numbers, wb_min(count, CHUNK), stored);
        for (int j = 0; j < wb_min(count, CHUNK); j++)
            *doubles++ = floats[j];
    }
}

/* Rounding to odd first makes two roundings give what one would (Boldo and Melquiond, 2008). */
INLINE float rounded_to_odd(double x) {
    float near = (float)x;
    uint32_t bits;
    memcpy(&bits, &near, sizeof bits);
    bits = (bits - isgreater(fabs((double)near), fabs(x))) | islessgreater(near, x);
    memcpy(&near, &bits, sizeof bits);
    return near;
}

static void narrow(const double *doubles, uint16_t *numbers, int64_t count,
                   wingbeat_precision stored) {
    for (; count > 0; count -= CHUNK, numbers += CHUNK) {
        float floats[CHUNK];
        for (int j = 0; j < wb_min(count, CHUNK); j++)
            floats[j] = rounded_to_odd(*doubles++);
        FLOAT_TABLE.convert[true](floats, numbers, wb_min(count, CHUNK), stored);
    }
}

#endif

static void convert_in(void *ours, void *theirs, int64_t count, wingbeat_precision stored) {
    if (stored >= WINGBEAT_F16) {
        widen(ours, theirs, count, stored);
        return;
    }
    real *x = ours;
    const other_real *y = theirs;
    for (; count >= REALS; count -= REALS, x += REALS, y += REALS)
        store(x, __builtin_convertvector(*(const others *)y, vec));
    for (; count > 0; count--)
        *x++ = (real)*y++;
}

static void convert_out(void *ours, void *theirs, int64_t count, wingbeat_precision stored) {
    if (stored >= WINGBEAT_F16) {
        narrow(ours, theirs, count, stored);
        return;
    }
    const real *x = ours;
    other_real *y = theirs;
    for (; count >= REALS; count -= REALS, x += REALS, y += REALS)
        *(others *)y = __builtin_convertvector(load(x), others);
    for (; count > 0; count--)
        *y++ = (other_real)*x++;
}

#endif
