/* The roots of unity for the CPU's tables. A circle of base/roots.h takes microseconds to prepare,
 * which is longer than a short plan takes in all. A dial takes none.
 *
 * A root is c (1 + d), where c is the nearest of some fixed marks on the circle, and the small d
 * comes from its series (Tang, 1991). A mark is held in two parts. The first has only 26 bits, as
 * has that of `size`, so their product is exact and all roundings but the last are of small terms.
 */
#ifndef WB_CPU_DIAL_H
#define WB_CPU_DIAL_H

#include "base/double_double.h"

#define WB_MARKS 512

/* The kernels take so many roots at a time. */
#define WB_ROOTS_AT_ONCE 4

typedef struct wb_mark {
    double re, im, re_rest, im_rest;
} wb_mark;

/* Of size exp(-2 pi i k / n), for 0 <= k < n <= 2^44. */
typedef struct wb_dial {
    const wb_mark *marks;
    double n, marks_per_root;
    double radians; /* of 1 / WB_MARKS roots */
    double size, size_first, size_rest;
} wb_dial;

wb_dial wb_dial_of(int64_t n, wb_dd size);

#endif
