/* AVX2 with FMA. See vector.h. */
#include <immintrin.h>

#define REGISTERS 16
#define SLOWNESS 0.8 /* its shuffles have a port to themselves */

#if REAL_BYTES == 8
#define OP(name) _mm256_##name##_pd
INLINE vec load_re(const char *p) { return _mm256_movedup_pd(load(p)); }
INLINE vec load_im(const char *p) { return _mm256_movedup_pd(load(p + REAL_BYTES)); }
#else
#define OP(name) _mm256_##name##_ps
INLINE vec load_re(const char *p) { return _mm256_moveldup_ps(load(p)); }
INLINE vec load_im(const char *p) { return _mm256_movehdup_ps(load(opaque(p))); }
#endif

INLINE vec mul_add(vec a, vec b, vec c) { return OP(fmadd)(a, b, c); }
INLINE vec mul_sub(vec a, vec b, vec c) { return OP(fnmadd)(a, b, c); }
INLINE vec square_root(vec x) { return OP(sqrt)(x); }
INLINE vec mul_alternate(vec a, vec b, vec c) { return OP(fmaddsub)(a, b, c); }

#define PLACE(j) (j)
INLINE __m256i mask_of(int64_t n) { return (__m256i)((vec_bits){EACH(PLACE)} < (real_bits)n); }
INLINE vec load_part(const void *p, int64_t n) { return OP(maskload)(p, mask_of(n)); }

/* In pieces, since a masked store is very slow on AMD's processors. */
INLINE void store_part(void *p, vec v, int64_t n) {
    const int64_t bytes = n * REAL_BYTES;
    __m128i x = _mm256_castsi256_si128((__m256i)v);
    if (bytes & 16) {
        _mm_storeu_si128(p, x);
        x = _mm256_extracti128_si256((__m256i)v, 1);
    }
    if (bytes & 8) {
        _mm_storeu_si64((char *)p + (bytes & 16), x);
        x = _mm_unpackhi_epi64(x, x);
    }
    if (bytes & 4)
        _mm_storeu_si32((char *)p + (bytes & 24), x);
}

INLINE void transpose_halves(vec *a, vec *b) {
    const vec low = OP(permute2f128)(*a, *b, 0x20);
    *b = OP(permute2f128)(*a, *b, 0x31);
    *a = low;
}

INLINE void transpose(vec *v) {
#if REAL_BYTES == 8
    transpose_halves(v, v + 1);
#else
    UNROLLED for (int j = 0; j < LANES; j += 2) {
        const vec a = v[j], b = v[j + 1];
        v[j] = _mm256_shuffle_ps(a, b, 0x44);
        v[j + 1] = _mm256_shuffle_ps(a, b, 0xee);
    }
    transpose_halves(v, v + 2);
    transpose_halves(v + 1, v + 3);
#endif
}
