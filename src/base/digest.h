/* A 128-bit digest, by which things that are too large to keep are known. Two that differ share one
 * only by chance: it is not made to withstand an adversary. */
#ifndef WB_BASE_DIGEST_H
#define WB_BASE_DIGEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts as {0}. */
typedef struct wb_digest {
    uint64_t words[2];
} wb_digest;

void wb_digest_word(wb_digest *digest, uint64_t word);

/* The length counts too, so it matters where one piece ends and the next begins. */
void wb_digest_bytes(wb_digest *digest, const void *data, size_t bytes);

static inline bool wb_same_digest(wb_digest a, wb_digest b) {
    return a.words[0] == b.words[0] && a.words[1] == b.words[1];
}

#endif
