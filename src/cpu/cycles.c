/* Place d of the transposed matrix takes element (d mod rows) columns + d div rows (Berman, 1958).
 * The cycles are found once while planning, so a call needs no marks and threads can share them. */
#include "cpu/cycles.h"

#include <string.h>

#define MOST_CARRIED 4096 /* longer elements go round their cycle in parts */
#define WORD_BITS 64

static int64_t source_of(const wb_cycles *cycles, int64_t place) {
    return place % cycles->rows * cycles->columns + place / cycles->rows;
}

static int64_t words_of(const wb_cycles *cycles) {
    return wb_ceil_div(cycles->rows * cycles->columns, WORD_BITS);
}

static bool has(const uint64_t *bits, int64_t i) {
    return bits[i / WORD_BITS] >> i % WORD_BITS & 1;
}

static void find_leaders(const wb_cycles *cycles, uint64_t *leaders) {
    const int64_t count = cycles->rows * cycles->columns;
    for (int64_t i = 0; i < count; i++)
        leaders[i / WORD_BITS] |= (uint64_t)1 << i % WORD_BITS;
    for (int64_t i = 0; i < count; i++) {
        if (!has(leaders, i))
            continue;
        int64_t j = source_of(cycles, i);
        if (j == i)
            leaders[i / WORD_BITS] ^= (uint64_t)1 << i % WORD_BITS;
        for (; j != i; j = source_of(cycles, j))
            leaders[j / WORD_BITS] ^= (uint64_t)1 << j % WORD_BITS;
    }
}

wb_cycles wb_cycles_plan(wb_cpu_builder *builder, int64_t rows, int64_t columns, int64_t bytes,
                         int threads) {
    wb_cycles cycles = {rows, columns, .bytes = bytes};
    const int64_t words = words_of(&cycles);
    uint64_t *leaders =
        builder->measuring ? NULL : wb_plan_bytes(builder, words * (int64_t)sizeof *leaders);
    if (leaders)
        find_leaders(&cycles, leaders);
    cycles.leaders = leaders;
    cycles.sharing =
        (wb_sharing){wb_threads_for(threads, rows * columns * bytes / WB_BYTES_AS_A_POINT, words),
                     wb_round_up(wb_min(bytes, MOST_CARRIED), WB_CACHE_LINE)};
    return cycles;
}

/* No processor can foresee the next element. */
static void rotate(const wb_cycles *cycles, int64_t leader, char *data, int64_t bytes,
                   char *carried) {
    int64_t place = leader, source = source_of(cycles, leader);
    memcpy(carried, data + leader * cycles->bytes, (size_t)bytes);
    while (source != leader) {
        const int64_t next = source_of(cycles, source);
        for (int64_t at = 0; at < bytes; at += WB_CACHE_LINE)
            __builtin_prefetch(data + next * cycles->bytes + at);
        memcpy(data + place * cycles->bytes, data + source * cycles->bytes, (size_t)bytes);
        place = source;
        source = next;
    }
    memcpy(data + place * cycles->bytes, carried, (size_t)bytes);
}

typedef struct job {
    const wb_cycles *cycles;
    char *data;
} job;

static void rotate_words(const void *given, int64_t begin, int64_t end, char *scratch) {
    const job *j = given;
    const wb_cycles *cycles = j->cycles;
    for (int64_t word = begin; word < end; word++)
        for (uint64_t bits = cycles->leaders[word]; bits; bits &= bits - 1)
            for (int64_t at = 0; at < cycles->bytes; at += MOST_CARRIED)
                rotate(cycles, word * WORD_BITS + __builtin_ctzll(bits), j->data + at,
                       wb_min(cycles->bytes - at, MOST_CARRIED), scratch);
}

void wb_cycles_run(const wb_cycles *cycles, char *data, char *scratch) {
    wb_share(cycles->sharing, rotate_words, &(job){cycles, data}, words_of(cycles), scratch);
}
