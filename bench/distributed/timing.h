/* What the two benchmarks of this folder share. */
#ifndef BENCH_SPREAD_TIMING_H
#define BENCH_SPREAD_TIMING_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

static inline double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static inline int rising(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline double median(double *times, size_t count) {
    qsort(times, count, sizeof *times, rising);
    return times[count / 2];
}

/* A number from -1 to 1 that depends on nothing but its place. */
static inline float noise(uint64_t place) {
    place *= 0x9e3779b97f4a7c15U;
    return (float)(int32_t)((place ^ place >> 29) * 0xbf58476d1ce4e5b9U >> 32) * 0x1p-31F;
}

#endif
