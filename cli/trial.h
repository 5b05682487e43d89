/* One case: its plans, its timing, and the proof that its results are right. */
#ifndef WINGBEAT_CLI_TRIAL_H
#define WINGBEAT_CLI_TRIAL_H

#include "contender.h"
#include "reference.h"

/* One contender's figures. They hold only if `right`; otherwise `why` says what went wrong, and is
 * empty if the contender took no part. */
typedef struct score {
    bool right;
    double us, host_us, plan_ms, error;
    size_t work_bytes;
    case_text why;
} score;

typedef struct outcome {
    double floor_us;
    score scores[CONTENDERS];
} outcome;

typedef struct trial {
    const settings *s;
    const fft_case *c;
    outcome *outcome;
    array input, output;
    entry entries[CONTENDERS];
    reference reference;
} trial;

/* The work of the host: plans and reference. Trials on a GPU may be prepared side by side. */
void trial_prepare(trial *t, const contender *const contenders[CONTENDERS]);

/* Times and verifies, with nothing else going on in the process. Then frees the trial. */
void trial_run(trial *t);

/* The milliseconds that a contender takes to plan the case and to run it once, but not to allocate
 * and fill its arrays. NaN, after a warning, if it cannot. */
double time_first_call(const contender *who, const settings *s, const fft_case *c);

double median(double *values, int count);

#endif
