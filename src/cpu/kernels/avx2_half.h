/* AVX2 with FMA on 16-byte vectors, for floats too few to fill 32 bytes. See vector.h. */
#include <immintrin.h>

#define REGISTERS 16
#define SLOWNESS 0.8

INLINE vec mul_add(vec a, vec b, vec c) { return _mm_fmadd_ps(a, b, c); }
INLINE vec mul_sub(vec a, vec b, vec c) { return _mm_fnmadd_ps(a, b, c); }
INLINE vec mul_alternate(vec a, vec b, vec c) { return _mm_fmaddsub_ps(a, b, c); }
INLINE vec square_root(vec x) { return _mm_sqrt_ps(x); }

#include "cpu/kernels/narrow.h"
