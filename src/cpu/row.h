/* The complex transform of one contiguous line. */
#ifndef WB_CPU_ROW_H
#define WB_CPU_ROW_H

#include "cpu/columns.h"
#include "cpu/threads.h"

typedef struct wb_row {
    const wb_kernels *kernels;
    int64_t n1, n2;
    bool is_long;
    wb_sharing sharing;
    wb_stage turned;   /* a short line's first step */
    wb_columns second; /* of length n2 */
    wb_columns first;  /* a long line's, of length n1 */
    wb_twist twist;
    const char *coarse;
    wb_pieces tiles[2];
} wb_row;

double wb_row_cost(wb_builder *builder, int64_t n);

/* A long line needs a middle array besides its scratch. That may be its output, not its input. */
bool wb_row_is_long(wb_builder *builder, int64_t n);

void wb_row_plan(wb_builder *builder, wb_row *row, int64_t n, int threads);
void wb_row_describe(const wb_row *row, wb_text *text);
void wb_row_run_long(const wb_row *row, const char *in, char *middle, char *out, char *scratch,
                     bool inverse);

static inline void wb_row_run(const wb_row *row, const char *in, char *middle, char *out,
                              char *scratch, bool inverse) {
    if (row->is_long) {
        wb_row_run_long(row, in, middle, out, scratch, inverse);
        return;
    }
    row->turned.run(&row->turned, in, scratch, 0, inverse);
    wb_columns_run(&row->second, scratch, out, row->tiles[1].total, scratch, inverse);
}

#endif
