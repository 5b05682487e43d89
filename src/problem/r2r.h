/* The table of the real-to-real kinds. Each is a Fourier transform between two maps. */
#ifndef WB_PROBLEM_R2R_H
#define WB_PROBLEM_R2R_H

#include "wingbeat.h"

#include <stdbool.h>

typedef enum wb_r2r_family {
    WB_R2R_TYPE_1 = 1,  /* a real transform of the points and their mirror image */
    WB_R2R_TYPE_2,      /* Makhoul's order, a real transform, and a rotation */
    WB_R2R_TYPE_3,      /* the inverse of type 2 */
    WB_R2R_TYPE_4,      /* a complex transform between two rotations */
    WB_R2R_HARTLEY,     /* a real transform, with each bin times 1 + i */
    WB_R2R_HALF_COMPLEX /* a real transform, with the parts of its bins kept apart */
} wb_r2r_family;

typedef struct wb_r2r_kind {
    const char *name;
    wb_r2r_family family;
    bool sine;
    bool backward; /* its Fourier transform goes from complex to real */
    double gain;   /* what it multiplies a line of one point by */
} wb_r2r_kind;

#define WB_FIRST_R2R WINGBEAT_DCT1
#define WB_LAST_R2R WINGBEAT_HC2R

/* By wingbeat_r2r. Entry 0 is for an axis of any other kind of problem. */
extern const wb_r2r_kind wb_r2r_kinds[WB_LAST_R2R + 1];

/* The length of the Fourier transform that does the work for n points. */
static inline int64_t wb_r2r_length(const wb_r2r_kind *kind, int64_t n) {
    return kind->family != WB_R2R_TYPE_1 ? n : kind->sine ? 2 * n + 2 : 2 * n - 2;
}

#endif
