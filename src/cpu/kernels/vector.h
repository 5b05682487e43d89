/* Vectors of interleaved complex numbers, for the instruction set and precision being compiled.
 *
 * The compiler's vector types give arithmetic and shuffles. Each set's header adds what they cannot
 * express:
 *
 *   mul_add(a, b, c), mul_sub(a, b, c)   c + a b and c - a b
 *   mul_alternate(a, b, c)               a b - c in real parts, and a b + c in imaginary ones
 *   load_re(p), load_im(p)               one part of each point, twice; may read one real further
 *   load_part(p, n), store_part(p, v, n) the first n < REALS only, the rest being loaded as zeros
 *   square_root(v)
 *   transpose(v)                         of LANES by LANES points */
#ifndef WB_CPU_KERNELS_VECTOR_H
#define WB_CPU_KERNELS_VECTOR_H

#include "base/arith.h"
#include "cpu/kernels.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)
#define UNROLLED _Pragma("GCC unroll 32")

#if REAL_BYTES == 8
typedef double real;
typedef int64_t real_bits;
#else
typedef float real;
typedef int32_t real_bits;
#endif

#define REALS (VECTOR_BYTES / REAL_BYTES)
#define LANES (REALS / 2)
#define POINT_BYTES ((int64_t)2 * REAL_BYTES)

typedef real vec __attribute__((vector_size(VECTOR_BYTES)));
typedef real_bits vec_bits __attribute__((vector_size(VECTOR_BYTES)));
typedef real loose_vec __attribute__((vector_size(VECTOR_BYTES), aligned(REAL_BYTES), may_alias));

/* REALS points of a single line. */
typedef struct two_vectors {
    vec first, second;
} two_vectors;

/* f(0), f(1), ... for each real of a vector. */
#if REALS == 2
#define EACH(f) f(0), f(1)
#elif REALS == 4
#define EACH(f) f(0), f(1), f(2), f(3)
#elif REALS == 8
#define EACH(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#else
#define EACH(f)                                                                                    \
    f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), \
        f(15)
#endif

/* Real j of the result is real source(j) of a followed by b. */
#ifdef __clang__
#define SHUFFLE(a, b, source) __builtin_shufflevector(a, b, EACH(source))
#else
#define SHUFFLE(a, b, source) __builtin_shuffle(a, b, (vec_bits){EACH(source)})
#endif

#define SWAPPED(j) ((j) ^ 1)
#define REVERSED(j) ((j) ^ (REALS - 2))
#define RE_TWICE(j) ((j) & ~1)
#define IM_TWICE(j) ((j) | 1)
#define BLENDED(j) ((j) + (j) % 2 * REALS)
#define ZIPPED_LOW(j) ((j) / 2 + (j) % 2 * REALS)
#define ZIPPED_HIGH(j) (ZIPPED_LOW(j) + LANES)
#define EVEN(j) (2 * (j))
#define ODD(j) (2 * (j) + 1)
#define PLUS_MINUS(j) ((j) % 2 ? -1 : 1)

INLINE vec load(const void *p) { return *(const loose_vec *)p; }
INLINE void store(void *p, vec v) { *(loose_vec *)p = v; }
INLINE vec splat(real x) { return x - (vec){0}; }
INLINE vec swap(vec v) { return SHUFFLE(v, v, SWAPPED); }
INLINE vec reverse(vec v) { return SHUFFLE(v, v, REVERSED); }
INLINE vec re_twice(vec v) { return SHUFFLE(v, v, RE_TWICE); }
INLINE vec im_twice(vec v) { return SHUFFLE(v, v, IM_TWICE); }

/* The real parts of a with the imaginary parts of b. */
INLINE vec blend(vec a, vec b) { return SHUFFLE(a, b, BLENDED); }

/* A product with this conjugates. */
INLINE vec plus_minus(void) { return (vec){EACH(PLUS_MINUS)}; }

/* Hides where a pointer came from, so that the compiler neither merges loads through it nor keeps
 * a register for every address derived from it. */
INLINE char *opaque(const char *p) {
    __asm__ volatile("" : "+r"(p));
    return (char *)p;
}

INLINE int64_t opaque_stride(int64_t stride) {
    __asm__ volatile("" : "+r"(stride));
    return stride;
}

#include SET_HEADER

INLINE vec load_up_to(const char *p, int64_t reals) {
    return reals >= REALS ? load(p) : load_part(p, reals);
}

INLINE void store_up_to(char *p, vec v, int64_t reals) {
    if (reals >= REALS)
        store(p, v);
    else
        store_part(p, v, reals);
}

/* a b, but never -0: silence must come out with phase 0. With a multiply-add it costs nothing. */
INLINE vec signed_by(vec a, vec b) { return mul_add(a, b, splat(0)); }

/* x (re + i im), where re and im hold each part twice. */
INLINE vec times(vec x, vec re, vec im) { return mul_alternate(x, re, swap(x) * im); }
INLINE vec times_point(vec x, const real *w) { return times(x, splat(w[0]), splat(w[1])); }
INLINE vec times_table(vec x, const char *w) { return times(x, load_re(w), load_im(w)); }
INLINE vec times_vector(vec x, vec w) { return times(x, re_twice(w), im_twice(w)); }

#endif
