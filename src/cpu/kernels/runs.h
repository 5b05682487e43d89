/* Reordering real numbers from one buffer to another. */
#ifndef WB_CPU_KERNELS_RUNS_H
#define WB_CPU_KERNELS_RUNS_H

#include "cpu/kernels/vector.h"

/* ---- A single line --------------------------------------------------------------------------- */

#define BACKWARDS(j) (REALS - 1 - (j))
#define EVERY_OTHER(j) (2 * (j) + ((j) >= LANES))
#define EVERY_OTHER_BACKWARDS(j) EVERY_OTHER(BACKWARDS(j))

/* A run's numbers from the j-th on. Nothing is read beyond the first and the last of them. */
INLINE vec take(const real *in, const wb_run *r, int64_t j) {
    if (r->factor == 0)
        return splat(0);
    const real *x = in + r->from + j * r->from_stride;
    const int64_t span = REALS - 1;
    vec v;
    if (r->from_stride == 2)
        v = SHUFFLE(load(x), load(x + span), EVERY_OTHER);
    else if (r->from_stride == -2)
        v = SHUFFLE(load(x - 2 * span), load(x - span), EVERY_OTHER_BACKWARDS);
    else if (r->from_stride == -1)
        v = SHUFFLE(load(x - span), load(x - span), BACKWARDS);
    else
        v = load(x);
    return signed_by(v, splat((real)r->factor));
}

static void run_scalars(const real *in, real *out, wb_run r) {
    for (int64_t j = 0; j < r.count; j++)
        out[r.to + j * r.to_stride] =
            r.factor ? (real)r.factor * in[r.from + j * r.from_stride] + 0 : 0;
}

/* `stride` is the run's own. Where it is a constant, the loop has nothing to decide. */
INLINE void run_vectors(const real *in, real *out, wb_run r, int64_t stride) {
    r.from_stride = stride;
    for (int64_t j = 0; j < r.count - REALS; j += REALS)
        store(out + r.to + j, take(in, &r, j));
    store(out + r.to + r.count - REALS, take(in, &r, r.count - REALS));
}

INLINE void run_zipped(const real *in, real *out, wb_run a, wb_run b, int64_t a_stride,
                       int64_t b_stride) {
    a.from_stride = a_stride;
    b.from_stride = b_stride;
    for (int64_t next = 0; next < a.count; next += REALS) {
        const int64_t j = wb_min(next, a.count - REALS);
        const vec first = take(in, &a, j), second = take(in, &b, j);
        store(out + a.to + 2 * j, SHUFFLE(first, second, ZIPPED_LOW));
        store(out + a.to + 2 * j + REALS, SHUFFLE(first, second, ZIPPED_HIGH));
    }
}

static void run_single(const real *in, real *out, const wb_run *r, bool paired) {
    if (r->count < REALS || (!paired && r->to_stride != 1))
        for (int i = 0; i <= paired; i++)
            run_scalars(in, out, r[i]);
    else if (paired && r[0].from_stride == 1 && r[1].from_stride == -1)
        run_zipped(in, out, r[0], r[1], 1, -1);
    else if (paired)
        run_zipped(in, out, r[0], r[1], r[0].from_stride, r[1].from_stride);
    else if (r->from_stride == 2)
        run_vectors(in, out, *r, 2);
    else if (r->from_stride == -2)
        run_vectors(in, out, *r, -2);
    else
        run_vectors(in, out, *r, r->from_stride);
}

/* ---- Rows of lanes --------------------------------------------------------------------------- */

/* Number `at` of every line is one part of each point in a row. */
INLINE int64_t row_of(int64_t at, int64_t pitch) { return (at >> 1) * pitch; }

INLINE vec part_twice(const char *p, bool imaginary) {
    return imaginary ? im_twice(load(p)) : re_twice(load(p));
}

/* A run that fills one part of its points, and leaves the other. */
static void run_one_part(const char *in, char *out, wb_run r, int64_t pitch) {
    for (; r.count > 0; r.count--, r.to += r.to_stride, r.from += r.from_stride)
        for (int64_t at = 0; at < pitch; at += VECTOR_BYTES) {
            const char *source = in + row_of(r.from, pitch) + at;
            char *target = out + row_of(r.to, pitch) + at;
            const vec x = r.factor
                              ? signed_by(part_twice(source, r.from & 1), splat((real)r.factor))
                              : splat(0);
            store(target, r.to & 1 ? blend(load(target), x) : blend(x, load(target)));
        }
}

INLINE void merge_rows(const char *in, char *out, const wb_run *a, const wb_run *b, int64_t pitch,
                       bool a_imaginary, bool b_imaginary) {
    const vec factors = blend(splat((real)a->factor), splat((real)b->factor));
    const vec_bits kept = factors != splat(0); /* a product with 0 would keep a NaN */
    const int64_t a_stride = row_of(a->from_stride, pitch),
                  b_stride = row_of(b->from_stride, pitch);
    const int64_t stride = row_of(a->to_stride, pitch);
    const char *x = in + row_of(a->from, pitch), *y = in + row_of(b->from, pitch);
    out += row_of(a->to, pitch);
    for (int64_t j = b->count; j > 0; j--, x += a_stride, y += b_stride, out += stride)
        for (int64_t at = 0; at < pitch; at += VECTOR_BYTES) {
            const vec z = blend(part_twice(x + at, a_imaginary), part_twice(y + at, b_imaginary));
            store(out + at, signed_by((vec)((vec_bits)z & kept), factors));
        }
}

/* Two runs that fill whole points. All their strides are even, so each keeps to one part of the
 * input, and the loop has nothing to decide. */
static void run_both_parts(const char *in, char *out, wb_run a, wb_run b, int64_t pitch) {
    switch (2 * (a.from & 1) + (b.from & 1)) {
    case 0: merge_rows(in, out, &a, &b, pitch, false, false); break;
    case 1: merge_rows(in, out, &a, &b, pitch, false, true); break;
    case 2: merge_rows(in, out, &a, &b, pitch, true, false); break;
    default: merge_rows(in, out, &a, &b, pitch, true, true); break;
    }
}

/* A run's numbers from the j-th on, `every` apart. */
INLINE wb_run thinned(const wb_run *r, int64_t j, int64_t every) {
    return (wb_run){r->to + j * r->to_stride,           every * r->to_stride,
                    r->from + j * r->from_stride,       every * r->from_stride,
                    (r->count - j + every - 1) / every, r->factor};
}

static void run_rows(const char *in, char *out, const wb_run *r, bool paired, int64_t pitch) {
    if (paired && (r[0].from_stride | r[1].from_stride) % 2 == 0) {
        run_both_parts(in, out, r[0], r[1], pitch);
    } else if (paired) {
        for (int j = 0; j < 2; j++)
            run_both_parts(in, out, thinned(r, j, 2), thinned(r + 1, j, 2), pitch);
    } else if (r->to_stride == 1 && r->count > 1) {
        const int64_t head = r->to & 1, tail = (r->count - head) & 1;
        run_one_part(in, out, (wb_run){r->to, 1, r->from, 0, head, r->factor}, pitch);
        run_both_parts(in, out, thinned(r, head, 2), thinned(r, head + 1, 2), pitch);
        run_one_part(in, out, thinned(r, r->count - tail, 1), pitch);
    } else {
        run_one_part(in, out, *r, pitch);
    }
}

static void run(const char *in, char *out, const wb_run *r, bool paired, int64_t pitch) {
    if (r->factor == 0 && r->to_stride == 1 && (r->to | r->count) % 2 == 0)
        memset(out + r->to / 2 * pitch, 0, (size_t)(r->count / 2 * pitch));
    else if (pitch == POINT_BYTES)
        run_single((const real *)in, (real *)out, r, paired);
    else
        run_rows(in, out, r, paired, pitch);
}

#endif
