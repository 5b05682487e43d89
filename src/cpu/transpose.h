/* Transposes a matrix in place, in little memory. */
#ifndef WB_CPU_TRANSPOSE_H
#define WB_CPU_TRANSPOSE_H

#include "cpu/cycles.h"
#include "cpu/relayout.h"

typedef struct wb_transpose {
    int64_t bytes; /* of an element */
    wb_sharing sharing;
    int64_t scratch; /* in all */

    /* A square, with its strides in bytes, and the side of its tiles. */
    int64_t side, row_stride, stride, tile;

    /* Any other matrix, or the transpose that it becomes, has m short rows of q t + r elements. */
    bool tall;
    int64_t m, q, t, r;
    wb_cycles cycles;
    wb_relayout panel, rest;
    int64_t panel_bytes;
} wb_transpose;

wb_transpose wb_square_plan(int64_t side, int64_t row_stride, int64_t stride, int64_t bytes,
                            int threads);

/* Of a packed matrix. */
wb_transpose wb_transpose_plan(wb_cpu_builder *builder, int64_t rows, int64_t columns,
                               int64_t bytes, int threads);

void wb_transpose_run(const wb_transpose *p, char *data, char *scratch);

#endif
