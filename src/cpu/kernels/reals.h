/* The loops around the real butterflies. Contiguous lines are transposed into the vectors, one in
 * each real. Any others go one by one, through the same operations and so with the same bits. */
#ifndef WB_CPU_KERNELS_REALS_H
#define WB_CPU_KERNELS_REALS_H

#include "cpu/kernels/stages.h"

typedef void real_butterfly(const vec *x, vec *y);

INLINE int reals_of(int n, bool is_spectrum) { return is_spectrum ? n / 2 * 2 + 2 : n; }

INLINE int64_t offset_of(int j, int64_t stride, bool is_spectrum) {
    return is_spectrum ? j / 2 * stride + (int64_t)(j % 2) * REAL_BYTES : j * stride;
}

INLINE void one_real_line(real_butterfly *dft, int n, bool inverse, const char *in,
                          int64_t in_stride, char *out, int64_t out_stride) {
    vec x[WB_CPU_MAX_REAL + 2], y[WB_CPU_MAX_REAL + 2];
    UNROLLED for (int j = 0; j < reals_of(n, inverse); j++) x[j] =
        splat(*(const real *)(in + offset_of(j, in_stride, inverse)));
    dft(x, y);
    UNROLLED for (int j = 0; j < reals_of(n, !inverse); j++) *
        (real *)(out + offset_of(j, out_stride, !inverse)) = y[j][0];
}

/* These keep within each 16 bytes, where a shuffle is one instruction. They leave the lines in an
 * order of their own, which the second two undo. */
#define PER_16 (16 / REAL_BYTES)
#define FIRST_PARTS(j) ((j) / PER_16 * PER_16 + 2 * (j) % PER_16 + 2 * (j) / PER_16 % 2 * REALS)
#define SECOND_PARTS(j) (FIRST_PARTS(j) + 1)
#define FIRST_POINTS(j) ((j) / PER_16 * PER_16 + (j) % PER_16 / 2 + (j) % 2 * REALS)
#define SECOND_POINTS(j) (FIRST_POINTS(j) + PER_16 / 2)

/* REALS numbers of each of as many lines. */
INLINE void load_square(const char *in, int64_t dist, vec *x) {
    vec v[REALS];
    UNROLLED for (int l = 0; l < REALS; l++) v[l] = load(in + l * dist);
    transpose(v);
    transpose(v + LANES);
    UNROLLED for (int l = 0; l < LANES; l++, x += 2) {
        x[0] = SHUFFLE(v[l], v[LANES + l], FIRST_PARTS);
        x[1] = SHUFFLE(v[l], v[LANES + l], SECOND_PARTS);
    }
}

INLINE void store_square(char *out, int64_t dist, const vec *y) {
    vec v[REALS];
    UNROLLED for (int l = 0; l < LANES; l++, y += 2) {
        v[l] = SHUFFLE(y[0], y[1], FIRST_POINTS);
        v[LANES + l] = SHUFFLE(y[0], y[1], SECOND_POINTS);
    }
    transpose(v);
    transpose(v + LANES);
    UNROLLED for (int l = 0; l < REALS; l++) store(out + l * dist, v[l]);
}

/* The last square moves back to overlap the one before it. */
INLINE void cross_real_lines(real_butterfly *dft, int n, bool inverse, const char *in,
                             int64_t in_dist, char *out, int64_t out_dist) {
    const int inputs = reals_of(n, inverse), outputs = reals_of(n, !inverse);
    vec x[WB_CPU_MAX_REAL + 2], y[WB_CPU_MAX_REAL + 2];
    UNROLLED for (int j = 0; j < inputs; j += REALS) {
        const int64_t first = wb_min(j, inputs - REALS);
        load_square(in + first * REAL_BYTES, in_dist, x + first);
    }
    dft(x, y);
    UNROLLED for (int j = 0; j < outputs; j += REALS) {
        const int64_t first = wb_min(j, outputs - REALS);
        store_square(out + first * REAL_BYTES, out_dist, y + first);
    }
}

#define DEFINE_REAL_KERNELS(name, n, is_inverse)                                                   \
    STAGE(one_##name, n) {                                                                         \
        (void)width, (void)inverse;                                                                \
        one_real_line(name##_##n, n, is_inverse, in, s->in_stride, out, s->out_stride);            \
    }                                                                                              \
    STAGE(crossed_##name, n) {                                                                     \
        const int64_t in_dist = s->in_dist, out_dist = s->out_dist;                                \
        (void)inverse;                                                                             \
        for (; width > 0; width -= REALS, in += REALS * in_dist, out += REALS * out_dist)          \
            cross_real_lines(name##_##n, n, is_inverse, in, in_dist, out, out_dist);               \
    }

#define DEFINE_BOTH_WAYS(n, ...)                                                                   \
    DEFINE_REAL_KERNELS(from_real, n, false) DEFINE_REAL_KERNELS(to_real, n, true)

EACH_REAL_LENGTH(DEFINE_BOTH_WAYS)

#endif
