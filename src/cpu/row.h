/* The complex transform of one contiguous line. */
#ifndef WB_CPU_ROW_H
#define WB_CPU_ROW_H

#include "cpu/columns.h"
#include "cpu/cycles.h"

typedef enum wb_row_form { WB_ROW_ACROSS, WB_ROW_CODELET, WB_ROW_SHORT, WB_ROW_LONG } wb_row_form;

/* The lines of one call: at most how many, and the bytes from each to the next. */
typedef struct wb_group {
    int64_t lines, in_dist, out_dist;
    wb_locality in_locality, out_locality;
    bool may_spoil_input;
    bool in_panels; /* a long line is its own middle array, and its own output */
} wb_group;

typedef struct wb_row {
    const wb_kernels *kernels;
    int64_t n1, n2;
    wb_row_form form;
    wb_group group;
    wb_sharing sharing;
    wb_cpu_stage transposing; /* a short line's first half, or all of a shorter one's */
    wb_columns second;        /* of length n2 */
    wb_columns first;         /* a long line's, of length n1 */
    wb_twiddling twiddling;
    wb_cycles cycles; /* which gather the panels */
    bool claims_input;
    wb_pieces tiles[2];
} wb_row;

/* For each of so many lines. */
double wb_row_cost(wb_cpu_builder *builder, int64_t n, int64_t lines);

/* A long line needs a middle array besides its scratch. That may be its output, and not its input
 * unless it goes in panels. */
bool wb_row_is_long(wb_cpu_builder *builder, int64_t n, int64_t lines);

void wb_row_plan(wb_cpu_builder *builder, wb_row *row, int64_t n, wb_group group, int threads);
void wb_row_describe(const wb_row *row, wb_text *text);
void wb_row_run_group(const wb_row *row, const char *in, char *middle, char *out, int64_t lines,
                      char *scratch, bool inverse);

static inline void wb_row_run(const wb_row *row, const char *in, char *middle, char *out,
                              int64_t lines, char *scratch, bool inverse) {
    if (row->form <= WB_ROW_CODELET) {
        row->transposing.run(&row->transposing, in, out, lines, inverse);
    } else if (row->form == WB_ROW_SHORT && lines == 1 && row->tiles[1].count == 1) {
        row->transposing.run(&row->transposing, in, scratch, 1, inverse);
        wb_columns_run(&row->second, scratch, out, row->tiles[1].total, scratch, inverse);
    } else {
        wb_row_run_group(row, in, middle, out, lines, scratch, inverse);
    }
}

#endif
