/* The independent parts of planning, done side by side. No thread outlives the call. */
#ifndef WB_GPU_RUN_PARALLEL_H
#define WB_GPU_RUN_PARALLEL_H

#include "base/status.h"

typedef wingbeat_status wb_parallel_task(void *job, int number);

/* Does tasks 0 to count - 1 on up to `threads` threads. The caller's is one, and takes task 0. The
 * first failure is reported, and no task starts after it. */
wingbeat_status wb_in_parallel(wb_parallel_task *task, void *job, int count, int threads);

#endif
