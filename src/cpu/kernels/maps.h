/* The actions around a transform, each for a single line and for rows of lanes. */
#ifndef WB_CPU_KERNELS_MAPS_H
#define WB_CPU_KERNELS_MAPS_H

#include "cpu/kernels/vector.h"

/* With one lane in a vector, a single line is a row like any other. */
INLINE bool is_single(int64_t pitch) { return pitch < VECTOR_BYTES; }

static void multiply(const char *in, char *out, const char *table, int64_t count, int64_t pitch,
                     int conjugate) {
    const vec before = conjugate & WB_CONJUGATE_BEFORE ? plus_minus() : splat(1);
    const vec after = conjugate & WB_CONJUGATE_AFTER ? plus_minus() : splat(1);
    if (!is_single(pitch)) {
        for (int64_t k = 0; k < count; k++) {
            const real *w = (const real *)table + 2 * k;
            const vec re = splat(w[0]), im = splat(w[1]);
            for (int64_t at = k * pitch; at < (k + 1) * pitch; at += VECTOR_BYTES)
                store(out + at, signed_by(times(load(in + at) * before, re, im), after));
        }
        return;
    }
    const int64_t rest = 2 * count % REALS, end = count * POINT_BYTES - rest * REAL_BYTES;
    for (int64_t at = 0; at < end; at += VECTOR_BYTES)
        store(out + at, signed_by(times_vector(load(in + at) * before, load(table + at)), after));
    if (rest) {
        const vec x = load_part(in + end, rest) * before;
        store_part(out + end, signed_by(times_vector(x, load_part(table + end, rest)), after),
                   rest);
    }
}

/* ---- Real transforms from complex ones of half the length ------------------------------------ */

#define FOLD_AHEAD 1024

typedef struct bins {
    vec low, high;
} bins;

/* The fold of Cooley, Lewis and Welch (1970), where Z is the transform of the pairs x[2j] + i x[2j
 * + 1]. With a = Z[k] and b the conjugate of Z[h - k], X[k] = (a + b)/2 + w (a - b), and X[h - k]
 * is the conjugate of the difference. The inverse has the same form, with no half and another w. */
INLINE bins fold_bins(vec low, vec high, vec re, vec im, vec weight) {
    const vec sum = mul_add(high, plus_minus(), low);
    const vec odd = times(mul_sub(high, plus_minus(), low), re, im);
    return (bins){mul_add(sum, weight, odd), signed_by(mul_sub(sum, weight, odd), -plus_minus())};
}

INLINE bins fold_vector(const char *in, const char *table, int64_t half, int64_t k, vec weight) {
    const char *w = table + k * POINT_BYTES;
    const vec high = reverse(load(in + (half - k - LANES) * POINT_BYTES));
    return fold_bins(load(in + (k + 1) * POINT_BYTES), high, load_re(w), load_im(w), weight);
}

INLINE void store_bins(char *out, int64_t half, int64_t k, bins b) {
    store(out + (k + 1) * POINT_BYTES, b.low);
    store(out + (half - k - LANES) * POINT_BYTES, reverse(b.high));
}

static void fold_single(const char *in, char *out, const char *table, int64_t half, int64_t begin,
                        int64_t end, bool inverse) {
    const vec weight = splat(inverse ? 1 : (real)0.5);
    /* The last vector may overlap the one before it, so it is read before anything is written. */
    const bins last = fold_vector(in, table, half, end - LANES, weight);
    for (int64_t k = begin; k < end - LANES; k += LANES) {
        /* A part of the bins means several threads, and another may have written these. */
        if (end - begin < half / 2) {
            __builtin_prefetch(out + k * POINT_BYTES + FOLD_AHEAD, 1);
            __builtin_prefetch(out + (half - k) * POINT_BYTES - FOLD_AHEAD, 1);
        }
        store_bins(out, half, k, fold_vector(in, table, half, k, weight));
    }
    store_bins(out, half, end - LANES, last);
    if (begin > 0)
        return;
    const real *x = (const real *)in;
    real *y = (real *)out;
    const real a = x[0], b = x[inverse ? 2 * half : 1];
    y[0] = a + b;
    y[inverse ? 1 : 2 * half] = a - b;
    if (!inverse)
        y[1] = y[2 * half + 1] = 0;
}

static void fold_ends(const char *in, char *out, int64_t half, int64_t pitch, bool inverse) {
    for (int64_t at = 0; at < pitch; at += VECTOR_BYTES) {
        const vec first = load(in + at), a = re_twice(first);
        const vec b = inverse ? re_twice(load(in + half * pitch + at)) : im_twice(first);
        store(out + at, blend(a + b, inverse ? a - b : splat(0)));
        if (!inverse)
            store(out + half * pitch + at, blend(a - b, splat(0)));
    }
}

static void fold(const char *in, char *out, const char *table, int64_t half, int64_t begin,
                 int64_t end, int64_t pitch, bool inverse) {
    if (is_single(pitch)) {
        fold_single(in, out, table, half, begin, end, inverse);
        return;
    }
    const vec weight = splat(inverse ? 1 : (real)0.5);
    if (begin == 0)
        fold_ends(in, out, half, pitch, inverse);
    for (int64_t k = begin + 1; k <= end; k++) {
        const real *w = (const real *)table + 2 * (k - 1);
        const vec re = splat(w[0]), im = splat(w[1]);
        for (int64_t at = 0; at < pitch; at += VECTOR_BYTES) {
            const int64_t low = k * pitch + at, high = (half - k) * pitch + at;
            const bins b = fold_bins(load(in + low), load(in + high), re, im, weight);
            store(out + low, b.low);
            store(out + high, b.high);
        }
    }
}

/* ---- Scaling --------------------------------------------------------------------------------- */

static void scale(char *data, int64_t stride, int64_t rows, int64_t width, double factor) {
    const vec by = splat((real)factor);
    const int64_t rest = width / REAL_BYTES % REALS, end = width - rest * REAL_BYTES;
    for (int64_t k = 0; k < rows; k++, data += stride) {
        for (int64_t at = 0; at < end; at += VECTOR_BYTES)
            store(data + at, load(data + at) * by);
        if (rest)
            store_part(data + end, load_part(data + end, rest) * by, rest);
    }
}

#endif
