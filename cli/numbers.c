#include "numbers.h"

#include <math.h>

/* f16 and bf16 differ only in how 15 bits are shared between exponent and fraction. */
static double decode(uint16_t bits, int digits) {
    const int top = (1 << (16 - digits)) - 1, one = 1 << (digits - 1);
    const int exponent = (bits >> (digits - 1)) & top, fraction = bits & (one - 1);
    const int scale = (exponent ? exponent : 1) - top / 2 - (digits - 1);
    const double size = exponent == top ? NAN : ldexp(fraction + (exponent ? one : 0), scale);
    return bits >> 15 ? -size : size;
}

static uint16_t encode(double value, int digits) {
    if (value == 0)
        return 0;
    const int bias = (1 << (15 - digits)) - 1, exponent = ilogb(value);
    const int fraction = (int)ldexp(fabs(value), digits - 1 - exponent) - (1 << (digits - 1));
    return (uint16_t)((value < 0) << 15 | (exponent + bias) << (digits - 1) | fraction);
}

double array_get(const array *a, int64_t i) {
    switch (a->precision) {
    case WINGBEAT_F32: return ((const float *)a->data)[i];
    case WINGBEAT_F64: return ((const double *)a->data)[i];
    default: return decode(((const uint16_t *)a->data)[i], digits_of(a->precision));
    }
}

void array_set(const array *a, int64_t i, double value) {
    switch (a->precision) {
    case WINGBEAT_F32: ((float *)a->data)[i] = (float)value; break;
    case WINGBEAT_F64: ((double *)a->data)[i] = value; break;
    default: ((uint16_t *)a->data)[i] = encode(value, digits_of(a->precision));
    }
}
