/* Reads a fuzzer's input as choices. Past its end, every byte is 0. */
#ifndef TESTS_FUZZ_BYTES_H
#define TESTS_FUZZ_BYTES_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct bytes {
    const uint8_t *next, *end;
} bytes;

static inline int take(bytes *b, int low, int high) {
    return low + (b->next < b->end ? *b->next++ : 0) % (high - low + 1);
}

/* A power of two or a neighbour of one, of either sign, up to the ends of the type. */
static inline int64_t take_hostile(bytes *b) {
    const uint64_t power = UINT64_C(1) << take(b, 0, 63), near = power + (uint64_t)take(b, -3, 3);
    return (int64_t)(take(b, 0, 7) == 7 ? -near : near);
}

static inline void require(int condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "does not hold: %s\n", what);
        abort();
    }
}

#endif
