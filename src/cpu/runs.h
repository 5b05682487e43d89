/* An action's runs, arranged so that the kernels can store whole vectors. */
#ifndef WB_CPU_RUNS_H
#define WB_CPU_RUNS_H

#include "cpu/recipe.h"

/* All rise through the output. The first `pairs` pairs fill both parts of the same points. */
typedef struct wb_runs {
    int pairs, count;
    wb_run runs[2 * WB_MAX_RUNS];
} wb_runs;

void wb_runs_plan(wb_runs *runs, const wb_run given[WB_MAX_RUNS]);

/* Does the part of each run that lies between two fractions of `whole`. */
void wb_runs_run(const wb_kernels *kernels, const wb_runs *runs, const char *in, char *out,
                 int64_t pitch, int64_t begin, int64_t end, int64_t whole);

#endif
