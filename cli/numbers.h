/* The numbers that the command transforms.
 *
 * Each is a function of its place in the array. So a GPU makes its own input, the host knows that
 * input without holding it, and nothing but a few samples ever crosses between the two. */
#ifndef WINGBEAT_CLI_NUMBERS_H
#define WINGBEAT_CLI_NUMBERS_H

#include "case.h"

/* The constants of SplitMix64 (Steele, Lea and Flood, 2014), which rig_kernels.c needs too. */
#define SCRAMBLE_STEP UINT64_C(0x9e3779b97f4a7c15)
#define SCRAMBLE_FIRST UINT64_C(0xbf58476d1ce4e5b9)
#define SCRAMBLE_SECOND UINT64_C(0x94d049bb133111eb)

static inline uint64_t scramble(uint64_t index) {
    uint64_t z = (index + 1) * SCRAMBLE_STEP;
    z = (z ^ z >> 30) * SCRAMBLE_FIRST;
    z = (z ^ z >> 27) * SCRAMBLE_SECOND;
    return z ^ z >> 31;
}

/* The bits of the significand. */
static inline int digits_of(wingbeat_precision precision) {
    static const int digits[] = {
        [WINGBEAT_F32] = 24, [WINGBEAT_F64] = 53, [WINGBEAT_F16] = 11, [WINGBEAT_BF16] = 8};
    return digits[precision];
}

/* Uniform in [-1, 1), and exact in a type with that many digits. */
static inline double noise(int64_t index, int digits) {
    const int64_t integer = (int64_t)scramble((uint64_t)index) & -(INT64_C(1) << (63 - digits));
    return (double)integer * 0x1p-63;
}

/* Real numbers in memory. With a pitch, number i counts only if head <= i % pitch < tail. */
typedef struct array {
    void *data;
    wingbeat_precision precision;
    int64_t count, pitch, head, tail;
} array;

static inline bool array_counts(const array *a, int64_t i) {
    return !a->pitch || (i % a->pitch >= a->head && i % a->pitch < a->tail);
}

/* For arrays in host memory. A 16-bit value must be exact in its type. */
double array_get(const array *a, int64_t i);
void array_set(const array *a, int64_t i, double value);

#endif
