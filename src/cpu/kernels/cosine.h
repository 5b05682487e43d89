/* The two sweeps that make a cosine transform of type II, X from x, of even length n = 2 half:
 *
 *     v = x[0], x[2], ..., x[3], x[1]                      the order
 *     Z = the complex transform of v's `half` pairs
 *     V = the fold of Z, which is the real transform of v
 *     X[k] - i X[n - k] = rotations[k] V[k]                    done with the fold
 *
 * Type III does the same backwards. A sine transform negates every other x, and has X in
 * reverse. Each sweep goes from one buffer to another, over part begin..end of half / 2. */
#ifndef WB_CPU_KERNELS_COSINE_H
#define WB_CPU_KERNELS_COSINE_H

#include "cpu/kernels/maps.h"
#include "cpu/kernels/runs.h"

#define ODD_BACKWARDS(j) ODD(BACKWARDS(j))
/* MET zips one vector with another that runs backwards. CROSSED gives (a.im, b.re). */
#define SECOND_BACKWARDS(source) ((source) < REALS ? (source) : 3 * REALS - 1 - (source))
#define MET_LOW(j) SECOND_BACKWARDS(ZIPPED_LOW(j))
#define MET_HIGH(j) SECOND_BACKWARDS(ZIPPED_HIGH(j))
#define RE_OF_EACH(j) (RE_TWICE(j) + (j) % 2 * REALS)
#define IM_OF_EACH(j) (IM_TWICE(j) + (j) % 2 * REALS)
#define CROSSED(j) (SWAPPED(j) + (j) % 2 * REALS)

/* The real parts go up from `rising`, and the imaginary ones down from `falling`. */
INLINE void store_apart(real *rising, real *falling, two_vectors p, real re, real im) {
    store(rising, signed_by(SHUFFLE(p.first, p.second, EVEN), splat(re)));
    store(falling - (REALS - 1), signed_by(SHUFFLE(p.first, p.second, ODD_BACKWARDS), splat(im)));
}

INLINE two_vectors load_apart(const real *rising, const real *falling, real re, real im) {
    const vec a = load(rising) * re, b = signed_by(load(falling - (REALS - 1)), splat(im));
    return (two_vectors){SHUFFLE(a, b, MET_LOW), SHUFFLE(a, b, MET_HIGH)};
}

/* ---- Makhoul's order: the even numbers rising, then the odd ones falling --------------------- */

INLINE void order_single(wb_cosine c, const real *in, real *out, int64_t begin, int64_t end,
                         bool inverse) {
    const real odd = c.sine ? -1 : 1;
    const int64_t last = 2 * c.half - 1, stop = end == c.half / 2 ? c.half : 2 * end;
    for (int64_t next = 2 * begin; next < stop; next += REALS) {
        const int64_t j = wb_min(next, stop - REALS);
        if (inverse) {
            const two_vectors p = load_apart(in + j, in + last - j, 1, odd);
            store(out + 2 * j, p.first);
            store(out + 2 * j + REALS, p.second);
        } else {
            const two_vectors p = {load(in + 2 * j), load(in + 2 * j + REALS)};
            store_apart(out + j, out + last - j, p, 1, odd);
        }
    }
}

INLINE void order_rows(wb_cosine c, const char *in, char *out, int64_t begin, int64_t end,
                       bool inverse) {
    const vec odd = splat(c.sine ? -1 : 1);
    const int64_t pitch = c.pitch;
    for (int64_t j = begin; j < end; j++)
        for (int64_t at = 0; at < pitch; at += VECTOR_BYTES) {
            const int64_t natural = 2 * j * pitch + at;
            const int64_t rising = j * pitch + at, falling = (c.half - 1 - j) * pitch + at;
            if (inverse) {
                const vec a = load(in + rising), b = signed_by(load(in + falling), odd);
                store(out + natural, blend(a, b));
                store(out + natural + pitch, SHUFFLE(a, b, CROSSED));
            } else {
                const vec a = load(in + natural), b = load(in + natural + pitch);
                store(out + rising, SHUFFLE(a, b, RE_OF_EACH));
                store(out + falling, signed_by(SHUFFLE(b, a, IM_OF_EACH), odd));
            }
        }
    if (c.half % 2 == 0 || end < c.half / 2)
        return;
    const int64_t natural = (c.half - 1) * pitch, middle = c.half / 2 * pitch;
    for (int64_t at = 0; at < pitch; at += VECTOR_BYTES) {
        const vec a = load(in + (inverse ? middle : natural) + at);
        store(out + (inverse ? natural : middle) + at, blend(a, signed_by(a, odd)));
    }
}

INLINE void cosine_order(wb_cosine c, const char *in, char *out, int64_t begin, int64_t end,
                         bool inverse) {
    if (is_single(c.pitch))
        order_single(c, (const real *)in, (real *)out, begin, end, inverse);
    else
        order_rows(c, in, out, begin, end, inverse);
}

static void to_order(const wb_cosine *c, const char *in, char *out, int64_t begin, int64_t end) {
    cosine_order(*c, in, out, begin, end, false);
}

static void from_order(const wb_cosine *c, const char *in, char *out, int64_t begin, int64_t end) {
    cosine_order(*c, in, out, begin, end, true);
}

/* ---- The fold, and a rotation of each bin
 * -------------------------------------------------------- */

#define ROOT_2 ((real)1.41421356237309504880)

INLINE int64_t place_of(wb_cosine c, int64_t i) { return c.sine ? 2 * c.half - 1 - i : i; }

INLINE two_vectors rotated_points(wb_cosine c, int64_t k, two_vectors p) {
    const char *w = c.rotations + k * POINT_BYTES;
    return (two_vectors){times_table(p.first, w), times_table(p.second, w + VECTOR_BYTES)};
}

INLINE void store_rotated(wb_cosine c, real *out, int64_t k, two_vectors p) {
    real *re = out + place_of(c, k), *im = out + place_of(c, 2 * c.half - k);
    p = rotated_points(c, k, p);
    if (c.sine)
        store_apart(im, re, (two_vectors){swap(p.first), swap(p.second)}, -1, 1);
    else
        store_apart(re, im, p, 1, -1);
}

INLINE two_vectors load_rotated(wb_cosine c, const real *in, int64_t k) {
    const real *re = in + place_of(c, k), *im = in + place_of(c, 2 * c.half - k);
    if (!c.sine)
        return rotated_points(c, k, load_apart(re, im, 1, -1));
    const two_vectors p = load_apart(im, re, -1, 1);
    return rotated_points(c, k, (two_vectors){swap(p.first), swap(p.second)});
}

INLINE void to_cosines_single(wb_cosine c, const char *in, real *out, int64_t begin, int64_t end) {
    for (int64_t next = begin; next < end; next += REALS) {
        const int64_t k = wb_min(next, end - REALS);
        const bins a = fold_vector(in, c.folds, c.half, k, splat(0.5F));
        const bins b = fold_vector(in, c.folds, c.half, k + LANES, splat(0.5F));
        store_rotated(c, out, k + 1, (two_vectors){a.low, b.low});
        store_rotated(c, out, c.half - k - REALS, (two_vectors){reverse(b.high), reverse(a.high)});
    }
    if (begin > 0)
        return;
    const real *z = (const real *)in;
    out[place_of(c, 0)] = 2 * (z[0] + z[1]);
    out[place_of(c, c.half)] = ROOT_2 * (z[0] - z[1]);
}

INLINE void store_unfolded(wb_cosine c, char *out, int64_t k, vec low, vec high) {
    const char *w = c.folds + k * POINT_BYTES;
    store_bins(out, c.half, k, fold_bins(low, reverse(high), load_re(w), load_im(w), splat(1)));
}

INLINE void from_cosines_single(wb_cosine c, const real *in, char *out, int64_t begin,
                                int64_t end) {
    for (int64_t next = begin; next < end; next += REALS) {
        const int64_t k = wb_min(next, end - REALS);
        const two_vectors low = load_rotated(c, in, k + 1),
                          high = load_rotated(c, in, c.half - k - REALS);
        store_unfolded(c, out, k, low.first, high.second);
        store_unfolded(c, out, k + LANES, low.second, high.first);
    }
    if (begin > 0)
        return;
    const real first = in[place_of(c, 0)], middle = ROOT_2 * in[place_of(c, c.half)];
    ((real *)out)[0] = first + middle;
    ((real *)out)[1] = first - middle;
}

/* Bins k - 1 and k fill one row: that of X[k - 1] and X[k] if k is odd, else that of X[n - k] and
 * X[n - k + 1]. */
INLINE void store_row(wb_cosine c, char *out, int64_t k, vec before, vec bin) {
    const vec row = k & 1 ? splat(0) + SHUFFLE(before, bin, RE_OF_EACH)
                          : splat(0) - SHUFFLE(bin, before, IM_OF_EACH);
    store(out + row_of(place_of(c, k & 1 ? k : 2 * c.half - k), c.pitch), c.sine ? swap(row) : row);
}

INLINE bins rotated_rows(wb_cosine c, const char *in, int64_t k) {
    if (k == 0) {
        const vec a = re_twice(load(in)), b = im_twice(load(in));
        return (bins){2 * (a + b), ROOT_2 * (a - b) * plus_minus()};
    }
    const real *w = (const real *)c.folds + 2 * (k - 1), *rotations = (const real *)c.rotations;
    const bins b = fold_bins(load(in + k * c.pitch), load(in + (c.half - k) * c.pitch), splat(w[0]),
                             splat(w[1]), splat(0.5F));
    return (bins){times_point(b.low, rotations + 2 * k),
                  times_point(b.high, rotations + 2 * (c.half - k))};
}

INLINE void to_cosines_rows(wb_cosine c, const char *in, char *out, int64_t begin, int64_t end) {
    for (int64_t at = 0; at < c.pitch; at += VECTOR_BYTES) {
        bins before = rotated_rows(c, in + at, begin);
        for (int64_t k = begin + 1; k <= end; k++) {
            const bins b = rotated_rows(c, in + at, k);
            store_row(c, out + at, k, before.low, b.low);
            store_row(c, out + at, c.half - k + 1, b.high, before.high);
            before = b;
        }
        if (c.half % 2 && end == c.half / 2)
            store_row(c, out + at, end + 1, before.low, before.high);
    }
}

INLINE vec number_twice(wb_cosine c, const char *in, int64_t i) {
    return part_twice(in + row_of(place_of(c, i), c.pitch), place_of(c, i) & 1);
}

INLINE vec load_row_bin(wb_cosine c, const char *in, int64_t k) {
    const vec bin = blend(number_twice(c, in, k), -number_twice(c, in, 2 * c.half - k));
    return times_point(bin, (const real *)c.rotations + 2 * k);
}

INLINE void from_cosines_rows(wb_cosine c, const char *in, char *out, int64_t begin, int64_t end) {
    for (int64_t at = 0; begin == 0 && at < c.pitch; at += VECTOR_BYTES) {
        const vec middle = ROOT_2 * number_twice(c, in + at, c.half);
        store(out + at, mul_add(middle, plus_minus(), number_twice(c, in + at, 0)));
    }
    for (int64_t k = begin + 1; k <= end; k++) {
        const real *w = (const real *)c.folds + 2 * (k - 1);
        for (int64_t at = 0; at < c.pitch; at += VECTOR_BYTES) {
            const vec low = load_row_bin(c, in + at, k),
                      high = load_row_bin(c, in + at, c.half - k);
            const bins b = fold_bins(low, high, splat(w[0]), splat(w[1]), splat(1));
            store(out + k * c.pitch + at, b.low);
            store(out + (c.half - k) * c.pitch + at, b.high);
        }
    }
}

/* `sine` is c's own. As a constant, it leaves the loops nothing to decide. */
INLINE void cosine_fold(wb_cosine c, const char *in, char *out, int64_t begin, int64_t end,
                        bool sine, bool inverse) {
    c.sine = sine;
    if (is_single(c.pitch) && inverse)
        from_cosines_single(c, (const real *)in, out, begin, end);
    else if (is_single(c.pitch))
        to_cosines_single(c, in, (real *)out, begin, end);
    else if (inverse)
        from_cosines_rows(c, in, out, begin, end);
    else
        to_cosines_rows(c, in, out, begin, end);
}

static void to_cosines(const wb_cosine *c, const char *in, char *out, int64_t begin, int64_t end) {
    if (c->sine)
        cosine_fold(*c, in, out, begin, end, true, false);
    else
        cosine_fold(*c, in, out, begin, end, false, false);
}

static void from_cosines(const wb_cosine *c, const char *in, char *out, int64_t begin,
                         int64_t end) {
    if (c->sine)
        cosine_fold(*c, in, out, begin, end, true, true);
    else
        cosine_fold(*c, in, out, begin, end, false, true);
}

#endif
