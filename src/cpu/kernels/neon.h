/* NEON, on 64-bit Arm. See vector.h. */
#include <arm_neon.h>

#define REGISTERS 32
#define SLOWNESS 1.0

#if REAL_BYTES == 8
#define OP(name) name##_f64
#else
#define OP(name) name##_f32
#endif

INLINE vec square_root(vec x) { return OP(vsqrtq)(x); }
INLINE vec mul_add(vec a, vec b, vec c) { return OP(vfmaq)(c, a, b); }
INLINE vec mul_alternate(vec a, vec b, vec c) { return mul_add(a, b, c * -plus_minus()); }
INLINE vec mul_sub(vec a, vec b, vec c) { return OP(vfmsq)(c, a, b); }

#include "cpu/kernels/narrow.h"
