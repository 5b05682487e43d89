/* The one strided copy. */
#ifndef WB_CPU_COPY_H
#define WB_CPU_COPY_H

#include <stdint.h>

/* Element j of row i lies i row_stride + j stride bytes from `data`. */
typedef struct wb_cpu_grid {
    char *data;
    int64_t row_stride, stride;
} wb_cpu_grid;

static inline wb_cpu_grid wb_grid_at(wb_cpu_grid grid, int64_t row, int64_t j) {
    grid.data += row * grid.row_stride + j * grid.stride;
    return grid;
}

static inline wb_cpu_grid wb_transposed(wb_cpu_grid grid) {
    return (wb_cpu_grid){grid.data, grid.stride, grid.row_stride};
}

/* Of grids small enough for the nearest cache. */
void wb_copy_grid(wb_cpu_grid to, wb_cpu_grid from, int64_t rows, int64_t count, int64_t bytes);

#endif
