/* Each word is followed by a permutation of the whole state: a Feistel network of two rounds. So
 * two inputs that differ in one word never collide, and by the time the next word could cancel a
 * difference in one half, it has reached the other. */
#include "base/digest.h"

#include <string.h>

static uint64_t scramble(uint64_t x) {
    const uint64_t odd = 0x9e3779b97f4a7c15; /* 2^64 / phi */
    x = (x ^ x >> 32) * odd + 1;
    x = (x ^ x >> 29) * odd;
    return x ^ x >> 32;
}

void wb_digest_word(wb_digest *digest, uint64_t word) {
    digest->words[0] ^= word;
    digest->words[1] += scramble(digest->words[0]);
    digest->words[0] += scramble(digest->words[1]);
}

void wb_digest_bytes(wb_digest *digest, const void *data, size_t bytes) {
    wb_digest_word(digest, bytes);
    for (size_t at = 0; at < bytes; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)data + at, bytes - at < sizeof word ? bytes - at : sizeof word);
        wb_digest_word(digest, word);
    }
}
