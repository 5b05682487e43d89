#include "gpu/run/compile.h"

#include "base/arith.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define MOST_THREADS 6

typedef struct compiler_pool {
    wb_context *context;
    const wb_compilation *list;
    int count;
    atomic_int next;
    _Atomic wingbeat_status status;
    char message[1024]; /* of the first failure, since each thread has its own last error */
} compiler_pool;

/* The two placements of a plan often ask for the same kernel. */
static bool is_repeat(const wb_compilation *list, int i) {
    for (int j = 0; j < i; j++)
        if (strcmp(list[j].ptx.data, list[i].ptx.data) == 0)
            return true;
    return false;
}

static wingbeat_status acquire(wb_context *context, const wb_compilation *one) {
    return wb_kernel_acquire(context, one->ptx.data, one->load, one->store, one->kernel);
}

static void *work(void *argument) {
    compiler_pool *c = argument;
    for (int i; c->status == WINGBEAT_OK && (i = c->next++) < c->count;) {
        wingbeat_status none = WINGBEAT_OK;
        const wingbeat_status status =
            is_repeat(c->list, i) ? WINGBEAT_OK : acquire(c->context, &c->list[i]);
        if (status != WINGBEAT_OK && atomic_compare_exchange_strong(&c->status, &none, status))
            snprintf(c->message, sizeof c->message, "%s", wingbeat_last_error());
    }
    return NULL;
}

wingbeat_status wb_acquire_all(wb_context *context, const wb_compilation *list, int count,
                               int threads) {
    compiler_pool c = {context, list, count, .status = WINGBEAT_OK};
    int distinct = 0, started = 0;
    for (int i = 0; i < count; i++)
        distinct += !is_repeat(list, i);
    const int others = (int)wb_min(wb_min(distinct, threads), MOST_THREADS) - 1;

    /* The program's signals are not for these threads. One that cannot start is not missed. */
    pthread_t ids[MOST_THREADS];
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (started < others && pthread_create(&ids[started], NULL, work, &c) == 0)
        started++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    work(&c);
    while (started > 0)
        pthread_join(ids[--started], NULL);

    if (c.status != WINGBEAT_OK)
        return wb_fail(c.status, "%s", c.message);
    for (int i = 0; i < count; i++)
        if (is_repeat(list, i))
            WB_TRY(acquire(context, &list[i]));
    return WINGBEAT_OK;
}
