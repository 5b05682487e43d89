#include "support/reals.h"

#include <math.h>

static const int fraction_bits[] = {
    [WINGBEAT_F32] = 23, [WINGBEAT_F64] = 52, [WINGBEAT_F16] = 10, [WINGBEAT_BF16] = 7};

int real_bytes(wingbeat_precision precision) {
    return precision == WINGBEAT_F64 ? 8 : precision == WINGBEAT_F32 ? 4 : 2;
}

double real_epsilon(wingbeat_precision precision) { return ldexp(1, -fraction_bits[precision]); }

/* The 16-bit types differ only in how many of their bits are fraction. */
static int bias_of(int fraction) { return (1 << (14 - fraction)) - 1; }

static double decode(uint16_t bits, int fraction) {
    const int bias = bias_of(fraction), exponent = (bits & 0x7fff) >> fraction;
    const int digits = bits & ((1 << fraction) - 1);
    double magnitude = ldexp(digits + (1 << fraction), exponent - bias - fraction);
    if (exponent == 0)
        magnitude = ldexp(digits, 1 - bias - fraction);
    if (exponent == 2 * bias + 1)
        magnitude = digits ? NAN : INFINITY;
    return bits & 0x8000 ? -magnitude : magnitude;
}

static uint16_t encode(double value, int fraction) {
    const int bias = bias_of(fraction), sign = signbit(value) ? 0x8000 : 0;
    if (isnan(value))
        return 0x7fff;
    const double magnitude = fmin(fabs(value), ldexp(1, bias + 1));
    const int exponent = ilogb(fmax(magnitude, ldexp(1, 1 - bias)));
    const int digits = (int)nearbyint(ldexp(magnitude, fraction - exponent));
    return (uint16_t)(sign | (((exponent + bias - 1) << fraction) + digits));
}

double real_load(wingbeat_precision precision, const void *array, int64_t i) {
    if (precision == WINGBEAT_F64)
        return ((const double *)array)[i];
    if (precision == WINGBEAT_F32)
        return ((const float *)array)[i];
    return decode(((const uint16_t *)array)[i], fraction_bits[precision]);
}

void real_store(wingbeat_precision precision, void *array, int64_t i, double value) {
    if (precision == WINGBEAT_F64)
        ((double *)array)[i] = value;
    else if (precision == WINGBEAT_F32)
        ((float *)array)[i] = (float)value;
    else
        ((uint16_t *)array)[i] = encode(value, fraction_bits[precision]);
}
