/* Reads a dial. Plans with different instruction sets share tables, so no multiply-add is fused:
 * every set must give the same bits. */
#ifndef WB_CPU_KERNELS_ROOTS_H
#define WB_CPU_KERNELS_ROOTS_H

#include "cpu/kernels/vector.h"

typedef double four_doubles __attribute__((vector_size(4 * sizeof(double))));
typedef int32_t four_ints __attribute__((vector_size(4 * sizeof(int32_t))));
typedef real four_reals
    __attribute__((vector_size(4 * REAL_BYTES), aligned(REAL_BYTES), may_alias));

#define OF_MARKS(part)                                                                             \
    { a->part, b->part, c->part, d->part }

static void roots(const wb_dial *given, const double *exponents, int64_t count, char *out) {
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#endif
    const wb_dial dial = *given;
    for (; count > 0; count -= 4, exponents += 4, out += 4 * POINT_BYTES) {
        four_doubles k;
        memcpy(&k, exponents, sizeof k);
        const four_ints j = __builtin_convertvector(k * dial.marks_per_root + 0.5, four_ints);
        const four_doubles x =
            (__builtin_convertvector(j, four_doubles) * dial.n - WB_MARKS * k) * dial.radians;
        const four_doubles z = x * x;
        const four_doubles cosine = z * (-1. / 2 + z * (1. / 24 - z * (1. / 720))); /* less 1 */
        const four_doubles sine = x + x * z * (-1. / 6 + z * (1. / 120));

        const wb_mark *a = &dial.marks[j[0]], *b = &dial.marks[j[1]], *c = &dial.marks[j[2]],
                      *d = &dial.marks[j[3]];
        const four_doubles first[2] = {OF_MARKS(re), OF_MARKS(im)};
        const four_doubles rest[2] = {OF_MARKS(re_rest), OF_MARKS(im_rest)};
        const four_doubles re = first[0] + rest[0], im = first[1] + rest[1];
        const four_doubles small[2] = {rest[0] + (re * cosine - im * sine),
                                       rest[1] + (im * cosine + re * sine)};
        four_reals w[2];
        UNROLLED for (int i = 0; i < 2; i++) w[i] = __builtin_convertvector(
            first[i] * dial.size_first + (first[i] * dial.size_rest + small[i] * dial.size),
            four_reals);
        *(four_reals *)out = (four_reals){w[0][0], w[1][0], w[0][1], w[1][1]};
        *(four_reals *)(out + 2 * POINT_BYTES) = (four_reals){w[0][2], w[1][2], w[0][3], w[1][3]};
    }
}

#endif
