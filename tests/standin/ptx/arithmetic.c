/* Each formula is a plain loop over the lanes, which the compiler turns into vector code. Idle
 * lanes hold anything at all, so no formula may trap. */
#include "arithmetic.h"

#include <math.h>
#include <string.h>

/* To the nearest 16-bit float with that many bits of fraction, ties to even. */
static uint32_t narrow(double x, int fraction) {
    const int bias = (1 << (14 - fraction)) - 1;
    const uint32_t sign = signbit(x) ? 0x8000 : 0, infinity = 0x7fffu >> fraction << fraction;
    if (!isfinite(x))
        return isnan(x) ? 0x7fff : sign | infinity;
    const int exponent = x != 0 && ilogb(x) > 1 - bias ? ilogb(x) : 1 - bias;
    const uint32_t bits = ((uint32_t)(exponent + bias - 1) << fraction) +
                          (uint32_t)nearbyint(ldexp(fabs(x), fraction - exponent));
    return sign | (bits < infinity ? bits : infinity);
}

static double widen(uint32_t bits, int fraction) {
    const int bias = (1 << (14 - fraction)) - 1, field = (int)(bits & 0x7fff) >> fraction;
    const uint32_t one = 1u << fraction, rest = bits & (one - 1);
    const double size = field == 2 * bias + 1 ? (rest ? NAN : INFINITY)
                        : field               ? ldexp(one + rest, field - bias - fraction)
                                              : ldexp(rest, 1 - bias - fraction);
    return bits & 0x8000 ? -size : size;
}

/* Each nibble of the selector picks one of eight bytes, or with its top bit that byte's sign. */
static inline uint32_t permute(uint32_t low, uint32_t high, uint32_t selector) {
    uint32_t result = 0;
    for (int i = 0; i < 4; i++) {
        const uint32_t nibble = selector >> 4 * i;
        const uint32_t byte = (nibble & 4 ? high : low) >> 8 * (nibble & 3) & 255;
        result |= (nibble & 8 ? (byte >> 7) * 255 : byte) << 8 * i;
    }
    return result;
}

enum { F16 = 10, BF16 = 7 };
enum { BYTES_u32 = 4, BYTES_s32 = 4, BYTES_f32 = 4, BYTES_u64 = 8, BYTES_s64 = 8, BYTES_f64 = 8 };

/* F(name, the result's type, those of x, y and z, how many of them it takes, the result) */
#define UNARY(name, T, A, value) F(name, T, A, A, A, 1, value)
#define BINARY(name, T, A, value) F(name, T, A, A, A, 2, value)

/* N is the type as PTX names it. Signed sums are done unsigned, since they may wrap. */
#define ANY(N, T)                                                                                  \
    UNARY("mov." #N, T, T, x)                                                                      \
    F("selp." #N, T, T, T, u32, 3, z ? x : y)

#define EQUALITY(N, T)                                                                             \
    BINARY("setp.eq." #N, u32, T, x == y)                                                          \
    BINARY("setp.ne." #N, u32, T, x<y || x> y)

#define NUMBER(N, T)                                                                               \
    ANY(N, T)                                                                                      \
    EQUALITY(N, N)                                                                                 \
    BINARY("setp.lt." #N, u32, N, x < y)                                                           \
    BINARY("setp.le." #N, u32, N, x <= y)                                                          \
    BINARY("setp.gt." #N, u32, N, x > y)                                                           \
    BINARY("setp.ge." #N, u32, N, x >= y)                                                          \
    BINARY("add." #N, T, T, x + y)                                                                 \
    BINARY("sub." #N, T, T, x - y)                                                                 \
    UNARY("neg." #N, T, T, -x)                                                                     \
    UNARY("cvt.f32." #N, f32, N, x)                                                                \
    UNARY("cvt.f64." #N, f64, N, x)

#define INTEGER(N, T, bits, WIDE)                                                                  \
    NUMBER(N, T)                                                                                   \
    BINARY("mul.lo." #N, T, T, (x) * (y))                                                          \
    BINARY("mul.hi." #N, T, N, (WIDE)x *y >> (bits))                                               \
    F("mad.lo." #N, T, T, T, T, 3, (x) * (y) + z)                                                  \
    BINARY("div." #N, T, N, y ? (WIDE)x / y : 0)                                                   \
    BINARY("rem." #N, T, N, y ? (WIDE)x % y : 0)                                                   \
    BINARY("min." #N, N, N, x < y ? x : y)                                                         \
    BINARY("max." #N, N, N, x > y ? x : y)                                                         \
    F("shr." #N, N, N, u32, u32, 2, y < (bits) ? x >> y : x >> ((bits)-1) >> 1)                    \
    UNARY("cvt.u32." #N, u32, N, x)                                                                \
    UNARY("cvt.s32." #N, u32, N, x)                                                                \
    UNARY("cvt.u64." #N, u64, N, x)                                                                \
    UNARY("cvt.s64." #N, u64, N, x)

#define LOGIC(N, T, ones)                                                                          \
    ANY(N, T)                                                                                      \
    BINARY("and." #N, T, T, (x) & (y))                                                             \
    BINARY("or." #N, T, T, x | y)                                                                  \
    BINARY("xor." #N, T, T, x ^ y)                                                                 \
    UNARY("not." #N, T, T, x ^ (ones))

#define BITS(N, T, bits)                                                                           \
    LOGIC(N, T, UINT64_MAX >> (64 - (bits)))                                                       \
    EQUALITY(N, T)                                                                                 \
    F("shl." #N, T, T, u32, u32, 2, y < (bits) ? x << y : 0)                                       \
    F("shr." #N, T, T, u32, u32, 2, y < (bits) ? x >> y : 0)

#define REAL(T, f)                                                                                 \
    NUMBER(T, T)                                                                                   \
    BINARY("mul." #T, T, T, (x) * (y))                                                             \
    BINARY("div." #T, T, T, x / y)                                                                 \
    F("fma." #T, T, T, T, T, 3, fma##f(x, y, z))                                                   \
    UNARY("abs." #T, T, T, fabs##f(x))                                                             \
    UNARY("rcp." #T, T, T, 1 / x)                                                                  \
    UNARY("sqrt." #T, T, T, sqrt##f(x))                                                            \
    UNARY("cvt.f16." #T, u32, T, narrow(x, F16))                                                   \
    UNARY("cvt.bf16." #T, u32, T, narrow(x, BF16))                                                 \
    UNARY("cvt." #T ".f16", T, u32, widen(x, F16))                                                 \
    UNARY("cvt." #T ".bf16", T, u32, widen(x, BF16))

/* NVRTC computes small indices in 16 bits, whose registers here have 32. */
#define LOW(x) ((x)&0xffff)
#define SHORT_ORDER(name, op) BINARY("setp." name, u32, u32, LOW(x) op LOW(y))
#define SHORTS                                                                                     \
    BINARY("add.s16", u32, u32, LOW(x + y))                                                        \
    BINARY("sub.s16", u32, u32, LOW(x - y))                                                        \
    BINARY("mul.lo.s16", u32, u32, LOW((x) * (y)))                                                 \
    F("mad.lo.s16", u32, u32, u32, u32, 3, LOW((x) * (y) + z))                                     \
    BINARY("mul.hi.u16", u32, u32, LOW(x) * LOW(y) >> 16)                                          \
    BINARY("mul.wide.u16", u32, u32, LOW(x) * LOW(y))                                              \
    BINARY("min.u16", u32, u32, LOW(x) < LOW(y) ? LOW(x) : LOW(y))                                 \
    BINARY("shl.b16", u32, u32, y < 16 ? LOW(x << y) : 0)                                          \
    BINARY("shr.u16", u32, u32, y < 16 ? LOW(x) >> y : 0)                                          \
    UNARY("cvt.u64.u16", u64, u32, LOW(x))                                                         \
    UNARY("cvt.u16.u64", u32, u64, LOW(x))                                                         \
    SHORT_ORDER("eq.s16", ==)                                                                      \
    SHORT_ORDER("ne.s16", !=)                                                                      \
    SHORT_ORDER("lt.u16", <)                                                                       \
    SHORT_ORDER("gt.u16", >)                                                                       \
    F("dp2a.lo.s32.u32", u32, u32, u32, u32, 3,                                                    \
      (int16_t)x *(y & 255) + (int16_t)(x >> 16) * (y >> 8 & 255) + z)                             \
    F("dp2a.lo.u32.u32", u32, u32, u32, u32, 3, LOW(x) * (y & 255) + (x >> 16) * (y >> 8 & 255) + z)

#define FORMULAS                                                                                   \
    INTEGER(u32, u32, 32, uint64_t)                                                                \
    INTEGER(s32, u32, 32, int64_t)                                                                 \
    INTEGER(u64, u64, 64, __uint128_t)                                                             \
    INTEGER(s64, u64, 64, __int128_t)                                                              \
    BITS(b32, u32, 32)                                                                             \
    BITS(b64, u64, 64)                                                                             \
    LOGIC(b16, u32, 0xffff)                                                                        \
    LOGIC(pred, u32, 1)                                                                            \
    ANY(u16, u32)                                                                                  \
    REAL(f32, f)                                                                                   \
    REAL(f64, )                                                                                    \
    BINARY("mul.wide.u32", u64, u32, (uint64_t)x *y)                                               \
    BINARY("mul.wide.s32", s64, s32, (int64_t)x *y)                                                \
    F("mad.wide.u32", u64, u32, u32, u64, 3, (uint64_t)x *y + z)                                   \
    F("mad.wide.s32", u64, s32, s32, u64, 3, (uint64_t)((int64_t)x * y) + z)                       \
    SHORTS                                                                                         \
    UNARY("cvt.u32.u16", u32, u32, x & 0xffff)                                                     \
    UNARY("cvt.u16.u32", u32, u32, x & 0xffff)                                                     \
    BINARY("cvt.f16x2.f32", u32, f32, narrow(x, F16) << 16 | narrow(y, F16))                       \
    BINARY("cvt.bf16x2.f32", u32, f32, narrow(x, BF16) << 16 | narrow(y, BF16))                    \
    F("prmt.b32", u32, u32, u32, u32, 3, permute(x, y, z))                                         \
    UNARY("sin.approx.f32", f32, f32, sinf(x))                                                     \
    UNARY("cos.approx.f32", f32, f32, cosf(x))                                                     \
    UNARY("cvta.global.u64", u64, u64, x)                                                          \
    UNARY("cvta.to.global.u64", u64, u64, x)                                                       \
    UNARY("cvta.shared.u64", u64, u64, x + SHARED_WINDOW)                                          \
    UNARY("cvta.to.shared.u64", u64, u64, x - SHARED_WINDOW)                                       \
    /* The forms of mov with braces. */                                                            \
    BINARY("pack.b32", u32, u32, (x & 0xffff) | y << 16)                                           \
    BINARY("pack.b64", u64, u32, x | (uint64_t)y << 32)                                            \
    UNARY("low.b32", u32, u32, x & 0xffff)                                                         \
    UNARY("low.b64", u32, u64, x)                                                                  \
    UNARY("high.b32", u32, u32, x >> 16)                                                           \
    UNARY("high.b64", u32, u64, x >> 32)

/* Each entry becomes a function, and a constructor that lists it. */
#define JOIN(a, b) a##b
#define NUMBERED(count) JOIN(formula_, count)
#define DEFINE(function, name, T, A, B, C, arity, value)                                           \
    static void function(lanes *d, const lanes *a, const lanes *b, const lanes *c) {               \
        _Pragma("GCC ivdep") for (int i = 0; i < WARP; i++) {                                      \
            __attribute__((unused)) const __auto_type x = a->A[i];                                 \
            __attribute__((unused)) const __auto_type y = b->B[i];                                 \
            __attribute__((unused)) const __auto_type z = c->C[i];                                 \
            d->T[i] = (__typeof__(d->T[i]))(value);                                                \
        }                                                                                          \
    }                                                                                              \
    __attribute__((constructor)) static void JOIN(list_, function)(void) {                         \
        formulas[formula_count++] = (formula){                                                     \
            name,                                                                                  \
            function,                                                                              \
            {BYTES_##T, BYTES_##A, (arity) > 1 ? BYTES_##B : 0, (arity) > 2 ? BYTES_##C : 0}};     \
    }

static formula formulas[512];
static int formula_count;

#define F(...) DEFINE(NUMBERED(__COUNTER__), __VA_ARGS__)
FORMULAS

const formula *find_formula(const char *name) {
    for (int i = formula_count; i-- > 0;)
        if (formulas[i].name[0] == name[0] && !strcmp(formulas[i].name, name))
            return &formulas[i];
    return NULL;
}
