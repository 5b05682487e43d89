/* What comes between the two transforms of a real line of odd length. See odd.c. */
#ifndef WB_CPU_KERNELS_ODD_H
#define WB_CPU_KERNELS_ODD_H

#include "cpu/kernels/vector.h"

INLINE vec times_both(vec x, const char *fine, const real *coarse) {
    return times_point(times_table(x, fine), coarse);
}

/* With a = Z[k] and b the conjugate of Z[n - k], the even column has a + b and the odd one a - b,
 * but for factors that the twiddles hold. */
static void separate(const wb_odd_middle *given, char *tile, const char *coarse, char *middle) {
    const wb_odd_middle t = *given;
    for (int64_t k = 0; k < t.kept; k += LANES, middle += VECTOR_BYTES) {
        vec even[LANES], odd[LANES];
        UNROLLED for (int64_t l = 0; l < LANES; l++) {
            const vec a = load(tile + t.rows[2 * (k + l)]),
                      b = load(tile + t.rows[2 * (k + l) + 1]);
            const char *fine = t.fine + (k + l) * VECTOR_BYTES;
            const real *c = (const real *)coarse + 4 * (k + l);
            even[l] = times_both(mul_add(b, plus_minus(), a), fine, c);
            odd[l] = times_both(mul_sub(b, plus_minus(), a), fine, c + 2);
        }
        transpose(even);
        transpose(odd);
        UNROLLED for (int64_t l = 0; l < LANES; l++) {
            store(middle + 2 * l * t.pitch, even[l]);
            store(middle + (2 * l + 1) * t.pitch, odd[l]);
        }
    }
}

static void combine(const wb_odd_middle *given, char *tile, const char *coarse, char *middle) {
    const wb_odd_middle t = *given;
    for (int64_t k = 0; k < t.kept; k += LANES, middle += VECTOR_BYTES) {
        vec even[LANES], odd[LANES];
        UNROLLED for (int64_t l = 0; l < LANES; l++) {
            even[l] = load(middle + 2 * l * t.pitch);
            odd[l] = load(middle + (2 * l + 1) * t.pitch);
        }
        transpose(even);
        transpose(odd);
        UNROLLED for (int64_t l = 0; l < LANES; l++) {
            if (k + l >= t.kept)
                break;
            const char *fine = t.fine + (k + l) * VECTOR_BYTES;
            const real *c = (const real *)coarse + 4 * (k + l);
            const vec a = times_both(even[l], fine, c), b = times_both(odd[l], fine, c + 2);
            store(tile + t.rows[2 * (k + l) + 1], (a - b) * plus_minus());
            store(tile + t.rows[2 * (k + l)], a + b);
        }
    }
}

INLINE void copy_points(char *to, const char *from, int64_t count, bool mirrored) {
    for (int64_t next = 0; next < count; next += LANES) {
        const int64_t k = wb_min(next, count - LANES);
        const vec x = load(from + (mirrored ? count - LANES - k : k) * POINT_BYTES);
        store(to + k * POINT_BYTES, mirrored ? signed_by(reverse(x), plus_minus()) : x);
    }
}

/* Row j of the spectrum is row j of the middle, then row n2 - 1 - j mirrored. The last row ends
 * with its first part. */
static void unfold(const wb_odd_middle *t, char *middle, char *spectrum, int64_t begin,
                   int64_t end) {
    const int64_t kept = t->kept, pitch = t->pitch, n2 = t->n2;
    for (int64_t j = begin; j < end; j++) {
        char *row = spectrum + j * (2 * kept - 1) * POINT_BYTES;
        copy_points(row, middle + j * pitch, kept, false);
        if (j < n2 / 2)
            copy_points(row + kept * POINT_BYTES, middle + (n2 - 1 - j) * pitch + POINT_BYTES,
                        kept - 1, true);
    }
}

static void refold(const wb_odd_middle *t, char *middle, char *spectrum, int64_t begin,
                   int64_t end) {
    const int64_t kept = t->kept, pitch = t->pitch, n2 = t->n2;
    const int64_t padding = (kept - 1) / LANES * VECTOR_BYTES;
    for (int64_t j = begin; j < end; j++) {
        const char *row = spectrum + j * (2 * kept - 1) * POINT_BYTES;
        char *low = middle + j * pitch, *high = middle + (n2 - 1 - j) * pitch;
        store(low + padding, splat(0));
        copy_points(low, row, kept, false);
        if (j < n2 / 2) {
            store(high + padding, splat(0));
            copy_points(high, row + kept * POINT_BYTES, kept, true);
        }
    }
    if (begin == 0)
        ((real *)middle)[1] = 0;
}

#endif
