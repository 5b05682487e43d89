/* The primitives of pointwise programs. Each takes REALS elements at a time: one vector of real
 * ones, or two of complex ones. Lanes beyond the end of a row hold ones, which raise no exception.
 */
#ifndef WB_CPU_KERNELS_PRIMITIVES_H
#define WB_CPU_KERNELS_PRIMITIVES_H

#include "cpu/kernels/vector.h"

#include <math.h>

#define INDEX(j) (j)
#define LOW_TWICE(j) ((j) / 2)
#define HIGH_TWICE(j) (LANES + (j) / 2)

INLINE vec either(vec_bits condition, vec yes, vec no) {
    return (vec)((condition & (vec_bits)yes) | (~condition & (vec_bits)no));
}

INLINE vec absolute(vec x) { return (vec)((vec_bits)x & ~(vec_bits)-splat(0)); }

INLINE vec masked(vec x, vec mask) { return either(mask > splat(0), x, splat(0)); }

INLINE vec real_parts(two_vectors z) { return SHUFFLE(z.first, z.second, EVEN); }
INLINE vec imaginary_parts(two_vectors z) { return SHUFFLE(z.first, z.second, ODD); }

INLINE two_vectors joined(vec re, vec im) {
    return (two_vectors){SHUFFLE(re, im, ZIPPED_LOW), SHUFFLE(re, im, ZIPPED_HIGH)};
}

/* ---- Magnitudes and quotients ---------------------------------------------------------------- */

/* The squares of very large or small parts would leave the range, so those are first brought into
 * it by a power of two, which is exact (Blue, 1978). The factor is the square of ROOT_OF_SCALE or
 * of its inverse, so that a quotient can undo two of them in two products that go the same way. */
#if REAL_BYTES == 8
#define SAFE_SIZE 0x1p500
#define ROOT_OF_SCALE 0x1p300
#else
#define SAFE_SIZE 0x1p60F
#define ROOT_OF_SCALE 0x1p45F
#endif

typedef struct scaled {
    vec re, im;
    vec root, inverse_root; /* of the factor that has been applied */
    vec_bits infinite;
} scaled;

INLINE scaled brought_into_range(two_vectors z) {
    const vec re = real_parts(z), im = imaginary_parts(z), a = absolute(re), b = absolute(im);
    const vec size = either(a > b, a, b), up = splat(ROOT_OF_SCALE), down = 1 / up;
    const vec_bits large = size > splat(SAFE_SIZE), small = size < splat(1 / SAFE_SIZE);
    const vec root = either(large, down, either(small, up, splat(1))), factor = root * root;
    return (scaled){re * factor, im * factor, root,
                    either(large, up, either(small, down, splat(1))), size == splat(INFINITY)};
}

INLINE vec magnitudes(two_vectors z) {
    const scaled s = brought_into_range(z);
    return square_root(mul_add(s.re, s.re, s.im * s.im)) * (s.inverse_root * s.inverse_root);
}

INLINE two_vectors quotients(two_vectors dividend, two_vectors divisor) {
    const scaled a = brought_into_range(dividend), b = brought_into_range(divisor);
    const vec re = either(b.infinite, splat(1), b.re), im = either(b.infinite, splat(1), b.im);
    const vec root = either(b.infinite, splat(0), a.inverse_root * b.root);
    const vec inverse = 1 / mul_add(re, re, im * im);
    return joined(mul_add(a.re, re, a.im * im) * inverse * root * root,
                  mul_sub(a.re, im, a.im * re) * inverse * root * root);
}

/* ---- Each primitive -------------------------------------------------------------------------- */

/* The sum keeps a filter from turning silence into negative zeros. */
INLINE vec complex_product(vec a, vec b) { return times_vector(a, b) + splat(0); }

INLINE two_vectors compute(wb_primitive primitive, two_vectors a, two_vectors b) {
    const vec low = SHUFFLE(b.first, b.first, LOW_TWICE),
              high = SHUFFLE(b.first, b.first, HIGH_TWICE);
    const vec re = real_parts(a), im = imaginary_parts(a), x = a.first, y = b.first;
    switch (primitive) {
    case WB_SUM: return (two_vectors){.first = x + y};
    case WB_DIFFERENCE: return (two_vectors){.first = x - y};
    case WB_PRODUCT: return (two_vectors){.first = x * y};
    case WB_QUOTIENT: return (two_vectors){.first = x / y};
    case WB_NEGATIVE: return (two_vectors){.first = -x};
    case WB_ABSOLUTE: return (two_vectors){.first = absolute(x)};
    case WB_MASKED: return (two_vectors){.first = masked(x, y)};
    case WB_MIXED_MASKED: return (two_vectors){masked(x, low), masked(a.second, high)};
    case WB_JOINED: return joined(x, y);
    case WB_PROMOTED: return joined(x, splat(0));
    case WB_REAL_PART: return (two_vectors){.first = re};
    case WB_IMAGINARY_PART: return (two_vectors){.first = im};
    case WB_MAGNITUDE: return (two_vectors){.first = magnitudes(a)};
    case WB_SQUARED_MAGNITUDE: return (two_vectors){.first = mul_add(re, re, im * im)};
    case WB_CONJUGATE: return (two_vectors){x * plus_minus(), a.second * plus_minus()};
    case WB_MIXED_PRODUCT: return (two_vectors){x * low, a.second * high};
    case WB_MIXED_QUOTIENT: return (two_vectors){x / low, a.second / high};
    case WB_COMPLEX_PRODUCT:
        return (two_vectors){complex_product(x, y), complex_product(a.second, b.second)};
    case WB_CONJUGATE_PRODUCT:
        return (two_vectors){complex_product(x, y * plus_minus()),
                             complex_product(a.second, b.second * plus_minus())};
    default: return quotients(a, b);
    }
}

/* ---- Rows ------------------------------------------------------------------------------------ */

INLINE vec load_or_ones(const char *p, int64_t reals) {
    if (reals >= REALS)
        return load(p);
    if (reals <= 0)
        return splat(1);
    return either((vec_bits){EACH(INDEX)} < (real_bits)reals, load_part(p, reals), splat(1));
}

/* Of `count` elements from the j-th, each of so many parts. */
INLINE two_vectors load_elements(const char *row, int64_t j, int64_t count, int parts) {
    if (parts == 0)
        return (two_vectors){splat(1), splat(1)};
    const char *p = row + j * parts * REAL_BYTES;
    return (two_vectors){load_or_ones(p, count * parts),
                         load_or_ones(p + VECTOR_BYTES, count * parts - REALS)};
}

INLINE void compute_elements(wb_primitive primitive, const wb_rows *rows, int64_t j, int64_t count,
                             int out_parts, int a_parts, int b_parts) {
    const two_vectors z = compute(primitive, load_elements(rows[1].data, j, count, a_parts),
                                  load_elements(rows[2].data, j, count, b_parts));
    char *p = rows[0].data + j * out_parts * REAL_BYTES;
    store_up_to(p, z.first, count * out_parts);
    if (count * out_parts > REALS)
        store_up_to(p + VECTOR_BYTES, z.second, count * out_parts - REALS);
}

INLINE void compute_rows(wb_primitive primitive, const wb_rows *given, int64_t height,
                         int64_t count, int out_parts, int a_parts, int b_parts) {
    wb_rows rows[3] = {given[0], given[1], given[2]};
    const int64_t bytes = count * REAL_BYTES;
    if (rows[0].stride == out_parts * bytes && rows[1].stride == a_parts * bytes &&
        (b_parts == 0 || rows[2].stride == b_parts * bytes)) {
        count *= height;
        height = 1;
    }
    const int64_t rest = count & (REALS - 1);
    for (; height > 0; height--) {
        for (int64_t j = 0; j < count - rest; j += REALS)
            compute_elements(primitive, rows, j, REALS, out_parts, a_parts, b_parts);
        if (rest)
            compute_elements(primitive, rows, count - rest, rest, out_parts, a_parts, b_parts);
        UNROLLED for (int i = 0; i < 3; i++) rows[i].data += rows[i].stride;
    }
}

#define DEFINE_PRIMITIVE(name, out_parts, a_parts, b_parts)                                        \
    static void primitive_##name(const wb_rows rows[3], int64_t height, int64_t count) {           \
        compute_rows(WB_##name, rows, height, count, out_parts, a_parts, b_parts);                 \
    }

WB_EACH_PRIMITIVE(DEFINE_PRIMITIVE)

#endif
