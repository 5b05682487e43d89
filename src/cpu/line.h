/* A recipe made ready to run: its actions with their tables, and the buffers between them. */
#ifndef WB_CPU_LINE_H
#define WB_CPU_LINE_H

#include "cpu/odd.h"
#include "cpu/recipe.h"
#include "cpu/row.h"
#include "cpu/runs.h"
#include "cpu/side.h"

/* Where an action reads or writes. */
typedef enum wb_cpu_place {
    WB_AT_SOURCE,
    WB_AT_TARGET,
    WB_AT_FIRST,
    WB_AT_SECOND,
    WB_PLACES
} wb_cpu_place;

/* How the actions meet the arrays. A direct side needs no buffer. */
typedef struct wb_ends {
    int64_t pitch;
    bool direct_source, direct_target;
    int64_t source_stride, target_stride; /* between the points of a direct side, in bytes */
    int64_t dists[WB_PLACES]; /* between the lines of a group; the buffers' are worked out */
    wb_locality source_locality, target_locality;
    bool in_place;
} wb_ends;

typedef struct wb_ready_action {
    wb_action what;
    wb_cpu_place from, middle, to;
    const char *table;
    wb_row *row;
    wb_columns *columns;
    wb_odd *odd;
    wb_cpu_stage *whole;
    wb_runs *runs;
    wb_cosine *cosine;
    int threads;
    bool in_panels;
} wb_ready_action;

typedef struct wb_line {
    const wb_kernels *kernels;
    bool single;
    int64_t pitch, group;
    int64_t dists[WB_PLACES];
    int buffers; /* how many of WB_AT_FIRST and WB_AT_SECOND it uses */
    int64_t buffer_bytes, scratch;
    wb_cpu_place start, end;
    int count;
    wb_ready_action *actions;
} wb_line;

/* A group of single lines, or one tile of `width` bytes, which counts as a group of 1. */
typedef struct wb_line_call {
    char *places[WB_PLACES];
    char *scratch;
    int64_t group, width;
    bool inverse;
    const wb_side *turn; /* a filter's, with the lines that the tile holds */
    const wb_transfer *transfer;
} wb_line_call;

/* Whether the first action can read an array itself, or the last write one. */
bool wb_can_be_direct(const wb_recipe *recipe, bool target);

void wb_line_plan(wb_line *line, const wb_recipe *recipe, wb_ends ends, int threads);
void wb_line_describe(const wb_line *line, wb_text *text);
void wb_run_action(const wb_line *line, const wb_ready_action *action, const wb_line_call *call);

static inline void wb_line_run(const wb_line *line, const wb_line_call *call) {
    for (const wb_ready_action *a = line->actions; a < line->actions + line->count; a++) {
        char *in = call->places[a->from], *out = call->places[a->to];
        const bool inverse = a->what.mode[call->inverse];
        if (a->row) {
            wb_row_run(a->row, in, call->places[a->middle], out, call->group, call->scratch,
                       inverse);
        } else if (a->columns) {
            const bool direct = a->from == WB_AT_SOURCE || a->to == WB_AT_TARGET;
            const int64_t spare = direct ? 0 : -call->width & (line->kernels->vector_bytes - 1);
            wb_columns_run(a->columns, in, out, call->width + spare, call->scratch, inverse);
        } else if (a->whole) {
            a->whole->run(a->whole, in, out, line->single ? call->group : call->width, inverse);
        } else if (a->what.kind == WB_ACTION_FOLD && call->group == 1 && a->threads == 1) {
            line->kernels->fold(in, out, a->table, a->what.n, 0, a->what.n / 2, line->pitch,
                                inverse);
        } else {
            wb_run_action(line, a, call);
        }
    }
}

#endif
