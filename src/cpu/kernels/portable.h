/* Whatever the compiler makes of 16-byte vectors: SSE2 on any x86-64. See vector.h. */
#include <math.h>

#define IS_FALLBACK 1
#define REGISTERS 16
#define SLOWNESS 1.2 /* it has no multiply-add */

INLINE vec mul_add(vec a, vec b, vec c) { return c + a * b; }
INLINE vec mul_alternate(vec a, vec b, vec c) { return mul_add(a, b, c * -plus_minus()); }
INLINE vec mul_sub(vec a, vec b, vec c) { return c - a * b; }

INLINE vec square_root(vec x) {
    UNROLLED for (int j = 0; j < REALS; j++) x[j] =
        REAL_BYTES == 8 ? (real)sqrt(x[j]) : sqrtf((float)x[j]);
    return x;
}

#include "cpu/kernels/narrow.h"
