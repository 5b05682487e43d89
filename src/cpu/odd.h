/* The transform between one contiguous real line of odd length and half of its spectrum. */
#ifndef WB_CPU_ODD_H
#define WB_CPU_ODD_H

#include "cpu/columns.h"
#include "cpu/threads.h"

typedef struct wb_odd {
    const wb_kernels *kernels;
    int64_t n1, n2;
    bool inverse;
    wb_columns outer, inner; /* of lengths n1 and n2 */
    wb_pieces outer_tiles, inner_tiles;
    wb_odd_middle layout;
    const char *coarse;
    int64_t coarse_dist;  /* between vectors of columns */
    int64_t middle_bytes; /* which come before the threads' scratch */
    wb_sharing sharing;
} wb_odd;

double wb_odd_cost(wb_cpu_builder *builder, int64_t n);
/* `odd` starts as zeros. */
void wb_odd_plan(wb_cpu_builder *builder, wb_odd *odd, int64_t n, bool inverse, int threads);
void wb_odd_describe(const wb_odd *odd, wb_text *text);

/* The output may be the input. */
void wb_odd_run(const wb_odd *odd, char *in, char *out, char *scratch);

#endif
