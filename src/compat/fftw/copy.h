/* Copies between any two strided layouts. */
#ifndef WB_COMPAT_FFTW_COPY_H
#define WB_COMPAT_FFTW_COPY_H

#include "problem.h"

typedef struct wb_fftw_box {
    int element_bytes; /* 4, 8 or 16 */
    int count;
    wb_fftw_dim dims[WB_FFTW_MAX_DIMS]; /* with strides in bytes */
} wb_fftw_box;

/* The two arrays must not overlap. The box's axes may be reordered. */
void wb_fftw_copy(wb_fftw_box *box, char *to, const char *from);

#endif
