/* Seeded random numbers that are the same on every machine: Steele, Lea and Flood's SplitMix64. */
#ifndef TESTS_SUPPORT_RNG_H
#define TESTS_SUPPORT_RNG_H

#include <stdbool.h>
#include <stdint.h>

typedef struct rng {
    uint64_t state;
} rng;

static inline uint64_t rng_next(rng *r) {
    uint64_t z = r->state += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

/* From low to high, both included. */
static inline int64_t rng_range(rng *r, int64_t low, int64_t high) {
    return low + (int64_t)(rng_next(r) % (uint64_t)(high - low + 1));
}

static inline bool rng_one_in(rng *r, int n) { return rng_range(r, 1, n) == 1; }

/* Uniform in [-1, 1). */
static inline double rng_signed(rng *r) { return (double)(rng_next(r) >> 11) * 0x1p-52 - 1; }

#endif
