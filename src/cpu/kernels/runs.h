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
    const real *x = in + r->from + j * r->from_step;
    const int64_t span = REALS - 1;
    vec v;
    if (r->from_step == 2)
        v = SHUFFLE(load(x), load(x + span), EVERY_OTHER);
    else if (r->from_step == -2)
        v = SHUFFLE(load(x - 2 * span), load(x - span), EVERY_OTHER_BACKWARDS);
    else if (r->from_step == -1)
        v = SHUFFLE(load(x - span), load(x - span), BACKWARDS);
    else
        v = load(x);
    return v * (real)r->factor;
}

static void run_scalars(const real *in, real *out, wb_run r) {
    for (int64_t j = 0; j < r.count; j++)
        out[r.to + j * r.to_step] = r.factor ? (real)r.factor * in[r.from + j * r.from_step] : 0;
}

static void run_single(const real *in, real *out, const wb_run *runs, bool paired) {
    const wb_run a = runs[0], b = runs[paired];
    if (a.count < REALS || (!paired && a.to_step != 1)) {
        for (int i = 0; i <= paired; i++)
            run_scalars(in, out, runs[i]);
        return;
    }
    for (int64_t next = 0; next < a.count; next += REALS) {
        const int64_t j = wb_min(next, a.count - REALS);
        const vec first = take(in, &a, j);
        if (paired) {
            const vec second = take(in, &b, j);
            store(out + a.to + 2 * j, SHUFFLE(first, second, ZIPPED_LOW));
            store(out + a.to + 2 * j + REALS, SHUFFLE(first, second, ZIPPED_HIGH));
        } else {
            store(out + a.to + j, first);
        }
    }
}

/* ---- Rows of lanes --------------------------------------------------------------------------- */

/* A run's j-th number, in both parts of each lane. */
INLINE vec spread(const char *in, const wb_run *r, int64_t j, int64_t pitch) {
    const int64_t from = r->from + j * r->from_step;
    if (r->factor == 0)
        return splat(0);
    const vec x = load(in + (from >> 1) * pitch) * (real)r->factor;
    return from & 1 ? im_twice(x) : re_twice(x);
}

static void run_rows(const char *in, char *out, const wb_run *runs, bool paired, int64_t pitch) {
    const wb_run a = runs[0], b = runs[paired];
    for (int64_t at = 0; at < pitch; at += VECTOR_BYTES)
        for (int64_t j = 0; j < a.count; j++) {
            const int64_t to = a.to + j * a.to_step;
            char *target = out + (to >> 1) * pitch + at;
            const vec x = spread(in + at, &a, j, pitch);
            if (paired)
                store(target, blend(x, spread(in + at, &b, j, pitch)));
            else if (to & 1)
                store(target, blend(load(target), x));
            else if (a.to_step == 1 && j + 1 < a.count)
                store(target, blend(x, spread(in + at, &a, ++j, pitch)));
            else
                store(target, blend(x, load(target)));
        }
}

static void run(const char *in, char *out, const wb_run *r, bool paired, int64_t pitch) {
    if (r->factor == 0 && r->to_step == 1 && (r->to | r->count) % 2 == 0)
        memset(out + r->to / 2 * pitch, 0, (size_t)(r->count / 2 * pitch));
    else if (pitch == POINT_BYTES)
        run_single((const real *)in, (real *)out, r, paired);
    else
        run_rows(in, out, r, paired, pitch);
}

#endif
