/* Runs cases in a worker process. A crash, a hang or a GPU fault, after which CUDA refuses all
 * further work, then costs one case instead of the run. */
#ifndef WINGBEAT_CLI_SUPERVISOR_H
#define WINGBEAT_CLI_SUPERVISOR_H

#include "trial.h"
#include "worker.h"

/* Shows on a terminal what is going on. Null clears it. */
void show_progress(const char *activity, int done, int total);

typedef struct results {
    const settings *s;
    const contender *contenders[CONTENDERS];
    int done;
    double preparing_us; /* spent on plans and references */
    outcome outcomes[];  /* one for each case */
} results;

/* Runs every case, and calls `report` as each one ends. */
const results *run_cases(const settings *s, void (*report)(const results *r, int index));

#endif
