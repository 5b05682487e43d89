#include <float.h>
#include <math.h>

__attribute__((visibility("default"))) const char *broken_rule(void);

const char *broken_rule(void) {
    static volatile double smallest = DBL_MIN, zero = 0, one = 1, tiny = 0x1p-60;
    const double a = one, b = tiny;
    return smallest / 4 == zero   ? "subnormal numbers are flushed"
           : !isnan(zero / zero)  ? "NaN is not seen"
           : b - (a + b - a) != b ? "sums are reordered"
                                  : "";
}
