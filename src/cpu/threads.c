/* Each thread has its own range of a job's items, so from one pass to the next it meets the data
 * that is already in its cache. Having finished, it helps with the others' ranges. The caller never
 * waits for a thread that has not begun, so a sleeping or missing one costs only its help. */
#include "cpu/threads.h"

#include "cpu/builder.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

/* Some 20 microseconds of work: several times what it takes to hand it over. */
#define POINTS_PER_THREAD 16384
#define BITES_PER_RANGE 8
/* A thread looks for the next job for some hundreds of microseconds before it sleeps. */
#define LOOKS_BEFORE_SLEEP 10000
/* Longer than the usual wait between two steps: on a busy machine, a yield costs a time slice. */
#define LOOKS_PER_YIELD 1024

typedef struct worker {
    _Alignas(WB_CACHE_LINE) _Atomic int64_t next; /* in its range */
    int64_t end;
    _Alignas(WB_CACHE_LINE) atomic_int state;
    atomic_bool asleep;
    pthread_mutex_t lock;
    pthread_cond_t wake;
} worker;

enum { IDLE, INVITED, WORKING };

static struct {
    atomic_bool taken; /* by the caller who is worker 0, and who alone writes what follows */
    int started;
    wb_sharing sharing;
    wb_task *task;
    const void *job;
    char *scratch;
    int64_t bite;
    fenv_t rounding;
    worker workers[WINGBEAT_MAX_THREADS];
} pool;

int wb_threads_for(int offered, int64_t points, int64_t items) {
    return (int)wb_max(1, wb_min(wb_min(offered, items), points / POINTS_PER_THREAD));
}

static void work(int self) {
    char *scratch = pool.scratch + wb_scratch_start(pool.sharing, self);
    for (int i = 0; i < pool.sharing.threads; i++) {
        worker *owner = &pool.workers[(self + i) % pool.sharing.threads];
        while (atomic_load_explicit(&owner->next, memory_order_relaxed) < owner->end) {
            const int64_t begin = atomic_fetch_add(&owner->next, pool.bite);
            if (begin < owner->end)
                pool.task(pool.job, begin, wb_min(begin + pool.bite, owner->end), scratch);
        }
    }
}

static bool change_state(worker *w, int from, int to) {
    return atomic_load(&w->state) == from && atomic_compare_exchange_strong(&w->state, &from, to);
}

/* Between two looks at another thread's doing. Now and then it lets that thread have this core. */
static void relax(unsigned look) {
    if (look % LOOKS_PER_YIELD == LOOKS_PER_YIELD - 1)
        sched_yield();
#ifdef __x86_64__
    __builtin_ia32_pause();
#elif defined __aarch64__
    __asm__ volatile("isb");
#endif
}

static void await_invitation(worker *self) {
    for (unsigned look = 0; look < LOOKS_BEFORE_SLEEP; look++) {
        if (atomic_load(&self->state) == INVITED)
            return;
        relax(look);
    }
    pthread_mutex_lock(&self->lock);
    atomic_store(&self->asleep, true);
    if (atomic_load(&self->state) != INVITED)
        pthread_cond_wait(&self->wake, &self->lock);
    atomic_store(&self->asleep, false);
    pthread_mutex_unlock(&self->lock);
}

static void *serve(void *argument) {
    worker *self = argument;
    for (;;) {
        await_invitation(self);
        if (change_state(self, INVITED, WORKING)) {
            fesetenv(&pool.rounding);
            work((int)(self - pool.workers));
            atomic_store(&self->state, IDLE);
        }
    }
    return NULL;
}

static void invite(worker *w) {
    atomic_store(&w->state, INVITED);
    if (atomic_load(&w->asleep)) {
        pthread_mutex_lock(&w->lock);
        pthread_cond_signal(&w->wake);
        pthread_mutex_unlock(&w->lock);
    }
}

/* A child of fork has none of the threads, and starts its own when it needs them. */
static void forget_threads(void) {
    pool.started = 0;
    atomic_store(&pool.taken, false);
}

__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, forget_threads);
}

/* The threads block every signal that is sent to the process: those belong to the program. */
static void start_threads(int threads) {
    if (pool.started >= threads - 1)
        return;
    sigset_t blocked, before;
    sigfillset(&blocked);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (int i = 0; i < WB_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    for (; pool.started < threads - 1; pool.started++) {
        worker *w = &pool.workers[pool.started + 1];
        *w = (worker){.lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};
        pthread_t thread;
        if (pthread_create(&thread, NULL, serve, w) != 0)
            break;
        pthread_detach(thread);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void wb_reserve_threads(int threads) {
    if (threads > 1 && !atomic_exchange(&pool.taken, true)) {
        start_threads(threads);
        atomic_store(&pool.taken, false);
    }
}

void wb_share_among_threads(wb_sharing sharing, wb_task *task, const void *job, int64_t items,
                            char *scratch) {
    /* A program that calls from several threads at once is keeping the cores busy itself. */
    if (atomic_exchange(&pool.taken, true)) {
        task(job, 0, items, scratch);
        return;
    }
    start_threads(sharing.threads);
    const int threads = sharing.threads = (int)wb_min(sharing.threads, pool.started + 1);
    pool.sharing = sharing;
    pool.task = task;
    pool.job = job;
    pool.scratch = scratch;
    pool.bite = wb_ceil_div(items, (int64_t)threads * BITES_PER_RANGE);
    fegetenv(&pool.rounding);
    for (int i = 0; i < threads; i++) {
        atomic_store_explicit(&pool.workers[i].next, items * i / threads, memory_order_relaxed);
        pool.workers[i].end = items * (i + 1) / threads;
    }
    for (int i = 1; i < threads; i++)
        invite(&pool.workers[i]);
    work(0);
    for (int i = 1; i < threads; i++)
        if (!change_state(&pool.workers[i], INVITED, IDLE))
            for (unsigned look = 0; atomic_load(&pool.workers[i].state) != IDLE; look++)
                relax(look);
    atomic_store(&pool.taken, false);
}

void wb_claim(char *data, int64_t stride, int64_t rows, int64_t width) {
    for (; rows > 0; rows--, data += stride)
        for (int64_t at = -(intptr_t)data & (WB_CACHE_LINE - 1); at < width; at += WB_CACHE_LINE)
            data[at] = 0;
}
