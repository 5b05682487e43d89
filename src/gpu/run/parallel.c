#include "gpu/run/parallel.h"

#include "base/arith.h"
#include "os/os.h"

#include <stdatomic.h>
#include <stdio.h>

#define MOST_THREADS 6

typedef struct pool {
    wb_parallel_task *task;
    void *job;
    int count;
    atomic_int next;
    _Atomic wingbeat_status status;
    char message[1024]; /* of the first failure, since each thread has its own last error */
} pool;

static void work_from(pool *p, int first) {
    for (int i = first; p->status == WINGBEAT_OK && i < p->count; i = p->next++) {
        wingbeat_status none = WINGBEAT_OK;
        const wingbeat_status status = p->task(p->job, i);
        if (status != WINGBEAT_OK && atomic_compare_exchange_strong(&p->status, &none, status))
            snprintf(p->message, sizeof p->message, "%s", wingbeat_last_error());
    }
}

static void work(void *argument) {
    pool *p = argument;
    work_from(p, p->next++);
}

wingbeat_status wb_in_parallel(wb_parallel_task *task, void *job, int count, int threads) {
    pool p = {task, job, count, .next = 1, .status = WINGBEAT_OK};
    wb_host_thread others[MOST_THREADS];
    int started = 0;
    /* A thread that cannot start is not missed. */
    while (started + 1 < wb_min(wb_min(count, threads), MOST_THREADS) &&
           wb_thread_start(&others[started], work, &p))
        started++;
    if (!started) {
        for (int i = 0; i < count; i++)
            WB_TRY(task(job, i));
        return WINGBEAT_OK;
    }
    work_from(&p, 0);
    while (started > 0)
        wb_thread_join(&others[--started]);
    return p.status == WINGBEAT_OK ? WINGBEAT_OK : wb_fail(p.status, "%s", p.message);
}
