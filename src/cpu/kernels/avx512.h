/* AVX-512 F and DQ. See vector.h. */
#include <immintrin.h>

#define REGISTERS 32
#define SLOWNESS 1.0

#if REAL_BYTES == 8
#define OP(name) _mm512_##name##_pd
INLINE vec load_re(const char *p) { return _mm512_movedup_pd(load(p)); }
INLINE vec load_im(const char *p) { return _mm512_movedup_pd(load(p + REAL_BYTES)); }
#else
#define OP(name) _mm512_##name##_ps
INLINE vec load_re(const char *p) { return _mm512_moveldup_ps(load(p)); }
INLINE vec load_im(const char *p) { return _mm512_movehdup_ps(load(opaque(p))); }
#endif

INLINE vec mul_add(vec a, vec b, vec c) { return OP(fmadd)(a, b, c); }
INLINE vec mul_sub(vec a, vec b, vec c) { return OP(fnmadd)(a, b, c); }
INLINE vec square_root(vec x) { return OP(sqrt)(x); }
INLINE vec mul_alternate(vec a, vec b, vec c) { return OP(fmaddsub)(a, b, c); }

INLINE vec load_part(const void *p, int64_t n) { return OP(maskz_loadu)((1U << n) - 1, p); }
INLINE void store_part(void *p, vec v, int64_t n) { OP(mask_storeu)(p, (1U << n) - 1, v); }

/* Four rows, `stride` apart, of four quarters each. */
INLINE void transpose_quarters(vec *v, int64_t stride) {
    const __m512d a = (__m512d)v[0], b = (__m512d)v[stride];
    const __m512d c = (__m512d)v[2 * stride], d = (__m512d)v[3 * stride];
    const __m512d e = _mm512_shuffle_f64x2(a, b, 0x88), f = _mm512_shuffle_f64x2(a, b, 0xdd);
    const __m512d g = _mm512_shuffle_f64x2(c, d, 0x88), h = _mm512_shuffle_f64x2(c, d, 0xdd);
    v[0] = (vec)_mm512_shuffle_f64x2(e, g, 0x88);
    v[stride] = (vec)_mm512_shuffle_f64x2(f, h, 0x88);
    v[2 * stride] = (vec)_mm512_shuffle_f64x2(e, g, 0xdd);
    v[3 * stride] = (vec)_mm512_shuffle_f64x2(f, h, 0xdd);
}

INLINE void transpose(vec *v) {
#if REAL_BYTES == 8
    transpose_quarters(v, 1);
#else
    UNROLLED for (int j = 0; j < LANES; j += 2) {
        const __m512d a = (__m512d)v[j], b = (__m512d)v[j + 1];
        v[j] = (vec)_mm512_unpacklo_pd(a, b);
        v[j + 1] = (vec)_mm512_unpackhi_pd(a, b);
    }
    transpose_quarters(v, 2);
    transpose_quarters(v + 1, 2);
#endif
}
