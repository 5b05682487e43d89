/* The accuracy harness. It uses the public API alone, so it serves every device.
 *
 * A plan runs twice in each placement, on new random input, and in both directions if it has two.
 * The input of C2R is not Hermitian. The output and all gaps start as NaN, and the work area is
 * dirty and misaligned. A trial passes if the error is within reference_bound, no single number is
 * far off, and not one byte changed outside the output, the work area and input that was given up.
 * With programs or types, each number must instead be within its own tolerance: see fused.h.
 */
#ifndef TESTS_SUPPORT_VERIFY_H
#define TESTS_SUPPORT_VERIFY_H

#include "support/trial.h"

typedef struct verdict {
    bool passed;
    wingbeat_status status; /* of the call that failed, if one did */
    double error, bound;    /* the largest relative L2 error of any run, and its limit */
    char message[512];      /* why it failed */
    char plan[2048];        /* the plan's description */
} verdict;

verdict verify(const trial *t);

/* The same for a plan that the caller has made from trial_problem(t). */
verdict verify_plan(const trial *t, const wingbeat_plan *plan);

/* The same for a front end, or anything else that can carry out a call. */
typedef wingbeat_status executor(const void *subject, const wingbeat_call *call);
verdict verify_with(const trial *t, executor *execute, const void *subject, size_t work_bytes);

/* For assertions: on failure these print the trial, the reason and the plan to standard error. */
bool trial_passes(const trial *t);
bool case_passes(wingbeat_device device, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
