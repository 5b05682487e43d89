#include "cpu/runs.h"

#include "base/arith.h"

static wb_run part_of(wb_run run, int64_t begin, int64_t end) {
    run.to += begin * run.to_stride;
    run.from += begin * run.from_stride;
    run.count = wb_min(run.count, end) - begin;
    return run;
}

static wb_run rising(wb_run run) {
    if (run.to_stride > 0)
        return run;
    const wb_run last = part_of(run, run.count - 1, run.count);
    return (wb_run){last.to, -run.to_stride, last.from, -run.from_stride, run.count, run.factor};
}

static void append(wb_runs *runs, wb_run run) {
    if (run.count > 0)
        runs->runs[runs->count++] = run;
}

/* Moves the points that two runs share into a pair, and leaves what comes before and after. */
static void pair_up(wb_runs *runs, wb_runs *rest, wb_run *re, wb_run *im) {
    if (re->to_stride != 2 || im->to_stride != 2 || re->to % 2 != 0 || im->to % 2 != 1)
        return;
    const int64_t begin = wb_max(re->to / 2, im->to / 2);
    const int64_t end = wb_min(re->to / 2 + re->count, im->to / 2 + im->count);
    if (begin >= end)
        return;
    runs->pairs++;
    for (int i = 0; i < 2; i++) {
        wb_run *run = i ? im : re;
        const int64_t first = run->to / 2;
        append(rest, part_of(*run, 0, begin - first));
        append(runs, part_of(*run, begin - first, end - first));
        append(rest, part_of(*run, end - first, run->count));
        run->count = 0;
    }
}

void wb_runs_plan(wb_runs *runs, const wb_run given[WB_MAX_RUNS]) {
    wb_runs whole = {0}, rest = {0};
    *runs = whole;
    for (int i = 0; i < WB_MAX_RUNS; i++)
        append(&whole, rising(given[i]));
    for (int i = 0; i < whole.count; i++)
        for (int j = 0; j < whole.count; j++)
            pair_up(runs, &rest, &whole.runs[i], &whole.runs[j]);
    for (int i = 0; i < whole.count; i++)
        append(runs, whole.runs[i]);
    for (int i = 0; i < rest.count; i++)
        append(runs, rest.runs[i]);
}

void wb_runs_run(const wb_kernels *kernels, const wb_runs *runs, const char *in, char *out,
                 int64_t pitch, int64_t begin, int64_t end, int64_t whole) {
    for (int i = 0; i < runs->count; i++) {
        const wb_run *run = &runs->runs[i];
        const bool paired = i < 2 * runs->pairs;
        i += paired;
        if (end - begin == whole) {
            kernels->run(in, out, run, paired, pitch);
            continue;
        }
        const int64_t share = wb_ceil_div(run->count, whole);
        const wb_run parts[2] = {part_of(run[0], begin * share, end * share),
                                 part_of(run[paired], begin * share, end * share)};
        if (parts[0].count > 0)
            kernels->run(in, out, parts, paired, pitch);
    }
}
