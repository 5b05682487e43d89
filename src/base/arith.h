/* Integer helpers. */
#ifndef WB_BASE_ARITH_H
#define WB_BASE_ARITH_H

#include <stdint.h>

#define WB_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline int64_t wb_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t wb_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t wb_abs(int64_t a) { return a < 0 ? -a : a; }
static inline int64_t wb_ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
static inline int64_t wb_round_up(int64_t a, int64_t b) { return wb_ceil_div(a, b) * b; }

/* Strides sort by size, but 0, which reads one value for all, comes last. */
static inline uint64_t wb_stride_rank(int64_t stride) { return (uint64_t)wb_abs(stride) - 1; }

/* Puts `item` among the first `count` of `items`, which stay in the order of their keys. */
static inline void wb_insert_sorted(int8_t *items, uint64_t *keys, int count, int item,
                                    uint64_t key) {
    int at = count;
    for (; at > 0 && keys[at - 1] > key; at--) {
        keys[at] = keys[at - 1];
        items[at] = items[at - 1];
    }
    keys[at] = key;
    items[at] = (int8_t)item;
}

#endif
