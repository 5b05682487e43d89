/* What the sets with 16-byte vectors share. See vector.h. */
INLINE vec load_re(const char *p) { return re_twice(load(p)); }
INLINE vec load_im(const char *p) { return im_twice(load(p)); }

INLINE vec load_part(const void *p, int64_t n) {
    vec v = {0};
    UNROLLED for (int j = 0; j < REALS; j++) {
        if (j < n)
            v[j] = ((const real *)p)[j];
    }
    return v;
}

INLINE void store_part(void *p, vec v, int64_t n) {
    UNROLLED for (int j = 0; j < REALS; j++) {
        if (j < n)
            ((real *)p)[j] = v[j];
    }
}

#define LOW_POINTS(j) ((j) + (j) / 2 * 2)
#define HIGH_POINTS(j) (LOW_POINTS(j) + 2)

INLINE void transpose(vec *v) {
#if LANES == 2
    const vec low = SHUFFLE(v[0], v[1], LOW_POINTS);
    v[1] = SHUFFLE(v[0], v[1], HIGH_POINTS);
    v[0] = low;
#else
    (void)v;
#endif
}
