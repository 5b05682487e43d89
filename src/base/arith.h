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

#endif
