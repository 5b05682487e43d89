/* A native plan, with the memory that its executions need.
 *
 * cuFFT needs no work area for most transforms, so programs run one handle on several streams and
 * in several graphs at once, and some never ask for the size. Our plans often need a little, for
 * counters or a ring. Reporting that would lay duties on the program that cuFFT never did. So up to
 * a limit the reported size is 0, and a workspace gives each stream and graph an area apart. Beyond
 * the limit there is one area, the program's or the handle's, as in cuFFT. */
#ifndef WB_CUFFT_RUNNER_H
#define WB_CUFFT_RUNNER_H

#include "transform.h"

/* Where a plan finds its work area. */
typedef enum wb_cufft_supply {
    WB_CUFFT_HIDDEN,    /* the program knows of none */
    WB_CUFFT_AUTOMATIC, /* the program knows of one, and leaves it to the handle */
    WB_CUFFT_GIVEN      /* the program brings it */
} wb_cufft_supply;

typedef struct wb_cufft_runner {
    wingbeat_device device; /* bound, since the program may change or reset its context */
    wingbeat_plan *plan;
    wingbeat_workspace *workspace;
    wb_cufft_supply supply;
    size_t buffer_bytes; /* for the runner's user, at the start of the workspace's area */
} wb_cufft_runner;

/* What the program is told of a plan's work size. */
size_t wb_cufft_reported_size(size_t bytes);

/* On failure `runner` holds nothing. */
cufftResult wb_cufft_runner_create(wingbeat_problem problem, wb_cufft_runner *runner);

/* A runner needs this before it runs, and after `buffer_bytes` is set. A failure leaves it as it
 * was. */
cufftResult wb_cufft_runner_supply(wb_cufft_runner *runner, wb_cufft_supply supply);

void wb_cufft_runner_free(wb_cufft_runner *runner);

/* Finds the buffer, and the call's work area unless it is given. Once the work is queued, `release`
 * follows, and returns `status` if that is a failure. */
wingbeat_status wb_cufft_runner_acquire(const wb_cufft_runner *runner, wingbeat_call *call,
                                        char **buffer);
wingbeat_status wb_cufft_runner_release(const wb_cufft_runner *runner, wingbeat_status status);

#endif
