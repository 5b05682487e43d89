/* The loops around the butterflies. Every stage decimates in frequency. */
#ifndef WB_CPU_KERNELS_STAGES_H
#define WB_CPU_KERNELS_STAGES_H

#include "cpu/kernels/vector.h"

typedef enum stage_kind { LEAF, TWIDDLED, TRANSPOSING, CODELET } stage_kind;

/* Where a butterfly reads and writes. All but the pointers and strides folds away. */
typedef struct ports {
    stage_kind kind;
    int radix;
    const char *in, *twiddles;
    char *out;
    int64_t in_stride, out_stride;
    vec *results;
} ports;

/* A butterfly meets its points four at a time, a quarter of its length apart. Addressing them that
 * way takes a few registers, where a multiple of the stride for each would spill. */
INLINE char *place(const char *start, int64_t stride, int j, int radix) {
    const int quarter = (radix + 3) / 4;
    return (char *)start + j % quarter * stride + j / quarter * (quarter * stride);
}

INLINE vec get(ports p, int j) { return load(place(p.in, p.in_stride, j, p.radix)); }

INLINE void put(ports p, int k, vec v) {
    if (p.kind == TRANSPOSING) {
        p.results[k] = k ? times_table(v, p.twiddles + (int64_t)(k - 1) * VECTOR_BYTES) : v;
        return;
    }
    if (p.kind == CODELET) {
        const char *w = p.twiddles + (int64_t)(k - 1) * 2 * VECTOR_BYTES;
        p.results[k] = k ? times(v, load(w), load(w + VECTOR_BYTES)) : v;
        return;
    }
    if (p.kind == TWIDDLED && k)
        v = times_point(v, (const real *)(p.twiddles + (k - 1) * POINT_BYTES));
    store(place(p.out, p.out_stride, k, p.radix), v);
}

#include "butterflies.inc"

typedef void butterfly(ports p, vec i);

/* swap(x) times this is i x, or -i x for the inverse. */
INLINE vec unit(bool inverse) {
    static const vec units[2] = {{EACH(-PLUS_MINUS)}, {EACH(PLUS_MINUS)}};
    return units[inverse];
}

INLINE void prefetch(const char *start, int64_t stride, int count, bool owning) {
    if (owning) {
        _Pragma("GCC unroll 4") for (int j = 0; j < count; j++, start += stride)
            __builtin_prefetch(start, 1);
    } else {
        _Pragma("GCC unroll 4") for (int j = 0; j < count; j++, start += stride)
            __builtin_prefetch(start, 0, 2);
    }
}

INLINE void prefetch_line(const wb_cpu_stage *s, const char *in, const char *out, int64_t points) {
    const int count = (int)wb_ceil_div(points * POINT_BYTES, WB_CACHE_LINE);
    if (RARELY(s->in_ahead))
        prefetch(in + s->in_ahead, WB_CACHE_LINE, count, false);
    if (RARELY(s->out_ahead))
        prefetch(out + s->out_ahead, WB_CACHE_LINE, count, s->owning);
}

INLINE void run_stage(butterfly *dft, stage_kind kind, int radix, const wb_cpu_stage *stage,
                      const char *in, char *out, int64_t width, bool inverse) {
    const wb_cpu_stage s = *stage;
    const vec i = unit(inverse);
    const int64_t last = width - VECTOR_BYTES, in_last = s.reads_tile ? width : last;
    const char *twiddles = stage->twiddles[inverse];
    for (int64_t m = s.count; m > 0; m--) {
        int64_t at = 0;
        do {
            const ports p = {
                .kind = kind,
                .radix = radix,
                .in = opaque(in + wb_min(at, in_last)),
                .out = opaque(out + (kind == LEAF ? wb_min(at, last) : at)),
                .twiddles = kind == LEAF ? NULL : opaque(twiddles),
                .in_stride = opaque_stride(s.in_stride),
                .out_stride = opaque_stride(s.out_stride),
            };
            if (RARELY(s.in_ahead))
                prefetch(p.in + s.in_ahead, s.in_stride, radix, s.owning);
            if (kind == LEAF && RARELY(s.out_ahead))
                prefetch(p.out + s.out_ahead, s.out_stride, radix, s.owning);
            dft(p, i);
            at += VECTOR_BYTES;
        } while (at < width);
        in += s.in_dist;
        out += s.out_dist;
        if (kind == TWIDDLED)
            twiddles += (radix - 1) * POINT_BYTES;
    }
}

INLINE void transposing_stage(butterfly *dft, int radix, wb_cpu_stage s, const char *twiddles,
                              const char *in, char *out, vec i) {

    for (int64_t next = 0; next < s.count; next += LANES) {
        const int64_t m = wb_min(next, s.count - LANES);
        vec results[WB_CPU_MAX_RADIX];
        const ports p = {
            .kind = TRANSPOSING,
            .radix = radix,
            .in = opaque(in + m * POINT_BYTES),
            .twiddles = twiddles,
            .in_stride = opaque_stride(s.in_stride),
            .results = results,
        };
        if (RARELY(s.in_ahead))
            prefetch(p.in + s.in_ahead, s.in_stride, radix, false);
        dft(p, i);
        char *rows = opaque(out + m * s.pitch);
        const int64_t pitch = opaque_stride(s.pitch), strip = opaque_stride(s.out_stride);
        UNROLLED for (int k = 0; k < radix; k += LANES) {
            vec v[LANES];
            UNROLLED for (int l = 0; l < LANES; l++) v[l] = results[wb_min(k, radix - LANES) + l];
            transpose(v);
            UNROLLED for (int l = 0; l < LANES; l++) store(
                rows + k * POINT_BYTES / WB_STRIP * strip + l * pitch + k * POINT_BYTES % WB_STRIP,
                v[l]);
        }
        twiddles += (int64_t)(radix - 1) * VECTOR_BYTES;
    }
}

INLINE ports between_vectors(int radix, const vec *points, vec *results) {
    return (ports){
        .kind = LEAF,
        .radix = radix,
        .in = (const char *)points,
        .out = (char *)results,
        .in_stride = VECTOR_BYTES,
        .out_stride = VECTOR_BYTES,
    };
}

/* Lanes beyond the last line repeat it. */
INLINE void cross(butterfly *dft, int radix, const char *in, int64_t in_dist, char *out,
                  int64_t out_dist, int64_t lines, vec i) {
    const int last = radix - LANES;
    vec points[WB_CPU_MAX_RADIX], results[WB_CPU_MAX_RADIX];
    UNROLLED for (int k = 0; k < radix; k += LANES) {
        vec *v = points + wb_min(k, last);
        UNROLLED for (int l = 0; l < LANES; l++) v[l] =
            load(in + wb_min(l, lines - 1) * in_dist + (v - points) * POINT_BYTES);
        transpose(v);
    }
    dft(between_vectors(radix, points, results), i);
    UNROLLED for (int k = 0; k < radix; k += LANES) {
        const int64_t first = wb_min(k, last);
        vec v[LANES];
        UNROLLED for (int l = 0; l < LANES; l++) v[l] = results[first + l];
        transpose(v);
        UNROLLED for (int l = 0; l < LANES; l++)
            store(out + wb_min(l, lines - 1) * out_dist + first * POINT_BYTES, v[l]);
    }
}

/* In the first lane, with zeros in the others. */
INLINE void lone_line(butterfly *dft, int radix, const char *in, char *out, vec i) {
    vec points[WB_CPU_MAX_RADIX], results[WB_CPU_MAX_RADIX];
    UNROLLED for (int j = 0; j < radix; j++, in += POINT_BYTES) points[j] =
        (vec){((const real *)in)[0], ((const real *)in)[1]};
    dft(between_vectors(radix, points, results), i);
    UNROLLED for (int k = 0; k < radix; k++, out += POINT_BYTES)
        memcpy(out, &results[k], POINT_BYTES);
}

#define STAGE(name, r)                                                                             \
    static inline void name##_##r(const wb_cpu_stage *s, const char *in, char *out, int64_t width, \
                                  bool inverse)

#define DEFINE_STAGES(r, operations)                                                               \
    STAGE(leaf, r) { run_stage(dft_##r, LEAF, r, s, in, out, width, inverse); }                    \
    STAGE(twiddled, r) { run_stage(dft_##r, TWIDDLED, r, s, in, out, width, inverse); }            \
    STAGE(transposing, r) {                                                                        \
        const wb_cpu_stage copy = *s;                                                              \
        for (; width > 0; width--, in += copy.in_dist, out += copy.out_dist)                       \
            transposing_stage(dft_##r, r, copy, s->twiddles[inverse], in, out, unit(inverse));     \
    }                                                                                              \
    STAGE(lone, r) {                                                                               \
        (void)s, (void)width;                                                                      \
        lone_line(dft_##r, r, in, out, unit(inverse));                                             \
    }                                                                                              \
    STAGE(across, r) {                                                                             \
        const int64_t in_dist = s->in_dist, out_dist = s->out_dist;                                \
        for (; width > 0; width -= LANES, in += LANES * in_dist, out += LANES * out_dist) {        \
            prefetch_line(s, in, out, (int64_t)(r)*LANES);                                         \
            cross(dft_##r, r, in, in_dist, out, out_dist, width, unit(inverse));                   \
        }                                                                                          \
    }

EACH_RADIX(DEFINE_STAGES)

/* ---- Codelets: lines in registers ------------------------------------------------------------ */

INLINE void run_codelet(butterfly *first, int n1, butterfly *second, int n2, const char *twiddles,
                        const char *in, char *out, vec i) {
    vec tile[16 / LANES][16];
    UNROLLED for (int m = 0; m < n2; m += LANES) {
        vec results[16];
        const ports p = {
            .kind = CODELET,
            .radix = n1,
            .in = in + m * POINT_BYTES,
            .twiddles = twiddles + m * (n1 - 1) * 2 * POINT_BYTES,
            .in_stride = n2 * POINT_BYTES,
            .results = results,
        };
        first(p, i);
        UNROLLED for (int k = 0; k < n1; k += LANES) {
            transpose(results + k);
            UNROLLED for (int l = 0; l < LANES; l++) tile[k / LANES][m + l] = results[k + l];
        }
    }
    UNROLLED for (int k = 0; k < n1; k += LANES) {
        const ports p = {
            .kind = LEAF,
            .radix = n2,
            .in = (const char *)tile[k / LANES],
            .out = out + k * POINT_BYTES,
            .in_stride = VECTOR_BYTES,
            .out_stride = n1 * POINT_BYTES,
        };
        second(p, i);
    }
}

/* The powers of two that the registers can almost hold, and the multiples of 4 below 50. */
#define EACH_CODELET(X)                                                                            \
    X(2, 2)                                                                                        \
    X(2, 4)                                                                                        \
    X(4, 4)                                                                                        \
    X(4, 8) X(8, 8) X(8, 16) X(16, 16) X(2, 6) X(2, 10) X(4, 6) X(2, 14) X(6, 6) X(4, 10) X(4, 12)
#define FILLS_VECTORS(n1, n2) ((n1) % LANES == 0 && (n2) % LANES == 0 && (n1) * (n2) <= 64 * LANES)

#define DEFINE_CODELET(n1, n2)                                                                     \
    STAGE(codelet, n1##_##n2) {                                                                    \
        for (; width > 0; width--, in += s->in_dist, out += s->out_dist) {                         \
            prefetch_line(s, in, out, (int64_t)(n1) * (n2));                                       \
            run_codelet(dft_##n1, n1, dft_##n2, n2, s->twiddles[inverse], in, out, unit(inverse)); \
        }                                                                                          \
    }

EACH_CODELET(DEFINE_CODELET)

static void spread_twiddles(char *table, int64_t vectors) {
    for (int64_t i = vectors - 1; i >= 0; i--) {
        const vec w = load(table + i * VECTOR_BYTES);
        char *forward = table + 2 * i * VECTOR_BYTES,
             *inverse = forward + 2 * vectors * VECTOR_BYTES;
        store(forward, re_twice(w));
        store(forward + VECTOR_BYTES, im_twice(w));
        store(inverse, re_twice(w));
        store(inverse + VECTOR_BYTES, -im_twice(w));
    }
}

/* ---- Primes with no butterfly of their own --------------------------------------------------- */

INLINE void put_generic(ports p, int k, vec v) {
    if (p.twiddles)
        v = times_point(v, (const real *)(p.twiddles + (k - 1) * POINT_BYTES));
    store(p.out + k * p.out_stride, v);
}

/* Singleton's butterfly for any odd radix (1969). X[k] and X[p - k] share the sums of cosines times
 * x[j] + x[p - j], and of sines times x[j] - x[p - j]. At p/2 multiply-adds a point, that beats a
 * convolution up to WB_CPU_MAX_PRIME.
 */
INLINE void generic_butterfly(ports p, const real *roots, vec i) {
    const int half = p.radix / 2;
    vec sums[WB_CPU_MAX_PRIME / 2], differences[WB_CPU_MAX_PRIME / 2];
    const vec first = load(p.in);
    vec total = first;
    for (int j = 0; j < half; j++) {
        const vec a = load(p.in + (j + 1) * p.in_stride);
        const vec b = load(p.in + (p.radix - 1 - j) * p.in_stride);
        sums[j] = a + b;
        differences[j] = swap(a - b) * i;
        total += sums[j];
    }
    store(p.out, total);
    for (int k = 1; k <= half; k += WB_CPU_PRIME_PAIRS) {
        vec even[WB_CPU_PRIME_PAIRS], odd[WB_CPU_PRIME_PAIRS];
        UNROLLED for (int b = 0; b < WB_CPU_PRIME_PAIRS; b++) even[b] = first, odd[b] = splat(0);
        for (int j = 0; j < half; j++) {
            UNROLLED for (int b = 0; b < WB_CPU_PRIME_PAIRS; b++, roots += 2) {
                even[b] = mul_add(splat(roots[0]), sums[j], even[b]);
                odd[b] = mul_add(splat(roots[1]), differences[j], odd[b]);
            }
        }
        UNROLLED for (int b = 0; b < WB_CPU_PRIME_PAIRS; b++) {
            if (k + b <= half) {
                put_generic(p, k + b, even[b] + odd[b]);
                put_generic(p, p.radix - k - b, even[b] - odd[b]);
            }
        }
    }
}

static void generic(const wb_cpu_stage *s, const char *in, char *out, int64_t width, bool inverse) {
    const int64_t last = width - VECTOR_BYTES;
    const char *twiddles = s->twiddles[inverse];
    for (int64_t m = 0; m < s->count; m++)
        for (int64_t at = 0; at < width; at += VECTOR_BYTES) {
            const ports p = {
                .radix = s->radix,
                .in = in + m * s->in_dist + (s->reads_tile ? at : wb_min(at, last)),
                .out = out + m * s->out_dist + (twiddles ? at : wb_min(at, last)),
                .twiddles = twiddles ? twiddles + m * (s->radix - 1) * POINT_BYTES : NULL,
                .in_stride = s->in_stride,
                .out_stride = s->out_stride,
            };
            generic_butterfly(p, s->roots, unit(inverse));
        }
}

/* ---- The middle of a long transform ---------------------------------------------------------- */

INLINE vec times_either(vec x, vec re, vec im, bool conjugate) {
    return times(x, re, conjugate ? -im : im);
}

INLINE void twiddle_lanes(wb_twiddling t, const char *tile, const char *fine, const real *coarse,
                          char *out, bool inverse) {
    for (int64_t next = 0; next < t.n; next += LANES) {
        const int64_t k = wb_min(next, t.n - LANES);
        vec v[LANES];
        UNROLLED for (int l = 0; l < LANES; l++) {
            const char *w = fine + (k + l) * WB_FINE_COLUMNS(LANES) * POINT_BYTES;
            const real *c = coarse + 2 * (k + l);
            v[l] = times_either(load(tile + t.rows[k + l]), load_re(w), load_im(w), inverse);
            v[l] = times_either(v[l], splat(c[0]), splat(c[1]), inverse);
        }
        transpose(v);
        if (t.ahead)
            prefetch(out + t.ahead + k * POINT_BYTES, t.out_stride, LANES, true);
        UNROLLED for (int l = 0; l < LANES; l++)
            store(out + l * t.out_stride + k * POINT_BYTES, v[l]);
    }
}

static void twiddle_transpose(const wb_twiddling *t, const char *tile, int64_t first, char *out,
                              int64_t width, bool inverse) {
    for (int64_t at = 0; at < width; at += VECTOR_BYTES) {
        const int64_t m = first + wb_min(at, width - VECTOR_BYTES) / POINT_BYTES;
        const char *fine = t->fine + m % WB_FINE_PERIOD * POINT_BYTES;
        const real *coarse = (const real *)t->coarse + m / WB_FINE_PERIOD * 2 * t->n;
        if (inverse)
            twiddle_lanes(*t, tile + at, fine, coarse, out + m * t->out_stride, true);
        else
            twiddle_lanes(*t, tile + at, fine, coarse, out + m * t->out_stride, false);
    }
}

#endif
